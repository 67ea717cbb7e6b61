//! `halmark compare`. Only gaps of far more than ten times are expected to get a verdict.

use std::fs;
use std::path::Path;

use halmark_tests::{Invocation, fixture, halmark};
use serde_json::json;

use crate::support::*;

fn compare(baseline: impl AsRef<Path>, candidate: impl AsRef<Path>) -> Invocation {
    (halmark().arg("compare").path_arg("--baseline=", baseline)).path_arg("--candidate=", candidate)
}

fn spin(trips: u32) -> String {
    format!(
        "@group(0) @binding(0) var<storage, read_write> out: array<u32>;
        @compute @workgroup_size(64)
        fn spin(@builtin(global_invocation_id) id: vec3u) {{
            var state = id.x;
            for (var trip = 0u; trip < {trips}; trip++) {{ state = (state ^ (state >> 7)) * 1664525 + trip; }}
            out[id.x] = state;
        }}"
    )
}

fn report(unit: &str, times: &[f64]) -> String {
    let row = |time| json!({"name": "BM_<f>", "real_time": time, "time_unit": unit});
    json!({"benchmarks": Vec::from_iter(times.iter().map(row))}).to_string()
}

#[test]
fn a_module_with_state_agrees_with_itself_and_has_kernel_rows() {
    let module = fixture("counter").compile();
    let run = compare(&module, &module)
        .args([
            "--input=4xi32=1",
            "--budget=300ms",
            "--threshold=99%",
            "--format=json",
        ])
        .run();
    let report = run.json();
    assert_eq!(report["rows"][0]["name"], "BM_main/process_time/real_time");
    assert_eq!(report["rows"][1]["kind"], "kernel");
    assert_eq!(report["outputs_differ"], false);
    assert_eq!([&report["new"], &report["removed"]], [&json!([]); 2]);
}

#[test]
fn the_inputs_that_both_sides_get_are_named_once() {
    let module = fixture("counter").compile();
    let run = compare(&module, &module)
        .args(["--input=auto", "--budget=100ms", "--threshold=99%"])
        .run();
    let notes = run.stderr.matches("--input=auto gave").count();
    assert_eq!(notes, 1, "{}", run.stderr);
}

#[test]
fn a_far_slower_shader_fails_the_gate_and_is_named() {
    let folder = folder_with(&[("a.wgsl", &spin(1)), ("b.wgsl", &spin(30_000))]);
    let run = compare(folder.path().join("a.wgsl"), folder.path().join("b.wgsl"))
        .args(["--input=4096xi32=0", "--workgroups=64", "--budget=40s"])
        .with_vulkan()
        .run();
    run.code(3)
        .stdout_has("The change is in spin (+")
        .stdout_has("The outputs differ: result[0]");
}

#[test]
fn reports_are_compared_across_units_in_every_format() {
    let folder = folder_with(&[
        ("fast.json", &report("us", &[1000.0, 1010.0, 990.0])),
        ("slow.json", &report("ms", &[3.0, 3.01, 2.99])),
        ("once.json", &report("ms", &[3.0])),
    ]);
    let run = |baseline, candidate, flag| {
        compare(baseline, candidate)
            .current_dir(folder.path())
            .arg(flag)
            .run()
    };
    let slower = run("fast.json", "slow.json", "--format=json")
        .code(3)
        .json();
    assert!((number(&slower["rows"][0], "ratio") - 3.0).abs() < 1e-9);
    assert_eq!(slower["rows"][0]["verdict"], "slower");

    run("slow.json", "fast.json", "--format=markdown")
        .success()
        .stdout_has("Faster: `BM_<f>` takes 66.7% less time.");
    run("fast.json", "once.json", "--threshold=0.02")
        .success()
        .stdout_has("unclear")
        .stdout_has("--benchmark_repetitions");

    run("fast.json", "slow.json", "--report=page.html").code(3);
    let page = fs::read_to_string(folder.path().join("page.html")).unwrap();
    assert!(page.contains("200.0% more time") && !page.contains("<f>"));
}

#[test]
fn mistakes_name_their_cause() {
    let folder = folder_with(&[("a.json", &report("ms", &[1.0])), ("empty.json", "{}")]);
    for (baseline, candidate, flag, status, words) in [
        ("a.json", "a.json", "--threshold=2", 2, "such as 2% or 0.02"),
        ("a.json", "a.json", "--budget=0s", 2, "above zero"),
        ("a.json", "a.json", "--output=-", 2, "halmark run"),
        ("a.json", "b.vmfb", "--seed=1", 2, "not one of each"),
        ("a.json", "empty.json", "--seed=1", 1, "empty.json"),
        ("a.vmfb", "b.vmfb", "--seed=1", 1, "the baseline"),
    ] {
        let run = compare(baseline, candidate)
            .current_dir(folder.path())
            .arg(flag)
            .run();
        assert_refused(&run, status, &[words]);
    }
}
