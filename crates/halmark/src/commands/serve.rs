//! Both ends of `--via`: a job that is sent away, and `halmark serve`, which takes it in.

use crate::engine::{engine, interruptible};
use crate::exit::{self, Exit};
use crate::screen::Screen;
use crate::terminal;
use anyhow::{Result, ensure};
use halmark_job::{Event, Guest, Job, Printed};
use serde_json::Value;
use signal_hook::consts::SIGTERM;
use signal_hook::low_level;
use std::cell::RefCell;
use std::sync::OnceLock;

static GUEST: OnceLock<Guest> = OnceLock::new();

/// Where all that is printed goes, if this process works for another.
pub(crate) fn guest() -> Option<&'static Guest> {
    GUEST.get()
}

/// Ends as the job ended there. The outer error is that of a job that did not get so far.
pub(crate) fn send(
    job: &Job,
    look: Value,
    watcher: impl FnMut(Event<'_>),
) -> halmark_job::Result<Result<()>> {
    let (watcher, mut printed) = (RefCell::new(watcher), Ok(()));
    let mut show = |text: Printed<'_>| {
        // Any event but progress takes the progress line away.
        watcher.borrow_mut()(Event::Started);
        match text {
            Printed::Output(text) if printed.is_ok() => printed = terminal::print(text),
            Printed::Message(text) => terminal::say_lines(text),
            _ => {}
        }
    };
    let status = interruptible(
        |event| watcher.borrow_mut()(event),
        |engine, _| engine.send(job, look, &mut show),
    )?;
    Ok(printed.and_then(|()| {
        ensure!(status == 0, Exit::Status(status));
        Ok(())
    }))
}

pub(crate) fn run() -> Result<()> {
    let stop = |is_gone| match is_gone {
        true => low_level::exit(1),
        false => drop(low_level::raise(SIGTERM)),
    };
    let guest = GUEST.get_or_init(Guest::default);
    if let Some((job, look)) = guest.accept(&engine(), stop)? {
        guest.leave(exit::report(match look {
            Value::Null => super::job::run_job(Ok(job)),
            look => Screen::with_look(&look).show_job(job),
        }));
    }
    Ok(())
}
