//! Updates of whole folders, through the public interface.

mod files;
mod folder;
mod marks;
mod merge;
mod report;
mod sources;

use std::fs;
use std::path::PathBuf;

use halmark_db::{
    Database, Measurement, Operands, Profile, ProfileOptions, Report, UpdateMode, UpdateOptions,
};
use tempfile::TempDir;

const ISOLATED: &str = "Average Duration(us)";
const IN_MODEL: &str = "Profiling Average Duration(us)";
/// The header of most test files.
const HEADER: &str =
    "Input Shapes,Output Shapes,Average Duration(us),Profiling Average Duration(us)";

/// A database, in a folder that has nothing else.
struct Fixture {
    parent: TempDir,
    database: Database,
}

impl Fixture {
    fn new() -> Self {
        let parent = tempfile::tempdir().unwrap();
        let database = Database::at(parent.path().join("database"));
        fs::create_dir(database.path()).unwrap();
        Self { parent, database }
    }

    fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    /// Adds a file of [`HEADER`] and `rows`, where `x` stands for the comma of a shape.
    fn with_rows(self, name: &str, rows: &[&str]) -> Self {
        let quoted = |cell: &str| format!("\"{}\"", cell.replace('x', ","));
        let line = |row: &&str| Vec::from_iter(row.split(',').map(quoted)).join(",") + "\n";
        let lines: String = rows.iter().map(line).collect();
        self.with(name, format!("{HEADER}\n{lines}"))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.database.path().join(name)
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.database.path()).unwrap();
        let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let mut names = Vec::from_iter(names.filter(|name| name != ".halmark-db.lock"));
        names.sort();
        names
    }

    fn header(&self, name: &str) -> Vec<String> {
        let mut reader = csv::Reader::from_path(self.path(name)).unwrap();
        reader.headers().unwrap().iter().map(String::from).collect()
    }

    fn column(&self, name: &str, column: &str) -> Vec<String> {
        let place = self.header(name).iter().position(|it| it == column);
        let place = place.unwrap_or_else(|| panic!("{name} has no `{column}`"));
        let rows = csv::Reader::from_path(self.path(name)).unwrap();
        let cells = rows.into_records().map(|row| row.unwrap()[place].into());
        cells.collect()
    }

    fn update(&self, measurements: &[Measurement], options: &UpdateOptions) -> Report {
        self.database.update(measurements, options).unwrap()
    }

    fn refusal(&self, measurements: &[Measurement], options: &UpdateOptions) -> String {
        let outcome = self.database.update(measurements, options);
        outcome.unwrap_err().to_string()
    }

    /// The measurements of a replay's profile.
    fn replayed(&self, profile: &str, ep_size: Option<u32>) -> Vec<Measurement> {
        let path = self.parent.path().join("op_summary_1.csv");
        fs::write(&path, profile).unwrap();
        let mut options = ProfileOptions::default();
        options.ep_size = ep_size;
        let profile = Profile::read_isolated(&[path], &options).unwrap();
        profile.measurements().to_vec()
    }
}

/// A time alone, where `x` stands for the comma of a shape.
fn timed(operator: &str, inputs: &str, outputs: &str, us: f64) -> Measurement {
    let mut operands = Operands::default();
    operands.input_shapes = inputs.replace('x', ",");
    operands.output_shapes = outputs.replace('x', ",");
    let mut measurement = Measurement::new(operator, operands);
    measurement.isolated_us = Some(us);
    measurement
}

fn options(change: impl FnOnce(&mut UpdateOptions)) -> UpdateOptions {
    let mut options = UpdateOptions::default();
    change(&mut options);
    options
}

fn all() -> UpdateOptions {
    UpdateOptions::default()
}

fn missing_only() -> UpdateOptions {
    options(|it| it.mode = UpdateMode::MissingOnly)
}

fn pruning() -> UpdateOptions {
    options(|it| it.prune = true)
}

fn selecting(operator: &str) -> UpdateOptions {
    options(|it| it.operators = vec![operator.into()])
}

/// Rows updated, added, deleted and unchanged.
fn counts(report: &Report) -> [usize; 4] {
    [
        report.updated(),
        report.added(),
        report.deleted(),
        report.unchanged(),
    ]
}

#[track_caller]
fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

#[track_caller]
fn assert_warning(report: &Report, part: &str) {
    assert_contains(&report.warnings().join("\n"), part);
}
