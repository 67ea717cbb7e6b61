//! Whether the measured peak is what a plain loop of fused multiply-adds reaches.

use anyhow::{Context, Result};
use halmark_tests::{Invocation, workspace};

use super::ratios::{alternate, report};
use super::{Bench, Case, LOCAL_SYNC, LOCAL_TASK, case, programs};

pub(super) fn cases() -> Vec<Case> {
    vec![
        case("peak/one-worker", |bench| {
            against_loop(bench, LOCAL_SYNC, 1)
        }),
        case("peak/two-workers", |bench| {
            against_loop(bench, LOCAL_TASK, 2)
        }),
    ]
}

fn against_loop(bench: &Bench, device: &[&str], threads: usize) -> Result<()> {
    let program = programs::three_matmuls()?;
    let folder = tempfile::tempdir()?;
    let fma_loop = folder.path().join("fma_loop");
    Invocation::new("cc")
        .args(["-O3", "-march=native", "-ffp-contract=fast", "-pthread"])
        .arg(format!("-DTHREADS={threads}"))
        .arg(workspace::root().join("xtask/src/bench/fma_loop.c"))
        .arg("-o")
        .arg(&fma_loop)
        .try_success()?;
    let pairs = alternate(|side| {
        if side == 1 {
            return Ok(Invocation::new(&fma_loop)
                .try_success()?
                .stdout
                .trim()
                .parse()?);
        }
        // An empty cache holds no peaks.
        let cache = tempfile::tempdir()?;
        let explain = Invocation::new(&bench.binary).args(["explain", "--format=json"]);
        let explain = program
            .on(explain)
            .args(device)
            .env("XDG_CACHE_HOME", cache.path());
        let peak = explain.try_success()?.json()["peak"]["flops_per_second"].as_f64();
        Ok(peak.context("explain gives no peak")? / 1e9)
    })?;
    report(["peak", "FMA loop"], "GFLOP/s", &pairs, 0.9..=1.1);
    Ok(())
}
