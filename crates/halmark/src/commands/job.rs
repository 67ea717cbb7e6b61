//! `halmark job`: a stored job in, and JSON lines out.

use super::{print, serve};
use crate::engine::{engine, execute};
use crate::exit::{both, usage};
use crate::screen::verdict;
use anyhow::Result;
use halmark_job::{Error, Event, Job, Output};
use halmark_text::{inert, inert_json};
use serde_json::{Value, json};
use signal_hook::{consts::SIGTERM, low_level::raise};
use std::fs::File;
use std::io;
use std::path::Path;

pub(crate) fn run(file: &Path, is_tied: bool) -> Result<()> {
    if is_tied && file == Path::new("-") {
        return Err(usage(
            "--tied needs standard input for itself; give the job in a file",
        ));
    } else if is_tied {
        std::thread::spawn(|| io::copy(&mut io::stdin(), &mut io::sink()).and(raise(SIGTERM)));
    }
    run_job(read(file))
}

pub(super) fn run_job(job: halmark_job::Result<Job>) -> Result<()> {
    // A reader that has gone away must not cost the job's files. The last line will fail too.
    let watcher = |event: Event<'_>| drop(event_line(event).map(|line| print(&line)));
    let last_words = Box::new(|error: &Error| drop(print_failure(error)));
    let ended = job.and_then(|job| match engine().sends(&job) {
        true => serve::send(&job, Value::Null, watcher),
        false => execute(&job, last_words, watcher).map(|output| {
            print(&output_line("result", &output)).and_then(|()| verdict(&job, &output))
        }),
    });
    ended.unwrap_or_else(|error| {
        let printed = print_failure(&error);
        both(Err(error.into()), printed)
    })
}

fn print_failure(error: &Error) -> Result<()> {
    let partial = error.partial().map(|it| output_line("partial", it));
    print(&(partial.unwrap_or_default() + &error_line("error", error)))
}

fn read(file: &Path) -> halmark_job::Result<Job> {
    if file == Path::new("-") {
        return Job::read(io::stdin().lock());
    }
    let unread = |error| {
        io::Error::other(inert(&format!(
            "cannot read the job {}: {error}",
            file.display()
        )))
    };
    Job::read(File::open(file).map_err(unread)?)
}

fn event_line(event: Event<'_>) -> Option<String> {
    let (key, text) = match event {
        Event::Progress { text, .. } => ("progress", text),
        Event::Note(text) => ("note", text),
        Event::Warning(text) => ("warning", text),
        Event::Statistics(text) => ("statistics", text),
        Event::Error(error) => return Some(error_line("failure", error)),
        Event::Compared(it) => return Some(output_line("compared", &Output::Compare(it.clone()))),
        _ => return None,
    };
    Some(format!("{}\n", json!({ key: text })))
}

fn error_line(key: &str, error: &Error) -> String {
    let line = json!({ key: { "kind": error.kind(), "message": error.to_string() } });
    inert_json(&format!("{line}\n"))
}

/// JSON has line breaks only between its tokens.
fn output_line(key: &str, output: &Output) -> String {
    let document: String = output
        .to_json()
        .lines()
        .map(str::trim_ascii_start)
        .collect();
    format!("{{\"{key}\":{document}}}\n")
}
