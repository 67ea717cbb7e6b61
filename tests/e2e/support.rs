//! Programs and invocations that several topics share.

use std::fs;
use std::path::{Path, PathBuf};

use halmark_tests::{Finished, Fixture, Invocation, fixture, halmark};
use serde_json::Value;

pub(crate) const MAIN_ROW: &str = "BM_main/process_time/real_time";
pub(crate) const MATMUL_INPUTS: [&str; 3] = [
    "--input=64x64xf32=1",
    "--input=64x64xf32=1",
    "--input=64x32xf32=1",
];

pub(crate) fn asynchronous(program: Fixture) -> Fixture {
    program.flag("--iree-execution-model=async-external")
}

/// Four iterations, reported on the console.
pub(crate) fn four_times(module: impl AsRef<Path>) -> Invocation {
    halmark()
        .module(module)
        .args(["--benchmark_min_time=4x", "--task_topology_group_count=2"])
}

/// Four iterations, reported as JSON.
pub(crate) fn benchmark(module: impl AsRef<Path>) -> Invocation {
    four_times(module).arg("--benchmark_format=json")
}

pub(crate) fn matmul() -> Invocation {
    benchmark(fixture("matmul").compile()).args(MATMUL_INPUTS)
}

/// The module that the compiler generates to benchmark a program's one dispatch.
pub(crate) fn dispatch_benchmark() -> PathBuf {
    let folder = tempfile::tempdir().unwrap();
    let program = Fixture::from_text(
        "func.func @negate(%x: tensor<64xf32>) -> tensor<64xf32> {
           %y = arith.negf %x : tensor<64xf32>
           return %y : tensor<64xf32>
         }",
    );
    let dump = format!(
        "--iree-hal-dump-executable-benchmarks-to={}",
        folder.path().display()
    );
    program.flag(&dump).compile();
    let source = fs::read_dir(&folder)
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    Fixture::from_file(&source).unwrap().compile()
}

pub(crate) fn dispatch_rows(run: &Finished) -> Vec<Value> {
    run.success()
        .rows()
        .into_iter()
        .filter(|row| row.get("calls").is_some())
        .collect()
}

pub(crate) fn number(row: &Value, key: &str) -> f64 {
    row[key]
        .as_f64()
        .unwrap_or_else(|| panic!("no number {key} in {row}"))
}

pub(crate) fn names(rows: &[Value]) -> Vec<&str> {
    rows.iter()
        .map(|row| row["name"].as_str().unwrap())
        .collect()
}

pub(crate) fn example(name: &str) -> PathBuf {
    halmark_tests::workspace::root()
        .join("docs/examples")
        .join(name)
}

/// A folder that holds the given files, and goes when it is dropped.
pub(crate) fn folder_with(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, contents) in files {
        fs::write(folder.path().join(name), contents).unwrap();
    }
    folder
}

/// Four iterations of a program that needs no device, reported on the console.
pub(crate) fn sum() -> Invocation {
    four_times(fixture("scalar").compile()).args(["--input=1", "--input=2"])
}

/// One call of an export that returns its argument, which is printed on stderr.
pub(crate) fn echo(function: &str) -> Invocation {
    benchmark(fixture("echo").compile()).args([
        &format!("--function={function}"),
        "--benchmark_min_time=1x",
        "--enable_output_processing",
    ])
}

/// Runs `script` in the Python that has IREE's bindings and NumPy.
pub(crate) fn python(script: &str) -> Invocation {
    let venv = halmark_tests::iree::install().unwrap();
    Invocation::new(venv.python()).args(["-c", script])
}

pub(crate) fn read_json(path: impl AsRef<Path>) -> Value {
    let text = fs::read_to_string(path).unwrap();
    serde_json::from_str(&text).unwrap_or_else(|error| panic!("{error} in {text:?}"))
}

pub(crate) fn report_rows(path: impl AsRef<Path>) -> Vec<Value> {
    read_json(path)["benchmarks"].as_array().unwrap().clone()
}

/// Asserts the exit status, and an error that has each of `words`.
#[track_caller]
pub(crate) fn assert_refused(run: &Finished, status: i32, words: &[&str]) {
    run.code(status).stderr_has("error:");
    for word in words {
        run.stderr_has(word);
    }
}

/// Asserts success, and that stderr has `line` as a whole line.
#[track_caller]
pub(crate) fn assert_prints(run: &Finished, line: &str) {
    let found = run.success().stderr.lines().any(|it| it == line);
    assert!(found, "no line {line:?}\n{run}");
}

/// The lines of stderr, without the warning that a busy machine can draw in any run.
pub(crate) fn steady_stderr(run: &Finished) -> impl Iterator<Item = &str> {
    (run.stderr.lines()).filter(|line| !line.contains(" was disturbed: other work"))
}

/// Whether a run that succeeded gave any other warning.
#[track_caller]
pub(crate) fn has_warning(run: &Finished) -> bool {
    steady_stderr(run.success()).any(|line| line.contains("warning:"))
}

/// Whether `condition` comes to hold, which it is given two minutes to do.
#[cfg(target_os = "linux")]
pub(crate) fn eventually(mut condition: impl FnMut() -> bool) -> bool {
    (0..6000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        condition()
    })
}

#[cfg(target_os = "linux")]
pub(crate) fn signal(running: &halmark_tests::Running, name: &str) {
    let kill = format!("kill -s {name} {}", running.id());
    Invocation::new("sh").args(["-c", &kill]).run().success();
}
