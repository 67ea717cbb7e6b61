//! A program's runs, set against its device's peaks.

use crate::cost::{by_kernel, by_layer, by_operator, total};
use crate::roof::{Roof, roof};
use crate::{Advice, Cost, Origin, Peaks, Run, advice};
use halmark_text::short_name;

/// Timing a launch takes some tens of nanoseconds.
const SHORTEST_UNHINDERED_LAUNCH_NS: f64 = 2000.0;

/// Where a program's time goes, at one size or at each of a sweep.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Explanation {
    /// The device's peaks, if they could be measured.
    pub peaks: Option<Peaks>,
    /// The sizes, in the order in which they ran.
    pub points: Vec<Point>,
}

/// Where the time goes at one size.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Point {
    /// What was measured. Its notes include those on the explanation.
    pub run: Run,
    /// The kernels, by the time that reaching their roofs would save.
    pub kernels: Vec<Cost>,
    /// The layers, in the model's order. It is empty if no launch could be tied to one.
    pub layers: Vec<Cost>,
    /// The operator types, by time.
    pub operators: Vec<Cost>,
    /// What to try.
    pub advice: Vec<Advice>,
}

impl Explanation {
    /// Explains each of `runs`.
    pub fn new(runs: Vec<Run>, peaks: Option<Peaks>) -> Self {
        let points = runs.into_iter().map(|it| Point::new(it, peaks.as_ref()));
        Self {
            points: points.collect(),
            peaks,
        }
    }
}

impl Point {
    fn new(mut run: Run, peaks: Option<&Peaks>) -> Self {
        // If no launch is tied to a layer, listing the layers would show each without a kernel.
        if run.launches.iter().all(|it| it.launch.layer.is_none()) {
            run.layers.clear();
        }
        let (kernels, layers) = (by_kernel(&run, peaks), by_layer(&run, peaks));
        run.notes.splice(..0, notes(&run, peaks));
        Self {
            operators: by_operator(&run, &layers, peaks),
            advice: advice::advise(&run, &kernels, peaks),
            run,
            kernels,
            layers,
        }
    }

    /// Such as `n=1024, m=8`.
    pub(crate) fn sizes(&self) -> String {
        let dims = self.run.subject.dims.iter();
        Vec::from_iter(dims.map(|(name, size)| format!("{name}={size}"))).join(", ")
    }

    /// The arithmetic of a call, unless that of a kernel that could matter is unknown.
    pub(crate) fn flops(&self) -> Option<f64> {
        let launches = &self.run.launches;
        let unknown = launches.iter().filter(|it| it.flops.is_none());
        let unknown = unknown.filter(|it| !it.is_layout_change());
        let may_matter = |it: &crate::Timed| it.is_contraction() || it.bytes.is_none();
        let known = launches.iter().filter_map(|it| it.flops);
        total(known.map(Some)).filter(|&it| it > 0.0 && !unknown.into_iter().any(may_matter))
    }

    /// The peaks of arithmetic that bear on it: that of `f32`, and those of its contractions.
    pub(crate) fn ceilings<'a>(
        &self,
        peaks: &'a Peaks,
    ) -> impl Iterator<Item = (&'a String, &'a f64)> {
        let contractions = || self.run.launches.iter().filter(|it| it.is_contraction());
        let is_used = move |element: &str| contractions().any(|it| it.element() == element);
        (peaks.arithmetic.iter()).filter(move |it| it.0 == "f32" || is_used(it.0))
    }

    /// What the kernels that have a roof would save by reaching it.
    pub(crate) fn saving_ns(&self) -> Option<f64> {
        total(self.kernels.iter().filter_map(Cost::saving_ns).map(Some))
    }
}

fn notes(run: &Run, peaks: Option<&Peaks>) -> Vec<String> {
    let mut notes = Vec::new();
    let mut add = |applies: bool, note: &str| notes.extend(applies.then(|| note.into()));
    add(
        run.is_disturbed,
        "Other work on the machine disturbed these calls, so their times are too long, and no \
         advice is drawn from them. Stop that work and run again.",
    );
    add(
        peaks.is_some_and(|it| it.disturbed),
        "Other work on the machine lowered the peaks, so the kernels are further from their \
         roofs than they seem. The next run measures the peaks again.",
    );
    let launches = || run.launches.iter();
    add(
        run.time_ns < SHORTEST_UNHINDERED_LAUNCH_NS * launches().map(|it| it.count).sum::<f64>(),
        "These launches are so short that timing them makes the call slower. A benchmark, which \
         is this command without `explain`, gives its true time.",
    );
    let exceeds = |it: &&_| peaks.is_some_and(|peaks| roof(it, peaks) == Roof::Exceeded);
    if let Some(first) = launches().find(exceeds) {
        let note = format!(
            "{} ran faster than the peaks allow, so it has no roof. Its work is less than is \
             counted, or the peaks are too low; --measure_peaks measures them again.",
            short_name(&first.kernel)
        );
        add(true, &note);
    }
    let lacks_work = launches().any(|it| it.flops.or(it.bytes).is_none());
    match run.subject.origin {
        Origin::Model | Origin::TunedModel => {}
        Origin::Module(_) => add(
            true,
            "A .vmfb has no layers, and tells only the work that is in its kernels' names. Give \
             its .onnx or .mlir file to see the rest.",
        ),
        _ => add(
            lacks_work,
            "A shader has a roof only if its work is stated: by --flops and --bytes, or by \
             `flops` and `bytes` in a manifest.",
        ),
    }
    notes
}
