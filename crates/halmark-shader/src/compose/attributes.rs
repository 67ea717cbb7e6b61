//! Decides WESL's `@if`, `@elif` and `@else` at module scope. There they can stand before a block
//! of declarations, which the version of `wesl` that our Rust can build does not read.

use super::macros::Macros;
use crate::error::Problem;
use crate::source::{SourceFile, Text};
use crate::{Expression, scan};
use std::ops::Range;
use std::sync::Arc;

/// `file` without those attributes, their blocks' braces, and all that they switch off.
pub(super) fn decide(
    file: &Arc<SourceFile>,
    code: &str,
    macros: &Macros,
) -> Result<Arc<SourceFile>, Problem> {
    let tokens = Vec::from_iter(scan::tokens(code));
    let mut scanner = Scanner {
        file,
        code,
        macros,
        tokens: &tokens,
        dropped: Vec::new(),
    };
    scanner.items(0..tokens.len())?;
    let (mut text, mut done) = (Text::default(), 0);
    for span in scanner.dropped {
        text.copy(file, done..span.start.max(done));
        done = span.end.max(done);
    }
    text.copy(file, done..code.len());
    Ok(text.finish(file))
}

struct Scanner<'a> {
    file: &'a Arc<SourceFile>,
    code: &'a str,
    macros: &'a Macros,
    tokens: &'a [Range<usize>],
    dropped: Vec<Range<usize>>,
}

impl Scanner<'_> {
    fn word(&self, index: usize) -> &str {
        self.tokens
            .get(index)
            .map_or("", |it| &self.code[it.clone()])
    }

    /// The bytes from one token to another, both included.
    fn span(&self, first: usize, last: usize) -> Range<usize> {
        let [first, last] = [first, last].map(|it| &self.tokens[it.min(self.tokens.len() - 1)]);
        first.start..last.end
    }

    /// The first of `ends` from `start` on that leaves no bracket open.
    fn end(&self, start: usize, ends: &[&str]) -> usize {
        let mut depth = 0;
        let is_end = |&index: &usize| {
            let word = self.word(index);
            depth += i32::from(matches!(word, "(" | "{")) - i32::from(matches!(word, ")" | "}"));
            depth <= 0 && ends.contains(&word)
        };
        (start..self.tokens.len())
            .find(is_end)
            .unwrap_or(self.tokens.len())
    }

    fn items(&mut self, Range { mut start, end }: Range<usize>) -> Result<(), Problem> {
        let mut is_decided = None;
        while start < end {
            let attribute = if self.word(start) == "@" {
                self.word(start + 1)
            } else {
                ""
            };
            let (holds, body) = match (attribute, is_decided) {
                ("if", _) | ("elif", Some(_)) => {
                    let close = self.end(start + 2, &[")"]);
                    let holds = self.holds(self.span(start + 2, close))?;
                    is_decided = is_decided.filter(|_| attribute == "elif");
                    (Some(holds), close + 1)
                }
                ("else", Some(_)) => (Some(true), start + 2),
                _ => (None, start),
            };
            let last = self.end(
                body,
                if self.word(body) == "import" {
                    &[";"]
                } else {
                    &[";", "}"]
                },
            );
            match holds.map(|it| it && is_decided != Some(true)) {
                Some(false) => self.dropped.push(self.span(start, last)),
                Some(true) if self.word(body) == "{" => {
                    self.dropped.push(self.span(start, body));
                    self.items(body + 1..last)?;
                    self.dropped.push(self.span(last, last));
                }
                Some(true) => self.dropped.push(self.span(start, body - 1)),
                None => {}
            }
            is_decided = holds.map(|it| it || is_decided == Some(true));
            // A struct may end in a semicolon.
            start = last + 1 + usize::from(self.word(last + 1) == ";");
        }
        Ok(())
    }

    fn holds(&self, condition: Range<usize>) -> Result<bool, Problem> {
        let expression =
            Expression::parse(&self.code[condition.clone()], &self.file.place(condition))?;
        let values = Vec::from_iter(
            expression
                .names()
                .map(|(name, _)| self.macros.is_on(name).into()),
        );
        Ok(expression.evaluate(&values)? != 0)
    }
}
