//! Where a dispatch row's function was written, and its rates.

use std::fs;

use halmark_tests::{Fixture, Invocation, Target, compile_text, fixture};
use serde_json::Value;

use crate::support::*;

/// The rows in the order of their names.
fn profile(run: Invocation) -> Vec<Value> {
    let mut rows = dispatch_rows(&run.args(["--dispatch_statistics", "--time_unit=ns"]).run());
    rows.sort_by_key(|row| row["name"].to_string());
    rows
}

/// The amount per iteration that is behind a rate.
fn amount(row: &Value, rate: &str) -> Option<f64> {
    Some((row.get(rate)?.as_f64()? * number(row, "real_time") / 1e9).round())
}

/// The compiler would give an inlined operation the line of the export.
const LOCATED: &str = r#"
    util.func private @inner(%x: tensor<64xf32>) -> tensor<64xf32> attributes {inlining_policy = #util.inline.never} {
      %y = arith.negf %x : tensor<64xf32> loc("model.py":41:5)
      util.return %y : tensor<64xf32>
    }
    util.func public @main(%x: tensor<64xf32>) -> tensor<64xf32> {
      %y = util.call @inner(%x) : (tensor<64xf32>) -> tensor<64xf32>
      util.return %y : tensor<64xf32>
    }"#;

#[test]
fn a_module_s_rows_have_their_source_on_the_cpu_and_on_vulkan() {
    let program = || Fixture::from_text(LOCATED);
    for run in [
        benchmark(program().compile()),
        benchmark(program().target(Target::Vulkan).compile()).with_vulkan(),
    ] {
        let rows = profile(run.arg("--input=64xf32=1"));
        assert_eq!(rows[0]["source_file"], "model.py");
        assert_eq!(rows[0]["source_line"], 41);
    }
}

#[test]
fn a_shader_s_row_has_its_entry_point_s_line_as_written() {
    let shader = "const STEP: u32 =
            1 +
            1;
        @group(0) @binding(0) var<storage, read_write> data: array<u32>;
        @compute @workgroup_size(1)
        fn add() { data[0] = STEP; }";
    let folder = folder_with(&[("k.wgsl", shader)]);
    let path = folder.path().join("k.wgsl");
    let flags = ["--input=4xi32=0", "--workgroups=1", "--override=STEP=3"];
    let rows = profile(benchmark(&path).args(flags).with_vulkan());
    assert_eq!(rows[0]["source_file"], path.to_str().unwrap());
    assert_eq!(rows[0]["source_line"], 6);
}

#[test]
fn a_damaged_path_costs_only_the_source() {
    let mut module = fs::read(compile_text(LOCATED)).unwrap();
    while let Some(at) = module.windows(8).position(|it| it == b"model.py") {
        module[at] = 0xff;
    }
    let folder = folder_with(&[]);
    let path = folder.path().join("damaged.vmfb");
    fs::write(&path, module).unwrap();
    let rows = profile(benchmark(path).arg("--input=64xf32=1"));
    assert_eq!((rows.len(), rows[0].get("source_file")), (1, None));
}

#[test]
fn a_matmul_s_rates_count_every_call() {
    let rows = profile(matmul());
    let work = |row| ["flops_per_second", "bytes_per_second"].map(|rate| amount(row, rate));
    let square = [2 * 64 * 64 * 64, 4 * 3 * 64 * 64];
    let narrow = [2 * 64 * 32 * 64, 4 * (64 * 64 + 2 * 64 * 32)];
    assert_eq!(work(&rows[0]), square.map(|it| Some(f64::from(2 * it))));
    assert_eq!(work(&rows[1]), narrow.map(|it| Some(f64::from(it))));
}

#[test]
fn a_pooling_that_is_named_as_a_convolution_has_no_rates() {
    let module = compile_text(
        "func.func @main(%x: tensor<2x12x14x5xf32>, %init: tensor<2x10x12x5xf32>) -> tensor<2x10x12x5xf32> {
           %window = tensor.empty() : tensor<3x3xf32>
           %y = linalg.pooling_nhwc_max ins(%x, %window : tensor<2x12x14x5xf32>, tensor<3x3xf32>) outs(%init : tensor<2x10x12x5xf32>) -> tensor<2x10x12x5xf32>
           return %y : tensor<2x10x12x5xf32>
         }",
    );
    let inputs = ["--input=2x12x14x5xf32=1", "--input=2x10x12x5xf32=0"];
    let rows = profile(benchmark(module).args(inputs));
    assert_eq!(
        names(&rows),
        ["BM_main/main_dispatch_0_conv_2x10x12x5x3x3_f32"]
    );
    assert_eq!(amount(&rows[0], "flops_per_second"), None);
}

#[test]
fn piped_tables_have_neither_sources_nor_a_module_s_rates() {
    for format in ["--benchmark_format=console", "--benchmark_format=csv"] {
        let run = four_times(fixture("matmul").compile()).args(MATMUL_INPUTS);
        let run = run.args(["--dispatch_statistics", format]).run();
        run.success().stdout_has("matmul_64x64x64_f32");
        assert!(
            !run.stdout.contains(".mlir") && !run.stdout.contains("flops"),
            "{run}"
        );
    }
}
