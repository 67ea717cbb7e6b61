//! CUDA and HIP on their stand-ins. Every time in here is made up, and proves only the arithmetic.

use halmark_tests::stand_in::DEVICES;
use halmark_tests::{Fixture, Invocation, Target, fixture, halmark};

use crate::models::Site;
use crate::support::*;

/// What the stand-ins say that any kernel takes.
const KERNEL_MS: f64 = 0.025;

fn matmuls(target: Target) -> Invocation {
    benchmark(fixture("matmul").target(target).compile())
        .args(MATMUL_INPUTS)
        .with_stand_ins()
}

#[test]
fn rows_hold_the_kernels_times_without_the_gaps_between_launches() {
    for (device, target) in DEVICES {
        for flag in [
            "--gpu_timing=auto",
            "--gpu_timing=isolated",
            "--cold_cache",
            "--isolate",
        ] {
            let run = matmuls(target)
                .args(["--dispatch_statistics", "--time_unit=ms", flag])
                .run();
            let rows = dispatch_rows(&run);
            assert_eq!(rows.iter().map(|it| number(it, "calls")).sum::<f64>(), 3.0);
            for row in &rows {
                assert!(
                    (number(row, "real_time") / number(row, "calls") / KERNEL_MS - 1.0).abs()
                        < 1e-6,
                    "{run}"
                );
                assert_eq!(
                    row["submitted_alone"].is_null(),
                    flag != "--gpu_timing=isolated"
                );
                assert_eq!(row["isolated_time"].is_null(), flag != "--isolate");
            }
            assert_eq!(
                run.json()["context"]["halmark"]["devices"][0]["name"],
                format!("{device}://0")
            );
        }
        let blocking = format!("{}_LAUNCH_BLOCKING", device.to_uppercase());
        let run = matmuls(target)
            .arg("--dispatch_statistics")
            .env(&blocking, "1")
            .run();
        run.success().stderr_has("timed from the host");
    }
}

#[test]
fn batches_and_two_gpus_wait_for_all_that_they_use() {
    for (device, target) in DEVICES {
        let module = asynchronous(fixture("differential/two_devices"))
            .devices(2)
            .target(target)
            .compile();
        let (folder, names) = (
            folder_with(&[]),
            [0, 1].map(|it| format!("--device={device}://{it}")),
        );
        let log = folder.path().join("log");
        let run = benchmark(module)
            .args(names)
            .args(["--function=round_trip", "--input=40xf32=1"]);
        let run = run.args([
            "--batch_size=4",
            "--batch_concurrency=2",
            "--dispatch_statistics",
        ]);
        let run = run.with_stand_ins().env("STAND_IN_LOG", &log).run();
        assert_eq!(dispatch_rows(&run).len(), 3);
        let log = std::fs::read_to_string(log).unwrap();
        assert_eq!(
            log.matches(" on 0 ").count(),
            2 * log.matches(" on 1 ").count()
        );
    }
}

#[test]
fn what_needs_no_kernel_has_its_true_result() {
    let program = Fixture::from_text(
        "func.func @main(%x: tensor<3xi16>, %n: i16) -> tensor<8xi16> {
           %all = flow.tensor.splat %n : tensor<8xi16>
           %at = arith.constant 1 : index
           %y = flow.tensor.update %x, %all[%at] : tensor<3xi16> -> %all as tensor<8xi16>
           return %y : tensor<8xi16>
         }",
    );
    for (_, target) in DEVICES {
        let run = halmark()
            .arg("run")
            .module(program.clone().target(target).compile());
        let run = run
            .args(["--input=3xi16=1 2 3", "--input=7"])
            .with_stand_ins()
            .run();
        run.success().stdout_has("8xi16=7 1 2 3 7 7 7 7");
    }
}

#[test]
fn a_kernel_is_found_under_a_name_that_ptx_cannot_spell() {
    let program = Fixture::from_text(
        "func.func @main$async(%x: tensor<4xf32>) -> tensor<4xf32> {
           %y = arith.negf %x : tensor<4xf32>
           return %y : tensor<4xf32>
         }",
    );
    for (_, target) in DEVICES {
        let run = benchmark(program.clone().target(target).compile()).with_stand_ins();
        let rows = dispatch_rows(
            &run.args([
                "--function=main$async",
                "--input=4xf32",
                "--dispatch_statistics",
            ])
            .run(),
        );
        assert!(
            names(&rows)[0].contains("main$async_dispatch_0"),
            "{rows:?}"
        );
    }
}

#[test]
fn every_command_takes_a_model_and_compiles_it_for_the_chip() {
    for (device, flag) in [
        ("cuda", "--iree-cuda-target=sm_80"),
        ("hip", "--iree-rocm-target=gfx942"),
    ] {
        let site = Site::new();
        let run = |line: &str| {
            let line = format!("{line} --input=64xf32=1 --device={device}");
            let run = site
                .command(&line)
                .with_stand_ins()
                .env("STAND_IN_LENIENT", "1")
                .run();
            run.success();
            run
        };
        let explained = run("explain --module=negate.mlir --format=json").json();
        assert_eq!(
            explained["peak"]["flops_per_second"],
            if device == "cuda" { 12.8e12 } else { 25.6e12 }
        );
        assert!(
            explained["kernels"][0]["roof_fraction"].is_number(),
            "{explained}"
        );
        run("compare --baseline=negate.mlir --candidate=negate.mlir --budget=0.2s --fail_on=outputs").stdout_has("(elementwise)");
        run("--module=negate.mlir --trace=trace.json");
        run("--module=negate.mlir --device_replay_output=call.ireereplay");
        assert!(
            read_json(site.0.path().join("trace.json"))
                .to_string()
                .contains("dispatch_0")
        );
        site.command("replay call.ireereplay")
            .with_stand_ins()
            .run()
            .success()
            .stdout_has(device);
        run("db record --module=negate.mlir --database_path=db");
        assert!(
            read_json(site.0.path().join("db/halmark-db.json"))
                .to_string()
                .contains(device)
        );
        let tuned = run("tune --module=negate.mlir --budget=1 --format=json").json();
        assert_eq!(
            (&tuned["model"]["measured"], &tuned["model"]["flags"][1]),
            (&1.into(), &flag.into())
        );
    }
}

#[test]
fn each_fault_names_its_cause() {
    for ((device, target), other_chip) in DEVICES
        .into_iter()
        .zip([["75", "sm_80"], ["gfx1100", "gfx942"]])
    {
        let with = |name, value| {
            matmuls(target)
                .env(name, value)
                .arg("--gpu_timeout=0.5s")
                .run()
        };
        assert_refused(
            &with("STAND_IN_DEVICES", "0"),
            1,
            &["finds no GPU", "_VISIBLE_DEVICES"],
        );
        let compiled_for = format!("compiled for {}", other_chip[1]);
        let module = fixture("matmul")
            .target(target)
            .flag("--iree-cuda-target=sm_80")
            .compile();
        let run = benchmark(module)
            .args(MATMUL_INPUTS)
            .with_stand_ins()
            .env("STAND_IN_CHIP", other_chip[0])
            .run();
        assert_refused(&run, 1, &[&compiled_for, other_chip[0], "-target="]);
        assert_refused(
            &with("STAND_IN_MEMORY", "50000"),
            1,
            &["ran out of memory", "bytes"],
        );
        let dispatch = "dispatch main_dispatch_2_matmul_64x32x64_f32: ";
        assert_refused(
            &with("STAND_IN_FAULT", "dispatch_2"),
            1,
            &[dispatch, "outside its buffers"],
        );
        assert_refused(
            &with("STAND_IN_HANG", "dispatch_2"),
            1,
            &[dispatch, "did not finish"],
        );
        let third = matmuls(target)
            .arg(format!("--{device}_default_index=2"))
            .run();
        assert_refused(
            &third,
            1,
            &[&format!("choose {device}://0 (stand-in) or {device}://1")],
        );

        // An empty file keeps the loader from any real driver that lies further on.
        let broken = folder_with(&halmark_tests::stand_in::LIBRARIES.map(|it| (it.0, "")));
        let run = matmuls(target).env("LD_LIBRARY_PATH", broken.path()).run();
        assert_refused(
            &run,
            1,
            &[
                &format!("found no {} driver", device.to_uppercase()),
                "install",
            ],
        );
    }
}

#[test]
fn a_throttled_gpu_marks_its_times() {
    let run = matmuls(Target::Cuda).env("STAND_IN_CLOCK", "60").run();
    run.success()
        .stderr_has("cuda://0 was throttled to 60% of its clock by its temperature");
    assert_eq!(run.row(MAIN_ROW)["disturbed"], true);
    assert!(
        !matmuls(Target::Cuda)
            .run()
            .success()
            .stderr
            .contains("throttl")
    );
}

#[test]
fn the_gpus_are_listed_as_iree_names_them_and_as_untested() {
    halmark()
        .arg("devices")
        .with_stand_ins()
        .run()
        .success()
        .stdout_has("hip://1")
        .stdout_has("stand-ins");
    let list = |tool: Invocation| {
        tool.arg("--list_devices=cuda")
            .with_stand_ins()
            .run()
            .success()
            .stdout
            .clone()
    };
    let listed = list(halmark());
    assert_eq!(listed, list(halmark_tests::Tool::RunModule.invoke()));
    let run = matmuls(Target::Cuda)
        .arg(format!("--device={}", listed.lines().last().unwrap()))
        .run();
    assert_eq!(
        run.success().json()["context"]["halmark"]["devices"][0]["name"],
        "cuda://1"
    );
}
