//! `halmark compare`: two modules in interleaved pairs, or two reports.

use crate::flags::{CallFlags, DeviceFlags, JobFlags, ToleranceFlags, TunedFlags, fill};
use crate::screen::{Form, Screen};
use anyhow::Result;
use clap::{Args, ValueEnum};
use halmark_job::{CompareJob, Job, Side};
use std::path::PathBuf;

#[derive(Debug, Args)]
pub(crate) struct CompareFlags {
    /// The module before the change (.onnx, .mlir, .vmfb, .wgsl or .toml), or its JSON report
    #[arg(long, value_name = "FILE")]
    baseline: PathBuf,
    /// The module after the change, or its JSON report
    #[arg(long, value_name = "FILE")]
    candidate: PathBuf,
    /// The change that matters, such as 2% or 0.02
    #[arg(long, value_name = "SHARE", default_value = "2%")]
    threshold: String,
    /// How long to measure if the verdict is not settled sooner
    #[arg(long, value_name = "TIME", default_value = "10s")]
    budget: String,
    /// What gives status 3
    #[arg(
        long,
        value_name = "FINDING,...",
        value_enum,
        value_delimiter = ',',
        ignore_case = true,
        default_value = "slower"
    )]
    fail_on: Vec<FailOn>,
    /// A flag for the baseline alone, as in --baseline_flag=--tuning=off
    #[arg(long, value_name = "FLAG")]
    pub(crate) baseline_flag: Vec<String>,
    /// A flag for the candidate alone, as in --candidate_flag=--override=WG=128
    #[arg(long, value_name = "FLAG")]
    pub(crate) candidate_flag: Vec<String>,
    /// What those two make of the other flags.
    #[arg(skip)]
    pub(crate) sides: [Option<Box<Side>>; 2],
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Also write the comparison as one HTML page
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// The iterations in a batch: asynchronous calls, or the repeat count of a dispatch benchmark
    #[arg(long, value_name = "N", default_value_t = 1)]
    batch_size: u32,
    /// The timelines that share an asynchronous batch
    #[arg(long, value_name = "N", default_value_t = 1)]
    batch_concurrency: u32,
    /// The calls in a sample [default: 16 after a --setup, and otherwise what fills 2 ms]
    #[arg(long, value_name = "N")]
    sample_calls: Option<std::num::NonZeroU32>,
    /// Accepted as in a benchmark; a comparison always has a row for each dispatch function
    #[arg(long, hide = true)]
    dispatch_statistics: bool,
    #[command(flatten)]
    job: JobFlags,
    #[command(flatten)]
    pub(crate) side: SideFlags,
    #[command(flatten)]
    tolerance: ToleranceFlags,
}

// These flags may differ between the two sides.
#[derive(Debug, Args)]
pub(crate) struct SideFlags {
    #[command(flatten)]
    call: CallFlags,
    #[command(flatten)]
    tuned: TunedFlags,
    #[command(flatten)]
    devices: DeviceFlags,
}

impl SideFlags {
    pub(crate) fn get(&self) -> Side {
        let mut side = Side::default();
        side.call = self.tuned.apply(self.call.get());
        side.devices = self.devices.get();
        side
    }
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum FailOn {
    Slower,
    Unclear,
    Outputs,
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
enum Format {
    #[default]
    Console,
    Json,
    Markdown,
}

pub(crate) fn run(flags: &CompareFlags) -> Result<()> {
    let mut job = fill!(CompareJob, flags => baseline, candidate, threshold, budget, report, batch_size, batch_concurrency, sample_calls);
    Side {
        call: job.call,
        devices: job.devices,
        ..
    } = flags.side.get();
    [job.baseline_side, job.candidate_side] = flags.sides.clone().map(|it| it.map(|side| *side));
    job.fail_on
        .extend(flags.fail_on.iter().map(|finding| match finding {
            FailOn::Slower => halmark_job::FailOn::Slower,
            FailOn::Unclear => halmark_job::FailOn::Unclear,
            FailOn::Outputs => halmark_job::FailOn::Outputs,
        }));
    job.tolerance = flags.tolerance.get();
    let form = match flags.format {
        Format::Console => Form::Console,
        Format::Json => Form::Json,
        Format::Markdown => Form::Markdown,
    };
    Screen::new(form).run(Job::Compare(job), &flags.job)
}
