//! What comes of a benchmark.

use crate::Error;
use halmark_machine::Interference;
use halmark_profile::Profile;
use halmark_program::Value;
use halmark_report::Row;
use std::fmt;
use std::time::Duration;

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
    /// What other work took from all the repetitions together, if the [`Clock`](crate::Clock) tells.
    pub interference: Option<Interference>,
    /// The same for the passes that the dispatch rows come from.
    pub profiled_interference: Option<Interference>,
    /// What those passes found, in all repetitions together.
    pub profile: Profile,
    /// The iterations of those passes.
    pub profiled_iterations: u64,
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
    /// Other work on the machine, and not the program, set some of the times.
    #[non_exhaustive]
    Disturbed {
        /// The benchmark, as in `BM_main`.
        benchmark: String,
        /// How many repetitions were disturbed, of how many. `None` if it was the profiled passes.
        repetitions: Option<[usize; 2]>,
        /// What it took from those.
        interference: Interference,
    },
    /// The measured calls had their dispatches timed in a way that makes them slower.
    #[non_exhaustive]
    SlowedByTiming {
        /// The benchmark, as in `BM_main`.
        benchmark: String,
    },
    /// Why a repetition that was to reach a precision ended.
    #[non_exhaustive]
    Precision {
        /// The benchmark, as in `BM_main`.
        benchmark: String,
        /// Half the width of its confidence interval, in millionths of its mean, if it has one.
        margin_ppm: Option<u64>,
        /// Whether it reached the precision. If not, its time was up.
        is_reached: bool,
    },
    /// The profiled pass ran at another speed than the measured one.
    #[non_exhaustive]
    RowsDisagree {
        /// The benchmark, as in `BM_main`.
        benchmark: String,
        /// The sum of the dispatch rows, in percent of the end-to-end time.
        rows_percent: u32,
    },
    /// The repetitions' times are far apart.
    #[non_exhaustive]
    Noisy {
        /// The benchmark, as in `BM_main`.
        benchmark: String,
        /// Their standard deviation, in percent of their mean.
        cv_percent: u32,
    },
    /// The repetitions' times rise or fall steadily.
    #[non_exhaustive]
    Drifting {
        /// The benchmark, as in `BM_main`.
        benchmark: String,
        /// The trend from the first to the last, in percent of their mean. Above 0 is slower.
        change_percent: i32,
    },
    /// A repetition's first batch, by default one call, was slow enough to weigh on its time.
    #[non_exhaustive]
    SlowFirstCall {
        /// The benchmark, as in `BM_main`.
        benchmark: String,
        /// Which repetition, from 0.
        repetition: usize,
        /// The time of its first batch.
        first: Duration,
        /// The mean time of its other batches.
        others: Duration,
        /// How much the repetition's time is above what those alone would give, in percent.
        added_percent: u32,
    },
    /// Most of the end-to-end time is spent outside dispatches.
    #[non_exhaustive]
    OverheadDominates {
        /// The benchmark, as in `BM_main`.
        benchmark: String,
        /// That time, in percent of the end-to-end time.
        overhead_percent: u32,
    },
}

impl Warning {
    /// Whether it is drawn from the measured times, and casts no doubt on how they were measured.
    pub fn is_advice(&self) -> bool {
        matches!(
            self,
            Self::Noisy { .. }
                | Self::Precision { .. }
                | Self::RowsDisagree { .. }
                | Self::Drifting { .. }
                | Self::SlowFirstCall { .. }
                | Self::OverheadDominates { .. }
        )
    }
}

/// A warning is one line, whatever the names in it hold.
impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = fmt::from_fn(|f| self.describe(f)).to_string();
        f.write_str(&halmark_text::inert(&text))
    }
}

impl Warning {
    fn describe(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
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
            Self::Disturbed {
                benchmark,
                repetitions,
                interference,
            } => {
                let (passes, times) = match repetitions {
                    Some([_, 1]) => ("the measurement".into(), "its time is"),
                    Some([some, all]) => (format!("{some} of {all} repetitions"), "those are"),
                    None => ("the profiled pass".into(), "the dispatch rows are"),
                };
                let share = interference.share().min(0.99);
                let (cause, cure) = match 2 * interference.throttled > interference.lost {
                    true => (
                        "the GPU's throttling",
                        "let it cool, or lock its clock lower",
                    ),
                    false => (
                        "other work on the machine",
                        "stop that work, or give halmark cores of its own",
                    ),
                };
                write!(
                    f,
                    "{benchmark} was disturbed: {cause} took {:.0}% of {passes}, \
                     so {times} up to about {:.1} times too long; {cure}, and measure again",
                    100.0 * share,
                    (1.0 - share).recip()
                )
            }
            Self::SlowedByTiming { benchmark } => write!(
                f,
                "{benchmark}: the dispatches of the measured calls ran one at a time to be timed, \
                 so the end-to-end time is too long; use --dispatch_statistics, which times them \
                 in another pass"
            ),
            Self::Precision {
                benchmark,
                margin_ppm,
                is_reached,
            } => {
                let known = margin_ppm.map_or("one pass gives no interval".into(), |ppm| {
                    let percent = halmark_text::three_digits(ppm as f64 / 1e4);
                    format!("the mean is known to within {percent}%, at 95% confidence")
                });
                match is_reached {
                    true => write!(f, "{benchmark} reached its --precision: {known}"),
                    false => write!(
                        f,
                        "{benchmark}: the time was up before undisturbed calls gave the \
                         --precision: {known}; raise --benchmark_max_time, or ask for less"
                    ),
                }
            }
            Self::RowsDisagree {
                benchmark,
                rows_percent,
            } => write!(
                f,
                "{benchmark}: the dispatch rows sum to {rows_percent}% of the call, and disagree \
                 with it since their separate pass ran at another speed; take both from the same \
                 calls with --same_call_statistics, and if calls change the program's state, \
                 restore it with --setup"
            ),
            Self::Noisy {
                benchmark,
                cv_percent,
            } => write!(
                f,
                "{benchmark}: the repetitions vary by {cv_percent}% (cv); stop other programs or \
                 raise --benchmark_min_time, and judge a change with `halmark compare`"
            ),
            Self::Drifting {
                benchmark,
                change_percent,
            } => {
                let (direction, advice) = if *change_percent > 0 {
                    (
                        "slower",
                        "check for a processor that heats up, other programs starting, or state that grows with each call",
                    )
                } else {
                    (
                        "faster",
                        "let it settle first with a longer --benchmark_min_warmup_time",
                    )
                };
                write!(
                    f,
                    "{benchmark}: the repetitions grew steadily {direction}, by {}% from first to \
                     last; {advice}",
                    change_percent.unsigned_abs()
                )
            }
            Self::SlowFirstCall {
                benchmark,
                repetition,
                first,
                others,
                added_percent,
            } => write!(
                f,
                "{benchmark}: the first call or batch of repetition {} took {first:.1?}, against \
                 {others:.1?} for the others, which adds {added_percent}% to its time; set \
                 --benchmark_min_warmup_time, or raise --benchmark_min_time",
                repetition + 1
            ),
            Self::OverheadDominates {
                benchmark,
                overhead_percent,
            } => write!(
                f,
                "{benchmark}: {overhead_percent}% of the time is outside dispatches, in the \
                 runtime, copies and waits, so faster kernels would gain little; give each call \
                 more work, or use fewer dispatches and transfers"
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_forge_a_line_of_a_warning() {
        let benchmark = "BM_a\nerror: \u{1b}".into();
        let text = Warning::ConcurrencyIgnored { benchmark }.to_string();
        assert!(text.starts_with(r"BM_a\nerror: \u{1b} is not"), "{text}");
    }
}
