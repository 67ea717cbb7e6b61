//! Where modules come from, and what can be learned about devices.

use std::fs::File;

use halmark_tests::{Fixture, Target, fixture, halmark};

use crate::support::*;

#[test]
fn a_module_can_come_from_stdin() {
    let module = File::open(fixture("matmul").compile()).unwrap();
    let run = benchmark("-").stdin(module).args(MATMUL_INPUTS);
    run.arg("--expected_output=64x32xf32=262144")
        .run()
        .success()
        .stderr_has("[SUCCESS]");
    assert_refused(&benchmark("-").run(), 1, &["empty"]);
}

#[test]
fn a_later_module_imports_from_an_earlier_one() {
    let compile = |text| {
        Fixture::from_text(text)
            .target(Target::Unspecified)
            .compile()
    };
    let library = compile(
        "module @library {
           func.func @square(%x: i32) -> i32 {
             %y = arith.muli %x, %x : i32
             return %y : i32
           }
         }",
    );
    let user = compile(
        "module @user {
           func.func private @library.square(%x: i32) -> i32
           func.func @main(%x: i32) -> i32 {
             %y = call @library.square(%x) : (i32) -> i32
             %z = arith.addi %x, %y : i32
             return %z : i32
           }
         }",
    );
    let flags = ["--input=6", "--expected_output=42"];
    let run = benchmark(&library).module(&user).args(flags).run();
    assert_eq!(
        names(&run.success().stderr_has("[SUCCESS]").rows()),
        [MAIN_ROW]
    );
    assert_eq!(
        run.json()["context"]["halmark"]["modules"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    assert_refused(&benchmark(&user).args(flags).run(), 1, &["library"]);
}

#[test]
fn devices_and_drivers_are_listed_without_a_module() {
    for (flag, suffix) in [("--list_devices", "://"), ("--list_drivers", ":")] {
        let run = halmark().arg(flag).run();
        for name in ["local-sync", "local-task"] {
            run.success().stdout_has(&format!("{name}{suffix}"));
        }
    }
    let run = halmark().arg("--list_devices=local-sync").run();
    let [device] = run.success().stdout.lines().collect::<Vec<_>>()[..] else {
        panic!("expected one device\n{run}");
    };
    let context = matmul().args(["--device", device]).run().success().json()["context"].take();
    assert_eq!(context["halmark"]["devices"][0]["name"], "local-sync");
}

#[test]
fn a_gpu_goes_by_the_name_that_iree_lists() {
    let listed = |tool: halmark_tests::Invocation| {
        let run = tool.arg("--list_devices=vulkan").with_vulkan().run();
        run.success().stdout.lines().next().unwrap().to_owned()
    };
    let name = listed(halmark());
    assert_eq!(name, listed(halmark_tests::Tool::RunModule.invoke()));
    let demo = |name: &str| {
        halmark()
            .args(["demo", "--benchmark_dry_run", "--device", name])
            .with_vulkan()
            .run()
    };
    demo(&name).success();
    assert_refused(&demo("vulkan://GPU-00"), 1, &["choose vulkan://0"]);
}

#[cfg(unix)]
#[test]
fn a_link_stands_in_for_iree_run_module() {
    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join("iree-run-module");
    std::os::unix::fs::symlink(&halmark().words()[0], &link).unwrap();
    let run = |tool: halmark_tests::Invocation| {
        let call = tool.module(halmark_tests::fixture("scalar").compile());
        call.args(["--function=main", "--input=40", "--input=2"])
            .run()
    };
    let expected = run(halmark_tests::Tool::RunModule.invoke());
    run(halmark_tests::Invocation::new(link))
        .success()
        .stdout_is(&expected.success().stdout);
}

#[test]
fn a_negative_count_prints_every_element() {
    let run = halmark().args(["run", "--input=auto", "--output_max_element_count=-1"]);
    let run = run.module(halmark_tests::fixture("matmul").compile()).run();
    assert!(!run.success().stdout.contains("..."), "{run}");
}

#[test]
fn allocator_statistics_count_the_inputs() {
    let run = matmul()
        .args(["--print_statistics", "--device=local-sync"])
        .run();
    assert_eq!(names(&run.success().rows()), [MAIN_ROW]);
    run.stderr_has("Device: local-sync")
        .stderr_has("memory statistics")
        .stderr_has("HOST_LOCAL:");
    let peak = |line: &str| {
        let (before, _) = line.split_once("B peak")?;
        before.split_whitespace().last()?.parse::<u64>().ok()
    };
    let input_bytes = 4 * (2 * 64 * 64 + 64 * 32);
    assert!(
        run.stderr.lines().filter_map(peak).sum::<u64>() >= input_bytes,
        "{run}"
    );
}

#[test]
fn device_statistics_count_each_dispatch_function() {
    let run = matmul().arg("--print_device_statistics").run();
    assert_eq!(names(&run.success().rows()), [MAIN_ROW]);
    run.stderr_has("device statistics:");
    for (function, count) in [
        ("matmul_64x64x64_f32", "count=8 "),
        ("matmul_64x32x64_f32", "count=4 "),
    ] {
        let is_its_row = |line: &str| line.contains(function) && line.contains(count);
        assert!(run.stderr.lines().any(is_its_row), "{run}");
    }
}
