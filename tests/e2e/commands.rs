//! `demo`, `run`, `inspect` and `devices`.

use std::fs;

use halmark_tests::{fixture, halmark};
use serde_json::json;

use crate::support::*;

#[test]
fn the_demo_needs_no_file_and_has_several_kernels() {
    let folder = tempfile::tempdir().unwrap();
    let run = halmark().args(["demo", "--benchmark_min_time=2x", "--benchmark_format=json"]);
    let run = run.current_dir(&folder).run();
    assert_eq!(run.success().row(MAIN_ROW)["iterations"], 2);
    assert!(dispatch_rows(&run).len() >= 5);
}

#[test]
fn on_a_gpu_the_demo_is_a_wgsl_pipeline_and_leaves_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let run = halmark().with_vulkan().args(["demo", "--device=wgpu"]);
    let run = run.args(["--benchmark_min_time=2x", "--benchmark_format=json"]);
    let run = run.env("TMPDIR", folder.path()).current_dir(&folder).run();
    let rows = dispatch_rows(&run);
    let mut kernels = names(&rows);
    kernels.sort();
    assert_eq!(
        kernels,
        ["BM_main/blur", "BM_main/draw", "BM_main/find_edges"]
    );
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn a_flag_of_another_command_is_refused_with_where_it_belongs() {
    for (words, advice) in [
        ("--format=json", "did you mean --benchmark_format?"),
        ("devices --benchmark_format=json", "did you mean --format?"),
        ("tune --output=-", "a flag of `halmark`, `halmark run`"),
        ("run --expected=4", "did you mean --expected_output?"),
    ] {
        assert_refused(&halmark().args(words.split(' ')).run(), 2, &[advice]);
    }
}

#[test]
fn run_calls_once_and_saves_what_it_can_read_back() {
    let folder = tempfile::tempdir().unwrap();
    let run = |flags: &[&str]| {
        let call = halmark().arg("run").module(fixture("counter").compile());
        call.args(flags).current_dir(&folder).run()
    };
    run(&["--input=4xi32=1 2 3 4", "--output=@a.npy"])
        .success()
        .stdout_is("");
    run(&["--input=@a.npy", "--output=@b.bin"]).success();
    let raw = fs::read(folder.path().join("b.bin")).unwrap();
    assert_eq!(raw, [3i32, 4, 5, 6].map(i32::to_le_bytes).concat());
    run(&["--input=4xi32=@b.bin"])
        .success()
        .stdout_is("result[0]: hal.buffer_view\n4xi32=4 5 6 7\n");
    run(&["--input=4xi32=0", "--expected_output=4xi32=2"])
        .code(1)
        .stdout_has("[FAILED] result[0]");
}

#[test]
fn inspect_recovers_a_signature_that_is_not_declared() {
    let run = halmark()
        .args(["inspect", "--format=json"])
        .module(fixture("twins").compile())
        .run();
    let listing = run.success().json();
    let functions = listing["functions"].as_array().unwrap();
    assert_eq!(names(functions), ["encode$async", "encode"]);
    for function in functions {
        assert_eq!(
            function["inputs"],
            json!(["tensor<?x4xf32>", "tensor<4xf32>"])
        );
        assert_eq!(function["outputs"], json!(["tensor<?x4xf32>"]));
    }
    assert_eq!(functions[0]["execution_model"], "asynchronous");
}

#[test]
fn inspect_lists_declared_signatures_targets_and_kernels() {
    let run = halmark()
        .arg("inspect")
        .module(fixture("matmul").compile())
        .run();
    run.success()
        .stdout_has(
            "main(tensor<64x64xf32>, tensor<64x64xf32>, tensor<64x32xf32>) -> (tensor<64x32xf32>)",
        )
        .stdout_has("local (embedded-elf-")
        .stdout_has("main_dispatch_2_matmul_64x32x64_f32");
}

#[test]
fn every_listed_cpu_device_can_be_named() {
    let listing = halmark()
        .args(["devices", "--format=json"])
        .run()
        .success()
        .json();
    let mut devices = listing["devices"].as_array().unwrap().clone();
    devices.retain(|device| device["kind"] == "CPU");
    assert_eq!(names(&devices), ["local-task", "local-sync"]);
    for name in names(&devices) {
        let context = matmul().args(["--device", name]).run().success().json()["context"].take();
        assert_eq!(context["halmark"]["devices"][0]["name"], name);
    }
    matmul()
        .arg("--device=abacus")
        .run()
        .code(1)
        .stderr_has("no device `abacus`");
}
