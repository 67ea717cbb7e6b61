//! The page of an explanation.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use askama::Template;
use halmark_report::Context;

use crate::axis::{Axis, Extent};
use crate::kernels::COLORS;
use crate::number::{percent, rate, time};
use crate::plot::Plot;
use crate::setup::Setup;
use crate::{Explanation, Part, page};

/// The rows that show before the reader unfolds a table.
const UNFOLDED: usize = 12;

/// Writes the advice, time against size, the roofline, and time by kernel, layer and operator type.
pub fn write_explanation(
    out: &mut dyn Write,
    context: &Context,
    explanation: &Explanation,
) -> io::Result<()> {
    let table = |title, parts| Table::new(title, parts, explanation.time_ns);
    let tables = [
        table("Kernel", &explanation.kernels),
        table("Layer", &explanation.layers),
        table("Operator", &explanation.operators),
    ];
    let slope = |(name, it): &(String, f64)| format!("{name} at {}", rate(*it, "B"));
    let page = Page {
        title: "Explanation",
        setup: Setup::new(context),
        explanation,
        sweep: sweep(explanation),
        roofline: roofline(explanation),
        slopes: Vec::from_iter(explanation.bandwidths.iter().map(slope)).join(", "),
        tables: tables
            .into_iter()
            .filter(|it| !it.lines.is_empty())
            .collect(),
    };
    page::write(out, &page)
}

#[derive(Template)]
#[template(path = "explanation.html")]
struct Page<'a> {
    title: &'a str,
    setup: Setup,
    explanation: &'a Explanation,
    sweep: Option<Plot>,
    roofline: Option<Plot>,
    /// The bandwidths in words, since labels on their lines would overlap.
    slopes: String,
    tables: Vec<Table<'a>>,
}

struct Table<'a> {
    title: &'a str,
    lines: Vec<Line<'a>>,
    /// How many lines show before it is unfolded.
    shown: usize,
}

struct Line<'a> {
    part: &'a Part,
    color: &'static str,
    /// Its time, and the part of it that would be left at its roof.
    bars: [Extent; 2],
    cells: [String; 7],
}

impl<'a> Table<'a> {
    fn new(title: &'a str, parts: &'a [Part], call_ns: f64) -> Self {
        let axis = Axis::from_zero(parts.iter().filter_map(|it| it.time_ns));
        let line = |(rank, part): (usize, &'a Part)| {
            let times = part.time_ns.zip(part.roof_ns);
            let cells = [
                part.time_ns.map(time),
                part.time_ns.map(|it| percent(it / call_ns)),
                per_second(part.flops, part).map(|it| rate(it, "FLOP")),
                per_second(part.bytes, part).map(|it| rate(it, "B")),
                times.map(|(own, least)| percent(least / own)),
                part.bound.clone(),
                times.map(|(own, least)| time((own - least).max(0.0))),
            ];
            Line {
                part,
                color: if title == "Kernel" { color(rank) } else { "c0" },
                bars: [part.time_ns, part.roof_ns].map(|it| axis.bar(it.unwrap_or(0.0))),
                cells: cells.map(Option::unwrap_or_default),
            }
        };
        Self {
            title,
            lines: parts.iter().enumerate().map(line).collect(),
            // Folding a few lines would save nothing.
            shown: match parts.len() > UNFOLDED + 2 {
                true => UNFOLDED,
                false => parts.len(),
            },
        }
    }
}

fn color(rank: usize) -> &'static str {
    COLORS.get(rank).copied().unwrap_or("rest")
}

fn per_second(amount: Option<f64>, part: &Part) -> Option<f64> {
    Some(1e9 * amount? / part.time_ns?).filter(|it| it.is_finite() && *it > 0.0)
}

/// `None` without peaks, or without a kernel whose operations and bytes are both known.
fn roofline(explanation: &Explanation) -> Option<Plot> {
    let (arithmetic, bandwidths) = (&explanation.arithmetic, &explanation.bandwidths);
    let highest = |peaks: &[(String, f64)]| peaks.iter().map(|it| it.1).reduce(f64::max);
    let (peak, fastest) = (highest(arithmetic)?, highest(bandwidths)?);
    let placed = explanation.kernels.iter().enumerate();
    let placed = Vec::from_iter(placed.filter_map(|(rank, it)| {
        let speed = per_second(it.flops, it)?;
        Some((rank, it, [speed / per_second(it.bytes, it)?, speed]))
    }));
    placed.first()?;
    let ridges = bandwidths.iter().map(|it| [peak / it.1, peak]);
    let points = placed.iter().map(|it| it.2).chain(ridges);
    // The slopes show even where all kernels are far to their right.
    let points = Vec::from_iter(points.chain([[peak / fastest / 2.0, peak / 10.0]]));
    let titles = ["operations per byte", "speed"];
    let mut plot = Plot::around(&points, titles, |it| whole(&rate(it, "FLOP")))?;
    let [left, right, bottom] = plot.edges();
    for (_, bandwidth) in bandwidths {
        let start = left.max(bottom / bandwidth);
        let ends = [start, peak / bandwidth].map(|it| [it, it * bandwidth]);
        plot.line(ends, "level");
    }
    for (element, ceiling) in arithmetic {
        plot.line([[ceiling / fastest, *ceiling], [right, *ceiling]], "level");
        let label = format!("{element} {}", rate(*ceiling, "FLOP"));
        let side = if *ceiling == peak { "above" } else { "below" };
        plot.label([right, *ceiling], label, side);
    }
    // The first in rank are drawn last, so that none hides them.
    for &(rank, part, at) in placed.iter().rev() {
        let time_ns = part.time_ns.unwrap_or(0.0);
        let radius = 3.0 + 16.0 * (time_ns / explanation.time_ns).clamp(0.0, 1.0).sqrt();
        let title = format!("{}: {}, {}", part.name, time(time_ns), rate(at[1], "FLOP"));
        plot.dot(at, radius, color(rank), title);
    }
    Some(plot)
}

/// Plots the size that has most values, with a line for each combination of the others.
fn sweep(explanation: &Explanation) -> Option<Plot> {
    let sweep = &explanation.sweep;
    let ((names, ..), _) = sweep.split_first().filter(|it| !it.1.is_empty())?;
    let values = |axis| BTreeSet::from_iter(sweep.iter().filter_map(|it| Some(size(it, axis)?.1)));
    let axis = (0..names.len()).max_by_key(|&axis| values(axis).len())?;
    let mut series = BTreeMap::<String, Vec<([f64; 2], bool)>>::new();
    for point in sweep {
        let others = (0..names.len()).filter(|&it| it != axis && values(it).len() > 1);
        let others = others.filter_map(|it| size(point, it));
        let others = Vec::from_iter(others.map(|(name, size)| format!("{name}={size}")));
        let at = [size(point, axis)?.1 as f64, point.1];
        (series.entry(others.join(", ")).or_default()).push((at, point.2));
    }
    let points = Vec::from_iter(series.values().flatten().map(|it| it.0));
    let mut plot = Plot::around(&points, [&names[axis].0, "time"], |it| whole(&time(it)))?;
    let sizes = values(axis);
    if sizes.len() <= UNFOLDED {
        plot.mark(sizes.into_iter().map(|it| it as f64));
    }
    for (index, (others, mut points)) in series.into_iter().enumerate() {
        let color = COLORS[index % COLORS.len()];
        points.sort_by(|left, right| left.0[0].total_cmp(&right.0[0]));
        (points.windows(2)).for_each(|it| plot.line([it[0].0, it[1].0], color));
        for &(at, is_disturbed) in &points {
            let mark = if is_disturbed { " (disturbed)" } else { "" };
            plot.dot(at, 4.0, color, format!("{}: {}{mark}", at[0], time(at[1])));
            plot.label(at, time(at[1]) + mark, "above");
        }
        plot.label(points.last()?.0, others, "below");
    }
    Some(plot)
}

fn size<A, B>(point: &(Vec<(String, u64)>, A, B), axis: usize) -> Option<&(String, u64)> {
    point.0.get(axis)
}

/// A round figure without its zero decimals.
fn whole(figure: &str) -> String {
    figure.replace(".00 ", " ").replace(".0 ", " ")
}
