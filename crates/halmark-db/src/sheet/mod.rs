//! The one reader of CSV, for profiles and operator files alike, as people save them.
//!
//! It streams, and a record may have 4 MiB and 16,384 columns. What could be read in two ways is
//! an error.

mod header;
mod number;
mod record;
mod stream;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::cell::Cell;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Receiver;

use halmark_text::quoted;

use crate::{Error, Result, columns, signature};
use header::Header;
use number::Style;
use record::{Record, RecordReader, is_blank, is_invisible};
use stream::{Portion, Text};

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
pub(crate) fn read(source: impl Read + Send + 'static, path: &Path) -> Result<Opened> {
    let mut text = Text::new(source, path)?;
    let head = &text.buffer;
    if head.trim_start().starts_with("version https://git-lfs") {
        let message = "this is a Git LFS pointer, not the table itself; run `git lfs pull`";
        return Err(Error::in_file(path, message));
    }
    let columns = match Header::find(head) {
        Some(header) if header.has_shapes() => {
            return Ok(Opened::Table(Box::new(Sheet::new(text, header, path)?)));
        }
        _ if header::is_hidden_in(head) => {
            let message = "the header cannot be split into columns; put it first, with commas, \
                           semicolons or tabs between its names, and close its quotes";
            return Err(Error::in_file(path, message));
        }
        Some(header) => header::names(header.cells.iter().map(String::as_str)),
        None if text.is_all && is_blank(head) => return Ok(Opened::Empty),
        None => Vec::new(),
    };
    // The header may lie beyond a fault.
    text.check(1)?;
    Ok(Opened::NoShapes { columns })
}

/// A table with an `Input Shapes` column.
pub(crate) struct Sheet {
    path: PathBuf,
    portions: Receiver<Portion>,
    portion: Portion,
    /// The index of the next record in `portion`.
    next: usize,
    delimiter: u8,
    names: Vec<String>,
    holds_numbers: Vec<bool>,
    shapes_column: usize,
    titles: Vec<String>,
    style: Cell<Style>,
}

impl Sheet {
    fn new(mut text: Text, header: Header, path: &Path) -> Result<Self> {
        text.buffer.drain(..header.offset);
        let portions = text.split(RecordReader::new(header.delimiter, header.line))?;
        let mut portion = Portion::receive(&portions);
        if portion.block.len() == 0 {
            portion.take_has_more()?;
        }
        let names = header::names(portion.block.record(0).cells());
        header::check(&names).map_err(|message| Error::at_line(path, header.line, message))?;
        let is_numeric = |name: &String| columns::known(name).is_some_and(|it| it.holds_numbers);
        let holds_numbers = Vec::from_iter(names.iter().map(is_numeric));
        let shapes_column = names.iter().position(|name| name == columns::INPUT_SHAPES);
        let mut style = Style::default();
        for index in 1..portion.block.len() {
            let cells = portion.block.record(index).cells().zip(&holds_numbers);
            (cells.filter(|(_, is_number)| **is_number)).for_each(|it| style.learn_from(it.0));
        }
        // Semicolons are the sign of a place that writes decimal commas.
        if header.delimiter != b';' {
            style.presume_point();
        }
        Ok(Self {
            path: path.to_owned(),
            portions,
            portion,
            next: 1,
            delimiter: header.delimiter,
            style: Cell::new(style),
            shapes_column: shapes_column.unwrap_or_default(),
            titles: header.titles,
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
            delimiter: self.delimiter,
            decimal_comma: self.style.get().has_decimal_commas(),
            encoding: self.portion.encoding,
        }
    }

    /// The next row that is neither blank nor the header again.
    pub(crate) fn next_row(&mut self) -> Result<Option<Row<'_>>> {
        loop {
            if self.next == self.portion.block.len() {
                if !self.portion.take_has_more()? {
                    return Ok(None);
                }
                (self.portion, self.next) = (Portion::receive(&self.portions), 0);
                continue;
            }
            let record = self.portion.block.record(self.next);
            self.next += 1;
            if record.cells().all(is_blank) || self.is_header(record)? {
                continue;
            }
            let mut beyond = (self.names.len()..record.width()).map(|at| record.cell(at));
            if let Some(cell) = beyond.find(|cell| !is_blank(cell)) {
                return Err(self.error(
                    record,
                    format!(
                        "the cell {} lies beyond the header's {} columns; name its column, or put \
                     quotes around the cell that holds a {}",
                        quoted(cell),
                        self.names.len(),
                        quoted(&char::from(self.delimiter).to_string())
                    ),
                ));
            }
            break;
        }
        let record = self.portion.block.record(self.next - 1);
        Ok(Some(Row {
            sheet: self,
            record,
        }))
    }

    fn error(&self, record: Record<'_>, message: impl std::fmt::Display) -> Error {
        Error::at_line(&self.path, record.line, message)
    }

    /// Whether `record` repeats the header, as in files that were joined.
    fn is_header(&self, record: Record<'_>) -> Result<bool> {
        // This spares nearly every row the comparison of names.
        let shapes = record.cell(self.shapes_column);
        let is_data = shapes.bytes().any(|byte| byte == b',' || byte == b';')
            || signature::is_placeholder(shapes)
            || signature::unquote(shapes).parse::<u64>().is_ok();
        if is_data || !record.cells().any(header::names_shapes) {
            return Ok(false);
        }
        let bare = |name: &String| name.trim_matches(is_invisible).to_lowercase();
        let names = header::names(record.cells());
        if names.iter().map(bare).eq(self.names.iter().map(bare)) {
            return Ok(true);
        }
        let message = "a second header has other columns; keep each table in a file of its own";
        Err(self.error(record, message))
    }
}

pub(crate) struct Row<'a> {
    sheet: &'a Sheet,
    record: Record<'a>,
}

impl<'a> Row<'a> {
    /// The line that it starts on, from 1.
    pub(crate) fn line(&self) -> u64 {
        self.record.line
    }

    /// Whether it ends before the header does.
    pub(crate) fn is_short(&self) -> bool {
        self.record.width() < self.sheet.names.len()
    }

    /// Whether the file ends in the middle of it.
    pub(crate) fn is_cut_off(&self) -> bool {
        self.is_short() && !self.record.has_line_end
    }

    /// A cell as it is written, which is empty past the end of a short row.
    #[inline]
    pub(crate) fn cell(&self, column: usize) -> &'a str {
        self.record.cell(column)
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
            self.sheet.error(self.record, message)
        })
    }

    /// A time or counter, if the cell holds a finite one.
    #[inline(always)]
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
