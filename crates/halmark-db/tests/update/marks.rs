//! Times from disturbed samples.

use halmark_db::{InModelTime, Origin, Query, Source};

use super::*;

const MARKS: &str = "Disturbed Times";

/// Records `us` alone and twice that in a model.
fn record(folder: &Fixture, mode: UpdateMode, us: f64, marks: [bool; 2]) -> Report {
    let mut row = timed("Add", "1", "1", us);
    row.in_model = InModelTime::from_samples([2.0 * us]);
    [row.isolated_disturbed, row.in_model_disturbed] = marks;
    let source = Source::Recorded(Origin::new("cpu"));
    folder.update(&[row], &options(|it| (it.source, it.mode) = (source, mode)))
}

fn stored(folder: &Fixture) -> [(f64, bool); 2] {
    let row = &folder.database.query(&Query::new("Add")).unwrap().matches[0];
    assert!(row.other_cells.is_empty(), "{row:?}");
    [
        (row.isolated_us.unwrap(), row.isolated_disturbed),
        (row.in_model_mean_us.unwrap(), row.in_model_disturbed),
    ]
}

#[test]
fn a_marked_time_never_replaces_a_clean_one_nor_changes_its_file() {
    for mode in [UpdateMode::All, UpdateMode::MissingOnly] {
        let folder = Fixture::new();
        record(&folder, mode, 32.0, [false; 2]);
        let before = folder.text("Add.csv");
        let report = record(&folder, mode, 225.0, [true; 2]);
        assert_eq!((counts(&report), report.disturbed()), ([0, 0, 0, 1], 0));
        assert_contains(report.markdown(), "| Disturbed times left out | 2 ");
        assert_eq!(folder.text("Add.csv"), before);

        record(&folder, UpdateMode::All, 30.0, [false, true]);
        assert_eq!(stored(&folder), [(30.0, false), (64.0, false)]);
        assert_eq!(folder.header("Add.csv").len(), 62);
    }
}

#[test]
fn each_marked_time_gives_way_to_a_clean_one_and_makes_no_hotspot() {
    for (mode, in_model_us) in [(UpdateMode::All, 80.0), (UpdateMode::MissingOnly, 450.0)] {
        let folder = Fixture::new();
        let report = record(&folder, mode, 225.0, [true; 2]);
        assert_eq!((report.disturbed(), report.hotspots()), (2, 0));
        assert_contains(report.markdown(), "| Disturbed times stored | 2 ");
        assert_eq!(folder.column("Add.csv", MARKS), ["isolated;in-model"]);

        assert_eq!(record(&folder, mode, 40.0, [false, true]).hotspots(), 0);
        assert_eq!(stored(&folder), [(40.0, false), (in_model_us, true)]);
        let lack = folder
            .database
            .lacks(&[timed("Add", "1", "1", 0.0)])
            .unwrap()[0];
        assert_eq!((lack.isolated, lack.in_model), (false, true));

        assert_eq!(record(&folder, mode, 32.0, [true, false]).hotspots(), 1);
        assert_eq!(stored(&folder), [(40.0, false), (64.0, false)]);
        assert_eq!(folder.column("Add.csv", MARKS), [""]);
    }
}
