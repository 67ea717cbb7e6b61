//! Google Benchmark's flags, each also as its environment variable.

use std::fs;

use halmark_tests::{Finished, Invocation, fixture, halmark};

use crate::support::*;

const FIRST: &str = "BM_first/process_time/real_time";
const SECOND: &str = "BM_second/process_time/real_time";

/// Gives `--benchmark_<name>` to `base` in both ways, and checks each run.
fn both_ways(base: impl Fn() -> Invocation, name: &str, value: &str, check: impl Fn(&Finished)) {
    check(
        base()
            .arg(format!("--benchmark_{name}={value}"))
            .run()
            .success(),
    );
    let variable = format!("BENCHMARK_{}", name.to_uppercase());
    check(base().env(&variable, value).run().success());
}

fn two_functions() -> Invocation {
    benchmark(fixture("no_inputs").compile())
}

fn counter() -> Invocation {
    let run = halmark().module(fixture("counter").compile());
    run.args(["--input=4xi32=0", "--benchmark_format=json", "--output=-"])
}

#[test]
fn list_tests_prints_names_and_runs_nothing() {
    let base = || four_times(fixture("no_inputs").compile()).arg("--dispatch_statistics");
    both_ways(base, "list_tests", "true", |run| {
        run.stdout_is(&format!("{FIRST}\n{SECOND}\n"));
    });
}

#[test]
fn a_filter_selects_benchmarks() {
    for (filter, expected) in [
        ("sec", &[SECOND][..]),
        ("-sec", &[FIRST]),
        ("^BM_(first|second)/", &[FIRST, SECOND]),
        ("all", &[FIRST, SECOND]),
    ] {
        both_ways(two_functions, "filter", filter, |run| {
            assert_eq!(names(&run.rows()), expected)
        });
    }
}

#[test]
fn an_unmatched_filter_warns_and_empties_the_report() {
    let folder = folder_with(&[("out.json", "stale")]);
    let run = sum().args(["--benchmark_filter=nothing", "--benchmark_out=out.json"]);
    run.current_dir(&folder)
        .run()
        .success()
        .stderr_has("warning:")
        .stderr_has(MAIN_ROW);
    assert!(report_rows(folder.path().join("out.json")).is_empty());
}

#[test]
fn counts_set_the_calls() {
    both_ways(counter, "min_time", "7x", |run| {
        assert_prints(run, "4xi32=7 7 7 7")
    });
    let twice = || counter().arg("--benchmark_min_time=2x");
    both_ways(twice, "repetitions", "3", |run| {
        assert_prints(run, "4xi32=6 6 6 6")
    });
    both_ways(twice, "min_warmup_time", "0.01", |run| {
        assert_eq!(run.row(MAIN_ROW)["iterations"], 2);
        assert!(
            !run.stderr_has("4xi32=").stderr.contains("4xi32=2 "),
            "{run}"
        );
    });
}

#[test]
fn a_dry_run_is_one_call() {
    let base = || counter().args(["--benchmark_repetitions=3", "--benchmark_min_warmup_time=1"]);
    both_ways(base, "dry_run", "true", |run| {
        assert_prints(run, "4xi32=1 1 1 1");
        assert_eq!(names(&run.rows()), [MAIN_ROW]);
    });
}

#[test]
fn interleaving_keeps_every_row() {
    let base = || two_functions().arg("--benchmark_repetitions=3");
    let sorted = |run: &Finished| {
        let mut rows = Vec::from_iter(
            run.rows()
                .iter()
                .map(|row| format!("{} {}", row["name"], row["repetition_index"])),
        );
        rows.sort();
        rows
    };
    let plain = sorted(base().run().success());
    both_ways(base, "enable_random_interleaving", "true", |run| {
        assert_eq!(sorted(run), plain)
    });
}

#[test]
fn aggregates_only_covers_the_display_or_both_reports() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.json");
    let base = || {
        sum()
            .args(["--benchmark_format=json", "--benchmark_repetitions=2"])
            .path_arg("--benchmark_out=", &path)
    };
    for (name, in_file) in [
        ("display_aggregates_only", 6),
        ("report_aggregates_only", 4),
    ] {
        both_ways(base, name, "true", |run| {
            assert_eq!(
                (run.rows().len(), report_rows(&path).len()),
                (4, in_file),
                "{run}"
            );
        });
    }
}

#[test]
fn formats_and_the_report_file() {
    both_ways(sum, "format", "json", |run| {
        assert_eq!(names(&run.rows()), [MAIN_ROW])
    });
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out");
    both_ways(sum, "out", path.to_str().unwrap(), |_| {
        assert_eq!(names(&report_rows(&path)), [MAIN_ROW]);
        fs::remove_file(&path).unwrap();
    });
    both_ways(
        || sum().path_arg("--benchmark_out=", &path),
        "out_format",
        "csv",
        |_| {
            assert!(
                fs::read_to_string(&path)
                    .unwrap()
                    .contains("\nname,iterations,")
            );
            fs::remove_file(&path).unwrap();
        },
    );
}

#[test]
fn colour_is_off_in_a_pipe_unless_asked_for() {
    for (value, is_coloured) in [("true", true), ("false", false), ("auto", false)] {
        both_ways(sum, "color", value, |run| {
            assert_eq!(run.stdout.contains('\x1b'), is_coloured, "{run}")
        });
    }
}

#[test]
fn tabular_counters_become_columns() {
    both_ways(sum, "counters_tabular", "true", |run| {
        assert!(
            !run.stdout_has("items_per_second\n")
                .stdout
                .contains("items_per_second="),
            "{run}"
        );
    });
}

#[test]
fn context_pairs_reach_the_report() {
    both_ways(
        two_functions,
        "context",
        "commit=abc,runner=big one",
        |run| {
            let context = &run.json()["context"];
            assert_eq!([&context["commit"], &context["runner"]], ["abc", "big one"]);
        },
    );
    sum()
        .arg("--benchmark_context=commit=abc")
        .run()
        .success()
        .stderr_has("commit: abc");
}

#[test]
fn both_unit_flags_reach_every_row() {
    let base = || two_functions().arg("--dispatch_statistics");
    let check = |run: &Finished, unit: &str| {
        let rows = run.success().rows();
        assert_eq!(
            Vec::from_iter(rows.iter().map(|row| &row["time_unit"])),
            [unit; 4]
        );
    };
    check(&base().run(), "ms");
    for unit in ["ns", "us", "s"] {
        both_ways(base, "time_unit", unit, |run| check(run, unit));
        check(&base().arg(format!("--time_unit={unit}")).run(), unit);
    }
}

#[test]
fn a_flag_beats_its_variable() {
    let run = two_functions()
        .env("BENCHMARK_MIN_TIME", "9x")
        .env("BENCHMARK_FORMAT", "csv")
        .env("BENCHMARK_LIST_TESTS", "true")
        .env("BENCHMARK_FILTER", "first")
        .env("BENCHMARK_TIME_UNIT", "s")
        .args([
            "--benchmark_list_tests=false",
            "--benchmark_filter=second",
            "--time_unit=ns",
        ])
        .run();
    assert_eq!(names(&run.success().rows()), [SECOND]);
    assert_eq!(run.row(SECOND)["iterations"], 4);
    assert_eq!(run.row(SECOND)["time_unit"], "ns");
}

#[test]
fn a_bad_variable_is_named() {
    let run = sum().env("BENCHMARK_REPETITIONS", "many").run();
    assert_refused(&run, 2, &["BENCHMARK_REPETITIONS"]);
}
