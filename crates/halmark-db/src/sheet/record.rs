//! Splits text into cells.
//!
//! The `csv` crate would take an unclosed quote for a long cell, with no bound on its length, and
//! counts lines by LF alone. Each of these turns a damaged file into wrong rows or a wrong message.

use std::ops::Range;

pub(super) const MAX_RECORD_BYTES: usize = 4 << 20;
/// As many as a spreadsheet can have.
pub(super) const MAX_COLUMNS: usize = 16_384;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fault {
    UnclosedQuote,
    TooManyColumns,
}

/// Where a record's cells are in the text that it was split from.
#[derive(Default)]
pub(super) struct Record {
    cells: Vec<Cell>,
    /// The cells that had doubled quotes.
    unescaped: String,
    /// The bytes that it takes, with its line end.
    pub(super) length: usize,
    /// The line ends inside it and after it.
    pub(super) line_ends: u64,
}

enum Cell {
    InText(Range<usize>),
    Unescaped(Range<usize>),
}

impl Record {
    pub(super) fn width(&self) -> usize {
        self.cells.len()
    }

    /// A cell, which is empty past the record's end.
    #[inline]
    pub(super) fn cell<'a>(&'a self, text: &'a str, index: usize) -> &'a str {
        match self.cells.get(index) {
            Some(Cell::InText(range)) => &text[range.clone()],
            Some(Cell::Unescaped(range)) => &self.unescaped[range.clone()],
            None => "",
        }
    }

    pub(super) fn cells<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a str> {
        (0..self.width()).map(move |index| self.cell(text, index))
    }

    /// Splits the record that `text` starts with. Returns false if only more text can tell its end.
    pub(super) fn split(&mut self, text: &str, delimiter: u8, is_all: bool) -> Result<bool, Fault> {
        self.cells.clear();
        self.unescaped.clear();
        self.line_ends = 0;
        let bytes = text.as_bytes();
        let ends_cell = |byte: u8| byte == delimiter || byte == b'\n' || byte == b'\r';
        let after_spaces = |at: usize| at + bytes[at..].iter().take_while(|&&b| b == b' ').count();
        let mut at = 0;
        loop {
            if self.cells.len() == MAX_COLUMNS {
                return Err(Fault::TooManyColumns);
            }
            let opening = after_spaces(at);
            if bytes.get(opening) == Some(&b'"') {
                let Some(length) = self.push_quoted(text, opening + 1) else {
                    return if is_all {
                        Err(Fault::UnclosedQuote)
                    } else {
                        Ok(false)
                    };
                };
                at = after_spaces(opening + length + 2);
                if bytes.get(at).is_some_and(|&byte| !ends_cell(byte)) {
                    return Err(Fault::UnclosedQuote);
                }
            } else {
                let start = at;
                at = end_of_cell(bytes, at, delimiter);
                self.cells.push(Cell::InText(start..at));
            }
            let line_end = match bytes[at..] {
                [byte, ..] if byte == delimiter => {
                    at += 1;
                    continue;
                }
                [] | [b'\r'] if !is_all => return Ok(false),
                [] => 0,
                [b'\r', b'\n', ..] => 2,
                _ => 1,
            };
            self.length = at + line_end;
            self.line_ends += u64::from(line_end > 0);
            return Ok(true);
        }
    }

    /// Adds the cell that runs from `start` to a closing quote, and returns its length in `text`.
    fn push_quoted(&mut self, text: &str, start: usize) -> Option<usize> {
        let bytes = text.as_bytes();
        let unescaped_start = self.unescaped.len();
        let (mut piece, mut at) = (start, start);
        loop {
            match *bytes.get(at)? {
                b'"' if bytes.get(at + 1) == Some(&b'"') => {
                    self.unescaped.push_str(&text[piece..=at]);
                    at += 1;
                    piece = at + 1;
                }
                b'"' => break,
                b'\n' if bytes[at - 1] == b'\r' => {}
                b'\n' | b'\r' => self.line_ends += 1,
                _ => {}
            }
            at += 1;
        }
        self.cells.push(if piece == start {
            Cell::InText(start..at)
        } else {
            self.unescaped.push_str(&text[piece..at]);
            Cell::Unescaped(unescaped_start..self.unescaped.len())
        });
        Some(at - start)
    }
}

/// Where the next delimiter or line end is, or else the end of `bytes`.
///
/// Most cells are a few bytes of unforeseeable length, so eight are tested without a branch.
#[inline]
fn end_of_cell(bytes: &[u8], mut at: usize, delimiter: u8) -> usize {
    const EACH_BYTE: u64 = u64::MAX / 0xff;
    let ends = [delimiter, b'\n', b'\r'];
    while let Some(word) = bytes[at..].first_chunk() {
        let word = u64::from_le_bytes(*word);
        // Subtracting 1 newly sets the top bit of the first byte that is 0, and of none before it.
        let find = |end: u8| {
            let differences = word ^ (EACH_BYTE * u64::from(end));
            differences.wrapping_sub(EACH_BYTE) & !differences & (EACH_BYTE << 7)
        };
        let found = find(ends[0]) | find(ends[1]) | find(ends[2]);
        if found != 0 {
            return at + found.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    at + bytes[at..]
        .iter()
        .take_while(|it| !ends.contains(it))
        .count()
}

/// The lines of `text`, each with its end.
pub(super) fn lines(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let length = match text.find(['\r', '\n']) {
            Some(end) if text[end..].starts_with("\r\n") => end + 2,
            Some(end) => end + 1,
            None => text.len(),
        };
        let line;
        (line, text) = text.split_at(length);
        (length > 0).then_some(line)
    })
}

/// Whether a cell holds nothing to see. Ctrl-Z ends the files of some older programs.
pub(super) fn is_blank(cell: &str) -> bool {
    cell.chars()
        .all(|c| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}'))
}
