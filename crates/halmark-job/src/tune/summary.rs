//! A tuned model, for a terminal, for JSON and for a page.

use halmark_explain::Cost;
use halmark_html::{ComparedRow, Comparison};
use halmark_optimize::{Optimized, Step};
use halmark_text::{Width, cut, duration, inert, short_name, three_digits};
use serde_json::{Value, json};
use std::path::PathBuf;

const ROWS: usize = 8;
/// Whole builds that are closer than this tie.
const THRESHOLD: f64 = 0.02;

/// What tuning made of a model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TunedModel {
    /// The search's result.
    pub optimized: Optimized,
    pub(super) model: String,
    pub(super) output_module: Option<PathBuf>,
    /// The plain build and the tuned one, unless an interrupt left no time for them.
    pub(super) points: Option<(Costs, Costs)>,
}

/// What a summary needs of an explanation, which may have been made on another machine.
#[derive(Clone, Debug)]
pub(super) struct Costs {
    pub(super) kernels: Vec<Cost>,
    layers: Vec<Cost>,
}

impl Costs {
    pub(super) fn read(explanation: &Value) -> Self {
        let text = |value: &Value| value.as_str().map(String::from);
        let cost = |row: &Value| {
            let mut cost = Cost::default();
            [cost.name, cost.op] = ["name", "op"].map(|it| text(&row[it]).unwrap_or_default());
            cost.time_ns = row["time_ns"].as_f64();
            cost.roof_ns = cost
                .time_ns
                .zip(row["roof_fraction"].as_f64())
                .map(|(ns, share)| ns * share);
            cost
        };
        let [kernels, layers] = ["kernels", "layers"].map(|it| {
            explanation[it]
                .as_array()
                .into_iter()
                .flatten()
                .map(cost)
                .collect()
        });
        Self { kernels, layers }
    }
}

impl TunedModel {
    /// Each layer before and after, by the time that it gained or lost.
    fn layers(&self) -> Vec<(&Cost, &Cost)> {
        let pairs = self
            .points
            .iter()
            .flat_map(|(old, new)| old.layers.iter().zip(&new.layers));
        let mut pairs =
            Vec::from_iter(pairs.filter(|(old, new)| {
                old.name == new.name && old.time_ns.or(new.time_ns).is_some()
            }));
        let change = |(old, new): &(&Cost, &Cost)| {
            (old.time_ns.unwrap_or(0.0) - new.time_ns.unwrap_or(0.0)).abs()
        };
        pairs.sort_by(|a, b| change(b).total_cmp(&change(a)));
        pairs
    }

    /// The layers to show. If the plain build was kept, any difference between the runs is noise.
    fn compared_layers(&self) -> impl Iterator<Item = (&Cost, &Cost)> {
        let is_changed = self.optimized.changes.is_some();
        self.layers().into_iter().filter(move |_| is_changed)
    }

    /// The tuned build's kernels, by the time that reaching their roofs would save.
    fn remaining(&self) -> impl Iterator<Item = &Cost> {
        let kernels = self.points.iter().flat_map(|(_, new)| &new.kernels);
        kernels.filter(|it| it.saving_ns().is_some())
    }

    fn headline(&self) -> Vec<String> {
        let it = &self.optimized;
        let (measured, cached, rejected) = (it.measured, it.cached, it.rejected.len());
        let [plain, tuned] = [it.baseline_ns, it.tuned_ns].map(duration);
        let mut lines = vec![match &it.changes {
            Some(_) => format!(
                "{}: {plain} plain, {tuned} tuned, {} as fast.",
                self.model,
                times(it.baseline_ns / it.tuned_ns)
            ),
            None if !it.is_finished && measured + cached + rejected == 0 => format!(
                "{}: {plain}, but the search ended before it tried another build; give it a larger --budget.",
                self.model
            ),
            None => format!(
                "{}: {plain}, and nothing that was tried is faster than the plain build.",
                self.model
            ),
        }];
        lines.extend(
            it.changes
                .iter()
                .map(|changes| format!("Build: {changes}.")),
        );
        lines.extend(it.changes.iter().map(|_| match it.error {
            0.0 => "Its outputs equal the plain build's.".into(),
            // Complex numbers have no such figure.
            f64::MAX => "Its outputs are within the tolerance of the plain build's.".into(),
            error => format!(
                "Its outputs differ from the plain build's by at most {error:.1e} of the largest."
            ),
        }));
        let more = if it.is_finished {
            ""
        } else {
            " Another run goes on from here."
        };
        lines.push(format!(
            "Candidates: {measured} measured, {cached} cached, {rejected} rejected.{more}"
        ));
        let files = self.output_module.iter().zip(&it.recipe);
        lines.extend(files.map(|(module, recipe)| {
            format!(
                "Wrote {}, and {} to rebuild it.",
                module.display(),
                recipe.display()
            )
        }));
        lines
    }

    /// The summary for a terminal.
    pub fn to_console(&self, width: Width) -> String {
        let time = |ns: Option<f64>| ns.map(duration).unwrap_or_default();
        let steps = self.optimized.steps.iter().map(|it| {
            [
                it.name.clone(),
                duration(it.time_ns),
                times(it.rival_ns / it.time_ns),
                verdict(it).into(),
            ]
        });
        let layers = self.compared_layers().take(ROWS).map(|(old, new)| {
            let gain = old
                .time_ns
                .zip(new.time_ns)
                .map(|(old, new)| times(old / new));
            [
                old.name.clone(),
                cut(&old.op, 18),
                time(old.time_ns),
                time(new.time_ns),
                gain.unwrap_or_default(),
            ]
        });
        let remaining = self.remaining().take(ROWS / 2).map(|it| {
            let share = it.roof_fraction().map(|it| format!("{:.0}%", 100.0 * it));
            [
                short_name(&it.name),
                time(it.time_ns),
                share.unwrap_or_default(),
                time(it.saving_ns()),
            ]
        });
        let rejected = self
            .optimized
            .rejected
            .iter()
            .take(ROWS / 2)
            .map(|(candidate, reason)| {
                let reason =
                    String::from_iter(inert(reason).chars().take(width.0.saturating_sub(2)));
                format!(
                    "Rejected {}\n  {reason}\n",
                    cut(&inert(candidate), width.0.saturating_sub(9))
                )
            });
        let sections = [
            String::from_iter(self.headline().iter().map(|it| width.paragraph("", it))),
            section(
                ["Build", "Time", "Over the best before", ""],
                steps,
                &[1, 2],
                width,
            ),
            section(
                ["Layer", "Operator", "Before", "After", "Speed-up"],
                layers,
                &[2, 3, 4],
                width,
            ),
            section(
                ["Furthest below its roof", "Time", "Of roof", "Could save"],
                remaining,
                &[1, 2, 3],
                width,
            ),
            rejected.collect(),
        ];
        Vec::from_iter(sections.into_iter().filter(|it| !it.is_empty())).join("\n")
    }

    pub(crate) fn to_json(&self) -> Value {
        let it = &self.optimized;
        let rejected = it
            .rejected
            .iter()
            .map(|(candidate, reason)| json!({ "candidate": candidate, "reason": reason }));
        let steps = it.steps.iter().map(|it| json!({ "name": it.name, "time_ns": it.time_ns, "rival_ns": it.rival_ns, "kept": it.is_kept }));
        let layers = self.layers().into_iter().map(|(old, new)| {
            json!({ "name": old.name, "op": old.op, "baseline_ns": old.time_ns, "tuned_ns": new.time_ns, "roof_fraction": new.roof_fraction() })
        });
        json!({ "model": {
            "baseline_ns": it.baseline_ns,
            "tuned_ns": it.tuned_ns,
            "flags": it.flags,
            "measured": it.measured,
            "cached": it.cached,
            "rejected": Vec::from_iter(rejected),
            "changes": it.changes,
            "error": it.error,
            "finished": it.is_finished,
            "disturbed": it.is_disturbed,
            "recipe": it.recipe.as_ref().map(|it| it.to_string_lossy()),
            "steps": Vec::from_iter(steps),
            "layers": Vec::from_iter(layers),
        }})
    }

    pub(super) fn to_page(&self) -> Comparison {
        let it = &self.optimized;
        let changes = it.changes.as_deref().unwrap_or("plain");
        let mut page = Comparison::new(
            format!("{}, plain", self.model),
            format!("{}, {changes}", self.model),
            THRESHOLD,
        );
        page.summary = self.headline();
        page.summary.extend(
            it.rejected
                .iter()
                .take(ROWS)
                .map(|(candidate, reason)| format!("Rejected {candidate}: {reason}")),
        );
        let mut add = |name: String, words: String, old: Option<f64>, new: Option<f64>| {
            let mut row = ComparedRow::new(name, words);
            (row.baseline_ns, row.candidate_ns) = (old, new);
            row.ratio = new.zip(old).map(|(new, old)| new / old);
            page.rows.push(row);
        };
        let words = if it.changes.is_some() {
            "faster"
        } else {
            "same"
        };
        add(
            "The whole call".into(),
            words.into(),
            Some(it.baseline_ns),
            Some(it.tuned_ns),
        );
        for step in &it.steps {
            add(
                format!("Step: {}", step.name),
                verdict(step).into(),
                Some(step.rival_ns),
                Some(step.time_ns),
            );
        }
        for (old, new) in self.compared_layers() {
            let left = new.roof_fraction().zip(new.saving_ns());
            let left = left.map(|(share, ns)| {
                format!(
                    "{:.0}% of its roof, which would save {}",
                    100.0 * share,
                    duration(ns)
                )
            });
            add(
                format!("{} ({})", old.name, old.op),
                left.unwrap_or_default(),
                old.time_ns,
                new.time_ns,
            );
        }
        page
    }
}

fn verdict(step: &Step) -> &'static str {
    if step.is_kept { "kept" } else { "" }
}

fn times(ratio: f64) -> String {
    format!("{}x", three_digits(ratio))
}

fn section<const N: usize>(
    header: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
    numeric: &[usize],
    width: Width,
) -> String {
    let rows = Vec::from_iter([header.map(String::from)].into_iter().chain(rows));
    if rows.len() > 1 {
        width.table(&rows, numeric, &[])
    } else {
        String::new()
    }
}
