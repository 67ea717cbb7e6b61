//! Tuned models on IREE's own runtime, beside ONNX Runtime.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use halmark_tests::{Invocation, Tool, onnx, workspace};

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

    // These come from the tuner's own paired runs.
    let number = |value: &serde_json::Value| value.as_f64().unwrap_or(f64::NAN) / 1e6;
    let steps = found["steps"].as_array().into_iter().flatten();
    let flags_alone = steps.filter(|it| !it["name"].to_string().contains("rewritten"));
    let plain = number(&found["baseline_ns"]);
    let best_flags = flags_alone
        .map(|it| number(&it["time_ns"]))
        .fold(plain, f64::min);
    println!(
        "  in halmark   plain {plain:.1}, best flags {best_flags:.1}, tuned {:.1} ms",
        number(&found["tuned_ns"])
    );
    Ok(())
}
