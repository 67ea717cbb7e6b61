//! How a measurement becomes cells.

use crate::columns::{
    self, COUNTERS, DISTURBED, EP_SIZE, IN_MODEL_MEAN, IN_MODEL_MEDIAN, IN_MODEL_STD, ISOLATED,
    KERNEL_ID, KERNEL_LAUNCH, KERNEL_NAME, OPERANDS,
};
use crate::escape::guard_formula;
use crate::signature::Signature;
use crate::table::number::is_valid_time;
use crate::table::{Cells, Header, KEY_COLUMNS, Slot, signature_of};
use crate::{InModelTime, Measurement, Source};

const IN_MODEL: [&str; 3] = [IN_MODEL_MEAN, IN_MODEL_MEDIAN, IN_MODEL_STD];
const KERNEL: [&str; 3] = [KERNEL_NAME, KERNEL_ID, KERNEL_LAUNCH];

/// The signature of the row that `measurement` would become.
pub(crate) fn signature(measurement: &Measurement) -> Signature {
    signature_of(&measurement.operator, key_cells(measurement))
}

/// Its cells of [`KEY_COLUMNS`].
pub(super) fn key_cells(measurement: &Measurement) -> [&str; KEY_COLUMNS.len()] {
    let cells = measurement.key_cells();
    [
        cells.input_shapes,
        cells.input_types,
        cells.input_formats,
        cells.output_shapes,
        cells.output_types,
        cells.ep_size,
        cells.kernel_id,
    ]
}

/// The times of a measurement that are to be written.
#[derive(Clone, Copy)]
pub(super) struct Times {
    pub(super) isolated: Option<f64>,
    pub(super) in_model: Option<InModelTime>,
}

impl Times {
    /// Those that are valid, and that `source` provides.
    pub(super) fn of(measurement: &Measurement, source: &Source) -> Self {
        let (isolated, in_model) = match source {
            Source::Replayed(_) => (measurement.isolated_us, None),
            Source::Imported(_) => (None, measurement.in_model),
            Source::Recorded(_) => (measurement.isolated_us, measurement.in_model),
        };
        let is_valid = |it: &InModelTime| {
            is_valid_time(it.mean_us) && is_valid_time(it.median_us) && it.std_us.is_finite()
        };
        Self {
            isolated: isolated.filter(|us| is_valid_time(*us)),
            in_model: in_model.filter(is_valid),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.isolated.is_none() && self.in_model.is_none()
    }
}

/// Adds the columns that in-model times and kernels go to. A replay adds none.
pub(super) fn add_columns(header: &mut Header, measurements: &[&Measurement], source: &Source) {
    let in_model = |it: &&Measurement| Times::of(it, source).in_model.is_some();
    if measurements.iter().any(in_model) {
        IN_MODEL.into_iter().for_each(|name| header.ensure(name));
        for (index, counter) in COUNTERS.into_iter().enumerate() {
            let has_counter = |it: &&Measurement| it.in_model_counters.get(index).is_some();
            if measurements.iter().any(has_counter) {
                header.ensure(&columns::isolated_counter(counter));
                header.ensure(&columns::in_model_counter(counter));
            }
        }
    }
    if measurements.iter().any(|it| it.kernel.is_some()) {
        KERNEL.into_iter().for_each(|name| header.ensure(name));
    }
}

/// Where a table keeps each part of a measurement.
pub(super) struct Layout {
    operands: [Option<Slot>; OPERANDS.len()],
    ep_size: Option<Slot>,
    kernel: [Option<Slot>; 3],
    pub(super) isolated: Option<Slot>,
    pub(super) in_model: [Option<Slot>; 3],
    pub(super) disturbed: Option<Slot>,
    pub(super) isolated_counters: [Option<Slot>; COUNTERS.len()],
    in_model_counters: [Option<Slot>; COUNTERS.len()],
}

impl Layout {
    pub(super) fn of(header: &Header) -> Self {
        let slot = |name: &str| header.slot(name);
        Self {
            operands: OPERANDS.map(slot),
            ep_size: slot(EP_SIZE),
            kernel: KERNEL.map(slot),
            isolated: slot(ISOLATED),
            in_model: IN_MODEL.map(slot),
            disturbed: slot(DISTURBED),
            isolated_counters: COUNTERS.map(|it| slot(&columns::isolated_counter(it))),
            in_model_counters: COUNTERS.map(|it| slot(&columns::in_model_counter(it))),
        }
    }

    /// The cells that say which workload a new row is.
    pub(super) fn describe(&self, measurement: &Measurement, cells: &mut Cells) {
        for (slot, text) in self.operands.into_iter().zip(measurement.operands.cells()) {
            cells.text(slot, &guard_formula(text));
        }
        cells.text(self.ep_size, &guard_formula(&measurement.ep_size));
    }

    /// The cells of `times`. A counter that was not measured keeps its cell.
    pub(super) fn fill(&self, measurement: &Measurement, times: Times, cells: &mut Cells) {
        if let Some(us) = times.isolated {
            cells.time(self.isolated, us);
            for (index, slot) in self.isolated_counters.into_iter().enumerate() {
                if let Some(mean) = measurement.isolated_counters.get(index) {
                    cells.number(slot, mean);
                }
            }
        }
        if let Some(time) = times.in_model {
            let [mean, median, std] = self.in_model;
            cells.time(mean, time.mean_us);
            cells.time(median, time.median_us);
            cells.number(std, time.std_us);
            for (index, slot) in self.in_model_counters.into_iter().enumerate() {
                if let Some(mean) = measurement.in_model_counters.get(index) {
                    cells.number(slot, mean);
                }
            }
        }
        if let Some(kernel) = &measurement.kernel {
            let texts = [&kernel.name, &kernel.id, &kernel.launch];
            for (slot, text) in self.kernel.into_iter().zip(texts) {
                cells.text(slot, &guard_formula(text));
            }
        }
    }
}
