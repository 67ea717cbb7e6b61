//! A line of a user's text, with carets under a mistake.

use codespan_reporting::diagnostic::{Diagnostic, Label};
use codespan_reporting::files::{Error, Files};
use codespan_reporting::term::{Chars, Config, emit_into_string};
use std::ops::Range;

/// How many characters of a long line are shown on each side of a mistake's start.
const REACH: usize = 100;
/// codespan-reporting opens with the message, the place and a gap, which a problem has on one line.
const HEADING_LINES: usize = 3;

/// Shows the line that is made of `before` and `after`, and marks `length` bytes of `after`.
pub(crate) fn excerpt(number: usize, before: &str, after: &str, length: usize) -> String {
    let start = before
        .char_indices()
        .nth_back(REACH - 1)
        .map_or(0, |it| it.0);
    let end = after
        .char_indices()
        .nth(REACH)
        .map_or(after.len(), |it| it.0);
    let (marked, rest) = after[..end].split_at(after.floor_char_boundary(length.min(end)));
    let parts =
        [&before[start..], marked, rest].map(|it| halmark_text::inert(&it.replace('\t', " ")));
    let label = Label::primary((), parts[0].len()..parts[0].len() + parts[1].len());
    let config = Config {
        chars: Chars::ascii(),
        ..Config::default()
    };
    let line = Line {
        number,
        text: parts.concat(),
    };
    let shown = emit_into_string(&config, &line, &Diagnostic::error().with_label(label))
        .expect("a line answers every question about itself");
    let lines = shown.trim_end().lines().skip(HEADING_LINES);
    lines.map(|line| format!("\n  {line}")).collect()
}

/// Stands for a whole file, whose lines may be too many to index and too long to show.
struct Line {
    number: usize,
    text: String,
}

impl<'a> Files<'a> for Line {
    type FileId = ();
    type Name = &'a str;
    type Source = &'a str;

    fn name(&self, (): ()) -> Result<&str, Error> {
        Ok("")
    }

    fn source(&self, (): ()) -> Result<&str, Error> {
        Ok(&self.text)
    }

    fn line_index(&self, (): (), _: usize) -> Result<usize, Error> {
        Ok(self.number - 1)
    }

    fn line_range(&self, (): (), _: usize) -> Result<Range<usize>, Error> {
        Ok(0..self.text.len())
    }
}
