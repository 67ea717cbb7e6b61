//! `halmark tune`: a model's fastest build, or the fastest values of each kernel.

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
    /// A bare shader's candidates for an override, a constant, a define or workgroup_size_x, _y or _z
    #[arg(long, value_name = "NAME=VALUE,...", help_heading = "Search")]
    tune: Vec<String>,
    /// How much to try for a model, or for each kernel of a shader: a number of candidates such as 40, or a time such as 10m [default: 10m for a model; else 64 candidates or a fifth, whichever is more]
    #[arg(long, value_name = "N|TIME", help_heading = "Search")]
    budget: Option<String>,
    /// Write a model's fastest .vmfb, with a folder that rebuilds it with iree-compile alone, or a shader as plain WGSL with its winners written in
    #[arg(long, value_name = "FILE", help_heading = "Search")]
    output_module: Option<PathBuf>,
    /// Write a shader's winners as #define lines
    #[arg(long, value_name = "FILE", help_heading = "Search")]
    output_defines: Option<PathBuf>,
    /// Also select one setting of a shader for all the sizes that --dim lists; writing the winners out implies it
    #[arg(long, help_heading = "Search")]
    across_dims: bool,
    /// Also try lower precision on a model, and accept outputs that differ by this share of the largest, such as 1%
    #[arg(long, value_name = "SHARE", help_heading = "Search")]
    max_error: Option<String>,
    /// Try one share of the candidates; once `halmark cache import` has joined the shares, merge decides among them
    #[arg(long, value_name = "K/N|merge", help_heading = "Search")]
    shard: Option<String>,
    /// The timed calls of a shader's candidate; a clear loser gets fewer, and a finalist more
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
    let mut job = fill!(TuneJob, flags => tune, budget, samples, report, output_module, output_defines, across_dims, max_error, shard);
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
    Screen::new(form).run(Job::Tune(job), &flags.job)
}
