//! Imports and recordings, and the device that a folder belongs to.

use halmark_db::{ErrorKind, InModelTime, Kernel, Origin, Source};

use super::*;

fn from(source: Source, mode: UpdateMode) -> UpdateOptions {
    options(|it| (it.source, it.mode) = (source, mode))
}

fn recorded(workers: &str) -> Source {
    Source::Recorded(Origin::new("cpu").with("workers", workers))
}

fn kernel(id: &str, isolated_us: Option<f64>, in_model_us: Option<f64>) -> Measurement {
    let mut measurement = timed("MatMulV2", "", "4x6", 0.0);
    let mut kernel = Kernel::default();
    (kernel.id, kernel.name, kernel.launch) = (id.into(), "product".into(), "2x1x1".into());
    measurement.kernel = Some(kernel);
    measurement.isolated_us = isolated_us;
    measurement.in_model = InModelTime::from_samples(in_model_us);
    measurement
}

#[test]
fn an_import_fills_the_in_model_columns_and_keeps_the_rest() {
    let text = "Input Shapes,Average Duration(us),Owner\n4,1.0,me\n";
    let folder = Fixture::new().with("MatMulV2.csv", text);
    let path = folder.parent.path().join("kernel_details.csv");
    let rows = "MatMulV2,4,2,1\nMatMulV2,4,4,2\nMatMulV2,8,5,N/A\nGelu,8,6,1\n";
    let header = "Type,Input Shapes,Duration(us),aiv_time(us)";
    fs::write(&path, format!("{header}\n{rows}")).unwrap();
    let profile = Profile::read_in_model(&[path], &ProfileOptions::default()).unwrap();
    let import = from(Source::Imported(None), UpdateMode::All);
    let report = folder.update(profile.measurements(), &import);

    assert_eq!((counts(&report), report.hotspots()), ([1, 2, 0, 0], 1));
    let expected = "Input Shapes,Average Duration(us),Profiling Average Duration(us),\
        Profiling Median Duration(us),Profiling Std Duration(us),MicroBench aiv_time(us),\
        Profiling Average aiv_time(us),Owner\r\n\
        4,1.0,3.000000,3.000000,1.000000,,1.500000,me\r\n8,,5.000000,5.000000,0.000000,,,\r\n";
    assert_eq!(folder.text("MatMulV2.csv"), expected);
    assert_eq!(folder.names(), ["Gelu.csv", "MatMulV2.csv", "reports"]);
}

#[test]
fn an_import_of_what_is_missing_ignores_isolated_times() {
    let folder = Fixture::new().with_rows("Add.csv", &["1,1,2.0,", "2,2,,7.0"]);
    let times = ["1", "2"].map(|size| {
        let mut measurement = timed("Add", size, size, 9.0);
        measurement.in_model = InModelTime::from_samples([3.0]);
        measurement
    });
    let import = from(Source::Imported(None), UpdateMode::MissingOnly);
    assert_eq!(counts(&folder.update(&times, &import)), [1, 0, 0, 1]);
    assert_eq!(folder.column("Add.csv", IN_MODEL), ["3.000000", "7.0"]);
    assert_eq!(folder.column("Add.csv", ISOLATED), ["2.0", ""]);
}

#[test]
fn a_recording_keeps_kernels_apart_and_fills_each_time_that_lacks() {
    let (folder, name) = (Fixture::new(), "MatMulV2.csv");
    let first = [
        kernel("a", Some(2e-8), Some(1.0)),
        kernel("b", None, Some(2.0)),
    ];
    folder.update(&first, &from(recorded("2"), UpdateMode::All));
    let extra = ["Kernel", "Kernel ID", "Kernel Launch"];
    assert_eq!(folder.header(name)[62..], extra);
    assert_eq!(folder.column(name, "MicroBench aiv_time(us)"), ["", ""]);

    let second = [
        kernel("a", None, None),
        kernel("b", Some(5.0), Some(6.0)),
        kernel("c", Some(7.0), None),
        kernel("d", None, None),
    ];
    let lacks = folder.database.lacks(&second).unwrap();
    let lacks = Vec::from_iter(lacks.iter().map(|it| [it.isolated, it.in_model]));
    assert_eq!(lacks, [[false; 2], [true, false], [true; 2], [true; 2]]);
    let report = folder.update(&second, &from(recorded("2"), UpdateMode::MissingOnly));
    assert_eq!(counts(&report), [1, 1, 0, 1]);
    let isolated = ["2.000000e-8", "5.000000", "7.000000"];
    assert_eq!(folder.column(name, ISOLATED), isolated);
    assert_eq!(folder.column(name, IN_MODEL), ["1.000000", "2.000000", ""]);
}

#[test]
fn a_folder_takes_one_device() {
    let named = |name| Source::Replayed(Some(Origin::new(name)));
    let unnamed = || Source::Replayed(None);
    for (first, second, is_taken) in [
        (recorded("2"), recorded("2"), true),
        (recorded("2"), recorded("4"), false),
        (recorded("2"), unnamed(), false),
        (recorded("2"), Source::Imported(None), false),
        (unnamed(), recorded("2"), false),
        (unnamed(), named("A2"), true),
        (named("A2"), unnamed(), true),
        (named("A2"), Source::Imported(Some(Origin::new("A2"))), true),
        (named("A2"), named("A3"), false),
        (named("A2"), Source::Recorded(Origin::new("A2")), false),
    ] {
        let folder = Fixture::new();
        let times = [timed("Add", "8", "8", 3.0)];
        folder.update(&times, &from(first.clone(), UpdateMode::All));
        assert_eq!(folder.path("halmark-db.json").exists(), first != unnamed());
        let expected = (!is_taken).then_some(ErrorKind::WrongDevice);
        let checked = folder.database.check_source(&second);
        assert_eq!(checked.err().map(|it| it.kind()), expected, "{second:?}");
        let options = from(second, UpdateMode::All);
        let updated = folder.database.update(&times, &options);
        assert_eq!(updated.err().map(|it| it.kind()), expected);
    }
}

#[test]
fn the_origin_file_keeps_its_form_and_a_newer_one_is_refused() {
    let folder = Fixture::new();
    let times = [kernel("a", Some(1.0), None)];
    folder.update(&times, &from(recorded("2"), UpdateMode::All));
    let stored: serde_json::Value = folder.text("halmark-db.json").parse().unwrap();
    let origin = serde_json::json!({"device": "cpu", "workers": "2"});
    let expected = serde_json::json!({"format": 1, "source": "halmark", "origin": origin});
    assert_eq!(stored, expected);

    let folder = folder.with("halmark-db.json", r#"{"format": 2}"#);
    assert_contains(&folder.refusal(&times, &all()), "has format 2");
    assert!(folder.database.operators().is_err());
}
