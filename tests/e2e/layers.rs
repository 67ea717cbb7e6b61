//! Each launch of a compiled model is tied to its layer and its work.

use std::path::Path;

use halmark_tests::{Invocation, halmark, onnx};
use serde_json::{Value, json};

use crate::support::*;

fn explain(module: impl AsRef<Path>, folder: impl AsRef<Path>) -> Invocation {
    let run = halmark().args(["explain", "--benchmark_min_time=2x", "--format=json"]);
    let run = run.path_arg("--iree_compile=", onnx::compiler());
    (run.module(module).current_dir(&folder)).env("XDG_CACHE_HOME", folder.as_ref())
}

/// The name, operator and FLOPs of each layer that has a time.
#[track_caller]
fn timed_layers(run: Invocation) -> Value {
    let document = run.run().success().json();
    let layers = document["layers"].as_array().unwrap().iter();
    let timed = layers.filter(|it| it["time_ns"].is_number());
    timed
        .map(|it| json!([it["name"], it["op"], it["flops"]]))
        .collect()
}

#[test]
fn a_layer_in_a_loop_is_charged_for_every_trip() {
    let folder = folder_with(&[]);
    let run = explain(onnx::model("recurrent"), &folder);
    let run = run.args(["--device=local-sync", "--input=2x24xf32=1", "--input=i64=5"]);
    let step = 2 * 2 * 16 * 16;
    let expected = json!([
        ["start", "Gemm", 2 * 2 * 16 * 24],
        ["end", "MatMul", step],
        ["step", "MatMul", 5 * step]
    ]);
    assert_eq!(timed_layers(run), expected);
}

#[test]
fn convolutions_have_the_same_flops_however_they_are_compiled() {
    let folder = folder_with(&[]);
    let run = || explain(onnx::model("separable"), &folder);
    let tiled = [
        "--iree-opt-data-tiling",
        "--iree-global-opt-use-im2col-for-convs",
    ];
    let tiled = run().args(tiled.map(|it| format!("--compile_flag={it}")));
    let expected = json!([
        ["full", "Conv", 2 * (2 * 4 * 7 * 7) * 3 * 3 * 3],
        ["grouped", "Conv", 2 * (2 * 6 * 5 * 5) * 2 * 3 * 3],
        ["depthwise", "Conv", 2 * (2 * 6 * 3 * 3) * 3 * 3],
        ["pool", "MaxPool", (2 * 6 * 2 * 2) * 2 * 2]
    ]);
    for run in [
        tiled.arg("--device=local-sync"),
        run().arg("--device=vulkan").with_vulkan(),
    ] {
        assert_eq!(timed_layers(run), expected);
    }
}

#[test]
fn the_layers_of_an_mlir_file_are_its_locations_in_whichever_function_runs() {
    let function = |name: &str, location: &str| {
        format!(
            "func.func @{name}(%a: tensor<4x4xf32>) -> tensor<4x4xf32> {{
              %zeros = arith.constant dense<0.0> : tensor<4x4xf32>
              %r = linalg.matmul ins(%a, %a : tensor<4x4xf32>, tensor<4x4xf32>) \
                outs(%zeros : tensor<4x4xf32>) -> tensor<4x4xf32> {location}
              return %r : tensor<4x4xf32>
            }}\n"
        )
    };
    let source = function("named", "loc(\"square\")") + &function("plain", "");
    let folder = folder_with(&[("two.mlir", &source)]);
    for (function, layer) in [("named", "square"), ("plain", "two.mlir:8")] {
        let run = explain("two.mlir", &folder).args(["--device=local-sync", "--input=4x4xf32=1"]);
        let run = run.arg(format!("--function={function}"));
        assert_eq!(timed_layers(run), json!([[layer, "matmul", 2 * 4 * 4 * 4]]));
    }
}
