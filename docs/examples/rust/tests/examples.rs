//! Runs each example.

use halmark_tests::{Invocation, fixture};
use std::io::{self, Write};

#[test]
fn a_file_is_benchmarked_by_the_lines_that_open_the_guide() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy(
        fixture("matmul").compile(),
        folder.path().join("model.vmfb"),
    )
    .unwrap();
    Invocation::new(env!("CARGO_BIN_EXE_benchmark_file"))
        .current_dir(&folder)
        .run()
        .success()
        .stdout_has("BM_main/main_dispatch_0");
    let guide = include_str!("../../../libraries.md").split("```").nth(1);
    let lines = guide
        .unwrap()
        .lines()
        .skip(1)
        .map(|it| format!("    {it}\n"));
    assert!(include_str!("../src/bin/benchmark_file.rs").contains(&String::from_iter(lines)));
}

#[test]
fn a_vmfb_is_called() {
    Invocation::new(env!("CARGO_BIN_EXE_call_vmfb"))
        .arg(fixture("matmul").compile())
        .args(["main", "64x64xf32=1", "64x64xf32=1", "64x32xf32=0.5"])
        .run()
        .success()
        .stdout_has("64x32xf32=[131072 131072");
}

#[test]
fn a_hand_built_graph_gets_dispatch_rows() {
    Invocation::new(env!("CARGO_BIN_EXE_graph_rows"))
        .with_vulkan()
        .run()
        .success()
        .stdout_has("BM_main/square")
        .stdout_has("BM_main/halve");
}

#[test]
fn results_from_elsewhere_are_formatted() {
    let (reader, mut writer) = io::pipe().unwrap();
    writer
        .write_all(b"BM_sort 40 2500\nBM_hash 900 125\n")
        .unwrap();
    drop(writer);
    let run = Invocation::new(env!("CARGO_BIN_EXE_format_results"))
        .arg("json")
        .stdin(reader)
        .run();
    assert_eq!(run.success().row("BM_sort")["real_time"], 2.5);
    assert_eq!(run.row("BM_hash")["iterations"], 900);
}
