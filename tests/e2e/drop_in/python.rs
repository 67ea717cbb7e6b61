//! The real Python programs that start the benchmark tool or read its reports.

use halmark_tests::{Invocation, fixture, halmark};
use serde_json::json;

use crate::support::*;

/// Runs `script` with `run`, which is IREE's `benchmark_module` on halmark, and the module's `path`.
fn wrapper(program: &str, script: &str) -> Invocation {
    let prelude = "
import functools, json, sys, numpy as np, iree.runtime as rt
from iree.runtime.benchmark import BenchmarkToolError, benchmark_module
_, executable, path = sys.argv
run = functools.partial(benchmark_module, executable=executable, benchmark_min_time='3x')";
    python(&format!("{prelude}{script}"))
        .args(halmark().words())
        .arg(fixture(program).compile())
}

#[test]
fn the_wrapper_reads_every_kind_of_row() {
    let script = "
module = rt.VmModule.copy_buffer(rt.VmInstance(), open(path, 'rb').read())
rows = run(module, 'main', [np.arange(4, dtype='i4')], device='local-sync', time_unit='us',
           dispatch_statistics=True, benchmark_repetitions=2)
print(json.dumps([[row.iterations, row.time.split()[1], 'calls' in row.report] for row in rows]))";
    let expected = json!([
        ["3", "us", false],
        ["3", "us", false],
        ["2", "us", false],
        ["2", "us", false],
        ["2", "us", false],
        ["2", "%", false],
        ["6", "us", true]
    ]);
    assert_eq!(wrapper("counter", script).run().success().json(), expected);
}

#[test]
fn the_wrapper_passes_arrays_of_every_kind() {
    let script = "
for function, array, expected in [
    ('floats', np.array([[1, -2, 3], [0.5, 1e-7, np.inf]], 'f4'), '2x3xf32=1 -2 3 0.5 1e-7 inf'),
    ('mask', np.array([True, False, True, True]), '4xi1=1 0 1 1'),
    ('mask', np.ones(4, bool), '4xi1=1'),
    ('bytes', np.array([255, 128], 'u1'), '2xi8=-1 -128'),
    ('ints', np.array([2**32 - 1, 7], 'u4'), '2xi32=-1 7'),
    ('longs', np.array([2**64 - 1, 7], 'u8'), '2xi64=-1 7'),
    ('point', np.array(2.5, 'f4'), 'f32=2.5'),
]:
    print(len(run(path, function, [array], expected_output=expected)), end='')";
    wrapper("echo", script).run().success().stdout_is("1111111");
}

#[test]
fn the_wrapper_tells_no_match_from_a_failure() {
    let script = "
print(len(run(path)), run(path, benchmark_filter='nothing'))
try:
    run(path, 'third')
except BenchmarkToolError as error:
    print(error)";
    wrapper("no_inputs", script)
        .run()
        .success()
        .stdout_has("2 []")
        .stdout_has("no function `third`");
}

#[cfg(target_os = "linux")]
#[test]
fn compare_py_pairs_every_row_of_two_reports() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    let reports = ["before.json", "after.json"].map(|name| {
        let run = matmul()
            .args(["--dispatch_statistics", "--benchmark_repetitions=9"])
            .run();
        std::fs::write(path(name), &run.success().stdout).unwrap();
        run
    });
    let compare = halmark_tests::google_benchmark::compare().current_dir(&folder);
    let arguments = "--no-color --dump_to_json diff.json benchmarks before.json after.json";
    compare
        .args(arguments.split(' '))
        .run()
        .success()
        .stdout_has("U Test, Repetitions: 9 vs 9");

    let differences = read_json(path("diff.json"));
    for name in [
        "BM_main/process_time/real_time_mean",
        "BM_main/main_dispatch_0_matmul_64x64x64_f32",
    ] {
        let [before, after] = reports
            .each_ref()
            .map(|run| number(&run.row(name), "real_time"));
        let row = differences
            .as_array()
            .unwrap()
            .iter()
            .find(|row| row["name"] == name);
        let change = number(&row.expect(name)["measurements"][0], "time");
        assert!((change - (after / before - 1.0)).abs() < 1e-9, "{name}");
    }
}
