//! From timings and profiles to rows.

use crate::advice::{self, Evidence};
use crate::pass::{Pass, Timing, total_interference};
use crate::precision::Precision;
use crate::{Benchmark, Error, Options, Warning, Work};
use halmark_hal::{SampleFault, TimingMethod};
use halmark_machine::Interference;
use halmark_profile::{FunctionProfile, Profile};
use halmark_program::ExecutionModel;
use halmark_report::{Aggregate, Counter, Row, SourceLocation, Spread, TimeUnit, Unexplained};
use halmark_stats::Summary;

const NS_PER_SECOND: f64 = 1e9;
/// In a shorter call, reading a clock twice is a large part of what is measured.
const SHORTEST_RESOLVED_CALL_NS: f64 = 1000.0;

/// What all rows of one benchmark share.
pub(crate) struct Identity<'a> {
    pub(crate) benchmark: &'a Benchmark,
    pub(crate) options: &'a Options,
    pub(crate) family_index: usize,
    pub(crate) instance_index: usize,
}

/// The passes of one benchmark that have finished.
#[derive(Default)]
pub(crate) struct Findings {
    repetitions: Vec<Repetition>,
    pub(crate) profile: Profile,
    /// The iterations behind `profile`.
    pub(crate) profiled_iterations: u64,
    /// The measured time of the repetitions that `profile` belongs to.
    profiled_real_ns: f64,
    /// Whether the measured calls would have overlapped, had their dispatches not been timed.
    pub(crate) is_slowed_by_timing: bool,
}

/// Times are per iteration.
struct Repetition {
    timing: Timing,
    real_ns: f64,
    cpu_ns: f64,
    encode_ns: Option<f64>,
    unexplained: Option<Unexplained>,
    /// The pass that timed its dispatches.
    profiled: Option<Timing>,
    precision: Option<Precision>,
}

impl Findings {
    pub(crate) fn add_repetition(&mut self, timing: Timing, precision: Option<Precision>) {
        let iterations = timing.iterations;
        self.repetitions.push(Repetition {
            timing,
            real_ns: timing.elapsed.real.as_nanos() as f64 / iterations as f64,
            cpu_ns: timing.elapsed.cpu.as_nanos() as f64 / iterations as f64,
            encode_ns: timing.encode_ns.map(|time| time as f64 / iterations as f64),
            unexplained: None,
            profiled: None,
            precision,
        });
    }

    pub(crate) fn timings(&self) -> impl Iterator<Item = &Timing> {
        self.repetitions.iter().map(|it| &it.timing)
    }

    pub(crate) fn profiled_interference(&self) -> Option<Interference> {
        total_interference(self.repetitions.iter().flat_map(|it| &it.profiled))
    }

    /// Adds the profiled pass of the latest repetition.
    pub(crate) fn add_profile(&mut self, pass: &Pass, may_overlap: bool) {
        let Pass {
            timing, profile, ..
        } = pass;
        let Some(latest) = self.repetitions.last_mut() else {
            return;
        };
        let iterations = latest.timing.iterations as f64;
        latest.unexplained = Some(if !may_overlap && adds_up(profile) {
            Unexplained::Nanoseconds(latest.real_ns - profile.total_ns() / iterations)
        } else {
            Unexplained::Unknown
        });
        latest.profiled = Some(*timing);
        self.profile.merge(profile);
        self.profiled_iterations += latest.timing.iterations;
        self.profiled_real_ns += latest.real_ns * iterations;
    }

    /// `failure` holds the index of the repetition that failed.
    pub(crate) fn rows(
        &self,
        identity: &Identity<'_>,
        failure: Option<(usize, &Error)>,
    ) -> Vec<Row> {
        let Identity {
            benchmark, options, ..
        } = identity;
        let name = benchmark.name();
        let planned = options.repetitions;

        let mut rows: Vec<Row> = (self.repetitions.iter().enumerate())
            .map(|(index, repetition)| repetition.fill(Row::repetition(&name, index, planned)))
            .collect();
        let failed =
            |(index, error): (_, &Error)| Row::error(&name, index, planned, error.to_string());
        rows.extend(failure.map(failed));
        rows.extend(self.aggregate_rows(&name).into_iter().flatten());
        let functions = self.profile.functions().into_iter();
        rows.extend(functions.filter_map(|function| self.dispatch_row(benchmark, function)));

        let time_unit = time_unit(benchmark, options);
        for row in &mut rows {
            row.family_index = identity.family_index;
            row.instance_index = identity.instance_index;
            row.time_unit = time_unit;
        }
        rows
    }

    pub(crate) fn latest_row(&self, benchmark: &Benchmark, options: &Options) -> Option<Row> {
        let row = Row::repetition(
            benchmark.name(),
            self.repetitions.len().checked_sub(1)?,
            options.repetitions,
        );
        Some(
            self.repetitions
                .last()?
                .fill(row)
                .with_time_unit(time_unit(benchmark, options)),
        )
    }

    /// `None` with fewer than two repetitions.
    fn aggregate_rows(&self, name: &str) -> Option<[Row; 4]> {
        let summary = |figure: fn(&Repetition) -> Option<f64>| {
            let values: Option<Vec<f64>> = self.repetitions.iter().map(figure).collect();
            Summary::of(&values?).ok()
        };
        let real = summary(|repetition| Some(repetition.real_ns))?;
        let cpu = summary(|repetition| Some(repetition.cpu_ns))?;
        let items = summary(|repetition| rate(1.0, repetition.real_ns));
        let unexplained = summary(|repetition| match repetition.unexplained {
            Some(Unexplained::Nanoseconds(time)) => Some(time),
            _ => None,
        });

        let row = |aggregate, pick: fn(Summary) -> f64| {
            let mut row = Row::aggregate(name, aggregate, self.repetitions.len())
                .with_times(pick(real), pick(cpu));
            let items = items.map(|items| (Counter::ItemsPerSecond, pick(items)));
            row.counters.extend(items);
            row.details.disturbed = (self.timings())
                .filter_map(|it| it.interference.map(Interference::is_disturbed))
                .max();
            let is_central = matches!(aggregate, Aggregate::Mean | Aggregate::Median);
            if is_central && self.profiled_iterations > 0 {
                let known = unexplained.map(pick).map(Unexplained::Nanoseconds);
                row.details.unexplained = Some(known.unwrap_or(Unexplained::Unknown));
            }
            row
        };
        Some([
            row(Aggregate::Mean, |summary| summary.mean),
            row(Aggregate::Median, |summary| summary.median),
            row(Aggregate::Stddev, |summary| summary.stddev),
            row(Aggregate::Cv, |summary| summary.cv),
        ])
    }

    /// `None` for a function with no time.
    fn dispatch_row(&self, benchmark: &Benchmark, function: &FunctionProfile) -> Option<Row> {
        let iterations = self.profiled_iterations as f64;
        let total_ns = function.total_ns()?;
        let real_ns = total_ns / iterations;
        let share = ratio(total_ns, self.profile.total_ns()).unwrap_or(0.0);
        let mut row = Row::dispatch(benchmark.dispatch_row_name(function.name()))
            .with_iterations(self.profiled_iterations)
            .with_times(real_ns, function.total_busy_ns()? / iterations)
            .with_counter(Counter::Calls, function.calls() as f64 / iterations)
            .with_counter(Counter::Percent, 100.0 * share);

        row.counters
            .extend(rates(benchmark.work(function.name()), real_ns));
        let call_ns = total_ns / function.calls() as f64;
        row.details.rates = rates(benchmark.work_per_call(function.name()), call_ns).collect();
        row.details.source = function
            .source()
            .map(|it| SourceLocation::new(&it.file, it.line));

        let calls = function.durations();
        let spread = Spread::new(calls.min()?, calls.median()?, calls.max()?);
        row.details.per_call = Some(spread);
        row.details.below_clock_resolution = Some(spread.median_ns < SHORTEST_RESOLVED_CALL_NS);
        row.details.end_to_end_share = ratio(total_ns, self.profiled_real_ns);
        row.details.disturbed = self.profiled_interference().map(Interference::is_disturbed);
        row.details.timing_method = Some(function.method().to_string());
        row.details.submitted_alone = Some(function.submitted_alone()).filter(|it| *it > 0);
        for (fault, count) in function.faults() {
            let dropped = row.details.dropped_samples.entry(fault_key(fault).into());
            *dropped.or_default() += count;
        }
        Some(row)
    }

    pub(crate) fn warnings(&self, benchmark: &Benchmark, options: &Options) -> Vec<Warning> {
        let mut warnings = Vec::new();
        let (timed, untimed): (Vec<_>, Vec<_>) = (self.profile.functions().into_iter())
            .partition(|function| function.total_ns().is_some());
        let dropped_samples = self.profile.dropped_samples();
        if self.profiled_iterations > 0 && (timed.is_empty() || dropped_samples > 0) {
            warnings.push(Warning::IncompleteProfile {
                benchmark: benchmark.stem(),
                functions: timed.len(),
                dropped_samples,
                untimed: untimed.iter().map(|f| f.name().to_owned()).collect(),
            });
        }
        let has_round_trips = timed.into_iter().any(includes_round_trips);
        if has_round_trips {
            let benchmark = benchmark.stem();
            warnings.push(Warning::HostRoundTrip { benchmark });
        }
        let has_waited = self
            .profile
            .functions()
            .iter()
            .any(|it| it.submitted_alone() > 0);
        if options.same_call_statistics
            && (has_round_trips || has_waited || self.is_slowed_by_timing)
        {
            let benchmark = benchmark.stem();
            warnings.push(Warning::SlowedByTiming { benchmark });
        }
        let disturbed = || self.timings().filter(|it| it.is_disturbed());
        let counts = [disturbed().count(), self.repetitions.len()];
        for (repetitions, interference) in [
            (Some(counts), total_interference(disturbed())),
            (
                None,
                self.profiled_interference()
                    .filter(|_| !options.same_call_statistics),
            ),
        ] {
            if let Some(interference) = interference.filter(|it| it.is_disturbed()) {
                warnings.push(Warning::Disturbed {
                    benchmark: benchmark.stem(),
                    repetitions,
                    interference,
                });
            }
        }
        for repetition in &self.repetitions {
            warnings.extend(repetition.precision.map(|it| Warning::Precision {
                benchmark: benchmark.stem(),
                margin_ppm: it.margin.map(|margin| (margin * 1e6).ceil() as u64),
                is_reached: it.is_reached,
            }));
        }
        let evidence: Vec<_> = self.repetitions.iter().map(Repetition::evidence).collect();
        let has_dispatches = self.profile.total_ns() > 0.0;
        warnings.extend(advice::advise(&benchmark.stem(), &evidence, has_dispatches));
        warnings
    }
}

impl Repetition {
    fn evidence(&self) -> Evidence {
        Evidence {
            timing: self.timing,
            profiled_time: self.profiled.unwrap_or_default().elapsed.real,
            unexplained_share: match self.unexplained {
                _ if self.profiled.is_some_and(|it| it.is_disturbed()) => None,
                Some(Unexplained::Nanoseconds(time)) => ratio(time, self.real_ns),
                _ => None,
            },
        }
    }

    fn fill(&self, row: Row) -> Row {
        let mut row = row
            .with_iterations(self.timing.iterations)
            .with_times(self.real_ns, self.cpu_ns);
        let items = rate(1.0, self.real_ns).map(|rate| (Counter::ItemsPerSecond, rate));
        row.counters.extend(items);
        row.details.unexplained = self.unexplained;
        row.details.disturbed = self.timing.interference.map(Interference::is_disturbed);
        row.details.precision = self.precision.and_then(|it| it.margin);
        row.details.precision_reached = self.precision.map(|it| it.is_reached);
        row.details.encode_time_ns = self.encode_ns;
        row
    }
}

fn time_unit(benchmark: &Benchmark, options: &Options) -> TimeUnit {
    options
        .time_unit
        .unwrap_or(match benchmark.function().model {
            ExecutionModel::DispatchBenchmark => TimeUnit::Microsecond,
            _ => TimeUnit::Millisecond,
        })
}

/// Whether the sum of the functions' times is the time that dispatches take in a measured pass.
fn adds_up(profile: &Profile) -> bool {
    let is_exact = |f: &FunctionProfile| f.total_ns().is_some() && !includes_round_trips(f);
    !profile.overlapped() && profile.functions().into_iter().all(is_exact)
}

fn includes_round_trips(function: &FunctionProfile) -> bool {
    function.method() == TimingMethod::HostRoundTrip
}

fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}

fn rate(amount: f64, nanoseconds: f64) -> Option<f64> {
    ratio(amount * NS_PER_SECOND, nanoseconds)
}

fn rates(work: Work, nanoseconds: f64) -> impl Iterator<Item = (Counter, f64)> {
    let amounts = [
        (Counter::FlopsPerSecond, work.flops),
        (Counter::BytesPerSecond, work.bytes),
    ];
    (amounts.into_iter()).filter_map(move |(counter, it)| Some((counter, rate(it?, nanoseconds)?)))
}

fn fault_key(fault: SampleFault) -> &'static str {
    match fault {
        SampleFault::Zero => "zero",
        SampleFault::Reversed => "reversed",
        SampleFault::Overlapping => "overlapping",
        SampleFault::TooLong => "too_long",
        SampleFault::Late => "late",
        _ => "other",
    }
}
