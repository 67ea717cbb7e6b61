//! A comparison as text for a terminal, a pull request or a script.

use crate::{Comparison, Outputs, Row, Unmatched, Verdict};
use halmark_text::{Width, duration, inert, inert_json, markdown_table, short_name};
use serde_json::{Value, json};

/// An interval whose ends are further apart than this factor comes from too few rounds to show.
const WIDEST_SHOWN: f64 = 1000.0;

const HEADER: [&str; 6] = [
    "Name",
    "Baseline",
    "Candidate",
    "Ratio",
    "Interval",
    "Verdict",
];
const NUMERIC_COLUMNS: [usize; 4] = [1, 2, 3, 4];
/// The most kernels that the summary names. JSON has all of them.
const MAX_CAUSES: usize = 5;

/// Makes a user's text safe in some format.
type Quote = fn(&str) -> String;

impl Comparison {
    /// The findings as plain sentences, with names as they are.
    pub fn summary(&self) -> Vec<String> {
        self.sentences(str::to_owned)
    }

    /// A table and the summary, for a terminal.
    pub fn to_console(&self) -> String {
        self.to_console_within(Width::ANY)
    }

    /// The same with short names, in lines that fit `width`.
    pub fn to_console_within(&self, width: Width) -> String {
        let name: Quote = if width == Width::ANY {
            str::to_owned
        } else {
            short_name
        };
        let table = width.table(&self.cells(name), &NUMERIC_COLUMNS, &[]);
        let sentences = self
            .summary()
            .into_iter()
            .map(|it| width.paragraph("", &it));
        format!("{table}\n{}", String::from_iter(sentences))
    }

    /// The summary and a table, in GitHub's Markdown.
    pub fn to_markdown(&self) -> String {
        // A table takes `\|` for a bar even in code, and a paragraph does not.
        let rows = self.cells(|name| code(name).replace('|', "\\|"));
        let table = markdown_table(&rows, &NUMERIC_COLUMNS);
        format!("{}\n\n{table}", self.sentences(code).join("\n\n"))
    }

    /// A JSON document. A row without an interval gets the widest one, so that both ends are
    /// always numbers.
    pub fn to_json(&self) -> String {
        let row = |row: &Row| {
            let layer = row.layer.as_ref();
            json!({
                "name": row.name,
                "ratio": row.ratio,
                "interval": row.interval.unwrap_or([0.0, f64::MAX]),
                "verdict": row.verdict.as_str(),
                "kind": match layer {
                    Some(_) => "layer",
                    None if row.is_kernel => "kernel",
                    None => "end_to_end",
                },
                "baseline_name": row.baseline_name,
                "baseline_ns": row.baseline_ns,
                "candidate_ns": row.candidate_ns(),
                "layers": layer.map(|it| &it.layers),
                "op": layer.map(|it| &it.op),
                "baseline_kernels": layer.map(|it| &it.kernels[0]),
                "candidate_kernels": layer.map(|it| &it.kernels[1]),
            })
        };
        let unmatched = |list: &[Unmatched]| {
            Value::from_iter(
                list.iter()
                    .map(|it| json!({"name": it.name, "time_ns": it.time_ns})),
            )
        };
        let sides = |[old, new]: [f64; 2]| json!({"baseline_ns": old, "candidate_ns": new});
        let cause = |(name, change)| json!({"name": name, "change_ns": change});
        let document = json!({
            "rows": Value::from_iter(self.rows.iter().map(row)),
            "new": unmatched(&self.added),
            "removed": unmatched(&self.removed),
            "causes": Value::from_iter(self.causes().into_iter().map(cause)),
            "outputs_differ": match self.outputs {
                Outputs::NotCompared => None,
                Outputs::Same => Some(false),
                Outputs::Different(_) => Some(true),
            },
            "p50": self.p50_ns.map(sides),
            "p99": self.p99_ns.map(sides),
            "disturbed": self.lost_share.is_some(),
            "regression": self.is_regression(),
            "threshold": self.threshold,
            "rounds": self.rounds,
            "summary": self.summary(),
        });
        inert_json(&format!("{document:#}\n"))
    }

    /// The table, with its header.
    fn cells(&self, quote: Quote) -> Vec<[String; 6]> {
        let none = || "-".to_owned();
        let matched = self.rows.iter().map(|row| {
            let interval = row
                .interval
                .filter(|[low, high]| *high <= low * WIDEST_SHOWN)
                .map(|[low, high]| format!("{} to {}", ratio(low), ratio(high)));
            [
                quote(&row.label()),
                duration(row.baseline_ns),
                duration(row.candidate_ns()),
                ratio(row.ratio),
                interval.unwrap_or_else(none),
                row.verdict.as_str().into(),
            ]
        });
        let added = (self.added.iter()).map(|it| {
            [
                quote(&it.name),
                none(),
                duration(it.time_ns),
                none(),
                none(),
                "new".into(),
            ]
        });
        let removed = (self.removed.iter()).map(|it| {
            [
                quote(&it.name),
                duration(it.time_ns),
                none(),
                none(),
                none(),
                "removed".into(),
            ]
        });
        let header = [HEADER.map(String::from)].into_iter();
        header.chain(matched).chain(added).chain(removed).collect()
    }

    fn sentences(&self, quote: Quote) -> Vec<String> {
        let threshold = (self.threshold * 1e8).round() / 1e6;
        let verdict = |row: &Row| {
            let (name, percent) = (quote(&row.name), (row.ratio - 1.0).abs() * 100.0);
            match row.verdict {
                Verdict::Slower => format!("Slower: {name} takes {percent:.1}% more time."),
                Verdict::Faster => format!("Faster: {name} takes {percent:.1}% less time."),
                Verdict::Same => format!("Same: {name} changed by no more than {threshold}%."),
                Verdict::Unclear => format!(
                    "Unclear: {name} may or may not have changed by more than {threshold}%."
                ),
            }
        };
        let mut sentences = Vec::from_iter(self.end_to_end().map(verdict));
        let causes = self.causes();
        if !causes.is_empty() {
            let mut named =
                Vec::from_iter(causes.iter().take(MAX_CAUSES).map(|&(name, change)| {
                    let sign = if change < 0.0 { '-' } else { '+' };
                    format!("{} ({sign}{})", quote(name), duration(change.abs()))
                }));
            if causes.len() > MAX_CAUSES {
                named.push(format!("and {} more", causes.len() - MAX_CAUSES));
            }
            sentences.push(format!("The change is in {}.", named.join(", ")));
        }
        let percentile = |(name, times): (&str, Option<[f64; 2]>)| {
            times.map(|[old, new]| format!("{name} from {} to {}", duration(old), duration(new)))
        };
        let percentiles = [("p50", self.p50_ns), ("p99", self.p99_ns)].map(percentile);
        if let percentiles @ [_, ..] = &Vec::from_iter(percentiles.into_iter().flatten())[..] {
            sentences.push(format!("Single calls: {}.", percentiles.join(", ")));
        }
        sentences.extend(self.other_story().map(|it| format!("{it}.")));
        sentences.extend(self.lost_share.map(|it| {
            format!("The machine stayed busy, and other work took {:.0}% of the time; the intervals allow for that.", 100.0 * it)
        }));
        match &self.outputs {
            Outputs::NotCompared => {}
            Outputs::Same => sentences.push("The outputs agree.".into()),
            Outputs::Different(how) => {
                sentences.push(format!("The outputs differ: {}", quote(how)))
            }
        }
        let is_plain = |it: char| it.is_ascii_alphanumeric() || " ,;-=_".contains(it);
        sentences.extend(
            self.notes
                .iter()
                .map(|note| match note.chars().all(is_plain) {
                    true => format!("{note}."),
                    false => quote(note),
                }),
        );
        sentences
    }
}

fn ratio(value: f64) -> String {
    if value < 1e4 {
        format!("{value:.3}")
    } else {
        format!("{value:.1e}")
    }
}

/// A code span, in which Markdown makes no link, mention or markup.
fn code(text: &str) -> String {
    let text = inert(text);
    match text.split(|it| it != '`').map(str::len).max() {
        Some(longest @ 1..) => format!("{0} {text} {0}", "`".repeat(longest + 1)),
        _ if text.is_empty() => text,
        _ => format!("`{text}`"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text_in_every_format() {
        let name = "a|`<b>\n\u{202e}";
        let mut comparison = Comparison::new(0.02);
        comparison
            .rows
            .push(Row::new([name; 2], false, 1500.0, 2.0));
        let row =
            r"| `` a\|`<b>\n\u{202e} `` |  1.50 us |   3.00 us | 2.000 |        - | unclear |";
        assert_eq!(comparison.to_markdown().lines().last(), Some(row));
        assert!(comparison.to_console().contains(r"a|`<b>\n\u{202e}  "));
        let json = comparison.to_json();
        assert!(!json.contains('\u{202e}'));
        let json: Value = serde_json::from_str(&json).unwrap();
        assert_eq!(json["rows"][0]["name"], name);
    }
}
