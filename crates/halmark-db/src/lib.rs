//! A folder of per-operator CSV files with measured times, and its updates.

#![forbid(unsafe_code)]

mod columns;
mod error;
mod measurement;
mod profile;
mod sheet;
mod signature;

pub use error::{Error, ErrorKind, Result};
pub use measurement::{InModelTime, Kernel, Measurement, Operands};
pub use profile::{Profile, ProfileOptions};
