//! The table for spreadsheets.
//!
//! Google Benchmark always quotes names and messages, and never its own words or numbers. A CSV
//! writer with one quoting style for all fields cannot write that.

use std::collections::BTreeSet;
use std::io::{self, Write};

use halmark_text::{could_be_formula, inert, inert_lines};

use crate::number::general;
use crate::{Counter, Row};

const FIXED_COLUMNS: &str = "name,iterations,real_time,cpu_time,time_unit,bytes_per_second,\
                             items_per_second,label,error_occurred,error_message";

/// Writes a header and a record for each row, and flushes `out`.
///
/// The header depends on the counters of all rows, so this takes a whole report.
///
/// # Errors
///
/// Those of `out`.
pub fn write_csv(out: &mut dyn Write, rows: &[Row]) -> io::Result<()> {
    let further_counters: BTreeSet<Counter> = rows
        .iter()
        .flat_map(|row| row.counters.keys().copied())
        .filter(|counter| !matches!(counter, Counter::BytesPerSecond | Counter::ItemsPerSecond))
        .collect();
    let mut header = vec![FIXED_COLUMNS.to_owned()];
    header.extend(
        further_counters
            .iter()
            .map(|counter| quoted(counter.as_str())),
    );
    let events = BTreeSet::from_iter(rows.iter().flat_map(|row| row.details.events.keys()));
    header.extend(events.iter().map(|name| quoted(name)));
    writeln!(out, "{}", header.join(","))?;
    for row in rows {
        let mut record = match row.error_message() {
            Some(message) => error_fields(row, message),
            None => result_fields(row, &further_counters),
        };
        record.resize(
            FIXED_COLUMNS.split(',').count() + further_counters.len(),
            String::new(),
        );
        let event = |name| row.details.events.get(name).copied().map(number);
        record.extend(events.iter().map(|&name| event(name).unwrap_or_default()));
        writeln!(out, "{}", record.join(","))?;
    }
    out.flush()
}

fn result_fields(row: &Row, further_counters: &BTreeSet<Counter>) -> Vec<String> {
    let counter = |counter| row.counter(counter).map(number).unwrap_or_default();
    let unit = if row.holds_fractions() {
        ""
    } else {
        row.time_unit.as_str()
    };
    let mut fields = vec![
        quoted(&inert(&row.name)),
        row.iterations.to_string(),
        number(row.in_unit(row.real_time_ns)),
        number(row.in_unit(row.cpu_time_ns)),
        unit.to_owned(),
        counter(Counter::BytesPerSecond),
        counter(Counter::ItemsPerSecond),
    ];
    // No label, error flag or message.
    fields.extend(std::iter::repeat_n(String::new(), 3));
    fields.extend(further_counters.iter().copied().map(counter));
    fields
}

fn error_fields(row: &Row, message: &str) -> Vec<String> {
    let mut fields = vec![quoted(&inert(&row.name))];
    // Nothing from `iterations` to `label`.
    fields.extend(std::iter::repeat_n(String::new(), 7));
    fields.extend(["true".to_owned(), quoted(&inert_lines(message, "\n"))]);
    fields
}

fn number(value: f64) -> String {
    if value.is_finite() {
        general(value)
    } else {
        String::new()
    }
}

fn quoted(text: &str) -> String {
    let guard = if could_be_formula(text) { "'" } else { "" };
    format!("\"{guard}{}\"", text.replace('"', "\"\""))
}
