//! Child processes that never outlive the wait for them.

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;
use wait_timeout::ChildExt;

const POLL: Duration = Duration::from_millis(20);
/// How much of a program's messages is kept. The first error is at the start, and pages of IR may
/// follow it.
const MAX_ERROR_BYTES: u64 = 1 << 20;

/// The status and the output of a program that has ended.
#[derive(Debug)]
#[non_exhaustive]
pub struct Ended {
    /// How it ended.
    pub status: ExitStatus,
    /// Whether that was because the wait for it was given up.
    pub was_stopped: bool,
    /// What it printed.
    pub stdout: String,
    /// The start of its messages.
    pub stderr: String,
}

/// Runs `command` until it ends or `goes_on` returns `false`. `goes_on` is told how many bytes the
/// command has printed. On Linux, the command cannot allocate more than `memory_limit`.
pub fn run(
    command: &mut Command,
    memory_limit: Option<u64>,
    mut goes_on: impl FnMut(u64) -> bool,
) -> io::Result<Ended> {
    // Files, unlike pipes, need no thread to drain them.
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command
        .stdin(Stdio::null())
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?);
    tie_to_this_process(command, memory_limit);
    let mut group = Group(command.spawn()?);
    let mut was_stopped = false;
    while !was_stopped && group.0.wait_timeout(POLL)?.is_none() {
        was_stopped = !goes_on(stdout.metadata()?.len());
    }
    Ok(Ended {
        status: group.end()?,
        was_stopped,
        stdout: text(stdout, u64::MAX)?,
        stderr: text(stderr, MAX_ERROR_BYTES)?,
    })
}

fn text(mut file: File, limit: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// A child and all that it started, such as the compiler behind pip's launcher.
struct Group(Child);

impl Group {
    fn end(&mut self) -> io::Result<ExitStatus> {
        // Once a child has been waited for, its id may be another process's.
        if self.0.try_wait()?.is_none() {
            #[cfg(unix)]
            {
                use rustix::process::{Pid, Signal, kill_process_group};
                let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
            }
            self.0.kill()?;
        }
        self.0.wait()
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        let _ = self.end();
    }
}

#[allow(unsafe_code)]
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
fn tie_to_this_process(command: &mut Command, memory_limit: Option<u64>) {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{self, Resource, Signal};
        let mut limit = process::getrlimit(Resource::Data);
        limit.current = limit.current.into_iter().chain(memory_limit).min();
        let prepare = move || {
            process::setrlimit(Resource::Data, limit)?;
            Ok(process::set_parent_process_death_signal(Some(
                Signal::KILL,
            ))?)
        };
        // SAFETY: The closure makes two system calls, and neither allocates nor takes a lock.
        unsafe { std::os::unix::process::CommandExt::pre_exec(command, prepare) };
    }
}

/// How many files a child has written into `folder` so far.
pub(crate) fn files_in(folder: &std::path::Path) -> usize {
    fs::read_dir(folder).map_or(0, Iterator::count)
}
