//! Finds programs, and waits for them in a way that can be given up.

use std::env;
use std::io;
use std::process::{Child, ExitStatus};
use std::thread::sleep;
use std::time::{Duration, Instant};

pub(crate) const POLL: Duration = Duration::from_millis(10);

pub(crate) fn is_on_path(program: &str) -> bool {
    let file = format!("{program}{}", env::consts::EXE_SUFFIX);
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).any(|folder| folder.join(&file).is_file())
}

/// The child's status, or `None` once `give_up` is true. The child then still runs.
pub(crate) fn wait_until(
    child: &mut Child,
    give_up: impl Fn() -> bool,
) -> io::Result<Option<ExitStatus>> {
    loop {
        let status = child.try_wait()?;
        if status.is_some() || give_up() {
            return Ok(status);
        }
        sleep(POLL);
    }
}

/// Ends the child, and gives it time to end its own children and close its files.
pub(crate) fn end(child: &mut Child) {
    // Ctrl-C has reached the child too, but a signal to this process alone has not.
    if ends_within(child, Duration::from_secs(1)) {
        return;
    }
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process};
        if kill_process(Pid::from_child(child), Signal::TERM).is_ok()
            && ends_within(child, Duration::from_secs(5))
        {
            return;
        }
    }
    if child.kill().is_ok() {
        let _ = child.wait();
    }
}

fn ends_within(child: &mut Child, limit: Duration) -> bool {
    let start = Instant::now();
    matches!(wait_until(child, || start.elapsed() > limit), Ok(Some(_)))
}
