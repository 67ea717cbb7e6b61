//! Why a folder could not be named, or a replay gave no profile.

use halmark_text::inert;
use std::io;
use std::path::Path;

/// The result of a run.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, with a message that names its cause.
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
    /// A device, version or operator is not valid, or there is no script to run.
    InvalidOption,
    /// The machine lacks a package, a variable, a device or msprof.
    Environment,
    /// The database cannot be read.
    Database,
    /// msprof left no usable profile.
    Profiler,
    /// A file or folder cannot be read or written.
    Io,
    /// The caller asked to stop.
    Cancelled,
}

impl Error {
    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// An error of one line, whatever the names in `message` hold.
    pub(crate) fn new(kind: ErrorKind, message: impl AsRef<str>) -> Self {
        let message = inert(message.as_ref());
        Self { kind, message }
    }

    /// Adds an indented line.
    pub(crate) fn with_line(mut self, line: String) -> Self {
        self.message += &format!("\n  {}", inert(&line));
        self
    }

    pub(crate) fn io(verb: &str, path: &Path, cause: io::Error) -> Self {
        let message = format!("cannot {verb} {}: {cause}", path.display());
        Self::new(ErrorKind::Io, message)
    }

    pub(crate) fn interrupted() -> Self {
        Self::new(ErrorKind::Cancelled, "interrupted")
    }
}

impl From<halmark_db::Error> for Error {
    fn from(error: halmark_db::Error) -> Self {
        let kind = match error.kind() {
            halmark_db::ErrorKind::UnknownOperator => ErrorKind::InvalidOption,
            _ => ErrorKind::Database,
        };
        match std::error::Error::source(&error) {
            Some(cause) => Self::new(kind, format!("{error}: {cause}")),
            None => Self::new(kind, error.to_string()),
        }
    }
}
