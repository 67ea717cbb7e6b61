//! The table for people.

mod fitted;

use std::io::{self, Write};

use halmark_text::{Width, inert, inert_lines};

use crate::number::{console_time, percentage, with_si_prefix};
use crate::{Row, TimeUnit, readable_unit};

const MIN_COLUMN_WIDTH: usize = 10;
const LONGEST_AGGREGATE_SUFFIX: &str = "_median";

const PLAIN: &str = "";
const RED: &str = "\x1b[0;31m";
const GREEN: &str = "\x1b[0;32m";
const YELLOW: &str = "\x1b[0;33m";
const CYAN: &str = "\x1b[0;36m";
const RESET: &str = "\x1b[m";

/// How a [`Console`] draws its table. The default is Google Benchmark's, without colour.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ConsoleOptions {
    /// Colours the columns with ANSI codes.
    pub color: bool,
    /// Gives each counter a column, with a new header whenever the counters change.
    pub tabular_counters: bool,
    /// The least width of the name column; see [`name_width`].
    pub name_width: usize,
    /// Shows each benchmark in its [`readable_unit`], whatever unit its rows have.
    pub readable_units: bool,
    /// Adds a row's further [`rates`](crate::Details::rates) to its counters, and its source as a
    /// label after them.
    pub sources: bool,
    /// The width of the terminal. With one, the table is no longer Google Benchmark's: names are
    /// short, each counter has a column, and the least telling columns go if there is no room.
    pub width: Option<usize>,
}

/// The width of the name column that a benchmark or a dispatch row needs.
///
/// With several repetitions, that includes the suffixes of the aggregates.
pub fn name_width(run_name: &str, repetitions: usize) -> usize {
    let suffix = if repetitions > 1 {
        LONGEST_AGGREGATE_SUFFIX.len()
    } else {
        0
    };
    inert(run_name).chars().count() + suffix
}

/// A table that is written at once, or a benchmark at a time.
#[derive(Clone, Debug)]
pub struct Console {
    options: ConsoleOptions,
    last_header: Option<Header>,
    last_titles: String,
}

impl Console {
    /// A table of which nothing is written yet.
    pub fn new(options: ConsoleOptions) -> Self {
        Console {
            options,
            last_header: None,
            last_titles: String::new(),
        }
    }

    /// Adds `rows` to the table, under a header if one is due, and flushes `out`.
    ///
    /// If their names need a wider column than the rows before had, they get a new header.
    ///
    /// # Errors
    ///
    /// Those of `out`.
    pub fn write_rows(&mut self, out: &mut dyn Write, rows: &[Row]) -> io::Result<()> {
        self.options.name_width = rows
            .iter()
            .map(|row| name_width(&row.run_name, row.repetitions).max(name_width(&row.name, 1)))
            .fold(self.options.name_width.max(MIN_COLUMN_WIDTH), usize::max);
        let same_benchmark = |a: &Row, b: &Row| {
            (a.family_index, a.instance_index) == (b.family_index, b.instance_index)
        };
        for benchmark in rows.chunk_by(same_benchmark) {
            let unit = self
                .options
                .readable_units
                .then(|| readable_unit(benchmark));
            if let Some(width) = self.options.width {
                out.write_all(self.fitted(benchmark, Width(width)).as_bytes())?;
                continue;
            }
            for row in benchmark {
                self.write_header_if_due(out, row)?;
                out.write_all(self.line(row, unit.unwrap_or(row.time_unit)).as_bytes())?;
            }
        }
        out.flush()
    }

    fn write_header_if_due(&mut self, out: &mut dyn Write, row: &Row) -> io::Result<()> {
        let tabular = self.options.tabular_counters;
        let header = Header {
            name_width: self.options.name_width,
            counters: self.counters(row).into_iter().map(|it| it.0).collect(),
        };
        let still_holds = self.last_header.as_ref().is_some_and(|last| {
            last.name_width == header.name_width && (!tabular || last.counters == header.counters)
        });
        if !still_holds {
            let titles = header.titles(tabular);
            let rule = "-".repeat(titles.len());
            writeln!(out, "{rule}\n{titles}\n{rule}")?;
            self.last_header = Some(header);
        }
        Ok(())
    }

    fn line(&self, row: &Row, unit: TimeUnit) -> String {
        let name = pad_right(&inert(&row.name), self.options.name_width);
        let mut cells = vec![(GREEN, format!("{name} "))];
        if let Some(message) = row.error_message() {
            // The indent keeps a message's later lines from passing for rows.
            cells.push((
                RED,
                format!("ERROR OCCURRED: '{}'", inert_lines(message, "\n    ")),
            ));
        } else {
            let times = [row.real_time_ns, row.cpu_time_ns].map(|time| time_cell(row, time, unit));
            cells.push((YELLOW, times.concat()));
            cells.push((CYAN, format!("{:>10}", row.iterations)));
            for (name, text) in self.counters(row) {
                cells.push((
                    PLAIN,
                    match self.options.tabular_counters {
                        true => counter_column(&name, &text),
                        false => format!(" {name}={text}"),
                    },
                ));
            }
            if let Some(source) = row.details.source.as_ref().filter(|_| self.options.sources) {
                cells.push((PLAIN, format!(" {}", inert(&source.to_string()))));
            }
        }
        cells.push((PLAIN, "\n".to_owned()));
        cells
            .into_iter()
            .map(|(color, text)| {
                if self.options.color {
                    format!("{color}{text}{RESET}")
                } else {
                    text
                }
            })
            .collect()
    }

    /// Each counter's name and value.
    fn counters(&self, row: &Row) -> Vec<(String, String)> {
        let counters = match self.options.sources {
            true => row.all_counters(),
            false => row.counters.clone(),
        };
        let text = |value, is_rate| match is_rate {
            _ if row.holds_fractions() => percentage(value) + "%",
            true => with_si_prefix(value) + "/s",
            false => with_si_prefix(value),
        };
        let counters = counters
            .iter()
            .map(|(it, &value)| (it.as_str().into(), text(value, it.is_rate())));
        let events = row
            .details
            .events
            .iter()
            .map(|(name, &value)| (inert(name), text(value, false)));
        counters.chain(events).collect()
    }
}

#[derive(Clone, Debug)]
struct Header {
    name_width: usize,
    counters: Vec<String>,
}

impl Header {
    fn titles(&self, tabular: bool) -> String {
        let name = pad_right("Benchmark", self.name_width);
        let mut titles = format!("{name} {:>13} {:>15} {:>12}", "Time", "CPU", "Iterations");
        if tabular {
            let counters = self.counters.iter();
            titles.extend(counters.map(|name| counter_column(name, name)));
        } else if !self.counters.is_empty() {
            titles.push_str(" UserCounters...");
        }
        titles
    }
}

fn time_cell(row: &Row, time_ns: f64, unit: TimeUnit) -> String {
    let (number, unit) = if row.holds_fractions() {
        (percentage(time_ns), "%")
    } else {
        (console_time(time_ns / unit.nanoseconds()), unit.as_str())
    };
    format!("{number:>10} {unit:<4} ")
}

fn counter_column(name: &str, text: &str) -> String {
    let width = name.len().max(MIN_COLUMN_WIDTH);
    format!(" {text:>width$}")
}

/// Pads by hand, because `format!` panics at widths past 65535 and a module chooses its names.
fn pad_right(text: &str, width: usize) -> String {
    text.to_owned() + &" ".repeat(width.saturating_sub(text.chars().count()))
}
