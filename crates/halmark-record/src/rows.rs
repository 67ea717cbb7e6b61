//! The rows of a recording, and what there is to say about those that are left out or doubtful.

use crate::slices::Samples;
use crate::{Error, ErrorKind, Options, Result, iree_rows};
use halmark_db::{Database, InModelTime, Measurement, operator_name};
use halmark_text::inert;
use std::collections::{BTreeSet, HashMap};

/// A row is known by its place, which never changes.
#[derive(Debug, Default)]
pub(crate) struct Rows {
    rows: Vec<Row>,
    /// By kernel id.
    places: HashMap<String, usize>,
    /// The operators and functions that ran, recorded or not.
    operators: BTreeSet<String>,
    functions: BTreeSet<String>,
    /// The recorded functions whose dynamic ranges were not given.
    unsized_functions: BTreeSet<String>,
}

#[derive(Debug)]
struct Row {
    measurement: Measurement,
    samples: Samples,
    wants_in_model: bool,
    wants_isolated: bool,
}

impl Rows {
    pub(crate) fn count(&self) -> usize {
        self.rows.len()
    }

    /// Notes that `function` ran, and returns the place of its row unless `selection` leaves it out.
    pub(crate) fn enter(
        &mut self,
        function: &str,
        measurement: Measurement,
        selection: &[String],
    ) -> Option<usize> {
        let (operator, operands) = (&measurement.operator, &measurement.operands);
        self.functions.insert(function.into());
        self.operators.insert(operator.clone());
        if !selection.is_empty() && !selection.iter().any(|it| names(it, operator)) {
            return None;
        }
        if operands.state == "dynamic" && operands.output_shapes.is_empty() {
            self.unsized_functions.insert(function.into());
        }
        let place = self.places.entry(kernel_id(&measurement));
        Some(*place.or_insert_with(|| {
            self.rows.push(Row {
                measurement,
                samples: Samples::default(),
                wants_in_model: true,
                wants_isolated: true,
            });
            self.rows.len() - 1
        }))
    }

    /// Makes the rows from `first` on want only the times that `database` lacks.
    pub(crate) fn want_what_is_missing(&mut self, first: usize, database: &Database) -> Result<()> {
        let new = &mut self.rows[first..];
        let lacks = database.lacks(&Vec::from_iter(new.iter().map(Row::with_times)));
        let lacks = lacks.map_err(|error| Error::caused(ErrorKind::Database, &error))?;
        for (row, lack) in new.iter_mut().zip(lacks) {
            (row.wants_in_model, row.wants_isolated) = (lack.in_model, lack.isolated);
        }
        Ok(())
    }

    pub(crate) fn kernel_id(&self, place: usize) -> String {
        kernel_id(&self.rows[place].measurement)
    }

    pub(crate) fn wants_in_model(&self, place: usize) -> bool {
        self.rows[place].wants_in_model
    }

    pub(crate) fn awaits_isolated(&self, place: usize) -> bool {
        let row = &self.rows[place];
        row.wants_isolated && row.measurement.isolated_us.is_none()
    }

    /// Keeps in-model samples, if the row wants them.
    pub(crate) fn add_samples(&mut self, place: usize, samples: Samples) {
        if self.wants_in_model(place) {
            let kept = &mut self.rows[place].samples;
            kept.us.extend(samples.us);
            kept.doubt = kept.doubt + samples.doubt;
        }
    }

    pub(crate) fn set_isolated(&mut self, kernel_id: &str, time_us: f64, is_disturbed: bool) {
        let row = &mut self.rows[self.places[kernel_id]];
        row.measurement.isolated_us = (time_us > 0.0).then_some(time_us);
        row.measurement.isolated_disturbed = is_disturbed;
    }

    pub(crate) fn measurements(&self) -> Vec<Measurement> {
        let rows = self.rows.iter().filter(|row| !row.is_wholly_untimed());
        rows.map(Row::with_times).collect()
    }

    pub(crate) fn warnings(&self, options: &Options) -> Vec<String> {
        let mut warnings = Vec::new();
        let mut add = |text: &str, items: Vec<String>| {
            if !items.is_empty() {
                let items = Vec::from_iter(items.iter().map(|item| inert(item)));
                warnings.push(format!("{}:\n  {}", inert(text), items.join("\n  ")));
            }
        };
        let flag = |name: &String| format!("--loop_ranges='{name}={}'", iree_rows::ranges_in(name));
        add(
            "these kernels have dynamic sizes, so their rows have no shapes to be looked up by; \
             compile with static shapes, or give these flags with the real size for each D",
            self.unsized_functions.iter().map(flag).collect(),
        );
        let unused = options.loop_ranges.keys();
        add(
            "--loop_ranges names kernels that did not run",
            unused
                .filter(|it| !self.functions.contains(*it))
                .cloned()
                .collect(),
        );
        let unused = options.operators.iter();
        let known = Vec::from_iter(self.operators.iter().cloned()).join(", ");
        add(
            &format!("the module's operators are {known}, and not"),
            unused
                .filter(|it| !self.operators.iter().any(|known| names(it, known)))
                .cloned()
                .collect(),
        );
        let untimed = self.rows.iter().filter(|row| row.lacks_a_time());
        add(
            "the device gave no usable sample for a time of these kernels, which stays empty",
            untimed
                .filter_map(|row| Some(row.measurement.kernel.as_ref()?.name.clone()))
                .collect(),
        );
        warnings
    }
}

impl Row {
    fn with_times(&self) -> Measurement {
        let mut measurement = self.measurement.clone();
        measurement.in_model = InModelTime::from_samples(self.samples.us.iter().copied());
        measurement.in_model_disturbed = self.samples.doubt.is_disturbed();
        measurement
    }

    fn has_in_model(&self) -> bool {
        self.samples.us.iter().any(|&us| us > 0.0)
    }

    fn lacks_a_time(&self) -> bool {
        (self.wants_in_model && !self.has_in_model())
            || (self.wants_isolated && self.measurement.isolated_us.is_none())
    }

    fn is_wholly_untimed(&self) -> bool {
        self.lacks_a_time() && !self.has_in_model() && self.measurement.isolated_us.is_none()
    }
}

/// A kernel's own name may end in `_run`, which [`operator_name`] drops.
fn names(text: &str, operator: &str) -> bool {
    text == operator || operator_name(text) == operator
}

fn kernel_id(measurement: &Measurement) -> String {
    let kernel = measurement.kernel.as_ref();
    kernel.map(|it| it.id.clone()).unwrap_or_default()
}
