//! What a whole run costs: the time to start, and memory.

use std::io::Read;
use std::process::Stdio;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use halmark_tests::{Invocation, Tool};
use wait4::Wait4;

use super::programs::{self, Program};
use super::ratios::{alternate, at_most, report};
use super::{Bench, Case, LOCAL_TASK, case, microseconds_per_call};

const TOOLS: [&str; 2] = ["halmark", "IREE"];

pub(super) fn cases() -> Vec<Case> {
    vec![
        case("resources/minilm-start-up", start_up),
        case("resources/minilm-peak-memory", peak_memory),
        case(
            "resources/memory-of-ten-times-the-iterations",
            ten_times_the_iterations,
        ),
    ]
}

fn tool(bench: &Bench, program: &Program, side: usize) -> Invocation {
    match side {
        0 => bench.call(program).args(LOCAL_TASK),
        _ => program.on(Tool::BenchmarkModule.invoke()).args(LOCAL_TASK),
    }
}

/// The wall time of a run of one call, less a steady call.
fn start_up(bench: &Bench) -> Result<()> {
    let program = programs::minilm()?;
    let pairs = alternate(|side| {
        let whole = usage(tool(bench, &program, side).arg("--benchmark_min_time=1x"))?;
        Ok(whole.milliseconds - microseconds_per_call(tool(bench, &program, side))? / 1e3)
    })?;
    report(TOOLS, "ms", &pairs, at_most(0.5));
    Ok(())
}

fn peak_memory(bench: &Bench) -> Result<()> {
    let program = programs::minilm()?;
    let pairs = alternate(|side| {
        // A JSON report is the worse case for us: it hashes every page of the module.
        let flags = ["--benchmark_min_time=2x", "--benchmark_format=json"];
        Ok(usage(tool(bench, &program, side).args(flags))?.peak_mebibytes)
    })?;
    report(TOOLS, "MiB", &pairs, at_most(0.65));
    Ok(())
}

fn ten_times_the_iterations(bench: &Bench) -> Result<()> {
    let program = programs::chain(200)?;
    let counts = ["20000x", "2000x"];
    let pairs = alternate(|side| {
        let run = tool(bench, &program, 0).args([
            "--dispatch_statistics",
            "--benchmark_min_time",
            counts[side],
        ]);
        Ok(usage(run)?.peak_mebibytes)
    })?;
    report(counts, "MiB", &pairs, 0.95..=1.05);
    Ok(())
}

pub(super) struct Usage {
    pub(super) milliseconds: f64,
    pub(super) peak_mebibytes: f64,
}

pub(super) fn usage(run: Invocation) -> Result<Usage> {
    let mut command = run.into_command();
    let start = Instant::now();
    let mut child = command
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()?;
    let mut messages = String::new();
    child
        .stderr
        .take()
        .context("no pipe")?
        .read_to_string(&mut messages)?;
    let ended = child.wait4()?;
    ensure!(ended.status.success(), "{command:?} failed\n{messages}");
    Ok(Usage {
        milliseconds: start.elapsed().as_secs_f64() * 1e3,
        peak_mebibytes: ended.rusage.maxrss as f64 / f64::from(1 << 20),
    })
}
