//! `halmark` without a command: the benchmark.

use super::{devices, print};
use crate::exit::usage;
use crate::flags::BenchmarkFlags;
use anyhow::Result;
use halmark_job::Job;

pub(crate) fn run(flags: &BenchmarkFlags) -> Result<()> {
    match devices::listing(&flags.lists, &flags.devices.get())? {
        Some(_) if flags.job.via.is_some() => Err(usage(
            "list that machine's devices with `halmark devices` there",
        )),
        Some(_) if flags.job.print_job => Err(usage(
            "a listing of devices or drivers is no job; leave out --print_job",
        )),
        Some(listing) => print(&listing),
        None => flags
            .report
            .screen()
            .run(Job::Benchmark(flags.job()?), &flags.job),
    }
}
