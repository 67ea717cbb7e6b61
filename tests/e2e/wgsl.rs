//! Bare shaders and manifests from the command line.

use halmark_tests::{Finished, halmark};

use crate::support::*;

const SPIN: &str = "
    override TRIPS: u32;
    @group(0) @binding(0) var<storage, read_write> out: array<u32>;
    @compute @workgroup_size(64)
    fn spin(@builtin(global_invocation_id) id: vec3u) {
        var state = id.x;
        for (var trip = 0u; trip < TRIPS; trip++) { state = (state ^ (state >> 7)) * 1664525 + trip; }
        out[id.x] = state;
    }";

const INCREMENT: &str = "
    @group(0) @binding(0) var<storage, read_write> data: array<u32>;
    @compute @workgroup_size(1) fn increment() { data[0] += 1; }";

/// Benchmarks a manifest whose kernels are in `k.wgsl`.
fn run_manifest(shader: &str, manifest: &str, flags: &[&str]) -> Finished {
    let folder = folder_with(&[
        ("k.wgsl", shader),
        ("m.toml", &format!("format = 1\n{manifest}")),
    ]);
    benchmark(folder.path().join("m.toml"))
        .args(flags)
        .with_vulkan()
        .run()
}

fn run_shader(shader: &str, flags: &[&str]) -> Finished {
    let folder = folder_with(&[("k.wgsl", shader)]);
    benchmark(folder.path().join("k.wgsl"))
        .args(flags)
        .with_vulkan()
        .run()
}

fn increments(buffer_options: &str, trips: u32) -> String {
    format!(
        r#"buffers.data = {{ type = "u32", shape = [1]{buffer_options} }}
        kernels.increment = {{ source = "k.wgsl", workgroups = [1] }}
        [functions.main]
        outputs = ["data"]
        steps = [{{ repeat = {trips}, steps = [{{ kernel = "increment", bind = {{ data = "data" }} }}] }}]"#
    )
}

#[test]
fn a_heavy_kernel_between_light_ones_gets_the_time() {
    let kernels = [("before", 200), ("heavy", 20_000), ("after", 200)].map(|(name, trips)| {
        format!(
            r#"kernels.{name} = {{ source = "k.wgsl", entry = "spin", workgroups = [64], overrides = {{ TRIPS = {trips} }} }}"#
        )
    });
    let manifest = kernels.join("\n")
        + r#"
        buffers.out = { type = "u32", shape = [4096] }
        [functions.main]
        outputs = ["out"]
        steps = [
          { kernel = "before", bind = { out = "out" } },
          { kernel = "heavy", bind = { out = "out" } },
          { kernel = "after", bind = { out = "out" } },
        ]"#;
    let run = run_manifest(
        SPIN,
        &manifest,
        &["--dispatch_statistics", "--benchmark_min_time=9x"],
    );
    // The fastest call of each is the one that a busy machine disturbed least.
    let fastest = |name| number(&run.success().row(name), "min_call_time");
    for light in ["BM_main/before", "BM_main/after"] {
        assert!(fastest("BM_main/heavy") > 5.0 * fastest(light), "{run}");
    }
}

#[test]
fn more_dispatches_than_a_query_set_holds_are_all_counted() {
    let flags = [
        "--dispatch_statistics",
        "--benchmark_min_time=1x",
        "--expected_output=1xui32=5000",
    ];
    let run = run_manifest(INCREMENT, &increments(", reset = true", 5000), &flags);
    assert_eq!(number(&dispatch_rows(&run)[0], "calls"), 5000.0);
}

#[test]
fn a_buffer_that_changes_the_work_draws_a_warning_unless_it_is_reset() {
    let run = run_manifest(
        INCREMENT,
        &increments("", 3),
        &["--expected_output=1xui32=12"],
    );
    run.success()
        .stderr_has("warning:")
        .stderr_has("reset = true");
    let run = run_manifest(
        INCREMENT,
        &increments(", reset = true", 3),
        &["--expected_output=1xui32=3"],
    );
    assert!(!has_warning(&run), "{run}");
}

#[test]
fn a_graph_runs_asynchronously_in_batches() {
    let flags = [
        "--batch_size=4",
        "--batch_concurrency=3",
        "--expected_output=1xui32=6",
    ];
    let run = run_manifest(INCREMENT, &increments("", 1), &flags);
    assert_eq!(run.success().row(MAIN_ROW)["iterations"], 6);
}

#[test]
fn a_sweep_gives_a_benchmark_for_each_point_with_rates() {
    let run = benchmark(example("matmul.toml"))
        .args([
            "--dim=n=16,32",
            "--dim",
            "m=8",
            "--input=random",
            "--input=1",
            "--dispatch_statistics",
        ])
        .with_vulkan()
        .run();
    let rows = dispatch_rows(&run);
    assert_eq!(
        names(&rows),
        ["BM_main/n:16/m:8/matmul", "BM_main/n:32/m:8/matmul"]
    );
    for (row, n) in rows.iter().zip([16.0, 32.0]) {
        let seconds = number(row, "real_time") / 1e3;
        let flops = number(row, "flops_per_second") * seconds;
        assert!(
            (flops / (2.0 * 8.0 * n * 128.0) - 1.0).abs() < 1e-9,
            "{row}"
        );
        assert!(number(row, "bytes_per_second") > 0.0);
    }
}

#[test]
fn a_bare_shader_takes_uniforms_overrides_and_f16() {
    let shader = "
        enable f16;
        override GAIN: f32;
        @group(1) @binding(0) var<storage, read_write> out: array<f16>;
        @group(0) @binding(3) var<uniform> offset: vec4f;
        @compute @workgroup_size(3) fn scale(@builtin(local_invocation_index) i: u32) {
            out[i] = f16(offset[i] * GAIN);
        }
        @compute @workgroup_size(1) fn other() {}";
    let flags = [
        "--workgroups=1",
        "--override=GAIN=0.5",
        "--input=4xf32=1 2 3 4",
        "--input=3xf16",
    ];
    run_shader(shader, &flags)
        .code(1)
        .stderr_has("scale")
        .stderr_has("--function");
    let named = [
        "--function=scale",
        "--expected_output=3xf16=0.5 1 1.5",
        "--dispatch_statistics",
    ];
    let run = run_shader(shader, &[&flags[..], &named].concat());
    assert_eq!(names(&dispatch_rows(&run)), ["BM_scale/scale"]);
}

#[test]
fn the_report_records_shader_checks_and_every_file() {
    for checks in ["on", "off"] {
        let run = run_manifest(INCREMENT, &increments("", 1), &["--shader_checks", checks]);
        let subject = &run.success().json()["context"]["halmark"];
        assert_eq!(subject["devices"][0]["settings"]["shader_checks"], checks);
        assert_eq!(subject["modules"].as_array().unwrap().len(), 2);
    }
}

#[test]
fn a_shader_error_shows_its_line() {
    let run = run_shader(
        "\n@compute @workgroup_size(1)\nfn main() { let x = missing; }",
        &["--workgroups=1"],
    );
    run.code(1)
        .stderr_has("k.wgsl:3")
        .stderr_has("let x = missing;");
}

#[test]
fn a_size_past_a_limit_names_the_limit_and_the_value() {
    let add = |flags: &[&str]| {
        let run = benchmark(example("add.wgsl")).args(["--input=4xf32"; 3]);
        run.args(flags).with_vulkan().run()
    };
    let run = add(&["--workgroups=1,4000000000"]);
    run.code(1)
        .stderr_has("max_compute_workgroups_per_dimension")
        .stderr_has("4000000000");
    let run = add(&["--workgroups=1", "--override=WG=100000"]);
    run.code(1).stderr_has("max_compute_").stderr_has("100000");
}

#[test]
fn flags_for_another_kind_of_module_are_refused() {
    matmul().arg("--dim=n=4").run().code(1).stderr_has("--dim");
    let run = benchmark(example("matmul.toml"))
        .arg("--workgroups=4")
        .run();
    run.code(1).stderr_has("--workgroups");
}

#[test]
fn inspect_needs_no_driver_inputs_or_geometry() {
    let inspect = |name| halmark().arg("inspect").module(example(name)).run();
    inspect("add.wgsl")
        .success()
        .stdout_has("add(tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> (tensor<?xf32>)");
    inspect("attention.toml")
        .success()
        .stdout_has("main(tensor<128x64xf32>, ")
        .stdout_has("softmax");
}
