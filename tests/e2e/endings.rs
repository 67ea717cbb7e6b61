//! Runs that crash, are interrupted or cannot deliver their report.

use std::fs;
use std::path::Path;
use std::thread::sleep;
use std::time::Duration;

use halmark_tests::{Finished, Invocation, fixture};

use crate::support::*;

const OLD_REPORT: (&str, &str) = ("out.json", "the old report");

#[track_caller]
fn assert_only_the_old_report(folder: &Path) {
    assert_eq!(
        fs::read_to_string(folder.join(OLD_REPORT.0)).unwrap(),
        OLD_REPORT.1
    );
    let files = Vec::from_iter(fs::read_dir(folder).unwrap());
    assert_eq!(files.len(), 1, "{files:?}");
}

fn lookup(module: &Path, ids: &str) -> Invocation {
    four_times(module).args(["--input=8xf32=1", &format!("--input=4xi64={ids}")])
}

/// Sends `signal` once the first of two benchmarks has finished.
fn signal_midway(signal: &str, folder: &Path) -> Finished {
    let running = four_times(fixture("quick_then_slow").compile())
        .args(["--benchmark_min_time=100000x", "--benchmark_out=out.json"])
        .current_dir(folder)
        .spawn();
    let has_begun = (0..6000).any(|_| {
        sleep(Duration::from_millis(20));
        running.stdout().contains("BM_quick")
    });
    assert!(has_begun, "{}", running.wait());
    let kill = format!("kill -s {signal} {}", running.id());
    Invocation::new("sh").args(["-c", &kill]).run().success();
    running.wait()
}

#[test]
fn an_index_out_of_range_names_the_dispatch_and_the_likely_cause() {
    let folder = folder_with(&[OLD_REPORT]);
    for program in [fixture("lookup"), asynchronous(fixture("lookup"))] {
        let module = program.compile();
        lookup(&module, "0 7 3 1").run().success();
        for device in ["--device=local-sync", "--device=local-task"] {
            for ids in ["0 1 1000000000000000 2", "-1000000000000000"] {
                let run = lookup(&module, ids).args([device, "--benchmark_out=out.json"]);
                assert_refused(
                    &run.current_dir(&folder).run(),
                    1,
                    &["lookup_dispatch_0", "SIGSEGV", "out of range"],
                );
            }
        }
    }
    assert_only_the_old_report(folder.path());
}

#[cfg(target_arch = "x86_64")]
#[test]
fn every_kind_of_crash_names_the_dispatch() {
    let module = fs::read(fixture("lookup").compile()).unwrap();
    // The kernel is the first function, and opens with `push rbp; mov rbp, rsp`.
    let kernel = module
        .windows(4)
        .position(|it| it == b"\x55\x48\x89\xe5")
        .unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("broken.vmfb");
    for (signal, code) in [
        // ud2
        ("SIGILL", &b"\x0f\x0b"[..]),
        // xor ecx, ecx; div ecx
        ("SIGFPE", b"\x31\xc9\xf7\xf1"),
        // mov rbp, 1 << 62; mov eax, [rbp]
        ("SIGBUS", b"\x48\xbd\0\0\0\0\0\0\0\x40\x8b\x45\0"),
    ] {
        let mut broken = module.clone();
        broken[kernel..][..code.len()].copy_from_slice(code);
        fs::write(&path, broken).unwrap();
        for device in ["--device=local-sync", "--device=local-task"] {
            assert_refused(
                &lookup(&path, "0").arg(device).run(),
                1,
                &["lookup_dispatch_0", signal],
            );
        }
    }
}

#[test]
fn an_interrupt_leaves_a_report_of_what_had_finished() {
    for signal in ["INT", "TERM"] {
        let folder = folder_with(&[OLD_REPORT]);
        signal_midway(signal, folder.path())
            .code(130)
            .stderr_has("interrupted");
        let rows = report_rows(folder.path().join("out.json"));
        assert_eq!(names(&rows), ["BM_quick/process_time/real_time"]);
        assert_eq!(rows[0]["iterations"], 100_000);
    }
}

#[test]
fn the_old_report_outlives_a_kill() {
    let folder = folder_with(&[OLD_REPORT]);
    assert_eq!(signal_midway("KILL", folder.path()).status.code(), None);
    assert_only_the_old_report(folder.path());
}

#[test]
fn the_old_report_outlives_a_run_that_cannot_start() {
    let folder = folder_with(&[OLD_REPORT]);
    for flag in [
        "--function=absent",
        "--input=1",
        "--device=abacus",
        "--module=absent.vmfb",
    ] {
        matmul()
            .args([flag, "--benchmark_out=out.json"])
            .current_dir(&folder)
            .run()
            .code(1);
        assert_only_the_old_report(folder.path());
    }
}

#[test]
fn a_report_with_no_place_to_go_stops_the_run_before_it_measures() {
    let folder = tempfile::tempdir().unwrap();
    for path in [
        folder.path().join("absent/out.json"),
        folder.path().to_owned(),
    ] {
        let run = sum().path_arg("--benchmark_out=", &path).run();
        assert_refused(run.stdout_is(""), 1, &[path.to_str().unwrap()]);
    }
}

#[test]
fn a_full_device_is_an_error() {
    for format in ["json", "csv", "console"] {
        let run = sum().args([
            "--benchmark_out=/dev/full",
            "--benchmark_out_format",
            format,
        ]);
        assert_refused(&run.run(), 1, &["/dev/full", "No space"]);
        let call = sum().args(["--benchmark_format", format]);
        let shell = Invocation::new("sh").args(["-c", "exec \"$@\" >/dev/full", "sh"]);
        assert_refused(&shell.args(call.words()).run(), 1, &["No space"]);
    }
}

#[test]
fn a_report_can_go_to_stdout_or_a_pipe() {
    let call = || sum().arg("--benchmark_out=/dev/stdout");
    let piped = Invocation::new("sh").args(["-c", "\"$@\" | cat", "sh"]);
    for run in [call().run(), piped.args(call().words()).run()] {
        let (table, report) = run.success().stdout.split_at(run.stdout.find('{').unwrap());
        assert!(table.contains(MAIN_ROW), "{run}");
        let report: serde_json::Value = serde_json::from_str(report).unwrap();
        assert_eq!(report["benchmarks"][0]["name"], MAIN_ROW);
    }

    let folder = tempfile::tempdir().unwrap();
    let fifo = folder.path().join("fifo");
    Invocation::new("mkfifo").arg(&fifo).run().success();
    let reader = Invocation::new("cat").arg(&fifo).spawn();
    sum().path_arg("--benchmark_out=", &fifo).run().success();
    assert_eq!(names(&reader.wait().rows()), [MAIN_ROW]);
    assert!(!fifo.is_file());
}

#[test]
fn a_closed_stdout_is_an_error_that_spares_the_report_file() {
    let script = "import os, subprocess, sys
reader, writer = os.pipe()
os.close(reader)
sys.exit(subprocess.call(sys.argv[1:], stdout=writer))";
    for format in ["console", "json", "csv"] {
        let folder = tempfile::tempdir().unwrap();
        let call = sum().args(["--benchmark_out=out.json", "--benchmark_format", format]);
        let run = python(script).args(call.words()).current_dir(&folder).run();
        assert!(!run.code(1).stderr.contains("panicked"), "{run}");
        assert_eq!(
            names(&report_rows(folder.path().join("out.json"))),
            [MAIN_ROW]
        );
    }
}
