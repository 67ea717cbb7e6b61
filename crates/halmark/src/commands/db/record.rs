//! `halmark db record`: both times of a module's kernels, measured on one of our devices.

use super::{MergeFlags, Mode};
use crate::flags::{CallFlags, DeviceFlags, JobFlags, ModuleFlags, TunedFlags, fill};
use crate::screen::Screen;
use anyhow::Result;
use clap::Args;
use halmark_job::{Job, RecordJob};
use std::path::PathBuf;

#[derive(Debug, Args)]
pub(super) struct RecordFlags {
    /// The database's folder, which is created if need be
    #[arg(long, value_name = "DIR")]
    database_path: PathBuf,
    #[command(flatten)]
    merge: MergeFlags,
    /// The real loop ranges of an IREE kernel whose name has a D, such as NAME=128x384x384
    #[arg(long, value_name = "KERNEL=SIZES", value_parser = parse_ranges)]
    loop_ranges: Vec<(String, Vec<u64>)>,
    /// The least that the in-model times are sampled: a count such as 4x, or a time such as 0.5s
    #[arg(long, value_name = "Nx|TIME", default_value = "0.5s")]
    benchmark_min_time: String,
    /// How long to run before sampling
    #[arg(long, value_name = "TIME", default_value = "0s")]
    benchmark_min_warmup_time: String,
    /// How often to sample for --benchmark_min_time
    #[arg(long, value_name = "N", default_value_t = 1)]
    benchmark_repetitions: usize,
    /// Record one share of the sweep, for `halmark db merge` to join with the others
    #[arg(long, value_name = "K/N")]
    shard: Option<String>,
    #[command(flatten)]
    job: JobFlags,
    #[command(flatten)]
    module: ModuleFlags,
    #[command(flatten)]
    call: CallFlags,
    #[command(flatten)]
    tuned: TunedFlags,
    #[command(flatten)]
    devices: DeviceFlags,
}

fn parse_ranges(text: &str) -> Result<(String, Vec<u64>), String> {
    let (kernel, sizes) = text.rsplit_once('=').unwrap_or((text, ""));
    match sizes
        .split(['x', ','])
        .map(|it| it.trim().parse())
        .collect()
    {
        Ok(sizes) => Ok((kernel.into(), sizes)),
        Err(_) => {
            Err("write the kernel's name and a number for each range, as in NAME=8x16".into())
        }
    }
}

pub(super) fn run(flags: &RecordFlags) -> Result<()> {
    let mut job = fill!(RecordJob, flags => database_path, benchmark_min_time, benchmark_min_warmup_time, benchmark_repetitions, shard);
    job.module.clone_from(&flags.module.module);
    job.call = flags.tuned.apply(flags.call.get());
    job.devices = flags.devices.get();
    job.op.clone_from(&flags.merge.op);
    job.missing_only = matches!(flags.merge.update_mode, Mode::MissingOnly);
    job.dry_run = flags.merge.dry_run;
    job.loop_ranges = flags.loop_ranges.iter().cloned().collect();
    Screen::default().run(Job::Record(job), &flags.job)
}
