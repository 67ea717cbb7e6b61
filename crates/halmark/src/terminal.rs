//! Messages for the person at the terminal. They go to stderr, which leaves stdout to results.

use std::fmt::Display;
use std::io::{self, Write};

pub(crate) fn error(message: impl Display) {
    say(format_args!("error: {message}"));
}

pub(crate) fn warning(message: impl Display) {
    say(format_args!("warning: {message}"));
}

pub(crate) fn say(message: impl Display) {
    // With stderr gone there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{}", inert(&message.to_string()));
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
