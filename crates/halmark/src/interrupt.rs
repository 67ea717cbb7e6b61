//! Ctrl-C and SIGTERM, which end a run at the next call so that its results can be saved.

use crate::exit::{Exit, INTERRUPTED};
use anyhow::{Context, Result, ensure};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

const SIGNALS: [i32; 2] = [SIGINT, SIGTERM];

#[derive(Default)]
pub(crate) struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// From now on a signal only sets the flag. A later one ends the process, since a call may
    /// never return.
    pub(crate) fn catch(&self) -> Result<()> {
        let set_flag = |signal| flag::register(signal, Arc::clone(&self.0)).map(drop);
        exit_on_later_signal(&self.0)
            .and_then(|()| SIGNALS.into_iter().try_for_each(set_flag))
            .context("cannot catch interrupts")
    }

    pub(crate) fn flag(&self) -> &AtomicBool {
        &self.0
    }

    pub(crate) fn shared(&self) -> Arc<AtomicBool> {
        self.0.clone()
    }

    pub(crate) fn check(&self) -> Result<()> {
        ensure!(!self.0.load(Ordering::Relaxed), Exit::Interrupted);
        Ok(())
    }
}

#[cfg(unix)]
fn exit_on_later_signal(_: &Arc<AtomicBool>) -> io::Result<()> {
    use std::time::{Duration, Instant};
    // `timeout` signals its child and then their whole group, which is one request.
    const SAME_REQUEST: Duration = Duration::from_secs(1);
    let mut signals = signal_hook::iterator::Signals::new(SIGNALS)?;
    let watch = move || {
        let mut first = None;
        for _ in &mut signals {
            if first.get_or_insert_with(Instant::now).elapsed() > SAME_REQUEST {
                signal_hook::low_level::exit(INTERRUPTED.into());
            }
        }
    };
    std::thread::Builder::new().spawn(watch).map(drop)
}

#[cfg(not(unix))]
fn exit_on_later_signal(raised: &Arc<AtomicBool>) -> io::Result<()> {
    flag::register_conditional_shutdown(SIGINT, INTERRUPTED.into(), Arc::clone(raised)).map(drop)
}
