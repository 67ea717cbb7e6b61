//! Runs that crash, are interrupted or cannot deliver their report.

use std::fs;
use std::path::Path;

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
fn signal_midway(name: &str, folder: &Path) -> Finished {
    let running = four_times(fixture("quick_then_slow").compile())
        .args(["--benchmark_min_time=100000x", "--benchmark_out=out.json"])
        .current_dir(folder)
        .spawn();
    let has_begun = eventually(|| running.stdout().contains("BM_quick"));
    assert!(has_begun, "{}", running.wait());
    signal(&running, name);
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
    assert_eq!(
        report_rows(folder.path().join("out.json"))[0]["error_occurred"],
        true
    );
}

/// `fine` returns, and `wrong` runs `body` on a value that the compiler does not know.
fn fine_then(body: &str) -> std::path::PathBuf {
    halmark_tests::compile_text(&format!(
        "func.func @fine() -> tensor<4xf32> {{
           %x = util.unfoldable_constant dense<1.0> : tensor<4xf32>
           %y = arith.addf %x, %x : tensor<4xf32>
           return %y : tensor<4xf32>
         }}
         func.func @wrong() -> tensor<i64> {{ {body} }}"
    ))
}

const CRASH: &str = "%table = util.unfoldable_constant dense<[1, 2]> : tensor<2xi64>
    %far = util.unfoldable_constant dense<1000000000000000> : tensor<i64>
    %y = linalg.generic {indexing_maps = [affine_map<() -> ()>], iterator_types = []} outs(%far : tensor<i64>) {
    ^bb0(%id: i64):
      %at = arith.index_cast %id : i64 to index
      %found = tensor.extract %table[%at] : tensor<2xi64>
      linalg.yield %found : i64
    } -> tensor<i64>
    return %y : tensor<i64>";

const SPIN: &str = "%one = util.unfoldable_constant 1 : i64
    cf.br ^again(%one : i64)
  ^again(%x: i64):
    %next = arith.muli %x, %one : i64
    %goes_on = arith.cmpi eq, %next, %one : i64
    cf.cond_br %goes_on, ^again(%next : i64), ^done
  ^done:
    %y = tensor.from_elements %next : tensor<i64>
    return %y : tensor<i64>";

#[track_caller]
fn assert_fine_then_an_error(rows: &[serde_json::Value], words: &str) {
    assert_eq!(
        names(rows),
        ["fine", "wrong"].map(|it| format!("BM_{it}/process_time/real_time"))
    );
    assert_eq!(rows[0]["iterations"], 4);
    assert!(
        rows[1]["error_message"].as_str().unwrap().contains(words),
        "{rows:?}"
    );
}

#[test]
fn a_crash_leaves_the_finished_rows_and_an_error_row_in_every_report() {
    let folder = folder_with(&[OLD_REPORT]);
    let flags = ["--benchmark_out=out.json", "--benchmark_format=json"];
    let run = four_times(fine_then(CRASH))
        .args(flags)
        .current_dir(&folder)
        .run();
    assert_fine_then_an_error(&run.code(1).rows(), "SIGSEGV");
    assert_fine_then_an_error(
        &report_rows(folder.path().join("out.json")),
        "wrong_dispatch_0",
    );
    let run = four_times(fine_then(CRASH))
        .arg("--report=page.html")
        .current_dir(&folder)
        .run();
    run.code(1)
        .stdout_has("BM_fine")
        .stdout_has("ERROR OCCURRED");
    assert!(
        fs::read_to_string(folder.path().join("page.html"))
            .unwrap()
            .contains("SIGSEGV")
    );
}

#[test]
fn a_crash_keeps_the_functions_that_were_recorded() {
    let folder = tempfile::tempdir().unwrap();
    let record = halmark_tests::halmark().args([
        "db",
        "record",
        "--benchmark_min_time=2x",
        "--database_path=db",
    ]);
    record
        .module(fine_then(CRASH))
        .current_dir(&folder)
        .run()
        .code(1)
        .stderr_has("SIGSEGV");
    assert!(folder.path().join("db/halmark-db.json").exists());
}

#[test]
fn a_hang_after_some_calls_keeps_their_repetitions() {
    let module = halmark_tests::compile_text(
        "util.global private mutable @calls = 0 : i32
         util.func public @main() -> i32 {
           %one = arith.constant 1 : i32
           %two = arith.constant 2 : i32
           cf.br ^again
         ^again:
           %calls = util.global.load @calls : i32
           %hangs = arith.cmpi eq, %calls, %two : i32
           cf.cond_br %hangs, ^again, ^done
         ^done:
           %next = arith.addi %calls, %one : i32
           util.global.store %next, @calls : i32
           util.return %next : i32
         }",
    );
    let hanging =
        || benchmark(&module).args(["--benchmark_min_time=1x", "--benchmark_repetitions=4"]);
    let running = hanging().spawn();
    assert!(eventually(|| is_spinning(&running)));
    signal(&running, "INT");
    for (run, status) in [
        (running.wait(), 130),
        (hanging().arg("--benchmark_max_time=1s").run(), 1),
    ] {
        let failed = Vec::from_iter(
            run.code(status)
                .rows()
                .iter()
                .map(|it| it["error_occurred"] == true),
        );
        assert_eq!(failed, [false, false, true]);
    }
}

/// Only an endless call takes a second of the processor, which is 100 ticks.
fn is_spinning(running: &halmark_tests::Running) -> bool {
    let state = fs::read_to_string(format!("/proc/{}/stat", running.id())).unwrap();
    state.split(' ').nth(13).unwrap().parse::<u64>().unwrap() > 100
}

#[test]
fn a_call_that_never_ends_yields_to_a_signal_and_to_its_time_limit() {
    let (folder, module) = (folder_with(&[OLD_REPORT]), fine_then(SPIN));
    let running = four_times(&module)
        .arg("--benchmark_out=out.json")
        .current_dir(&folder)
        .spawn();
    assert!(eventually(|| is_spinning(&running)));
    signal(&running, "TERM");
    running
        .wait()
        .code(130)
        .stderr_has("stopping; a call of `wrong`");
    assert_fine_then_an_error(&report_rows(folder.path().join("out.json")), "did not end");

    let compare = halmark_tests::halmark().args(["compare", "--function=wrong", "--budget=1s"]);
    let run = compare
        .path_arg("--baseline=", &module)
        .path_arg("--candidate=", &module)
        .run();
    assert_refused(&run, 1, &["a call of `wrong` did not end", "--budget"]);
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
