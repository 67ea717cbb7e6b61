//! Checks and times candidates, in a process that may die of them.

mod kernels;
mod models;
mod tape;

use halmark_hal::Device;
use halmark_program::{Program, Value};
use halmark_tensor::{Tensor, Tolerance};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The start of the reason for rejecting a candidate whose results are wrong.
pub(crate) const WRONG: &str = "its results are wrong";

/// Candidates to measure side by side. Only the halmark that wrote a trial can read it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    pub(crate) reference: PathBuf,
    /// Whole modules, of which the first wins a tie.
    pub(crate) modules: Vec<PathBuf>,
    /// If there are no modules, the kernels to try, each in the place of one of the reference's.
    pub(crate) kernels: Vec<Entry>,
    pub(crate) samples: u32,
    pub(crate) max_error: Option<f64>,
    /// The candidates that ended an earlier process, and how.
    pub(crate) lost: BTreeMap<usize, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(crate) function: String,
    /// The type of the elements that it writes.
    pub(crate) element: String,
    /// A batch and a place in it. With none, it is the reference's own kernel.
    pub(crate) candidate: Option<(PathBuf, usize)>,
}

/// What a [`Trial`] found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    /// For each candidate, its time or why it is rejected.
    pub(crate) verdicts: Vec<Result<Timing, String>>,
    /// The fastest module.
    pub(crate) winner: Option<usize>,
    /// The time of the kernels that had no entry.
    pub(crate) rest_ns: f64,
    pub(crate) is_disturbed: bool,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Timing {
    /// A call, or all launches of a kernel in a call.
    pub(crate) ns: f64,
    /// The largest difference from the reference, as a share of its largest value.
    pub(crate) error: f64,
    /// Whether that is beyond the tolerance, and passed only as `max_error` allows it.
    pub(crate) is_loose: bool,
}

type Load<'a> = &'a dyn Fn(&Path, &Device) -> Result<Box<dyn Program>, String>;

/// The call that a [`Trial`] makes.
#[allow(missing_debug_implementations, reason = "it holds functions")]
#[non_exhaustive]
pub struct Subject<'a> {
    /// Where it runs.
    pub device: &'a Device,
    /// Loads a `.vmfb`.
    pub load: Load<'a>,
    /// The function.
    pub function: &'a str,
    /// Its inputs.
    pub inputs: &'a [Value],
    /// How close results must be to the reference's.
    pub tolerance: Tolerance,
    /// Is told the candidate that runs next, or `None` when no single one does. The parent process
    /// blames that candidate if this one dies or falls silent.
    pub announce: &'a dyn Fn(Option<usize>),
}

impl<'a> Subject<'a> {
    /// A call of `function` that has the default tolerance and announces nothing.
    pub fn new(device: &'a Device, load: Load<'a>, function: &'a str, inputs: &'a [Value]) -> Self {
        Self {
            device,
            load,
            function,
            inputs,
            tolerance: Tolerance::default(),
            announce: &|_| {},
        }
    }
}

impl Trial {
    /// The module whose results are right.
    pub fn reference(&self) -> &Path {
        &self.reference
    }

    /// Runs the candidates, which are native code. It fails only if the reference does.
    pub fn run(&self, subject: &Subject<'_>) -> Result<Report, String> {
        match self.modules.is_empty() {
            true => kernels::run(self, subject),
            false => models::run(self, subject),
        }
        .map_err(|error| error.to_string())
    }
}

/// A trial's errors are only shown and never matched, so they need no type of their own.
type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

/// See [`Timing::error`]. JSON has no infinity, so the largest number stands for it.
fn error(expected: &Tensor, actual: &Tensor) -> f64 {
    if expected.bytes() == actual.bytes() {
        return 0.0;
    }
    let (mut difference, mut size) = (0.0_f64, f64::MIN_POSITIVE);
    for index in 0..expected.element_count() {
        match expected.get_f64(index).zip(actual.get_f64(index)) {
            Some((wanted, found)) if wanted.is_finite() && found.is_finite() => {
                (difference, size) = (
                    difference.max((found - wanted).abs()),
                    size.max(wanted.abs()),
                );
            }
            Some((wanted, found)) if wanted == found || wanted.is_nan() && found.is_nan() => {}
            _ => return f64::MAX,
        }
    }
    (difference / size).min(f64::MAX)
}
