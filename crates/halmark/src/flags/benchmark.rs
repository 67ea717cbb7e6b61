//! The flags that say how to measure and how to report.

use super::{CallFlags, DeviceFlags, ModuleFlags, ResultFlags, TunedFlags, values};
use crate::exit::usage;
use crate::terminal;
use anyhow::Result;
use clap::{Args, ValueEnum};
use halmark_report::{Context, Format, TimeUnit};
use halmark_runner::{Filter, MinTime, Options, parse_duration};
use std::ffi::OsString;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(Debug, Args)]
pub(crate) struct BenchmarkFlags {
    #[command(flatten)]
    pub(crate) module: ModuleFlags,
    #[command(flatten)]
    pub(crate) call: CallFlags,
    #[command(flatten)]
    pub(crate) tuned: TunedFlags,
    #[command(flatten)]
    pub(crate) devices: DeviceFlags,
    /// Add a row for each dispatch function, from a pass apart from the measured one; --isolate, --trace and --report imply it
    #[arg(long, help_heading = "Measuring")]
    dispatch_statistics: bool,
    #[command(flatten)]
    pub(crate) measure: MeasureFlags,
    #[command(flatten)]
    pub(crate) report: ReportFlags,
    /// Print the results of the last measured call; --output and --expected_output imply it
    #[arg(long, help_heading = "Results")]
    pub(crate) enable_output_processing: bool,
    #[command(flatten)]
    pub(crate) results: ResultFlags,
    #[command(flatten)]
    pub(crate) diagnostics: DiagnosticFlags,
    #[command(flatten)]
    pub(crate) lists: ListFlags,
}

impl BenchmarkFlags {
    /// The first of the given flags that needs the profiled pass.
    pub(crate) fn profiling_flag(&self) -> Option<&'static str> {
        let DiagnosticFlags {
            isolate,
            trace,
            page,
            ..
        } = &self.diagnostics;
        let flags = [
            ("--dispatch_statistics", self.dispatch_statistics),
            ("--isolate", *isolate),
            ("--trace", trace.is_some()),
            ("--report", page.is_some()),
        ];
        flags
            .into_iter()
            .find_map(|(name, is_given)| is_given.then_some(name))
    }

    /// `peer_profiling` tells whether one of IREE's own profiling or capture flags was given.
    pub(super) fn check_conflicts(&self, peer_profiling: bool) -> Result<()> {
        let diagnostics = &self.diagnostics;
        let rival = if peer_profiling || diagnostics.print_device_statistics {
            Some("device profiling or capture flags")
        } else {
            diagnostics.capture().map(|_| "--device_replay_output")
        };
        if let Some((flag, rival)) = self.profiling_flag().zip(rival) {
            return Err(usage(format!("{flag} cannot be combined with {rival}")));
        }
        let files = [
            ("--device_replay_output", diagnostics.capture()),
            ("--benchmark_out", self.report.file()),
            ("--trace", diagnostics.trace.as_deref()),
            ("--report", diagnostics.page.as_deref()),
        ];
        for (index, (flag, file)) in files.iter().enumerate() {
            if let Some((other, _)) = files[..index]
                .iter()
                .find(|(_, other)| file.is_some() && other == file)
            {
                return Err(usage(format!("{other} and {flag} name the same file")));
            }
        }
        Ok(())
    }
}

#[derive(Debug, Default, Args)]
#[command(next_help_heading = "Diagnostics")]
pub(crate) struct DiagnosticFlags {
    /// Also time each dispatch alone, on the data that it really had
    #[arg(long)]
    pub(crate) isolate: bool,
    /// Write the profiled pass as a Chrome trace, which Perfetto opens
    #[arg(long, value_name = "FILE")]
    pub(crate) trace: Option<PathBuf>,
    /// Also write the results as one HTML page
    #[arg(long = "report", value_name = "FILE.html")]
    pub(crate) page: Option<PathBuf>,
    /// Record the devices' work in a .ireereplay file
    #[arg(long, value_name = "FILE")]
    device_replay_output: Option<OsString>,
    /// Print each device's memory use to stderr at the end
    #[arg(long)]
    pub(crate) print_statistics: bool,
    /// Time the dispatches of every call, measured ones too, and print the totals to stderr
    #[arg(long)]
    pub(crate) print_device_statistics: bool,
}

impl DiagnosticFlags {
    pub(crate) fn capture(&self) -> Option<&Path> {
        named_file(self.device_replay_output.as_ref())
    }
}

/// Scripts pass an empty name for "no file".
fn named_file(name: Option<&OsString>) -> Option<&Path> {
    name.filter(|name| !name.is_empty()).map(Path::new)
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
    /// How long to run before measuring
    #[arg(long, value_name = "TIME", default_value = "0s", value_parser = parse_duration)]
    benchmark_min_warmup_time: Duration,
    /// How often to measure; two or more add mean, median, stddev and cv rows
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub(crate) benchmark_repetitions: usize,
    /// Run one iteration of each benchmark, whatever the times and repetitions say
    #[arg(long)]
    benchmark_dry_run: bool,
    /// Shuffle the repetitions of all benchmarks, so that drift meets them alike
    #[arg(long)]
    benchmark_enable_random_interleaving: bool,
    /// Run only the benchmarks that match; a leading - inverts it
    #[arg(long, value_name = "REGEX", default_value = "all")]
    pub(crate) benchmark_filter: Filter,
    /// List the benchmarks and run none
    #[arg(long)]
    pub(crate) benchmark_list_tests: bool,
}

impl MeasureFlags {
    pub(crate) fn options(&self) -> Result<Options> {
        // The runner refuses zero in the words that scripts expect of any count below one.
        let count = |number: i64| {
            u32::try_from(number.max(0))
                .map_err(|_| usage(format!("a batch of {number} is too large")))
        };
        let mut options = Options::default();
        options.batch_size = count(self.batch_size)?;
        options.batch_concurrency = count(self.batch_concurrency)?;
        options.min_time = self.min_time()?;
        options.warmup_time = self.benchmark_min_warmup_time;
        options.repetitions = self.benchmark_repetitions;
        options.dry_run = self.benchmark_dry_run;
        options.interleaving_seed = self
            .benchmark_enable_random_interleaving
            .then(|| RandomState::new().hash_one(()));
        Ok(options)
    }

    fn min_time(&self) -> Result<MinTime> {
        let text = &self.benchmark_min_time;
        let min_time = text
            .parse()
            .map_err(|error| usage(format!("--benchmark_min_time: {error}")))?;
        if MinTime::lacks_unit(text) {
            terminal::warning(format_args!(
                "--benchmark_min_time={text} has no unit and means seconds; write {text}s, or a \
                 count such as 4x"
            ));
        }
        Ok(min_time)
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Reports")]
pub(crate) struct ReportFlags {
    /// The form of the report on stdout
    #[arg(long, value_name = "FORMAT", default_value = "console", value_parser = values::format())]
    pub(crate) benchmark_format: Format,
    /// Write a report to this file as well
    #[arg(long, value_name = "FILE")]
    benchmark_out: Option<OsString>,
    /// The form of the report in --benchmark_out
    #[arg(long, value_name = "FORMAT", default_value = "json", value_parser = values::format())]
    pub(crate) benchmark_out_format: Format,
    /// The unit of all rows
    #[arg(long, value_name = "UNIT", value_parser = values::time_unit())]
    time_unit: Option<TimeUnit>,
    /// The unit of all rows, unless --time_unit is given
    #[arg(long, value_name = "UNIT", value_parser = values::time_unit())]
    benchmark_time_unit: Option<TimeUnit>,
    /// Leave the single repetitions out of every report
    #[arg(long)]
    pub(crate) benchmark_report_aggregates_only: bool,
    /// Leave the single repetitions out of the report on stdout
    #[arg(long)]
    pub(crate) benchmark_display_aggregates_only: bool,
    /// Give each counter a column
    #[arg(long)]
    pub(crate) benchmark_counters_tabular: bool,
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
    pub(crate) fn file(&self) -> Option<&Path> {
        named_file(self.benchmark_out.as_ref())
    }

    pub(crate) fn time_unit(&self) -> Option<TimeUnit> {
        self.time_unit.or(self.benchmark_time_unit)
    }

    pub(crate) fn color(&self) -> bool {
        match self.benchmark_color {
            Color::Auto => {
                terminal::takes_escapes(&std::io::stdout()) && !anstyle_query::no_color()
            }
            Color::True => true,
            Color::False => false,
        }
    }

    /// The host's context, with the user's pairs.
    pub(crate) fn context(&self) -> Result<Context> {
        let mut context = Context::from_host();
        for pair in self
            .benchmark_context
            .iter()
            .filter(|pair| !pair.is_empty())
        {
            let (key, value) = pair.split_once('=').ok_or_else(|| {
                usage(format!("--benchmark_context: write `{pair}` as KEY=VALUE"))
            })?;
            context
                .add_pair(key, value)
                .map_err(|error| usage(format!("--benchmark_context: {error}")))?;
        }
        Ok(context)
    }
}
