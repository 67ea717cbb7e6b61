//! Which files an update chooses, creates and locks.

use halmark_db::ErrorKind;

use super::*;

fn two() -> [Measurement; 2] {
    ["Add", "Gelu"].map(|operator| timed(operator, "8", "8", 3.0))
}

#[test]
fn an_operator_without_a_file_is_listed_until_it_is_selected() {
    let folder = Fixture::new().with_rows("Add.csv", &[]);
    let report = folder.update(&two(), &all());
    assert_contains(report.markdown(), "## Operators Without a File\n");
    assert_contains(report.markdown(), "| Gelu     | 1      | select it");
    assert_eq!(folder.names(), ["Add.csv", "reports"]);
    folder.update(&two(), &selecting("Gelu_run.py"));
    assert_eq!(folder.column("Gelu.csv", ISOLATED), ["3.000000"]);
}

#[test]
fn a_selection_leaves_other_files_alone() {
    let folder = Fixture::new().with_rows("Add.csv", &[]);
    let folder = folder.with_rows("Gelu.csv", &[]);
    assert_eq!(folder.update(&two(), &selecting("Add.csv")).added(), 1);
    assert_eq!(folder.text("Gelu.csv"), format!("{HEADER}\n"));
    assert_eq!(folder.update(&two(), &selecting("Sort")).added(), 0);
}

#[test]
fn an_unknown_name_lists_the_known_ones_and_makes_no_folder() {
    let folder = Fixture::new();
    let database = Database::at(folder.path("absent"));
    let error = database.update(&two(), &selecting("Ad")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::UnknownOperator);
    assert_contains(&error.to_string(), "`Ad`; choose from Add, AddRmsNormBias");
    assert_contains(&error.to_string(), "Gelu");
    assert!(folder.names().is_empty());
    let error = Database::open(folder.path("absent")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NotFound);
}

#[test]
fn a_deeper_file_counts_only_if_it_is_the_only_one() {
    let names = ["backup/Add.csv", "reports/Add.csv", "msprof_run_1/Add.csv"];
    let with_row = |folder: Fixture, name| folder.with_rows(name, &["8,8,,"]);
    let deep = || names.into_iter().fold(Fixture::new(), with_row);

    let folder = with_row(deep(), "Add.csv");
    folder.update(&two(), &selecting("Add"));
    assert_eq!(folder.column("Add.csv", ISOLATED), ["3.000000"]);
    assert_eq!(folder.column("backup/Add.csv", ISOLATED), [""]);

    let folder = deep();
    folder.update(&two(), &selecting("Add"));
    assert_eq!(folder.column("backup/Add.csv", ISOLATED), ["3.000000"]);
    let message = with_row(folder, "old/Add.csv").refusal(&two(), &selecting("Add"));
    assert_contains(&message, "both files of Add");
}

#[test]
fn a_name_cannot_leave_the_folder_or_hide_a_file() {
    let long = "a".repeat(300);
    let names = [
        "../Up", "N/A", "a\\b", "/root", "..", ".hidden", "", "NUL", "com1.x", "C:x", "a\nb",
        "-rf", &long, "add", "Add",
    ];
    let folder = Fixture::new();
    let report = folder.update(&names.map(|name| timed(name, "8", "8", 3.0)), &all());
    assert_eq!(folder.names(), ["Add.csv", "reports"]);
    assert_eq!(fs::read_dir(folder.parent.path()).unwrap().count(), 1);
    assert_eq!(report.warnings().len(), names.len() - 1);
    assert_warning(&report, "`add`: its name differs from Add.csv only in case");
}

#[test]
fn a_dry_run_reports_the_same_and_writes_nothing() {
    let folder = Fixture::new();
    let database = Database::at(folder.path("absent"));
    let dry = database.update(&two(), &options(|it| it.dry_run = true));
    let dry = dry.unwrap();
    assert!(folder.names().is_empty() && dry.saved().is_empty());
    let real = database.update(&two(), &all()).unwrap();
    assert_eq!((real.added(), real.markdown()), (2, dry.markdown()));
}

#[test]
fn an_unwritable_report_changes_nothing() {
    let folder = Fixture::new().with_rows("Add.csv", &[]).with("reports", "");
    assert_contains(&folder.refusal(&two(), &all()), "database is unchanged");
    assert_eq!(folder.names(), ["Add.csv", "reports"]);
    assert_eq!(folder.text("Add.csv"), format!("{HEADER}\n"));
}

#[test]
fn updates_at_once_lose_no_row_and_no_report() {
    let folder = Fixture::new().with_rows("Add.csv", &[]);
    let folder = &folder.with_rows("Gelu.csv", &[]);
    std::thread::scope(|scope| {
        for writer in 0..6 {
            scope.spawn(move || {
                for round in 0..4 {
                    let shape = format!("{writer}x{round}");
                    let times = ["Add", "Gelu"].map(|it| timed(it, &shape, "", 1.0));
                    folder.update(&times, &all());
                    let progress = folder.database.progress(&[]).unwrap();
                    assert_eq!(progress[0].rows, progress[1].rows);
                }
            });
        }
    });
    assert_eq!(folder.column("Add.csv", ISOLATED).len(), 24);
    assert_eq!(fs::read_dir(folder.path("reports")).unwrap().count(), 48);
    assert_eq!(folder.names(), ["Add.csv", "Gelu.csv", "reports"]);
}

#[cfg(unix)]
#[test]
fn permissions_are_kept_and_a_link_is_not_replaced() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Fixture::new().with_rows("Add.csv", &[]);
    let path = folder.path("Add.csv");
    fs::set_permissions(&path, fs::Permissions::from_mode(0o660)).unwrap();
    assert_eq!(folder.update(&two(), &all()).added(), 1);
    let mode = fs::metadata(&path).unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o660);

    let target = folder.parent.path().join("shared.csv");
    fs::write(&target, HEADER).unwrap();
    symlink(&target, folder.path("Gelu.csv")).unwrap();
    assert_contains(&folder.refusal(&two(), &all()), "symbolic link");
    assert!(folder.path("Gelu.csv").is_symlink());
    assert_eq!(fs::read_to_string(target).unwrap(), HEADER);
}

#[test]
fn the_folders_own_files_must_be_regular_and_small() {
    for name in ["halmark-db.json", ".halmark-db.journal"] {
        for (fixture, cause) in [
            (
                Fixture::new().with(&format!("{name}/inside"), ""),
                "not a regular file",
            ),
            (
                Fixture::new().with(name, vec![b' '; 17 << 20]),
                "limit of 16 MiB",
            ),
        ] {
            let error = fixture.database.operators().unwrap_err();
            let source = std::error::Error::source(&error).unwrap().to_string();
            assert!(
                error.to_string().contains(name) && source.contains(cause),
                "{error:?}"
            );
        }
    }
}
