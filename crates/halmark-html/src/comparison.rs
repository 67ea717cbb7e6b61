//! The page of a comparison.

use std::io::{self, Write};

use askama::Template;

use crate::axis::{Axis, Extent, Tick};
use crate::number::{UNKNOWN, percent, ratio, time};
use crate::setup::Setup;
use crate::{ComparedRow, Comparison, page};

/// The largest ratio on the axis, so that a wild one does not flatten the others.
const MAX_RATIO: f64 = 4.0;

/// Writes each row's ratio and interval around 1, over the band of the threshold.
pub fn write_comparison(out: &mut dyn Write, comparison: &Comparison) -> io::Result<()> {
    let threshold = comparison.threshold.max(0.0);
    let ratios = comparison.rows.iter().filter_map(|row| row.ratio);
    // An interval that is too wide to fit anyway has no say in the scale.
    let bounds = (comparison.rows.iter().filter_map(|row| row.interval))
        .filter(|&[low, high]| low >= 1.0 / MAX_RATIO && high <= MAX_RATIO)
        .flatten();
    let reach = (ratios.chain(bounds).map(|it| it.ln().abs()))
        .filter(|it| it.is_finite())
        .fold((2.0 * threshold).max(0.02), f64::max);
    let reach = (1.1 * reach).min(MAX_RATIO.ln());
    // On a logarithmic axis, half and twice the time lie equally far from 1.
    let axis = Axis::new(-reach, reach);
    let page = Page {
        title: "Comparison",
        comparison,
        setup: comparison.context.as_ref().map(Setup::new),
        threshold: percent(comparison.threshold),
        band: axis.extent((-threshold).ln_1p(), threshold.ln_1p()),
        ticks: [-reach, 0.0, reach].map(|it| axis.tick(it, format!("{:.2}", it.exp()))),
        lines: (comparison.rows.iter().map(|row| Line::new(row, axis))).collect(),
    };
    page::write(out, &page)
}

#[derive(Template)]
#[template(path = "comparison.html")]
struct Page<'a> {
    title: &'a str,
    comparison: &'a Comparison,
    setup: Option<Setup>,
    threshold: String,
    band: Extent,
    ticks: [Tick; 3],
    lines: Vec<Line<'a>>,
}

struct Line<'a> {
    row: &'a ComparedRow,
    color: &'static str,
    cells: [String; 4],
    point: Option<String>,
    whisker: Option<Extent>,
}

impl<'a> Line<'a> {
    fn new(row: &'a ComparedRow, axis: Axis) -> Self {
        let bound = |value: f64| match value == f64::INFINITY {
            true => "∞".to_owned(),
            false => ratio(value),
        };
        let interval = (row.interval).filter(|[low, high]| low <= high);
        let cells = [
            row.baseline_ns.map(time),
            row.candidate_ns.map(time),
            row.ratio.map(ratio),
            interval.map(|[low, high]| format!("{} to {}", bound(low), bound(high))),
        ];
        let place = |ratio: f64| ratio.max(0.0).ln();
        let verdict = row.verdict.to_lowercase();
        let mut colors = ["faster", "slower"].into_iter();
        Line {
            row,
            color: colors.find(|it| verdict.starts_with(it)).unwrap_or("level"),
            cells: cells.map(|cell| cell.unwrap_or_else(|| UNKNOWN.to_owned())),
            point: (row.ratio.filter(|it| it.is_finite())).map(|it| axis.x(place(it))),
            whisker: interval.map(|[low, high]| axis.extent(place(low), place(high))),
        }
    }
}
