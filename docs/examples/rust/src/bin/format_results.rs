//! Writes times that another tool measured as a report in Google Benchmark's forms.
//!
//! `format_results [console|json|csv]` reads lines of `NAME ITERATIONS NANOSECONDS`.

use halmark_report::{ConsoleOptions, Context, Format, Row, TimeUnit, write_report};
use std::error::Error;
use std::io;

fn main() -> Result<(), Box<dyn Error>> {
    let format = std::env::args().nth(1);
    let format = format.map_or(Ok(Format::Console), |name| name.parse())?;

    let mut rows = Vec::new();
    for line in io::read_to_string(io::stdin())?.lines() {
        let [name, iterations, ns] = Vec::from_iter(line.split_whitespace())[..] else {
            return Err(format!("expected NAME ITERATIONS NANOSECONDS, but got {line:?}").into());
        };
        let row = Row::repetition(name, 0, 1)
            .with_family_index(rows.len())
            .with_iterations(iterations.parse()?)
            .with_times(ns.parse()?, ns.parse()?)
            .with_time_unit(TimeUnit::Microsecond);
        rows.push(row);
    }

    let (options, context) = (ConsoleOptions::default(), Context::from_host());
    Ok(write_report(
        &mut io::stdout(),
        format,
        &options,
        &context,
        &rows,
    )?)
}
