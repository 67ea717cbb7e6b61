//! What the reports hold.

use std::fs;

use halmark_tests::{Tool, fixture};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::*;

#[test]
fn the_display_and_the_file_hold_the_same_report() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.json");
    for aggregates_only in [false, true] {
        let run = matmul()
            .args(["--dispatch_statistics", "--benchmark_repetitions=2"])
            .arg(format!(
                "--benchmark_report_aggregates_only={aggregates_only}"
            ))
            .path_arg("--benchmark_out=", &path)
            .run();
        assert_eq!(run.success().json(), read_json(&path));
    }
}

#[test]
fn rows_have_all_that_the_peers_have() {
    let flags = [
        "--function=main",
        "--dispatch_statistics",
        "--benchmark_repetitions=2",
        "--benchmark_min_time=4x",
        "--benchmark_format=json",
    ];
    let peer = Tool::BenchmarkModule
        .invoke()
        .module(fixture("counter").compile());
    let [peer, ours] = [peer, benchmark(fixture("counter").compile())].map(|tool| {
        tool.arg("--input=4xi32=0")
            .args(flags)
            .run()
            .success()
            .rows()
    });
    assert_eq!(names(&ours), names(&peer));
    for (peer, ours) in peer.iter().zip(&ours) {
        for (key, value) in peer.as_object().unwrap() {
            if ["real_time", "cpu_time", "items_per_second"].contains(&key.as_str()) {
                assert!(ours[key].is_number(), "{key} in {ours}");
            } else if value.is_number() {
                assert_eq!(ours[key].as_f64(), value.as_f64(), "{key} in {ours}");
            } else {
                assert_eq!(&ours[key], value, "{key} in {ours}");
            }
        }
    }
}

#[test]
fn csv_has_a_column_for_each_counter() {
    let run = matmul()
        .args(["--dispatch_statistics", "--benchmark_format=csv"])
        .run();
    let table = Vec::from_iter(
        run.success()
            .stdout
            .lines()
            .map(|line| Vec::from_iter(line.split(','))),
    );
    assert!(table.iter().all(|row| row.len() == 12), "{run}");
    assert_eq!(table[0][..3], ["name", "iterations", "real_time"]);
    let mut calls = Vec::from_iter(table.iter().map(|row| row[10]));
    calls.sort_unstable();
    assert_eq!(calls, ["", "\"calls\"", "1", "2"]);
}

#[test]
fn a_console_file_can_be_tabular() {
    let folder = tempfile::tempdir().unwrap();
    let flags = "--dispatch_statistics --benchmark_out=out --benchmark_out_format=console --benchmark_counters_tabular --benchmark_color=true";
    matmul()
        .args(flags.split(' '))
        .current_dir(&folder)
        .run()
        .success();
    let text = fs::read_to_string(folder.path().join("out")).unwrap();
    let headers = Vec::from_iter(text.lines().filter(|line| line.starts_with("Benchmark ")));
    assert_eq!(headers.len(), 2, "{text}");
    assert!(
        headers[1]
            .split_whitespace()
            .skip(4)
            .eq(["calls", "percent"]),
        "{text}"
    );
    assert!(!text.contains("calls=") && !text.contains('\x1b'), "{text}");
}

#[test]
fn dispatch_rows_follow_their_function_and_its_filter() {
    for program in [fixture("no_inputs"), asynchronous(fixture("no_inputs"))] {
        let families = |filter: &str| {
            let run = benchmark(program.compile())
                .args(["--dispatch_statistics", filter])
                .run();
            let family = |row: &Value| {
                (
                    row["name"]
                        .as_str()
                        .unwrap()
                        .split('/')
                        .next()
                        .unwrap()
                        .to_owned(),
                    row.get("calls").is_some(),
                )
            };
            json!(Vec::from_iter(run.success().rows().iter().map(family)))
        };
        assert_eq!(
            families("--benchmark_filter=."),
            json!([
                ["BM_first", false],
                ["BM_first", true],
                ["BM_second", false],
                ["BM_second", true]
            ])
        );
        assert_eq!(
            families("--benchmark_filter=second"),
            json!([["BM_second", false], ["BM_second", true]])
        );
    }
}

#[test]
fn the_context_says_what_was_measured() {
    let module = fixture("matmul").compile();
    let hash = Sha256::digest(fs::read(&module).unwrap());
    let hash = String::from_iter(hash.iter().map(|byte| format!("{byte:02x}")));
    let context = matmul().run().success().json()["context"].take();
    assert_eq!(context["json_schema_version"], 1);
    let subject = &context["halmark"];
    assert_eq!(
        subject["modules"],
        json!([{"path": module, "sha256": hash}])
    );
    assert_eq!(
        subject["runtime"],
        json!({"name": "halmark", "version": env!("CARGO_PKG_VERSION")})
    );
    assert_eq!(
        subject["inputs"],
        json!(["64x64xf32=1", "64x64xf32=1", "64x32xf32=1"])
    );
    let device = &subject["devices"][0];
    assert_eq!(
        json!([device["name"], device["kind"], device["workers"]]),
        json!(["local-task", "cpu", 2])
    );
    assert!(device.get("driver").is_some(), "{device}");
}

#[test]
fn dispatches_and_the_unexplained_time_make_up_the_whole() {
    let run = matmul()
        .args(["--dispatch_statistics", "--device=local-sync"])
        .run();
    let (rows, whole) = (dispatch_rows(&run), run.row(MAIN_ROW));
    let end_to_end = number(&whole, "real_time");
    let mut sum = number(&whole, "unexplained_time");
    for row in &rows {
        let time = number(row, "real_time");
        let [min, median, max] =
            ["min", "median", "max"].map(|it| number(row, &format!("{it}_call_time")));
        assert!(
            [min, median, max].is_sorted() && [min, time / number(row, "calls"), max].is_sorted(),
            "{row}"
        );
        assert!(
            (number(row, "end_to_end_share") * end_to_end / time - 1.0).abs() < 1e-9,
            "{row}"
        );
        sum += time;
    }
    assert!((sum / end_to_end - 1.0).abs() < 1e-9, "{run}");
}

#[test]
fn no_time_is_unexplained_where_calls_overlap() {
    let run = benchmark(asynchronous(fixture("matmul")).compile()).args(MATMUL_INPUTS);
    let run = run
        .args([
            "--dispatch_statistics",
            "--batch_size=4",
            "--batch_concurrency=2",
        ])
        .run();
    assert_eq!(
        run.success().row(MAIN_ROW).get("unexplained_time"),
        Some(&Value::Null)
    );
}
