//! What a comparison found.

use crate::LayerGroup;
use halmark_stats::Estimate;

/// Kernels are named until they add up to this share of the end-to-end change.
const ENOUGH_EXPLAINED: f64 = 0.8;
/// Unmatched kernels have no interval, so together they must make this share of the change.
const LEAST_UNMATCHED: f64 = 0.25;

/// Percentiles have no interval, so only gaps of these sizes are mentioned.
const NOTABLE_GAP: f64 = 0.1;
const NOTABLE_TAIL: f64 = 2.0;

/// Where a ratio's interval lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Within the threshold of 1.
    Same,
    /// Wholly below that band.
    Faster,
    /// Wholly above that band.
    Slower,
    /// Across an edge of that band.
    Unclear,
}

impl Verdict {
    fn of([low, high]: [f64; 2], threshold: f64) -> Self {
        if low > 1.0 + threshold {
            Self::Slower
        } else if high < 1.0 - threshold {
            Self::Faster
        } else if low >= 1.0 - threshold && high <= 1.0 + threshold {
            Self::Same
        } else {
            Self::Unclear
        }
    }

    /// The verdict as reports spell it, such as `slower`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Same => "same",
            Self::Faster => "faster",
            Self::Slower => "slower",
            Self::Unclear => "unclear",
        }
    }
}

/// A benchmark, a kernel or a layer that both sides have.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Row {
    /// The name in the candidate.
    pub name: String,
    /// The name in the baseline, which may have another ordinal.
    pub baseline_name: String,
    /// Whether it is a dispatch function or a layer's dispatches, and not an end-to-end time.
    pub is_kernel: bool,
    /// What it stands for, if it is a layer.
    pub layer: Option<LayerGroup>,
    /// The baseline's mean time in an iteration.
    pub baseline_ns: f64,
    /// The candidate's time over the baseline's.
    pub ratio: f64,
    /// The ratio's confidence interval. `None` with too few measurements.
    pub interval: Option<[f64; 2]>,
    /// Where the interval lies.
    pub verdict: Verdict,
}

impl Row {
    pub(crate) fn new(names: [&str; 2], is_kernel: bool, baseline_ns: f64, ratio: f64) -> Self {
        Self {
            name: names[1].into(),
            baseline_name: names[0].into(),
            is_kernel,
            layer: None,
            baseline_ns,
            ratio,
            interval: None,
            verdict: Verdict::Unclear,
        }
    }

    pub(crate) fn judged(self, log_ratio: Option<Estimate>, risk: f64, threshold: f64) -> Self {
        let Some(log_ratio) = log_ratio else {
            return self;
        };
        let interval = log_ratio.interval(risk).map(f64::exp);
        let ratio = log_ratio.value().exp();
        Self { ratio, ..self }.within(Some(interval), threshold)
    }

    pub(crate) fn within(self, interval: Option<[f64; 2]>, threshold: f64) -> Self {
        Self {
            interval: interval.filter(|[_, high]| high.is_finite()),
            verdict: interval.map_or(Verdict::Unclear, |it| Verdict::of(it, threshold)),
            ..self
        }
    }

    /// The name for a table. A layer's has its operator, and says if its number of kernels changed.
    pub fn label(&self) -> String {
        let Some(LayerGroup { op, kernels, .. }) = &self.layer else {
            return self.name.clone();
        };
        match kernels.each_ref().map(Vec::len) {
            [old, new] if old == new => format!("{} ({op})", self.name),
            [old, new] => format!("{} ({op}, {old} -> {new} kernels)", self.name),
        }
    }

    /// The candidate's time when the baseline takes its mean time.
    pub fn candidate_ns(&self) -> f64 {
        self.baseline_ns * self.ratio
    }

    pub(crate) fn change_ns(&self) -> f64 {
        self.candidate_ns() - self.baseline_ns
    }
}

/// A benchmark, a kernel or a layer that only one side has.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Unmatched {
    /// Its name.
    pub name: String,
    /// Its mean time in an iteration.
    pub time_ns: f64,
}

/// How the outputs of the two programs' first calls compare.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outputs {
    /// There were none that can be compared.
    NotCompared,
    /// They agree within the tolerance.
    Same,
    /// They differ, first in this way.
    Different(String),
}

/// A candidate against a baseline.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// One or more end-to-end rows, then the kernels by the size of their change.
    pub rows: Vec<Row>,
    /// What only the candidate has.
    pub added: Vec<Unmatched>,
    /// What only the baseline has.
    pub removed: Vec<Unmatched>,
    /// Whether the two compute the same.
    pub outputs: Outputs,
    /// The threshold of the verdicts.
    pub threshold: f64,
    /// How often both programs were loaded and measured. Zero for reports.
    pub rounds: usize,
    /// What a reader of the rows should know.
    pub notes: Vec<String>,
    /// The share of the time that other work took, if the machine stayed busy. The intervals allow for it.
    pub lost_share: Option<f64>,
    /// The median call of the baseline and of the candidate. Reports and a busy machine give none.
    pub p50_ns: Option<[f64; 2]>,
    /// Likewise the time that one call in a hundred exceeds, if there were enough calls.
    pub p99_ns: Option<[f64; 2]>,
}

impl Comparison {
    pub(crate) fn new(threshold: f64) -> Self {
        Self {
            rows: Vec::new(),
            added: Vec::new(),
            removed: Vec::new(),
            outputs: Outputs::NotCompared,
            threshold,
            rounds: 0,
            notes: Vec::new(),
            lost_share: None,
            p50_ns: None,
            p99_ns: None,
        }
    }

    pub(crate) fn sort_kernels(&mut self) {
        let first = self.end_to_end().count();
        self.rows[first..].sort_by(|a, b| b.change_ns().abs().total_cmp(&a.change_ns().abs()));
    }

    pub(crate) fn end_to_end(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| !row.is_kernel)
    }

    /// Whether an end-to-end time is, with confidence, slower by more than the threshold.
    pub fn is_regression(&self) -> bool {
        self.end_to_end().any(|row| row.verdict == Verdict::Slower)
    }

    /// How the percentiles contradict the verdict, which is about the mean.
    pub(crate) fn other_story(&self) -> Option<&'static str> {
        let ratio = |times: Option<[f64; 2]>| times.map(|[old, new]| new / old);
        let (total, p50) = (self.rows.first()?, ratio(self.p50_ns)?);
        let tail = ratio(self.p99_ns).map_or(1.0, |p99| p99 / p50.max(1.0));
        let is_in_few_calls =
            (total.ratio / p50).ln().abs() > NOTABLE_GAP && p50.ln() / total.ratio.ln() < 0.5;
        match total.verdict {
            Verdict::Slower if is_in_few_calls => Some(
                "The median call tells another story: most of the added time is in a few slow calls",
            ),
            Verdict::Faster if is_in_few_calls => Some(
                "The median call tells another story: most of the saving is in the baseline's few slow calls",
            ),
            Verdict::Slower => None,
            _ if tail > NOTABLE_TAIL => {
                Some("The slowest calls tell another story: p99 has more than doubled")
            }
            _ if p50.ln() > self.threshold.max(NOTABLE_GAP) && total.verdict == Verdict::Same => {
                Some(
                    "The median call tells another story: it is slower, and fewer stalls make up for that",
                )
            }
            _ => None,
        }
    }

    /// The kernels that explain a `faster` or `slower` verdict, the weightiest first, each with
    /// the nanoseconds that it adds. Empty if there are several end-to-end rows.
    pub(crate) fn causes(&self) -> Vec<(&str, f64)> {
        let [total] = Vec::from_iter(self.end_to_end())[..] else {
            return Vec::new();
        };
        let (unmatched, opposite, sign) = match total.verdict {
            Verdict::Slower => (&self.added, &self.removed, 1.0),
            Verdict::Faster => (&self.removed, &self.added, -1.0),
            Verdict::Same | Verdict::Unclear => return Vec::new(),
        };
        let change = total.change_ns().abs();
        // The threshold is for the whole call. A kernel need only have moved the same way for sure.
        let has_moved = |row: &&Row| {
            row.interval
                .is_some_and(|it| Verdict::of(it, 0.0) == total.verdict)
        };
        let mut causes: Vec<_> = (self
            .rows
            .iter()
            .filter(|row| row.is_kernel)
            .filter(has_moved))
        .map(|row| (row.name.as_str(), row.change_ns()))
        .collect();
        // A kernel that replaces another explains only the difference between them.
        let sum = |list: &[Unmatched]| list.iter().map(|it| it.time_ns).sum::<f64>();
        let net = sum(unmatched) - sum(opposite);
        if net >= LEAST_UNMATCHED * change {
            let scale = sign * net / sum(unmatched);
            causes.extend((unmatched.iter()).map(|it| (it.name.as_str(), it.time_ns * scale)));
        }
        causes.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        let mut explained = 0.0;
        causes.retain(|(_, nanoseconds)| {
            let is_needed = explained < ENOUGH_EXPLAINED * change;
            explained += nanoseconds.abs();
            is_needed
        });
        causes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_verdict_needs_the_whole_interval() {
        for (interval, verdict) in [
            ([0.99, 1.015], Verdict::Same),
            ([1.03, 1.5], Verdict::Slower),
            ([0.5, 0.97], Verdict::Faster),
            ([1.01, 1.5], Verdict::Unclear),
            ([0.97, 1.0], Verdict::Unclear),
        ] {
            assert_eq!(Verdict::of(interval, 0.02), verdict);
        }
    }

    #[test]
    fn percentiles_are_mentioned_only_where_they_contradict_the_verdict() {
        for (verdict, mean, p50, p99, words) in [
            (Verdict::Slower, 1.4, 1.0, 5.0, Some("a few slow calls")),
            (Verdict::Slower, 1.4, 1.38, 3.0, None),
            (Verdict::Faster, 0.7, 1.0, 0.2, Some("the baseline's")),
            (Verdict::Same, 1.0, 1.0, 2.5, Some("p99")),
            (Verdict::Same, 1.0, 1.3, 0.3, Some("fewer stalls")),
            (Verdict::Same, 1.0, 1.01, 1.5, None),
        ] {
            let mut comparison = Comparison::new(0.02);
            comparison.rows = vec![Row::new(["f"; 2], false, 100.0, mean)];
            comparison.rows[0].verdict = verdict;
            (comparison.p50_ns, comparison.p99_ns) = (Some([1.0, p50]), Some([1.0, p99]));
            let story = comparison.other_story();
            assert_eq!(story.is_some(), words.is_some(), "{story:?}");
            assert!(
                story.unwrap_or("").contains(words.unwrap_or("")),
                "{story:?}"
            );
        }
    }

    #[test]
    fn a_new_kernel_explains_only_what_it_adds_to_the_one_it_replaced() {
        let kernel = |name: &str, time_ns| Unmatched {
            name: name.into(),
            time_ns,
        };
        let mut comparison = Comparison::new(0.02);
        comparison.rows = vec![Row::new(["f"; 2], false, 100.0, 1.5)];
        comparison.rows[0].verdict = Verdict::Slower;
        comparison.removed = vec![kernel("old", 78.0)];
        comparison.added = vec![kernel("new", 128.0)];
        assert_eq!(comparison.causes(), [("new", 50.0)]);
        comparison.added[0].time_ns = 79.0;
        assert_eq!(comparison.causes(), []);
    }
}
