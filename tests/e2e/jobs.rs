//! `--print_job`, and `halmark job` with its JSON lines.

use std::fs::{self, File};
use std::path::Path;

use halmark_tests::{Finished, Invocation, fixture, halmark, workspace};
use serde_json::{Value, json};

use crate::support::*;

/// Runs a job from standard input.
fn run_job(text: &str, folder: &Path) -> Finished {
    let jobs = folder_with(&[("job", text)]);
    let stdin = File::open(jobs.path().join("job")).unwrap();
    halmark()
        .args(["job", "-"])
        .stdin(stdin)
        .current_dir(folder)
        .with_vulkan()
        .run()
}

fn as_job(command: Invocation) -> Finished {
    let printed = command.arg("--print_job").run();
    run_job(&printed.success().stdout, Path::new("."))
}

/// The values of the lines that have `key`.
fn lines(run: &Finished, key: &str) -> Vec<Value> {
    let lines = run
        .stdout
        .lines()
        .map(|it| serde_json::from_str::<Value>(it).unwrap());
    lines.filter_map(|line| line.get(key).cloned()).collect()
}

/// The value of the last line, which must have `key`.
#[track_caller]
fn last(run: &Finished, key: &str) -> Value {
    let line: Value = serde_json::from_str(run.stdout.lines().last().unwrap()).unwrap();
    line.get(key)
        .unwrap_or_else(|| panic!("no {key} at the end\n{run}"))
        .clone()
}

#[test]
fn a_printed_job_gives_its_commands_report_with_progress_and_warnings() {
    let command = || matmul().args(["--dispatch_statistics", "--batch_concurrency=2"]);
    let (direct, job) = (command().run().success().json(), as_job(command()));
    let result = last(job.success(), "result");
    assert_eq!(result["context"]["halmark"], direct["context"]["halmark"]);
    let [mut ours, mut theirs] =
        [&result, &direct].map(|it| names(it["benchmarks"].as_array().unwrap()));
    ours.sort();
    theirs.sort();
    assert_eq!((ours.len(), &ours), (3, &theirs));
    assert!(
        lines(&job, "progress")[0]
            .as_str()
            .unwrap()
            .contains("BM_main")
    );
    assert!(
        lines(&job, "warning")[0]
            .as_str()
            .unwrap()
            .contains("--batch_concurrency")
    );

    let demo = as_job(halmark().args(["demo", "--benchmark_min_time=1x"]));
    assert_eq!(
        last(demo.success(), "result")["benchmarks"][0]["name"],
        MAIN_ROW
    );
}

#[test]
fn printing_a_job_touches_no_file_and_still_refuses_bad_flags() {
    let folder = tempfile::tempdir().unwrap();
    let print = |line: &str| {
        halmark()
            .args(line.split(' '))
            .arg("--print_job")
            .current_dir(&folder)
            .run()
    };
    for line in [
        "--module=absent.vmfb --benchmark_out=out --report=page",
        "run --module=absent.vmfb --output=@out",
        "explain --module=absent.onnx --report=page --overlay=times",
        "compare --baseline=a --candidate=b --report=page",
        "tune --module=absent.toml --tuning_cache=cache",
        "db record --module=absent.vmfb --database_path=db",
    ] {
        assert_eq!(print(line).success().json()["version"], 1);
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
    assert_refused(
        &print("compare --baseline=a --candidate=b --budget=x"),
        2,
        &["--budget"],
    );
    assert_refused(
        &print("run --module=a --expected_rtol=nan"),
        2,
        &["--expected_rtol"],
    );
}

#[test]
fn the_kept_jobs_of_version_1_run() {
    let kept = workspace::root().join("tests/formats");
    let folder = tempfile::tempdir().unwrap();
    for name in ["pipeline.toml", "ops.wgsl"] {
        fs::copy(
            kept.join("manifest-v1").join(name),
            folder.path().join(name),
        )
        .unwrap();
    }
    let result = |name: &str| {
        let text = fs::read_to_string(kept.join(format!("job-v1/{name}.json"))).unwrap();
        last(&run_job(&text, folder.path()), "result")
    };
    assert_eq!(result("benchmark")["benchmarks"][0]["iterations"], 2);
    assert_eq!(
        report_rows(folder.path().join("report.json"))[0]["time_unit"],
        "us"
    );
    assert!(
        result("run")["outputs"][0]
            .as_str()
            .unwrap()
            .starts_with("8xf32=")
    );
    assert_eq!(result("compare")["outputs_differ"], false);
    assert!(result("explain")["kernels"][0]["time_ns"].is_number());
    assert_eq!(result("tune")["kernels"][0]["name"], "scale");
    assert!(number(&result("record"), "added") > 0.0);
}

#[test]
fn a_malformed_job_is_refused_with_the_name_of_the_field() {
    let with = |more: Value| {
        let mut job = json!({"version": 1, "command": "benchmark", "module": ["absent.vmfb"]});
        job.as_object_mut()
            .unwrap()
            .extend(more.as_object().unwrap().clone());
        job.to_string()
    };
    for (text, words) in [
        (with(json!({"version": 2})), "newer halmark"),
        (with(json!({"version": "1"})), "`version`"),
        (with(json!({"command": "bench"})), "`command`"),
        (with(json!({"modules": []})), "`modules`"),
        (with(json!({"module": []})), "--module"),
        (
            with(json!({"call": {"input": ["1", 2]}})),
            "`call.input[1]`",
        ),
        (with(json!({"call": {"inputs": []}})), "`inputs`"),
        (
            with(json!({"measure": {"batch_size": -1}})),
            "`measure.batch_size`",
        ),
        (
            with(json!({"measure": {"benchmark_min_time": "long"}})),
            "benchmark_min_time",
        ),
        (
            with(json!({"devices": {"gpu_timeout": "soon"}})),
            "gpu_timeout",
        ),
        ("{\n\"version\": 1,,".into(), "line 2"),
        (String::new(), "--print_job"),
    ] {
        let error = last(run_job(&text, Path::new(".")).code(2), "error");
        assert_eq!(error["kind"], "invalid_job");
        assert!(
            error["message"].as_str().unwrap().contains(words),
            "{error}"
        );
    }
    #[cfg(unix)]
    assert_refused(&halmark().args(["job", "/dev/zero"]).run(), 2, &["64 MiB"]);
}

#[test]
fn an_error_has_its_kind_and_follows_what_had_finished() {
    let run = || halmark().arg("run").module(fixture("scalar").compile());
    let add = || run().args(["--input=1", "--input=2"]);
    for (command, kind) in [
        (benchmark(example("ascend/op_summary.csv")), "module"),
        (run().arg("--function=absent"), "request"),
        (add().arg("--device=absent"), "device"),
        (sum().arg("--benchmark_out=absent/report"), "file"),
    ] {
        assert_eq!(last(as_job(command).code(1), "error")["kind"], kind);
    }
    let wrong = as_job(add().arg("--expected_output=4"));
    assert_eq!(last(wrong.code(1), "error")["kind"], "wrong_result");
    assert_eq!(lines(&wrong, "partial"), [json!({"outputs": ["i32=3"]})]);
}
