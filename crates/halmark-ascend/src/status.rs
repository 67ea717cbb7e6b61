//! The file in which the replayer says how each operator fared.
//!
//! It has one fixed path beside the script, so runs that share a script take turns.

use crate::error::{Error, Result};
use crate::notice::{Notice, Notify};
use crate::process::POLL;
use halmark_db::{Failure, RunStatus};
use serde_json::Value;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{self, Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

const FILE_NAME: &str = "run_all_op_status.json";

/// The status that an earlier run of `script` left. An absent or malformed one is none.
pub fn peek_status(script: &Path) -> Option<RunStatus> {
    StatusFile::if_free(script)?.read()
}

/// As [`peek_status`], and deletes the file so that it is reported only once.
pub fn take_status(script: &Path) -> Option<RunStatus> {
    StatusFile::if_free(script)?.take()
}

/// The right to a script's status file, until this is dropped.
pub(crate) struct StatusFile {
    path: PathBuf,
    lock: Option<File>,
}

impl StatusFile {
    /// Waits until no other run uses the file.
    pub(crate) fn claim(script: &Path, stop: &AtomicBool, notify: &mut Notify) -> Result<Self> {
        let file = Self::beside(script);
        if file.is_held_by_another() {
            let text = format!("waiting for another run of {}", script.display());
            notify(Notice::new("NOTE", text));
        }
        while file.is_held_by_another() {
            if stop.load(Ordering::Relaxed) {
                return Err(Error::interrupted());
            }
            std::thread::sleep(POLL);
        }
        Ok(file)
    }

    fn if_free(script: &Path) -> Option<Self> {
        Some(Self::beside(script)).filter(|file| !file.is_held_by_another())
    }

    fn beside(script: &Path) -> Self {
        // The replayer resolves links to find its own folder.
        let script = fs::canonicalize(script)
            .or_else(|_| path::absolute(script))
            .unwrap_or_else(|_| script.into());
        let path = script.with_file_name(FILE_NAME);
        // Locking the folder leaves no file among the user's scripts, but Windows cannot do it.
        let lock = File::open(script.with_file_name("."))
            .or_else(|_| File::create(path.with_extension("lock")))
            .ok();
        Self { path, lock }
    }

    /// Takes the lock if it is free. On a file system without locks, it always is.
    fn is_held_by_another(&self) -> bool {
        let attempt = self.lock.as_ref().map(File::try_lock);
        matches!(attempt, Some(Err(TryLockError::WouldBlock)))
    }

    /// Removes a stale status. Once this succeeds, a status can only be the next run's.
    pub(crate) fn clear(&self) -> Result<()> {
        match fs::remove_file(&self.path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound && self.path.exists() => {
                Err(Error::io("remove the stale", &self.path, error))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn take(&self) -> Option<RunStatus> {
        let status = self.read();
        // If it stays, the next run's `clear` says so.
        let _ = fs::remove_file(&self.path);
        status
    }

    fn read(&self) -> Option<RunStatus> {
        parse(&halmark_text::decode(&fs::read(&self.path).ok()?)?)
    }
}

fn parse(text: &str) -> Option<RunStatus> {
    let value: Value = serde_json::from_str(text).ok()?;
    let object = value.as_object()?;
    let list = |key: &str| match object.get(key) {
        None => Some(&[][..]),
        Some(list) => list.as_array().map(Vec::as_slice),
    };
    let failure = |entry: &Value| {
        let operator = entry.as_str().or(entry["op"].as_str());
        let reason = entry["reason"].as_str().unwrap_or("no reason given");
        Failure::new(operator.unwrap_or("unknown"), reason)
    };
    let mut status = RunStatus::default();
    status.succeeded = list("success")?.len();
    status.skipped = list("skipped")?.len();
    status.failed = list("failed")?.iter().map(failure).collect();
    Some(status)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_are_strings_or_objects() {
        let status = parse(
            r#"{"success": ["Add_run.py", {"op": "Sort"}],
                "failed": [{"op": "Slice", "reason": "out of memory"}, "Index"]}"#,
        )
        .unwrap();
        assert_eq!((status.succeeded, status.skipped), (2, 0));
        let failed = [("Slice", "out of memory"), ("Index", "no reason given")];
        assert_eq!(status.failed, failed.map(|(a, b)| Failure::new(a, b)));
    }

    #[test]
    fn a_malformed_status_is_none() {
        for text in ["", "{", "[]", r#"{"success": 3}"#] {
            assert!(parse(text).is_none(), "{text}");
        }
    }
}
