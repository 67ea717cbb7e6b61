//! `db update` and `db import` from profiles that exist.

use std::fs;

use super::*;
use crate::support::assert_refused;

fn two_operators() -> Site {
    let site = Site::new();
    site.operator("MatMulV2", &[(8, ""), (9, "N/A")])
        .operator("Add", &[(8, "7.0")])
        .profile("PROF_1", &[("MatMulV2", 8, 61.25), ("Add", 8, 3.5)]);
    site
}

#[test]
fn a_profile_fills_and_replaces_times_and_is_reported() {
    let site = two_operators();
    let run = site.update("--prof-path PROF_1 --update-mode all").run();
    run.success().stdout_has("# Profile Update Report");
    assert_eq!(site.column("MatMulV2", ISOLATED), ["61.250000", "N/A"]);
    assert_eq!(site.column("Add", ISOLATED), ["3.500000"]);

    let [report] = &site.entries("db/reports", "profile_update_report_")[..] else {
        panic!("not one report\n{run}");
    };
    let [hotspots] = &site.entries("db/reports", "duration_gap_hotspots_full_")[..] else {
        panic!("not one list of hotspots\n{run}");
    };
    for heading in [
        "# Profile Update Report",
        "## Overview",
        "## Update Summary",
    ] {
        assert!(fs::read_to_string(report).unwrap().contains(heading));
        run.stdout_has(heading);
    }
    for path in [report, hotspots] {
        let name = path.file_name().unwrap().display();
        run.stdout_has(&format!("[REPORT] db/reports/{name}\n"));
    }
    assert!(site.path("PROF_1").exists() && !site.path("msprof.log").exists());
}

#[test]
fn missing_only_leaves_a_time_as_it_was_written() {
    let site = two_operators();
    let run = site.update("--prof_path=PROF_1 --update_mode=missing-only");
    run.run().success().stdout_has("Rows unchanged");
    assert_eq!(site.column("MatMulV2", ISOLATED), ["61.250000", "N/A"]);
    assert_eq!(site.column("Add", ISOLATED), ["7.0"]);
}

#[test]
fn pruning_spares_a_row_that_the_update_filled() {
    let site = two_operators();
    let run = site.update("--prof-path PROF_1 --prune-empty-duration-rows");
    run.run().success();
    assert_eq!(site.column("MatMulV2", "Input Shapes"), ["8"]);
}

#[test]
fn operators_and_profiles_are_listed_in_any_spelling() {
    for flags in [
        "--op Add Sort_run.py --prof-path PROF_1 PROF_2",
        "--op=Add.csv --op=Sort --prof-path=PROF_1 --prof-path=PROF_2",
        "--prof-path . --ops Add_run Sort",
        "--prof-path . --ops=Add,Sort",
    ] {
        let site = two_operators();
        site.operator("Sort", &[(4, "")])
            .profile("PROF_2", &[("Sort", 4, 2.0)]);
        site.update(flags).run().success();
        assert_eq!(site.column("Add", ISOLATED), ["3.500000"], "{flags}");
        assert_eq!(site.column("Sort", ISOLATED), ["2.000000"], "{flags}");
        assert_eq!(site.column("MatMulV2", ISOLATED), ["", "N/A"], "{flags}");
    }
}

#[test]
fn mistakes_are_named_and_change_nothing() {
    let site = two_operators();
    let before = site.snapshot();
    for (flags, status, words) in [
        ("", 2, &["--prof-path", "--replay-script"][..]),
        ("--prof-path PROF_1 --op Ad", 2, &["Ad", "MatMulV2"]),
        ("--prof-path PROF_1 --op ../Add", 2, &["../Add"]),
        ("--replay-script none.py --op Ad", 2, &["Ad", "MatMulV2"]),
        (
            "--prof-path PROF_1 --update-mode some",
            2,
            &["missing-only"],
        ),
        ("--prof-path PROF_1 --repeat-count -1", 2, &["repeat_count"]),
        (
            "--prof-path PROF_1 --task_worker_spin_us=1",
            2,
            &["task_worker_spin_us"],
        ),
        ("--prof-path PROF_9", 1, &["PROF_9"]),
        ("--prof-path tmp --prune-empty-duration-rows", 1, &["tmp"]),
        ("--replay-script none.py", 1, &["none.py"]),
    ] {
        assert_refused(&site.update(flags).run(), status, words);
    }
    assert_eq!(site.snapshot(), before);
}

#[test]
fn a_status_beside_the_script_is_reported_once() {
    let site = two_operators();
    let status = r#"{"success": [{"op": "Add"}], "skipped": ["Sort_run.py"],
        "failed": [{"op": "Index", "reason": "bad \u001b[2J index"}]}"#;
    site.write("run_all_op_status.json", status);
    let flags = "--prof-path PROF_1 --replay-script run_all_op.py";
    for run in [site.update(flags).arg("--dry-run"), site.update(flags)] {
        let run = run.run();
        run.success()
            .stdout_has("- Success: 1\n- Failed: 1\n- Skipped: 1\n")
            .stdout_has("FAILED: Index: bad");
        assert!(!run.stdout.contains('\x1b'), "{run}");
    }
    let run = site.update(flags).run();
    assert!(!run.success().stdout.contains("Execution Status"), "{run}");
}

#[test]
fn an_import_and_an_update_fill_the_same_row() {
    let site = Site::new();
    fs::remove_dir(site.path("db")).unwrap();
    let samples = [("Add", 8, 2.0), ("Add", 8, 6.0), ("Sort", 8, 1.0)];
    site.write("model.csv", &profile_text("Type,Duration(us)", &samples))
        .profile("PROF_1", &[("Add", 8, 1.5), ("Add", 8, 1.0)]);
    let import = |line: &str| site.halmark(&format!("import {line} --database-path db"));
    import("--dry-run model.csv").run().success();
    assert!(!site.path("db").exists());
    import("--op Add model.csv").run().success();
    assert!(!site.path("db/Sort.csv").exists());

    let run = site.update("--prof-path PROF_1").run();
    run.success().stdout_has("0.25x");
    import("model.csv --op Add Sort").run().success();
    assert_eq!(site.column("Sort", IN_MODEL), ["1.000000"]);

    let query = site.halmark("query --database-path db --op Add --shapes 8 --format json");
    let row = query.run().success().json()["rows"][0].take();
    assert_eq!(row["isolated_us"], 1.0);
    assert_eq!(row["in_model_mean_us"], 4.0);
    assert_eq!(row["in_model_std_us"], 2.0);
    assert_eq!(row["latency_us"], 1.0);
}

#[test]
fn the_ep_size_tells_rows_apart() {
    let site = Site::new();
    let operator = "DispatchFFNCombine";
    site.operator(operator, &[(8, "")])
        .profile("PROF_1", &[(operator, 8, 5.0)]);
    site.update("--prof-path PROF_1").run().success();
    let other = site.update("--prof-path PROF_1 --dispatch-ffn-combine-ep-size 32");
    other.run().success();
    assert_eq!(site.column(operator, "EP Size"), ["16", "32"]);
    let query = format!("query --database-path db --op {operator} --ep-size 32 --format json");
    let rows = site.halmark(&query).run().success().json()["rows"].take();
    assert_eq!(rows.as_array().unwrap().len(), 1);
    assert_eq!(rows[0]["ep_size"], 32);
}
