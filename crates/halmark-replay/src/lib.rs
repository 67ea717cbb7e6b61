//! Records the work of devices in IREE's replay format, and runs such captures.
//!
//! ```
//! use halmark_hal::{CommandRecorder, Device, Submission, mock::MockBackend};
//! use halmark_replay::{Capture, Replay};
//! use std::sync::Arc;
//!
//! let new_device = || Device::new(Arc::new(MockBackend::default()));
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("fill.ireereplay");
//! let capture = Capture::create(&path)?;
//! let device = capture.wrap(&[new_device()]).remove(0);
//!
//! let mut recorder = CommandRecorder::new();
//! recorder.fill(device.allocate(4)?.whole().into(), &[7])?;
//! let commands = device.create_command_buffer(recorder)?;
//! capture.begin_scope("execute");
//! device.submit(Submission::new(&commands))?;
//! capture.end_scope("execute");
//! capture.finish()?;
//!
//! let summary = Replay::open(&path)?.run(&[new_device()])?;
//! assert_eq!(summary.submissions, 1);
//! assert_eq!(summary.scopes[0].name, "execute");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The format is version 2.0, that of IREE 3.14's `iree-run-replay`.

#![forbid(unsafe_code)]

mod capture;
mod error;
mod format;
mod replay;

pub use capture::Capture;
pub use error::{Error, ErrorKind, Result};
pub use replay::{Entry, Replay, ScopeSummary, Summary};
