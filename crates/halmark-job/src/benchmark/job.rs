//! What a benchmark is asked to do, and the checks that need no module.

use crate::error::{check_counts, field};
use crate::{Call, Devices, Error, Result, Results, call};
use halmark_report::{Context, Format};
use halmark_runner::{Filter, MinTime, Options, parse_duration};
use serde::{Deserialize, Serialize};
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

/// The job of `halmark` without a command.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct BenchmarkJob {
    /// A model, `.vmfb`, shader or manifest. Of several `.vmfb` modules, the last has the functions.
    pub module: Vec<PathBuf>,
    /// What to call.
    pub call: Call,
    /// Where to call it.
    pub devices: Devices,
    /// Whether to add a row for each dispatch function. `isolate` and `trace` imply it.
    pub dispatch_statistics: bool,
    /// Whether to take such rows from the measured calls themselves. `report` implies it, unless
    /// `dispatch_statistics` is set or calls are to overlap.
    pub same_call_statistics: bool,
    /// How to measure.
    pub measure: Measure,
    /// What the report holds, and its file.
    pub reporting: Reporting,
    /// What else watches the calls.
    pub diagnostics: Diagnostics,
    /// Whether to keep the outputs of the last measured call. Saving or checking them implies it.
    pub enable_output_processing: bool,
    /// What becomes of those outputs.
    pub results: Results,
    /// For WGSL: whether to go on until cancelled, and compare each save with the last good one.
    pub watch: bool,
    /// Whether the result may lack the modules' hashes, which take a read of every byte. A stored
    /// job always has them.
    #[serde(skip)]
    pub without_hashes: bool,
}

/// How a benchmark measures. The defaults are Google Benchmark's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Measure {
    /// The iterations in a batch.
    pub batch_size: Option<u32>,
    /// The timelines that share an asynchronous batch.
    pub batch_concurrency: Option<u32>,
    /// The least that a repetition runs, such as `4x` or `0.5s`.
    pub benchmark_min_time: Option<String>,
    /// How narrow the confidence interval of a repetition's mean must get, such as `1%`.
    pub precision: Option<String>,
    /// How long a repetition may try to reach that precision. It also [limits a call](crate::Job::call_limit).
    pub benchmark_max_time: Option<String>,
    /// Whether to evict the devices' caches before each call, untimed.
    pub cold_cache: bool,
    /// How long to run before measuring.
    pub benchmark_min_warmup_time: Option<String>,
    /// How often to measure. Two or more give aggregate rows.
    pub benchmark_repetitions: Option<usize>,
    /// Whether to run one iteration of each benchmark, whatever the other fields say.
    pub benchmark_dry_run: bool,
    /// Whether to shuffle the repetitions of all benchmarks.
    pub benchmark_enable_random_interleaving: bool,
    /// A regular expression for the benchmarks to run. A leading `-` inverts it.
    pub benchmark_filter: Option<String>,
    /// The system's events to count for each call and dispatch function, such as `cycles`.
    pub benchmark_perf_counters: Vec<String>,
    /// Whether to give only the benchmarks' names, and run none.
    pub benchmark_list_tests: bool,
}

/// What a benchmark's report holds, and its file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Reporting {
    /// The unit of all rows: `ns`, `us`, `ms` or `s`.
    pub time_unit: Option<String>,
    /// Pairs for the report's context, each as `KEY=VALUE`.
    pub benchmark_context: Vec<String>,
    /// Whether to leave the single repetitions out.
    pub benchmark_report_aggregates_only: bool,
    /// Where to write the report.
    pub benchmark_out: Option<PathBuf>,
    /// The form of that file: `json`, which is the default, `csv` or `console`.
    pub benchmark_out_format: Option<String>,
    /// Whether a table in that file gives each counter a column.
    pub benchmark_counters_tabular: bool,
}

/// What watches a benchmark's calls besides its clock.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Diagnostics {
    /// Whether to time each dispatch alone too.
    pub isolate: bool,
    /// Where to write the profiled pass as a Chrome trace.
    pub trace: Option<PathBuf>,
    /// Where to write the results as one HTML page.
    pub report: Option<PathBuf>,
    /// Where to record the devices' work as a capture.
    pub device_replay_output: Option<PathBuf>,
    /// Whether to tell each device's memory use at the end.
    pub print_statistics: bool,
    /// Whether to time the dispatches of every call, and tell the totals at the end.
    pub print_device_statistics: bool,
}

/// A job's texts, read.
pub(crate) struct Plan {
    pub(super) options: Options,
    pub(super) filter: Filter,
    pub(super) context: Context,
    pub(super) file_format: Format,
    /// They are opened only when the job runs.
    pub(super) events: Option<super::Events>,
}

impl BenchmarkJob {
    /// Benchmarks a module on automatic inputs, with a row for each dispatch function.
    pub fn of(module: impl Into<PathBuf>) -> Self {
        let input = vec!["auto".into()];
        Self {
            module: vec![module.into()],
            call: Call {
                input,
                ..Call::default()
            },
            dispatch_statistics: true,
            ..Self::default()
        }
    }

    pub(crate) fn plan(&self) -> Result<Plan> {
        let Self {
            measure, reporting, ..
        } = self;
        self.check_conflicts()?;
        self.results.check()?;
        let mut options = Options::default();
        options.batch_size = measure.batch_size.unwrap_or(1);
        options.batch_concurrency = measure.batch_concurrency.unwrap_or(1);
        options.min_time = field(
            "benchmark_min_time",
            &measure.benchmark_min_time,
            str::parse,
        )?
        .unwrap_or_default();
        let warmup = field(
            "benchmark_min_warmup_time",
            &measure.benchmark_min_warmup_time,
            parse_duration,
        )?;
        options.warmup_time = warmup.unwrap_or_default();
        options.repetitions = measure.benchmark_repetitions.unwrap_or(1);
        options.dry_run = measure.benchmark_dry_run;
        options.interleaving_seed =
            (measure.benchmark_enable_random_interleaving).then(|| RandomState::new().hash_one(()));
        // Dispatches are counted in a pass of their own, since reading the counters takes time.
        options.dispatch_statistics =
            self.profiling_flag().is_some() || self.same_call_statistics && self.counts_events();
        // Timing the dispatches makes concurrent calls run one at a time, so --report takes its
        // rows from the measured calls only when those do not overlap.
        let is_for_page = self.diagnostics.report.is_some() && options.batch_concurrency == 1;
        options.same_call_statistics =
            self.same_call_statistics || (is_for_page && !self.dispatch_statistics);
        options.cold_cache = measure.cold_cache;
        options.precision = field("precision", &measure.precision, crate::compare::threshold)?;
        let max_time = field(
            "benchmark_max_time",
            &measure.benchmark_max_time,
            parse_duration,
        )?;
        options.max_time = max_time.unwrap_or(match options.min_time {
            MinTime::Duration(least) => options.max_time.max(least.saturating_mul(2)),
            _ => options.max_time,
        });
        if matches!(options.min_time, MinTime::Duration(least) if least / 16 > options.max_time) {
            return Err(Error::invalid(
                "--benchmark_min_time is far above --benchmark_max_time; lower it",
            ));
        }
        options.keep_outputs = self.enable_output_processing || self.results.are_set();
        options.time_unit = field("time_unit", &reporting.time_unit, str::parse)?;
        check_counts(&options)?;

        let mut context = Context::from_host();
        for pair in reporting
            .benchmark_context
            .iter()
            .filter(|it| !it.is_empty())
        {
            let added = match pair.split_once('=') {
                Some((key, value)) => context.add_pair(key, value).map_err(Error::invalid),
                None => Err(Error::invalid(format_args!(
                    "write {} as KEY=VALUE",
                    halmark_text::quoted(pair)
                ))),
            };
            added.map_err(|error| error.within("--benchmark_context"))?;
        }
        let filter =
            field("benchmark_filter", &measure.benchmark_filter, str::parse)?.unwrap_or_default();
        let file_format = field(
            "benchmark_out_format",
            &reporting.benchmark_out_format,
            str::parse,
        )?
        .unwrap_or(Format::Json);
        call::check_named(&self.module)?;
        Ok(Plan {
            options,
            filter,
            context,
            file_format,
            events: None,
        })
    }

    fn counts_events(&self) -> bool {
        self.measure
            .benchmark_perf_counters
            .iter()
            .any(|it| !it.is_empty())
    }

    /// The first of the given flags that needs the profiled pass.
    fn profiling_flag(&self) -> Option<&'static str> {
        let flags = [
            ("--dispatch_statistics", self.dispatch_statistics),
            ("--isolate", self.diagnostics.isolate),
            ("--trace", self.diagnostics.trace.is_some()),
            ("--report", self.diagnostics.report.is_some()),
        ];
        flags
            .into_iter()
            .find_map(|(name, is_given)| is_given.then_some(name))
    }

    /// Refuses fields that exclude each other. Running the job does this too.
    pub fn check_conflicts(&self) -> Result<()> {
        let diagnostics = &self.diagnostics;
        let rival = match diagnostics.print_device_statistics {
            true => Some("device profiling or capture flags"),
            false => (diagnostics.device_replay_output.as_ref()).map(|_| "--device_replay_output"),
        };
        let same_call = self
            .same_call_statistics
            .then_some("--same_call_statistics");
        if let Some((flag, rival)) = self.profiling_flag().or(same_call).zip(rival) {
            return Err(Error::invalid(format_args!(
                "{flag} cannot be combined with {rival}"
            )));
        }
        if diagnostics.isolate && self.counts_events() {
            return Err(Error::invalid(
                "--isolate cannot be combined with --benchmark_perf_counters",
            ));
        }
        let files = [
            ("--device_replay_output", &diagnostics.device_replay_output),
            ("--benchmark_out", &self.reporting.benchmark_out),
            ("--trace", &diagnostics.trace),
            ("--report", &diagnostics.report),
        ];
        for (index, (flag, file)) in files.iter().enumerate() {
            let mut earlier = files[..index].iter();
            if let Some((other, _)) = earlier.find(|(_, other)| file.is_some() && other == file) {
                return Err(Error::invalid(format_args!(
                    "{other} and {flag} name the same file"
                )));
            }
        }
        Ok(())
    }
}
