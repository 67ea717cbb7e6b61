//! The last step of every page.

use std::io::{self, Write};

use askama::Template;

/// The templates escape markup. This spells out what would hide or reorder the text around it.
pub(crate) fn write(out: &mut dyn Write, page: &impl Template) -> io::Result<()> {
    let rendered = page.render().map_err(io::Error::other)?;
    writeln!(out, "{}", halmark_text::inert_lines(&rendered, "\n"))?;
    out.flush()
}
