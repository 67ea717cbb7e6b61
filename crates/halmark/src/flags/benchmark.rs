//! The flags that say how to measure and how to report.

use super::{CallFlags, DeviceFlags, ModuleFlags, ResultFlags};
use crate::exit::usage;
use crate::terminal;
use anyhow::Result;
use clap::Args;
use halmark_report::{Format, TimeUnit};
use halmark_runner::{Filter, MinTime, Options, parse_duration};
use std::path::PathBuf;
use std::time::Duration;

#[derive(Debug, Args)]
pub(crate) struct BenchmarkFlags {
    #[command(flatten)]
    pub(crate) module: ModuleFlags,
    #[command(flatten)]
    pub(crate) call: CallFlags,
    #[command(flatten)]
    pub(crate) devices: DeviceFlags,
    /// Add a row for each dispatch function, from a second, untimed pass
    #[arg(long, help_heading = "Measuring")]
    pub(crate) dispatch_statistics: bool,
    #[command(flatten)]
    pub(crate) measure: MeasureFlags,
    #[command(flatten)]
    pub(crate) report: ReportFlags,
    /// Print the results of the last measured call; --output and --expected_output imply it
    #[arg(long, help_heading = "Results")]
    pub(crate) enable_output_processing: bool,
    #[command(flatten)]
    pub(crate) results: ResultFlags,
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
    #[arg(long, value_name = "TIME", default_value = "0.5s")]
    benchmark_min_time: String,
    /// How long to run before measuring
    #[arg(long, value_name = "TIME", default_value = "0s", value_parser = parse_duration)]
    benchmark_min_warmup_time: Duration,
    /// How often to measure; two or more add mean, median, stddev and cv rows
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub(crate) benchmark_repetitions: usize,
    /// Run only the benchmarks that match; a leading - inverts it
    #[arg(long, value_name = "REGEX", default_value = "all")]
    pub(crate) benchmark_filter: Filter,
    /// List the benchmarks and run none
    #[arg(long)]
    pub(crate) benchmark_list_tests: bool,
}

impl MeasureFlags {
    pub(crate) fn options(&self) -> Result<Options> {
        let count = |number: i64| number.clamp(0, u32::MAX.into()) as u32;
        let mut options = Options::default();
        options.batch_size = count(self.batch_size);
        options.batch_concurrency = count(self.batch_concurrency);
        options.min_time = self.min_time()?;
        options.warmup_time = self.benchmark_min_warmup_time;
        options.repetitions = self.benchmark_repetitions;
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
    /// The report on stdout: console, json or csv
    #[arg(long, value_name = "FORMAT", default_value = "console")]
    pub(crate) benchmark_format: Format,
    /// Write a report to this file as well
    #[arg(long, value_name = "FILE")]
    pub(crate) benchmark_out: Option<PathBuf>,
    /// The file's format: json, console or csv
    #[arg(long, value_name = "FORMAT", default_value = "json")]
    pub(crate) benchmark_out_format: Format,
    /// The unit of all rows: ns, us, ms or s
    #[arg(long, value_name = "UNIT")]
    pub(crate) time_unit: Option<TimeUnit>,
    /// Leave the single repetitions out of every report
    #[arg(long)]
    pub(crate) benchmark_report_aggregates_only: bool,
}
