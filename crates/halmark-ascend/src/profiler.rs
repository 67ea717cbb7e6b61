//! Runs msprof, and again for each operator if they fail together.

use crate::ReplayOptions;
use crate::command::{self, MSPROF};
use crate::error::{Error, ErrorKind, Result};
use crate::notice::{Notice, Notify};
use crate::process;
use crate::status::StatusFile;
use crate::working_copy::WorkingCopy;
use halmark_db::{Failure, Progress, RunStatus};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};

pub(crate) const TOOLKIT_ADVICE: &str = "load the Ascend toolkit's environment, for example with \
    `source /usr/local/Ascend/ascend-toolkit/set_env.sh`";

pub(crate) struct Profiler<'a> {
    pub(crate) options: &'a ReplayOptions,
    pub(crate) script: &'a Path,
    pub(crate) root: &'a Path,
    pub(crate) files: &'a [Progress],
    pub(crate) status_file: &'a StatusFile,
    pub(crate) stop: &'a AtomicBool,
}

/// What one or more runs of msprof have left.
#[derive(Debug, Default)]
pub(crate) struct Harvest {
    /// The `PROF_*` folders that have an operator summary.
    pub(crate) profiles: Vec<PathBuf>,
    pub(crate) status: Option<RunStatus>,
    /// The operators whose retry failed and left no profile.
    pub(crate) dead: Vec<String>,
}

struct Attempt {
    command: String,
    exit: ExitStatus,
    harvest: Harvest,
}

impl Profiler<'_> {
    pub(crate) fn run(&self, operators: &[String], notify: &mut Notify) -> Result<Harvest> {
        let attempt = self.attempt(self.root, operators, notify)?;
        if !attempt.harvest.profiles.is_empty() {
            return Ok(attempt.harvest);
        }
        let ending = ending(attempt.exit);
        let problem = if attempt.exit.success() {
            format!(
                "msprof left no PROF_* folder with an op_summary_*.csv; check that the replay \
                 ran an operator, and {TOOLKIT_ADVICE}"
            )
        } else if self.options.operators.is_empty() {
            format!("{ending} and left no profile; rerun with --op to find the operator at fault")
        } else if operators.len() == 1 || self.options.fail_fast {
            format!("{ending} and left no profile")
        } else {
            notify(Notice::warning(format!(
                "{ending} and left no profile. Retrying each selected operator alone."
            )));
            let harvest = self.retry_each(operators, notify)?;
            if !harvest.profiles.is_empty() {
                return Ok(harvest);
            }
            let problem = format!("{ending}, and no operator's retry left a profile");
            return Err(self.failure(&problem, &harvest, &attempt.command));
        };
        Err(self.failure(&problem, &attempt.harvest, &attempt.command))
    }

    fn retry_each(&self, operators: &[String], notify: &mut Notify) -> Result<Harvest> {
        let mut all = Harvest::default();
        for operator in operators {
            let output = self.root.join(format!("per_op_{operator}"));
            let Attempt { exit, harvest, .. } =
                self.attempt(&output, std::slice::from_ref(operator), notify)?;
            let mut status = harvest.status;
            let was_skipped = exit.success() && status.as_ref().is_some_and(|it| it.skipped > 0);
            if harvest.profiles.is_empty() && !was_skipped {
                let reason = format!("{} and left no profile", ending(exit));
                notify(Notice::warning(format!("{operator}: {reason}")));
                all.dead.push(operator.clone());
                // Whatever the replayer says, an operator without times has not succeeded.
                let status = status.get_or_insert_default();
                status.succeeded = 0;
                if status.failed.is_empty() {
                    status.failed.push(Failure::new(operator, reason));
                }
            }
            all.profiles.extend(harvest.profiles);
            if let Some(status) = status {
                let total = all.status.get_or_insert_default();
                total.succeeded += status.succeeded;
                total.skipped += status.skipped;
                total.failed.extend(status.failed);
            }
        }
        Ok(all)
    }

    fn attempt(&self, output: &Path, operators: &[String], notify: &mut Notify) -> Result<Attempt> {
        let is_chosen = |it: &&Progress| operators.is_empty() || operators.contains(&it.operator);
        let files = Vec::from_iter(self.files.iter().filter(is_chosen));
        let copy = WorkingCopy::new(output.join("database"), &files, notify)?;
        let arguments =
            command::arguments(self.options, self.script, output, copy.folder(), operators);
        let command = command::shown(&arguments);
        self.status_file.clear()?;
        notify(Notice::new("RUN", &command));
        // Standard output is reserved for the report.
        let exit = self.wait_for(Command::new(MSPROF).args(arguments).stdout(io::stderr()));
        let mut status = self.status_file.take();
        let exit = exit?;
        for failure in copy.failed_rows() {
            let Failure {
                operator, reason, ..
            } = &failure;
            let text = format!("{operator}: {reason}; they are not removed from the database");
            notify(Notice::warning(text));
            if let Some(status) = &mut status {
                status.failed.push(failure);
            }
        }
        let profiles = profiles_under(output)?;
        if !exit.success() && !profiles.is_empty() {
            notify(Notice::warning(format!(
                "{}. Continuing with generated profiling data.",
                ending(exit)
            )));
        }
        let harvest = Harvest {
            profiles,
            status,
            dead: Vec::new(),
        };
        Ok(Attempt {
            command,
            exit,
            harvest,
        })
    }

    fn wait_for(&self, command: &mut Command) -> Result<ExitStatus> {
        let cannot_run = |error: io::Error| {
            let message = format!("cannot run msprof: {error}; {TOOLKIT_ADVICE}");
            Error::new(ErrorKind::Environment, message)
        };
        let is_stopped = || self.stop.load(Ordering::Relaxed);
        if is_stopped() {
            return Err(Error::interrupted());
        }
        let mut child = command.spawn().map_err(cannot_run)?;
        match process::wait_until(&mut child, is_stopped).map_err(cannot_run)? {
            Some(exit) if !is_stopped() => Ok(exit),
            _ => {
                process::end(&mut child);
                Err(Error::interrupted())
            }
        }
    }

    fn failure(&self, problem: &str, harvest: &Harvest, command: &str) -> Error {
        let failed = harvest.status.iter().flat_map(|status| &status.failed);
        failed
            .map(|it| format!("failed: {}: {}", it.operator, it.reason))
            .fold(Error::new(ErrorKind::Profiler, problem), Error::with_line)
            .with_line(format!("profiling data kept at {}", self.root.display()))
            .with_line(format!("command: {command}"))
    }
}

fn ending(exit: ExitStatus) -> String {
    match exit.code() {
        Some(code) => format!("msprof exited with status {code}"),
        None => format!("msprof was ended by {exit}"),
    }
}

/// The `PROF_*` folders at any depth that have an operator summary, in order of their paths.
fn profiles_under(root: &Path) -> Result<Vec<PathBuf>> {
    let mut profiles = Vec::new();
    let mut pending = vec![root.to_owned()];
    while let Some(folder) = pending.pop() {
        let entries = fs::read_dir(&folder).map_err(|error| Error::io("read", &folder, error))?;
        for entry in entries.flatten() {
            let path = entry.path();
            if entry.file_name().to_string_lossy().starts_with("PROF_") && has_summary(&path) {
                profiles.push(path);
            } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                pending.push(path);
            }
        }
    }
    profiles.sort();
    Ok(profiles)
}

fn has_summary(profile: &Path) -> bool {
    let is_summary = |entry: fs::DirEntry| {
        let name = entry.file_name();
        let name = name.to_string_lossy();
        // A crash can leave the file empty.
        let has_text = entry.metadata().is_ok_and(|it| it.len() > 0);
        name.starts_with("op_summary_") && name.ends_with(".csv") && has_text
    };
    let entries = fs::read_dir(profile.join("mindstudio_profiler_output"));
    entries.is_ok_and(|entries| entries.flatten().any(is_summary))
}
