//! Finds a file's header and delimiter.

use std::collections::HashSet;

use halmark_text::quoted;

use super::record::{Block, RecordReader, is_blank};
use crate::columns::{self, INPUT_SHAPES};

const DELIMITERS: [u8; 4] = *b",;\t|";
const MAX_TITLES: usize = 100;

/// The record that names the columns.
pub(super) struct Header {
    pub(super) cells: Vec<String>,
    pub(super) delimiter: u8,
    pub(super) line: u64,
    /// Where it starts in the text.
    pub(super) offset: usize,
    /// The lines of text above it.
    pub(super) titles: Vec<String>,
    known_cells: usize,
}

impl Header {
    /// The first record with `Input Shapes` and another known name, else the one most like it.
    pub(super) fn find(head: &str) -> Option<Self> {
        let mut best: Option<Self> = None;
        let mut titles = Vec::new();
        let mut readers = DELIMITERS.map(|delimiter| RecordReader::new(delimiter, 0));
        let mut next_offset = 0;
        for (line, text) in (1..).zip(lines(head)) {
            let offset = next_offset;
            next_offset += text.len();
            if holds_no_text(text) || is_delimiter_hint(text) {
                continue;
            }
            for (delimiter, reader) in DELIMITERS.into_iter().zip(&mut readers) {
                let mut block = Block::default();
                if reader.read(&mut &head[offset..], true, &mut block) != Ok(true) {
                    continue;
                }
                let cells = Vec::from_iter(block.record(0).cells().map(str::to_owned));
                let header = Self {
                    known_cells: cells.iter().filter_map(|cell| columns::known(cell)).count(),
                    cells,
                    delimiter,
                    line,
                    offset,
                    titles: Vec::new(),
                };
                if best.as_ref().is_none_or(|best| header.rank() > best.rank()) {
                    let titles = titles.clone();
                    best = Some(Self { titles, ..header });
                }
            }
            let is_sure = |best: &Self| best.has_shapes() && best.known_cells > 1;
            if best.as_ref().is_some_and(is_sure) || titles.len() == MAX_TITLES {
                break;
            }
            titles.push(
                text.trim_end_matches([',', ';', '\t', '\r', '\n'])
                    .to_owned(),
            );
        }
        best
    }

    pub(super) fn has_shapes(&self) -> bool {
        self.cells.iter().any(|cell| names_shapes(cell))
    }

    fn rank(&self) -> (bool, usize, usize) {
        (self.has_shapes(), self.known_cells, self.cells.len())
    }
}

pub(super) fn names_shapes(cell: &str) -> bool {
    columns::known(cell).is_some_and(|known| known.name == INPUT_SHAPES)
}

/// Whether a file has a header of ours that [`Header::find`] cannot use.
pub(super) fn is_hidden_in(head: &str) -> bool {
    lines(&head.to_ascii_lowercase())
        .any(|line| line.contains("input shapes") && line.contains("input data types"))
}

/// The names in a header's cells, up to the last that is not blank.
pub(super) fn names<'a>(cells: impl Iterator<Item = &'a str>) -> Vec<String> {
    let name = |cell| columns::known(cell).map_or(cell, |known| &known.name);
    let mut names = Vec::from_iter(cells.map(|cell| name(cell).to_owned()));
    while names.pop_if(|name| is_blank(name)).is_some() {}
    names
}

/// Refuses names under which a time could be misread.
pub(super) fn check(names: &[String]) -> Result<(), String> {
    let mut seen = HashSet::new();
    for name in names.iter().filter(|name| !is_blank(name)) {
        if !seen.insert(name.trim()) {
            let name = quoted(name);
            return Err(format!(
                "two columns are named {name}; remove or rename one"
            ));
        }
        if let Some(known) = columns::in_another_unit(name)
            && !names.contains(&known.name)
        {
            return Err(format!(
                "the column {} is not in microseconds; convert its values and name it `{}`",
                quoted(name),
                known.name
            ));
        }
    }
    Ok(())
}

/// The lines of `text`, each with its end.
fn lines(mut text: &str) -> impl Iterator<Item = &str> {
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

fn holds_no_text(line: &str) -> bool {
    line.split([',', ';', '|', '"']).all(is_blank)
}

/// Excel's `sep=;` line. The header shows the same, and is right even if the line is stale.
fn is_delimiter_hint(line: &str) -> bool {
    let line = line.trim_start_matches('"');
    line.split_at_checked(4)
        .is_some_and(|(key, rest)| key.eq_ignore_ascii_case("sep=") && holds_no_text(rest))
}
