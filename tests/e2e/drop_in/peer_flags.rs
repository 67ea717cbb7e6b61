//! Every flag of the real `iree-benchmark-module` has a known fate.

use std::collections::BTreeSet;
use std::fs;

use halmark_tests::{Tool, halmark, workspace};

use crate::support::*;

/// The words of `text` that look like flags.
fn flags_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_ascii_alphanumeric() && it != '_' && it != '-')
        .filter(|word| word.len() > 2 && word.starts_with("--") && !word.ends_with(['_', '-']))
        // Those are the compiler's.
        .filter(|word| !word.starts_with("--iree-"))
}

#[test]
fn each_is_known_and_documented() {
    let help = Tool::BenchmarkModule.invoke().arg("--help").run();
    let flags = BTreeSet::from_iter(flags_in(&help.stdout));
    assert!(
        flags.len() > 90 && flags.contains("--benchmark_dry_run"),
        "{help}"
    );

    let page = fs::read_to_string(workspace::root().join("docs/flags.md")).unwrap();
    let documented = BTreeSet::from_iter(flags_in(&page));
    let undocumented = Vec::from_iter(flags.difference(&documented));
    let is_unknown = |flag: &&&str| {
        let stderr = halmark().arg(format!("{flag}=1")).run().stderr;
        ["unknown flag", "did you mean", "unexpected argument"]
            .iter()
            .any(|it| stderr.contains(it))
    };
    let unknown = Vec::from_iter(flags.iter().filter(is_unknown));
    assert!(
        unknown.is_empty() && undocumented.is_empty(),
        "unknown: {unknown:?}\nundocumented: {undocumented:?}"
    );
}

#[test]
fn one_that_changes_nothing_here_warns() {
    for (flag, value) in [
        ("--cuda_use_streams", "false"),
        ("--hip_tracing", "1"),
        ("--vulkan_debug_verbosity", "4"),
    ] {
        let run = sum().arg(format!("{flag}={value}")).run();
        run.success()
            .stdout_has(MAIN_ROW)
            .stderr_has(&format!("warning: {flag} has no effect"));
    }
}

#[test]
fn one_whose_work_would_be_lost_is_refused() {
    for (flag, value) in [
        ("--vulkan_libvulkan_search_path", "0"),
        ("--device_capture_tool", "renderdoc"),
        ("--device_profiling_output", "a.ireeprof"),
    ] {
        let run = sum().arg(format!("{flag}={value}")).run();
        assert_refused(run.stdout_is(""), 2, &[&format!("{flag} is not supported")]);
    }
}
