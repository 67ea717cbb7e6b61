//! A search's progress and results, as text, as JSON and for the page.

use crate::terminal;
use halmark_graph::manifest::{Number, Settings};
use halmark_html::{Candidate, TunedKernel};
use halmark_tune::{KernelReport, Progress, Timed, label};
use serde_json::json;

/// The most ranks and rejections that a table lists. JSON has all of them.
const MAX_ROWS: usize = 12;

pub(super) fn describe(progress: &Progress<'_>) -> String {
    let best = (progress.best_ns).map_or_else(String::new, |it| format!(", best {}", time(it)));
    let next = progress
        .values
        .map_or("retiming the finalists".into(), label);
    format!(
        "{}: {}/{}{best}: {next}",
        progress.kernel, progress.tried, progress.planned
    )
}

fn time(nanoseconds: f64) -> String {
    match nanoseconds {
        ..1e3 => format!("{nanoseconds:.0} ns"),
        ..1e6 => format!("{:.2} us", nanoseconds / 1e3),
        _ => format!("{:.2} ms", nanoseconds / 1e6),
    }
}

fn speedup(kernel: &KernelReport, candidate: &Timed) -> Option<f64> {
    Some(kernel.default_median_ns()? / candidate.median_ns)
}

fn name(kernel: &KernelReport, settings: &Settings) -> String {
    match settings.label().as_str() {
        "" => kernel.name.clone(),
        dims => format!("{}/{dims}", kernel.name),
    }
}

/// The selected values with their gain, and what became of the candidates.
fn summary(kernel: &KernelReport) -> [String; 2] {
    let gain = match speedup(kernel, &kernel.selected) {
        _ if kernel.selected.is_default => "the default".into(),
        Some(speedup) => format!("{speedup:.2}x as fast as the default"),
        None => "the default is rejected".into(),
    };
    let counts = format!(
        "{} candidates: {} measured, {} cached, {} rejected",
        kernel.space,
        kernel.measured(),
        kernel.cached(),
        kernel.rejected.len(),
    );
    [
        format!("{}, {gain}", label(&kernel.selected.values)),
        counts,
    ]
}

pub(super) fn to_section(
    kernel: &KernelReport,
    settings: &Settings,
    notes: Vec<String>,
) -> TunedKernel {
    let candidates = kernel.ranking().enumerate().map(|(rank, timed)| {
        let samples = timed.samples as u64;
        let mut candidate = Candidate::new(label(&timed.values), timed.median_ns, samples);
        candidate.is_selected = rank == 0;
        candidate.is_tied = timed.is_tied;
        candidate.is_default = timed.is_default;
        candidate
    });
    let mut section = TunedKernel::new(name(kernel, settings), candidates.collect());
    let [selected, counts] = summary(kernel);
    section.summary = vec![format!("Selected {selected}."), format!("{counts}.")];
    section.notes = notes;
    section.rejections = (kernel.rejected.iter())
        .map(|it| (label(&it.values), it.reason.trim_end().to_owned()))
        .collect();
    section
}

pub(super) fn to_table(kernel: &KernelReport, settings: &Settings) -> String {
    let name = name(kernel, settings);
    let [selected, counts] = summary(kernel);
    let mut text = terminal::inert(&format!("{name}: selected {selected}\n{counts}\n\n"));
    let mut rows = vec![["Rank", "Values", "Median", "Speed-up", "Samples", ""].map(String::from)];
    let ranking = kernel.ranking().enumerate();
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
            time(candidate.median_ns),
            speedup(kernel, candidate).map_or("-".into(), |it| format!("{it:.2}x")),
            candidate.samples.to_string(),
            notes.join(", "),
        ]);
    }
    text += &terminal::table(&rows);
    for rejected in kernel.rejected.iter().take(MAX_ROWS) {
        let reason = rejected.reason.trim_end().replace('\n', "\n    ");
        text += &terminal::inert(&format!("rejected {}: {reason}\n", label(&rejected.values)));
    }
    let hidden = kernel.ranking().count() - (rows.len() - 1)
        + kernel.rejected.len().saturating_sub(MAX_ROWS);
    if hidden > 0 {
        text += &format!("and {hidden} more, which --format=json lists\n");
    }
    text + "\n"
}

fn values_to_json(values: &[(String, Number)]) -> serde_json::Value {
    let number = |value: Number| match value {
        Number::Integer(value) => json!(value),
        Number::Boolean(value) => json!(value),
        _ => json!(value.to_f64()),
    };
    (values.iter().map(|(name, value)| (name, number(*value)))).collect()
}

pub(super) fn to_json(kernel: &KernelReport, settings: &Settings) -> serde_json::Value {
    let candidates = kernel.ranking().map(|candidate| {
        json!({
            "values": values_to_json(&candidate.values),
            "median_ns": candidate.median_ns,
            "samples": candidate.samples,
            "default": candidate.is_default,
            "cached": candidate.is_cached,
            "tied": candidate.is_tied,
        })
    });
    let rejected = (kernel.rejected.iter())
        .map(|it| json!({ "values": values_to_json(&it.values), "reason": it.reason }));
    json!({
        "name": kernel.name,
        "dims": settings.dims().iter().cloned().collect::<serde_json::Value>(),
        "selected": values_to_json(&kernel.selected.values),
        "median_ns": kernel.selected.median_ns,
        "default_median_ns": kernel.default_median_ns(),
        "speedup": speedup(kernel, &kernel.selected),
        "space": kernel.space,
        "measured": kernel.measured(),
        "cached": kernel.cached(),
        "rejected": rejected.collect::<Vec<_>>(),
        "candidates": candidates.collect::<Vec<_>>(),
    })
}
