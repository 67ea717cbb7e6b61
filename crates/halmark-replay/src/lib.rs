//! Records the work of devices in IREE's replay format.

#![forbid(unsafe_code)]

mod capture;
mod error;
#[allow(dead_code)]
mod format;

pub use capture::Capture;
pub use error::{Error, ErrorKind, Result};
