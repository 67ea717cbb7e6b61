//! The Python interpreter, and what its packages say about the machine.

use crate::process;
use std::collections::HashMap;
use std::fs;
use std::io;
use std::path::{self, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

const PROBE: &str = include_str!("probe.py");
/// Importing torch from a cold disk is slow, and a broken driver can hang it.
const PROBE_LIMIT: Duration = Duration::from_secs(60);

/// An interpreter. The default is `python`, or `python3` if only that is on the `PATH`.
#[derive(Clone, Debug, Default)]
pub struct Python(Option<PathBuf>);

impl Python {
    /// The interpreter at a path, or of a name on the `PATH`.
    pub fn new(program: impl Into<PathBuf>) -> Self {
        Self(Some(program.into()))
    }

    pub(crate) fn program(&self) -> PathBuf {
        match &self.0 {
            // Links stay as they are, since a virtual environment's interpreter is one.
            Some(program) if program.components().count() > 1 => {
                path::absolute(program).unwrap_or_else(|_| program.clone())
            }
            Some(program) => program.clone(),
            None if !process::is_on_path("python") && process::is_on_path("python3") => {
                "python3".into()
            }
            None => "python".into(),
        }
    }

    /// The answers to those of `probe.py`'s questions that have one.
    pub(crate) fn probe(&self, questions: &[&str], stop: &AtomicBool) -> HashMap<String, String> {
        let output = self.run_probe(questions, stop).unwrap_or_default();
        halmark_text::decode_lossy(&output)
            .lines()
            .filter_map(|line| line.strip_prefix("halmark:")?.split_once('='))
            .map(|(question, answer)| (question.into(), answer.trim().into()))
            .collect()
    }

    fn run_probe(&self, questions: &[&str], stop: &AtomicBool) -> io::Result<Vec<u8>> {
        // Unlike a pipe, a file cannot fill up with a package's chatter.
        let output = tempfile::NamedTempFile::new()?;
        let mut child = Command::new(self.program())
            .args(["-c", PROBE])
            .args(questions)
            .stdin(Stdio::null())
            .stdout(output.reopen()?)
            .stderr(Stdio::null())
            .spawn()?;
        let start = Instant::now();
        let give_up = || stop.load(Ordering::Relaxed) || start.elapsed() > PROBE_LIMIT;
        if process::wait_until(&mut child, give_up)?.is_none() {
            process::end(&mut child);
        }
        fs::read(&output)
    }
}
