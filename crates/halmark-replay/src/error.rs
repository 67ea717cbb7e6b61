//! Why a capture could not be written, read or run.

use halmark_text::inert;
use std::path::{Path, PathBuf};

/// The result of work on a capture.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, with the path of the capture that it concerns.
#[derive(Debug, thiserror::Error)]
#[error("cannot {action} the capture {}: {}", inert(&.path.to_string_lossy()), .fault.message)]
pub struct Error {
    action: &'static str,
    path: PathBuf,
    fault: Fault,
}

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The capture, or a file that it refers to, cannot be read or written.
    Io,
    /// The file is not a complete, consistent capture.
    Malformed,
    /// The capture holds something that cannot be replayed here.
    Unsupported,
    /// The caller's request does not fit the capture.
    InvalidUse,
    /// A device refused or failed the work.
    Device,
}

impl Error {
    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.fault.kind
    }
}

/// An error that does not know its file yet.
#[derive(Debug)]
pub(crate) struct Fault {
    kind: ErrorKind,
    message: String,
}

impl Fault {
    /// `message` is one line, whatever the names in it hold.
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message = inert(&message.into());
        Self { kind, message }
    }

    pub(crate) fn malformed(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Malformed, message)
    }

    /// Says where in the capture, or in which other file, the fault lies.
    pub(crate) fn within(self, place: impl std::fmt::Display) -> Self {
        let message = format!("{}: {}", inert(&place.to_string()), self.message);
        Self { message, ..self }
    }

    pub(crate) fn of(self, action: &'static str, path: &Path) -> Error {
        Error {
            action,
            path: path.to_owned(),
            fault: self,
        }
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        Self::new(ErrorKind::Io, error.to_string())
    }
}

impl From<halmark_hal::Error> for Fault {
    fn from(error: halmark_hal::Error) -> Self {
        // A device's message may quote several lines of a shader.
        let (kind, message) = (ErrorKind::Device, error.to_string());
        Self { kind, message }
    }
}
