//! A file's records, one at a time, and the lines that they start on.

use std::fmt::Display;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::number::Style;
use super::record::{Fault, MAX_COLUMNS, MAX_RECORD_BYTES, Record, lines};
use super::text::Text;
use crate::{Error, ErrorKind, Result};

pub(super) struct Records {
    path: PathBuf,
    pub(super) source: Text,
    pub(super) delimiter: u8,
    /// Decoded text. It starts as the head of the file.
    pub(super) buffer: String,
    /// The current record, where it starts in `buffer`, and on which line of the file.
    pub(super) record: Record,
    pub(super) start: usize,
    pub(super) line: u64,
}

impl Records {
    pub(super) fn new(source: Box<dyn Read>, path: &Path) -> Result<Self> {
        let source = Text::new(source).map_err(|error| Error::io("read", path, error))?;
        if let Some(message) = source.other_format() {
            return Err(Error::in_file(path, message));
        }
        let mut records = Self {
            path: path.to_owned(),
            source,
            delimiter: b',',
            buffer: String::new(),
            record: Record::default(),
            start: 0,
            line: 1,
        };
        records.refill()?;
        Ok(records)
    }

    /// The text that starts with the current record.
    pub(super) fn text(&self) -> &str {
        &self.buffer[self.start..]
    }

    /// Moves to the next record, if there is one.
    pub(super) fn advance(&mut self) -> Result<bool> {
        self.start += std::mem::take(&mut self.record.length);
        self.line += std::mem::take(&mut self.record.line_ends);
        loop {
            let (text, is_all) = (&self.buffer[self.start..], self.source.has_ended());
            if is_all && text.is_empty() {
                return Ok(false);
            }
            match self.record.split(text, self.delimiter, is_all) {
                Ok(true) => return Ok(true),
                Ok(false) if text.len() <= MAX_RECORD_BYTES => self.refill()?,
                Ok(false) => {
                    let limit = MAX_RECORD_BYTES >> 20;
                    return Err(self.over_limit(format!(
                        "the row is longer than the limit of {limit} MiB; look for a quote that \
                         is not closed"
                    )));
                }
                Err(Fault::TooManyColumns) => {
                    return Err(self.over_limit(format!(
                        "the row has more than the limit of {MAX_COLUMNS} cells; check the \
                         file's line ends"
                    )));
                }
                Err(Fault::UnclosedQuote) => {
                    return Err(self.error(
                        "a quote is not closed at the end of its cell; close it and double any \
                         quote inside, or, if the file was cut off here, copy it again",
                    ));
                }
            }
        }
    }

    /// How the rows that are already decoded write the numbers in the marked columns.
    pub(super) fn style_ahead(&self, holds_numbers: &[bool]) -> Style {
        let mut style = Style::default();
        let mut record = Record::default();
        let mut text = &self.text()[self.record.length..];
        let is_all = self.source.has_ended();
        while !text.is_empty() && record.split(text, self.delimiter, is_all) == Ok(true) {
            for (cell, &is_number) in record.cells(text).zip(holds_numbers) {
                if is_number {
                    style.learn_from(cell);
                }
            }
            text = &text[record.length..];
        }
        // Semicolons are the sign of a place that writes decimal commas.
        if self.delimiter != b';' {
            style.presume_point();
        }
        style
    }

    /// An error on the current record's line.
    pub(super) fn error(&self, message: impl Display) -> Error {
        Error::at_line(&self.path, self.line, message)
    }

    /// An error on the line where decoding stopped.
    pub(super) fn text_fault(&self) -> Error {
        let whole_lines = lines(self.text()).filter(|line| line.ends_with(['\r', '\n']));
        let line = self.line + whole_lines.count() as u64;
        let message = self.source.fault.as_deref().unwrap_or_default();
        Error::at_line(&self.path, line, message)
    }

    fn over_limit(&self, message: String) -> Error {
        self.error(message).with_kind(ErrorKind::LimitExceeded)
    }

    fn refill(&mut self) -> Result<()> {
        if self.source.fault.is_some() {
            return Err(self.text_fault());
        }
        self.buffer.drain(..self.start);
        self.start = 0;
        let appended = self.source.append_to(&mut self.buffer);
        appended.map_err(|error| Error::io("read", &self.path, error))
    }
}
