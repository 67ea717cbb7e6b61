//! Statistics for timing samples.
//!
//! ```
//! use halmark_stats::{Distribution, Summary};
//!
//! // A few values, all at hand.
//! let summary = Summary::of(&[9.0, 10.0, 11.0])?;
//! assert_eq!((summary.mean, summary.stddev), (10.0, 1.0));
//!
//! // Any number of values, in bounded memory.
//! let mut distribution = Distribution::new();
//! for value in 1..=999 {
//!     distribution.insert(f64::from(value))?;
//! }
//! assert_eq!(distribution.max(), Some(999.0));
//! assert!(distribution.median().is_some_and(|median| (median - 500.0).abs() < 5.0));
//! # Ok::<(), halmark_stats::Error>(())
//! ```

#![forbid(unsafe_code)]

mod distribution;
mod estimate;
mod random;
mod summary;

pub use distribution::Distribution;
pub use estimate::{Estimate, trimmed_mean};
pub use random::Random;
pub use summary::Summary;

/// The result of computing a statistic.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why values have no statistics.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A summary was asked of fewer than two values.
    #[error("a summary needs at least 2 values, but got {0}")]
    TooFewValues(usize),
    /// A distribution was given a value that is negative, infinite or not a number.
    #[error("a distribution holds finite values from zero up, but got {0}")]
    OutOfRange(f64),
}
