//! A search's progress and results, as text, as JSON and for the page.

use halmark_html::Candidate;
use halmark_manifest::{Number, Settings};
use halmark_text::{Width, duration, inert, inert_lines};
use halmark_tune::{KernelReport, Progress, Timed, label};
use serde_json::json;

/// The most ranks and rejections that a table lists. JSON has all of them.
const MAX_ROWS: usize = 12;

/// What tuning found for one kernel at one point of a sweep.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TunedKernel {
    /// The winner, the ranking and the rejections.
    pub report: KernelReport,
    /// The point's dims, and the values that the job fixed.
    pub settings: Settings,
    /// Whether it is for all points of the sweep together. Its times are then geometric means.
    pub is_across: bool,
}

pub(super) fn describe(progress: &Progress<'_>) -> String {
    let best = (progress.best_ns).map_or_else(String::new, |it| format!(", best {}", duration(it)));
    let next = progress
        .values
        .map_or("retiming the finalists".into(), label);
    format!(
        "{}: {}/{}{best}: {next}",
        progress.kernel, progress.tried, progress.planned
    )
}

/// What to say if other work disturbed any of the times.
pub(super) fn disturbance(kernels: &[TunedKernel]) -> Option<String> {
    let times = kernels.iter().flat_map(|it| it.report.ranking());
    let shares = Vec::from_iter(times.filter_map(|it| it.disturbance));
    let worst = 100.0 * shares.iter().copied().reduce(f64::max)?;
    Some(format!(
        "other work on this machine disturbed the times of {} of the candidates, taking up to \
         {worst:.0}% of a sample, so a winner may not be the fastest. They are marked `disturbed`; \
         stop that work and tune again, which measures them anew",
        shares.len()
    ))
}

impl TunedKernel {
    /// Whether its time can be compared with the winner's.
    fn is_ranked(&self, candidate: &Timed) -> bool {
        candidate.is_finalist == self.report.selected.is_finalist
    }

    /// The winner, those that were timed with it, and then the rest.
    fn candidates(&self) -> Vec<&Timed> {
        let mut candidates = Vec::from_iter(self.report.ranking());
        candidates.sort_by_key(|it| !self.is_ranked(it));
        candidates
    }

    fn speedup(&self, candidate: &Timed) -> Option<f64> {
        let speedup = self.report.default_median_ns()? / candidate.median_ns;
        self.is_ranked(candidate).then_some(speedup)
    }

    fn name(&self) -> String {
        match self.settings.label().as_str() {
            _ if self.is_across => format!("{}/all sizes, by geometric mean", self.report.name),
            "" => self.report.name.clone(),
            dims => format!("{}/{dims}", self.report.name),
        }
    }

    /// The selected values with their gain, and what became of the candidates.
    fn summary(&self) -> [String; 2] {
        let gain = match self.speedup(&self.report.selected) {
            _ if self.report.selected.is_default => "the default".into(),
            Some(speedup) => format!("{speedup:.2}x as fast as the default"),
            None => "the default is rejected".into(),
        };
        let counts = format!(
            "{} candidates: {} measured, {} cached, {} rejected",
            self.report.space,
            self.report.measured(),
            self.report.cached(),
            self.report.rejected.len(),
        );
        [
            format!("{}, {gain}", label(&self.report.selected.values)),
            counts,
        ]
    }

    pub(super) fn to_section(&self, notes: Vec<String>) -> halmark_html::TunedKernel {
        let candidates = self
            .candidates()
            .into_iter()
            .enumerate()
            .map(|(rank, timed)| {
                let samples = timed.samples as u64;
                let mut candidate = Candidate::new(label(&timed.values), timed.median_ns, samples);
                candidate.is_selected = rank == 0;
                candidate.is_tied = timed.is_tied;
                candidate.is_default = timed.is_default;
                candidate.is_ranked = self.is_ranked(timed);
                candidate.is_disturbed = timed.disturbance.is_some();
                candidate.spread_ns = timed.spread_ns;
                candidate
            });
        let mut section = halmark_html::TunedKernel::new(self.name(), candidates.collect());
        let [selected, counts] = self.summary();
        section.summary = vec![format!("Selected {selected}."), format!("{counts}.")];
        section.notes = notes;
        section
            .notes
            .extend(disturbance(std::slice::from_ref(self)));
        section.rejections = (self.report.rejected.iter())
            .map(|it| (label(&it.values), it.reason.trim_end().to_owned()))
            .collect();
        section
    }

    /// The best candidates and the rejections, for a terminal.
    pub fn to_console(&self, width: Width) -> String {
        let [selected, counts] = self.summary();
        let headline = width.paragraph("", &format!("{}: selected {selected}", self.name()));
        let mut text = format!("{headline}{counts}\n\n");
        let header = [
            "Rank", "Values", "Median", "Spread", "Speed-up", "Samples", "",
        ];
        let (mut rows, mut rest) = (vec![header.map(String::from)], Vec::new());
        let ranking = self.candidates().into_iter().enumerate();
        for (rank, candidate) in ranking.filter(|(rank, it)| *rank < MAX_ROWS || it.is_default) {
            let notes = [
                (rank == 0, "selected"),
                (candidate.is_tied, "tie"),
                (candidate.is_default, "default"),
                (candidate.disturbance.is_some(), "disturbed"),
            ];
            let notes: Vec<_> = notes.iter().filter(|it| it.0).map(|it| it.1).collect();
            let spread = |it| format!("±{:.1}%", 100.0 * it / candidate.median_ns);
            let (values, notes) = (label(&candidate.values), notes.join(", "));
            let (median, samples) = (duration(candidate.median_ns), candidate.samples.to_string());
            let spread = candidate.spread_ns.map_or("-".into(), spread);
            if self.is_ranked(candidate) {
                let speedup = self
                    .speedup(candidate)
                    .map_or("-".into(), |it| format!("{it:.2}x"));
                rows.push([
                    (rank + 1).to_string(),
                    values,
                    median,
                    spread,
                    speedup,
                    samples,
                    notes,
                ]);
            } else {
                rest.push([values, median, spread, samples, notes]);
            }
        }
        text += &width.table(&rows, &[], &[5, 3, 0]);
        let shown = rows.len() - 1 + rest.len();
        if !rest.is_empty() {
            rest.insert(
                0,
                ["Values", "Median", "Spread", "Samples", ""].map(String::from),
            );
            text += "\nOut before the finals. Their times are older, and do not compare with the above:\n";
            text += &width.table(&rest, &[], &[3, 2]);
        }
        for rejected in self.report.rejected.iter().take(MAX_ROWS) {
            let reason = inert_lines(rejected.reason.trim_end(), "\n    ");
            text += &format!("rejected {}: {reason}\n", inert(&label(&rejected.values)));
        }
        let hidden = self.report.ranking().count() - shown
            + self.report.rejected.len().saturating_sub(MAX_ROWS);
        if hidden > 0 {
            text += &format!("and {hidden} more, which --format=json lists\n");
        }
        text + "\n"
    }

    pub(crate) fn to_json(&self) -> serde_json::Value {
        let candidates = self.candidates().into_iter().map(|candidate| {
            json!({
                "values": values_to_json(&candidate.values),
                "median_ns": candidate.median_ns,
                "samples": candidate.samples,
                "default": candidate.is_default,
                "cached": candidate.is_cached,
                "tied": candidate.is_tied,
                "finalist": candidate.is_finalist,
                "spread_ns": candidate.spread_ns,
                "disturbed": candidate.disturbance.is_some(),
            })
        });
        let rejected = (self.report.rejected.iter())
            .map(|it| json!({ "values": values_to_json(&it.values), "reason": it.reason }));
        json!({
            "name": self.report.name,
            "dims": self.settings.dims().iter().cloned().collect::<serde_json::Value>(),
            "across_dims": self.is_across,
            "selected": values_to_json(&self.report.selected.values),
            "median_ns": self.report.selected.median_ns,
            "default_median_ns": self.report.default_median_ns(),
            "speedup": self.speedup(&self.report.selected),
            "disturbed": self.report.ranking().any(|it| it.disturbance.is_some()),
            "space": self.report.space,
            "measured": self.report.measured(),
            "cached": self.report.cached(),
            "rejected": rejected.collect::<Vec<_>>(),
            "candidates": candidates.collect::<Vec<_>>(),
        })
    }
}

fn values_to_json(values: &[(String, Number)]) -> serde_json::Value {
    let number = |value: Number| match value {
        Number::Integer(value) => json!(value),
        Number::Boolean(value) => json!(value),
        _ => json!(value.to_f64()),
    };
    (values.iter().map(|(name, value)| (name, number(*value)))).collect()
}
