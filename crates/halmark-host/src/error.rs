//! Why a device could not be opened or a module loaded.

use std::path::PathBuf;

/// The result of opening a device or loading a module.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a device could not be opened or a module loaded.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    device_fault: Option<halmark_hal::ErrorKind>,
    message: String,
    files: Vec<PathBuf>,
}

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The device does not exist or cannot be opened.
    Device,
    /// The module cannot be read, or cannot be loaded onto these devices.
    Module,
    /// The function, inputs or settings that were asked for do not fit the module.
    Request,
    /// A model's compile was cancelled.
    Cancelled,
}

impl From<halmark_compile::Error> for Error {
    fn from(error: halmark_compile::Error) -> Self {
        match error.kind() {
            halmark_compile::ErrorKind::Cancelled => Self::new(ErrorKind::Cancelled, error),
            _ => Self::module(error),
        }
    }
}

impl Error {
    fn new(kind: ErrorKind, message: impl ToString) -> Self {
        Self {
            kind,
            device_fault: None,
            message: message.to_string(),
            files: Vec::new(),
        }
    }

    pub(crate) fn device(message: impl ToString) -> Self {
        Self::new(ErrorKind::Device, message)
    }

    pub(crate) fn module(message: impl ToString) -> Self {
        Self::new(ErrorKind::Module, message)
    }

    pub(crate) fn wgsl(error: halmark_manifest::Error) -> Self {
        let files = error
            .problems()
            .iter()
            .filter_map(|it| Some(it.path()?.into()))
            .collect();
        Self {
            files,
            ..Self::module(error)
        }
    }

    pub(crate) fn request(message: impl ToString) -> Self {
        Self::new(ErrorKind::Request, message)
    }

    pub(crate) fn with_device_fault(mut self, fault: Option<halmark_hal::ErrorKind>) -> Self {
        self.device_fault = fault;
        self
    }

    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The files that hold the mistakes, if WGSL could not be read.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// What a device reported, if it was a device that failed, as by being lost during a load.
    pub fn device_fault(&self) -> Option<halmark_hal::ErrorKind> {
        self.device_fault
    }
}
