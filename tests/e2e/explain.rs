//! `halmark explain`, on each kind of program.

use std::fs;
use std::path::Path;

use halmark_tests::{Invocation, fixture, halmark, onnx};
use serde_json::{Value, json};

use crate::support::*;

/// Runs in `folder`, which keeps the peaks and the compiled models for the test's later runs.
fn explain(module: impl AsRef<Path>, folder: impl AsRef<Path>) -> Invocation {
    let run = halmark().args(["explain", "--benchmark_min_time=3x"]);
    (run.module(module).current_dir(&folder)).env("XDG_CACHE_HOME", folder.as_ref())
}

fn model(name: &str, folder: impl AsRef<Path>) -> Invocation {
    let run = explain(onnx::model(name), folder).arg("--device=local-sync");
    run.path_arg("--iree_compile=", onnx::compiler())
}

#[track_caller]
fn document(run: Invocation) -> Value {
    run.arg("--format=json").run().success().json()
}

fn list<'a>(document: &'a Value, key: &str) -> &'a [Value] {
    document[key].as_array().unwrap()
}

#[track_caller]
fn layer<'a>(document: &'a Value, name: &str) -> &'a Value {
    let found = list(document, "layers")
        .iter()
        .find(|it| it["name"] == name);
    found.unwrap_or_else(|| panic!("no layer {name} in {document:#}"))
}

#[test]
fn a_model_has_layers_with_their_work_in_every_form() {
    let folder = folder_with(&[]);
    let files = ["--report=page.html", "--overlay=times.json"];
    let found = document(model("cnn", &folder).args(files));
    for (name, flops) in [
        ("stem", 2 * 16 * 16 * 16 * 3 * 3 * 3),
        ("mix", 2 * 8 * 8 * 8 * 16),
        ("logits", 2 * 10 * 512),
    ] {
        assert_eq!(layer(&found, name)["flops"], flops, "{found:#}");
    }
    let (relu, flat) = (layer(&found, "relu"), layer(&found, "flat"));
    assert_eq!(
        json!([relu["time_ns"], relu["fused_into"], flat["time_ns"]]),
        json!([null, "stem", null])
    );
    let sum = |key| -> f64 {
        let times = list(&found, key)
            .iter()
            .filter_map(|it| it["time_ns"].as_f64());
        times.sum()
    };
    for key in ["layers", "operators", "kernels"] {
        let whole = sum(key) + number(&found, "outside_kernels_ns");
        assert!(
            (whole / number(&found, "time_ns") - 1.0).abs() < 1e-6,
            "{key} in {found:#}"
        );
    }
    // A machine can be too busy for the peaks to be measured at all.
    let lacks_peaks = found["notes"].to_string().contains("peaks are unknown");
    for key in ["flops_per_second", "bytes_per_second"] {
        assert_eq!(found["peak"][key].is_null(), lacks_peaks, "{found:#}");
    }

    let page = fs::read_to_string(folder.path().join("page.html")).unwrap();
    assert!(
        page.contains("<code>logits</code>") && page.contains("fused into stem"),
        "{page}"
    );
    let colors = read_json(folder.path().join("times.model_explorer.json"));
    assert!(colors["results"]["stem"]["value"].is_number() && colors["results"]["relu"].is_null());
    let attachment = read_json(folder.path().join("times.netron.json"));
    assert!(
        list(&attachment, "metrics")
            .iter()
            .any(|it| it["target"] == "logits")
    );

    let run = model("cnn", &folder).arg("--all").run();
    run.success()
        .stdout_has("stem (Conv)")
        .stdout_has("16x3x3x3");
    assert!(
        run.stdout
            .lines()
            .any(|it| it.starts_with("flat (Flatten)")),
        "{run}"
    );
}

#[test]
fn dynamic_layers_get_their_real_sizes_and_a_command_that_fixes_them() {
    let folder = folder_with(&[]);
    let sweep = ["--input=2xNxi64=1", "--dim=N=3,7", "--report=page.html"];
    let found = document(model("encoder", &folder).args(sweep));
    for (point, length) in list(&found, "sweep").iter().zip([3, 7]) {
        assert_eq!(point["dims"], json!({ "N": length }));
        for name in ["first", "second"] {
            assert_eq!(layer(point, name)["flops"], 2 * 2 * length * 32 * 32);
        }
    }
    assert_eq!(found["layers"], found["sweep"][1]["layers"]);
    let page = fs::read_to_string(folder.path().join("page.html")).unwrap();
    assert!(page.contains("Time against size"), "{page}");

    let advice = &found["advice"][0];
    assert_eq!(advice["kind"], "dynamic_shapes");
    let command = advice["command"].as_str().unwrap();
    assert!(
        command.ends_with("--dim=N=7 --dim=batch=2 --dim=length=7"),
        "{command}"
    );
}

#[test]
fn a_bare_module_has_the_work_in_its_names_and_no_layers() {
    let folder = folder_with(&[]);
    let module = || explain(fixture("matmul").compile(), &folder).args(MATMUL_INPUTS);
    let found = document(module());
    let flops: f64 = list(&found, "kernels")
        .iter()
        .map(|it| number(it, "flops"))
        .sum();
    assert_eq!(flops, f64::from(2 * 64 * 64 * (64 + 64 + 32)));
    assert_eq!(found["layers"], json!([]));

    assert_refused(
        &module().arg("--overlay=x").run(),
        1,
        &["--overlay", ".onnx"],
    );
    assert_refused(&module().arg("--flops=1").run(), 1, &["--flops", "bare"]);
    let run = explain(fixture("scalar").compile(), &folder).run();
    assert_refused(&run, 1, &["no kernels"]);
}

#[test]
fn a_shader_has_the_work_that_is_stated_and_its_job_gives_the_same() {
    let folder = folder_with(&[]);
    let shader = || {
        let run = explain(example("add.wgsl"), &folder).with_vulkan();
        run.args(["--workgroups=n/64", "--dim=n=256"])
            .args(["--input=256xf32=1"; 3])
    };
    let work = |found: &Value| json!([found["kernels"][0]["flops"], found["kernels"][0]["bytes"]]);
    assert_eq!(work(&document(shader())), json!([null, null]));

    let job = shader()
        .args(["--flops=2.56e2", "--bytes=12*n", "--print_job"])
        .run();
    fs::write(folder.path().join("job.json"), &job.success().stdout).unwrap();
    let run = halmark().args(["job", "job.json"]).current_dir(&folder);
    let run = run.env("XDG_CACHE_HOME", folder.path()).with_vulkan().run();
    let last: Value = run
        .success()
        .stdout
        .lines()
        .last()
        .unwrap()
        .parse()
        .unwrap();
    assert_eq!(work(&last["result"]), json!([256, 3072]));
    assert_refused(&shader().arg("--flops=2*m").run(), 1, &["--flops", "`m`"]);
}
