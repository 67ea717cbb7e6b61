//! The error of every device.

use std::sync::Arc;

/// The result of a device operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a device refused or failed a request. Cheap to clone, since one failure reaches every
/// semaphore that depends on it.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", .0.1)]
pub struct Error(Arc<(ErrorKind, String)>);

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The request is wrong on any device.
    InvalidUse,
    /// An executable is malformed or does not compile.
    InvalidExecutable,
    /// This device cannot do what was asked, or cannot be opened.
    Unsupported,
    /// A size or count is past one of this device's limits.
    LimitExceeded,
    /// Memory ran out.
    OutOfMemory,
    /// A kernel, or the program that drives it, reported a failure.
    Failed,
    /// A wait ended before the work did.
    TimedOut,
    /// The device can do no more work.
    DeviceLost,
}

impl Error {
    /// An error whose `message` names the cause and, where there is one, the fix.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Arc::new((kind, message.into())))
    }

    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }

    #[cold]
    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidUse, message)
    }
}

/// Checks that `length` bytes at `offset` lie within `available` bytes of `what`.
pub(crate) fn check_range(what: &str, offset: u64, length: u64, available: u64) -> Result<()> {
    match offset.checked_add(length) {
        Some(end) if end <= available => Ok(()),
        _ => Err(Error::invalid(format!(
            "{length} bytes at offset {offset} do not fit in {what} of {available} bytes"
        ))),
    }
}
