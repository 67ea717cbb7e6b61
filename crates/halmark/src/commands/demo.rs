//! `halmark demo`: the benchmark and the explanation of a model that is built in.

use crate::engine::{DEMO_MODEL, DEMO_PIPELINE, host};
use crate::flags::DemoFlags;
use crate::screen::{Form, Screen};
use crate::terminal;
use anyhow::Result;
use halmark_job::{BenchmarkJob, ExplainJob, Job};

pub(crate) fn run(flags: &DemoFlags) -> Result<()> {
    let mut job = BenchmarkJob::default();
    job.devices = flags.devices.get();
    job.measure = flags.measure.get()?;
    job.dispatch_statistics = true;
    flags.report.apply(&mut job);
    let runs_on_cpu = match job.devices.device.first() {
        Some(name) => name.starts_with("local-"),
        None => host().open("local-sync").is_ok(),
    };
    // Tuning a copy of the pipeline must not change the demo.
    job.call.tuning = Some(runs_on_cpu);
    job.module = vec![
        if runs_on_cpu {
            DEMO_MODEL
        } else {
            DEMO_PIPELINE
        }
        .into(),
    ];
    let mut explain = ExplainJob::default();
    (explain.module, explain.call, explain.devices) =
        (job.module.clone(), job.call.clone(), job.devices.clone());
    explain
        .benchmark_min_time
        .clone_from(&job.measure.benchmark_min_time);
    let (screen, lists) = (flags.report.screen(), job.measure.benchmark_list_tests);
    let form = screen.form;
    if !flags.explain {
        screen.run(Job::Benchmark(job), &flags.job)?;
        // A script gets the benchmark alone, as it always has.
        if terminal::columns().is_none() || form != Form::Console || lists || flags.job.print_job {
            return Ok(());
        }
        terminal::print(
            "\nThat was `halmark --dispatch_statistics`, and this is `halmark explain`:\n\n",
        )?;
    }
    Screen::new(form).run(Job::Explain(explain), &flags.job)
}
