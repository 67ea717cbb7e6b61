//! Merges measurements into one table.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use halmark_text::quoted;

use super::rows::{Layout, Times, add_columns, key_cells, signature};
use crate::columns::{COUNTERS, DISTURBED, EP_SIZE};
use crate::files::OperatorFile;
use crate::report::{FileSummary, Findings, Gap};
use crate::signature::{EXPERT_PARALLEL, Signature};
use crate::table::number::counted;
use crate::table::{Cells, KEY_COLUMNS, Table};
use crate::{Measurement, Source, UpdateMode, UpdateOptions, marks};

/// The measurements for a table. Of several that match one row, the first is taken.
#[derive(Clone, Copy)]
pub(super) enum Incoming<'a> {
    /// One without a row is missing, and may be appended.
    Own(&'a [&'a Measurement]),
    /// One without a row is ignored.
    MatchOnly(&'a [&'a Measurement]),
}

pub(super) fn merge(
    file: &OperatorFile,
    table: &mut Table,
    incoming: Incoming,
    options: &UpdateOptions,
    findings: &mut Findings,
) {
    let (Incoming::Own(measurements) | Incoming::MatchOnly(measurements)) = incoming;
    add_columns(&mut table.header, measurements, &options.source);
    let mut merge = Merge {
        file,
        options,
        findings,
        layout: Layout::of(&table.header),
        table,
        is_own: matches!(incoming, Incoming::Own(_)),
        summary: FileSummary::new(file),
        cells: Cells::default(),
        dropped_counters: BTreeSet::new(),
    };
    merge.stamp_ep_size(measurements);
    let rows = merge.index_rows();
    merge.take(measurements, rows);
    if options.prune {
        merge.prune();
    }
    merge.findings.files.push(merge.summary);
}

struct Merge<'a> {
    file: &'a OperatorFile,
    options: &'a UpdateOptions,
    findings: &'a mut Findings,
    table: &'a mut Table,
    layout: Layout,
    is_own: bool,
    summary: FileSummary,
    cells: Cells,
    /// Measured counters that the table has no column for, by their place in [`COUNTERS`].
    dropped_counters: BTreeSet<usize>,
}

impl Merge<'_> {
    /// Rows from before the `EP Size` column are taken to have the size that comes in.
    fn stamp_ep_size(&mut self, measurements: &[&Measurement]) {
        if self.file.operator != EXPERT_PARALLEL || self.table.header.slot(EP_SIZE).is_some() {
            return;
        }
        let mut sizes = BTreeSet::from_iter(measurements.iter().map(|it| &*it.ep_size));
        sizes.remove("");
        let [size] = Vec::from_iter(sizes)[..] else {
            return;
        };
        self.add_column(EP_SIZE);
        self.cells.clear();
        self.cells.text(self.table.header.slot(EP_SIZE), size);
        (0..self.table.len()).for_each(|row| self.table.set(row, &self.cells));
        if self.table.len() > 0 {
            let rows = counted(self.table.len(), "row");
            self.note(format!(
                "it had no `{EP_SIZE}` column, so the update gives {size} to its {rows}; correct \
                 any that were measured with another size"
            ));
        }
    }

    /// The first row of each signature. The others are reported as duplicates.
    fn index_rows(&mut self) -> HashMap<Signature, usize> {
        let table = &*self.table;
        let parameters = Vec::from_iter(table.header.parameters());
        let mut rows = HashMap::with_capacity(table.len());
        let mut counts = BTreeMap::new();
        let mut differing = BTreeSet::new();
        for (row, signature) in table.signatures(&self.file.operator).enumerate() {
            let first = *rows.entry(signature).or_insert(row);
            if first != row {
                *counts.entry(first).or_insert(1) += 1;
                let cell = |row, slot| table.cell(row, Some(slot)).trim();
                let columns = parameters.iter();
                let columns = columns.filter(|(_, slot)| cell(row, *slot) != cell(first, *slot));
                differing.extend(columns.map(|(name, _)| quoted(name)));
            }
        }
        let mut duplicates = Vec::from_iter(
            counts
                .into_iter()
                .map(|(row, count): (_, usize)| (std::cmp::Reverse(count), table.label(row))),
        );
        duplicates.sort();
        for (count, label) in duplicates {
            let example = || format!("{label} (x{})", count.0);
            self.summary.duplicates.add(example);
        }
        if let Some(row) = (0..table.len()).find(|&it| table.is_shifted(it)) {
            self.note(format!("the row {} has cells of the wrong kind, as if it had lost one, so it matches nothing; mend or delete it", quoted(&table.label(row))));
        }
        if !differing.is_empty() {
            self.note(format!(
                "rows with one signature differ in {}, which a profile does not show; only the \
                 first of them takes new times, so check that they are its own",
                Vec::from_iter(differing).join(", ")
            ));
        }
        rows
    }

    fn take(&mut self, measurements: &[&Measurement], mut rows: HashMap<Signature, usize>) {
        let is_replay = matches!(self.options.source, Source::Replayed(_));
        let may_append = !is_replay || self.options.mode == UpdateMode::All;
        let mut is_taken = vec![false; self.table.len()];
        let mut repeats = 0;
        for measurement in measurements {
            match rows.entry(signature(measurement)) {
                Entry::Occupied(row) if is_taken[*row.get()] => repeats += 1,
                Entry::Occupied(row) => {
                    is_taken[*row.get()] = true;
                    self.update_row(*row.get(), measurement);
                }
                Entry::Vacant(place) if self.is_own => {
                    self.summary.missing.add(|| measurement.label());
                    if may_append && !Times::of(measurement, &self.options.source).is_empty() {
                        place.insert(self.append_row(measurement));
                        is_taken.push(true);
                    }
                }
                Entry::Vacant(_) => {}
            }
        }
        if self.is_own && repeats > 0 {
            let repeats = counted(repeats, "measurement");
            self.note(format!("left out {repeats} of rows that had just got one"));
        }
        if let Some(&first) = self.dropped_counters.first() {
            let counters = counted(self.dropped_counters.len(), "measured counter");
            self.note(format!(
                "left out {counters} without a column, such as `MicroBench {}`",
                COUNTERS[first]
            ));
        }
    }

    fn update_row(&mut self, row: usize, measurement: &Measurement) {
        let slots = [self.layout.isolated, self.layout.in_model[0]];
        let mut times = Times::of(measurement, &self.options.source);
        if self.has_marks(measurement) {
            self.keep_better_times(row, measurement, &mut times);
        } else if self.options.mode == UpdateMode::MissingOnly {
            let [isolated, in_model] = slots.map(|slot| self.table.time(row, slot).is_some());
            // To a replay, either time fills the row.
            let is_replay = matches!(self.options.source, Source::Replayed(_));
            times
                .isolated
                .take_if(|_| isolated || is_replay && in_model);
            times.in_model.take_if(|_| in_model);
        }
        if times.is_empty() {
            if !self.is_own {
                return;
            }
            self.summary.unchanged += 1;
        } else {
            let before = slots.map(|slot| self.table.cell(row, slot).trim().to_owned());
            self.cells.clear();
            self.write(row, measurement, times);
            let after = slots.map(|slot| self.table.cell(row, slot).trim());
            self.summary.updated += usize::from(before != after);
        }
        self.record_gap(row);
    }

    fn has_marks(&self, measurement: &Measurement) -> bool {
        self.layout.disturbed.is_some() || disturbed(measurement) != [false; 2]
    }

    fn marks(&self, row: usize) -> [bool; 2] {
        marks::parse(self.table.cell(row, self.layout.disturbed))
    }

    /// A clean time beats a marked one in every mode. Between equals, the mode decides.
    fn keep_better_times(&mut self, row: usize, measurement: &Measurement, times: &mut Times) {
        let slots = [self.layout.isolated, self.layout.in_model[0]];
        let (old, new) = (self.marks(row), disturbed(measurement));
        let mut keeps = |index: usize| {
            let is_kept = self.table.time(row, slots[index]).is_some()
                && match old[index] == new[index] {
                    true => self.options.mode == UpdateMode::MissingOnly,
                    false => new[index],
                };
            self.summary.disturbed_left_out += usize::from(is_kept && new[index]);
            is_kept
        };
        times.isolated.take_if(|_| keeps(0));
        times.in_model.take_if(|_| keeps(1));
    }

    /// Sets the marks of the times that are written. Only a mark adds its column.
    fn mark(&mut self, row: usize, measurement: &Measurement, times: Times) {
        let (mut marks, new) = (self.marks(row), disturbed(measurement));
        let is_written = [times.isolated.is_some(), times.in_model.is_some()];
        for index in (0..2).filter(|&index| is_written[index]) {
            marks[index] = new[index];
            self.summary.disturbed += usize::from(new[index]);
        }
        if marks != self.marks(row) {
            self.add_column(DISTURBED);
            self.cells.text(self.layout.disturbed, &marks::cell(marks));
        }
    }

    fn append_row(&mut self, measurement: &Measurement) -> usize {
        // Without all of its signature, the row would never match its workload again.
        for (name, cell) in KEY_COLUMNS.into_iter().zip(key_cells(measurement)) {
            if !cell.is_empty() && self.table.header.slot(name).is_none() {
                self.add_column(name);
                self.note(format!(
                    "the update adds the column `{name}`; older rows match once you fill it in"
                ));
            }
        }
        let row = self.table.push();
        self.cells.clear();
        self.layout.describe(measurement, &mut self.cells);
        let times = Times::of(measurement, &self.options.source);
        self.write(row, measurement, times);
        self.summary.added += 1;
        self.record_gap(row);
        row
    }

    fn write(&mut self, row: usize, measurement: &Measurement, times: Times) {
        self.layout.fill(measurement, times, &mut self.cells);
        if self.has_marks(measurement) {
            self.mark(row, measurement, times);
        }
        self.table.set(row, &self.cells);
        for (index, slot) in self.layout.isolated_counters.iter().enumerate() {
            let counter = times.isolated.and(measurement.isolated_counters.get(index));
            if slot.is_none() && counter.is_some() {
                self.dropped_counters.insert(index);
            }
        }
    }

    fn record_gap(&mut self, row: usize) {
        if let Some(isolated_us) = self.table.time(row, self.layout.isolated)
            && let Some(in_model_us) = self.table.time(row, self.layout.in_model[0])
        {
            let gap = Gap {
                isolated_us,
                in_model_us,
            };
            if gap.is_hotspot()
                && (self.layout.disturbed.is_none() || self.marks(row) == [false; 2])
            {
                self.summary.hotspots.push((gap, self.table.label(row)));
            }
        }
    }

    fn prune(&mut self) {
        let rows = self.table.timeless_rows();
        for &row in &rows {
            self.summary.deleted.add(|| self.table.label(row));
        }
        self.table.remove(&rows);
        let kept = self.table.unfilled();
        if kept > 0 {
            let kept = counted(kept, "row");
            self.note(format!(
                "pruning keeps {kept} with a time in another column than the two averages"
            ));
        }
    }

    fn add_column(&mut self, name: &str) {
        self.table.header.ensure(name);
        self.layout = Layout::of(&self.table.header);
    }

    fn note(&mut self, message: String) {
        let warning = format!("{}: {message}", self.file.name());
        self.findings.warnings.push(warning);
    }
}

fn disturbed(measurement: &Measurement) -> [bool; 2] {
    [
        measurement.isolated_disturbed,
        measurement.in_model_disturbed,
    ]
}
