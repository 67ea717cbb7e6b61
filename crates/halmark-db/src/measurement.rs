//! What a source of times hands to the database.

use crate::signature::{self, KeyCells, Signature};

/// The cells that describe a row's workload: the first eight columns of a file.
///
/// A cell lists its operands with `;` between them, and a shape its sizes with `,`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Operands {
    /// `OP State`, which is no part of the signature.
    pub state: String,
    /// `Accelerator Core`, which is no part of the signature.
    pub core: String,
    /// `Input Shapes`.
    pub input_shapes: String,
    /// `Input Data Types`.
    pub input_types: String,
    /// `Input Formats`.
    pub input_formats: String,
    /// `Output Shapes`.
    pub output_shapes: String,
    /// `Output Data Types`.
    pub output_types: String,
    /// `Output Formats`, which is no part of the signature.
    pub output_formats: String,
}

impl Operands {
    /// Operands from the cells of the first eight columns.
    pub(crate) fn from_cells(cells: [&str; 8]) -> Self {
        let cell = |index: usize| cells[index].to_owned();
        Self {
            state: cell(0),
            core: cell(1),
            input_shapes: cell(2),
            input_types: cell(3),
            input_formats: cell(4),
            output_shapes: cell(5),
            output_types: cell(6),
            output_formats: cell(7),
        }
    }

    /// The key cells of a row with no EP size and no kernel.
    pub(crate) fn key_cells(&self) -> KeyCells<'_> {
        KeyCells {
            input_shapes: &self.input_shapes,
            input_types: &self.input_types,
            input_formats: &self.input_formats,
            output_shapes: &self.output_shapes,
            output_types: &self.output_types,
            ..KeyCells::default()
        }
    }

    /// The cells of the first eight columns.
    pub(crate) fn cells(&self) -> [&str; 8] {
        [
            &self.state,
            &self.core,
            &self.input_shapes,
            &self.input_types,
            &self.input_formats,
            &self.output_shapes,
            &self.output_types,
            &self.output_formats,
        ]
    }
}

/// The code and launch behind a row that was recorded from a program.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Kernel {
    /// `Kernel ID`, which is part of the signature: rows with different ids never match.
    pub id: String,
    /// `Kernel`, a name for people.
    pub name: String,
    /// `Kernel Launch`, such as workgroup counts and tuned values, for people.
    pub launch: String,
}

/// A workload's time inside a model, in microseconds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct InModelTime {
    /// The mean of the samples.
    pub mean_us: f64,
    /// Their median.
    pub median_us: f64,
    /// Their population standard deviation.
    pub std_us: f64,
}

impl InModelTime {
    /// Summarizes the samples that are finite and positive, if there are any.
    pub fn from_samples(samples_us: impl IntoIterator<Item = f64>) -> Option<Self> {
        let usable = |us: &f64| us.is_finite() && *us > 0.0;
        let mut samples: Vec<f64> = samples_us.into_iter().filter(usable).collect();
        let last = samples.len().checked_sub(1)?;
        let count = samples.len() as f64;
        let mean_us = samples.iter().sum::<f64>() / count;
        let squares: f64 = samples.iter().map(|us| (us - mean_us).powi(2)).sum();
        samples.sort_by(f64::total_cmp);
        Some(Self {
            mean_us,
            median_us: samples[last / 2].midpoint(samples[samples.len() / 2]),
            std_us: (squares / count).sqrt(),
        })
    }
}

/// The means of the hardware counters, by their place in [`COUNTERS`](crate::columns::COUNTERS).
#[derive(Clone, Debug, Default)]
pub(crate) struct Counters(
    /// NaN stands for an absent one, at half the size of an `Option`.
    Box<[f64]>,
);

impl Counters {
    pub(crate) fn get(&self, index: usize) -> Option<f64> {
        self.0.get(index).copied().filter(|mean| mean.is_finite())
    }
}

impl FromIterator<Option<f64>> for Counters {
    fn from_iter<I: IntoIterator<Item = Option<f64>>>(means: I) -> Self {
        let means = means.into_iter().map(|mean| mean.unwrap_or(f64::NAN));
        Self(means.collect())
    }
}

impl PartialEq for Counters {
    fn eq(&self, other: &Self) -> bool {
        (0..self.0.len().max(other.0.len())).all(|index| self.get(index) == other.get(index))
    }
}

/// The times of one workload of one operator.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Measurement {
    /// The operator, which names the file.
    pub operator: String,
    /// The workload.
    pub operands: Operands,
    /// The kernel, if the times were recorded from a program.
    pub kernel: Option<Kernel>,
    /// The time alone, in microseconds.
    pub isolated_us: Option<f64>,
    /// The time inside a model.
    pub in_model: Option<InModelTime>,
    /// Whether other work on the machine disturbed the time alone. Such a time is stored with a
    /// mark, and never over one without.
    pub isolated_disturbed: bool,
    /// The same for the time inside a model.
    pub in_model_disturbed: bool,
    pub(crate) isolated_counters: Counters,
    pub(crate) in_model_counters: Counters,
    /// The `EP Size` cell, which is empty if there is none.
    pub(crate) ep_size: String,
}

impl Measurement {
    /// A workload that has no times yet.
    pub fn new(operator: impl Into<String>, operands: Operands) -> Self {
        Self {
            operator: operator.into(),
            operands,
            kernel: None,
            isolated_us: None,
            in_model: None,
            isolated_disturbed: false,
            in_model_disturbed: false,
            isolated_counters: Counters::default(),
            in_model_counters: Counters::default(),
            ep_size: String::new(),
        }
    }

    pub(crate) fn key_cells(&self) -> KeyCells<'_> {
        KeyCells {
            ep_size: &self.ep_size,
            kernel_id: self.kernel.as_ref().map_or("", |kernel| &kernel.id),
            ..self.operands.key_cells()
        }
    }

    pub(crate) fn signature(&self) -> Signature {
        Signature::new(&self.operator, self.key_cells())
    }

    pub(crate) fn label(&self) -> String {
        let kernel = self.kernel.as_ref().map_or("", |kernel| &kernel.name);
        signature::label(
            &self.operands.input_shapes,
            &self.operands.output_shapes,
            kernel,
        )
    }
}
