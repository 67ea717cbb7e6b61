//! Gathers a profile's samples by operator and signature.

use std::collections::{BTreeMap, HashMap};

use halmark_text::quoted;

use super::rows::{Batch, Sample};
use super::{Context, ProfileOptions};
use crate::columns::COUNTERS;
use crate::signature::{self, EXPERT_PARALLEL, Signature};
use crate::{InModelTime, Measurement, Operands};

pub(super) struct Groups {
    context: Context,
    ep_size: String,
    /// In order of first appearance, as are `samples`.
    measurements: Vec<Measurement>,
    samples: Vec<Samples>,
    by_signature: HashMap<(String, Signature), usize>,
    /// A row's key cells as they are written, so that a signature is worked out once.
    by_spelling: HashMap<Box<str>, usize>,
    /// For each operator, the first two labels that differ in their operands but share a signature.
    mixed: BTreeMap<String, [String; 2]>,
}

struct Samples {
    least_us: f64,
    /// Only a median needs them all, so they are kept for in-model times alone.
    durations_us: Vec<f64>,
    counter_sums: [f64; COUNTERS.len()],
    counter_counts: [u32; COUNTERS.len()],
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
            mixed: BTreeMap::new(),
        }
    }

    pub(super) fn add(&mut self, batch: &Batch) {
        // Lookups wait on memory. In a loop of their own, their waits overlap.
        let group = |sample| self.group(batch, sample);
        let groups = Vec::from_iter(batch.samples.iter().map(group));
        for (sample, group) in batch.samples.iter().zip(groups) {
            let samples = &mut self.samples[group];
            samples.least_us = samples.least_us.min(sample.duration_us);
            if self.context == Context::InModel {
                samples.durations_us.push(sample.duration_us);
            }
            for (counter, value) in sample.counters.into_iter().enumerate() {
                if !value.is_nan() {
                    samples.counter_sums[counter] += value;
                    samples.counter_counts[counter] += 1;
                }
            }
        }
    }

    fn group(&mut self, batch: &Batch, sample: &Sample) -> usize {
        let spelling = batch.spelling(sample);
        if let Some(&group) = self.by_spelling.get(spelling) {
            return group;
        }
        let (operator, cells) = batch.cells(sample);
        let group = self.group_of_new_spelling(operator, cells);
        self.by_spelling.insert(spelling.into(), group);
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
            if let Some(labels) = difference(first, &measurement) {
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

    pub(super) fn warnings(&self) -> Vec<String> {
        let mixed = self.mixed.iter().map(|(operator, [first, other])| {
            format!(
                "{} rows with different operands share a signature, and so one time: {} and {}",
                quoted(operator),
                quoted(first),
                quoted(other)
            )
        });
        mixed.collect()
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

/// What tells two rows of one signature apart, if it is more than spelling.
fn difference(first: &Measurement, other: &Measurement) -> Option<[String; 2]> {
    let both = [first, other];
    let shapes = both.map(|it| signature::join(&signature::shapes(&it.operands.input_shapes)));
    if shapes[0] != shapes[1] {
        return Some(both.map(Measurement::label));
    }
    // A signature drops the types of scalars, as it does those of absent operands.
    let [first, other] = both.map(|it| signature::slots(&it.operands.input_types));
    let is_stated = |slot: &str| {
        !matches!(
            &*slot.to_ascii_uppercase(),
            "" | "DT_UNDEFINED" | "UNDEFINED"
        )
    };
    let differs =
        |(a, b): (&&str, &&str)| !a.eq_ignore_ascii_case(b) && is_stated(a) && is_stated(b);
    let typed = |it: &Measurement| format!("{} of {}", it.label(), it.operands.input_types);
    first
        .iter()
        .zip(&other)
        .any(differs)
        .then(|| both.map(typed))
}
