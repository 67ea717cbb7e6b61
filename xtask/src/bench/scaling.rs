//! How time changes with workers and with work.

use anyhow::Result;

use super::programs::{self, Program};
use super::ratios::{PAIRS, Spread, alternate, at_least, at_most, judge, report};
use super::{Bench, Case, LOCAL_SYNC, LOCAL_TASK, case, measure, microseconds_per_call};

pub(super) fn cases() -> Vec<Case> {
    vec![
        case("scaling/two-workers", two_workers),
        case("scaling/ten-times-the-dispatches", ten_times_the_dispatches),
        case("scaling/idle-workers", idle_workers),
        case("scaling/busy-machine/three-matmuls", |bench| {
            busy_machine(bench, &programs::three_matmuls()?)
        }),
        case("scaling/busy-machine/matmul-512", |bench| {
            busy_machine(bench, &programs::matmul_512()?)
        }),
        case("scaling/busy-machine/minilm", |bench| {
            busy_machine(bench, &programs::minilm()?)
        }),
    ]
}

fn two_workers(bench: &Bench) -> Result<()> {
    let program = programs::matmul_512()?;
    let pairs = alternate(|side| {
        microseconds_per_call(
            bench
                .call(&program)
                .arg(format!("--task_topology_group_count={}", side + 1)),
        )
    })?;
    report(["1 worker", "2 workers"], "us", &pairs, at_least(1.6));
    Ok(())
}

fn ten_times_the_dispatches(bench: &Bench) -> Result<()> {
    let chains = [programs::chain(2000)?, programs::chain(200)?];
    let pairs =
        alternate(|side| microseconds_per_call(bench.call(&chains[side]).args(LOCAL_TASK)))?;
    report(["2000", "200"], "us", &pairs, at_most(11.0));
    Ok(())
}

/// A chain of tiny dispatches has nothing to share, so only the calling thread should run.
fn idle_workers(bench: &Bench) -> Result<()> {
    let program = programs::chain(200)?;
    let cores_used = |_| {
        let row = &measure(bench.call(&program).arg("--task_topology_group_count=16"))?.rows()[0];
        let time = |key: &str| row[key].as_f64().unwrap_or(f64::NAN);
        Ok(time("cpu_time") / time("real_time"))
    };
    let used = (0..PAIRS).map(cores_used).collect::<Result<Vec<_>>>()?;
    judge("cores used", Spread::of(used), at_most(1.01));
    Ok(())
}

fn busy_machine(bench: &Bench, program: &Program) -> Result<()> {
    let other_work = programs::matmul_512()?;
    let load = |_| {
        bench
            .call(&other_work)
            .args(LOCAL_SYNC)
            .arg("--benchmark_min_time=600s")
            .spawn()
    };
    // They are killed when dropped.
    let _others: Vec<_> = (0..std::thread::available_parallelism()?.get())
        .map(load)
        .collect();
    let pairs = alternate(|side| {
        microseconds_per_call(bench.call(program).args([LOCAL_TASK, LOCAL_SYNC][side]))
    })?;
    report(["local-task", "local-sync"], "us", &pairs, at_most(1.3));
    Ok(())
}
