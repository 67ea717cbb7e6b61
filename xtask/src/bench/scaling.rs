//! How time changes with workers and with work.

use anyhow::Result;
use halmark_tests::{Target, fixture};

use super::ratios::{alternate, at_least, report};
use super::{Bench, Case, case, microseconds_per_call};

pub(super) fn cases() -> Vec<Case> {
    vec![case("scaling/two-workers", two_workers)]
}

fn two_workers(bench: &Bench) -> Result<()> {
    let module = fixture("matmul_512")
        .target(Target::HostCpu)
        .try_compile()?;
    let pairs = alternate(|side| {
        let run = bench
            .halmark(&module)
            .args(["--input=512x512xf32=0.5", "--input=512x512xf32=0.25"]);
        microseconds_per_call(run.arg(format!("--task_topology_group_count={}", side + 1)))
    })?;
    report(["1 worker", "2 workers"], "us", &pairs, at_least(1.6));
    Ok(())
}
