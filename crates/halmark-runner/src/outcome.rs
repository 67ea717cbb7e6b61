//! What comes of a benchmark.

use crate::Error;
use halmark_program::Value;
use halmark_report::Row;
use std::fmt;

/// All that one benchmark gave, as far as it got.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// The benchmark's name.
    pub name: String,
    /// The repetitions that finished, an error row if one failed, the aggregates, and then the
    /// dispatch functions, slowest first.
    pub rows: Vec<Row>,
    /// The outputs of the last measured call, if they were asked for and the benchmark got there.
    pub outputs: Option<Vec<Value>>,
    /// What a reader of the rows should know.
    pub warnings: Vec<Warning>,
    /// Why the benchmark failed, if it did.
    pub error: Option<Error>,
    /// Whether the cancellation flag cut it short.
    pub cancelled: bool,
}

/// A reason to read a benchmark's rows with care. It displays as a message for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// One synchronous call counted as a whole batch of iterations.
    #[non_exhaustive]
    SynchronousBatch {
        /// The benchmark, as in `BM_main`.
        benchmark: String,
        /// The iterations that each call counted as.
        batch_size: u32,
    },
    /// Concurrency was asked of a function that is not asynchronous.
    #[non_exhaustive]
    ConcurrencyIgnored {
        /// The benchmark, as in `BM_main`.
        benchmark: String,
    },
    /// The profiled pass saw no dispatch, or dropped samples.
    #[non_exhaustive]
    IncompleteProfile {
        /// The benchmark, as in `BM_main`.
        benchmark: String,
        /// How many dispatch functions have a row.
        functions: usize,
        /// How many samples were left out of the times.
        dropped_samples: u64,
        /// The dispatch functions that ran but have no row, for want of a good sample.
        untimed: Vec<String>,
    },
    /// Dispatches were timed from the host, one round trip each.
    #[non_exhaustive]
    HostRoundTrip {
        /// The benchmark, as in `BM_main`.
        benchmark: String,
    },
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SynchronousBatch {
                benchmark,
                batch_size: size,
            } => write!(
                f,
                "{benchmark} is synchronous, so --batch_size={size} counts each call as {size} \
                 iterations. That is right if the module was compiled with \
                 --iree-hal-benchmark-dispatch-repeat-count={size}; on an ordinary module the \
                 times are {size} times too small"
            ),
            Self::ConcurrencyIgnored { benchmark } => write!(
                f,
                "{benchmark} is not asynchronous, so --batch_concurrency has no effect on it"
            ),
            Self::IncompleteProfile {
                benchmark,
                functions,
                dropped_samples,
                untimed,
            } => {
                write!(
                    f,
                    "--dispatch_statistics: {benchmark}: {functions} functions, {dropped_samples} \
                     dropped records, {} unscaled rows; timings may be incomplete",
                    untimed.len()
                )?;
                if !untimed.is_empty() {
                    write!(f, " (no good sample, so no row: {})", untimed.join(", "))?;
                }
                Ok(())
            }
            Self::HostRoundTrip { benchmark } => write!(
                f,
                "--dispatch_statistics: {benchmark}: the device has no working timestamps, so each \
                 dispatch was timed from the host, and its time includes a submit and a wait"
            ),
        }
    }
}
