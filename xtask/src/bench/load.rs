//! Whether halmark knows that the machine was busy, and whether its rows add up even then.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use anyhow::Result;

use super::ratios::{Spread, at_least, at_most, judge, tally};
use super::{Bench, Case, LOCAL_SYNC, LOCAL_TASK, case, measure, programs, row_times};

/// That is six on the two cores of the published figures.
const LOOPS_FOR_EACH_CORE: usize = 3;

pub(super) fn cases() -> Vec<Case> {
    vec![
        case("load/flagged", |bench| {
            in_each_state(|is_busy| flagged(bench, is_busy))
        }),
        case("load/same-call-rows", |bench| {
            in_each_state(|_| same_call_rows(bench))
        }),
    ]
}

pub(super) fn beside_busy_loops<T>(work: impl FnOnce() -> T) -> T {
    /// Ends the loops even if the work panics, since the scope waits for them.
    struct Stop<'a>(&'a AtomicBool);
    impl Drop for Stop<'_> {
        fn drop(&mut self) {
            self.0.store(true, Relaxed);
        }
    }
    let is_done = AtomicBool::new(false);
    let loops = LOOPS_FOR_EACH_CORE * thread::available_parallelism().map_or(1, usize::from);
    println!("  beside {loops} busy loops:");
    thread::scope(|scope| {
        let _stop = Stop(&is_done);
        for _ in 0..loops {
            scope.spawn(|| {
                while !is_done.load(Relaxed) {
                    std::hint::spin_loop()
                }
            });
        }
        work()
    })
}

/// Measures on the quiet machine, and then on a busy one.
pub(super) fn in_each_state(measure: impl Fn(bool) -> Result<()>) -> Result<()> {
    measure(false)?;
    beside_busy_loops(|| measure(true))
}

/// The runs take turns on the three kinds of device.
fn flagged(bench: &Bench, is_busy: bool) -> Result<()> {
    let (on_cpu, on_gpu) = (
        programs::matmul_512()?,
        programs::three_matmuls_for_vulkan()?,
    );
    let kinds = [(&on_cpu, LOCAL_SYNC), (&on_cpu, LOCAL_TASK), (&on_gpu, &[])];
    let is_flagged = |&(program, device): &(&programs::Program, &[&str])| {
        Ok(measure(bench.call(program).args(device))?.rows()[0]["disturbed"] == true)
    };
    let flags: Vec<bool> = kinds
        .iter()
        .cycle()
        .take(20)
        .map(is_flagged)
        .collect::<Result<_>>()?;
    tally(
        "flagged",
        flags,
        if is_busy {
            at_least(20.0)
        } else {
            at_most(1.0)
        },
    );
    Ok(())
}

fn same_call_rows(bench: &Bench) -> Result<()> {
    let program = programs::minilm()?;
    let share = |_| {
        let times = row_times(&measure(
            bench
                .call(&program)
                .args(LOCAL_SYNC)
                .arg("--same_call_statistics"),
        )?)?;
        Ok(times[1..].iter().sum::<f64>() / times[0])
    };
    let shares: Vec<f64> = (0..5).map(share).collect::<Result<_>>()?;
    judge("rows / call", Spread::of(shares), 0.97..=1.0);
    Ok(())
}
