//! The runner's error.

/// The result of a runner operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why benchmarks could not start, or why one failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An option is malformed or out of range, whatever the program.
    InvalidOption,
    /// The options do not suit this program or function.
    Unsuitable,
    /// No function was named, and none can be chosen.
    NothingToRun,
    /// The program, or a device under it, refused or failed.
    Program(halmark_program::ErrorKind),
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { kind, message }
    }

    pub(crate) fn invalid_option(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidOption, message)
    }

    /// What a device reported, if it was a device that failed.
    pub fn device_fault(&self) -> Option<halmark_hal::ErrorKind> {
        match self.kind {
            ErrorKind::Program(halmark_program::ErrorKind::Device(kind)) => Some(kind),
            _ => None,
        }
    }

    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl From<halmark_program::Error> for Error {
    fn from(error: halmark_program::Error) -> Self {
        Self::new(ErrorKind::Program(error.kind()), error.to_string())
    }
}

impl From<halmark_hal::Error> for Error {
    fn from(error: halmark_hal::Error) -> Self {
        halmark_program::Error::from(error).into()
    }
}

impl From<halmark_profile::Error> for Error {
    fn from(error: halmark_profile::Error) -> Self {
        let kind = halmark_program::ErrorKind::Device(error.device_error().kind());
        Self::new(ErrorKind::Program(kind), error.to_string())
    }
}

/// Why a benchmark ended before its last repetition.
pub(crate) enum Stop {
    Cancelled,
    Failed(Error),
}

impl<E: Into<Error>> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}
