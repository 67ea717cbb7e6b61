//! The table for a terminal of a known width: short names, and a column for each figure.

use std::collections::BTreeSet;

use halmark_text::{Width, duration, inert, inert_lines, short_name, three_digits};

use super::{Console, GREEN, RED, RESET};
use crate::number::{console_time, percentage};
use crate::{Counter, Row};

/// Each counter's title, in the order of the columns.
const TITLES: [(Counter, &str); 6] = [
    (Counter::Percent, "Share"),
    (Counter::Calls, "Calls"),
    (Counter::IsolatedRatio, "Alone"),
    (Counter::FlopsPerSecond, "FLOP/s"),
    (Counter::BytesPerSecond, "B/s"),
    (Counter::ItemsPerSecond, "Items/s"),
];
/// The columns that go if there is no room, in this order.
const OPTIONAL: [&str; 5] = ["Items/s", "Source", "Iterations", "CPU", "B/s"];
/// These keep the benchmarks of a sweep under one header.
const TIME_WIDTH: usize = 9;

impl Console {
    /// The rows of one benchmark, under a header unless the last one still holds.
    pub(super) fn fitted(&mut self, rows: &[Row], width: Width) -> String {
        let (timed, failed): (Vec<&Row>, Vec<&Row>) =
            rows.iter().partition(|it| it.error_message().is_none());
        let has = |counter| {
            timed
                .iter()
                .any(|it| it.all_counters().contains_key(&counter))
        };
        let counters = Vec::from_iter(TITLES.into_iter().filter(|it| has(it.0)));
        let events = BTreeSet::from_iter(timed.iter().flat_map(|it| it.details.events.keys()));
        let has_sources = timed.iter().any(|it| it.details.source.is_some());

        let mut header = vec![
            "Benchmark".into(),
            format!("{:>TIME_WIDTH$}", "Time"),
            format!("{:>TIME_WIDTH$}", "CPU"),
            "Iterations".into(),
        ];
        header.extend(
            counters
                .iter()
                .map(|it| it.1.into())
                .chain(events.iter().map(|it| it.to_string())),
        );
        let numeric = Vec::from_iter(1..header.len());
        header.extend(has_sources.then(|| "Source".into()));
        let optional = Vec::from_iter(
            OPTIONAL
                .iter()
                .filter_map(|title| header.iter().position(|it| it.trim() == *title)),
        );

        let stem = short_name(&rows[0].run_name) + "/";
        let cells = |row: &&Row| {
            let (figures, unit) = (row.all_counters(), row.time_unit);
            let shown = |value: Option<&f64>, text: &dyn Fn(f64) -> String| match value {
                Some(&value) if row.holds_fractions() => percentage(value) + "%",
                value => value.map_or(String::new(), |&it| text(it)),
            };
            let time = |ns: f64| match self.options.readable_units {
                true => duration(ns),
                false => format!(
                    "{} {}",
                    console_time(ns / unit.nanoseconds()).trim(),
                    unit.as_str()
                ),
            };
            let mut cells = vec![
                label(row, &stem),
                shown(Some(&row.real_time_ns), &time),
                shown(Some(&row.cpu_time_ns), &time),
                row.iterations.to_string(),
            ];
            cells.extend(
                counters
                    .iter()
                    .map(|(counter, _)| shown(figures.get(counter), &|it| figure(*counter, it))),
            );
            cells.extend(
                events
                    .iter()
                    .map(|it| shown(row.details.events.get(*it), &amount)),
            );
            cells.extend(has_sources.then(|| {
                row.details
                    .source
                    .as_ref()
                    .map_or(String::new(), ToString::to_string)
            }));
            cells
        };
        let table = width.table(
            &Vec::from_iter([header].into_iter().chain(timed.iter().map(cells))),
            &numeric,
            &optional,
        );
        let (titles, lines) = table.split_once('\n').unwrap_or_default();
        let paint = |color: &str, text: &str| {
            if self.options.color {
                format!("{color}{text}{RESET}\n")
            } else {
                format!("{text}\n")
            }
        };
        let mut text = String::new();
        if !timed.is_empty() && self.last_titles != titles {
            text += if self.last_titles.is_empty() {
                ""
            } else {
                "\n"
            };
            text += &format!("{titles}\n{}\n", "-".repeat(titles.chars().count()));
            self.last_titles = titles.into();
        }
        text.extend(lines.lines().map(|it| {
            if it.starts_with(' ') {
                format!("{it}\n")
            } else {
                paint(GREEN, it)
            }
        }));
        for row in failed {
            let message = inert_lines(row.error_message().unwrap_or_default(), "\n    ");
            text += &paint(
                RED,
                &format!(
                    "{} ERROR OCCURRED: '{message}'",
                    inert(&short_name(&row.name))
                ),
            );
        }
        text
    }
}

/// A kernel stands indented under its benchmark.
fn label(row: &Row, stem: &str) -> String {
    match row.name.strip_prefix(stem) {
        Some(kernel) if row.counters.contains_key(&Counter::Calls) => {
            format!("  {}", short_name(kernel))
        }
        _ => short_name(&row.name),
    }
}

fn figure(counter: Counter, value: f64) -> String {
    match counter {
        Counter::Percent => format!("{value:.1}%"),
        Counter::IsolatedRatio => format!("{value:.2}x"),
        Counter::Calls => ((value * 100.0).round() / 100.0).to_string(),
        _ => amount(value),
    }
}

/// Three digits, with an SI prefix from a thousand on.
fn amount(value: f64) -> String {
    let prefixes = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
    let (scale, prefix) = prefixes
        .into_iter()
        .find(|it| value >= it.0)
        .unwrap_or((1.0, ""));
    three_digits(value / scale) + prefix
}
