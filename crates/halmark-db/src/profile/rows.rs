//! Turns a profile's rows into batches of samples, and counts those that give none.

use std::mem;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::layout::Layout;
use crate::columns::COUNTERS;
use crate::sheet::{Row, Sheet};
use crate::{Error, Result, signature};

const GET_SHAPES: &str = "the profile has no `Input Shapes` column; profile again with shapes: \
    `msprof --task-time=l1`, or `record_shapes=True` and profiler level 1 in torch_npu";
const BATCH_TEXT_BYTES: usize = 64 << 10;
/// Separates cells in a batch's text. No cell can contain it.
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

/// What gave no samples.
pub(super) struct Omissions {
    pub(super) warnings: Vec<String>,
    /// Whether a row was left out for more than its duration.
    pub(super) has_odd_rows: bool,
    /// Whether a file was left out, wholly or from some line on.
    pub(super) has_unread_files: bool,
    pub(super) first_fault: Option<Error>,
}

/// Hands the files' samples to `deliver`. Unless it `salvages`, a faulty file is an error.
pub(super) fn read(
    files: &[PathBuf],
    salvages: bool,
    deliver: &mut dyn FnMut(Batch),
) -> Result<Omissions> {
    let mut rows = Rows::default();
    let mut unread = Vec::new();
    let mut first_fault = None;
    for path in files {
        let (outcome, has_shapes) = match Layout::open(path).transpose() {
            Some(opened) => (
                opened.and_then(|(mut sheet, layout)| {
                    rows.add_file(path, &mut sheet, &layout, deliver)
                }),
                true,
            ),
            None => (Err(Error::in_file(path, GET_SHAPES)), false),
        };
        match outcome {
            Ok(()) => {}
            Err(error) if !salvages => return Err(error),
            Err(error) => {
                unread.push(format!("left out the rest of {error}"));
                first_fault = first_fault.or(has_shapes.then_some(error));
            }
        }
    }
    deliver(rows.batch);
    let warnings = [
        rows.short.warning("fewer cells than the header"),
        rows.shifted
            .warning("cells of the wrong kind for their columns"),
        rows.no_operator.warning("no operator type"),
        rows.no_shapes.warning("no shapes"),
        rows.no_duration.warning("no duration above 0"),
    ];
    Ok(Omissions {
        has_odd_rows: rows.short.count
            + rows.shifted.count
            + rows.no_operator.count
            + rows.no_shapes.count
            > 0,
        has_unread_files: !unread.is_empty(),
        warnings: warnings.into_iter().flatten().chain(unread).collect(),
        first_fault,
    })
}

#[derive(Default)]
struct Rows {
    batch: Batch,
    short: LeftOut,
    shifted: LeftOut,
    no_operator: LeftOut,
    no_shapes: LeftOut,
    no_duration: LeftOut,
}

impl Rows {
    fn add_file(
        &mut self,
        path: &Path,
        sheet: &mut Sheet,
        layout: &Layout,
        deliver: &mut dyn FnMut(Batch),
    ) -> Result<()> {
        while let Some(row) = sheet.next_row()? {
            let samples = self.batch.samples.len();
            // A faulty row may have left a part of its sample.
            self.add(path, layout, &row)
                .inspect_err(|_| self.batch.samples.truncate(samples))?;
            if self.batch.text.len() >= BATCH_TEXT_BYTES {
                let next = Batch {
                    text: String::with_capacity(2 * BATCH_TEXT_BYTES),
                    samples: Vec::with_capacity(2 * self.batch.samples.len()),
                };
                deliver(mem::replace(&mut self.batch, next));
            }
        }
        Ok(())
    }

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
        if signature::is_shifted(&cells[2..]) {
            self.shifted.add(path, row);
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
        // Cycle counts are whole and their neighbours hardly ever are, so a fraction shows that the
        // cells have shifted.
        if (COUNTERS.iter().zip(sample.counters))
            .any(|(name, it)| it.fract() > 0.0 && name.ends_with("cycles"))
        {
            self.batch.samples.pop();
            self.shifted.add(path, row);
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

    fn warning(&self, fault: &str) -> Option<String> {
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
