//! The page of a tuning.

use std::io::{self, Write};

use askama::Template;
use halmark_report::Context;

use crate::axis::{Axis, Extent};
use crate::number::{percent, speedup, time};
use crate::setup::Setup;
use crate::{Candidate, TunedKernel, page};

/// Writes each kernel's candidates as bars, and its rejections with their reasons.
pub fn write_tuning(
    out: &mut dyn Write,
    context: &Context,
    kernels: &[TunedKernel],
) -> io::Result<()> {
    let page = Page {
        title: "Tuning",
        setup: Setup::new(context),
        kernels: kernels
            .iter()
            .map(|it| (it, [true, false].map(|ranked| lines(it, ranked))))
            .collect(),
    };
    page::write(out, &page)
}

#[derive(Template)]
#[template(path = "tuning.html")]
struct Page<'a> {
    title: &'a str,
    setup: Setup,
    kernels: Vec<(&'a TunedKernel, [Vec<Line<'a>>; 2])>,
}

struct Line<'a> {
    candidate: &'a Candidate,
    color: &'static str,
    bar: Extent,
    median: String,
    spread: String,
    speedup: String,
}

fn lines(kernel: &TunedKernel, is_ranked: bool) -> Vec<Line<'_>> {
    let candidates = Vec::from_iter(
        kernel
            .candidates
            .iter()
            .filter(|it| it.is_ranked == is_ranked),
    );
    let axis = Axis::from_zero(candidates.iter().map(|it| it.median_ns));
    let default = candidates.iter().find(|it| it.is_default);
    let default_ns = default.map_or(f64::NAN, |it| it.median_ns);
    let lines = candidates.iter().map(|&candidate| Line {
        candidate,
        color: match (candidate.is_selected, candidate.is_default) {
            (true, _) => "c2",
            (false, true) => "c1",
            (false, false) => "rest",
        },
        bar: axis.bar(candidate.median_ns),
        median: time(candidate.median_ns),
        spread: (candidate.spread_ns).map_or_else(String::new, |it| {
            format!("±{}", percent(it / candidate.median_ns))
        }),
        speedup: speedup(default_ns / candidate.median_ns),
    });
    lines.collect()
}
