//! A GPU that is given up on, because a dispatch never ends.

use super::*;

/// Thousands of times what the other dispatches need.
const PATIENCE: &str = "--gpu_timeout=4s";
const GIVEN_UP: &str = "did not finish within";

#[test]
fn a_sweep_reports_the_points_that_had_finished() {
    let site = Site::new();
    let run = site.run(&format!(
        "--module=spin.toml --dim=n=1,65535,2 --benchmark_min_time=1x --benchmark_out=old \
         --report=page --trace=trace {PATIENCE}"
    ));
    assert_refused(&run, 1, &[GIVEN_UP]);
    let rows = report_rows(site.path("old"));
    let (failed, finished): (Vec<_>, Vec<_>) =
        (rows.into_iter()).partition(|row| row["error_occurred"] == true);
    assert_eq!(
        names(&finished),
        ["BM_main/n:1/process_time/real_time", "BM_main/n:1/spin"]
    );
    assert_eq!(names(&failed)[0], "BM_main/n:65535/process_time/real_time");
    assert!(
        String::from_utf8(site.read("page"))
            .unwrap()
            .contains("n:1")
    );
    assert!(read_json(site.path("trace"))["traceEvents"].is_array());
}

#[test]
fn a_tuning_keeps_the_cache_and_goes_on_past_the_candidate() {
    let site = Site::new();
    site.write("spin.toml", spin_manifest("1 + (WG - 4) * 16000"));
    let records = || {
        let listed = site.run("cache list --format=json --tuning_cache=cache.json");
        listed.success().json()["records"]
            .as_array()
            .unwrap()
            .clone()
    };
    let before = records();
    let line = format!("{TUNE} --tuning_cache=cache.json --report=old {PATIENCE}");
    assert_refused(&site.run(&line), 1, &[GIVEN_UP, "WG=8"]);
    assert_eq!(site.read("old"), OLD);
    let after = records();
    assert!(after.len() == before.len() + 1 && before.iter().all(|it| after.contains(it)));
    site.run(&line).success().stdout_has("selected WG=4");
}

#[test]
fn a_comparison_gives_no_verdict_and_keeps_the_old_page() {
    let site = Site::new();
    site.write("endless.toml", spin_manifest("65535"));
    let run = site.run(&format!(
        "compare --baseline=spin.toml --candidate=endless.toml --report=old {PATIENCE}"
    ));
    assert_refused(run.stdout_is(""), 1, &[GIVEN_UP]);
    assert_eq!(site.read("old"), OLD);
}

#[test]
fn a_recording_keeps_the_database_and_the_points_that_had_finished() {
    let site = Site::new();
    let record = "db record --database_path=db --module=spin.toml --benchmark_min_time=2x";
    let rows = || {
        let found = site.run("db query --database_path=db --op=spin --format=json");
        found.success().json()["rows"].as_array().unwrap().clone()
    };
    site.run(record).success();
    let before = rows();
    assert_refused(
        &site.run(&format!("{record} --dim=n=2,65535 {PATIENCE}")),
        1,
        &[GIVEN_UP],
    );
    let after = rows();
    assert!(after.len() == 2 && after.contains(&before[0]), "{after:?}");
}
