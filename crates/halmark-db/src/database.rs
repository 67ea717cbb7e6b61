//! The folder, and what can be asked of it.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use crate::columns::{DISTURBED, IN_MODEL_MEAN, ISOLATED};
use crate::origin_file::OriginFile;
use crate::store::View;
use crate::update::{self, signature};
use crate::{
    Error, ErrorKind, Measurement, REPLAYABLE_OPERATORS, Report, Result, Source, UpdateOptions,
    marks,
};

/// A folder with a CSV file for each operator.
///
/// Each call locks the folder while it runs, and first finishes an update that was killed. No
/// lock is held between calls, so other programs can read the folder while you measure.
#[derive(Clone, Debug)]
pub struct Database {
    folder: PathBuf,
    recovers: bool,
}

/// How much of an operator's file has been measured.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The operator.
    pub operator: String,
    /// Its file.
    pub path: PathBuf,
    /// How many rows it has.
    pub rows: usize,
    /// How many of them have neither an isolated nor an in-model time.
    pub unfilled: usize,
}

/// Which times of a workload the database lacks, or has only from disturbed samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lack {
    /// The time alone.
    pub isolated: bool,
    /// The time inside a model.
    pub in_model: bool,
}

impl Database {
    /// The database in `folder`, which reads as empty until an update makes the folder.
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        let folder = folder.into();
        let is_blank = folder.as_os_str().is_empty();
        Self {
            folder: if is_blank { ".".into() } else { folder },
            recovers: true,
        }
    }

    /// The database in `folder`, which must exist.
    pub fn open(folder: impl Into<PathBuf>) -> Result<Self> {
        let database = Self::at(folder);
        database.check_is_no_file()?;
        match fs::metadata(&database.folder) {
            Ok(_) => Ok(database),
            Err(error) => Err(Error::io("open the database", &database.folder, error)),
        }
    }

    /// Makes calls that only read see a killed update as finished, without finishing it.
    #[must_use]
    pub fn without_recovery(mut self) -> Self {
        self.recovers = false;
        self
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        &self.folder
    }

    /// The operators that have a file at the top level, in code-point order.
    pub fn operators(&self) -> Result<Vec<String>> {
        let view = self.view()?;
        let mut operators = Vec::new();
        for file in view.operator_files(&[])? {
            if file.table(&view)?.is_some() {
                operators.push(file.operator);
            }
        }
        Ok(operators)
    }

    /// The progress of each file that an update of `operators` would examine. Empty means all.
    ///
    /// It fails on an unknown name, and on a selected or replayable operator's file that has no
    /// header.
    pub fn progress(&self, operators: &[String]) -> Result<Vec<Progress>> {
        let view = self.view()?;
        let selection = view.resolve(operators, &[])?;
        let mut progress = Vec::new();
        for file in view.operator_files(&selection)? {
            match file.table(&view)? {
                Some(table) => progress.push(Progress {
                    operator: file.operator,
                    path: file.path,
                    rows: table.len(),
                    unfilled: table.unfilled(),
                }),
                None if selection.is_empty()
                    && !REPLAYABLE_OPERATORS.contains(&&*file.operator) => {}
                None => {
                    let message = "it has no header with `Input Shapes`; restore or remove it";
                    return Err(Error::in_file(&file.path, message));
                }
            }
        }
        Ok(progress)
    }

    /// What the database lacks for each of `workloads`, whose own times play no part.
    pub fn lacks(&self, workloads: &[Measurement]) -> Result<Vec<Lack>> {
        let view = self.view()?;
        let mut by_operator = BTreeMap::<&str, Vec<usize>>::new();
        for (index, it) in workloads.iter().enumerate() {
            by_operator.entry(&it.operator).or_default().push(index);
        }
        let both = Lack {
            isolated: true,
            in_model: true,
        };
        let mut lacks = vec![both; workloads.len()];
        for file in view.operator_files(&[])? {
            let Some(indices) = by_operator.get(&*file.operator) else {
                continue;
            };
            let Some(table) = file.table(&view)? else {
                continue;
            };
            let mut rows = HashMap::new();
            for (row, signature) in table.signatures(&file.operator).enumerate() {
                rows.entry(signature).or_insert(row);
            }
            for &index in indices {
                if let Some(&row) = rows.get(&signature(&workloads[index])) {
                    let is_absent = |name| table.time(row, table.header.slot(name)).is_none();
                    let marks = marks::parse(table.cell(row, table.header.slot(DISTURBED)));
                    lacks[index] = Lack {
                        isolated: marks[0] || is_absent(ISOLATED),
                        in_model: marks[1] || is_absent(IN_MODEL_MEAN),
                    };
                }
            }
        }
        Ok(lacks)
    }

    /// Fails if the folder holds another device's times, so that you can ask before measuring.
    pub fn check_source(&self, source: &Source) -> Result<()> {
        OriginFile::admit(&self.view()?, source).map(drop)
    }

    /// Merges `measurements` into the files, and saves a report beside them.
    ///
    /// Either every file changes or none does, and an update at the same time waits its turn.
    pub fn update(&self, measurements: &[Measurement], options: &UpdateOptions) -> Result<Report> {
        self.check_is_no_file()?;
        if options.dry_run {
            return update::run(&View::shared(&self.folder, false)?, measurements, options);
        }
        if !self.folder.exists() {
            // A mistyped name leaves no folder behind.
            self.view()?.resolve(&options.operators, measurements)?;
            fs::create_dir_all(&self.folder).map_err(|it| Error::io("create", &self.folder, it))?;
        }
        update::run(&View::exclusive(&self.folder)?, measurements, options)
    }

    /// The folder, locked for reading.
    pub(crate) fn view(&self) -> Result<View> {
        self.check_is_no_file()?;
        let view = View::shared(&self.folder, self.recovers)?;
        OriginFile::read(&view)?;
        Ok(view)
    }

    fn check_is_no_file(&self) -> Result<()> {
        if fs::metadata(&self.folder).is_ok_and(|metadata| !metadata.is_dir()) {
            let message = "it is a file; name the folder that holds the operators' files";
            return Err(Error::in_file(&self.folder, message).with_kind(ErrorKind::InvalidInput));
        }
        Ok(())
    }
}
