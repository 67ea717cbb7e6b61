//! What a person at a terminal sees, and a script does not.

use halmark_tests::{Finished, Invocation, fixture};

use crate::support::*;

/// Runs `call` on a terminal, after the shell's `redirection`. The screen comes back as stdout.
fn on_terminal(call: Invocation, redirection: &str) -> Finished {
    python("import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))")
        .args([
            "sh",
            "-c",
            &format!("stty rows 40 cols 120; exec \"$@\" {redirection}"),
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
    let is_in_ms = |run: Finished| run.success().stdout_has("calls=1").stdout.contains(" ms ");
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
