//! Results go to stdout, and messages for the person at the terminal to stderr.

use crate::commands::serve::guest;
use anyhow::{Context, Result};
use halmark_job::Printed;
use halmark_text::{Width, inert, inert_json, inert_lines};
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

pub(crate) fn print(text: &str) -> Result<()> {
    if let Some(guest) = guest() {
        guest.print(Printed::Output(text));
        return Ok(());
    }
    let mut stdout = io::stdout().lock();
    stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
        .context("cannot write to stdout")
}

/// What `write` writes, which is text.
pub(crate) fn written(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Result<String> {
    let mut bytes = Vec::new();
    write(&mut bytes)?;
    Ok(String::from_utf8(bytes)?)
}

pub(crate) fn print_json(value: &serde_json::Value) -> Result<()> {
    print(&inert_json(&format!("{value:#}\n")))
}

pub(crate) fn error(message: impl Display) {
    say_lines(format_args!("error: {message}"));
}

pub(crate) fn warning(message: impl Display) {
    say(format_args!("warning: {message}"));
}

/// Says one line, whatever the names in `message` hold.
pub(crate) fn say(message: impl Display) {
    say_lines(inert(&message.to_string()));
}

/// Keeps the line breaks of `message`, so the names in it must be inert already.
pub(crate) fn say_lines(message: impl Display) {
    let text = inert_lines(&format!("{message}\n"), "\n");
    match guest() {
        Some(guest) => guest.print(Printed::Message(&text)),
        // With stderr gone there is nobody left to tell.
        None => drop(writeln!(io::stderr(), "{text}")),
    }
}

/// The columns of the terminal that stdout is, if it is one.
pub(crate) fn columns() -> Option<usize> {
    let size = io::stdout()
        .is_terminal()
        .then(|| terminal_size::terminal_size_of(io::stdout()));
    size.map(|it| it.map_or(80, |(width, _)| width.0.into()))
}

/// A table that fits the terminal. In a pipe it is whole.
pub(crate) fn table<const N: usize>(rows: &[[String; N]], optional: &[usize]) -> String {
    columns()
        .map_or(Width::ANY, Width)
        .table(rows, &[], optional)
}

/// An entry of a list, `indent` columns in. On a terminal, a long one goes on below and further in.
pub(crate) fn item(indent: usize, text: &str) -> String {
    let width = columns().map_or(Width::ANY, |it| Width(it.saturating_sub(indent + 4)));
    let (lead, lines) = (" ".repeat(indent), width.lines(inert(text).split(' ')));
    format!("{lead}{}\n", lines.join(&format!("\n{lead}    ")))
}

/// Whether `stream` is a terminal that understands colours and erasing.
pub(crate) fn takes_escapes(stream: &impl IsTerminal) -> bool {
    // A Windows console prints them as text until it is asked not to. The request fails if either
    // stream is redirected, but Windows Terminal needs none.
    let is_enabled = || {
        anstyle_query::windows::enable_ansi_colors().unwrap_or(true)
            || std::env::var_os("WT_SESSION").is_some()
    };
    stream.is_terminal() && std::env::var_os("TERM").is_none_or(|it| it != "dumb") && is_enabled()
}

/// A line on a terminal that is redrawn in place. Anywhere else it draws nothing.
#[derive(Default)]
pub(crate) struct ProgressLine {
    is_drawn: bool,
}

impl ProgressLine {
    const ERASE: &str = "\r\x1b[K";

    pub(crate) fn draw(&mut self, text: impl Display) {
        if let Some(guest) = guest() {
            guest.progress(&text.to_string());
        } else if takes_escapes(&io::stderr()) {
            // A line that wraps could not be erased.
            let width = terminal_size::terminal_size_of(io::stderr()).map_or(80, |it| it.0.0);
            let line: String = inert(&text.to_string())
                .chars()
                .take(usize::from(width) - 1)
                .collect();
            self.is_drawn = write!(io::stderr(), "{}{line}", Self::ERASE).is_ok();
        }
    }

    pub(crate) fn erase(&mut self) {
        if std::mem::take(&mut self.is_drawn) {
            let _ = io::stderr().write_all(Self::ERASE.as_bytes());
        }
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        self.erase();
    }
}
