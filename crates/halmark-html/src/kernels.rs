//! A benchmark's dispatch functions, ranked as bars.

use askama::Template;
use halmark_report::{Counter, Row, RowKind};

use crate::BenchmarkSection;
use crate::axis::{Axis, Extent};
use crate::number::{count, percent, rate, time};

/// The classes that tie the slowest kernels' bars to their spans on the timeline.
pub(crate) const COLORS: [&str; 6] = ["c0", "c1", "c2", "c3", "c4", "c5"];

/// The kernels that show before the reader unfolds the table.
const UNFOLDED: usize = 10;

#[derive(Template)]
#[template(path = "kernels.html")]
pub(crate) struct Kernels<'a> {
    columns: Vec<&'static str>,
    lines: Vec<Line<'a>>,
    /// The sum of the folded lines, if there are any.
    folded: Option<Line<'a>>,
    unexplained: Line<'a>,
    explanation: &'static str,
}

struct Line<'a> {
    name: &'a str,
    detail: String,
    color: &'static str,
    is_folded: bool,
    bar: Extent,
    cells: Vec<String>,
}

type Column = (&'static str, fn(&Row) -> Option<String>);

/// Those after the time and the share. One that no row fills is left out.
const COLUMNS: [Column; 4] = [
    ("Calls", |row| row.counter(Counter::Calls).map(count)),
    ("Isolated", |row| row.details.isolated_ns.map(time)),
    ("Compute", |row| {
        Some(rate(per_second(row, Counter::FlopsPerSecond)?, "FLOP"))
    }),
    ("Memory", |row| {
        Some(rate(per_second(row, Counter::BytesPerSecond)?, "B"))
    }),
];

impl<'a> Kernels<'a> {
    /// `None` if there are no dispatch rows.
    pub(crate) fn new(
        section: &'a BenchmarkSection,
        real_ns: Option<f64>,
        unexplained_ns: Option<f64>,
    ) -> Option<Self> {
        let is_dispatch = |row: &&Row| row.kind == RowKind::Dispatch;
        let mut rows: Vec<_> = section.rows.iter().filter(is_dispatch).collect();
        if rows.is_empty() {
            return None;
        }
        let key = |row: &Row| Some(row.real_time_ns).filter(|it| it.is_finite());
        rows.sort_by(|a, b| key(b).unwrap_or(-1.0).total_cmp(&key(a).unwrap_or(-1.0)));
        // Folding a few lines would save nothing.
        let shown = if rows.len() > UNFOLDED + 2 {
            UNFOLDED
        } else {
            rows.len()
        };
        let kernels_ns: f64 = rows.iter().map(|row| row.real_time_ns).sum();
        let folded_ns: f64 = rows[shown..].iter().map(|row| row.real_time_ns).sum();

        let is_exceeded = unexplained_ns.is_some_and(|it| it < 0.0);
        let unexplained_ns = unexplained_ns.filter(|it| it.is_finite() && !is_exceeded);
        let times = rows.iter().map(|row| row.real_time_ns);
        let axis = Axis::from_zero(times.chain([folded_ns]).chain(unexplained_ns));
        let columns: Vec<_> = (COLUMNS.iter())
            .filter(|(_, cell)| rows.iter().any(|row| cell(row).is_some()))
            .collect();
        let line = |name, color, time_ns: f64, row: Option<&Row>| {
            let share = percent(time_ns / kernels_ns);
            let cells = (columns.iter()).map(|(_, cell)| row.and_then(cell).unwrap_or_default());
            Line {
                name,
                detail: row.map(detail).unwrap_or_default(),
                color,
                is_folded: false,
                bar: axis.bar(time_ns),
                cells: [time(time_ns), share].into_iter().chain(cells).collect(),
            }
        };
        let lines = rows.iter().enumerate().map(|(rank, &row)| {
            let name = function_name(&section.name, &row.name);
            let color = COLORS.get(rank).copied().unwrap_or("rest");
            Line {
                is_folded: rank >= shown,
                ..line(name, color, row.real_time_ns, Some(row))
            }
        });
        let mut unexplained = line("", "gap", unexplained_ns.unwrap_or(f64::NAN), None);
        // The gap has no share, since that column divides up only the kernels' time.
        unexplained.cells[1].clear();
        if let Some((part, total)) = unexplained_ns.zip(real_ns) {
            unexplained.detail = format!("{} of the total", percent(part / total));
        }
        let names = columns.iter().map(|column| column.0);
        Some(Kernels {
            columns: ["Time", "Share"].into_iter().chain(names).collect(),
            lines: lines.collect(),
            folded: (shown < rows.len()).then(|| Line {
                detail: format!("{} more kernels", rows.len() - shown),
                ..line("", "rest", folded_ns, None)
            }),
            unexplained,
            explanation: match unexplained_ns {
                None if is_exceeded => {
                    "is unknown: the kernels add up to more than the total, as when they are timed in another pass."
                }
                None => {
                    "is unknown: these kernels' times cannot be added up, as when they overlap."
                }
                Some(_) => "is the total less all kernels: the runtime, transfers and waiting.",
            },
        })
    }

    pub(crate) fn color_of(&self, name: &str) -> &'static str {
        let mut colored = self.lines.iter().take(COLORS.len());
        (colored.find(|line| line.name == name)).map_or("rest", |line| line.color)
    }
}

fn per_second(row: &Row, counter: Counter) -> Option<f64> {
    row.counter(counter)
        .or(row.details.rates.get(&counter).copied())
}

fn detail(row: &Row) -> String {
    let source = row.details.source.as_ref().map(ToString::to_string);
    let is_too_short = row.details.below_clock_resolution == Some(true);
    let doubt = is_too_short.then(|| "too short for the clock".to_owned());
    Vec::from_iter(source.into_iter().chain(doubt)).join(" · ")
}

/// A dispatch row's name, less the leading parts that it shares with its benchmark's.
fn function_name<'a>(benchmark: &str, row: &'a str) -> &'a str {
    let mut rest = row;
    for part in benchmark.split('/') {
        match rest.split_once('/') {
            Some((head, tail)) if head == part => rest = tail,
            _ => break,
        }
    }
    rest
}
