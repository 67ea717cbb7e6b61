//! What tuning gains on the examples, and that it is not paid for twice.

use anyhow::{Context, Result};
use halmark_tests::Invocation;

use super::ratios::{Spread, alternate, at_least, at_most, judge, report};
use super::{Bench, Case, case, example, microseconds_per_call};

pub(super) fn cases() -> Vec<Case> {
    let examples = ["matmul", "reduce", "histogram", "stencil", "attention"];
    examples
        .map(|name| case(format!("tuning/{name}"), move |bench| speed_up(bench, name)))
        .into()
}

fn speed_up(bench: &Bench, name: &str) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let halmark = |command: &[&str]| {
        let run = Invocation::new(&bench.binary)
            .args(command)
            .module(example(&format!("{name}.toml")));
        run.arg("--input=auto")
            .path_arg("--tuning_cache=", folder.path().join("cache"))
            .with_vulkan()
    };
    let tune = || -> Result<f64> {
        let report = halmark(&["tune", "--budget=50", "--format=json"])
            .try_success()?
            .json();
        let kernels = report["kernels"]
            .as_array()
            .context("the report has no kernels")?;
        kernels
            .iter()
            .map(|kernel| kernel["measured"].as_f64().context("no count"))
            .sum()
    };
    println!("  {:<12} {} candidates", "measured", tune()?);
    judge("again", Spread::of([tune()?]), at_most(0.0));
    let pairs =
        alternate(|side| microseconds_per_call(halmark(&[["--tuning=off", "--tuning=on"][side]])))?;
    report(["default", "tuned"], "us", &pairs, at_least(1.0));
    Ok(())
}
