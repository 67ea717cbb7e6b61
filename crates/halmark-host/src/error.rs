//! Why a device could not be opened or a module loaded.

/// The result of opening a device or loading a module.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a device could not be opened or a module loaded.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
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
}

impl Error {
    pub(crate) fn device(message: impl ToString) -> Self {
        Self {
            kind: ErrorKind::Device,
            message: message.to_string(),
        }
    }

    pub(crate) fn module(message: impl ToString) -> Self {
        Self {
            kind: ErrorKind::Module,
            message: message.to_string(),
        }
    }

    pub(crate) fn request(message: impl ToString) -> Self {
        Self {
            kind: ErrorKind::Request,
            message: message.to_string(),
        }
    }

    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}
