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
fn fail_on_chooses_what_gives_status_3() {
    let folder = folder_with(&[
        ("fast.json", &report("ms", &[1.0, 1.01, 0.99])),
        ("slow.json", &report("ms", &[3.0, 3.01, 2.99])),
        ("once.json", &report("ms", &[3.0])),
    ]);
    for (candidate, findings, status) in [
        ("once.json", "slower,outputs", 0),
        ("once.json", "slower,unclear", 3),
        ("slow.json", "unclear", 0),
        ("slow.json", "outputs,Slower", 3),
    ] {
        let run = compare("fast.json", candidate).current_dir(&folder);
        run.args(["--fail_on", findings]).run().code(status);
    }
    let module = fixture("scalar").compile();
    let run = |own: &[&str]| {
        let shared = [
            "--input=1",
            "--input=2",
            "--budget=50ms",
            "--fail_on=outputs",
        ];
        compare(&module, &module).args(shared).args(own).run()
    };
    run(&[]).success();
    run(&["--candidate_flag=--input=1", "--candidate_flag=--input=3"])
        .code(3)
        .stdout_has("The outputs differ");
    assert_refused(
        &run(&["--baseline_flag=--budget=1s"]),
        2,
        &["one side", "--override"],
    );
}

#[test]
fn a_sides_flag_replaces_the_shared_one_and_lets_tuned_meet_untuned() {
    let (folder, module) = (tempfile::tempdir().unwrap(), example("stencil.toml"));
    let shared = [
        "--input=auto",
        "--dim=width=16",
        "--dim=height=16",
        "--tuning_cache=cache",
    ];
    let command = || {
        compare(&module, &module)
            .args(shared)
            .current_dir(&folder)
            .with_vulkan()
    };
    let own = [
        "--candidate_flag=--dim=width=8",
        "--candidate_flag=--gpu-timing=host",
        "--print_job",
    ];
    let job = command().args(own).run().success().json();
    assert_eq!(job["baseline_side"], json!(null));
    assert_eq!(
        job["candidate_side"]["call"]["dim"],
        json!(["height=16", "width=8"])
    );
    assert_eq!(job["candidate_side"]["devices"]["gpu_timing"], "host");

    let tune = halmark()
        .args(["tune", "--budget=2"])
        .module(&module)
        .args(shared);
    tune.current_dir(&folder).with_vulkan().run().success();
    let run = command()
        .args([
            "--baseline_flag=--tuning=off",
            "--budget=100ms",
            "--fail_on=outputs",
        ])
        .run();
    assert_eq!(
        run.success().stderr.matches("using tuned values").count(),
        1,
        "{run}"
    );
}

#[test]
fn every_sample_of_a_stateful_program_follows_its_setup() {
    let module = fixture("verdicts/kv").compile();
    let run = compare(&module, &module)
        .args([
            "--function=decode",
            "--input=256xf32=1",
            "--setup=prefill",
            "--setup_input=8x256xf32=1",
        ])
        .args([
            "--candidate_flag=--setup_input=9x256xf32=1",
            "--budget=200ms",
            "--fail_on=outputs",
            "--format=json",
        ])
        .run();
    let report = run.code(3).json();
    let summary = report["summary"].to_string();
    assert!(
        summary.contains("9xf32") && summary.contains("the 16 calls after"),
        "{run}"
    );
    let rows = names(report["rows"].as_array().unwrap());
    assert!(
        rows.len() == 2 && rows[1].starts_with("decode_dispatch"),
        "{rows:?}"
    );
}

#[test]
fn reports_name_what_else_differs_and_give_no_verdict_from_disturbed_times() {
    let report = |tokens: u32, times: &[(f64, bool)]| {
        let row = |(time, disturbed): &(f64, bool)| json!({"name": "f", "real_time": time, "disturbed": disturbed});
        let context = json!({"halmark": {"inputs": [format!("1x{tokens}xi64=1")], "settings": {"seed": "0"}}});
        json!({"context": context, "benchmarks": Vec::from_iter(times.iter().map(row))}).to_string()
    };
    let quiet = [(100.0, false), (100.1, false), (99.9, false)];
    let folder = folder_with(&[
        ("short.json", &report(16, &quiet)),
        (
            "long.json",
            &report(64, &quiet.map(|(time, _)| (4.0 * time, false))),
        ),
        (
            "busy.json",
            &report(16, &quiet.map(|(time, _)| (4.0 * time, true))),
        ),
        (
            "once_busy.json",
            &report(16, &[&quiet[..], &[(900.0, true)]].concat()),
        ),
    ]);
    let run = |candidate| compare("short.json", candidate).current_dir(&folder).run();
    let long = run("long.json");
    long.code(3)
        .stdout_has("differ in inputs")
        .stdout_has("1x16xi64=1 in the baseline, and 1x64xi64=1");
    assert!(!long.stdout.contains("seed"), "{long}");
    run("busy.json")
        .success()
        .stdout_has("Unclear")
        .stdout_has("disturbed");
    run("once_busy.json").success().stdout_has("Same");
}

#[test]
fn of_two_values_for_one_flag_the_last_counts_with_a_warning() {
    let folder = folder_with(&[("a.json", &report("ms", &[1.0]))]);
    let run = compare("a.json", "absent.json").args(["--candidate=a.json", "--baseline=a.json"]);
    let run = run.current_dir(&folder).run();
    assert_eq!(
        run.success().stderr,
        "warning: --candidate takes one value, so `a.json` counts and `absent.json` does not\n"
    );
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
