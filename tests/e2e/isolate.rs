//! `--isolate` on every kind of device.

use halmark_tests::{Finished, Fixture, Invocation, Target, fixture};

use crate::support::*;

const DYNAMIC: &str = "
    func.func @main(%x: tensor<?xi32>) -> tensor<?xi32> {
      %y = arith.muli %x, %x : tensor<?xi32>
      return %y : tensor<?xi32>
    }";

/// Its state is in a buffer, which a kernel updates.
const ACCUMULATOR: &str = "
    util.global private mutable @total = dense<0> : tensor<4xi32>
    func.func @main(%x: tensor<4xi32>) -> tensor<4xi32> {
      %before = util.global.load @total : tensor<4xi32>
      %total = arith.addi %before, %x : tensor<4xi32>
      util.global.store %total, @total : tensor<4xi32>
      return %total : tensor<4xi32>
    }";

fn on_each_device(program: impl Fn() -> Fixture, check: impl Fn(&dyn Fn() -> Invocation)) {
    let module = program().compile();
    for device in ["--device=local-sync", "--device=local-task"] {
        check(&|| benchmark(&module).arg(device));
    }
    let module = program().target(Target::Vulkan).compile();
    check(&|| benchmark(&module).arg("--device=vulkan").with_vulkan());
}

/// The name, calls and iterations of each dispatch row.
fn counts(run: &Finished) -> Vec<[String; 3]> {
    let rows = dispatch_rows(run).into_iter();
    let mut counts = Vec::from_iter(
        rows.map(|row| ["name", "calls", "iterations"].map(|key| row[key].to_string())),
    );
    counts.sort();
    counts
}

fn outputs(run: &Finished) -> Vec<&str> {
    let is_tensor = |line: &&str| line.contains("32=");
    run.stderr.lines().filter(is_tensor).collect()
}

/// Asserts that `--isolate` adds its numbers to each row, and changes no count and no output.
#[track_caller]
fn assert_isolates(base: impl Fn() -> Invocation) -> Finished {
    let run = |flag| base().args([flag, "--enable_output_processing"]).run();
    let (plain, isolated) = (run("--dispatch_statistics"), run("--isolate"));
    assert_eq!(counts(&isolated), counts(&plain));
    assert_eq!(outputs(&isolated), outputs(&plain));
    assert!(
        !counts(&plain).is_empty() && !outputs(&plain).is_empty(),
        "{plain}"
    );
    assert!(!plain.stdout.contains("\"isolated_"), "{plain}");
    let rows = dispatch_rows(&isolated);
    let sum: f64 = rows.iter().map(|row| number(row, "end_to_end_share")).sum();
    let is_doubted = sum > 1.2
        || isolated.stderr.contains("disagree")
        || isolated.stdout.contains(r#""disturbed": true"#);
    for row in rows {
        let (alone, in_model) = (number(&row, "isolated_time"), number(&row, "real_time"));
        assert!(alone > 0.0, "{row}");
        assert!(
            (number(&row, "isolated_ratio") * in_model / alone - 1.0).abs() < 1e-6,
            "{row}"
        );
        let ratio = number(&row, "isolated_ratio");
        let typical = number(&row, "median_call_time") * number(&row, "calls");
        let is_faster = ratio.max(number(&row, "isolated_time") / typical) < 0.8;
        let has_gap = (is_faster || ratio > 1.2) && row["below_clock_resolution"] != true;
        let start = format!("  {}: ", row["name"].as_str().unwrap());
        let is_note =
            |line: &str| line.starts_with(&start) && line.ends_with("its time in the model");
        match isolated.stderr.lines().any(is_note) {
            true => assert!(
                has_gap && sum <= 1.2 && row["disturbed"] != true,
                "{isolated}"
            ),
            false => assert!(!has_gap || is_doubted, "{isolated}"),
        }
    }
    isolated
}

#[test]
fn every_row_of_a_chain_gains_its_isolated_time() {
    on_each_device(
        || fixture("matmul"),
        |base| {
            let run = assert_isolates(|| base().args(MATMUL_INPUTS).arg("--time_unit=us"));
            assert_eq!(dispatch_rows(&run).len(), 2);
        },
    );
}

#[test]
fn a_dynamic_shape_needs_no_recompile() {
    on_each_device(
        || Fixture::from_text(DYNAMIC),
        |base| {
            let run = assert_isolates(|| base().arg("--input=5xi32=1 2 3 4 5"));
            assert_prints(&run, "5xi32=1 4 9 16 25");
        },
    );
}

#[test]
fn state_moves_as_without_isolation() {
    for program in [|| fixture("counter"), || Fixture::from_text(ACCUMULATOR)] {
        on_each_device(program, |base| {
            assert_isolates(|| base().args(["--input=4xi32=1 2 3 4", "--benchmark_repetitions=2"]));
        });
    }
}

#[test]
fn asynchronous_batches_are_isolated() {
    on_each_device(
        || asynchronous(fixture("counter")),
        |base| {
            assert_isolates(|| {
                base().args(["--input=4xi32=0", "--batch_size=4", "--batch_concurrency=2"])
            });
        },
    );
}

#[test]
fn thousands_of_launches_in_place_leave_the_real_count() {
    let shader = "
        @group(0) @binding(0) var<storage, read_write> data: array<u32>;
        @compute @workgroup_size(1) fn increment() { data[0] += 1; }";
    let manifest = r#"format = 1
        buffers.data = { type = "u32", shape = [1] }
        kernels.increment = { source = "k.wgsl", workgroups = [1] }
        [functions.main]
        outputs = ["data"]
        steps = [{ repeat = 2000, steps = [{ kernel = "increment", bind = { data = "data" } }] }]"#;
    let folder = folder_with(&[("k.wgsl", shader), ("m.toml", manifest)]);
    for timing in ["--gpu_timing=auto", "--gpu_timing=host"] {
        let base = || benchmark(folder.path().join("m.toml")).with_vulkan();
        let run = assert_isolates(|| base().args([timing, "--benchmark_min_time=1x"]));
        assert_eq!(number(&dispatch_rows(&run)[0], "calls"), 2000.0);
    }
}
