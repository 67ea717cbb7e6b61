//! Why a cache could not be read or changed.

/// The result of reading or changing a cache.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a cache could not be read or changed.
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
    /// A file could not be read, locked or written.
    Io,
    /// A cache file or an artifact is damaged, or of an unknown version.
    Malformed,
    /// A timing or a selection makes no sense.
    InvalidUse,
}

impl Error {
    pub(super) fn new(kind: ErrorKind, message: impl ToString) -> Self {
        Self {
            kind,
            // Each message is one line, and may quote a path or what a file holds.
            message: halmark_text::inert(&message.to_string()),
        }
    }

    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}
