use std::fs;

use tempfile::TempDir;

use super::*;

const HEADER: &str = "Input Shapes,Input Data Types,Output Shapes,Average Duration(us)\n";

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (operator, text) in files {
        let header = if text.starts_with('"') { HEADER } else { "" };
        let path = folder.path().join(format!("{operator}.csv"));
        fs::write(path, format!("{header}{text}")).unwrap();
    }
    folder
}

fn ask(folder: &TempDir, operator: &str, shape: impl FnOnce(&mut Query)) -> Result<Answer> {
    let mut query = Query::new(operator);
    shape(&mut query);
    Database::open(folder.path())?.query(&query)
}

fn by_shapes(folder: &TempDir, operator: &str, shapes: &str) -> Answer {
    ask(folder, operator, |it| it.input_shapes = Some(shapes.into())).unwrap()
}

fn times(entries: &[Entry]) -> Vec<f64> {
    entries.iter().map(|it| it.latency_us.unwrap()).collect()
}

fn matmuls() -> TempDir {
    let own = r#""64,16;32,16",F;F,"64,32",1
"64,16;32,16;32",F;F;F,"64,32",2
"128,16;256,16",F;F,"128,256",3
"8,40;8,40",F;F,"8,8",4
"8,40;8,40",F;F,"40,40",5
"#;
    let alias = r#""64,16;16,32",H;H,"64,32",6"#;
    folder(&[("MatMulV3", own), ("MatMulCommon", alias)])
}

#[test]
fn matmuls_match_however_they_are_typed_or_transposed() {
    let folder = matmuls();
    for shapes in ["64,16;32,16", "64x16;16x32", "(16, 64); [32 16]"] {
        let answer = by_shapes(&folder, "MatMulV3", shapes);
        assert_eq!(times(&answer.matches), [1.0, 6.0], "{shapes}");
        assert_eq!(answer.nearest, []);
    }
    let found = |operator, shapes| times(&by_shapes(&folder, operator, shapes).matches);
    assert_eq!(found("MatMulCommon", "64x16;16x32"), [6.0, 1.0]);
    assert_eq!(found("MatMulV2", "64x16;16x32;32"), [2.0]);
    assert_eq!(found("MatMulV3", "8x40;8x40"), [4.0, 5.0]);
}

#[test]
fn further_parts_narrow_the_answer() {
    let folder = matmuls();
    let answer = ask(&folder, "MatMulV3", |query| {
        query.input_shapes = Some("8x40;8x40".into());
        query.output_shapes = Some("40x40".into());
    });
    assert_eq!(times(&answer.unwrap().matches), [5.0]);
    let answer = ask(&folder, "MatMulV3", |query| {
        query.input_shapes = Some("64x16;32x16".into());
        query.input_types = Some("h, h".into());
    });
    assert_eq!(times(&answer.unwrap().matches), [6.0]);
    let all = ask(&folder, "MatMulV3", |_| {}).unwrap();
    assert_eq!(times(&all.matches), [1.0, 2.0, 3.0, 4.0, 5.0]);
}

#[test]
fn parameter_operands_play_no_part() {
    let folder = folder(&[
        ("Slice", r#""6,96;2;2",F;I;I,"3,96",1"#),
        ("Index", r#""90,8;1;2;12",F;I;I;I,"12,8",2"#),
    ]);
    let found = |operator, shapes| times(&by_shapes(&folder, operator, shapes).matches);
    assert_eq!(found("Slice", "6x96"), [1.0]);
    for shapes in ["90x8;12", "90x8;1;2;12", "90x8;3;12"] {
        assert_eq!(found("Index", shapes), [2.0], "{shapes}");
    }
    assert!(found("Index", "90x8;13").is_empty());
}

#[test]
fn a_miss_gives_the_nearest_rows() {
    let rows = r#""100",F,,5
"100,8;8",F;F,,6
"900,8",F,,4
"50,8",F,,3
"110,8",H,,2
"110,8",F,,1
"#;
    let answer = ask(&folder(&[("Relu", rows)]), "Relu", |query| {
        query.input_shapes = Some("100x8".into());
        query.input_types = Some("F".into());
    });
    let answer = answer.unwrap();
    assert_eq!(answer.matches, []);
    assert_eq!(times(&answer.nearest), [1.0, 2.0, 3.0, 4.0, 5.0]);
}

#[test]
fn an_entry_has_only_usable_times() {
    let text = "Saved on Monday\n\
        input shapes;Average Duration(us);Profiling Average Duration(us);\
        Profiling Std Duration(us);Duration(us);Note\n\
        4;0;2,5;0;9;checked\n\
        5;N/A;inf;0;9;\n\
        6;;;;;\n\
        ;7;;;;Total\n";
    let folder = folder(&[("Abs", text)]);
    let rows = ask(&folder, "Abs", |_| {}).unwrap().matches;
    let parts = |it: &Entry| (it.line, it.isolated_us, it.in_model_std_us, it.latency_us);
    let expected = [
        (3, None, Some(0.0), Some(2.5)),
        (4, None, None, Some(9.0)),
        (5, None, None, None),
    ];
    assert_eq!(Vec::from_iter(rows.iter().map(parts)), expected);
    assert_eq!(rows[0].file, folder.path().join("Abs.csv"));
    assert_eq!(rows[0].other_cells["Note"], "checked");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn ep_sizes_and_kernels_tell_rows_apart() {
    let text = "Input Shapes,Average Duration(us),EP Size,Kernel ID,Kernel\n\
        4,1,8,ab12,mix\n4,2,16,cd34,mix\n";
    let folder = folder(&[("DispatchFFNCombine", text)]);
    let found = |ep_size, kernel: Option<&str>| {
        let answer = ask(&folder, "DispatchFFNCombine", |query| {
            query.ep_size = ep_size;
            query.kernel = kernel.map(str::to_owned);
        });
        times(&answer.unwrap().matches)
    };
    assert_eq!(found(Some(16), None), [2.0]);
    assert_eq!(found(None, Some("ab12")), [1.0]);
    assert_eq!(found(None, Some("mix")), [1.0, 2.0]);
}

#[test]
fn bad_queries_name_the_fix() {
    let folder = folder(&[("Add", HEADER), ("RmsNorm", HEADER), ("notes", "a,b\n")]);
    let error = ask(&folder, "rmsnrom", |_| {}).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::UnknownOperator);
    assert!(error.to_string().contains("names are `RmsNorm`"), "{error}");
    let error = ask(&folder, "notes", |_| {}).unwrap_err();
    assert!(error.to_string().contains("no `Input Shapes`"), "{error}");
    let error = ask(&folder, "Add", |it| it.input_shapes = Some("4xf32".into())).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidInput);
}

#[test]
fn a_name_that_ends_like_a_replay_script_is_first_taken_as_it_is() {
    let folder = folder(&[("scan", "\"4\",,,1\n"), ("scan_run", "\"4\",,,2\n")]);
    for (name, operator, us) in [("scan_run", "scan_run", 2.0), ("scan_run.py", "scan", 1.0)] {
        let answer = by_shapes(&folder, name, "4");
        assert_eq!(
            (&*answer.operator, times(&answer.matches)),
            (operator, vec![us])
        );
    }
}

#[test]
fn a_row_whose_cells_have_shifted_is_named_and_not_served() {
    let folder = tempfile::tempdir().unwrap();
    let text = "Input Shapes,Input Data Types,Input Formats,Average Duration(us)\n4,FLOAT,ND,2\nFLOAT,ND,3,\n";
    std::fs::write(folder.path().join("Add.csv"), text).unwrap();
    let answer = Database::open(folder.path())
        .unwrap()
        .query(&Query::new("Add"))
        .unwrap();
    assert_eq!(answer.matches.len(), 1);
    assert!(answer.warnings[0].contains("line 3"));
}
