//! Whether dispatch rows tell the truth.

use anyhow::Result;

use super::programs::{self, Program};
use super::ratios::{PAIRS, Spread, alternate, at_most, judge, report};
use super::{Bench, Case, LOCAL_SYNC, case, example, measure, microseconds_per_call, row_times};

pub(super) fn cases() -> Vec<Case> {
    vec![
        case("accuracy/row-of-a-short-kernel", |bench| {
            row_against_loop(bench, programs::polynomial(8192)?)
        }),
        case("accuracy/row-of-a-longer-kernel", |bench| {
            row_against_loop(bench, programs::polynomial(65536)?)
        }),
        case("accuracy/cost-of-profiling", cost_of_profiling),
        case("accuracy/gpu-rows-add-up", gpu_rows_add_up),
    ]
}

/// The second program repeats the first one's kernel, with no clock in between.
fn row_against_loop(bench: &Bench, [once, repeated]: [Program; 2]) -> Result<()> {
    let pairs = alternate(|side| match side {
        0 => Ok(row_times(&measure(
            bench
                .call(&once)
                .args(LOCAL_SYNC)
                .arg("--dispatch_statistics"),
        )?)?[1]),
        _ => Ok(
            microseconds_per_call(bench.call(&repeated).args(LOCAL_SYNC))?
                / f64::from(programs::REPEATS),
        ),
    })?;
    report(["row", "tight loop"], "us", &pairs, 0.9..=1.1);
    Ok(())
}

/// `--print_device_statistics` runs the profiled pass's session during the measured calls.
fn cost_of_profiling(bench: &Bench) -> Result<()> {
    const LENGTH: u32 = 200;
    let program = programs::chain(LENGTH)?;
    let pairs = alternate(|side| {
        let timed = format!("--print_device_statistics={}", side == 0);
        microseconds_per_call(bench.call(&program).args(LOCAL_SYNC).arg(timed))
    })?;
    let added = pairs
        .iter()
        .map(|[timed, untimed]| (timed - untimed) * 1e3 / f64::from(LENGTH));
    judge("ns/dispatch", Spread::of(added), at_most(20.0));
    Ok(())
}

/// Where kernels take nearly all the time, their rows must account for it.
fn gpu_rows_add_up(bench: &Bench) -> Result<()> {
    let pair = |_| {
        let run = bench.halmark(example("attention.toml")).with_vulkan();
        let run = run
            .args(["--input=random"; 3])
            .args(["--dim=tokens=256", "--dispatch_statistics"]);
        let times = row_times(&measure(run)?)?;
        Ok([times[1..].iter().sum(), times[0]])
    };
    let pairs = (0..PAIRS).map(pair).collect::<Result<Vec<_>>>()?;
    report(["sum of rows", "end to end"], "us", &pairs, 0.90..=1.05);
    Ok(())
}
