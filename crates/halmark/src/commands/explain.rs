//! `halmark explain`: where the time goes, how far that is from the peak, and what to try.

use crate::flags::{CallFlags, DeviceFlags, JobFlags, Listing, ModuleFlags, TunedFlags, fill};
use crate::screen::{Form, Screen};
use anyhow::Result;
use clap::Args;
use halmark_job::{ExplainJob, Job};
use std::path::PathBuf;

#[derive(Debug, Args)]
pub(crate) struct ExplainFlags {
    #[command(flatten)]
    job: JobFlags,
    #[command(flatten)]
    module: ModuleFlags,
    #[command(flatten)]
    call: CallFlags,
    #[command(flatten)]
    tuned: TunedFlags,
    /// The arithmetic operations of a bare shader's launch, such as 2.5e9 or '2 * n'
    #[arg(long, value_name = "AMOUNT", help_heading = "WGSL")]
    flops: Option<String>,
    /// The bytes that a bare shader's launch must read and write
    #[arg(long, value_name = "AMOUNT", help_heading = "WGSL")]
    bytes: Option<String>,
    #[command(flatten)]
    devices: DeviceFlags,
    /// The least that is measured: a time, or a count of calls such as 10x [default: 0.5s]
    #[arg(long, value_name = "Nx|TIME", help_heading = "Measuring")]
    benchmark_min_time: Option<String>,
    /// Measure the device's peaks again, although they are known
    #[arg(long, help_heading = "Measuring")]
    measure_peaks: bool,
    /// The form of the report
    #[arg(long, value_enum, default_value_t, help_heading = "Reports")]
    format: Listing,
    /// Show every layer and kernel, and not only those that matter most
    #[arg(long, help_heading = "Reports")]
    all: bool,
    /// Also write one HTML page, with a roofline plot
    #[arg(long, value_name = "FILE.html", help_heading = "Reports")]
    report: Option<PathBuf>,
    /// Also write the layers' times as FILE.model_explorer.json and FILE.netron.json, for those viewers
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    overlay: Option<PathBuf>,
}

pub(crate) fn run(flags: &ExplainFlags) -> Result<()> {
    let mut job = fill!(ExplainJob, flags => benchmark_min_time, flops, bytes, measure_peaks, report, overlay);
    job.module.clone_from(&flags.module.module);
    job.call = flags.tuned.apply(flags.call.get());
    job.devices = flags.devices.get();
    let mut screen = Screen::new(match flags.format {
        Listing::Console => Form::Console,
        Listing::Json => Form::Json,
    });
    screen.shows_all = flags.all;
    screen.run(Job::Explain(job), &flags.job)
}
