//! The report for programs.

mod wire;

use std::io::{self, Write};

use halmark_text::inert_json;

use crate::{Context, Row};

/// Writes a whole JSON report, and flushes `out`.
///
/// The document is valid whatever the rows hold: a number that is not finite becomes `null`.
///
/// # Errors
///
/// Those of `out`.
pub fn write_json(out: &mut dyn Write, context: &Context, rows: &[Row]) -> io::Result<()> {
    let document = serde_json::to_string_pretty(&wire::Report::new(context, rows))?;
    writeln!(out, "{}", inert_json(&document))?;
    out.flush()
}
