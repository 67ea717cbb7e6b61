use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

use super::*;

const SUMMARY: &str = "OP Type,Task Type,Input Shapes,Output Shapes,Task Duration(us),\
    aicore_time(us),aic_total_cycles\n";
const DETAILS: &str = "Type,Accelerator Core,Input Shapes,Output Shapes,Duration(us),\
    aicore_time(us),aic_total_cycles\n";

fn write(folder: &TempDir, name: &str, header: &str, rows: &str) -> PathBuf {
    let path = folder.path().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, format!("{header}{rows}")).unwrap();
    path
}

fn isolated(header: &str, rows: &str) -> Result<Profile> {
    let folder = TempDir::new().unwrap();
    let path = write(&folder, "any.csv", header, rows);
    let options = ProfileOptions {
        ep_size: Some(8),
        salvage: false,
    };
    Profile::read_isolated(&[path], &options)
}

fn times(profile: &Profile) -> Vec<(&str, f64)> {
    let measurements = profile.measurements().iter();
    measurements
        .map(|it| (it.operator.as_str(), it.isolated_us.unwrap()))
        .collect()
}

#[test]
fn both_profilers_give_the_least_time_and_the_counters_means() {
    let rows =
        "Sort,VEC,4,4,7,1,N/A\nAdd,VEC,4,4,3,,\n Sort ,CPU,(4),4,5,N/A,\nSort,VEC,4,4,6,2,\n";
    for header in [SUMMARY, DETAILS] {
        let profile = isolated(header, rows).unwrap();
        assert_eq!(times(&profile), [("Sort", 5.0), ("Add", 3.0)]);
        assert!(profile.warnings().is_empty());
        let sort = &profile.measurements()[0];
        assert_eq!((sort.operands.core.as_str(), sort.in_model), ("VEC", None));
        let counters = [0, 1, 2].map(|index| sort.isolated_counters.get(index));
        assert_eq!(counters, [Some(1.5), None, None]);
    }
}

#[test]
fn unusable_rows_are_counted_and_never_win() {
    let mut rows = String::new();
    for duration in ["nan", "N/A", "0", "-1", "inf", "", "4"] {
        rows += &format!("Add,VEC,4,4,{duration},{duration},\n");
    }
    rows += "N/A,VEC,4,4,1,,\n,VEC,4,4,1,,\nsend,NET,N/A,N/A,1,,\nAdd,VEC,4,4,1,\n";
    let profile = isolated(SUMMARY, &rows).unwrap();
    assert_eq!(times(&profile), [("Add", 4.0)]);
    assert_eq!(profile.measurements[0].isolated_counters.get(0), Some(4.0));
    let expected = [
        ("1 profile row with fewer cells", "line 12)"),
        ("2 profile rows with no operator type", "line 9)"),
        ("1 profile row with no shapes", "line 11)"),
        ("6 profile rows with no duration", "line 2)"),
    ];
    assert_eq!(profile.warnings().len(), expected.len());
    for (warning, (cause, line)) in profile.warnings().iter().zip(expected) {
        assert!(
            warning.contains(cause) && warning.ends_with(line),
            "{warning}"
        );
    }
}

#[test]
fn a_bias_is_its_own_group_and_mixed_shapes_are_told_once() {
    let rows = r#"MatMulV2,CUBE,"3,5;7,5","3,7",4,,
MatMulV2,CUBE,"3,5;7,5;7","3,7",9,,
MatMulV2,CUBE,"3,5;5,7","3,7",3,,
MatMulV2,CUBE,"5,3;5,7","3,7",5,,
"#;
    let profile = isolated(SUMMARY, rows).unwrap();
    assert_eq!(times(&profile), [("MatMulV2", 3.0), ("MatMulV2", 9.0)]);
    let [warning] = profile.warnings() else {
        panic!("{:?}", profile.warnings());
    };
    assert!(warning.ends_with("`3,5;7,5 -> 3,7` and `3,5;5,7 -> 3,7`"));
}

#[test]
fn scalars_of_different_types_are_told() {
    let header = "Type,Input Shapes,Input Data Types,Duration(us)\n";
    let rows = "Mul,;,F;F,2\nMul,;,I;I,1\nPad,4;,F;F,3\nPad,4;(),F;DT_UNDEFINED,4\n";
    let profile = isolated(header, rows).unwrap();
    assert_eq!(times(&profile), [("Mul", 1.0), ("Pad", 3.0)]);
    assert_eq!(profile.warnings().len(), 1);
    assert!(profile.warnings()[0].ends_with("of F;F` and `; -> N/A of I;I`"));
}

#[test]
fn every_row_of_a_long_profile_counts() {
    let row = |n: u32| format!("Add,VEC,{},4,{},{n},\n", n % 2, 40_000 - n);
    let profile = isolated(SUMMARY, &String::from_iter((0..40_000).map(row))).unwrap();
    assert_eq!(times(&profile), [("Add", 2.0), ("Add", 1.0)]);
    let odd = &profile.measurements()[1];
    assert_eq!(odd.isolated_counters.get(0), Some(20_000.0));
    assert_eq!(odd.operands.cells(), ["", "VEC", "1", "", "", "4", "", ""]);
}

#[test]
fn only_the_expert_parallel_operator_gets_the_ep_size() {
    let profile = isolated(SUMMARY, "DispatchFFNCombine,,4,4,1,,\nAdd,,4,4,1,,\n").unwrap();
    let sizes = Vec::from_iter(profile.measurements().iter().map(|it| &it.ep_size));
    assert_eq!(sizes, ["8", ""]);
}

#[test]
fn a_model_is_summarized_once_however_its_file_is_named() {
    let folder = TempDir::new().unwrap();
    let rows = "Add,,4,4,1,2,\nAdd,,4,4,9,4,\nAdd,,4,4,3,,\nAdd,,4,4,3,,\n";
    let file = write(&folder, "out/kernel_details.csv", DETAILS, rows);
    write(&folder, "PROF_1/op_summary_1.csv", SUMMARY, "Add,,4,4,70,,");
    let more = write(&folder, "more.csv", DETAILS, "Add,,4,4,4,,\n");
    let paths = [folder.path(), &file, &more];
    let profile = Profile::read_in_model(&paths, &ProfileOptions::default()).unwrap();
    let add = &profile.measurements()[0];
    let time = add.in_model.unwrap();
    assert_eq!((time.mean_us, time.median_us), (4.0, 3.0));
    assert_eq!(time.std_us, 7.2_f64.sqrt());
    assert_eq!(add.in_model_counters.get(0), Some(3.0));
    assert_eq!(add.isolated_us, None);
}

#[test]
fn folders_are_read_at_any_depth_in_name_order() {
    let folder = TempDir::new().unwrap();
    let root = folder.path();
    let read = |path: &str| Profile::read_isolated(&[root.join(path)], &ProfileOptions::default());
    assert_eq!(read("").unwrap_err().kind(), ErrorKind::NotFound);
    assert_eq!(read("absent").unwrap_err().kind(), ErrorKind::NotFound);

    for (name, rows) in [
        ("PROF_2/output/op_summary_1.csv", "C,,4,4,3,,"),
        ("PROF_1/output/op_summary_2.csv", "B,,4,4,2,,"),
        ("PROF_1/output/op_summary_1.csv", "A,,4,4,1,,"),
        ("PROF_1/output/op_statistic_1.csv", "D,,4,4,4,,"),
    ] {
        write(&folder, &format!("run/{name}"), SUMMARY, rows);
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink(root.join("run"), root.join("run/loop")).unwrap();
    let all = [("A", 1.0), ("B", 2.0), ("C", 3.0)];
    assert_eq!(times(&read("").unwrap()), all);
    assert_eq!(times(&read("run/PROF_1").unwrap()), all[..2]);
    assert_eq!(times(&read("run/PROF_2/output").unwrap()), all[2..]);
}

#[test]
fn what_is_not_a_whole_profile_is_refused() {
    for (header, rows, cause) in [
        ("", "", "is empty"),
        (
            "Name,Input Shapes,Duration(us)\n",
            "",
            "`OP Type` or `Type`",
        ),
        ("Type,Input Shapes\n", "", "no `Task Duration(us)` or"),
        ("Type,Duration(us)\n", "Add,1\n", "record_shapes"),
        (
            SUMMARY,
            "Add,,N/A,N/A,1,,\n",
            "1 profile row with no shapes",
        ),
        (
            SUMMARY,
            "Add,,4,4,12,,\nAdd,,4,4,1",
            "line 3: the profile is cut",
        ),
    ] {
        let message = isolated(header, rows).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_replay_without_times_is_empty_and_a_model_without_times_is_refused() {
    for rows in ["", "Add,,4,4,N/A,,\n"] {
        let profile = isolated(SUMMARY, rows).unwrap();
        assert!(profile.measurements().is_empty() && !profile.is_complete());
        assert!(profile.warnings().last().unwrap().contains(NO_USABLE_ROW));

        let folder = TempDir::new().unwrap();
        let path = write(&folder, "any.csv", DETAILS, rows);
        let error = Profile::read_in_model(&[path], &ProfileOptions::default()).unwrap_err();
        assert!(error.to_string().contains(NO_USABLE_ROW));
    }
}

#[test]
fn salvage_keeps_the_rows_before_each_fault() {
    let folder = TempDir::new().unwrap();
    let files = [
        write(&folder, "empty.csv", "", ""),
        write(&folder, "cut.csv", SUMMARY, "Add,,4,4,12,,\nAdd,,4,4,1"),
        write(&folder, "bad.csv", SUMMARY, "Add,,4,4,2,1 us,\n"),
        write(&folder, "whole.csv", SUMMARY, "Sort,,4,4,3,,\n"),
    ];
    let options = ProfileOptions {
        ep_size: None,
        salvage: true,
    };
    let read = |files| Profile::read_isolated(files, &options);
    let profile = read(&files[..]).unwrap();
    assert_eq!(times(&profile), [("Add", 12.0), ("Sort", 3.0)]);
    assert_eq!(
        (profile.warnings().len(), profile.is_complete()),
        (3, false)
    );
    assert!(read(&files[3..]).unwrap().is_complete());
    assert_eq!(read(&files[..1]).unwrap_err().kind(), ErrorKind::Malformed);
}

#[test]
fn a_row_that_lost_a_cell_and_was_padded_is_left_out() {
    let header = "OP Type,Task Duration(us),Wait,Input Shapes,Input Data Types,Input Formats,Output Shapes,Output Data Types,Output Formats,Context\n";
    let cells = [
        "Add",
        "7000",
        "2",
        "4;N/A",
        "FLOAT;INT8",
        "ND;29",
        "4",
        "FLOAT",
        "ND",
        "0",
    ];
    for lost in 1..cells.len() - 1 {
        let padded = [&cells[..lost], &cells[lost + 1..], &[""]].concat();
        let profile = isolated(
            header,
            &format!("{}\n{}\n", cells.join(","), padded.join(",")),
        )
        .unwrap();
        assert_eq!(times(&profile), [("Add", 7000.0)]);
        assert!(
            profile.warnings()[0].contains("1 profile row with"),
            "{lost}"
        );
    }
}

#[test]
fn a_fraction_of_a_cycle_gives_a_shifted_row_away() {
    let profile = isolated(SUMMARY, "Add,VEC,4,4,5,1.5,900\nAdd,VEC,4,4,3,900,0.25\n").unwrap();
    assert_eq!(times(&profile), [("Add", 5.0)]);
    assert!(profile.warnings()[0].contains("wrong kind"));
}
