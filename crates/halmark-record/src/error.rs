//! The recorder's error.

/// The result of recording.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a program's kernels could not be recorded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    device_fault: Option<halmark_hal::ErrorKind>,
    message: String,
}

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The options do not suit the program or its devices.
    Unsuitable,
    /// The program, or a device under it, failed.
    Failed,
    /// The database could not tell what it lacks.
    Database,
    /// The cancellation flag was set.
    Cancelled,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl ToString) -> Self {
        let message = message.to_string();
        Self {
            kind,
            device_fault: None,
            message,
        }
    }

    pub(crate) fn unsuitable(message: impl ToString) -> Self {
        let message = halmark_text::inert(&message.to_string());
        Self::new(ErrorKind::Unsuitable, message)
    }

    /// `cause` and the causes behind it, as one message.
    pub(crate) fn caused(kind: ErrorKind, cause: &dyn std::error::Error) -> Self {
        let chain = std::iter::successors(Some(cause), |error| error.source());
        Self::new(
            kind,
            Vec::from_iter(chain.map(ToString::to_string)).join(": "),
        )
    }

    pub(crate) fn failed(
        device_fault: Option<halmark_hal::ErrorKind>,
        cause: impl std::error::Error,
    ) -> Self {
        Self {
            device_fault,
            ..Self::caused(ErrorKind::Failed, &cause)
        }
    }

    /// What a device reported, if it was a device that failed.
    pub fn device_fault(&self) -> Option<halmark_hal::ErrorKind> {
        self.device_fault
    }

    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}
