//! A replay from its checks to its clean-up.

use crate::ReplayOptions;
use crate::checks::{self, MULTI_RANK_OPERATOR};
use crate::command::MSPROF;
use crate::error::{Error, ErrorKind, Result};
use crate::notice::{Notice, Notify};
use crate::process;
use crate::profiler::{Harvest, Profiler, TOOLKIT_ADVICE};
use crate::status::StatusFile;
use halmark_db::{Database, Progress, REPLAYABLE_OPERATORS, RunStatus, UpdateMode, operator_name};
use std::collections::BTreeSet;
use std::env;
use std::fs;
use std::path::{self, Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

/// How a [`replay`] ended.
#[derive(Debug)]
#[non_exhaustive]
pub enum Outcome {
    /// Only missing times were asked for, and there are none. No update is due.
    NothingMissing,
    /// An update is due.
    Ran(Run),
}

/// The profiles of a replay. They stay on disk until [`Run::clean`].
#[derive(Debug)]
pub struct Run {
    root: Option<PathBuf>,
    harvest: Harvest,
    operators: Vec<String>,
}

/// Profiles the rows of `database` under msprof. No operator file is changed.
///
/// msprof inherits the working directory and the environment, and all its output goes to this
/// process's stderr. Setting `stop` ends it.
///
/// # Errors
/// If a check fails, `stop` is set, or msprof leaves no profile. What it did leave is kept, and a
/// notice says where.
pub fn replay(
    database: &Database,
    options: &ReplayOptions,
    stop: &AtomicBool,
    notify: &mut dyn FnMut(Notice),
) -> Result<Outcome> {
    let files = database.progress(&options.operators)?;
    if options.mode == UpdateMode::MissingOnly && is_complete(&files, notify) {
        return Ok(Outcome::NothingMissing);
    }
    let script = find_script(options)?;
    let mut run = Run {
        root: None,
        harvest: Harvest::default(),
        operators: selection(options, &files),
    };
    let mut replayed = run.operators.clone();
    let visible = checks::visible_devices(&options.python, stop);
    if stop.load(Ordering::Relaxed) {
        return Err(Error::interrupted());
    }
    if let Some(visible) = visible
        && let Some(needed) = checks::lacking_ranks(options, &replayed, visible)
    {
        notify(lacking_ranks_notice(&files, needed, visible));
        if !replayed.is_empty() {
            return Ok(Outcome::Ran(run));
        }
        replayed = single_rank_operators(&script, &files);
        // The operator that cannot run is left out of the update, so that its rows are not pruned
        // for lacking a time.
        run.operators = Vec::from_iter(stems(&files).filter(|it| it != MULTI_RANK_OPERATOR));
        if run.operators.is_empty() {
            run.operators.clone_from(&replayed);
        }
    }
    let mut due = selection(options, &files);
    if due.is_empty() {
        due.extend(stems(&files).filter(|name| replayed.is_empty() || replayed.contains(name)));
    }
    checks::check_variables(due.iter())?;
    check_profiler(visible)?;

    let status_file = StatusFile::claim(&script, stop, notify)?;
    let root = make_root(database, options.dry_run)?;
    let profiler = Profiler {
        options,
        script: &script,
        root: &root,
        files: &files,
        status_file: &status_file,
        stop,
    };
    let harvest = profiler.run(&replayed, notify);
    run.root = Some(root);
    match harvest {
        Ok(harvest) => {
            // Operators that left no profile are left out of the update, so that their rows are not
            // pruned. At least one always remains.
            run.operators.retain(|it| !harvest.dead.contains(it));
            Ok(Outcome::Ran(Run { harvest, ..run }))
        }
        Err(error) => {
            run.preserve(notify);
            Err(error)
        }
    }
}

impl Run {
    /// The `PROF_*` folders. There are none if too few devices kept the only operator from running.
    pub fn profiles(&self) -> &[PathBuf] {
        &self.harvest.profiles
    }

    /// How the operators fared, if that is known.
    pub fn status(&self) -> Option<&RunStatus> {
        self.harvest.status.as_ref()
    }

    /// The operators to update; all of them if empty.
    pub fn operators(&self) -> &[String] {
        &self.operators
    }

    /// Removes the profiles. Call it once the update is stored.
    pub fn clean(self, notify: &mut dyn FnMut(Notice)) {
        let Some(root) = self.root else { return };
        let shown = root.display();
        notify(match fs::remove_dir_all(&root) {
            Ok(()) => Notice::new("CLEAN", format!("removed {shown}")),
            Err(error) => Notice::warning(format!("cannot remove {shown}: {error}")),
        });
    }

    /// Keeps the profiles, and says where.
    pub fn preserve(self, notify: &mut dyn FnMut(Notice)) {
        if let Some(root) = self.root {
            let text = format!("profiling data kept at {}", root.display());
            notify(Notice::new("PRESERVE", text));
        }
    }
}

fn is_complete(files: &[Progress], notify: &mut Notify) -> bool {
    if files.is_empty() || files.iter().any(|it| it.rows == 0 || it.unfilled > 0) {
        return false;
    }
    for file in files {
        let text = format!("{}: every row has a time", file.path.display());
        notify(Notice::new("SKIP", text));
    }
    let text = "All target CSV files already have usable replay durations.";
    notify(Notice::new("SUMMARY", text));
    true
}

fn find_script(options: &ReplayOptions) -> Result<PathBuf> {
    let Some(script) = &options.script else {
        let message = "give --prof-path to read a profile, or --replay-script to make one";
        return Err(Error::new(ErrorKind::InvalidOption, message));
    };
    if !script.is_file() {
        let message = format!(
            "the replay script {} is not a file; give the path of run_all_op.py",
            script.display()
        );
        return Err(Error::new(ErrorKind::Io, message));
    }
    path::absolute(script).map_err(|error| Error::io("find", script, error))
}

/// The selected operators' plain names, each once.
fn selection(options: &ReplayOptions, files: &[Progress]) -> Vec<String> {
    let mut seen = BTreeSet::new();
    let names = options.operators.iter().map(|text| {
        // An operator's own name may end in `_run`.
        let is_exact = files.iter().any(|file| file.operator == *text);
        if is_exact { text } else { operator_name(text) }
    });
    Vec::from_iter(names.filter(|name| seen.insert(*name)).map(String::from))
}

fn stems(files: &[Progress]) -> impl Iterator<Item = String> {
    files.iter().map(|file| file.operator.clone())
}

/// The replayer refuses a name that it has no script for.
fn single_rank_operators(script: &Path, files: &[Progress]) -> Vec<String> {
    let has_script = |name: &String| script.with_file_name(format!("{name}_run.py")).is_file();
    let mut names = BTreeSet::from_iter(REPLAYABLE_OPERATORS.iter().map(|name| name.to_string()));
    names.extend(stems(files).filter(has_script));
    names.remove(MULTI_RANK_OPERATOR);
    Vec::from_iter(names)
}

fn lacking_ranks_notice(files: &[Progress], needed: u32, visible: u32) -> Notice {
    let own = files.iter().filter(|it| it.operator == MULTI_RANK_OPERATOR);
    let unfilled: usize = own.map(|file| file.unfilled).sum();
    let text = format!(
        "{MULTI_RANK_OPERATOR} needs {needed} ranks on this node, but only {visible} NPU(s) are \
         visible; {unfilled} row(s) stay without a time"
    );
    Notice::new("SKIP", text)
}

fn check_profiler(visible: Option<u32>) -> Result<()> {
    let message = if visible == Some(0) {
        "torch_npu finds no NPU; run on an Ascend machine, or read a profile with --prof-path"
            .into()
    } else if !process::is_on_path(MSPROF) {
        format!("msprof is not on the PATH; {TOOLKIT_ADVICE}")
    } else {
        return Ok(());
    };
    Err(Error::new(ErrorKind::Environment, message))
}

fn make_root(database: &Database, dry_run: bool) -> Result<PathBuf> {
    let parent = if dry_run {
        env::temp_dir()
    } else {
        database.path().to_owned()
    };
    let make = || {
        fs::create_dir_all(&parent)?;
        let mut builder = tempfile::Builder::new();
        let root = builder.prefix("msprof_run_");
        Ok(root.tempdir_in(path::absolute(&parent)?)?.keep())
    };
    make().map_err(|error| Error::io("make a folder for the profile in", &parent, error))
}
