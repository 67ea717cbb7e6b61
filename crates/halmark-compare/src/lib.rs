//! Tells whether one program is slower than another, and in which kernels.
//!
//! [`compare_programs`] runs two programs in interleaved pairs, and pairs the rows of two compiled
//! models [by layer](Contender::with_layers). [`compare_reports`] reads what was measured before:
//!
//! ```
//! use halmark_compare::{Options, Report, Verdict, compare_reports};
//!
//! let report = |unit: &str, times: [f64; 3]| {
//!     let row = |time| format!(r#"{{"name": "BM_f", "real_time": {time}, "time_unit": "{unit}"}}"#);
//!     Report::parse(&format!(r#"{{"benchmarks": [{}]}}"#, times.map(row).join(",")))
//! };
//! let baseline = report("ms", [1.00, 1.01, 0.99])?;
//! let candidate = report("us", [3000.0, 3020.0, 2990.0])?;
//!
//! let comparison = compare_reports(&baseline, &candidate, &Options::default())?;
//! assert_eq!(comparison.rows[0].verdict, Verdict::Slower);
//! assert!(comparison.is_regression());
//! # Ok::<(), halmark_compare::Error>(())
//! ```

#![forbid(unsafe_code)]

mod comparison;
mod evidence;
mod layers;
mod matching;
mod outputs;
mod paired;
mod render;
mod reports;
mod sampler;

pub use comparison::{Comparison, Outputs, Row, Unmatched, Verdict};
pub use layers::LayerGroup;
pub use paired::{Contender, compare_programs};
pub use reports::{Report, compare_reports};

use halmark_tensor::Tolerance;
use std::time::Duration;

/// The chance that any end-to-end interval is wrong, and again that any kernel's is.
const RISK: f64 = 0.05;

/// How to compare. Reports need only the threshold.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The change that matters, as a fraction of the baseline's time: from 0 to below 1.
    pub threshold: f64,
    /// When to give up on a verdict. The first round runs however long it takes.
    pub budget: Duration,
    /// The seed of the order of loads and calls.
    pub seed: u64,
    /// As [`halmark_runner::Options::batch_size`].
    pub batch_size: u32,
    /// As [`halmark_runner::Options::batch_concurrency`].
    pub batch_concurrency: u32,
    /// How far the candidate's outputs may be from the baseline's.
    pub tolerance: Tolerance,
    /// The calls in a sample. Unset, it is 16 after a setup, and otherwise what fills a few milliseconds.
    pub sample_calls: Option<u64>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            threshold: 0.02,
            budget: Duration::from_secs(10),
            seed: 0,
            batch_size: 1,
            batch_concurrency: 1,
            tolerance: Tolerance::default(),
            sample_calls: None,
        }
    }
}

impl Options {
    fn check(&self) -> Result<()> {
        match self.threshold {
            0.0..1.0 => Ok(()),
            other => Err(Error::new(
                ErrorKind::InvalidOption,
                format!("the threshold must be from 0 to below 1, not {other}"),
            )),
        }
    }
}

/// The result of comparing.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why there is no comparison.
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
    /// An option is out of range.
    InvalidOption,
    /// A program could not be loaded or called.
    Program,
    /// A report is malformed, or has nothing to compare.
    Report,
    /// The cancellation flag was set before a round had finished.
    Cancelled,
}

impl Error {
    fn new(kind: ErrorKind, message: impl ToString) -> Self {
        let message = message.to_string();
        Self {
            kind,
            device_fault: None,
            message,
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
