//! Reads the CSV files of Ascend's profilers.

mod files;
mod groups;
mod layout;
mod rows;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::mpsc;
use std::thread;

use crate::{Error, ErrorKind, Measurement, Result};
use groups::Groups;

const BATCHES_IN_FLIGHT: usize = 16;
const NO_USABLE_ROW: &str = "the profile has no usable row";

/// How to read a profile, and what it does not say about itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProfileOptions {
    /// The `EP Size` of its `DispatchFFNCombine` rows. 0 is the same as none.
    pub ep_size: Option<u32>,
    /// Takes what a profiler that may have crashed has left: each file up to its first fault, which
    /// becomes a warning. A fault is then an error only if no row counts.
    pub salvage: bool,
}

/// The times in a profiler's files, with one measurement for each operator and signature.
///
/// A path is one CSV file, or a folder with the files at any depth. The column names of
/// `op_summary_*.csv` and of `kernel_details.csv` are both understood. A row counts only if it has
/// all its cells, an operator, shapes and a duration above 0. A counter's mean is over the rows
/// that have it.
#[derive(Clone, Debug)]
pub struct Profile {
    measurements: Vec<Measurement>,
    warnings: Vec<String>,
    is_complete: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Context {
    Isolated,
    InModel,
}

impl Profile {
    /// Reads operators that ran alone, and keeps the least time of each workload.
    ///
    /// In a folder it reads every `op_summary*.csv`.
    ///
    /// # Errors
    /// If a path holds no such file, a file is not a whole profile with shapes, or no row counts
    /// and some lack more than a duration.
    pub fn read_isolated(paths: &[impl AsRef<Path>], options: &ProfileOptions) -> Result<Self> {
        let paths = Vec::from_iter(paths.iter().map(AsRef::as_ref));
        Self::read(&paths, Context::Isolated, options)
    }

    /// Reads a model's run, and keeps the mean, median and deviation of each workload's times.
    ///
    /// In a folder it reads every `kernel_details*.csv`, or, failing that, every `op_summary*.csv`.
    ///
    /// # Errors
    /// As for [`read_isolated`](Self::read_isolated), and whenever no row counts.
    pub fn read_in_model(paths: &[impl AsRef<Path>], options: &ProfileOptions) -> Result<Self> {
        let paths = Vec::from_iter(paths.iter().map(AsRef::as_ref));
        Self::read(&paths, Context::InModel, options)
    }

    /// The workloads, in order of first appearance.
    pub fn measurements(&self) -> &[Measurement] {
        &self.measurements
    }

    /// What was left out or is in doubt, a line each, for people.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Whether it has measurements, and every file was read to its end.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    fn read(paths: &[&Path], context: Context, options: &ProfileOptions) -> Result<Self> {
        let Some(first) = paths.first() else {
            let message = "no profile is named; give a folder or a CSV file";
            return Err(Error::new(ErrorKind::InvalidInput, message));
        };
        let files = files::find(paths, context)?;
        let mut groups = Groups::new(context, options);
        // Grouping waits on memory, so it runs beside the reading of numbers.
        let omissions = thread::scope(|scope| {
            let (sender, batches) = mpsc::sync_channel(BATCHES_IN_FLIGHT);
            let groups = &mut groups;
            thread::Builder::new()
                .spawn_scoped(scope, move || batches.iter().for_each(|it| groups.add(&it)))
                .map_err(|error| Error::io("start a thread to read", first, error))?;
            // Sending fails only after a panic, which the scope passes on.
            rows::read(&files, options.salvage, &mut |batch| {
                drop(sender.send(batch))
            })
        })?;
        let mut warnings = omissions.warnings;
        warnings.extend(groups.warnings());
        let measurements = groups.into_measurements();
        if measurements.is_empty() {
            if let Some(fault) = omissions.first_fault {
                return Err(fault);
            }
            // A replay in which no row got a time is no error, since it still needs its report.
            if context == Context::InModel || omissions.has_odd_rows && !options.salvage {
                return Err(no_usable_row(first, warnings));
            }
            warnings.push(format!("{NO_USABLE_ROW}, so no time is stored"));
        }
        Ok(Self {
            is_complete: !measurements.is_empty() && !omissions.has_unread_files,
            measurements,
            warnings,
        })
    }
}

fn no_usable_row(path: &Path, warnings: Vec<String>) -> Error {
    let mut causes = vec![NO_USABLE_ROW.to_owned()];
    causes.extend(warnings);
    causes.push("profile again, with operators running and shapes recorded".to_owned());
    Error::in_file(path, causes.join("; "))
}
