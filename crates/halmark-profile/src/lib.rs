//! Turns the timing events of halmark devices into statistics per dispatch function.
//!
//! ```
//! use halmark_hal::mock::MockBackend;
//! use halmark_hal::{CommandRecorder, Device, Dispatch, ExecutableSource, Submission, Workgroups};
//! use halmark_profile::Session;
//! use std::sync::Arc;
//!
//! let device = Device::new(Arc::new(MockBackend::default()));
//! let kernels = device.load_executable(&ExecutableSource::new("mock", b"blur 0 1500"))?;
//! let mut recorder = CommandRecorder::new();
//! recorder.dispatch(Dispatch::new(kernels, 0, Workgroups::Count([1; 3]), vec![], vec![])?)?;
//! let commands = device.create_command_buffer(recorder)?;
//!
//! let session = Session::start(std::slice::from_ref(&device))?;
//! device.submit(Submission::new(&commands))?;
//! device.submit(Submission::new(&commands))?;
//! let profile = session.finish()?;
//!
//! let blur = profile.functions()[0];
//! assert_eq!((blur.name(), blur.calls(), blur.total_ns()), ("blur", 2, Some(3000.0)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Functions are told apart by name alone, whichever device or executable they ran from. Memory
//! grows with the number of functions, not with the number of dispatches. A session that is started
//! with [`Session::start_by_launch`] also keeps totals for each distinct launch.

#![forbid(unsafe_code)]

mod launch;
mod overlap;
mod profile;
mod session;
mod tally;
mod trace;

pub use launch::LaunchProfile;
pub use profile::{FunctionProfile, Profile};
pub use session::Session;
pub use trace::{Timeline, TimelineDispatch, Trace};

/// The result of timing dispatches.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A device could not start or finish timing, or the work being timed failed.
#[derive(Clone, Debug, thiserror::Error)]
#[error("cannot time the dispatches on {device}: {cause}")]
pub struct Error {
    device: String,
    cause: halmark_hal::Error,
}

impl Error {
    fn new(device: &halmark_hal::Device, cause: halmark_hal::Error) -> Self {
        let device = device.info().name.clone();
        Self { device, cause }
    }

    /// What the device reported.
    pub fn device_error(&self) -> &halmark_hal::Error {
        &self.cause
    }
}
