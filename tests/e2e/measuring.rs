//! What a benchmark does so that its times can be trusted.

use halmark_tests::fixture;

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
