//! Flags that are misspelt, misplaced or given a bad value.

use halmark_tests::{fixture, halmark};

use crate::support::*;

#[test]
fn a_near_miss_is_refused_with_the_real_name() {
    for (typed, meant) in [
        ("--dispatch_statistic", "--dispatch_statistics"),
        ("--dispatch_statsitics=true", "--dispatch_statistics"),
        ("--benchmark_repetition=3", "--benchmark_repetitions"),
        ("--expected_outputs=3", "--expected_output"),
        ("--expected-ouptut=3", "--expected_output"),
        ("--inputs=1", "--input"),
        ("--Function=main", "--function"),
        ("--devcie=local-sync", "--device"),
    ] {
        let run = sum().arg(typed).run();
        assert_refused(run.stdout_is(""), 2, &[&format!("did you mean {meant}")]);
    }
}

#[test]
fn a_flag_unlike_any_other_draws_a_warning() {
    for flag in ["--team_dashboard", "--team_dashboard=nightly"] {
        let run = sum().args([flag, "--expected_output=3"]).run();
        run.success()
            .stderr_has("warning: unknown flag --team_dashboard")
            .stdout_has("[SUCCESS]");
    }
}

#[test]
fn a_switch_reads_every_usual_truth_value() {
    for (value, rows) in [
        ("true", 2),
        ("True", 2),
        ("yes", 2),
        ("1", 2),
        ("false", 0),
        ("False", 0),
        ("0", 0),
    ] {
        let run = matmul().arg(format!("--dispatch_statistics={value}")).run();
        assert_eq!(dispatch_rows(&run).len(), rows, "{run}");
    }
    let run = matmul().arg("--dispatch_statistics=maybe").run();
    assert_refused(&run, 2, &["--dispatch_statistics"]);
}

#[test]
fn a_space_serves_as_well_as_an_equals_sign() {
    let run = halmark().arg("--module").arg(fixture("scalar").compile());
    let flags = "--function main --device local-sync --input -5 --input 2 --expected_output -3 \
                 --benchmark_repetitions 3 --benchmark-min-time 2x --benchmark_format json";
    let run = run.args(flags.split(' ')).run();
    let row = run.success().stderr_has("[SUCCESS]").row(MAIN_ROW);
    assert_eq!([&row["repetitions"], &row["iterations"]], [3, 2]);
}

#[test]
fn a_word_that_belongs_to_no_flag_is_refused() {
    for words in [
        "--input=2x3xf32=1 2 3 4 5 6",
        "--input 2x3xf32=1 -2",
        "--input=2x3xf32=1 input=2",
    ] {
        assert_refused(&echo("floats").args(words.split(' ')).run(), 2, &["quotes"]);
    }
}

#[test]
fn a_bad_value_is_bad_usage() {
    for (flag, word) in [
        ("--benchmark_repetitions=0", "repetition"),
        ("--benchmark_repetitions=-1", "repetition"),
        ("--benchmark_repetitions=three", "repetition"),
        ("--benchmark_filter=(", "filter"),
        ("--benchmark_format=xml", "console, json or csv"),
        ("--benchmark_out_format=xml", "console, json or csv"),
        ("--benchmark_min_time=0x", "min_time"),
        ("--benchmark_min_time=1.5x", "min_time"),
        ("--benchmark_min_time=10 parsecs", "min_time"),
        ("--benchmark_min_time=-1s", "min_time"),
        ("--benchmark_min_warmup_time=soon", "warmup"),
        ("--benchmark_time_unit=minutes", "ns, us, ms or s"),
        ("--time_unit=minutes", "ns, us, ms or s"),
        ("--benchmark_context=no_value", "context"),
        ("--benchmark_context=date=today", "date"),
        ("--benchmark_color=mauve", "color"),
        ("--expected_f32_threshold=-1", "threshold"),
        ("--function", "--function"),
    ] {
        assert_refused(sum().arg(flag).run().stdout_is(""), 2, &[word]);
    }
}

#[test]
fn a_minimum_time_is_read_in_its_unit() {
    // Read as seconds, the last two would outlast the limit that every run has.
    for (time, seconds) in [
        ("0.01", 0.01),
        ("0.01s", 0.01),
        ("200ms", 0.2),
        ("5000us", 0.005),
    ] {
        let run = sum().args(["--benchmark_format=json", "--time_unit=s"]);
        let run = run.arg(format!("--benchmark_min_time={time}")).run();
        let row = run.success().row(MAIN_ROW);
        let per_call = number(&row, "real_time").max(number(&row, "cpu_time"));
        assert!(
            per_call * number(&row, "iterations") >= seconds * 0.999,
            "{run}"
        );
        assert_eq!(has_warning(&run), time == "0.01", "{run}");
    }
}

#[test]
fn the_version_and_the_help_need_no_module() {
    let version = format!("halmark {}\n", env!("CARGO_PKG_VERSION"));
    halmark()
        .arg("--version")
        .run()
        .success()
        .stdout_is(&version);
    for flag in ["-h", "--help"] {
        halmark()
            .arg(flag)
            .run()
            .success()
            .stdout_has("--dispatch_statistics");
    }
    assert_refused(&halmark().arg("--function=main").run(), 2, &["--module"]);
}

#[test]
fn conflicts_come_before_other_refusals_and_before_any_file() {
    let folder = folder_with(&[("old.json", "old"), ("old.ireereplay", "old")]);
    for other in [
        "--device_capture_tool=renderdoc",
        "--device_profiling_mode=queue-events",
        "--device_replay_output=old.ireereplay",
    ] {
        let run = four_times("absent.vmfb").args(["--trace_execution", other]);
        let run = run.args(["--dispatch_statistics", "--benchmark_out=old.json"]);
        assert_refused(
            &run.current_dir(&folder).run(),
            2,
            &["--dispatch_statistics cannot be combined with"],
        );
    }
    for name in ["old.json", "old.ireereplay"] {
        assert_eq!(std::fs::read(folder.path().join(name)).unwrap(), b"old");
    }
}

#[test]
fn a_newcomers_first_guesses_lead_to_the_right_flag() {
    for (line, fix) in [
        ("model.onnx", "--module=model.onnx"),
        ("explain --all model.onnx", "--module=model.onnx"),
        ("compare a.vmfb b.vmfb", "--baseline=a.vmfb"),
        ("benchmark --module=model.onnx", "needs no command"),
        ("tune --model=model.onnx", "did you mean --module?"),
    ] {
        assert_refused(&halmark().args(line.split(' ')).run(), 2, &[fix]);
    }
}
