//! A model's layers in comparisons, traces and the operator database.

use std::collections::BTreeSet;
use std::fs;

use halmark_tests::{Finished, halmark, onnx};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::*;

/// A working folder with the model as `net.onnx`, which is also the module cache.
fn site(model: &str) -> TempDir {
    let folder = folder_with(&[]);
    fs::copy(onnx::model(model), folder.path().join("net.onnx")).unwrap();
    folder
}

fn run(site: &TempDir, line: &str) -> Finished {
    let run = (halmark().args(line.split_whitespace()).current_dir(site))
        .path_arg("--iree_compile=", onnx::compiler())
        .env("XDG_CACHE_HOME", site.path())
        .env("BENCHMARK_MIN_TIME", "1x")
        .run();
    run.success();
    run
}

#[test]
fn layers_that_share_a_kernel_are_told_apart_and_get_their_sizes() {
    let site = site("encoder");
    let model = "--module=net.onnx --input=1x7xi64=1";
    run(&site, &format!("{model} --trace=trace.json"));
    let trace = read_json(site.path().join("trace.json"));
    let events = trace["traceEvents"].as_array().unwrap().iter();
    let dispatches = Vec::from_iter(events.filter(|it| it["args"]["workgroups"].is_string()));
    let layers = BTreeSet::from_iter(dispatches.iter().map(|it| it["args"]["layer"].as_str()));
    assert_eq!(
        layers,
        ["embed", "first", "second", "softmax"].map(Some).into()
    );

    let first = dispatches.iter().find(|it| it["args"]["layer"] == "first");
    let kernel = first.unwrap()["name"].as_str().unwrap();
    let ranges = kernel.rsplit('_').nth(1).unwrap();
    let record = |flag: &str| {
        let recorded = run(
            &site,
            &format!("db record {model} --database_path=db {flag}"),
        );
        assert!(
            !recorded.to_string().contains("dynamic sizes"),
            "{recorded}"
        );
        let files = fs::read_dir(site.path().join("db")).unwrap();
        let texts = files.filter_map(|it| fs::read_to_string(it.unwrap().path()).ok());
        texts.map(|it| it.matches(kernel).count()).sum::<usize>()
    };
    assert_eq!(record(""), 1);
    // The true ranges give the row that is there, and others win over the model's.
    for (size, rows) in [("7", 1), ("9", 2)] {
        let (batch, length) = ranges.rsplit_once('D').unwrap();
        let ranges = format!("{}{size}{length}", batch.replace('D', "1"));
        assert_eq!(record(&format!("--loop_ranges={kernel}={ranges}")), rows);
    }
}

#[test]
fn a_convolution_has_its_operands_and_meets_the_kernels_that_replace_it() {
    let site = site("cnn");
    run(&site, "db record --module=net.onnx --database_path=db");
    let table = fs::read_to_string(site.path().join("db/conv.csv")).unwrap();
    assert!(table.contains("3,18,18;16,3,3,3"), "{table}");

    let comparison = run(
        &site,
        "compare --baseline=net.onnx --candidate=net.onnx --budget=1ms --fail_on=outputs \
         --format=json --report=page.html \
         --candidate_flag=--compile_flag=--iree-global-opt-use-im2col-for-convs \
         --candidate_flag=--compile_flag=--iree-opt-data-tiling",
    )
    .json();
    assert_eq!(
        [&comparison["new"], &comparison["removed"]],
        [&json!([]); 2]
    );
    let rows = &comparison["rows"].as_array().unwrap()[1..];
    assert!(rows.iter().all(|it| it["kind"] == "layer"), "{comparison}");
    let stem: &Value = rows.iter().find(|it| it["layers"][0] == "stem").unwrap();
    assert_eq!(stem["op"], "Conv");
    assert_ne!(stem["baseline_kernels"], stem["candidate_kernels"]);
    let page = fs::read_to_string(site.path().join("page.html")).unwrap();
    assert!(page.contains("stem (Conv"));
}
