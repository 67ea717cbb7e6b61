//! What a person at a terminal sees, and a script does not.

use halmark_tests::{Finished, Invocation, fixture};

use crate::support::*;

/// Runs `call` on a terminal, after the shell's `redirection`. The screen comes back as stdout.
fn on_terminal(call: Invocation, redirection: &str) -> Finished {
    python("import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))")
        .args([
            "sh",
            "-c",
            &format!("stty rows 40 cols 80; exec \"$@\" {redirection}"),
            "sh",
        ])
        .args(call.words())
        .env("TERM", "xterm")
        .run()
}

#[test]
fn only_a_terminal_gets_a_unit_that_suits_small_kernels() {
    let small = || {
        four_times(fixture("counter").compile()).args([
            "--input=4xi32=0",
            "--dispatch_statistics",
            "--device=local-sync",
            "--benchmark_color=false",
        ])
    };
    let is_in_ms = |run: Finished| {
        run.success()
            .stdout_has("elementwise")
            .stdout
            .contains(" ms ")
    };
    assert!(!is_in_ms(on_terminal(small(), "")));
    assert!(is_in_ms(small().run()));
    for flag in ["--time_unit=ms", "--benchmark_time_unit=ms"] {
        assert!(is_in_ms(on_terminal(small().arg(flag), "")));
    }

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.json");
    on_terminal(small().path_arg("--benchmark_out=", &path), "").success();
    assert!(
        report_rows(&path)
            .iter()
            .all(|row| row["time_unit"] == "ms")
    );
}

#[test]
fn only_a_terminal_gets_progress() {
    let long = || {
        sum().args([
            "--benchmark_min_time=0.3s",
            "--benchmark_repetitions=10",
            "--benchmark_format=json",
        ])
    };
    on_terminal(long(), ">/dev/null")
        .success()
        .stdout_has("BM_main");
    // A noisy machine draws notes, which are whole lines.
    let piped = long().run();
    let is_note = |line: &str| line.starts_with("note: BM_main") && !line.contains(['\r', '\x1b']);
    assert!(steady_stderr(piped.success()).all(is_note), "{piped}");
}

#[test]
fn every_report_fits_the_terminal_and_a_pipe_keeps_whole_names() {
    let module = fixture("matmul").compile();
    let lines = [
        "demo",
        "demo --explain",
        "--module=M --input=auto --isolate --benchmark_repetitions=2",
        "compare --baseline=M --candidate=M --input=auto --budget=0.1s --fail_on=outputs",
    ];
    for line in lines {
        let words = line
            .split(' ')
            .map(|it| it.replace("=M", &format!("={}", module.display())));
        let call = halmark_tests::halmark().args(words);
        let run = on_terminal(
            Invocation::new("env")
                .args(["NO_COLOR=1", "BENCHMARK_MIN_TIME=2x"])
                .args(call.words()),
            "2>/dev/null",
        );
        run.success().stdout_has("matmul");
        assert!(
            run.stdout
                .lines()
                .all(|it| it.trim_end().chars().count() <= 80),
            "{run}"
        );
        assert_eq!(
            run.stdout.contains("Peak arithmetic"),
            line.starts_with("demo")
        );
    }
    let piped = halmark_tests::halmark()
        .args(["demo", "--benchmark_min_time=2x"])
        .run();
    assert!(
        !piped
            .success()
            .stdout_has("BM_main/main_dispatch_4_matmul")
            .stdout
            .contains("Peak")
    );
}
