//! Which rows take a replay's times.

use super::*;

#[test]
fn all_overwrites_and_appends() {
    let rows = ["1,1,,", "2,2,7.5,", "3,3,3.000000,", "4,4,5.0,"];
    let folder = Fixture::new().with_rows("Cast.csv", &rows);
    let times = ["1", "2", "3", "9"].map(|size| timed("Cast", size, size, 3.0));
    assert_eq!(counts(&folder.update(&times, &all())), [2, 1, 0, 0]);
    let rows = "1,1,3.000000,\r\n2,2,3.000000,\r\n3,3,3.000000,\r\n4,4,5.0,\r\n9,9,3.000000,\r\n";
    assert_eq!(folder.text("Cast.csv"), format!("{HEADER}\r\n{rows}"));
}

#[test]
fn missing_only_keeps_rows_with_either_time_and_adds_none() {
    let rows = ["1,1,N/A,0", "2,2,7.5,", "3,3,,4.0", "4,4,inf,-1"];
    let folder = Fixture::new().with_rows("Add.csv", &rows);
    let times = ["1", "2", "3", "4", "9"].map(|size| timed("Add", size, size, 3.0));
    let report = folder.update(&times, &missing_only());
    assert_eq!(counts(&report), [2, 0, 0, 2]);
    let expected = ["3.000000", "7.5", "", "3.000000"];
    assert_eq!(folder.column("Add.csv", ISOLATED), expected);
    assert_contains(report.markdown(), "| Add      | 1     | 9 -> 9   |");
}

#[test]
fn an_unusable_time_is_never_written() {
    let folder = Fixture::new().with_rows("Add.csv", &["1,1,5.0,"]);
    let times = [0.0, -1.0, f64::NAN, f64::INFINITY].map(|us| timed("Add", "1", "1", us));
    assert_warning(&folder.update(&times, &pruning()), "left out 4 workloads");
    assert_eq!(folder.column("Add.csv", ISOLATED), ["5.0"]);
}

#[test]
fn only_the_first_duplicate_is_updated_and_a_hidden_difference_is_named() {
    let text = "Input Shapes,Average Duration(us),seq_len\n8,1.0,128\n8,2.0,4096\n";
    let folder = Fixture::new().with("Attention.csv", text);
    let report = folder.update(&[timed("Attention", "8", "", 9.0)], &all());
    let column = folder.column("Attention.csv", ISOLATED);
    assert_eq!(column, ["9.000000", "2.0"]);
    assert_contains(report.markdown(), "| Attention | 1     | 8 -> N/A (x2) |");
    assert_warning(&report, "differ in `seq_len`");
}

#[test]
fn a_matmul_prefers_its_own_type_and_takes_a_transposed_alias() {
    let rows = ["4x8;6x8,4x6,,", "2x8;6x8,2x6,,", "4x8;6x8;6,4x6,,"];
    let times = [
        timed("MatMulV3", "4x8;6x8", "4x6", 9.0),
        timed("MatMulV2", "4x8;6x8", "4x6", 2.0),
        timed("MatMulCommon", "2x8;8x6", "2x6", 5.0),
    ];
    for options in [all(), missing_only(), selecting("MatMulV2")] {
        let folder = Fixture::new().with_rows("MatMulV2.csv", &rows);
        let report = folder.update(&times, &options);
        assert_eq!(counts(&report), [2, 0, 0, 0]);
        let expected = ["2.000000", "5.000000", ""];
        assert_eq!(folder.column("MatMulV2.csv", ISOLATED), expected);
        assert!(report.warnings().is_empty(), "{:?}", report.warnings());
        assert!(!report.markdown().contains("Without a File"));
    }
}

#[test]
fn a_matmul_that_no_file_lists_is_warned_of_once_and_never_added() {
    let folder = Fixture::new()
        .with_rows("MatMulV2.csv", &["4x8;6x8,4x6,1.0,"])
        .with_rows("MatMulV3.csv", &["2x8;6x8,2x6,1.0,"]);
    let times = [
        timed("MatMulV2", "2x8;6x8", "2x6", 1.0),
        timed("MatMulV3", "3x8;6x8", "3x6", 1.0),
        timed("MatMulCommon", "3x8;6x8", "3x6", 1.0),
    ];
    for (options, file) in [(missing_only(), "V3"), (selecting("MatMulV2"), "V2")] {
        let report = folder.update(&times, &options);
        let warning =
            format!("match-only profiling row did not match MatMul{file}.csv: 3,8;6,8 -> 3,6");
        assert_eq!(report.warnings(), [warning]);
        assert_eq!(counts(&report), [0; 4]);
        assert_contains(report.markdown(), "## Missing Shapes\n_None_");
    }

    let many = Vec::from_iter((0..50).map(|size| timed("MatMulV2", &size.to_string(), "", 1.0)));
    let report = folder.update(&many, &all());
    assert_eq!(report.warnings().len(), 21);
    assert_warning(&report, "30 more matmul shapes");
}

#[test]
fn old_rows_get_the_incoming_ep_size_and_then_keep_to_it() {
    let name = "DispatchFFNCombine.csv";
    let profile =
        "OP Type,Input Shapes,Output Shapes,Task Duration(us)\nDispatchFFNCombine,4,4,6\n";
    let folder = Fixture::new().with_rows(name, &["4,4,,"]);
    let report = folder.update(&folder.replayed(profile, Some(32)), &missing_only());
    assert_eq!(counts(&report), [1, 0, 0, 0]);
    assert_warning(&report, "gives 32 to its 1 row");
    folder.update(&folder.replayed(profile, Some(8)), &all());
    assert_eq!(folder.column(name, "EP Size"), ["32", "8"]);

    let folder = Fixture::new();
    let report = folder.update(&folder.replayed(profile, Some(8)), &all());
    assert_eq!(folder.header(name)[62..], ["EP Size"]);
    assert_eq!(folder.column(name, "EP Size"), ["8"]);
    assert!(report.warnings().is_empty(), "{:?}", report.warnings());
}

#[test]
fn a_counter_that_the_profile_lacks_keeps_its_cell() {
    let header =
        "Input Shapes,Average Duration(us),MicroBench aiv_time(us),MicroBench aic_mac_ratio";
    let folder = Fixture::new().with("Add.csv", format!("{header}\n4,1,2,0.5\n"));
    let profile =
        "OP Type,Input Shapes,Task Duration(us),aiv_time(us),aiv_vec_ratio\nAdd,4,6,3,1\n";
    let report = folder.update(&folder.replayed(profile, None), &all());
    let expected = format!("{header}\r\n4,6.000000,3.000000,0.5\r\n");
    assert_eq!(folder.text("Add.csv"), expected);
    assert_warning(&report, "such as `MicroBench aiv_vec_ratio`");
}

#[test]
fn pruning_follows_the_merge() {
    let rows = ["1,1,N/A,", "2,2,,", "3,3,0.000000,nan", "4,4,,2.0"];
    let folder = Fixture::new()
        .with_rows("Add.csv", &rows)
        .with_rows("Sort.csv", &["1,1,,"]);
    let report = folder.update(&[timed("Add", "1", "1", 3.0)], &pruning());
    assert_eq!(counts(&report), [1, 0, 3, 0]);
    assert_eq!(folder.column("Add.csv", "Input Shapes"), ["1", "4"]);
    assert_eq!(folder.text("Sort.csv"), format!("{HEADER}\r\n"));
}

#[test]
fn pruning_keeps_a_time_in_any_column() {
    for column in [
        "Duration(us)",
        "MicroBench Duration(us)",
        "MicroBench Task Duration(us)",
        "MicroBench Kernel Duration(us)",
        "Profiling Median Duration(us)",
        "Best latency",
    ] {
        let text = format!("Input Shapes,{ISOLATED},{column}\n1,,2.5\n2,,N/A\n");
        let folder = Fixture::new().with("Add.csv", text);
        assert_warning(&folder.update(&[], &pruning()), "pruning keeps 1 row");
        let is_retired = column.contains("Task") || column.contains("Kernel");
        let column = if is_retired { ISOLATED } else { column };
        assert_eq!(folder.column("Add.csv", column), ["2.5"]);
    }
}

#[test]
fn a_file_without_a_signature_column_grows_only_once() {
    let folder = Fixture::new().with("Add.csv", "Input Shapes,Average Duration(us)\n4,1.0\n");
    let times = [timed("Add", "4", "4", 3.0)];
    assert_warning(&folder.update(&times, &all()), "column `Output Shapes`");
    assert_eq!(counts(&folder.update(&times, &all())), [0; 4]);
    assert_eq!(folder.column("Add.csv", "Output Shapes"), ["", "4"]);
}

#[test]
fn a_formula_is_stored_as_text_and_still_matches() {
    let folder = Fixture::new();
    let times = ["=A1", "-1x4"].map(|shape| timed("Add", shape, "@B", 3.0));
    assert_eq!(counts(&folder.update(&times, &all())), [0, 2, 0, 0]);
    assert_eq!(folder.column("Add.csv", "Input Shapes"), ["'=A1", "-1,4"]);
    assert_eq!(folder.column("Add.csv", "Output Shapes"), ["'@B", "'@B"]);
    let report = folder.update(&times, &missing_only());
    assert_eq!(counts(&report), [0, 0, 0, 2]);
}
