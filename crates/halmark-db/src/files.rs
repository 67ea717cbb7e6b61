//! Which files of the folder belong to which operators.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use halmark_text::quoted;

use crate::operator::{REPLAYABLE_OPERATORS, operator_name, operator_of};
use crate::store::{View, is_plain_directory};
use crate::table::{Content, Table};
use crate::{Error, ErrorKind, Measurement, Result};

/// The file that says which device the times belong to.
pub(crate) const ORIGIN_FILE: &str = "halmark-db.json";
/// The folder of the updates' reports.
pub(crate) const REPORTS: &str = "reports";

/// A CSV file that is named like an operator. It may still prove to be no operator's table.
#[derive(Clone, Debug)]
pub(crate) struct OperatorFile {
    pub(crate) operator: String,
    pub(crate) path: PathBuf,
}

impl OperatorFile {
    pub(crate) fn content(&self, view: &View) -> Result<Content> {
        let source = view.source(&self.path);
        let is_expected = REPLAYABLE_OPERATORS.contains(&&*self.operator);
        match Table::read(source) {
            Err(_) if !is_expected && is_unrelated(source) => Ok(Content::Foreign),
            content => content,
        }
    }

    /// Its rows, unless it has no `Input Shapes` column.
    pub(crate) fn table(&self, view: &View) -> Result<Option<Table>> {
        Ok(match self.content(view)? {
            Content::Table(table) => Some(table),
            Content::Empty | Content::Foreign => None,
        })
    }

    pub(crate) fn name(&self) -> String {
        let name = self.path.file_name().unwrap_or_default();
        name.to_string_lossy().into_owned()
    }
}

impl View {
    /// The files of `operators`, or all at the top level, in code-point order.
    ///
    /// A named operator's file may lie deeper, if there is none at the top level.
    pub(crate) fn operator_files(&self, operators: &[&str]) -> Result<Vec<OperatorFile>> {
        let mut files = self.files_in(self.folder())?;
        if !operators.is_empty() {
            files.retain(|file| operators.contains(&&*file.operator));
            let mut absent = operators.to_vec();
            absent.retain(|name| files.iter().all(|file| file.operator != *name));
            if !absent.is_empty() {
                self.search_below(self.folder(), &absent, &mut files)?;
            }
        }
        files.sort_by(|a, b| a.operator.cmp(&b.operator));
        let same = |pair: &&[OperatorFile]| pair[0].operator == pair[1].operator;
        if let Some([first, second]) = files.windows(2).find(same) {
            let message = format!(
                "{} and {} are both files of {}; rename one, or name the folder of the one you \
                 mean as the database",
                first.path.display(),
                second.path.display(),
                first.operator
            );
            return Err(Error::new(ErrorKind::InvalidInput, message));
        }
        Ok(files)
    }

    /// The operators that a user means by `selection`. An unknown one is an error.
    pub(crate) fn resolve<'a>(
        &self,
        selection: &'a [String],
        measurements: &[Measurement],
    ) -> Result<Vec<&'a str>> {
        if selection.is_empty() {
            return Ok(Vec::new());
        }
        let files = self.operator_files(&[])?;
        let mut known = BTreeSet::from_iter(REPLAYABLE_OPERATORS.iter().copied());
        known.extend(files.iter().map(|file| &*file.operator));
        known.extend(measurements.iter().map(|it| &*it.operator));
        let mut operators = BTreeSet::new();
        for text in selection {
            // A kernel's own name may end in `_run`.
            let is_exact = known.contains(&**text);
            let name = if is_exact { text } else { operator_name(text) };
            if !known.contains(name) && self.operator_files(&[name])?.is_empty() {
                let known = Vec::from_iter(known).join(", ");
                let message = format!("unknown operator {}; choose from {known}", quoted(text));
                return Err(Error::new(ErrorKind::UnknownOperator, message));
            }
            operators.insert(name);
        }
        Ok(Vec::from_iter(operators))
    }

    fn files_in(&self, directory: &Path) -> Result<Vec<OperatorFile>> {
        let file = |path: PathBuf| {
            let operator = operator_of(&path)?.to_owned();
            let is_file = self.source(&path).is_file();
            is_file.then_some(OperatorFile { operator, path })
        };
        Ok(self.list(directory)?.into_iter().filter_map(file).collect())
    }

    fn search_below(
        &self,
        directory: &Path,
        operators: &[&str],
        found: &mut Vec<OperatorFile>,
    ) -> Result<()> {
        for child in self.list(directory)? {
            if may_hold_operator_files(&child) {
                let files = self.files_in(&child)?.into_iter();
                found.extend(files.filter(|file| operators.contains(&&*file.operator)));
                self.search_below(&child, operators, found)?;
            }
        }
        Ok(())
    }
}

/// Whether a file that is no table is surely not an operator's either, nor a pointer to one.
fn is_unrelated(path: &Path) -> bool {
    let mut head = Vec::new();
    let read = File::open(path).and_then(|file| file.take(1 << 20).read_to_end(&mut head));
    let mut letters = halmark_text::decode_lossy(&head).to_ascii_lowercase();
    letters.retain(|character| character.is_ascii_alphabetic());
    read.is_ok() && !letters.contains("inputshapes") && !letters.starts_with("versionhttps")
}

fn may_hold_operator_files(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    is_plain_directory(path)
        && name != REPORTS
        && !name.starts_with('.')
        && !name.starts_with("msprof_run_")
        && !path.join(ORIGIN_FILE).exists()
}
