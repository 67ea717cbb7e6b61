//! Whether dispatch rows tell the truth.

use anyhow::Result;

use super::ratios::{PAIRS, report};
use super::{Bench, Case, case, example, measure, row_times};

pub(super) fn cases() -> Vec<Case> {
    vec![case("accuracy/gpu-rows-add-up", gpu_rows_add_up)]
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
