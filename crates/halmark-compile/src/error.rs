//! Why a model could not be compiled.

use halmark_text::inert_lines;
use std::fmt::Display;

/// The result of compiling.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a model could not be compiled. The message is safe to print.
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
    /// The compiler or the importer is missing, or does not start.
    Tool,
    /// The model cannot be read, imported or compiled.
    Model,
    /// The cache cannot be read or written.
    Cache,
    /// The work was cancelled.
    Cancelled,
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        let fix = "make room, or name another folder with --module_cache";
        Self::new(
            ErrorKind::Cache,
            format!("cannot use the compiler's working files: {error}; {fix}"),
        )
    }
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        let message = inert_lines(&message.to_string(), "\n");
        Self { kind, message }
    }

    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

/// A path in a message, where a line break in it must not pass for one of ours.
pub(crate) fn shown(path: &std::path::Path) -> String {
    halmark_text::inert(&path.to_string_lossy())
}
