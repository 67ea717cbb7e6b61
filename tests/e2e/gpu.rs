//! GPU devices: choosing them, their rows, and `.vmfb` modules on them.

use halmark_tests::{Call, Fixture, Invocation, Target, fixture, halmark};

use crate::support::*;

fn vulkan_matmul() -> Invocation {
    benchmark(fixture("matmul").target(Target::Vulkan).compile())
        .args(MATMUL_INPUTS)
        .with_vulkan()
}

fn without_driver(run: Invocation) -> Invocation {
    run.env("VK_DRIVER_FILES", "/nonexistent.json")
        .env("VK_ICD_FILENAMES", "/nonexistent.json")
}

#[test]
fn a_vulkan_module_picks_its_device_and_gets_dispatch_rows() {
    let run = vulkan_matmul()
        .args([
            "--dispatch_statistics",
            "--expected_output=64x32xf32=262144",
        ])
        .run();
    let mut calls: Vec<f64> = dispatch_rows(&run)
        .iter()
        .map(|row| number(row, "calls"))
        .collect();
    calls.sort_by(f64::total_cmp);
    assert_eq!(calls, [1.0, 2.0]);
    let end_to_end = run.row(MAIN_ROW);
    assert!(
        (f64::MIN_POSITIVE..number(&end_to_end, "real_time"))
            .contains(&number(&end_to_end, "encode_time"))
    );
    let device = &run.json()["context"]["halmark"]["devices"][0];
    assert!(
        device["name"].as_str().unwrap().starts_with("vulkan://"),
        "{device}"
    );
    let is_software = device["description"].as_str().unwrap().contains("llvmpipe");
    assert_eq!(device["kind"] == "software_gpu", is_software, "{device}");
}

#[test]
fn asynchronous_batches_run_on_vulkan() {
    let run = benchmark(
        asynchronous(fixture("counter"))
            .target(Target::Vulkan)
            .compile(),
    )
    .args([
        "--input=4xi32=0",
        "--batch_size=4",
        "--batch_concurrency=3",
        "--dispatch_statistics",
    ])
    .arg("--expected_output=4xi32=6")
    .with_vulkan()
    .run();
    assert_eq!(dispatch_rows(&run)[0]["iterations"], 6);
}

#[test]
fn host_timing_is_labelled() {
    let run = vulkan_matmul()
        .args(["--dispatch_statistics", "--gpu_timing=host"])
        .run();
    run.stderr_has("timed from the host");
    assert!(
        dispatch_rows(&run)[0]["timing_method"]
            .as_str()
            .unwrap()
            .contains("host timing")
    );
}

#[test]
fn every_listed_gpu_can_be_named() {
    let listing = halmark()
        .args(["devices", "--format=json"])
        .with_vulkan()
        .run()
        .success()
        .json();
    let mut devices = listing["devices"].as_array().unwrap().clone();
    devices.retain(|device| device["kind"] != "CPU");
    assert!(!devices.is_empty());
    for name in names(&devices).into_iter().chain(["wgpu"]) {
        let run = benchmark(example("histogram.toml")).args(["--input=random", "--device", name]);
        assert_eq!(
            run.with_vulkan().run().success().row(MAIN_ROW)["iterations"],
            4
        );
    }
    vulkan_matmul()
        .arg("--device=vulkan://99")
        .run()
        .code(1)
        .stderr_has("vulkan://0");
}

#[test]
fn a_module_and_a_device_of_different_kinds_are_both_named() {
    let run = vulkan_matmul().arg("--device=local-sync").run();
    run.code(1)
        .stderr_has("built for vulkan")
        .stderr_has("local-sync");
    let run = matmul().arg("--device=vulkan").with_vulkan().run();
    run.code(1)
        .stderr_has("built for local")
        .stderr_has("vulkan://");
    let run = benchmark(example("histogram.toml"))
        .args(["--input=random", "--device=local-task"])
        .run();
    run.code(1).stderr_has("--device=wgpu");
}

#[cfg(target_os = "linux")]
#[test]
fn without_a_driver_the_error_says_what_to_install_and_the_cpu_still_works() {
    without_driver(vulkan_matmul())
        .run()
        .code(1)
        .stderr_has("install");
    without_driver(halmark().arg("devices"))
        .run()
        .success()
        .stdout_has("local-task");
}

#[cfg(target_os = "linux")]
#[test]
fn a_cpu_run_never_loads_the_driver() {
    let loads_driver = |run: Invocation| {
        let run = run.with_vulkan().env("LD_DEBUG", "files").run();
        run.success().stderr.contains("libvulkan")
    };
    assert!(loads_driver(vulkan_matmul()));
    assert!(!loads_driver(matmul()));
}

#[test]
fn a_dispatch_past_a_limit_is_named_with_the_limit() {
    let program = Fixture::from_text(
        "func.func @main(%x: tensor<33554432xf32>) -> tensor<33554432xf32> {
           %y = arith.mulf %x, %x : tensor<33554432xf32>
           return %y : tensor<33554432xf32>
         }",
    );
    let run = halmark()
        .arg("run")
        .module(program.target(Target::Vulkan).compile());
    let run = run.args(["--input=33554432xf32"]).with_vulkan().run();
    run.code(1)
        .stderr_has("main_dispatch_0")
        .stderr_has("max_compute_workgroups_");
}

#[test]
fn modules_for_a_real_gpus_features_give_what_the_cpu_gives() {
    // These use 8-bit and 16-bit storage and dot products, of which IREE's default target has none.
    let for_gpu = |name| fixture(name).flag("--iree-vulkan-target=valhall4");
    for call in [
        Call::of(for_gpu("differential/integers"), "i8")
            .varied("5x13xi8")
            .varied("5x13xi8"),
        Call::of(for_gpu("differential/integers"), "i16")
            .varied("37xi16")
            .varied("37xi16"),
        Call::of(
            Fixture::from_text(DOT_PRODUCTS).flag("--iree-vulkan-target=valhall4"),
            "main",
        )
        .varied("64x64xi8")
        .varied("64x64xi8"),
    ] {
        call.assert_vulkan_matches_cpu();
    }
}

const DOT_PRODUCTS: &str = "
    func.func @main(%a: tensor<64x64xi8>, %b: tensor<64x64xi8>) -> tensor<64x64xi32> {
      %zeros = arith.constant dense<0> : tensor<64x64xi32>
      %c = linalg.matmul ins(%a, %b : tensor<64x64xi8>, tensor<64x64xi8>) outs(%zeros : tensor<64x64xi32>) -> tensor<64x64xi32>
      return %c : tensor<64x64xi32>
    }";

#[test]
fn robust_buffer_access_is_off_unless_asked_for() {
    let setting = |flags: &[&str]| {
        let run = vulkan_matmul()
            .args(flags)
            .arg("--expected_output=64x32xf32=262144")
            .run();
        run.success().json()["context"]["halmark"]["devices"][0]
            .to_string()
            .contains("robust_buffer_access")
    };
    assert!(!setting(&[]) && setting(&["--vulkan_robust_buffer_access"]));
}
