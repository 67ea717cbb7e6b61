//! The crate's error.

use std::{fmt, io};

/// The result of an operation on tensors.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a value could not be made, read or written. The message names the cause and the fix.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The broad cause of an [`Error`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Text is not in any form that the crate reads.
    Syntax,
    /// A number does not fit its type.
    OutOfRange,
    /// A type, shape or length is not the one that was asked for.
    Mismatch,
    /// A tensor is past the limit on its size, or does not fit in memory.
    LimitExceeded,
    /// A file's contents are damaged.
    Malformed,
    /// The request is well formed, but the type or format cannot serve it.
    Unsupported,
    /// The operating system could not read or write a file.
    Io,
}

impl Error {
    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn new(kind: ErrorKind, message: String) -> Self {
        Self { kind, message }
    }

    /// Says where the error arose.
    pub(crate) fn within(self, place: impl fmt::Display) -> Self {
        Self::new(self.kind, format!("{place}: {}", self.message))
    }

    pub(crate) fn from_io(error: io::Error) -> Self {
        let kind = match error.kind() {
            io::ErrorKind::OutOfMemory => ErrorKind::LimitExceeded,
            _ => ErrorKind::Io,
        };
        Self::new(kind, error.to_string())
    }
}

/// Builds an [`Error`] from the name of an [`ErrorKind`] and format arguments.
macro_rules! failure {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format!($($message)+))
    };
}
pub(crate) use failure;
