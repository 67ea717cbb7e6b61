//! `halmark db`. Ascend's tools are the stand-ins in `fixtures/ascend`.

mod folders;
mod msprof;
mod queries;
mod record;
mod safety;
mod updates;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use halmark_tests::{Invocation, halmark, workspace};
use tempfile::TempDir;

const OPERANDS: &str =
    "Input Shapes,Input Data Types,Input Formats,Output Shapes,Output Data Types";
const ISOLATED: &str = "Average Duration(us)";
const IN_MODEL: &str = "Profiling Average Duration(us)";

/// A working directory, with a database in `db`. Each workload has one vector in and one out.
struct Site(TempDir);

impl Site {
    fn new() -> Self {
        let site = Self(tempfile::tempdir().unwrap());
        for folder in ["db", "tmp"] {
            fs::create_dir(site.path(folder)).unwrap();
        }
        site
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    fn write(&self, name: &str, text: &str) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        self
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Writes an operator's file, from each row's size and isolated time.
    fn operator(&self, operator: &str, rows: &[(u32, &str)]) -> &Self {
        let mut text = format!("{OPERANDS},{ISOLATED}\n");
        for (size, time) in rows {
            text += &format!("{size},FLOAT,ND,{size},FLOAT,{time}\n");
        }
        self.write(&format!("db/{operator}.csv"), &text)
    }

    /// Writes a `PROF_` folder, from each sample's operator, size and time.
    fn profile(&self, folder: &str, samples: &[(&str, u32, f64)]) -> &Self {
        let name = format!("{folder}/mindstudio_profiler_output/op_summary_1.csv");
        self.write(&name, &profile_text("OP Type,Task Duration(us)", samples))
    }

    /// The cells of a column in a file that has no quoted cell.
    #[track_caller]
    fn column(&self, operator: &str, name: &str) -> Vec<String> {
        let text = self.read(&format!("db/{operator}.csv"));
        let mut lines = text.lines().map(|line| line.split(','));
        let index = lines.next().unwrap().position(|it| it == name).unwrap();
        Vec::from_iter(lines.map(|mut cells| cells.nth(index).unwrap().to_owned()))
    }

    /// The entries of `folder` whose names start with `prefix`.
    fn entries(&self, folder: &str, prefix: &str) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.path(folder)).unwrap().map(Result::unwrap);
        let named = entries.filter(|it| it.file_name().to_string_lossy().starts_with(prefix));
        Vec::from_iter(named.map(|it| it.path()))
    }

    /// Everything in the database's folder.
    fn snapshot(&self) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
        fn walk(folder: &Path, found: &mut BTreeMap<PathBuf, Option<Vec<u8>>>) {
            for path in fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()) {
                if path.is_dir() {
                    walk(&path, found);
                }
                found.insert(path.clone(), fs::read(path).ok());
            }
        }
        let mut found = BTreeMap::new();
        walk(&self.path("db"), &mut found);
        found
    }

    /// `halmark db` with the words of `line`, on a machine that has only the stand-ins.
    fn halmark(&self, line: &str) -> Invocation {
        let stand_ins = workspace::root().join("tests/fixtures/ascend");
        let blank = [
            "ASCEND_RT_VISIBLE_DEVICES",
            "ASCEND_VISIBLE_DEVICES",
            "ASCEND_CUSTOM_OPP_PATH",
            "ASCEND_HOME_PATH",
        ];
        let run = blank.into_iter().fold(halmark(), |run, it| run.env(it, ""));
        run.arg("db")
            .args(line.split_whitespace())
            .current_dir(self.path(""))
            .env("PATH", format!("{}:/usr/bin:/bin", stand_ins.display()))
            .env("TMPDIR", self.path("tmp"))
            .env("MSPROF_LOG", self.path("msprof.log"))
    }

    fn update(&self, flags: &str) -> Invocation {
        self.halmark(&format!("update --database-path db {flags}"))
    }
}

/// `columns` names the operator and the time, which each profiler spells in its own way.
fn profile_text(columns: &str, samples: &[(&str, u32, f64)]) -> String {
    let mut text = format!("{columns},{OPERANDS}\n");
    for (operator, size, time) in samples {
        text += &format!("{operator},{time},{size},FLOAT,ND,{size},FLOAT\n");
    }
    text
}
