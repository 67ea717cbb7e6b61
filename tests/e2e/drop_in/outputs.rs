//! What becomes of the results of the last measured call.

use halmark_tests::fixture;

use crate::support::*;

#[test]
fn results_that_the_profiled_pass_overwrites_are_kept() {
    for program in [fixture("kept"), asynchronous(fixture("kept"))] {
        // Four measured calls, and before a second four, four profiled ones.
        for (repetitions, total) in [(1, 40), (2, 120)] {
            let run = |flags: &[&str]| {
                benchmark(program.compile())
                    .args(["--dispatch_statistics", "--enable_output_processing"])
                    .arg(format!("--benchmark_repetitions={repetitions}"))
                    .args(flags)
                    .run()
            };
            let line = format!("3xi32={total} {total} {total}");
            assert_prints(
                &run(&["--function=in_place", "--input=3xi32=0", "--input=&3xi32"]),
                &line,
            );
            let list = run(&["--function=retained"]);
            assert_prints(
                list.stderr_has("result[0]: vm.list\nchild_list[0]: "),
                &line,
            );
        }
    }
}

#[test]
fn results_follow_the_table_on_stdout_and_leave_other_formats_alone() {
    let run = sum().arg("--enable_output_processing").run();
    assert!(
        run.success().stdout.ends_with("\nresult[0]: i32=3\n"),
        "{run}"
    );
    assert!(!sum().run().success().stdout.contains("result[0]"));
    for format in ["--benchmark_format=json", "--benchmark_format=csv"] {
        let run = sum()
            .args([format, "--output=-", "--expected_output=3"])
            .run();
        assert_prints(run.stderr_has("[SUCCESS]"), "i32=3");
        assert!(
            !run.stdout.contains("i32=3") && !run.stdout.contains("SUCCESS"),
            "{run}"
        );
    }
}

#[test]
fn an_expectation_is_always_checked() {
    for flags in [
        &[][..],
        &["--enable_output_processing=false"],
        &["--output=-"],
        &["--benchmark_dry_run"],
    ] {
        sum()
            .arg("--expected_output=4")
            .args(flags)
            .run()
            .code(1)
            .stdout_has("[FAILED] result[0]");
    }
    for (expected, words) in [
        ("3x2xf32=1", "metadata is 2x3xf32"),
        ("2x3xi32=1", "metadata is 2x3xf32"),
        ("2x3xf32=1 1 1 1 1 nan", "index 5"),
    ] {
        let run = echo("floats").args([
            "--input=2x3xf32=1",
            &format!("--expected_output={expected}"),
        ]);
        run.run()
            .code(1)
            .stderr_has("[FAILED] result[0]")
            .stderr_has(words);
    }
}

#[test]
fn an_expectation_that_cannot_be_checked_is_an_error() {
    let several = four_times(fixture("no_inputs").compile()).arg("--expected_output=4xf32=1");
    assert_refused(&several.run(), 1, &["requires one function"]);
    for flag in ["--benchmark_filter=nothing", "--expected_output=3"] {
        assert_refused(&sum().args(["--expected_output=3", flag]).run(), 1, &[]);
    }
}

#[test]
fn each_tolerance_flag_moves_the_verdict() {
    for (function, tensor, near, flag, by_default) in [
        (
            "floats",
            "2x3xf32",
            "1.01",
            "--expected_f32_threshold=0.02",
            1,
        ),
        ("floats", "2x3xf32", "1.01", "--expected_rtol=0.02", 1),
        ("floats", "2x3xf32", "1.00001", "--equality_mode=exact", 0),
        (
            "halves",
            "2xf16",
            "1.01",
            "--expected_f16_threshold=0.02",
            1,
        ),
        (
            "brains",
            "2xbf16",
            "1.1",
            "--expected_bf16_threshold=0.2",
            1,
        ),
        (
            "anything",
            "2xf64",
            "1.01",
            "--expected_f64_threshold=0.02",
            1,
        ),
    ] {
        let base = || {
            echo(function).args([
                format!("--input={tensor}=1"),
                format!("--expected_output={tensor}={near}"),
            ])
        };
        base().run().code(by_default);
        base().arg(flag).run().code(1 - by_default);
    }
}

#[test]
fn numpy_reads_the_saved_results() {
    let folder = tempfile::tempdir().unwrap();
    let run = benchmark(fixture("echo").compile()).args([
        "--function=pair",
        "--input=1x2xi64=3 4",
        "--input=1x2xi64=5 -6",
    ]);
    run.args(["--output=@both.npy", "--output=+both.npy"])
        .current_dir(&folder)
        .run()
        .success();
    let load = "import numpy; file = open('both.npy', 'rb'); print(*(numpy.load(file).tolist() for _ in 'ab'), end='')";
    python(load)
        .current_dir(&folder)
        .run()
        .stdout_is("[[3, 4]] [[5, -6]]");
}

#[test]
fn a_result_that_cannot_be_saved_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let run = echo("ints").args(["--input=2xi32=1", "--output=@absent/a.npy"]);
    assert_refused(&run.current_dir(&folder).run(), 1, &["a.npy"]);
}
