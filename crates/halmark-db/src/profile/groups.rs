//! Gathers a profile's rows by operator and signature.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use super::layout::Layout;
use super::{Context, ProfileOptions};
use crate::columns::COUNTERS;
use crate::error::excerpt;
use crate::sheet::Row;
use crate::signature::{self, EXPERT_PARALLEL, Signature};
use crate::{Error, InModelTime, Measurement, Operands, Result};

pub(super) struct Groups {
    context: Context,
    ep_size: String,
    /// In order of first appearance, as are `samples`.
    measurements: Vec<Measurement>,
    samples: Vec<Samples>,
    by_signature: HashMap<(String, Signature), usize>,
    /// A row's key cells as they are written, so that a signature is worked out once.
    by_spelling: HashMap<Box<str>, usize>,
    spelling: String,
    /// For each operator, the first two labels that differ in their shapes but share a signature.
    mixed: BTreeMap<String, [String; 2]>,
    short: LeftOut,
    no_operator: LeftOut,
    no_shapes: LeftOut,
    no_duration: LeftOut,
}

struct Samples {
    least_us: f64,
    /// Only a median needs them all, so they are kept for in-model times alone.
    durations_us: Vec<f64>,
    counter_sums: [f64; COUNTERS.len()],
    counter_counts: [u32; COUNTERS.len()],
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

impl Groups {
    pub(super) fn new(context: Context, options: &ProfileOptions) -> Self {
        let ep_size = options.ep_size.filter(|&size| size > 0);
        Self {
            context,
            ep_size: ep_size.map(|size| size.to_string()).unwrap_or_default(),
            measurements: Vec::new(),
            samples: Vec::new(),
            by_signature: HashMap::new(),
            by_spelling: HashMap::new(),
            spelling: String::new(),
            mixed: BTreeMap::new(),
            short: LeftOut::default(),
            no_operator: LeftOut::default(),
            no_shapes: LeftOut::default(),
            no_duration: LeftOut::default(),
        }
    }

    pub(super) fn add_file(&mut self, path: &Path) -> Result<()> {
        let (mut sheet, layout) = Layout::open(path)?;
        while let Some(row) = sheet.next_row()? {
            self.add_row(path, &layout, &row)?;
        }
        Ok(())
    }

    fn add_row(&mut self, path: &Path, layout: &Layout, row: &Row<'_>) -> Result<()> {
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

        let group = self.group(operator, cells);
        let samples = &mut self.samples[group];
        samples.least_us = samples.least_us.min(duration_us);
        if self.context == Context::InModel {
            samples.durations_us.push(duration_us);
        }
        for &(counter, column) in &layout.counters {
            if let Some(value) = row.number(column)? {
                samples.counter_sums[counter] += value;
                samples.counter_counts[counter] += 1;
            }
        }
        Ok(())
    }

    fn group(&mut self, operator: &str, cells: [&str; 8]) -> usize {
        let [_, _, key_cells @ .., _] = cells;
        self.spelling.clear();
        self.spelling.push_str(operator);
        for cell in key_cells {
            // No cell holds a zero byte.
            self.spelling.push('\0');
            self.spelling.push_str(cell);
        }
        if let Some(&group) = self.by_spelling.get(self.spelling.as_str()) {
            return group;
        }
        let group = self.group_of_new_spelling(operator, cells);
        self.by_spelling
            .insert(self.spelling.as_str().into(), group);
        group
    }

    fn group_of_new_spelling(&mut self, operator: &str, cells: [&str; 8]) -> usize {
        let mut measurement = Measurement::new(operator, Operands::from_cells(cells));
        if operator == EXPERT_PARALLEL {
            measurement.ep_size.clone_from(&self.ep_size);
        }
        let key = (operator.to_owned(), measurement.signature());
        let group = *self.by_signature.entry(key).or_insert(self.samples.len());
        if let Some(first) = self.measurements.get(group) {
            if input_shapes(first) != input_shapes(&measurement) {
                let labels = [first.label(), measurement.label()];
                self.mixed.entry(operator.to_owned()).or_insert(labels);
            }
        } else {
            self.measurements.push(measurement);
            self.samples.push(Samples {
                least_us: f64::INFINITY,
                durations_us: Vec::new(),
                counter_sums: Default::default(),
                counter_counts: Default::default(),
            });
        }
        group
    }

    pub(super) fn notices(&self) -> Vec<String> {
        let left_out = [
            self.short.notice("fewer cells than the header"),
            self.no_operator.notice("no operator type"),
            self.no_shapes.notice("no shapes"),
            self.no_duration.notice("no duration above 0"),
        ];
        let mixed = self.mixed.iter().map(|(operator, [first, other])| {
            format!(
                "{} rows with different shapes share a signature, and so one time: {} and {}",
                excerpt(operator),
                excerpt(first),
                excerpt(other)
            )
        });
        left_out.into_iter().flatten().chain(mixed).collect()
    }

    pub(super) fn into_measurements(mut self) -> Vec<Measurement> {
        drop((self.by_signature, self.by_spelling));
        for (measurement, samples) in self.measurements.iter_mut().zip(self.samples) {
            let totals = samples.counter_sums.into_iter().zip(samples.counter_counts);
            let mean = |(sum, count): (f64, u32)| (count > 0).then(|| sum / f64::from(count));
            let counters = totals.map(mean).collect();
            match self.context {
                Context::Isolated => {
                    measurement.isolated_us = Some(samples.least_us);
                    measurement.isolated_counters = counters;
                }
                Context::InModel => {
                    measurement.in_model = InModelTime::from_samples(samples.durations_us);
                    measurement.in_model_counters = counters;
                }
            }
        }
        self.measurements
    }
}

/// The input shapes, apart from how they are spelled.
fn input_shapes(measurement: &Measurement) -> Box<str> {
    signature::join(&signature::shapes(&measurement.operands.input_shapes))
}
