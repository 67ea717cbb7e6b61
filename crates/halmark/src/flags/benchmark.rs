//! The flags that say how to measure and how to report.

use super::{CallFlags, DeviceFlags, JobFlags, ModuleFlags, ResultFlags, TunedFlags, fill, values};
use crate::exit::usage;
use crate::screen::{Form, Screen};
use crate::terminal;
use anyhow::Result;
use clap::{Args, ValueEnum};
use halmark_job::{BenchmarkJob, Diagnostics, Measure, Reporting};
use halmark_runner::{Filter, parse_duration};
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::str::FromStr;

#[derive(Debug, Args)]
pub(crate) struct BenchmarkFlags {
    #[command(flatten)]
    pub(crate) job: JobFlags,
    #[command(flatten)]
    module: ModuleFlags,
    #[command(flatten)]
    call: CallFlags,
    #[command(flatten)]
    tuned: TunedFlags,
    #[command(flatten)]
    pub(crate) devices: DeviceFlags,
    /// Add a row for each dispatch function, from a pass apart from the measured one; --isolate and --trace imply it
    #[arg(long, help_heading = "Measuring")]
    dispatch_statistics: bool,
    /// Take those rows from the measured calls, so that they add up; --report implies it, unless --dispatch_statistics is given
    #[arg(long, help_heading = "Measuring")]
    same_call_statistics: bool,
    /// At each save of the shader or an include, check it and time it against the last good version
    #[arg(long, help_heading = "WGSL")]
    watch: bool,
    #[command(flatten)]
    measure: MeasureFlags,
    #[command(flatten)]
    pub(crate) report: ReportFlags,
    /// Print the results of the last measured call; --output and --expected_output imply it
    #[arg(long, help_heading = "Results")]
    enable_output_processing: bool,
    #[command(flatten)]
    results: ResultFlags,
    #[command(flatten)]
    diagnostics: DiagnosticFlags,
    #[command(flatten)]
    pub(crate) lists: ListFlags,
}

impl BenchmarkFlags {
    pub(crate) fn job(&self) -> Result<BenchmarkJob> {
        let mut job = fill!(BenchmarkJob, self => dispatch_statistics, same_call_statistics, enable_output_processing, watch);
        job.module.clone_from(&self.module.module);
        job.call = self.tuned.apply(self.call.get());
        job.devices = self.devices.get();
        job.measure = self.measure.get()?;
        job.results = self.results.get();
        job.diagnostics = fill!(Diagnostics, self.diagnostics => isolate, trace, report, print_statistics, print_device_statistics);
        job.diagnostics.device_replay_output = named_file(&self.diagnostics.device_replay_output);
        self.report.apply(&mut job);
        Ok(job)
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Diagnostics")]
struct DiagnosticFlags {
    /// Also time each dispatch alone, on the data that it really had
    #[arg(long)]
    isolate: bool,
    /// Write the profiled pass as a Chrome trace, which Perfetto opens
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Also write the results as one HTML page
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Record the devices' work in a .ireereplay file
    #[arg(long, value_name = "FILE")]
    device_replay_output: Option<OsString>,
    /// Print each device's memory use to stderr at the end
    #[arg(long)]
    print_statistics: bool,
    /// Time the dispatches of every call, measured ones too, and print the totals to stderr
    #[arg(long)]
    print_device_statistics: bool,
}

/// Scripts pass an empty name for "no file".
fn named_file(name: &Option<OsString>) -> Option<PathBuf> {
    name.as_ref().filter(|it| !it.is_empty()).map(PathBuf::from)
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Diagnostics")]
pub(crate) struct ListFlags {
    /// List the devices, of all drivers or of one, and run nothing
    #[arg(long, value_name = "DRIVER", num_args = 0..=1, default_missing_value = "")]
    #[arg(value_parser = values::device(), hide_possible_values = true)]
    pub(crate) list_devices: Option<String>,
    /// Describe the devices, of all drivers or of one, and run nothing
    #[arg(long, value_name = "DRIVER", num_args = 0..=1, default_missing_value = "")]
    #[arg(value_parser = values::device(), hide_possible_values = true)]
    pub(crate) dump_devices: Option<String>,
    /// List the drivers and run nothing
    #[arg(long)]
    pub(crate) list_drivers: bool,
    /// Show where the workers of local-task would run, and run nothing
    #[arg(long)]
    pub(crate) dump_task_topologies: bool,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Measuring")]
pub(crate) struct MeasureFlags {
    /// The iterations in a batch: asynchronous calls, or the repeat count of a dispatch benchmark
    #[arg(long, value_name = "N", default_value_t = 1)]
    batch_size: i64,
    /// The timelines that share an asynchronous batch
    #[arg(long, value_name = "N", default_value_t = 1)]
    batch_concurrency: i64,
    /// The least that a repetition runs: a count such as 4x, or a time such as 0.5s or 10ms
    #[arg(long, value_name = "Nx|TIME", default_value = "0.5s")]
    benchmark_min_time: String,
    /// Measure until the 95% confidence interval of the mean is within this share of it, such as 1%
    #[arg(long, value_name = "SHARE")]
    precision: Option<String>,
    /// How long a repetition may try to reach --precision [default: 10s]; if given, a call that takes twice as long ends the run
    #[arg(long, value_name = "TIME")]
    benchmark_max_time: Option<String>,
    /// Evict the device's caches before each call, untimed
    #[arg(long)]
    cold_cache: bool,
    /// How long to run before measuring
    #[arg(long, value_name = "TIME", default_value = "0s", value_parser = values::checked(parse_duration))]
    benchmark_min_warmup_time: String,
    /// How often to measure; two or more add mean, median, stddev and cv rows
    #[arg(long, value_name = "N", default_value_t = 1)]
    benchmark_repetitions: usize,
    /// Run one iteration of each benchmark, whatever the times and repetitions say
    #[arg(long)]
    benchmark_dry_run: bool,
    /// Shuffle the repetitions of all benchmarks, so that drift meets them alike
    #[arg(long)]
    benchmark_enable_random_interleaving: bool,
    /// Run only the benchmarks that match; a leading - inverts it
    #[arg(long, value_name = "REGEX", default_value = "all", value_parser = values::checked(Filter::from_str))]
    benchmark_filter: String,
    /// Count these events for each call and dispatch row, such as cycles,cache-misses
    #[arg(long, value_name = "EVENT,...", value_delimiter = ',')]
    benchmark_perf_counters: Vec<String>,
    /// List the benchmarks and run none
    #[arg(long)]
    benchmark_list_tests: bool,
}

impl MeasureFlags {
    pub(crate) fn get(&self) -> Result<Measure> {
        // The runner refuses zero in the words that scripts expect of any count below one.
        let count = |number: i64| {
            u32::try_from(number.max(0))
                .map_err(|_| usage(format!("a batch of {number} is too large")))
        };
        let mut measure = fill!(Measure, self => benchmark_min_time, precision, benchmark_max_time, cold_cache, benchmark_min_warmup_time, benchmark_repetitions, benchmark_dry_run, benchmark_enable_random_interleaving, benchmark_filter, benchmark_perf_counters, benchmark_list_tests);
        measure.batch_size = Some(count(self.batch_size)?);
        measure.batch_concurrency = Some(count(self.batch_concurrency)?);
        Ok(measure)
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Reports")]
pub(crate) struct ReportFlags {
    /// The form of the report on stdout
    #[arg(long, value_name = "FORMAT", default_value = "console", value_parser = values::format())]
    benchmark_format: String,
    /// Write a report to this file as well
    #[arg(long, value_name = "FILE")]
    benchmark_out: Option<OsString>,
    /// The form of the report in --benchmark_out
    #[arg(long, value_name = "FORMAT", default_value = "json", value_parser = values::format())]
    benchmark_out_format: String,
    /// The unit of all rows
    #[arg(long, value_name = "UNIT", value_parser = values::time_unit())]
    time_unit: Option<String>,
    /// The unit of all rows, unless --time_unit is given
    #[arg(long, value_name = "UNIT", value_parser = values::time_unit())]
    benchmark_time_unit: Option<String>,
    /// Leave the single repetitions out of every report
    #[arg(long)]
    benchmark_report_aggregates_only: bool,
    /// Leave the single repetitions out of the report on stdout
    #[arg(long)]
    benchmark_display_aggregates_only: bool,
    /// Give each counter a column
    #[arg(long)]
    benchmark_counters_tabular: bool,
    /// Whether the table is coloured
    #[arg(
        long,
        value_name = "WHEN",
        value_enum,
        ignore_case = true,
        default_value_t
    )]
    #[arg(num_args = 0..=1, default_missing_value = "true")]
    benchmark_color: Color,
    /// Pairs to add to the report's context
    #[arg(long, value_name = "KEY=VALUE,...", value_delimiter = ',')]
    benchmark_context: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
enum Color {
    #[default]
    Auto,
    #[value(aliases = ["yes", "on", "1", "t", "y"])]
    True,
    #[value(aliases = ["no", "off", "0", "f", "n"])]
    False,
}

impl ReportFlags {
    fn form(&self) -> Form {
        match self.benchmark_format.as_str() {
            "json" => Form::Json,
            "csv" => Form::Csv,
            _ => Form::Console,
        }
    }

    fn time_unit(&self) -> Option<&String> {
        self.time_unit
            .as_ref()
            .or(self.benchmark_time_unit.as_ref())
    }

    pub(crate) fn apply(&self, job: &mut BenchmarkJob) {
        job.reporting = fill!(Reporting, self => benchmark_context, benchmark_report_aggregates_only, benchmark_out_format, benchmark_counters_tabular);
        job.reporting.benchmark_out = named_file(&self.benchmark_out);
        job.reporting.time_unit = self.time_unit().cloned();
        job.without_hashes = self.form() != Form::Json;
    }

    /// On a terminal the table gains colour, source lines and readable units.
    pub(crate) fn screen(&self) -> Screen {
        let mut screen = Screen::new(self.form());
        screen.aggregates_only =
            self.benchmark_report_aggregates_only || self.benchmark_display_aggregates_only;
        let table = &mut screen.table;
        table.tabular_counters = self.benchmark_counters_tabular;
        // Whoever asks for this layout of Google Benchmark's gets it on a terminal too.
        table.width = table.width.filter(|_| !table.tabular_counters);
        table.sources = io::stdout().is_terminal();
        table.readable_units = table.sources && self.time_unit().is_none();
        table.color = match self.benchmark_color {
            Color::Auto => terminal::takes_escapes(&io::stdout()) && !anstyle_query::no_color(),
            Color::True => true,
            Color::False => false,
        };
        screen
    }
}
