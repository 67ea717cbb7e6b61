//! What a benchmark does so that its times can be trusted.

use halmark_tests::{Invocation, fixture, halmark};

use crate::support::*;

#[cfg(target_os = "linux")]
#[test]
fn every_row_says_whether_it_was_disturbed_and_stderr_agrees() {
    let run = matmul()
        .args(["--dispatch_statistics", "--benchmark_repetitions=2"])
        .run();
    let marks = Vec::from_iter(
        run.success()
            .rows()
            .iter()
            .map(|row| row["disturbed"].as_bool().unwrap()),
    );
    let is_told = run.stderr.contains("warning: BM_main was disturbed");
    assert_eq!(marks.contains(&true), is_told, "{run}");
}

#[test]
fn the_terminal_is_not_told_of_aslr() {
    let run = four_times(fixture("no_inputs").compile()).run();
    assert!(!run.success().stderr_has("Run on").stderr.contains("ASLR"));
}

/// A call of `decode` returns a score for each token so far, and then adds a token.
fn decode(command: Invocation) -> Invocation {
    command
        .module(fixture("verdicts/kv").compile())
        .args(["--function=decode", "--input=256xf32=1"])
}

const PREFILL: [&str; 2] = ["--setup=prefill", "--setup_input=3x256xf32=2"];

#[test]
fn every_pass_and_a_single_run_start_from_the_setup() {
    let flags = "--benchmark_min_time=2x --benchmark_repetitions=3 --benchmark_min_warmup_time=1ms \
                 --dispatch_statistics --benchmark_format=json --enable_output_processing";
    let run = decode(halmark())
        .args(PREFILL)
        .args(flags.split_whitespace())
        .run();
    assert_prints(&run, "4xf32=512 512 512 128");
    let settings = &run.json()["context"]["halmark"]["settings"];
    assert_eq!(
        [&settings["setup"], &settings["setup_input"]],
        ["prefill", "3x256xf32=2"]
    );
    assert!(
        names(&dispatch_rows(&run))
            .iter()
            .all(|it| !it.contains("prefill"))
    );

    let run = decode(halmark().arg("run")).args(PREFILL).run();
    run.success().stdout_has("3xf32=512 512 512");
}

#[test]
fn mistakes_are_named() {
    for (flags, status, words) in [
        ("--setup=prefil", 1, "prefill"),
        ("--setup=prefill", 1, "--setup_input"),
        ("--setup_input=1", 2, "name it with --setup"),
        ("--cold_cache --batch_size=2", 2, "leave out --batch_size"),
        ("--precision=1", 2, "below 100%"),
        ("--precision=0", 2, "error: --precision must"),
        ("--precision=nan", 2, "below 100%"),
        ("--precision=fine", 2, "such as 2%"),
        (
            "--benchmark_max_time=1ms --benchmark_min_time=1s",
            2,
            "far above",
        ),
        (
            "--same_call_statistics --print_device_statistics",
            2,
            "combined",
        ),
    ] {
        assert_refused(
            &decode(halmark()).args(flags.split(' ')).run(),
            status,
            &[words],
        );
    }
    let tune = halmark().arg("tune").module(example("add.wgsl"));
    assert_refused(&tune.arg("--setup=add").run(), 2, &["no --setup"]);
}

#[test]
fn same_call_rows_never_exceed_the_call_although_calls_grow() {
    let folder = folder_with(&[]);
    for flag in ["--same_call_statistics", "--report=page.html"] {
        let flags = [
            "--benchmark_min_time=1000x",
            "--benchmark_format=json",
            flag,
        ];
        let run = decode(halmark()).args(flags).current_dir(&folder).run();
        let share = |row| number(row, "end_to_end_share");
        let sum: f64 = dispatch_rows(&run).iter().map(share).sum();
        assert!(sum > 0.0 && sum <= 1.001, "{run}");
    }
}

#[test]
fn a_precision_ends_one_way_or_the_other_and_says_which() {
    let run = matmul()
        .args(["--precision=20%", "--benchmark_max_time=300ms"])
        .run();
    let row = run.success().row(MAIN_ROW);
    match row["precision_reached"].as_bool().unwrap() {
        true => assert!(number(&row, "precision") <= 0.2 && run.stderr.contains("reached its")),
        false => _ = run.stderr_has("the time was up"),
    }
}

#[test]
fn a_cold_cache_changes_no_result_and_adds_no_row() {
    let shader = benchmark(example("add.wgsl")).with_vulkan().args([
        "--workgroups=4",
        "--input=256xf32=1",
        "--input=256xf32=2",
        "--input=256xf32",
        "--expected_output=256xf32=3",
    ]);
    for (command, expected) in [
        (matmul(), 3.0),
        (matmul().arg("--device=local-sync"), 3.0),
        (shader, 1.0),
    ] {
        let flags = [
            "--cold_cache",
            "--dispatch_statistics",
            "--benchmark_min_time=2x",
        ];
        let run = command.args(flags).run();
        let calls = Vec::from_iter(dispatch_rows(&run).iter().map(|row| number(row, "calls")));
        assert_eq!(calls.iter().sum::<f64>(), expected, "{run}");
        assert_eq!(
            run.json()["context"]["halmark"]["settings"]["cold_cache"],
            "true"
        );
    }
}
