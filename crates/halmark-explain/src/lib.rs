//! Where a program's time goes, how far it is from the device's peak, and what to do.

mod peaks;

pub use peaks::{Level, Peaks};
