//! Columns, dialects, and files that are refused or left alone.

use super::*;

fn add() -> [Measurement; 1] {
    [timed("Add", "8", "", 3.0)]
}

#[test]
fn a_new_file_has_the_standard_columns() {
    let folder = Fixture::new();
    folder.update(&[timed("MatMulV2", "4x8;6x8", "4x6", 3.0)], &all());
    let header = folder.header("MatMulV2.csv");
    assert_eq!(header.len(), 62);
    assert_eq!(header[8..10], [ISOLATED, IN_MODEL]);
    assert_eq!(header[12], "MicroBench aicore_time(us)");
    assert_eq!(header[61], "Profiling Average cube_utilization(%)");
    let row = format!(",,\"4,8;6,8\",,,\"4,6\",,,3.000000{}", ",".repeat(53));
    let expected = format!("{}\r\n{row}\r\n", header.join(","));
    assert_eq!(folder.text("MatMulV2.csv"), expected);
}

#[test]
fn legacy_columns_are_renamed_or_dropped_when_the_file_is_written() {
    let text = "Input Shapes,MicroBench Duration(us),MicroBench Task Duration(us),\
                MicroBench Kernel Duration(us),Owner\n4,12.5,13,14,me\n";
    let folder = Fixture::new().with("Add.csv", text);
    assert!(folder.update(&[], &pruning()).warnings().is_empty());
    assert_eq!(folder.text("Add.csv"), text);

    let report = folder.update(&add(), &all());
    let expected = "Input Shapes,Average Duration(us),Owner\r\n4,12.5,me\r\n8,3.000000,\r\n";
    assert_eq!(folder.text("Add.csv"), expected);
    assert_warning(&report, "`MicroBench Task Duration(us)`, with 1 time");
    assert_warning(&report, "`MicroBench Kernel Duration(us)`, with 1 time");
}

#[test]
fn a_row_s_only_time_outlives_its_legacy_column() {
    let text = "Input Shapes,Average Duration(us),MicroBench Task Duration(us),\
                MicroBench Kernel Duration(us)\n1,,13,14\n2,N/A,,15\n3,5.0,16,17\n";
    let folder = Fixture::new().with("Add.csv", text);
    let report = folder.update(&add(), &all());
    let expected = "Input Shapes,Average Duration(us)\r\n1,13\r\n2,15\r\n3,5.0\r\n8,3.000000\r\n";
    assert_eq!(folder.text("Add.csv"), expected);
    assert_warning(&report, "only time of 1 row from `MicroBench Task");
}

#[test]
fn a_file_of_in_model_times_gains_the_isolated_columns() {
    let text = "Owner,Input Shapes,Profiling Average aiv_time(us),OP State\nme,8,1.50,static\n";
    let folder = Fixture::new().with("Add.csv", text);
    folder.update(&add(), &all());
    let expected = "OP State,Accelerator Core,Input Shapes,Input Data Types,Input Formats,\
        Output Shapes,Output Data Types,Output Formats,Average Duration(us),Owner,\
        MicroBench aiv_time(us),Profiling Average aiv_time(us)\r\n\
        static,,8,,,,,,3.000000,me,,1.50\r\n";
    assert_eq!(folder.text("Add.csv"), expected);
}

#[test]
fn another_dialect_is_rewritten_with_its_meaning() {
    let text = "My times\n input shapes ;AVERAGE DURATION(US);Note\n4,4;1,5;a,b\n8;;\n";
    let units = std::iter::once(0xfeff).chain(text.encode_utf16());
    let bytes = Vec::from_iter(units.flat_map(u16::to_le_bytes));
    let folder = Fixture::new().with("Add.csv", bytes);
    let report = folder.update(&add(), &all());
    let expected =
        "Input Shapes,Average Duration(us),Note\r\n\"4,4\",1.5,\"a,b\"\r\n8,3.000000,\r\n";
    assert_eq!(folder.text("Add.csv"), expected);
    assert_warning(&report, "UTF-16LE, ';' between cells, decimal commas");
    assert_warning(&report, "drops the title row `My times`");
}

#[test]
fn one_bad_file_stops_the_whole_update() {
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n";
    for (content, cause) in [
        (pointer, "Git LFS pointer"),
        ("Input Shapes,A\n1,2,3\n", "beyond the header"),
        ("Input Shapes,A,A\n1,2,3\n", "`A`"),
    ] {
        let folder = Fixture::new().with_rows("Add.csv", &[]);
        let folder = folder.with("Zeta.csv", content);
        let message = folder.refusal(&add(), &all());
        assert_contains(&message, "Zeta.csv");
        assert_contains(&message, cause);
        assert_eq!(folder.names(), ["Add.csv", "Zeta.csv"]);
        assert_eq!(folder.text("Add.csv"), format!("{HEADER}\n"));
        assert_eq!(folder.text("Zeta.csv"), content);
    }
}

#[test]
fn other_files_are_left_alone() {
    let others: [(&str, &[u8]); 5] = [
        ("hcom.csv", b"bytes,Duration(us)\n1,,extra\n"),
        ("notes.csv", b"PK\x03\x04\0\xff\xfe"),
        ("._Add.csv", b"Input Shapes\n1\n"),
        ("kernel_details.csv", b"Input Shapes\n1\n"),
        ("op_mapping.yaml", b"a: b\n"),
    ];
    let folder = Fixture::new().with_rows("Add.csv", &[]);
    let folder = others
        .iter()
        .fold(folder, |it, file| it.with(file.0, file.1));
    let report = folder.update(&[timed("hcom", "1", "1", 1.0)], &pruning());
    assert_warning(&report, "hcom.csv is no operator's table");
    assert_eq!(folder.database.operators().unwrap(), ["Add"]);
    for (name, content) in others {
        assert_eq!(fs::read(folder.path(name)).unwrap(), content);
    }
}

#[test]
fn progress_counts_rows_without_either_time() {
    let folder = Fixture::new().with_rows("Add.csv", &["1,1,,", "2,2,1,", "3,3,0,1"]);
    let folder = folder.with("notes.csv", "");
    let [progress] = &folder.database.progress(&[]).unwrap()[..] else {
        panic!("one file is an operator's");
    };
    assert_eq!((progress.rows, progress.unfilled), (3, 1));
    let error = folder.with("Sort.csv", "").database.progress(&[]);
    assert_contains(&error.unwrap_err().to_string(), "no header");
}
