//! Where a profiler's file keeps each thing.

use std::path::Path;

use crate::columns::{self, COUNTERS, PROFILE_CORE, PROFILE_DURATION, PROFILE_OPERATOR};
use crate::sheet::{self, Opened, Row, Sheet};
use crate::{Error, Result};

pub(super) struct Layout {
    pub(super) operator: usize,
    pub(super) duration: usize,
    operands: [Option<usize>; 8],
    /// The place in [`COUNTERS`], and the column, of each counter that the file has.
    pub(super) counters: Vec<(usize, usize)>,
}

impl Layout {
    /// Nothing, if the file is a profile that was made without shapes.
    pub(super) fn open(path: &Path) -> Result<Option<(Box<Sheet>, Self)>> {
        let sheet = match sheet::open(path)? {
            Opened::Table(sheet) => sheet,
            Opened::NoShapes { columns } => {
                require(path, &columns, PROFILE_OPERATOR)?;
                require(path, &columns, PROFILE_DURATION)?;
                return Ok(None);
            }
            Opened::Empty => {
                let message = "the file is empty; export the profile again";
                return Err(Error::in_file(path, message));
            }
        };
        let column = |name| match name {
            columns::CORE => PROFILE_CORE.iter().find_map(|name| sheet.column(name)),
            _ => sheet.column(name),
        };
        let counter = |(index, name)| Some((index, sheet.column(name)?));
        let layout = Self {
            operator: require(path, sheet.header(), PROFILE_OPERATOR)?,
            duration: require(path, sheet.header(), PROFILE_DURATION)?,
            operands: columns::OPERANDS.map(column),
            counters: COUNTERS
                .into_iter()
                .enumerate()
                .filter_map(counter)
                .collect(),
        };
        Ok(Some((sheet, layout)))
    }

    /// A row's cells for the first eight columns of an operator file.
    pub(super) fn operands<'a>(&self, row: &Row<'a>) -> [&'a str; 8] {
        self.operands
            .map(|column| column.map_or("", |column| row.cell(column).trim()))
    }
}

fn require(path: &Path, header: &[String], spellings: [&str; 2]) -> Result<usize> {
    let position = |name| header.iter().position(|column| column == name);
    spellings.into_iter().find_map(position).ok_or_else(|| {
        let [summary, details] = spellings;
        let message = format!(
            "there is no `{summary}` or `{details}` column; name a profiler's op_summary_*.csv or \
             kernel_details.csv, with its header"
        );
        Error::in_file(path, message)
    })
}
