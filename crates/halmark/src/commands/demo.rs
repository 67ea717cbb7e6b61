//! `halmark demo`: the benchmark, on a model that is built in.

use crate::engine::{DEMO_MODEL, DEMO_PIPELINE, host};
use crate::flags::DemoFlags;
use anyhow::Result;
use halmark_job::{BenchmarkJob, Job};

pub(crate) fn run(flags: &DemoFlags) -> Result<()> {
    let mut job = BenchmarkJob::default();
    job.devices = flags.devices.get();
    job.measure = flags.measure.get()?;
    job.dispatch_statistics = true;
    job.call.tuning = Some(false);
    flags.report.apply(&mut job);
    let runs_on_cpu = match job.devices.device.first() {
        Some(name) => name.starts_with("local-"),
        None => host().open("local-sync").is_ok(),
    };
    job.module = vec![
        if runs_on_cpu {
            DEMO_MODEL
        } else {
            DEMO_PIPELINE
        }
        .into(),
    ];
    flags.report.screen().run(Job::Benchmark(job), &flags.job)
}
