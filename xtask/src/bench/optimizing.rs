//! Tuned models on IREE's own runtime, beside ONNX Runtime.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use halmark_tests::{Invocation, Tool, onnx, workspace};
use serde_json::Value;

use super::ratios::{alternate, at_most, report};
use super::{Bench, Case, LOCAL_SYNC, LOCAL_TASK, case, microseconds_per_call};
use crate::models;

/// Each model, and the most that it may take of ONNX Runtime's time after ten minutes on one thread.
const GOALS: [(&str, f64); 4] = [
    ("minilm", 0.9),
    ("squeezenet", 1.25),
    ("resnet50", 1.15),
    ("shufflenet", 1.6),
];
/// The search was written without a look at these.
const HELD_OUT: [&str; 2] = ["inception_v2", "densenet121"];

pub(super) fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    let mut add = |group: &str, name: &'static str, workers, budget: &'static str, goal| {
        let measure = move |bench: &Bench| tune(bench, name, workers, budget, goal);
        cases.push(case(format!("optimize/{group}/{name}"), measure));
    };
    for (name, goal) in GOALS {
        add("ten-minutes", name, 1, "10m", goal);
        add("one-minute", name, 1, "1m", f64::INFINITY);
        add("two-workers", name, 2, "2m", f64::INFINITY);
    }
    add("quantized", "minilm_int8", 1, "4m", f64::INFINITY);
    for name in HELD_OUT {
        add("held-out", name, 1, "3m", f64::INFINITY);
    }
    cases
}

fn tune(bench: &Bench, name: &str, workers: usize, budget: &str, goal: f64) -> Result<()> {
    let (model, folder) = (models::by_name(name)?, tempfile::tempdir()?);
    let (python, device) = (
        models::onnxruntime()?.python(),
        [LOCAL_SYNC, LOCAL_TASK][workers - 1],
    );
    let peer = |action: &str| -> Result<f64> {
        let script = workspace::root().join("xtask/src/bench/onnxruntime_peer.py");
        let run = Invocation::new(&python)
            .arg(script)
            .arg(&model)
            .args([&workers.to_string(), action]);
        Ok(run
            .current_dir(&folder)
            .try_success()?
            .stdout
            .trim()
            .parse()?)
    };
    let inputs =
        Vec::from_iter((0..peer("inputs")? as usize).map(|it| format!("--input=@{it}.npy")));
    let dims = ["--dim=batch_size=1", "--dim=sequence_length=128"];
    // The caches start empty, so the budget pays for every compile.
    let halmark = |command: &str| {
        let run = Invocation::new(&bench.binary)
            .args([command, "--format=json"])
            .module(&model);
        let run = run.path_arg("--iree_compile=", onnx::compiler());
        let run = run.args(dims.iter().filter(|_| name.starts_with("minilm")));
        run.env("XDG_CACHE_HOME", folder.path())
            .current_dir(&folder)
            .timeout(Duration::from_secs(1800))
    };
    let start = Instant::now();
    let tuning = halmark("tune")
        .args(device)
        .args(&inputs)
        .args([&format!("--budget={budget}"), "--output_module=fast.vmfb"]);
    let found = &tuning.try_success()?.json()["model"];
    let (changes, measured, seconds) = (
        &found["changes"],
        &found["measured"],
        start.elapsed().as_secs(),
    );
    println!(
        "  {changes}, from {measured} candidates in {seconds} s; disturbed: {}",
        found["disturbed"]
    );

    let function = halmark("inspect").try_success()?.json()["functions"].clone();
    let function = function
        .as_array()
        .into_iter()
        .flatten()
        .find(|it| it["auxiliary"] == false);
    let function = function
        .and_then(|it| it["name"].as_str())
        .context("the model has no function")?;
    let call = |tool: Tool| {
        let run = tool
            .invoke()
            .args(["--module=fast.vmfb", &format!("--function={function}")]);
        run.args(&inputs).args(device).current_dir(&folder)
    };
    call(Tool::RunModule)
        .arg("--output=@found.npy")
        .try_success()?;
    println!(
        "  error        {:.1e} of ONNX Runtime's largest output",
        peer("error")?
    );
    let pairs = alternate(|side| match side {
        0 => Ok(microseconds_per_call(call(Tool::BenchmarkModule))? / 1e3),
        _ => peer("time"),
    })?;
    report(["tuned", "onnxruntime"], "ms", &pairs, at_most(goal));

    let [plain, tuned] = ["baseline_ns", "tuned_ns"].map(|key| number(&found[key]) / 1e6);
    let best_flags = tuned * best_flags_over_tuned(&found["steps"]);
    println!("  in halmark   plain {plain:.1}, best flags {best_flags:.1}, tuned {tuned:.1} ms");
    Ok(())
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or(f64::NAN)
}

/// The machine's speed drifts during a search, so this multiplies the ratios within its races and
/// never compares the times of two races.
fn best_flags_over_tuned(steps: &Value) -> f64 {
    let steps = steps.as_array().map_or(&[][..], Vec::as_slice);
    let (mut best, mut best_flags) = (1.0, 1.0_f64);
    for race in steps.chunk_by(|a, b| a["rival_ns"] == b["rival_ns"]) {
        let rival = best;
        for step in race {
            let share = rival * number(&step["time_ns"]) / number(&step["rival_ns"]);
            if step["kept"] == true {
                best = share;
            }
            if !step["name"].to_string().contains("rewritten") {
                best_flags = best_flags.min(share);
            }
        }
    }
    best_flags / best
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_machine_that_slows_down_does_not_change_the_gain_over_flags() {
        let steps = serde_json::json!([
            { "name": "im2col", "time_ns": 50, "rival_ns": 100, "kept": true },
            { "name": "O3", "time_ns": 75, "rival_ns": 100, "kept": false },
            { "name": "plain, 2 kernels rewritten", "time_ns": 75, "rival_ns": 150, "kept": true },
        ]);
        assert_eq!(best_flags_over_tuned(&steps), 2.0);
    }
}
