//! How often, and in what way, a benchmark calls a function.

use halmark_tests::fixture;

use crate::support::*;

/// Asserts how many calls of `counter` had been made when the last measured one ended.
#[track_caller]
fn assert_calls(is_asynchronous: bool, flags: &[&str], calls: u32, iterations: u32) {
    let program = fixture("counter");
    let program = if is_asynchronous {
        asynchronous(program)
    } else {
        program
    };
    for device in ["--device=local-sync", "--device=local-task"] {
        let expected = format!("--expected_output=4xi32={calls}");
        let run = benchmark(program.compile()).args(["--input=4xi32=0", device, &expected]);
        let run = run.args(flags).run();
        run.success().stderr_has("[SUCCESS]");
        assert_eq!(run.row(MAIN_ROW)["iterations"], iterations);
    }
}

#[test]
fn four_iterations_are_exactly_four_calls() {
    assert_calls(false, &[], 4, 4);
    assert_calls(true, &[], 4, 4);
}

#[test]
fn repetitions_each_make_their_calls() {
    assert_calls(false, &["--benchmark_repetitions=3"], 12, 4);
}

#[test]
fn an_asynchronous_batch_is_rounded_up_to_the_concurrency() {
    assert_calls(true, &["--batch_size=4", "--batch_concurrency=3"], 6, 6);
    assert_calls(true, &["--batch_size=3"], 6, 6);
}

#[test]
fn a_profiled_pass_follows_each_repetition_and_leaves_the_kept_outputs_alone() {
    assert_calls(false, &["--dispatch_statistics"], 4, 4);
    assert_calls(
        true,
        &["--dispatch_statistics", "--benchmark_repetitions=2"],
        12,
        4,
    );
}

#[test]
fn concurrent_timelines_compute_the_right_result() {
    benchmark(asynchronous(fixture("matmul")).compile())
        .args(MATMUL_INPUTS)
        .args([
            "--batch_size=64",
            "--batch_concurrency=8",
            "--task_topology_group_count=5",
        ])
        .args([
            "--benchmark_min_time=640x",
            "--expected_output=64x32xf32=262144",
        ])
        .run()
        .success()
        .stderr_has("[SUCCESS]");
}

#[test]
fn a_batch_of_synchronous_calls_draws_a_warning() {
    let run = matmul().arg("--batch_size=4").run();
    run.success().stderr_has("4 times too small");
}

#[test]
fn a_dispatch_benchmark_takes_the_batch_size_and_no_inputs() {
    let module = dispatch_benchmark();
    let run = benchmark(&module)
        .args(["--batch_size=3", "--dispatch_statistics"])
        .run();
    let rows = run.success().rows();
    assert_eq!(rows.len(), 2);
    assert_eq!(
        (&rows[0]["iterations"], &rows[0]["time_unit"]),
        (&6.into(), &"us".into())
    );
    assert_eq!(number(&rows[1], "calls"), 1.0);

    let refused = benchmark(&module).arg("--input=4xf32=1").run();
    refused.code(1).stderr_has("take --batch_size, not --input");
}

#[test]
fn without_a_function_every_export_that_takes_no_inputs_runs() {
    for program in [fixture("no_inputs"), asynchronous(fixture("no_inputs"))] {
        let rows = benchmark(program.compile()).run().success().rows();
        let expected = [
            "BM_first/process_time/real_time",
            "BM_second/process_time/real_time",
        ];
        assert_eq!(names(&rows), expected);
    }
}

#[test]
fn an_asynchronous_twin_runs_only_when_named() {
    let run = |flags: &[&str]| {
        benchmark(fixture("twins").compile())
            .args([
                "--input=2x4xf32=3",
                "--input=4xf32=2",
                "--expected_output=2x4xf32=6",
            ])
            .args(flags)
            .run()
    };
    assert_eq!(
        names(&run(&[]).success().rows()),
        ["BM_encode/process_time/real_time"]
    );
    let twin = run(&[
        "--function=encode$async",
        "--batch_size=5",
        "--batch_concurrency=2",
    ]);
    assert_eq!(
        twin.success().row("BM_encode$async/process_time/real_time")["iterations"],
        6
    );
}

#[test]
fn a_time_is_filled_by_searching_and_repetitions_add_aggregates() {
    let run = benchmark(fixture("scalar").compile())
        .args(["--input=1", "--input=2", "--benchmark_min_time=0.02s"])
        .args([
            "--benchmark_min_warmup_time=0.01",
            "--benchmark_repetitions=2",
        ])
        .run();
    let rows = run.success().rows();
    let suffixes = ["", "", "_mean", "_median", "_stddev", "_cv"];
    assert_eq!(
        names(&rows),
        suffixes.map(|suffix| format!("{MAIN_ROW}{suffix}"))
    );
    assert_eq!(rows[0]["iterations"], rows[1]["iterations"]);
    let mean = (number(&rows[0], "real_time") + number(&rows[1], "real_time")) / 2.0;
    assert!((number(&rows[2], "real_time") / mean - 1.0).abs() < 1e-9);
}

#[test]
fn an_empty_batch_is_bad_usage() {
    for flag in ["--batch_size=0", "--batch_concurrency=0", "--batch_size=-1"] {
        matmul()
            .arg(flag)
            .run()
            .code(2)
            .stderr_has("must be positive");
    }
}
