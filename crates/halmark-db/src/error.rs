//! Why reading, querying or updating fails.

use std::fmt::Display;
use std::io;
use std::path::Path;

/// The result of reading, querying or updating.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The system refused to read or write.
    Io,
    /// A file, a folder or the profile in it is not there.
    NotFound,
    /// A file is not a table of the expected form, or can be read in two ways.
    Malformed,
    /// A file is past a limit.
    LimitExceeded,
    /// An option, a query or a measurement cannot be used as it is given.
    InvalidInput,
    /// The database has no file for an operator.
    UnknownOperator,
    /// The database holds another device's times.
    WrongDevice,
    /// Another program changed a file that an update was about to replace.
    Conflict,
}

/// A failure. It displays as its place, its cause and the fix.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: Box<str>,
    source: Option<io::Error>,
}

impl Error {
    /// The class.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// An error of one line, whatever the names in `message` hold.
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl AsRef<str>) -> Self {
        Self {
            kind,
            message: halmark_text::inert(message.as_ref()).into(),
            source: None,
        }
    }

    /// "cannot `action` `path`", with the system's reason as the source.
    #[cold]
    pub(crate) fn io(action: &str, path: &Path, source: io::Error) -> Self {
        let kind = match source.kind() {
            io::ErrorKind::NotFound => ErrorKind::NotFound,
            _ => ErrorKind::Io,
        };
        Self {
            source: Some(source),
            ..Self::new(kind, format!("cannot {action} {}", path.display()))
        }
    }

    /// A fault of a whole file.
    pub(crate) fn in_file(path: &Path, message: impl Display) -> Self {
        let message = format!("{}: {message}", path.display());
        Self::new(ErrorKind::Malformed, message)
    }

    /// A fault of one line of a file.
    pub(crate) fn at_line(path: &Path, line: u64, message: impl Display) -> Self {
        let message = format!("{}, line {line}: {message}", path.display());
        Self::new(ErrorKind::Malformed, message)
    }

    pub(crate) fn with_source(self, source: io::Error) -> Self {
        let source = Some(source);
        Self { source, ..self }
    }

    pub(crate) fn with_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }
}
