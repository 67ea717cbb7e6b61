//! A folder of per-operator CSV files with measured times, and its updates.

#![forbid(unsafe_code)]

mod measurement;

pub use measurement::{InModelTime, Kernel, Measurement, Operands};
