//! `halmark tune`: the fastest correct values of each kernel.

use crate::flags::{
    CacheFlags, CallFlags, DeviceFlags, ExpectationFlags, JobFlags, Listing, ModuleFlags, fill,
};
use crate::screen::{Form, Screen};
use anyhow::Result;
use clap::Args;
use halmark_job::{Job, TuneJob};
use std::path::PathBuf;

#[derive(Debug, Args)]
pub(crate) struct TuneFlags {
    #[command(flatten)]
    job: JobFlags,
    #[command(flatten)]
    module: ModuleFlags,
    #[command(flatten)]
    call: CallFlags,
    /// A bare shader's candidates for an override or a constant
    #[arg(long, value_name = "NAME=VALUE,...", help_heading = "Search")]
    tune: Vec<String>,
    /// How much to try for each kernel: a number of candidates such as 40, or a time such as 10s [default: 64 candidates or a fifth, whichever is more]
    #[arg(long, value_name = "N|TIME", help_heading = "Search")]
    budget: Option<String>,
    /// The timed calls of a candidate; a clear loser gets fewer, and a finalist more
    #[arg(long, value_name = "N", help_heading = "Search")]
    #[arg(default_value_t = halmark_tune::Options::default().samples)]
    samples: u32,
    /// The form of the report
    #[arg(long, value_enum, default_value_t, help_heading = "Reports")]
    format: Listing,
    /// Also write the candidates as one HTML page
    #[arg(long, value_name = "FILE.html", help_heading = "Reports")]
    report: Option<PathBuf>,
    #[command(flatten)]
    cache: CacheFlags,
    #[command(flatten)]
    devices: DeviceFlags,
    #[command(flatten)]
    expected: ExpectationFlags,
}

pub(crate) fn run(flags: &TuneFlags) -> Result<()> {
    let mut job = fill!(TuneJob, flags => tune, budget, samples, report);
    job.module.clone_from(&flags.module.module);
    job.call = flags.cache.apply(flags.call.get());
    job.devices = flags.devices.get();
    job.expected_output
        .clone_from(&flags.expected.expected_output);
    job.tolerance = flags.expected.tolerance.get();
    let form = match flags.format {
        Listing::Console => Form::Console,
        Listing::Json => Form::Json,
    };
    Screen::new(form).run(Job::Tune(job), flags.job.print_job)
}
