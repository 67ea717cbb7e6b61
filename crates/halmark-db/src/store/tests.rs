use std::cell::RefCell;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use tempfile::TempDir;

use super::journal::JOURNAL;
use super::*;
use crate::{Database, Measurement, Operands, Origin, Report, Source, UpdateOptions};

type Hook = Box<dyn FnMut() -> io::Result<()>>;

thread_local! {
    static HOOK: RefCell<Option<Hook>> = const { RefCell::new(None) };
}

pub(super) fn step() -> io::Result<()> {
    HOOK.with_borrow_mut(|hook| hook.as_mut().map_or(Ok(()), |hook| hook()))
}

/// Runs `work` with `hook` at each step. Returns nothing if the hook killed it.
fn with_hook<T>(
    hook: impl FnMut() -> io::Result<()> + 'static,
    work: impl FnOnce() -> T,
) -> Option<T> {
    HOOK.set(Some(Box::new(hook)));
    let outcome = catch_unwind(AssertUnwindSafe(work));
    HOOK.set(None);
    outcome
        .map_or_else(
            |panic| panic.is::<Killed>().then_some(None),
            |it| Some(Some(it)),
        )
        .expect("only the hook unwinds")
}

struct Killed;

fn kill() -> io::Result<()> {
    resume_unwind(Box::new(Killed))
}

fn full_disk() -> io::Result<()> {
    Err(ErrorKind::StorageFull.into())
}

fn at_step(number: usize, action: fn() -> io::Result<()>) -> impl FnMut() -> io::Result<()> {
    let mut steps = 0..;
    move || match steps.next() == Some(number) {
        true => action(),
        false => Ok(()),
    }
}

const OLD: &str = "Input Shapes,Average Duration(us)\n8,\n";
const NEW: &str = "Input Shapes,Average Duration(us)\r\n8,2.000000\r\n";

fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("deep")).unwrap();
    for name in ["Add.csv", "deep/Mul.csv"] {
        fs::write(folder.path().join(name), OLD).unwrap();
    }
    folder
}

/// Changes two files, and creates an operator's file, the origin and the reports.
fn update(folder: &Path, dry_run: bool) -> crate::Result<Report> {
    let operators = ["Add", "Mul", "Sub"];
    let measurements = operators.map(|operator| Measurement {
        isolated_us: Some(2.0),
        ..Measurement::new(
            operator,
            Operands::from_cells(["", "", "8", "", "", "", "", ""]),
        )
    });
    let options = UpdateOptions {
        source: Source::Replayed(Some(Origin::new("one"))),
        operators: operators.map(String::from).into(),
        dry_run,
        ..UpdateOptions::default()
    };
    Database::at(folder).update(&measurements, &options)
}

/// Every file's content, by its path without digits.
fn snapshot(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut files = BTreeMap::new();
    let mut directories = vec![folder.to_owned()];
    while let Some(directory) = directories.pop() {
        for path in entries(&directory).unwrap() {
            let name = path.strip_prefix(folder).unwrap().to_str().unwrap();
            if path.is_dir() {
                directories.push(path);
            } else if name.starts_with("reports") {
                files.insert(name.replace(char::is_numeric, ""), Vec::new());
            } else if name != ".halmark-db.lock" {
                files.insert(name.replace('\\', "/"), fs::read(&path).unwrap());
            }
        }
    }
    files
}

/// A folder whose update was killed once it had its journal.
fn interrupted() -> TempDir {
    let folder = folder();
    let journal = folder.path().join(JOURNAL);
    let hook = move || if journal.exists() { kill() } else { Ok(()) };
    assert!(with_hook(hook, || update(folder.path(), false)).is_none());
    folder
}

#[test]
fn a_kill_at_any_step_ends_in_the_old_or_the_new_folder() {
    let finished = folder();
    let old = snapshot(finished.path());
    update(finished.path(), false).unwrap();
    let new = snapshot(finished.path());
    let (mut undone, mut completed) = (0, 0);
    for number in 0.. {
        let folder = folder();
        let folder = folder.path();
        if with_hook(at_step(number, kill), || update(folder, false)).is_some() {
            break;
        }
        for (name, content) in snapshot(folder) {
            let is_whole = [&old, &new]
                .iter()
                .any(|it| it.get(&name) == Some(&content));
            assert!(is_whole || !name.ends_with(".csv"), "{name} at {number}");
        }
        let is_decided = folder.join(JOURNAL).exists();
        // The recovery is killed too, after one rename.
        with_hook(at_step(1, kill), || Database::at(folder).operators());
        Database::at(folder).operators().unwrap();
        assert_eq!(&snapshot(folder), if is_decided { &new } else { &old });
        *(if is_decided {
            &mut completed
        } else {
            &mut undone
        }) += 1;
    }
    assert!(undone > 12 && completed > 6, "{undone}, {completed}");
}

#[test]
fn a_full_disk_changes_nothing_or_is_finished_later() {
    let old = snapshot(folder().path());
    let mut unchanged = 0;
    for number in 0.. {
        let folder = folder();
        let folder = folder.path();
        let outcome = with_hook(at_step(number, full_disk), || update(folder, false));
        let Err(error) = outcome.unwrap() else { break };
        if folder.join(JOURNAL).exists() {
            assert_eq!(Database::at(folder).operators().unwrap(), ["Add", "Sub"]);
        } else {
            assert!(error.to_string().contains("unchanged"), "{error}");
            assert_eq!(snapshot(folder), old);
            assert!(!folder.join("reports").exists());
            unchanged += 1;
        }
    }
    assert!(unchanged > 12, "{unchanged}");
}

#[test]
fn a_dry_run_reads_through_a_journal_and_leaves_it() {
    let folder = interrupted();
    let before = snapshot(folder.path());
    let report = update(folder.path(), true).unwrap();
    assert_eq!((report.updated(), report.added()), (0, 0));
    let database = Database::at(folder.path()).without_recovery();
    assert_eq!(database.operators().unwrap(), ["Add", "Sub"]);
    assert_eq!(snapshot(folder.path()), before);
}

#[test]
fn a_reader_that_may_not_write_reads_through_a_journal() {
    let folder = interrupted();
    let denied = || Err(ErrorKind::ReadOnlyFilesystem.into());
    let operators = with_hook(denied, || Database::at(folder.path()).operators());
    assert_eq!(operators.unwrap().unwrap(), ["Add", "Sub"]);
    assert!(folder.path().join(JOURNAL).exists());
}

#[test]
fn an_edit_after_the_kill_survives() {
    let folder = interrupted();
    let edit = "Input Shapes\n16\n";
    fs::write(folder.path().join("Add.csv"), edit).unwrap();
    let database = Database::at(folder.path());
    let error = database.operators().unwrap_err();
    assert_eq!(error.kind(), crate::ErrorKind::Conflict);
    assert!(error.to_string().contains("Add.csv.interrupted"), "{error}");
    let files = snapshot(folder.path());
    assert_eq!(files["Add.csv"], edit.as_bytes());
    assert_eq!(files["Add.csv.interrupted"], NEW.as_bytes());
    assert_eq!(files["deep/Mul.csv"], NEW.as_bytes());
    assert_eq!(database.operators().unwrap(), ["Add", "Sub"]);
}

#[test]
fn an_edit_during_the_update_stops_it() {
    let folder = folder();
    let path = folder.path().join("Add.csv");
    let reports = folder.path().join("reports");
    let edit = move || match reports.exists() {
        true => fs::write(&path, "edited"),
        false => Ok(()),
    };
    let error = with_hook(edit, || update(folder.path(), false)).unwrap();
    assert_eq!(error.unwrap_err().kind(), crate::ErrorKind::Conflict);
    let files = snapshot(folder.path());
    assert_eq!(Vec::from_iter(files.values()), [b"edited", OLD.as_bytes()]);
}

#[test]
fn a_journal_that_no_update_wrote_is_refused() {
    let parent = folder();
    let database = parent.path().join("deep");
    fs::write(parent.path().join(".halmark-db.0.tmp"), "other").unwrap();
    let entry = |path: &Path| serde_json::json!({"format": 1, "files": [{"path": path}]});
    for (journal, expected) in [
        (entry("../New.csv".as_ref()), "no file of this database"),
        (entry(&parent.path().join("New.csv")), "no file of this"),
        (entry("op_mapping.yaml".as_ref()), "no file of this"),
        (serde_json::json!({"format": 2}), "format 2"),
        (serde_json::json!("text"), "damaged"),
    ] {
        fs::write(database.join(JOURNAL), journal.to_string()).unwrap();
        let error = Database::at(&database).operators().unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
        assert!(!parent.path().join("New.csv").exists());
    }
}
