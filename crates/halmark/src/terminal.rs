//! Messages for the person at the terminal. They go to stderr, which leaves stdout to results.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, PoisonError};

pub(crate) fn error(message: impl Display) {
    say(format_args!("error: {message}"));
}

pub(crate) fn warning(message: impl Display) {
    say(format_args!("warning: {message}"));
}

pub(crate) fn note(message: impl Display) {
    say(format_args!("note: {message}"));
}

/// A note that several programs of one run may give rise to, such as both sides of a comparison.
pub(crate) fn note_once(message: impl Display) {
    static TOLD: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let mut told = TOLD.lock().unwrap_or_else(PoisonError::into_inner);
    if told.insert(message.to_string()) {
        note(message);
    }
}

pub(crate) fn say(message: impl Display) {
    // With stderr gone there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{}", inert(&message.to_string()));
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

/// `text` with its control characters spelled out, since names come from users' files.
pub(crate) fn inert(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() && character != '\n' {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// Lays out `rows` in columns.
pub(crate) fn table<const N: usize>(rows: &[[String; N]]) -> String {
    let cell = |text: &str| inert(text).replace('\n', "\\n");
    let width = |column: usize| {
        rows.iter()
            .map(|row| cell(&row[column]).chars().count())
            .max()
    };
    let widths: [usize; N] = std::array::from_fn(|column| width(column).unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells = row
            .iter()
            .zip(widths)
            .map(|(text, width)| format!("{:width$}", cell(text)));
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

/// A line on a terminal that is redrawn in place. Anywhere else it draws nothing.
pub(crate) struct ProgressLine {
    is_terminal: bool,
    is_drawn: bool,
}

impl ProgressLine {
    /// A line that wraps could not be erased.
    const WIDTH: usize = 79;
    const ERASE: &str = "\r\x1b[K";

    pub(crate) fn new() -> Self {
        Self {
            is_terminal: takes_escapes(&io::stderr()),
            is_drawn: false,
        }
    }

    pub(crate) fn draw(&mut self, text: impl Display) {
        if self.is_terminal {
            let line: String = inert(&text.to_string()).chars().take(Self::WIDTH).collect();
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
