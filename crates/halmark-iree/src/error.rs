//! Why a module could not be opened or loaded.

/// The result of opening or loading a module.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a module could not be opened or loaded.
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
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
        }
    }

    pub(crate) fn in_file(self, path: &std::path::Path) -> Self {
        Self::new(self.kind, format!("{}: {}", path.display(), self.message))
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
