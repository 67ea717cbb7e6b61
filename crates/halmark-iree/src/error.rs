//! Why a module could not be opened or loaded.

use halmark_text::{inert, inert_lines};

/// The result of opening or loading a module.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a module could not be opened or loaded.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    pub(crate) device_fault: Option<halmark_hal::ErrorKind>,
    message: String,
}

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file could not be read.
    Io,
    /// A file is damaged or of another format.
    Malformed,
    /// The module is from a compiler, or uses a feature, that is not supported.
    Unsupported,
    /// The module was built for other devices than those given.
    WrongDevice,
    /// A parameter that the module needs is missing, or has another size.
    Parameter,
    /// The module could not be linked, or its initializer or finalizer failed.
    Failed,
}

impl Error {
    /// An error of one line, whatever the names in `message` hold.
    pub(crate) fn new(kind: ErrorKind, message: impl AsRef<str>) -> Self {
        let message = inert(message.as_ref());
        Self {
            kind,
            device_fault: None,
            message,
        }
    }

    /// An error that keeps its line breaks. The names in `message` must be inert already.
    pub(crate) fn of_lines(kind: ErrorKind, message: String) -> Self {
        let message = inert_lines(&message, "\n");
        Self {
            kind,
            device_fault: None,
            message,
        }
    }

    pub(crate) fn in_file(self, path: &std::path::Path) -> Self {
        let path = inert(&path.to_string_lossy());
        let message = format!("{path}: {}", self.message);
        Self { message, ..self }
    }

    /// What a device reported, if it was a device that failed.
    pub fn device_fault(&self) -> Option<halmark_hal::ErrorKind> {
        self.device_fault
    }

    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(ErrorKind::Io, error.to_string())
    }
}
