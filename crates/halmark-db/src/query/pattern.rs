//! Whether a row answers a query, and otherwise how far it is from doing so.

use halmark_text::quoted;

use super::{Entry, Query};
use crate::signature::{self, EXPERT_PARALLEL, INDEX, KeyCells, MATMULS, Signature};
use crate::{Error, ErrorKind, Result};

/// A query in the spelling of signatures.
pub(super) struct Pattern<'a> {
    operator: &'a str,
    query: &'a Query,
    inputs: Option<Box<str>>,
    outputs: Option<Box<str>>,
    /// The signature's input shapes, for each way to read `inputs`.
    readings: Vec<Box<str>>,
}

/// How far a row is from a query. Earlier fields weigh more.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub(super) struct Distance {
    operands: usize,
    ranks: usize,
    /// The sum over sizes of the logarithm of the greater over the lesser.
    log_sizes: f64,
    other_parts: usize,
}

impl<'a> Pattern<'a> {
    pub(super) fn new(operator: &'a str, query: &'a Query) -> Result<Self> {
        let inputs = query.input_shapes.as_deref().map(parse).transpose()?;
        let outputs = query.output_shapes.as_deref().map(parse).transpose()?;
        let mut readings = Vec::new();
        if let Some(input_shapes) = inputs.as_deref() {
            let possible = match &outputs {
                Some(given) => vec![given.to_string()],
                None => possible_outputs(operator, input_shapes),
            };
            for output_shapes in &possible {
                let cells = KeyCells {
                    input_shapes,
                    output_shapes,
                    ..KeyCells::default()
                };
                readings.push(Signature::new(operator, cells).input_shapes);
            }
        }
        Ok(Self {
            operator,
            query,
            inputs,
            outputs,
            readings,
        })
    }

    pub(super) fn has_shapes(&self) -> bool {
        self.inputs.is_some() || self.outputs.is_some()
    }

    /// Nothing, if the row matches.
    pub(super) fn distance(&self, entry: &Entry) -> Option<Distance> {
        let cells = entry.operands.key_cells();
        let row = Signature::new(self.operator, cells);
        let mut distance = Distance {
            other_parts: self.other_parts_that_differ(entry, &row),
            ..Distance::default()
        };
        let mut is_match = distance.other_parts == 0;
        if let Some(outputs) = &self.outputs {
            is_match &= *outputs == row.output_shapes;
            distance = distance.plus(outputs, &row.output_shapes);
        }
        let as_written = signature::join(&signature::shapes(cells.input_shapes));
        if self.inputs.as_ref().is_some_and(|it| *it != as_written) {
            is_match &= self.readings.contains(&row.input_shapes);
            let distances = self.readings.iter();
            let distances = distances.map(|reading| distance.plus(reading, &row.input_shapes));
            let least = distances.reduce(|least, next| if next < least { next } else { least });
            distance = least.unwrap_or(distance);
        }
        (!is_match).then_some(distance)
    }

    fn other_parts_that_differ(&self, entry: &Entry, row: &Signature) -> usize {
        let query = self.query;
        let list = |given: &Option<String>, own: &str| match given {
            Some(given) if !given.eq_ignore_ascii_case(own) => given.replace(',', ";"),
            _ => own.to_owned(),
        };
        // The row's own shapes decide which operands' types and formats count.
        let cells = entry.operands.key_cells();
        let asked = KeyCells {
            input_types: &list(&query.input_types, cells.input_types),
            input_formats: &list(&query.input_formats, cells.input_formats),
            output_types: &list(&query.output_types, cells.output_types),
            ..cells
        };
        let asked = Signature::new(self.operator, asked);
        let is_kernel = |wanted: &str| {
            let kernel = entry.kernel.as_ref();
            kernel.is_some_and(|kernel| {
                kernel.id.eq_ignore_ascii_case(wanted.trim()) || kernel.name == wanted.trim()
            })
        };
        let ep_size = query.ep_size.filter(|_| self.operator == EXPERT_PARALLEL);
        let agreements = [
            asked.input_types == row.input_types,
            asked.input_formats == row.input_formats,
            asked.output_types == row.output_types,
            ep_size.is_none_or(|size| size == entry.ep_size.unwrap_or(0)),
            query.kernel.as_deref().is_none_or(is_kernel),
        ];
        agreements.into_iter().filter(|agrees| !agrees).count()
    }
}

impl Distance {
    /// Adds the distance between two lists of shapes.
    fn plus(mut self, asked: &str, found: &str) -> Self {
        let [asked, found] = [asked, found].map(signature::slots);
        self.operands += asked.len().abs_diff(found.len());
        for (asked, found) in asked.into_iter().zip(found) {
            let [asked, found] = [asked, found].map(|it| signature::sizes(it).unwrap_or_default());
            self.ranks += asked.len().abs_diff(found.len());
            // Shapes of different ranks line up at their ends, as in broadcasting.
            for (&asked, &found) in asked.iter().rev().zip(found.iter().rev()) {
                let [asked, found] = [asked, found].map(|size| size.max(1) as f64);
                self.log_sizes += (asked.max(found) / asked.min(found)).ln();
            }
        }
        self
    }
}

/// Shapes as a user types them, in the spelling of signatures.
fn parse(text: &str) -> Result<Box<str>> {
    let shapes = signature::shapes(&text.replace(['x', 'X', '×'], ","));
    // Recorded rows may have sizes that are known only at run time.
    let is_size = |size: &str| matches!(size, "" | "?" | "D") || size.parse::<i64>().is_ok();
    if shapes.iter().all(|shape| shape.split(',').all(is_size)) {
        return Ok(signature::join(&shapes));
    }
    let message = format!(
        "{} is not a list of shapes; write whole sizes, with `;` between operands, as in \
         `64,16;32,16` or `64x16;32x16`",
        quoted(text)
    );
    Err(Error::new(ErrorKind::InvalidInput, message))
}

/// The outputs that these inputs could have, as far as the signature of the inputs depends on them.
fn possible_outputs(operator: &str, inputs: &str) -> Vec<String> {
    let sizes = |shape| signature::sizes(shape).unwrap_or_default();
    let inputs = Vec::from_iter(signature::slots(inputs).into_iter().map(sizes));
    let mut outputs = vec![String::new()];
    match &inputs[..] {
        [_, .., indices] if operator == INDEX => {
            outputs.extend(indices.first().map(i64::to_string));
        }
        [left, right, ..] if MATMULS.contains(&operator) => {
            if let (&[a, b], &[c, d]) = (&left[..], &right[..]) {
                let ways = [(a, b, c, d), (a, b, d, c), (b, a, c, d), (b, a, d, c)];
                let products = ways.into_iter().filter(|(_, k, same_k, _)| k == same_k);
                outputs.extend(products.map(|(m, _, _, n)| format!("{m},{n}")));
            }
        }
        _ => {}
    }
    outputs
}
