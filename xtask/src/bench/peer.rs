//! Our time per call beside iree-benchmark-module's, on the same module files.

use anyhow::Result;
use halmark_tests::Tool;

use super::programs::{self, Program};
use super::ratios::{alternate, at_most, report};
use super::{Bench, Case, LOCAL_SYNC, LOCAL_TASK, case, microseconds_per_call};

type Make = fn() -> Result<Program>;

/// Each program's name, and its goals on `local-sync` and `local-task`.
const ON_CPU: [(&str, Make, f64, Option<f64>); 9] = [
    ("scalar", programs::scalar, 1.0, None),
    ("scalar-loop", programs::scalar_loop, 1.0, None),
    ("tiny-dispatch", || programs::chain(1), 0.5, Some(0.1)),
    ("chain-200", || programs::chain(200), 0.25, Some(0.1)),
    ("three-matmuls", programs::three_matmuls, 0.8, Some(0.25)),
    ("vmvx", || programs::vmvx(false), 1.5, Some(1.5)),
    ("vmvx-microkernels", || programs::vmvx(true), 1.5, Some(1.5)),
    ("minilm", programs::minilm, 1.03, Some(1.0)),
    ("squeezenet", programs::squeezenet, 1.03, Some(1.0)),
];

const ON_VULKAN: [(&str, Make, f64); 2] = [
    ("three-matmuls", programs::three_matmuls_for_vulkan, 0.8),
    ("minilm", programs::minilm_for_vulkan, 1.0),
];

pub(super) fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    let mut add = |device_name, device: &'static [&'static str], name, make: Make, goal| {
        cases.push(case(format!("peer/{device_name}/{name}"), move |bench| {
            race(bench, &make()?, device, goal)
        }));
    };
    for (name, make, on_sync, on_task) in ON_CPU {
        add("local-sync", LOCAL_SYNC, name, make, on_sync);
        on_task.inspect(|&goal| add("local-task", LOCAL_TASK, name, make, goal));
    }
    for (name, make, goal) in ON_VULKAN {
        add("vulkan", &["--device=vulkan"], name, make, goal);
    }
    cases
}

/// The outputs of every one of our measurements are checked against IREE's.
fn race(bench: &Bench, program: &Program, device: &[&str], goal: f64) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let files =
        |flag: &'static str| (0..program.results).map(move |index| format!("{flag}=@{index}.npy"));
    let reference = program
        .on(Tool::RunModule.invoke())
        .args(device)
        .args(files("--output"));
    reference.current_dir(&folder).try_success()?;
    let pairs = alternate(|side| {
        let tool = match side {
            0 => bench.call(program).args(files("--expected_output")),
            _ => program.on(Tool::BenchmarkModule.invoke()),
        };
        microseconds_per_call(tool.args(device).current_dir(&folder))
    })?;
    report(["halmark", "IREE"], "us", &pairs, at_most(goal));
    Ok(())
}
