//! `--flagfile`, as editors and shells leave it.

use halmark_tests::{Finished, fixture, halmark};

use crate::support::*;

fn run_with(contents: &str, after: &[&str]) -> Finished {
    let folder = folder_with(&[("flags", contents), ("more", "--input=2xi32=3 4\n")]);
    let run = halmark().module(fixture("echo").compile());
    let run = run.args([
        "--benchmark_min_time=1x",
        "--benchmark_format=json",
        "--output=-",
    ]);
    run.arg("--flagfile=flags")
        .args(after)
        .current_dir(&folder)
        .run()
}

#[test]
fn every_usual_form_gives_the_same_flags() {
    for contents in [
        "--function=ints\n--input=2xi32=3 4\n",
        "--function=ints\r\n--input=2xi32=3 4\r\n",
        "\n  --function=ints  \n\n--input=2xi32=3 4",
        "# a comment\n--function=ints\n// another\n--input=2xi32=3 4\n",
        "--function=\"ints\"\n--input=\"2xi32=3 4\"\n",
        "--function='ints'\n--input='2xi32=3 4'\n",
        "--function=ints # the one we ship\n--input=2xi32=3 4  # two ids\n",
        "\u{feff}--function=ints\n--input=2xi32=3 4\n",
        "--function=ints \\\n  --input=\"2xi32=3 4\"\n",
        "--function=ints --input=\"2xi32=3 4\"\n",
        "--function ints\n--input \"2xi32=3 4\"\n",
        "--function=ints\n--flagfile=more\n",
    ] {
        let run = run_with(contents, &[]);
        assert!(run.status.success(), "{contents:?}\n{run}");
        assert_prints(&run, "2xi32=3 4");
    }
}

#[test]
fn benchmark_flags_count_and_the_last_one_wins() {
    let contents =
        "--function=number\n--input=1\n--benchmark_repetitions=3\n--benchmark_min_time=5x\n";
    let row = &run_with(contents, &["--benchmark_repetitions=2"])
        .success()
        .rows()[0];
    assert_eq!([&row["repetitions"], &row["iterations"]], [2, 5]);
}

#[test]
fn unknown_flags_are_treated_as_on_the_command_line() {
    let run = run_with("--function=number\n--input=1\n--team_dashboard=x\n", &[]);
    run.success().stderr_has("unknown flag --team_dashboard");
    assert_refused(
        &run_with("--fucntion=number\n", &[]),
        2,
        &["did you mean --function"],
    );
}

#[test]
fn a_flagfile_that_cannot_be_used_is_named() {
    for (contents, word) in [
        ("--flagfile=flags\n", "flags includes itself"),
        ("--flagfile=absent\n", "absent"),
        ("function=ints\n", "function=ints"),
    ] {
        assert_refused(&run_with(contents, &[]), 2, &[word]);
    }
}

#[test]
fn flagfiles_that_multiply_end_at_a_limit() {
    let folder = folder_with(&[("5", "")]);
    for level in 0..5 {
        let contents = format!("--flagfile={}\n", level + 1).repeat(50);
        std::fs::write(folder.path().join(level.to_string()), contents).unwrap();
    }
    let run = |flag| halmark().arg(flag).current_dir(&folder).run();
    assert_refused(&run("--flagfile=0"), 2, &["limit of 1000 flagfiles"]);
    assert_refused(&run("--flagfile=5"), 2, &["name a module"]);
}
