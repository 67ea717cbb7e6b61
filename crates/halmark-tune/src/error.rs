//! Why tuning stops, and why a candidate is given up.

use halmark_graph::manifest;
use halmark_hal::ErrorKind as DeviceErrorKind;
use std::fmt::Display;

/// The result of tuning.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why tuning could not finish. What had been measured by then is in the cache.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The options do not fit the manifest, or leave nothing to tune or to check.
    InvalidOption,
    /// The program does not compile, load or run.
    Failed,
    /// No candidate gives the right outputs.
    WrongResult,
    /// The device timed out or was lost, and can do no more work.
    DeviceLost,
    /// The cache cannot be read or written.
    Cache,
    /// The caller asked to stop.
    Cancelled,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        let message = message.to_string();
        Self { kind, message }
    }

    pub(crate) fn invalid(message: impl Display) -> Self {
        Self::new(ErrorKind::InvalidOption, message)
    }

    pub(crate) fn during(self, activity: impl Display) -> Self {
        Self::new(self.kind, format_args!("{activity}: {self}"))
    }

    fn of_device(kind: DeviceErrorKind, message: impl Display) -> Self {
        match kind {
            DeviceErrorKind::TimedOut | DeviceErrorKind::DeviceLost => {
                Self::new(ErrorKind::DeviceLost, message)
            }
            _ => Self::new(ErrorKind::Failed, message),
        }
    }

    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl From<halmark_program::Error> for Error {
    fn from(error: halmark_program::Error) -> Self {
        use halmark_program::ErrorKind as Kind;
        match error.kind() {
            Kind::Device(kind) => Self::of_device(kind, error),
            Kind::UnknownFunction | Kind::InvalidInput => Self::invalid(error),
            _ => Self::new(ErrorKind::Failed, error),
        }
    }
}

impl From<halmark_profile::Error> for Error {
    fn from(error: halmark_profile::Error) -> Self {
        Self::of_device(error.device_error().kind(), &error)
    }
}

impl From<manifest::Error> for Error {
    fn from(error: manifest::Error) -> Self {
        Self::new(ErrorKind::Failed, error)
    }
}

impl From<halmark_graph::Error> for Error {
    fn from(error: halmark_graph::Error) -> Self {
        Self::invalid(error)
    }
}

impl From<crate::cache::Error> for Error {
    fn from(error: crate::cache::Error) -> Self {
        Self::new(ErrorKind::Cache, error)
    }
}
