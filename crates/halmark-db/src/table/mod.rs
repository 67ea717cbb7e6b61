//! An operator file in memory. Its cells keep their text until they are set.

mod header;
pub(crate) mod number;

use std::io::{self, Write};
use std::path::Path;

use csv::StringRecord;
use halmark_text::quoted;

use crate::Result;
use crate::columns::{
    EP_SIZE, IN_MODEL_MEAN, INPUT_FORMATS, INPUT_SHAPES, INPUT_TYPES, ISOLATED, KERNEL_ID,
    KERNEL_NAME, LEGACY_REMOVED, OUTPUT_SHAPES, OUTPUT_TYPES,
};
use crate::escape::unguard_formula;
use crate::sheet::{self, Opened, Sheet};
use crate::signature::{self, KeyCells, Signature};
pub(crate) use header::{Header, Slot};

/// The columns that a signature is made from, in the order of [`signature_of`].
pub(crate) const KEY_COLUMNS: [&str; 7] = [
    INPUT_SHAPES,
    INPUT_TYPES,
    INPUT_FORMATS,
    OUTPUT_SHAPES,
    OUTPUT_TYPES,
    EP_SIZE,
    KERNEL_ID,
];

/// What a CSV file in the folder turns out to be.
pub(crate) enum Content {
    Table(Table),
    /// It has no text.
    Empty,
    /// It has no `Input Shapes` column.
    Foreign,
}

pub(crate) struct Table {
    pub(crate) header: Header,
    rows: Vec<StringRecord>,
    is_changed: bool,
    /// How writing the table would differ from the file, apart from its cells.
    conversions: Vec<String>,
}

impl Table {
    /// A table with the standard columns and no rows.
    pub(crate) fn new() -> Self {
        Self {
            header: Header::standard(),
            rows: Vec::new(),
            is_changed: false,
            conversions: Vec::new(),
        }
    }

    pub(crate) fn read(path: &Path) -> Result<Content> {
        let mut sheet = match sheet::open(path)? {
            Opened::Table(sheet) => sheet,
            Opened::Empty => return Ok(Content::Empty),
            Opened::NoShapes { .. } => return Ok(Content::Foreign),
        };
        let width = sheet.header().len();
        let mut rows = Vec::new();
        let mut scratch = StringRecord::new();
        while let Some(row) = sheet.next_row()? {
            scratch.clear();
            for column in 0..width {
                scratch.push_field(&row.plain(column)?);
            }
            rows.push(compact(&scratch));
        }
        Ok(Content::Table(Self {
            header: Header::migrated(sheet.header()),
            rows,
            is_changed: false,
            conversions: conversions(&sheet),
        }))
    }

    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(crate) fn is_changed(&self) -> bool {
        self.is_changed
    }

    /// The cell, which is empty in a column that the table lacks.
    pub(crate) fn cell(&self, row: usize, slot: Option<Slot>) -> &str {
        slot.map_or("", |slot| slot.cell(&self.rows[row]))
    }

    /// The time in a cell, if it is valid.
    pub(crate) fn time(&self, row: usize, slot: Option<Slot>) -> Option<f64> {
        let time = self.cell(row, slot).trim().parse().ok();
        time.filter(|time| number::is_valid_time(*time))
    }

    /// How many rows have neither an isolated nor an in-model time.
    pub(crate) fn unfilled(&self) -> usize {
        let slots = [ISOLATED, IN_MODEL_MEAN].map(|name| self.header.slot(name));
        let is_unfilled = |row: &usize| slots.iter().all(|&it| self.time(*row, it).is_none());
        (0..self.len()).filter(is_unfilled).count()
    }

    pub(crate) fn has_times(&self) -> bool {
        let slots = self.header.time_slots();
        self.rows.iter().any(|row| holds_time(row, &slots))
    }

    pub(crate) fn label(&self, row: usize) -> String {
        let cell = |name| self.cell(row, self.header.slot(name));
        signature::label(cell(INPUT_SHAPES), cell(OUTPUT_SHAPES), cell(KERNEL_NAME))
    }

    /// Whether its cells are of the wrong kind for their columns. A recorded kernel's may be of any.
    pub(crate) fn is_shifted(&self, row: usize) -> bool {
        let [operands @ .., _, kernel] =
            KEY_COLUMNS.map(|name| self.cell(row, self.header.slot(name)));
        kernel.is_empty() && signature::is_shifted(&operands)
    }

    /// The signature of each row.
    pub(crate) fn signatures(&self, operator: &str) -> impl Iterator<Item = Signature> {
        let slots = KEY_COLUMNS.map(|name| self.header.slot(name));
        (0..self.len()).map(move |row| signature_of(operator, slots.map(|it| self.cell(row, it))))
    }

    /// Appends a row of empty cells, and returns its index.
    pub(crate) fn push(&mut self) -> usize {
        self.is_changed = true;
        self.rows.push(StringRecord::new());
        self.rows.len() - 1
    }

    pub(crate) fn set(&mut self, row: usize, cells: &Cells) {
        let old = &self.rows[row];
        let mut texts = Vec::from_iter(old);
        texts.resize(self.header.slot_count(), "");
        let mut is_changed = false;
        for (slot, text) in cells.slots.iter().zip(&cells.texts) {
            is_changed |= std::mem::replace(&mut texts[slot.index()], text) != text;
        }
        if is_changed {
            let bytes = texts.iter().map(|text| text.len()).sum();
            let mut new = StringRecord::with_capacity(bytes, texts.len());
            new.extend(texts);
            self.rows[row] = new;
            self.is_changed = true;
        }
    }

    /// The rows that have no time in any column.
    pub(crate) fn timeless_rows(&self) -> Vec<usize> {
        let slots = self.header.time_slots();
        let is_timeless = |row: &usize| !holds_time(&self.rows[*row], &slots);
        (0..self.len()).filter(is_timeless).collect()
    }

    /// Removes `rows`, which are in ascending order.
    pub(crate) fn remove(&mut self, rows: &[usize]) {
        self.is_changed |= !rows.is_empty();
        let mut indices = 0..;
        let is_kept = |index| rows.binary_search(&index).is_err();
        self.rows.retain(|_| indices.next().is_some_and(is_kept));
    }

    /// Drops the legacy columns before a write, and says all that the write drops or converts.
    ///
    /// Both hold times alone, so one that is its row's only time becomes the isolated time.
    pub(crate) fn retire_legacy(&mut self) -> Vec<String> {
        let mut notes = std::mem::take(&mut self.conversions);
        for name in LEGACY_REMOVED.into_iter().rev() {
            let Some(slot) = self.header.slot(name) else {
                continue;
            };
            let mut others = self.header.time_slots();
            others.retain(|other| *other != slot);
            let timed = (0..self.len()).filter(|&row| holds_time(&self.rows[row], &[slot]));
            let mut timed = Vec::from_iter(timed);
            let times = number::counted(timed.len(), "time");
            notes.push(format!("drops the legacy column `{name}`, with {times}"));
            timed.retain(|&row| !holds_time(&self.rows[row], &others));
            for &row in &timed {
                let mut cells = Cells::default();
                cells.text(self.header.slot(ISOLATED), self.cell(row, Some(slot)));
                self.set(row, &cells);
            }
            if !timed.is_empty() {
                let rows = number::counted(timed.len(), "row");
                notes.push(format!(
                    "moves the only time of {rows} from `{name}` to `{ISOLATED}`"
                ));
            }
            self.header.remove(name);
        }
        notes
    }

    pub(crate) fn write(&self, file: &mut dyn Write) -> io::Result<()> {
        let mut writer = csv_writer(file);
        writer.write_record(self.header.columns().map(|(name, _)| name))?;
        for row in &self.rows {
            writer.write_record(self.header.columns().map(|(_, slot)| slot.cell(row)))?;
        }
        writer.flush()
    }
}

/// New text for some cells of a row.
#[derive(Default)]
pub(crate) struct Cells {
    slots: Vec<Slot>,
    texts: StringRecord,
    scratch: String,
}

impl Cells {
    pub(crate) fn clear(&mut self) {
        self.slots.clear();
        self.texts.clear();
    }

    /// Has no effect on a column that the table lacks.
    pub(crate) fn text(&mut self, slot: Option<Slot>, text: &str) {
        if let Some(slot) = slot {
            self.slots.push(slot);
            self.texts.push_field(text);
        }
    }

    pub(crate) fn time(&mut self, slot: Option<Slot>, us: f64) {
        self.text(slot, &number::time(us));
    }

    pub(crate) fn number(&mut self, slot: Option<Slot>, value: f64) {
        let mut text = std::mem::take(&mut self.scratch);
        text.clear();
        number::push_six_decimals(&mut text, value);
        self.text(slot, &text);
        self.scratch = text;
    }
}

/// A writer of the one dialect that the database's files are written in.
pub(crate) fn csv_writer<W: Write>(file: W) -> csv::Writer<W> {
    let mut builder = csv::WriterBuilder::new();
    builder.terminator(csv::Terminator::CRLF).from_writer(file)
}

/// The signature of the cells of [`KEY_COLUMNS`], whether or not they are guarded as text.
pub(crate) fn signature_of(operator: &str, cells: [&str; 7]) -> Signature {
    let cells = cells.map(unguard_formula);
    let cells = KeyCells {
        input_shapes: cells[0],
        input_types: cells[1],
        input_formats: cells[2],
        output_shapes: cells[3],
        output_types: cells[4],
        ep_size: cells[5],
        kernel_id: cells[6],
    };
    Signature::new(operator, cells)
}

fn holds_time(row: &StringRecord, slots: &[Slot]) -> bool {
    slots.iter().any(|it| number::may_be_time(it.cell(row)))
}

/// A copy without spare capacity.
fn compact(record: &StringRecord) -> StringRecord {
    let mut copy = StringRecord::with_capacity(record.as_slice().len(), record.len());
    copy.extend(record);
    copy
}

fn conversions(sheet: &Sheet) -> Vec<String> {
    let dialect = sheet.dialect();
    let mut differences = Vec::new();
    if dialect.encoding != "UTF-8" {
        differences.push(dialect.encoding.to_owned());
    }
    if dialect.delimiter != b',' {
        differences.push(format!("{:?} between cells", char::from(dialect.delimiter)));
    }
    if dialect.decimal_comma {
        differences.push("decimal commas".to_owned());
    }
    let mut notes = Vec::new();
    if !differences.is_empty() {
        notes.push(format!(
            "converts it to UTF-8 with commas and decimal points (it had {})",
            differences.join(", ")
        ));
    }
    let dropped = |title: &String| format!("drops the title row {}", quoted(title));
    notes.extend(sheet.titles().iter().map(dropped));
    notes
}
