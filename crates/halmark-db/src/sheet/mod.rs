//! The one reader of CSV, for profiles and operator files alike, as people save them.
//!
//! It streams, and holds at most one record of 4 MiB and 16,384 columns. What could be read in two
//! ways is an error.

mod header;
mod number;
mod record;
mod stream;
#[cfg(test)]
mod tests;
mod text;

use std::borrow::Cow;
use std::cell::Cell;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::error::excerpt;
use crate::{Error, Result, columns, signature};
use header::Header;
use number::Style;
use record::is_blank;
use stream::Records;

/// What a file turns out to be.
pub(crate) enum Opened {
    Table(Box<Sheet>),
    /// It has no `Input Shapes` column. These are the names in its likeliest header.
    NoShapes {
        columns: Vec<String>,
    },
    /// It holds no text.
    Empty,
}

/// How a file was saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Dialect {
    pub(crate) delimiter: u8,
    pub(crate) decimal_comma: bool,
    pub(crate) encoding: &'static str,
}

pub(crate) fn open(path: &Path) -> Result<Opened> {
    let file = File::open(path).map_err(|error| Error::io("read", path, error))?;
    read(file, path)
}

/// Reads as far as the header. `path` is for messages.
pub(crate) fn read(source: impl Read + 'static, path: &Path) -> Result<Opened> {
    let records = Records::new(Box::new(source), path)?;
    let head = &records.buffer;
    if head.trim_start().starts_with("version https://git-lfs") {
        let message = "this is a Git LFS pointer, not the table itself; run `git lfs pull`";
        return Err(Error::in_file(path, message));
    }
    match Header::find(head) {
        Some(header) if header.has_shapes() => {
            Sheet::new(records, header).map(|sheet| Opened::Table(Box::new(sheet)))
        }
        _ if header::is_hidden_in(head) => Err(Error::in_file(
            path,
            "the header cannot be split into columns; put it first, with commas, semicolons or \
             tabs between its names, and close its quotes",
        )),
        // The header may lie beyond the fault.
        _ if records.source.fault.is_some() => Err(records.text_fault()),
        Some(header) => Ok(Opened::NoShapes {
            columns: header::names(header.cells.iter().map(String::as_str)),
        }),
        None if records.source.has_ended() && is_blank(head) => Ok(Opened::Empty),
        None => Ok(Opened::NoShapes {
            columns: Vec::new(),
        }),
    }
}

/// A table with an `Input Shapes` column.
pub(crate) struct Sheet {
    records: Records,
    names: Vec<String>,
    holds_numbers: Vec<bool>,
    shapes_column: usize,
    titles: Vec<String>,
    style: Cell<Style>,
}

impl Sheet {
    fn new(mut records: Records, header: Header) -> Result<Self> {
        records.delimiter = header.delimiter;
        records.start = header.offset;
        records.line = header.line;
        records.advance()?;
        let names = header::names(records.record.cells(records.text()));
        header::check(&names).map_err(|message| records.error(message))?;
        let is_numeric = |name: &String| columns::known(name).is_some_and(|it| it.holds_numbers);
        let holds_numbers = Vec::from_iter(names.iter().map(is_numeric));
        let shapes_column = names.iter().position(|name| name == columns::INPUT_SHAPES);
        Ok(Self {
            style: Cell::new(records.style_ahead(&holds_numbers)),
            shapes_column: shapes_column.unwrap_or_default(),
            titles: header.titles,
            records,
            names,
            holds_numbers,
        })
    }

    /// The columns: known ones in their standard spelling, and the others as they are written.
    pub(crate) fn header(&self) -> &[String] {
        &self.names
    }

    pub(crate) fn column(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|column| column == name)
    }

    /// The lines of text above the header.
    pub(crate) fn titles(&self) -> &[String] {
        &self.titles
    }

    /// What the rows read so far have shown.
    pub(crate) fn dialect(&self) -> Dialect {
        Dialect {
            delimiter: self.records.delimiter,
            decimal_comma: self.style.get().has_decimal_commas(),
            encoding: self.records.source.encoding(),
        }
    }

    /// The next row that is neither blank nor the header again.
    pub(crate) fn next_row(&mut self) -> Result<Option<Row<'_>>> {
        while self.records.advance()? {
            let (record, text) = (&self.records.record, self.records.text());
            if record.cells(text).all(is_blank) || self.is_at_header()? {
                continue;
            }
            let mut beyond = (self.names.len()..record.width()).map(|at| record.cell(text, at));
            if let Some(cell) = beyond.find(|cell| !is_blank(cell)) {
                return Err(self.records.error(format!(
                    "the cell {} lies beyond the header's {} columns; name its column, or put \
                     quotes around the cell that holds a {}",
                    excerpt(cell),
                    self.names.len(),
                    excerpt(&char::from(self.records.delimiter).to_string())
                )));
            }
            let text = self.records.text();
            return Ok(Some(Row { sheet: self, text }));
        }
        Ok(None)
    }

    /// Whether the record repeats the header, as in files that were joined.
    fn is_at_header(&self) -> Result<bool> {
        let (record, text) = (&self.records.record, self.records.text());
        // This spares nearly every row the comparison of names.
        let shapes = record.cell(text, self.shapes_column);
        let is_data = shapes.bytes().any(|byte| byte == b',' || byte == b';')
            || signature::is_placeholder(shapes)
            || signature::unquote(shapes).parse::<u64>().is_ok();
        if is_data || !record.cells(text).any(header::names_shapes) {
            return Ok(false);
        }
        let bare = |name: &String| name.trim_start_matches('\u{feff}').trim().to_lowercase();
        let names = header::names(record.cells(text));
        if names.iter().map(bare).eq(self.names.iter().map(bare)) {
            return Ok(true);
        }
        let message = "a second header has other columns; keep each table in a file of its own";
        Err(self.records.error(message))
    }
}

pub(crate) struct Row<'a> {
    sheet: &'a Sheet,
    text: &'a str,
}

impl<'a> Row<'a> {
    /// The line that it starts on, from 1.
    pub(crate) fn line(&self) -> u64 {
        self.sheet.records.line
    }

    /// Whether it ends before the header does.
    pub(crate) fn is_short(&self) -> bool {
        self.sheet.records.record.width() < self.sheet.names.len()
    }

    /// Whether the file ends in the middle of it.
    pub(crate) fn is_cut_off(&self) -> bool {
        let text = &self.text[..self.sheet.records.record.length];
        self.is_short() && !text.ends_with(['\r', '\n'])
    }

    /// A cell as it is written, which is empty past the end of a short row.
    #[inline]
    pub(crate) fn cell(&self, column: usize) -> &'a str {
        self.sheet.records.record.cell(self.text, column)
    }

    /// A cell as it is written, except that a time or counter gets a decimal point and loses its
    /// thousands marks.
    pub(crate) fn plain(&self, column: usize) -> Result<Cow<'a, str>> {
        let cell = self.cell(column);
        let mut style = self.sheet.style.get();
        let is_plain = cell.is_empty()
            || self.sheet.holds_numbers.get(column) != Some(&true)
            || (!style.has_decimal_commas() && style.read_simple(cell).is_some());
        if is_plain {
            return Ok(cell.into());
        }
        let plain = style.plain(cell);
        self.sheet.style.set(style);
        plain.map_err(|message| {
            let message = format!("in `{}`, {message}", self.sheet.names[column]);
            self.sheet.records.error(message)
        })
    }

    /// A time or counter, if the cell holds a finite one.
    #[inline]
    pub(crate) fn number(&self, column: usize) -> Result<Option<f64>> {
        match self.sheet.style.get().read_simple(self.cell(column)) {
            Some(number) => Ok(Some(number)),
            None => self.unusual_number(column),
        }
    }

    #[cold]
    fn unusual_number(&self, column: usize) -> Result<Option<f64>> {
        let number = self.plain(column)?.trim().parse().ok();
        Ok(number.filter(|number: &f64| number.is_finite()))
    }
}
