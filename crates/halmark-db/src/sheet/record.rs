//! Records and their cells, with the checks that the CSV reader leaves out.
//!
//! The reader takes an unclosed quote for a long cell, and counts lines by LF alone. Either would
//! turn a damaged file into wrong rows or a wrong message.

use std::ops::Range;

use csv_core::ReadFieldResult;

/// As many as a spreadsheet can have.
pub(super) const MAX_COLUMNS: usize = 16_384;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fault {
    UnclosedQuote,
    TooManyColumns,
}

/// Records that share one buffer for their cells.
#[derive(Default)]
pub(super) struct Block {
    text: String,
    /// For each record, where its first cell starts in `text` and where each cell ends.
    bounds: Vec<usize>,
    /// Each record's part of `bounds`, its line, and whether a line end follows it.
    places: Vec<(Range<usize>, u64, bool)>,
}

impl Block {
    /// An empty block with room for the usual records of `text_bytes`.
    pub(super) fn with_room(text_bytes: usize) -> Self {
        Self {
            text: String::with_capacity(text_bytes),
            bounds: Vec::with_capacity(text_bytes / 4),
            places: Vec::new(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.places.len()
    }

    pub(super) fn record(&self, index: usize) -> Record<'_> {
        let (bounds, line, has_line_end) = self.places[index].clone();
        Record {
            text: &self.text,
            bounds: &self.bounds[bounds],
            line,
            has_line_end,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    text: &'a str,
    bounds: &'a [usize],
    /// The line that it starts on, from 1.
    pub(super) line: u64,
    pub(super) has_line_end: bool,
}

impl<'a> Record<'a> {
    pub(super) fn width(self) -> usize {
        self.bounds.len() - 1
    }

    /// A cell, which is empty past the record's end.
    #[inline]
    pub(super) fn cell(self, index: usize) -> &'a str {
        let end = self.bounds.get(index + 1);
        end.map_or("", |&end| &self.text[self.bounds[index]..end])
    }

    pub(super) fn cells(self) -> impl Iterator<Item = &'a str> {
        (0..self.width()).map(move |index| self.cell(index))
    }
}

pub(super) struct RecordReader {
    reader: csv_core::Reader,
    delimiter: u8,
    cells: Vec<u8>,
    ends: Vec<usize>,
    /// The line on which the text that is read next starts.
    pub(super) line: u64,
}

impl RecordReader {
    pub(super) fn new(delimiter: u8, line: u64) -> Self {
        Self {
            reader: csv_core::ReaderBuilder::new().delimiter(delimiter).build(),
            delimiter,
            cells: Vec::new(),
            ends: vec![0; MAX_COLUMNS],
            line,
        }
    }

    /// Moves the first record of `text` into `block`, unless there is none or only more text can
    /// tell its end. After a fault, `line` is the record's.
    pub(super) fn read(
        &mut self,
        text: &mut &str,
        is_all: bool,
        block: &mut Block,
    ) -> Result<bool, Fault> {
        // A last CR stays, since its LF may be yet to come.
        let mut rest = text.trim_start_matches(['\r', '\n']);
        if rest.is_empty() && text.ends_with('\r') {
            rest = "\r";
        }
        self.line += line_ends(&text.as_bytes()[..text.len() - rest.len()]);
        *text = rest;
        if matches!(rest, "" | "\r") {
            return Ok(false);
        }
        self.cells.resize(self.cells.len().max(rest.len() + 1), 0);

        let (bytes, first) = (rest.as_bytes(), block.bounds.len());
        let (mut at, mut filled, mut inner_lines) = (0, 0, 0);
        block.bounds.push(block.text.len());
        let has_line_end = loop {
            let (read, length) = self.read_unquoted(&bytes[at..], filled, block);
            (at, filled) = (at + read, filled + length);
            if block.bounds.len() - first > MAX_COLUMNS {
                return Err(Fault::TooManyColumns);
            }
            let padding = bytes[at..].iter().take_while(|&&byte| byte == b' ').count();
            let is_quoted = bytes.get(at + padding) == Some(&b'"');
            if is_quoted {
                at += padding;
            }
            let cell = &mut self.cells[filled..];
            let (result, read, mut length) = self.reader.read_field(&bytes[at..], cell);
            let is_ended = read > 0 && matches!(result, ReadFieldResult::Field { .. });
            if !is_ended && !is_all {
                return Ok(false);
            }
            let end = at + read - usize::from(is_ended);
            if is_quoted {
                length = quoted_length(&rest[at..end], &cell[..length])?;
                inner_lines += line_ends(&bytes[at..end]);
            }
            filled += length;
            block.bounds.push(block.text.len() + filled);
            if result != (ReadFieldResult::Field { record_end: false }) {
                *text = &rest[end..];
                break is_ended;
            }
            at += read;
        };
        block.text += str::from_utf8(&self.cells[..filled]).expect("only ASCII is left out");
        (block.places).push((first..block.bounds.len(), self.line, has_line_end));
        self.line += inner_lines;
        Ok(true)
    }

    /// Reads the cells before the next one that has a quote or ends the record. They need no
    /// check, and one call for all is twice as fast. Returns the bytes read and written.
    fn read_unquoted(&mut self, bytes: &[u8], filled: usize, block: &mut Block) -> (usize, usize) {
        // Behind a delimiter, the reader skips neither a line end nor a byte order mark.
        self.reader.reset();
        self.reader.read_field(&[self.delimiter], &mut [0]);
        let stop = memchr::memchr3(b'"', b'\r', b'\n', bytes).unwrap_or(bytes.len());
        let Some(last) = bytes[..stop].iter().rposition(|&it| it == self.delimiter) else {
            return (0, 0);
        };
        let (cells, start) = (&mut self.cells[filled..], block.text.len() + filled);
        let (_, read, written, count) =
            self.reader
                .read_record(&bytes[..=last], cells, &mut self.ends);
        block
            .bounds
            .extend(self.ends[..count].iter().map(|end| start + end));
        (read, written)
    }
}

/// The length of `cell` without the spaces after its closing quote, if `written` has such a quote.
fn quoted_length(written: &str, cell: &[u8]) -> Result<usize, Fault> {
    // A closed cell has lost its two outer quotes, and one of each doubled quote.
    let quotes = cell.iter().filter(|&&byte| byte == b'"').count();
    let closed = written.trim_end_matches(' ');
    match closed.ends_with('"') && written.len() == cell.len() + quotes + 2 {
        true => Ok(closed.len() - quotes - 2),
        false => Err(Fault::UnclosedQuote),
    }
}

/// How many lines end in `bytes`, with LF, CRLF or CR.
pub(super) fn line_ends(bytes: &[u8]) -> u64 {
    let ends_line = |at: &usize| match bytes[*at] {
        b'\r' => bytes.get(at + 1) != Some(&b'\n'),
        byte => byte == b'\n',
    };
    (0..bytes.len()).filter(ends_line).count() as u64
}

pub(super) fn is_blank(cell: &str) -> bool {
    cell.chars().all(is_invisible)
}

/// Files that were joined have byte order marks inside, and some older ones end in Ctrl-Z.
pub(super) fn is_invisible(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}' | '\u{1a}')
}
