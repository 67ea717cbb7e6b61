//! How to measure.

use crate::search::MAX_ITERATIONS;
use crate::{Error, MinTime, Result};
use halmark_report::TimeUnit;
use std::time::Duration;

/// A dispatch benchmark takes its batch size as an `i32`.
const MAX_BATCH_SIZE: u64 = i32::MAX as u64;
/// Far above any real use, and low enough that a stray digit allocates little.
const MAX_CONCURRENCY: u32 = 1 << 16;
const MAX_REPETITIONS: usize = 1_000_000;

/// The settings of a [`Runner`](crate::Runner). The defaults are Google Benchmark's.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// The iterations in one batch. See [the crate's docs](crate#what-an-iteration-is).
    pub batch_size: u32,
    /// The timelines that share an asynchronous batch, whose size is rounded up to a multiple.
    pub batch_concurrency: u32,
    /// The least that one repetition runs.
    pub min_time: MinTime,
    /// The least that each benchmark runs before it is measured.
    pub warmup_time: Duration,
    /// How often each benchmark is measured. Two or more give aggregate rows.
    pub repetitions: usize,
    /// Runs one batch of each benchmark, whatever the times and repetitions say.
    pub dry_run: bool,
    /// Shuffles the repetitions of all benchmarks with this seed, so that a drift in the
    /// machine's speed meets them all alike. A function is bound anew whenever its turn comes.
    pub interleaving_seed: Option<u64>,
    /// Adds a profiled pass to each repetition, and a row for each dispatch function.
    pub dispatch_statistics: bool,
    /// Takes those rows from the measured calls themselves, so that they add up to the call, whose
    /// time then includes timing them. A profiled pass, if asked for too, only serves an observer.
    pub same_call_statistics: bool,
    /// Makes the passes that time dispatches also keep the launches of [`Outcome::profile`](crate::Outcome::profile).
    pub by_launch: bool,
    /// Makes each repetition go on until the 95% confidence interval of its mean is within this
    /// fraction of it, or `max_time` is up. See [the crate's docs](crate#precision).
    pub precision: Option<f64>,
    /// How long a repetition may try to reach `precision`.
    pub max_time: Duration,
    /// Evicts the devices' caches before each call, untimed.
    pub cold_cache: bool,
    /// Keeps a copy of the outputs of each benchmark's last measured call.
    pub keep_outputs: bool,
    /// The unit of all rows. Unset, it is microseconds for dispatch benchmarks and otherwise
    /// milliseconds.
    pub time_unit: Option<TimeUnit>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            batch_size: 1,
            batch_concurrency: 1,
            min_time: MinTime::default(),
            warmup_time: Duration::ZERO,
            repetitions: 1,
            dry_run: false,
            interleaving_seed: None,
            dispatch_statistics: false,
            same_call_statistics: false,
            by_launch: false,
            precision: None,
            max_time: Duration::from_secs(10),
            cold_cache: false,
            keep_outputs: false,
            time_unit: None,
        }
    }
}

impl Options {
    /// The options that take effect, or why there are none.
    pub(crate) fn resolve(mut self) -> Result<Self> {
        self.check().map_err(Error::invalid_option)?;
        if self.dry_run {
            self.min_time = MinTime::Iterations(1);
            self.warmup_time = Duration::ZERO;
            self.repetitions = 1;
            self.precision = None;
        }
        Ok(self)
    }

    fn check(&self) -> Result<(), String> {
        if self.batch_size == 0 || self.batch_concurrency == 0 {
            return Err("batch size and concurrency must be positive".into());
        }
        let concurrency = self.batch_concurrency;
        check_range("batch concurrency", concurrency, MAX_CONCURRENCY)?;
        let rounded = u64::from(self.batch_size).next_multiple_of(concurrency.into());
        check_range("the rounded batch size", rounded, MAX_BATCH_SIZE)?;
        check_range("repetitions", self.repetitions, MAX_REPETITIONS)?;
        if self.cold_cache && rounded > 1 {
            return Err(
                "--cold_cache evicts the caches before every call, so calls cannot run in \
                        a batch; leave out --batch_size and --batch_concurrency"
                    .into(),
            );
        }
        if self.precision.is_some_and(|it| !(it > 0.0 && it < 1.0)) {
            return Err("--precision must be above 0 and below 100%, such as 1% or 0.01".into());
        }
        match self.min_time {
            MinTime::Iterations(count) => check_range("iterations", count, MAX_ITERATIONS),
            MinTime::Duration(_) => Ok(()),
        }
    }
}

fn check_range<T>(what: &str, value: T, max: T) -> Result<(), String>
where
    T: From<u8> + PartialOrd + std::fmt::Display,
{
    if value < T::from(1) || value > max {
        return Err(format!("{what} must be from 1 to {max}, not {value}"));
    }
    Ok(())
}
