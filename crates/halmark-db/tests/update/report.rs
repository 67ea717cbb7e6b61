//! The report and the list of hotspots.

use halmark_db::{Failure, RunStatus};

use super::*;

const EXPECTED: &str = "\
# Profile Update Report

## Operator Execution Status
- Success: 2
- Failed: 1
- Skipped: 3
  - FAILED: Sort: out of memory

## Overview
| Metric               | Value                                      |
| -------------------- | ------------------------------------------ |
| CSV files touched    | 2                                          |
| Rows updated         | 4                                          |
| Rows added           | 1                                          |
| Rows deleted         | 0                                          |
| Rows unchanged       | 0                                          |
| Duplicate signatures | 0                                          |
| Missing shapes       | 1                                          |
| Hotspots             | 2                                          |
| Gap threshold        | microbench/profiling not in [0.80x, 1.20x] |

## Update Summary
| Operator | Updated | Added | Deleted | Unchanged | Missing Samples |
| -------- | ------- | ----- | ------- | --------- | --------------- |
| Gelu     | 0       | 1     | 0       | 0         | 5 -> N/A        |
| Add      | 4       | 0     | 0       | 0         | -               |

## Missing Shapes
| Operator | Count | Examples |
| -------- | ----- | -------- |
| Gelu     | 1     | 5 -> N/A |

## Deleted Empty Rows
_None_

## Duplicate Signatures
_None_

## Duration Gap Hotspots
| Operator | MicroBench(us) | Profiling(us) | Abs Diff(us) | MB/Profile | Shape  |
| -------- | -------------- | ------------- | ------------ | ---------- | ------ |
| Add      | 5.000000       | 10.000000     | 5.000000     | 0.50x      | 4 -> 4 |
| Add      | 15.000000      | 10.000000     | 5.000000     | 1.50x      | 3 -> 3 |

## Failures
> [!WARNING]
> 1 operator failed, so some rows may lack new times.

| Operator | Reason        |
| -------- | ------------- |
| Sort     | out of memory |
";

#[test]
fn the_report_is_returned_and_saved() {
    let rows = ["1,1,,3", "2,2,,10", "3,3,,10", "4,4,,10"];
    let folder = Fixture::new().with_rows("Add.csv", &rows);
    let folder = folder.with_rows("Gelu.csv", &[]);
    // The first two lie exactly on the bounds.
    let times = [("1", 2.4), ("2", 12.0), ("3", 15.0), ("4", 5.0)];
    let mut times = Vec::from(times.map(|(size, us)| timed("Add", size, size, us)));
    times.push(timed("Gelu", "5", "", 1.0));
    let mut status = RunStatus::default();
    (status.succeeded, status.skipped) = (2, 3);
    status.failed = vec![Failure::new("Sort", "out of\nmemory")];
    let options = options(|it| (it.status, it.warnings) = (Some(status), vec!["a note".into()]));
    let report = folder.update(&times, &options);

    assert_eq!(report.markdown(), EXPECTED);
    let [page, list] = report.saved() else {
        panic!("two files are saved");
    };
    let list_name = list.file_name().unwrap().to_str().unwrap();
    let stamp = list_name.strip_prefix("duration_gap_hotspots_full_");
    let stamp = stamp.unwrap().strip_suffix(".csv").unwrap();
    assert_eq!(stamp.replace(char::is_numeric, "0"), "00000000_000000");
    let name = format!("reports/profile_update_report_{stamp}.md");
    assert_eq!(*page, folder.path(&name));
    let ending = format!("\n## Notes\n- a note\n\nFull hotspot CSV: {list_name}\n");
    assert_eq!(folder.text(&name), format!("{EXPECTED}{ending}"));
    assert_eq!(
        fs::read_to_string(list).unwrap(),
        "Operator,CSV Name,MicroBench(us),Profiling(us),Abs Diff(us),MB/Profile,Shape\r\n\
         Add,Add.csv,5.000000,10.000000,5.000000,0.500000,4 -> 4\r\n\
         Add,Add.csv,15.000000,10.000000,5.000000,1.500000,3 -> 3\r\n"
    );
}

#[test]
fn the_page_has_twenty_hotspots_and_the_list_all() {
    let rows = Vec::from_iter((0..25).map(|size| format!("{size},,,1")));
    let rows = Vec::from_iter(rows.iter().map(String::as_str));
    let folder = Fixture::new().with_rows("Add.csv", &rows);
    let times = Vec::from_iter((0..25).map(|size| timed("Add", &size.to_string(), "", 2.0)));
    let report = folder.update(&times, &all());
    assert_eq!(report.markdown().matches("| 2.00x").count(), 20);
    let list = fs::read_to_string(&report.saved()[1]).unwrap();
    assert_eq!(list.lines().count(), 26);
}

#[test]
fn text_from_a_profile_stays_text() {
    let shape = "=a|b\n<i>";
    let folder = Fixture::new().with_rows("+Op.csv", &[&format!("{shape},,,1")]);
    let long = "9".repeat(70_000);
    let times = [timed("+Op", shape, "", 2.0), timed("+Op", &long, "", 2.0)];
    let report = folder.update(&times, &all());
    assert_contains(report.markdown(), "| =a\\|b &lt;i> -> N/A |\n");
    let list = fs::read_to_string(&report.saved()[1]).unwrap();
    assert_contains(&list, "\n'+Op,'+Op.csv,");
    assert_contains(&list, r",'=a|b\n<i> -> N/A");
}

#[test]
fn an_operator_that_fails_twice_is_one_operator() {
    let mut status = RunStatus::default();
    status.failed = Vec::from(["Sort_run.py", "Sort"].map(|it| Failure::new(it, "no memory")));
    let report = Fixture::new().update(&[], &options(|it| it.status = Some(status)));
    assert_contains(report.markdown(), "> 1 operator failed");
}
