//! The report for programs.

mod wire;

use std::io::{self, Write};

use crate::text::is_active;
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
    // JSON allows some characters raw that a terminal acts on. They can only be inside strings,
    // where an escape means the same.
    let mut escaped = String::with_capacity(document.len() + 1);
    for character in document.chars() {
        if character != '\n' && is_active(character) {
            escaped.push_str(&format!("\\u{:04x}", u32::from(character)));
        } else {
            escaped.push(character);
        }
    }
    escaped.push('\n');
    out.write_all(escaped.as_bytes())?;
    out.flush()
}
