//! Every kind of module that `iree-compile` makes for the CPU gives what IREE gives.

use std::fs;
use std::path::Path;

use halmark_tests::{Call, Fixture, Invocation, Target, fixture, halmark};

use crate::support::*;

const VMVX: &[&str] = &[
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=vmvx",
];
const MICROKERNELS: &str = "--iree-vmvx-enable-microkernels";
const SYSTEM: &str = "--iree-llvmcpu-link-embedded=false";

fn vmvx(program: Fixture) -> Fixture {
    VMVX.iter()
        .fold(program.target(Target::Unspecified), |it, flag| {
            it.flag(flag)
        })
}

/// The part of the differential programs that every kind compiles.
fn assert_same_results(kind: impl Fn(Fixture) -> Fixture) {
    let call = |source: &str, function| {
        Call::of(
            kind(fixture(&format!("differential/{source}")).only(function)),
            function,
        )
    };
    for call in [
        call("integers", "i32")
            .varied("2x3x4xi32")
            .indices("2x3x4xi32", 32),
        call("integers", "i8").varied("5x13xi8").varied("5x13xi8"),
        call("floats", "f32")
            .varied("2x3x5xf32")
            .varied("2x3x5xf32"),
        call("shapes", "matmul")
            .varied("31x9xf32")
            .varied("9x17xf32"),
        call("control_flow", "counted_loop")
            .varied("24xf32")
            .input("21"),
        call("data_movement", "pad").varied("3x4xf32"),
        call("data_movement", "concat")
            .varied("2x3xf32")
            .varied("2x3xf32"),
        call("kernels", "gather")
            .varied("50x8xf32")
            .indices("13xi32", 50),
    ] {
        call.assert_same_results();
    }
}

fn dispatches(program: Fixture) -> usize {
    let run = four_times(program.compile()).args([
        "--input=auto",
        "--dispatch_statistics",
        "--benchmark_format=json",
    ]);
    dispatch_rows(run.run().success()).len()
}

#[test]
fn vmvx_without_microkernels() {
    assert_same_results(vmvx);
    assert_eq!(
        dispatches(vmvx(fixture("matmul"))),
        dispatches(fixture("matmul"))
    );
}

#[test]
fn vmvx_with_microkernels() {
    assert_same_results(|it| vmvx(it).flag(MICROKERNELS));
    for (function, [left, right]) in [
        ("f32", ["67x45xf32", "45x91xf32"]),
        ("i8", ["19x45xi8", "45x23xi8"]),
    ] {
        let source = vmvx(fixture("differential/data_tiling"))
            .flag(MICROKERNELS)
            .flag("--iree-opt-data-tiling");
        Call::of(source.only(function), function)
            .varied(left)
            .varied(right)
            .assert_same_results();
    }
}

#[test]
fn system_libraries() {
    assert_same_results(|it| it.flag(SYSTEM));
    assert_eq!(
        dispatches(fixture("matmul").flag(SYSTEM)),
        dispatches(fixture("matmul"))
    );
}

#[test]
fn the_dynamic_inline_hal() {
    let inline = |it: Fixture| it.flag("--iree-execution-model=inline-dynamic");
    assert_same_results(inline);
    assert_eq!(
        dispatches(inline(fixture("matmul"))),
        dispatches(fixture("matmul"))
    );
}

#[test]
fn the_static_inline_hal() {
    assert_same_results(|it| {
        let it = it.target(Target::Unspecified).flag(VMVX[0]);
        it.flag("--iree-hal-local-target-device-backends=vmvx-inline")
            .flag("--iree-execution-model=inline-static")
    });
}

#[test]
fn kernels_import_from_plugins() {
    let folder = tempfile::tempdir().unwrap();
    let source = halmark_tests::workspace::root().join("tests/fixtures/plugin.c");
    let module = fixture("plugin").compile();
    for name in ["plugin.so", "plugin.sos"] {
        let plugin = folder.path().join(name);
        let flags = [
            "-O1",
            "-shared",
            "-fPIC",
            "-nostdlib",
            "-Wl,--hash-style=sysv",
            "-fno-stack-protector",
            "-o",
        ];
        Invocation::new("cc")
            .args(flags)
            .arg(&plugin)
            .arg(&source)
            .run()
            .success();
        let flag = format!("--executable_plugin={}", plugin.display());
        Call::new(&module, "main")
            .varied("8xi32")
            .flag(&flag)
            .assert_same_results();
        let run = halmark()
            .args(["run", "--input=8xi32=2", &flag])
            .module(&module)
            .run();
        run.success().stdout_has("8xi32=6 6 6 6 6 6 6 6");
    }
    let run = |flag| {
        halmark()
            .args(["run", "--input=8xi32=2", flag])
            .module(&module)
            .run()
    };
    assert_refused(
        &run("--executable_plugin="),
        1,
        &["`triple`", "--executable_plugin"],
    );
    assert_refused(
        &run("--executable_plugin=absent.so"),
        1,
        &["cannot load the plugin absent.so"],
    );
}

#[test]
fn a_kernel_may_write_to_a_constant_and_the_file_stays() {
    let module = halmark_tests::compile_text(
        "func.func @main() -> tensor<2xf32> {
           %m = util.unfoldable_constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
           %v = util.unfoldable_constant dense<[1.0, 10.0]> : tensor<2xf32>
           %sum = util.unfoldable_constant dense<[100.0, 200.0]> : tensor<2xf32>
           %r = linalg.matvec ins(%m, %v : tensor<2x2xf32>, tensor<2xf32>) outs(%sum : tensor<2xf32>) -> tensor<2xf32>
           return %r : tensor<2xf32>
         }",
    );
    let before = fs::read(&module).unwrap();
    halmark()
        .arg("run")
        .module(&module)
        .run()
        .success()
        .stdout_has("2xf32=121 243");
    // Each side, and each round, starts from the file's own values.
    let side = |flag: &str, path: &Path| format!("--{flag}={}", path.display());
    let compare = halmark().args(["compare", "--budget=100ms", "--fail_on=outputs"]);
    compare
        .args([side("baseline", &module), side("candidate", &module)])
        .run()
        .success();
    assert_eq!(fs::read(&module).unwrap(), before);
}
