//! The error of every program.

/// The result of an operation on a program.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a function could not be bound or called.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.1)]
pub struct Error(Box<(ErrorKind, String)>);

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The program has no such function.
    UnknownFunction,
    /// The inputs do not fit the function.
    InvalidInput,
    /// An output cannot be saved, or what is expected of it is malformed.
    InvalidOutput,
    /// The function cannot be called in this way.
    Unsupported,
    /// The program itself failed.
    Failed,
    /// A device refused or failed the work.
    Device(halmark_hal::ErrorKind),
}

impl Error {
    /// An error whose `message` names the cause and, where there is one, the fix.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new((kind, message.into())))
    }

    /// What a device reported, if it was a device that failed.
    pub fn device_fault(&self) -> Option<halmark_hal::ErrorKind> {
        match self.kind() {
            ErrorKind::Device(kind) => Some(kind),
            _ => None,
        }
    }

    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }
}

impl From<halmark_hal::Error> for Error {
    fn from(error: halmark_hal::Error) -> Self {
        Self::new(ErrorKind::Device(error.kind()), error.to_string())
    }
}
