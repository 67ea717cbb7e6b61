//! A search's progress and results, as text, as JSON and for the page.

use halmark_html::Candidate;
use halmark_manifest::{Number, Settings};
use halmark_text::{duration, inert, inert_lines, table};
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

impl TunedKernel {
    fn speedup(&self, candidate: &Timed) -> Option<f64> {
        Some(self.report.default_median_ns()? / candidate.median_ns)
    }

    fn name(&self) -> String {
        match self.settings.label().as_str() {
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
        let candidates = self.report.ranking().enumerate().map(|(rank, timed)| {
            let samples = timed.samples as u64;
            let mut candidate = Candidate::new(label(&timed.values), timed.median_ns, samples);
            candidate.is_selected = rank == 0;
            candidate.is_tied = timed.is_tied;
            candidate.is_default = timed.is_default;
            candidate
        });
        let mut section = halmark_html::TunedKernel::new(self.name(), candidates.collect());
        let [selected, counts] = self.summary();
        section.summary = vec![format!("Selected {selected}."), format!("{counts}.")];
        section.notes = notes;
        section.rejections = (self.report.rejected.iter())
            .map(|it| (label(&it.values), it.reason.trim_end().to_owned()))
            .collect();
        section
    }

    /// The best candidates and the rejections, for a terminal.
    pub fn to_console(&self) -> String {
        let [selected, counts] = self.summary();
        let mut text = format!(
            "{}: selected {}\n{counts}\n\n",
            inert(&self.name()),
            inert(&selected)
        );
        let mut rows =
            vec![["Rank", "Values", "Median", "Speed-up", "Samples", ""].map(String::from)];
        let ranking = self.report.ranking().enumerate();
        for (rank, candidate) in ranking.filter(|(rank, it)| *rank < MAX_ROWS || it.is_default) {
            let notes = [
                (rank == 0, "selected"),
                (candidate.is_tied, "tie"),
                (candidate.is_default, "default"),
            ];
            let notes: Vec<_> = notes.iter().filter(|it| it.0).map(|it| it.1).collect();
            rows.push([
                (rank + 1).to_string(),
                label(&candidate.values),
                duration(candidate.median_ns),
                self.speedup(candidate)
                    .map_or("-".into(), |it| format!("{it:.2}x")),
                candidate.samples.to_string(),
                notes.join(", "),
            ]);
        }
        text += &table(&rows, &[]);
        for rejected in self.report.rejected.iter().take(MAX_ROWS) {
            let reason = inert_lines(rejected.reason.trim_end(), "\n    ");
            text += &format!("rejected {}: {reason}\n", inert(&label(&rejected.values)));
        }
        let hidden = self.report.ranking().count() - (rows.len() - 1)
            + self.report.rejected.len().saturating_sub(MAX_ROWS);
        if hidden > 0 {
            text += &format!("and {hidden} more, which --format=json lists\n");
        }
        text + "\n"
    }

    pub(crate) fn to_json(&self) -> serde_json::Value {
        let candidates = self.report.ranking().map(|candidate| {
            json!({
                "values": values_to_json(&candidate.values),
                "median_ns": candidate.median_ns,
                "samples": candidate.samples,
                "default": candidate.is_default,
                "cached": candidate.is_cached,
                "tied": candidate.is_tied,
            })
        });
        let rejected = (self.report.rejected.iter())
            .map(|it| json!({ "values": values_to_json(&it.values), "reason": it.reason }));
        json!({
            "name": self.report.name,
            "dims": self.settings.dims().iter().cloned().collect::<serde_json::Value>(),
            "selected": values_to_json(&self.report.selected.values),
            "median_ns": self.report.selected.median_ns,
            "default_median_ns": self.report.default_median_ns(),
            "speedup": self.speedup(&self.report.selected),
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
