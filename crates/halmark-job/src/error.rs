//! Why a job failed, in classes that a caller can act on.

use crate::Output;
use halmark_hal::ErrorKind as DeviceFault;
use serde::{Deserialize, Serialize};
use std::fmt::Display;

/// The result of a job.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job failed. The message names the cause and the fix.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
    pub(crate) partial: Option<Box<Output>>,
    /// The WGSL files that hold its cause.
    pub(crate) files: Vec<std::path::PathBuf>,
}

/// The class of an [`Error`]. In JSON it is its name in snake case, such as `device_lost`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// The job is malformed, or wrong whatever the module.
    InvalidJob,
    /// The module or its parameters cannot be read or loaded.
    Module,
    /// The function, inputs or settings do not fit the module.
    Request,
    /// The device does not exist or cannot be opened, or the work is beyond it.
    Device,
    /// The device was lost or timed out, and takes no more work.
    DeviceLost,
    /// The device ran out of memory.
    OutOfMemory,
    /// The program failed while it ran.
    Failed,
    /// An output is not what was expected.
    WrongResult,
    /// A report, a capture, the tuning cache or the database cannot be read or written.
    File,
    /// The job was cancelled.
    Cancelled,
    /// The halmark that `via` names cannot be reached, has another version, or was lost.
    Connection,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        let (message, partial) = (message.to_string(), None);
        Self {
            kind,
            message,
            partial,
            files: Vec::new(),
        }
    }

    pub(crate) fn invalid(message: impl Display) -> Self {
        Self::new(ErrorKind::InvalidJob, message)
    }

    pub(crate) fn request(message: impl Display) -> Self {
        Self::new(ErrorKind::Request, message)
    }

    pub(crate) fn cancelled() -> Self {
        Self::new(
            ErrorKind::Cancelled,
            "interrupted; what had finished is kept",
        )
    }

    /// Says where the error arose. That may be a user's name.
    pub(crate) fn within(self, place: impl Display) -> Self {
        let place = halmark_text::inert(&place.to_string());
        Self::new(self.kind, format_args!("{place}: {self}"))
    }

    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What had finished, such as the rows of the points of a sweep before the one that failed.
    pub fn partial(&self) -> Option<&Output> {
        self.partial.as_deref()
    }
}

/// Reads the text of the field `name`, or gives the default if it is unset.
pub(crate) fn field<T, E: Display>(
    name: &str,
    text: &Option<String>,
    parse: impl FnOnce(&str) -> Result<T, E>,
) -> Result<Option<T>> {
    let parsed = text.as_deref().map(parse).transpose();
    parsed.map_err(|error| Error::invalid(halmark_text::inert(&format!("--{name}: {error}"))))
}

/// Refuses counts that a runner does not take, and names their fields.
pub(crate) fn check_counts(options: &halmark_runner::Options) -> Result<()> {
    let Err(error) = halmark_runner::Runner::new(options.clone()) else {
        return Ok(());
    };
    let fields = match error.to_string() {
        // Such a message names its flag itself.
        words if words.starts_with("--") => return Err(error.into()),
        words if words.contains("batch") => "--batch_size and --batch_concurrency",
        words if words.contains("repetitions") => "--benchmark_repetitions",
        _ => "--benchmark_min_time",
    };
    Err(Error::from(error).within(fields))
}

/// What a device reported, if it was a device that failed, and else `kind`.
fn unless_device(fault: Option<DeviceFault>, kind: ErrorKind) -> ErrorKind {
    match fault {
        None => kind,
        Some(DeviceFault::DeviceLost | DeviceFault::TimedOut) => ErrorKind::DeviceLost,
        Some(DeviceFault::OutOfMemory) => ErrorKind::OutOfMemory,
        Some(DeviceFault::InvalidExecutable) => ErrorKind::Module,
        Some(DeviceFault::Unsupported | DeviceFault::LimitExceeded) => ErrorKind::Device,
        Some(_) => kind,
    }
}

fn of_compiler(error: &halmark_compile::Error) -> ErrorKind {
    match error.kind() {
        halmark_compile::ErrorKind::Cache => ErrorKind::File,
        halmark_compile::ErrorKind::Cancelled => ErrorKind::Cancelled,
        _ => ErrorKind::Module,
    }
}

fn of_program(kind: halmark_program::ErrorKind) -> ErrorKind {
    use halmark_program::ErrorKind::{Device, Failed};
    match kind {
        Device(fault) => unless_device(Some(fault), ErrorKind::Failed),
        Failed => ErrorKind::Failed,
        _ => ErrorKind::Request,
    }
}

/// Gives each crate's error its class here, and keeps the words of all its causes.
macro_rules! classify {
    ($($source:ty => |$error:pat_param| $kind:expr;)*) => {$(
        impl From<$source> for Error {
            fn from(error: $source) -> Self {
                let kind = (|$error: &$source| $kind)(&error);
                if kind == ErrorKind::Cancelled {
                    return Self::cancelled();
                }
                let first: &dyn std::error::Error = &error;
                let causes = std::iter::successors(Some(first), |it| it.source());
                Self::new(kind, Vec::from_iter(causes.map(ToString::to_string)).join(": "))
            }
        }
    )*};
}

classify! {
    std::io::Error => |_| ErrorKind::File;
    halmark_replay::Error => |_| ErrorKind::File;
    halmark_tune::cache::Error => |_| ErrorKind::File;
    halmark_compile::Error => |error| of_compiler(error);
    halmark_optimize::Error => |error| match error {
        halmark_optimize::Error::Compile(error) => of_compiler(error),
        halmark_optimize::Error::File(_) => ErrorKind::File,
        halmark_optimize::Error::Cancelled => ErrorKind::Cancelled,
        _ => ErrorKind::Failed,
    };
    halmark_iree::Error => |_| ErrorKind::Module;
    halmark_manifest::Error => |_| ErrorKind::Module;
    halmark_program::Error => |error| of_program(error.kind());
    halmark_profile::Error => |error| unless_device(Some(error.device_error().kind()), ErrorKind::Failed);
    halmark_isolate::Error => |error| unless_device(Some(error.device_error().kind()), ErrorKind::Failed);
    halmark_host::Error => |error| unless_device(error.device_fault(), match error.kind() {
        halmark_host::ErrorKind::Device => ErrorKind::Device,
        halmark_host::ErrorKind::Module => ErrorKind::Module,
        halmark_host::ErrorKind::Cancelled => ErrorKind::Cancelled,
        _ => ErrorKind::Request,
    });
    halmark_runner::Error => |error| match error.kind() {
        halmark_runner::ErrorKind::InvalidOption => ErrorKind::InvalidJob,
        halmark_runner::ErrorKind::Program(kind) => of_program(kind),
        _ => ErrorKind::Request,
    };
    halmark_compare::Error => |error| match error.kind() {
        halmark_compare::ErrorKind::InvalidOption => ErrorKind::InvalidJob,
        halmark_compare::ErrorKind::Report => ErrorKind::File,
        halmark_compare::ErrorKind::Cancelled => ErrorKind::Cancelled,
        _ => unless_device(error.device_fault(), ErrorKind::Failed),
    };
    halmark_tune::Error => |error| match error.kind() {
        halmark_tune::ErrorKind::InvalidOption => ErrorKind::Request,
        halmark_tune::ErrorKind::WrongResult => ErrorKind::WrongResult,
        halmark_tune::ErrorKind::DeviceLost => ErrorKind::DeviceLost,
        halmark_tune::ErrorKind::Cache => ErrorKind::File,
        halmark_tune::ErrorKind::Cancelled => ErrorKind::Cancelled,
        _ => ErrorKind::Failed,
    };
    halmark_record::Error => |error| match error.kind() {
        halmark_record::ErrorKind::Unsuitable => ErrorKind::Request,
        halmark_record::ErrorKind::Database => ErrorKind::File,
        halmark_record::ErrorKind::Cancelled => ErrorKind::Cancelled,
        _ => unless_device(error.device_fault(), ErrorKind::Failed),
    };
    halmark_db::Error => |error| match error.kind() {
        halmark_db::ErrorKind::UnknownOperator | halmark_db::ErrorKind::InvalidInput => ErrorKind::InvalidJob,
        _ => ErrorKind::File,
    };
}
