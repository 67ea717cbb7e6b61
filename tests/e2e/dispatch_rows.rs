//! The rows of `--dispatch_statistics`.

use halmark_tests::{Finished, compile_text, fixture};

use crate::support::*;

#[track_caller]
fn assert_matmul_rows(run: &Finished, iterations: u32) {
    let mut rows = dispatch_rows(run);
    assert!(
        number(&rows[0], "real_time") >= number(&rows[1], "real_time"),
        "slowest first"
    );
    rows.sort_by_key(|row| row["name"].to_string());
    let expected = [
        "BM_main/main_dispatch_0_matmul_64x64x64_f32",
        "BM_main/main_dispatch_2_matmul_64x32x64_f32",
    ];
    assert_eq!(names(&rows), expected);
    assert_eq!(
        [number(&rows[0], "calls"), number(&rows[1], "calls")],
        [2.0, 1.0]
    );
    let total: f64 = rows.iter().map(|row| number(row, "real_time")).sum();
    for row in &rows {
        assert_eq!(row["iterations"], iterations);
        assert!((number(row, "percent") - 100.0 * number(row, "real_time") / total).abs() < 1e-6);
    }
}

#[test]
fn every_execution_model_gives_rows_per_iteration() {
    let repeated = fixture("matmul").flag("--iree-hal-benchmark-dispatch-repeat-count=4");
    for (program, batch) in [
        (fixture("matmul"), "--batch_size=1"),
        (asynchronous(fixture("matmul")), "--batch_size=4"),
        (repeated, "--batch_size=4"),
    ] {
        let run = benchmark(program.compile()).args(MATMUL_INPUTS);
        assert_matmul_rows(&run.args(["--dispatch_statistics", batch]).run(), 4);
    }
}

#[test]
fn rows_cover_all_repetitions_and_outlive_aggregates_only() {
    let run = matmul().args(["--dispatch_statistics", "--benchmark_repetitions=3"]);
    let run = run.arg("--benchmark_report_aggregates_only").run();
    assert_matmul_rows(&run, 12);
    assert_eq!(run.rows().len(), 4 + 2);
}

#[test]
fn on_one_thread_the_cpu_column_is_the_time() {
    let run = matmul()
        .args(["--dispatch_statistics", "--device=local-sync"])
        .run();
    assert_matmul_rows(&run, 4);
    assert!(
        dispatch_rows(&run)
            .iter()
            .all(|row| row["cpu_time"] == row["real_time"])
    );
}

#[test]
fn every_device_is_timed() {
    let program = halmark_tests::Fixture::from_text(
        "func.func @main(%x: tensor<4xf32> {iree.abi.affinity = #hal.device.promise<@device_0>})
             -> (tensor<4xf32> {iree.abi.affinity = #hal.device.promise<@device_0>}) {
           %a = arith.negf %x : tensor<4xf32>
           %b = flow.tensor.transfer %a : tensor<4xf32> to #hal.device.promise<@device_1>
           %c = arith.mulf %b, %b : tensor<4xf32>
           %d = flow.tensor.transfer %c : tensor<4xf32> to #hal.device.promise<@device_0>
           return %d : tensor<4xf32>
         }",
    );
    let run = |flags: &[&str]| {
        benchmark(program.clone().devices(2).compile())
            .args([
                "--input=4xf32=3",
                "--expected_output=4xf32=9",
                "--dispatch_statistics",
            ])
            .args(flags)
            .run()
    };
    for devices in [&[][..], &["--device=local-sync", "--device=local-task"]] {
        let calls = Vec::from_iter(
            dispatch_rows(&run(devices))
                .iter()
                .map(|r| number(r, "calls")),
        );
        assert_eq!(calls, [1.0, 1.0]);
    }
    run(&["--device=local-task"])
        .code(1)
        .stderr_has("give --device 2 times");
}

#[test]
fn a_program_with_no_dispatch_draws_a_warning() {
    let module = compile_text(
        "func.func @main() -> tensor<256xi32> {
           %sevens = util.unfoldable_constant dense<7> : tensor<256xi32>
           return %sevens : tensor<256xi32>
         }",
    );
    let run = benchmark(module).arg("--dispatch_statistics").run();
    run.success().stderr_has("BM_main: 0 functions");
    assert_eq!(names(&run.rows()), [MAIN_ROW]);
}

#[test]
fn a_program_with_no_device_is_refused() {
    let run = benchmark(fixture("scalar").compile()).args(["--input=1", "--input=2"]);
    run.arg("--dispatch_statistics")
        .run()
        .code(1)
        .stderr_has("uses HAL devices");
}
