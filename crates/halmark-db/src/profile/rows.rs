//! Turns a profile's rows into batches of samples, and counts those that give none.

use std::mem;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::layout::Layout;
use crate::columns::COUNTERS;
use crate::sheet::Row;
use crate::{Error, Result, signature};

const BATCH_TEXT_BYTES: usize = 64 << 10;
/// No cell holds it.
const SEPARATOR: char = '\0';

/// Samples in file order, which share one buffer for their text.
#[derive(Default)]
pub(super) struct Batch {
    text: String,
    pub(super) samples: Vec<Sample>,
}

/// One usable row.
pub(super) struct Sample {
    /// Its operator and the cells of its signature. The other operand cells follow, up to `end`.
    spelling: Range<usize>,
    end: usize,
    pub(super) duration_us: f64,
    /// NaN stands for an absent one.
    pub(super) counters: [f64; COUNTERS.len()],
}

impl Batch {
    /// Text that is equal for samples whose operator and key cells are written alike.
    pub(super) fn spelling(&self, sample: &Sample) -> &str {
        &self.text[sample.spelling.clone()]
    }

    /// A sample's operator, and its cells for the first eight columns.
    pub(super) fn cells(&self, sample: &Sample) -> (&str, [&str; 8]) {
        let mut cells = self.text[sample.spelling.start..sample.end].split(SEPARATOR);
        let [operator, a, b, c, d, e, state, core, output_formats] =
            std::array::from_fn(|_| cells.next().unwrap_or_default());
        (operator, [state, core, a, b, c, d, e, output_formats])
    }

    fn push(&mut self, operator: &str, cells: [&str; 8], duration_us: f64) -> &mut Sample {
        let [state, core, key_cells @ .., output_formats] = cells;
        let start = self.text.len();
        self.text.push_str(operator);
        let mut append = |cells: &[&str]| {
            for cell in cells {
                self.text.push(SEPARATOR);
                self.text.push_str(cell);
            }
            self.text.len()
        };
        self.samples.push_mut(Sample {
            spelling: start..append(&key_cells),
            end: append(&[state, core, output_formats]),
            duration_us,
            counters: [f64::NAN; COUNTERS.len()],
        })
    }
}

/// Hands the files' samples to `deliver`, and returns notices of the rows that were left out.
pub(super) fn read(files: &[PathBuf], deliver: &mut dyn FnMut(Batch)) -> Result<Vec<String>> {
    let mut rows = Rows::default();
    for path in files {
        let (mut sheet, layout) = Layout::open(path)?;
        while let Some(row) = sheet.next_row()? {
            rows.add(path, &layout, &row)?;
            if rows.batch.text.len() >= BATCH_TEXT_BYTES {
                let next = Batch {
                    text: String::with_capacity(2 * BATCH_TEXT_BYTES),
                    samples: Vec::with_capacity(2 * rows.batch.samples.len()),
                };
                deliver(mem::replace(&mut rows.batch, next));
            }
        }
    }
    deliver(rows.batch);
    let notices = [
        rows.short.notice("fewer cells than the header"),
        rows.no_operator.notice("no operator type"),
        rows.no_shapes.notice("no shapes"),
        rows.no_duration.notice("no duration above 0"),
    ];
    Ok(notices.into_iter().flatten().collect())
}

#[derive(Default)]
struct Rows {
    batch: Batch,
    short: LeftOut,
    no_operator: LeftOut,
    no_shapes: LeftOut,
    no_duration: LeftOut,
}

impl Rows {
    fn add(&mut self, path: &Path, layout: &Layout, row: &Row<'_>) -> Result<()> {
        if row.is_cut_off() {
            let message = "the profile is cut off in mid-row; export or copy it again, or delete \
                           the line";
            return Err(Error::at_line(path, row.line(), message));
        }
        // Any cell may be the lost one, so none of the others can be trusted to be in its column.
        if row.is_short() {
            self.short.add(path, row);
            return Ok(());
        }
        let operator = row.cell(layout.operator).trim();
        if operator.is_empty() || signature::is_placeholder(operator) {
            self.no_operator.add(path, row);
            return Ok(());
        }
        let cells = layout.operands(row);
        // A scalar has an empty shape too, but then it has a type.
        let [_, _, input_shapes, described @ ..] = cells;
        if signature::is_placeholder(signature::unquote(input_shapes))
            || (input_shapes.is_empty() && described.iter().all(|cell| cell.is_empty()))
        {
            self.no_shapes.add(path, row);
            return Ok(());
        }
        let Some(duration_us) = row.number(layout.duration)?.filter(|&us| us > 0.0) else {
            self.no_duration.add(path, row);
            return Ok(());
        };

        let sample = self.batch.push(operator, cells, duration_us);
        for &(counter, column) in &layout.counters {
            sample.counters[counter] = row.number(column)?.unwrap_or(f64::NAN);
        }
        Ok(())
    }
}

/// The rows that were left out for one reason.
#[derive(Default)]
struct LeftOut {
    count: u64,
    first: String,
}

impl LeftOut {
    fn add(&mut self, path: &Path, row: &Row<'_>) {
        if self.count == 0 {
            self.first = format!("{}, line {}", path.display(), row.line());
        }
        self.count += 1;
    }

    fn notice(&self, fault: &str) -> Option<String> {
        let Self { count, first } = self;
        match count {
            0 => None,
            1 => Some(format!("left out 1 profile row with {fault} ({first})")),
            _ => Some(format!(
                "left out {count} profile rows with {fault} (the first is in {first})"
            )),
        }
    }
}
