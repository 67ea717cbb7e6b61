//! Child processes that never outlive the wait for them.

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;
use wait_timeout::ChildExt;

const POLL: Duration = Duration::from_millis(20);
/// The first error comes first, and pages of IR may follow it.
const MAX_ERROR_BYTES: u64 = 1 << 20;

/// What a program that ran to its end left.
#[derive(Debug)]
pub(crate) struct Ended {
    pub(crate) status: ExitStatus,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

/// Runs `command` for as long as `goes_on` says so. `None` means that it was stopped.
pub(crate) fn run(
    command: &mut Command,
    mut goes_on: impl FnMut() -> bool,
) -> io::Result<Option<Ended>> {
    // Files, unlike pipes, need no thread to drain them.
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command
        .stdin(Stdio::null())
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?);
    tie_to_this_process(command);
    let mut group = Group(command.spawn()?);
    while goes_on() {
        if let Some(status) = group.0.wait_timeout(POLL)? {
            return Ok(Some(Ended {
                status,
                stdout: text(stdout, u64::MAX)?,
                stderr: text(stderr, MAX_ERROR_BYTES)?,
            }));
        }
    }
    Ok(None)
}

fn text(mut file: File, limit: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// A child and all that it started, such as the compiler behind pip's launcher.
struct Group(Child);

impl Drop for Group {
    fn drop(&mut self) {
        // Once a child has been waited for, its id may be another process's.
        if let Ok(None) = self.0.try_wait() {
            #[cfg(unix)]
            {
                use rustix::process::{Pid, Signal, kill_process_group};
                let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
            }
            let _ = self.0.kill().and_then(|()| self.0.wait());
        }
    }
}

#[cfg(unix)]
#[allow(unsafe_code)]
fn tie_to_this_process(command: &mut Command) {
    use std::os::unix::process::CommandExt;
    command.process_group(0);
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{Signal, set_parent_process_death_signal};
        // SAFETY: The closure makes one system call, and neither allocates nor takes a lock.
        unsafe { command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::KILL))?)) };
    }
}

#[cfg(not(unix))]
fn tie_to_this_process(_: &mut Command) {}

/// How many files a child has written into `folder` so far.
pub(crate) fn files_in(folder: &std::path::Path) -> usize {
    fs::read_dir(folder).map_or(0, Iterator::count)
}
