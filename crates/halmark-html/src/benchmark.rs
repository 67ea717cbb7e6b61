//! The page of a benchmark run.

use std::io::{self, Write};

use askama::Template;
use halmark_report::{Aggregate, Context, Row, RowKind, Unexplained};

use crate::histogram::Histogram;
use crate::kernels::Kernels;
use crate::number::{counted, percent, time};
use crate::setup::Setup;
use crate::timeline::Lanes;
use crate::{BenchmarkSection, page};

/// Writes each benchmark's time, ranked kernels, timeline and distribution of call times.
///
/// A part for which a section has no data is left out.
pub fn write_benchmark(
    out: &mut dyn Write,
    context: &Context,
    benchmarks: &[BenchmarkSection],
) -> io::Result<()> {
    let page = Page {
        title: match &context.subject.modules[..] {
            [module] => format!("Benchmark of {}", module.path),
            _ => "Benchmark".to_owned(),
        },
        setup: Setup::new(context),
        sections: benchmarks.iter().map(Section::new).collect(),
    };
    page::write(out, &page)
}

#[derive(Template)]
#[template(path = "benchmark.html")]
struct Page<'a> {
    title: String,
    setup: Setup,
    sections: Vec<Section<'a>>,
}

struct Section<'a> {
    name: &'a str,
    errors: Vec<&'a str>,
    notes: &'a [String],
    /// Each a value and what it is.
    figures: Vec<(String, String)>,
    kernels: Option<Kernels<'a>>,
    lanes: Option<Lanes<'a>>,
    histogram: Option<Histogram>,
}

impl<'a> Section<'a> {
    fn new(section: &'a BenchmarkSection) -> Self {
        let rows = &section.rows;
        let overall = overall_rows(rows);
        let real_ns = mean(&overall, |row| Some(row.real_time_ns));
        let mut figures = Vec::new();
        if let Some(real_ns) = real_ns {
            let label = match overall.iter().any(|it| it.details.disturbed == Some(true)) {
                true => "mean per iteration, disturbed by other work",
                false => "mean per iteration",
            };
            figures.push((time(real_ns), label.to_owned()));
        }
        if let Some(cpu_ns) = mean(&overall, |row| Some(row.cpu_time_ns)) {
            figures.push((time(cpu_ns), "CPU time".to_owned()));
        }
        let iterations = repetitions(rows).fold(0, |sum, row| row.iterations.saturating_add(sum));
        if iterations > 0 {
            let repetitions = counted(repetitions(rows).count() as u64, "repetition");
            let noun = if iterations == 1 {
                "iteration"
            } else {
                "iterations"
            };
            figures.push((iterations.to_string(), format!("{noun} in {repetitions}")));
        }
        if let Some(row) = aggregate(rows, Aggregate::Cv) {
            let label = "variation between repetitions".to_owned();
            figures.push((percent(row.real_time_ns), label));
        }
        let unexplained_ns = mean(&overall, |row| match row.details.unexplained {
            Some(Unexplained::Nanoseconds(time)) => Some(time),
            _ => None,
        });
        let kernels = Kernels::new(section, real_ns, unexplained_ns);
        let color = |name: &str| kernels.as_ref().map_or("rest", |it| it.color_of(name));
        Section {
            name: &section.name,
            errors: rows.iter().filter_map(Row::error_message).collect(),
            notes: &section.notes,
            figures,
            lanes: (section.timeline.as_ref()).and_then(|it| Lanes::new(it, color)),
            kernels,
            histogram: Histogram::new(&section.call_times_ns, section.calls_measured),
        }
    }
}

/// The rows whose mean is the benchmark's.
fn overall_rows(rows: &[Row]) -> Vec<&Row> {
    aggregate(rows, Aggregate::Mean).map_or_else(|| repetitions(rows).collect(), |row| vec![row])
}

fn repetitions(rows: &[Row]) -> impl Iterator<Item = &Row> {
    (rows.iter()).filter(|row| matches!(row.kind, RowKind::Repetition { .. }))
}

fn aggregate(rows: &[Row], aggregate: Aggregate) -> Option<&Row> {
    (rows.iter()).find(|row| row.kind == RowKind::Aggregate(aggregate))
}

/// `None` unless there are rows, and each has the figure.
fn mean(rows: &[&Row], figure: impl Fn(&Row) -> Option<f64>) -> Option<f64> {
    let sum: Option<f64> = rows.iter().map(|row| figure(row)).sum();
    (!rows.is_empty()).then_some(sum? / rows.len() as f64)
}
