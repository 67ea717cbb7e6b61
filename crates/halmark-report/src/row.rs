//! One line of a report.

use std::collections::BTreeMap;
use std::fmt;

use crate::TimeUnit;

/// One result: a repetition, an aggregate over repetitions, a dispatch function or an error.
///
/// The constructors set the names and the kind. Set the other fields directly, or through the
/// `with_` methods.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Row {
    /// The name that is shown, with an aggregate's suffix.
    pub name: String,
    /// The name without an aggregate's suffix.
    pub run_name: String,
    /// The benchmark's position among those that ran. A dispatch row has its benchmark's.
    pub family_index: usize,
    /// The position among the variants of one benchmark, such as the points of a sweep.
    pub instance_index: usize,
    /// How many repetitions the benchmark has. A dispatch row has 1.
    pub repetitions: usize,
    /// What the row stands for.
    pub kind: RowKind,
    /// Iterations measured. An aggregate counts repetitions, and a dispatch row sums over them.
    pub iterations: u64,
    /// Wall-clock nanoseconds per iteration. For [`Aggregate::Cv`], a fraction.
    pub real_time_ns: f64,
    /// CPU nanoseconds per iteration. For [`Aggregate::Cv`], a fraction.
    pub cpu_time_ns: f64,
    /// The unit in which the times are written.
    pub time_unit: TimeUnit,
    /// Google Benchmark's user counters. For [`Aggregate::Cv`], fractions.
    pub counters: BTreeMap<Counter, f64>,
    /// Further facts, which JSON carries and CSV does not.
    pub details: Details,
}

impl Row {
    /// Repetition `index` (from 0) of a benchmark that has `repetitions`.
    pub fn repetition(run_name: impl Into<String>, index: usize, repetitions: usize) -> Self {
        Self::new(run_name.into(), RowKind::Repetition { index }, repetitions)
    }

    /// A statistic over `repetitions`, named `run_name` plus a suffix such as `_mean`.
    pub fn aggregate(
        run_name: impl Into<String>,
        aggregate: Aggregate,
        repetitions: usize,
    ) -> Self {
        let mut row = Self::new(run_name.into(), RowKind::Aggregate(aggregate), repetitions);
        row.name = format!("{}_{}", row.run_name, aggregate.as_str());
        row.iterations = repetitions as u64;
        row
    }

    /// The time in one dispatch function. `name` is whole, such as `BM_main/matmul`.
    pub fn dispatch(name: impl Into<String>) -> Self {
        Self::new(name.into(), RowKind::Dispatch, 1)
    }

    /// Repetition `index` (from 0) of a benchmark, which failed with `message`.
    pub fn error(
        run_name: impl Into<String>,
        index: usize,
        repetitions: usize,
        message: impl Into<String>,
    ) -> Self {
        let message = message.into();
        Self::new(
            run_name.into(),
            RowKind::Error { index, message },
            repetitions,
        )
    }

    fn new(run_name: String, kind: RowKind, repetitions: usize) -> Self {
        Row {
            name: run_name.clone(),
            run_name,
            family_index: 0,
            instance_index: 0,
            repetitions,
            kind,
            iterations: 0,
            real_time_ns: 0.0,
            cpu_time_ns: 0.0,
            time_unit: TimeUnit::default(),
            counters: BTreeMap::new(),
            details: Details::default(),
        }
    }

    /// Sets [`family_index`](Self::family_index).
    #[must_use]
    pub fn with_family_index(mut self, family_index: usize) -> Self {
        self.family_index = family_index;
        self
    }

    /// Sets [`iterations`](Self::iterations).
    #[must_use]
    pub fn with_iterations(mut self, iterations: u64) -> Self {
        self.iterations = iterations;
        self
    }

    /// Sets the wall-clock and the CPU time, in nanoseconds per iteration.
    #[must_use]
    pub fn with_times(mut self, real_time_ns: f64, cpu_time_ns: f64) -> Self {
        self.real_time_ns = real_time_ns;
        self.cpu_time_ns = cpu_time_ns;
        self
    }

    /// Sets [`time_unit`](Self::time_unit).
    #[must_use]
    pub fn with_time_unit(mut self, time_unit: TimeUnit) -> Self {
        self.time_unit = time_unit;
        self
    }

    /// Sets one of the [`counters`](Self::counters).
    #[must_use]
    pub fn with_counter(mut self, counter: Counter, value: f64) -> Self {
        self.counters.insert(counter, value);
        self
    }

    /// The value of `counter`, if the row has it.
    pub fn counter(&self, counter: Counter) -> Option<f64> {
        self.counters.get(&counter).copied()
    }

    /// The counters together with the further [`rates`](Details::rates).
    pub(crate) fn all_counters(&self) -> BTreeMap<Counter, f64> {
        let mut all = self.details.rates.clone();
        all.extend(&self.counters);
        all
    }

    /// The message of an error row.
    pub fn error_message(&self) -> Option<&str> {
        match &self.kind {
            RowKind::Error { message, .. } => Some(message),
            _ => None,
        }
    }

    /// Whether the times and counters are fractions, which no unit applies to.
    pub(crate) fn holds_fractions(&self) -> bool {
        self.kind == RowKind::Aggregate(Aggregate::Cv)
    }

    /// One of this row's times, as a report writes it.
    pub(crate) fn in_unit(&self, time_ns: f64) -> f64 {
        if self.holds_fractions() {
            time_ns
        } else {
            time_ns / self.time_unit.nanoseconds()
        }
    }
}

/// What a [`Row`] stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RowKind {
    /// One measured repetition.
    #[non_exhaustive]
    Repetition {
        /// Which repetition, from 0.
        index: usize,
    },
    /// A statistic over the repetitions.
    Aggregate(Aggregate),
    /// The time in one dispatch function, over all repetitions.
    Dispatch,
    /// A repetition that failed.
    #[non_exhaustive]
    Error {
        /// Which repetition, from 0.
        index: usize,
        /// Why it failed.
        message: String,
    },
}

/// A statistic over a benchmark's repetitions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Aggregate {
    /// The arithmetic mean.
    Mean,
    /// The median.
    Median,
    /// The sample standard deviation.
    Stddev,
    /// The coefficient of variation: standard deviation over mean, as a fraction.
    Cv,
}

impl Aggregate {
    /// The name in reports: `mean`, `median`, `stddev` or `cv`.
    pub fn as_str(self) -> &'static str {
        match self {
            Aggregate::Mean => "mean",
            Aggregate::Median => "median",
            Aggregate::Stddev => "stddev",
            Aggregate::Cv => "cv",
        }
    }
}

/// A figure beside a row's times.
// Reports list counters in this order, which must stay that of their names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Counter {
    /// Bytes moved per second.
    BytesPerSecond,
    /// Calls of a dispatch function per iteration.
    Calls,
    /// Floating-point operations per second.
    FlopsPerSecond,
    /// A dispatch function's time when run alone, over its time in the model.
    IsolatedRatio,
    /// Iterations per second.
    ItemsPerSecond,
    /// A dispatch function's share of all dispatch time, from 0 to 100.
    Percent,
}

impl Counter {
    /// The name in reports, such as `items_per_second`.
    pub fn as_str(self) -> &'static str {
        match self {
            Counter::BytesPerSecond => "bytes_per_second",
            Counter::Calls => "calls",
            Counter::FlopsPerSecond => "flops_per_second",
            Counter::IsolatedRatio => "isolated_ratio",
            Counter::ItemsPerSecond => "items_per_second",
            Counter::Percent => "percent",
        }
    }

    pub(crate) fn is_rate(self) -> bool {
        match self {
            Counter::BytesPerSecond | Counter::FlopsPerSecond | Counter::ItemsPerSecond => true,
            Counter::Calls | Counter::IsolatedRatio | Counter::Percent => false,
        }
    }
}

/// What a row says beyond Google Benchmark's keys. Whatever is unset is left out of the report.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Details {
    /// Whether other work on the machine, and not the program, set the time. An aggregate is
    /// disturbed if any of its repetitions is.
    pub disturbed: Option<bool>,
    /// Half the width of the 95% confidence interval of the time, as a fraction of it.
    pub precision: Option<f64>,
    /// Whether measuring reached the precision that was asked for. If not, its time was up.
    pub precision_reached: Option<bool>,
    /// How long single calls of a dispatch function took.
    pub per_call: Option<Spread>,
    /// A dispatch function's time over its benchmark's end-to-end time, where 1 is all of it.
    pub end_to_end_share: Option<f64>,
    /// How many samples were left out of the times, by reason, such as `zero` or `reversed`.
    pub dropped_samples: BTreeMap<String, u64>,
    /// How many of the calls a GPU got alone to be timed, and not in a batch.
    pub submitted_alone: Option<u64>,
    /// The clock behind the times.
    pub timing_method: Option<String>,
    /// Whether calls are too short for that clock to tell their length.
    pub below_clock_resolution: Option<bool>,
    /// The part of a benchmark's time that no dispatch explains.
    pub unexplained: Option<Unexplained>,
    /// The nanoseconds per iteration that the host spent on encoding and submitting GPU commands.
    pub encode_time_ns: Option<f64>,
    /// Where a dispatch function was written.
    pub source: Option<SourceLocation>,
    /// The nanoseconds per iteration that a dispatch function's calls take when each runs alone.
    pub isolated_ns: Option<f64>,
    /// Rates that stay out of CSV and of the plain console. One that is also among the row's
    /// counters is ignored.
    pub rates: BTreeMap<Counter, f64>,
    /// The system's events for each iteration, such as `cycles`. Every format lists them after the
    /// counters, so no name may be one of a row's keys.
    pub events: BTreeMap<String, f64>,
}

/// A line of a source file. It displays as `file:line`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceLocation {
    /// The path, as the module has it.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
}

impl SourceLocation {
    /// Line `line` of `file`.
    pub fn new(file: impl Into<String>, line: u32) -> Self {
        let file = file.into();
        SourceLocation { file, line }
    }
}

impl fmt::Display for SourceLocation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.file, self.line)
    }
}

/// The shortest, the median and the longest of several durations.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Spread {
    /// The shortest, in nanoseconds.
    pub min_ns: f64,
    /// The median, in nanoseconds.
    pub median_ns: f64,
    /// The longest, in nanoseconds.
    pub max_ns: f64,
}

impl Spread {
    /// A spread from its three durations, in nanoseconds.
    pub fn new(min_ns: f64, median_ns: f64, max_ns: f64) -> Self {
        Spread {
            min_ns,
            median_ns,
            max_ns,
        }
    }
}

/// End-to-end time less the time of all dispatches.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Unexplained {
    /// Nanoseconds per iteration. The two times may come from separate passes, so it can be negative.
    Nanoseconds(f64),
    /// The difference has no meaning, as when dispatches overlap. JSON has `null`.
    Unknown,
}
