//! What a page shows. All text is plain, and is escaped on its way to the page.

use halmark_report::{Context, Row};

/// One benchmark's results.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BenchmarkSection {
    /// The benchmark's name.
    pub name: String,
    /// Its repetitions, aggregates, dispatch functions and errors.
    pub rows: Vec<Row>,
    /// Warnings and advice about these results.
    pub notes: Vec<String>,
    /// The times of the measured calls, or a uniform sample of them.
    pub call_times_ns: Vec<f64>,
    /// How many calls that sample was drawn from.
    pub calls_measured: u64,
    /// The dispatches of one call.
    pub timeline: Option<Timeline>,
}

impl BenchmarkSection {
    /// A section that has only rows.
    pub fn new(name: impl Into<String>, rows: Vec<Row>) -> Self {
        BenchmarkSection {
            name: name.into(),
            rows,
            notes: Vec::new(),
            call_times_ns: Vec::new(),
            calls_measured: 0,
            timeline: None,
        }
    }
}

/// What ran when, within one call.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Timeline {
    /// The call's length.
    pub duration_ns: f64,
    /// Its dispatches, in any order.
    pub spans: Vec<Span>,
}

impl Timeline {
    /// A call of `duration_ns`.
    pub fn new(duration_ns: f64, spans: Vec<Span>) -> Self {
        Timeline { duration_ns, spans }
    }
}

/// One dispatch on a [`Timeline`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Span {
    /// The dispatch function's name, without the benchmark's.
    pub name: String,
    /// The name of the device that ran it.
    pub device: String,
    /// When it began, from the start of the call.
    pub start_ns: f64,
    /// How long it ran.
    pub duration_ns: f64,
}

impl Span {
    /// A span from its four facts.
    pub fn new(
        name: impl Into<String>,
        device: impl Into<String>,
        start_ns: f64,
        duration_ns: f64,
    ) -> Self {
        Span {
            name: name.into(),
            device: device.into(),
            start_ns,
            duration_ns,
        }
    }
}

/// A candidate's times beside a baseline's.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// What the baseline is, such as a file's name.
    pub baseline: String,
    /// What the candidate is.
    pub candidate: String,
    /// The least change that matters, as a fraction: 0.02 is 2%.
    pub threshold: f64,
    /// The findings in words, a paragraph each.
    pub summary: Vec<String>,
    /// The rows, in the order that they are shown.
    pub rows: Vec<ComparedRow>,
    /// Where the two ran, if known.
    pub context: Option<Context>,
}

impl Comparison {
    /// A comparison that has no rows yet.
    pub fn new(baseline: impl Into<String>, candidate: impl Into<String>, threshold: f64) -> Self {
        Comparison {
            baseline: baseline.into(),
            candidate: candidate.into(),
            threshold,
            summary: Vec::new(),
            rows: Vec::new(),
            context: None,
        }
    }
}

/// A benchmark or a dispatch function in a [`Comparison`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ComparedRow {
    /// Its name.
    pub name: String,
    /// The finding. One that begins with `faster` or `slower` is also coloured.
    pub verdict: String,
    /// Its time in the baseline, if it is there.
    pub baseline_ns: Option<f64>,
    /// Its time in the candidate, if it is there.
    pub candidate_ns: Option<f64>,
    /// The candidate's time over the baseline's.
    pub ratio: Option<f64>,
    /// The lower and the upper confidence bound of that ratio.
    pub interval: Option<[f64; 2]>,
}

impl ComparedRow {
    /// A row that has no figures yet.
    pub fn new(name: impl Into<String>, verdict: impl Into<String>) -> Self {
        ComparedRow {
            name: name.into(),
            verdict: verdict.into(),
            baseline_ns: None,
            candidate_ns: None,
            ratio: None,
            interval: None,
        }
    }
}

/// The outcome of one kernel's tuning.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TunedKernel {
    /// The kernel's name.
    pub name: String,
    /// The findings in words, a paragraph each.
    pub summary: Vec<String>,
    /// Warnings and advice about these results.
    pub notes: Vec<String>,
    /// The timed candidates, best first.
    pub candidates: Vec<Candidate>,
    /// The values of each rejected candidate, and the reason.
    pub rejections: Vec<(String, String)>,
}

impl TunedKernel {
    /// A kernel with its timed candidates, best first.
    pub fn new(name: impl Into<String>, candidates: Vec<Candidate>) -> Self {
        TunedKernel {
            name: name.into(),
            summary: Vec::new(),
            notes: Vec::new(),
            candidates,
            rejections: Vec::new(),
        }
    }
}

/// One timed set of a kernel's values.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// The values, in words.
    pub values: String,
    /// The median time of a call.
    pub median_ns: f64,
    /// How many calls were timed.
    pub samples: u64,
    /// Whether the kernel has these values when it is not tuned.
    pub is_default: bool,
    /// Whether the tuning chose them.
    pub is_selected: bool,
    /// Whether their time cannot be told from the selected one's.
    pub is_tied: bool,
    /// Whether their time can be compared with the selected one's. The rest get a table of their own.
    pub is_ranked: bool,
    /// Whether other work on the machine disturbed their time.
    pub is_disturbed: bool,
    /// How far from the median a typical call was.
    pub spread_ns: Option<f64>,
}

impl Candidate {
    /// A candidate with no mark.
    pub fn new(values: impl Into<String>, median_ns: f64, samples: u64) -> Self {
        Candidate {
            values: values.into(),
            median_ns,
            samples,
            is_default: false,
            is_selected: false,
            is_tied: false,
            is_ranked: true,
            is_disturbed: false,
            spread_ns: None,
        }
    }
}

/// Where a call's time goes, and how far that is from the device's peaks.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// The findings in words, a paragraph each.
    pub summary: Vec<String>,
    /// Reasons to read them with care.
    pub notes: Vec<String>,
    /// What to try, each with its command.
    pub advice: Vec<(String, String)>,
    /// The time of a call.
    pub time_ns: f64,
    /// The most operations per second, by element type.
    pub arithmetic: Vec<(String, f64)>,
    /// The most bytes per second, by level of memory.
    pub bandwidths: Vec<(String, f64)>,
    /// The kernels, in the order that they are shown.
    pub kernels: Vec<Part>,
    /// The layers, likewise.
    pub layers: Vec<Part>,
    /// The operator types, likewise.
    pub operators: Vec<Part>,
    /// For each point of a sweep: its named sizes, its time, and whether that was disturbed.
    #[allow(clippy::type_complexity, reason = "a type would be one more name")]
    pub sweep: Vec<(Vec<(String, u64)>, f64, bool)>,
}

/// A kernel, a layer or an operator type in an [`Explanation`]. Its figures are for one call.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Part {
    /// Its name.
    pub name: String,
    /// What else tells it apart.
    pub detail: String,
    /// Its time.
    pub time_ns: Option<f64>,
    /// The time that it would take at its roof.
    pub roof_ns: Option<f64>,
    /// What sets that roof.
    pub bound: Option<String>,
    /// Its arithmetic operations.
    pub flops: Option<f64>,
    /// The bytes that it must read and write.
    pub bytes: Option<f64>,
}
