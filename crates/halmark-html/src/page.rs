//! The last step of every page.

use std::io::{self, Write};

use askama::Template;

/// The templates escape markup. This spells out what would hide or reorder the text around it.
pub(crate) fn write(out: &mut dyn Write, page: &impl Template) -> io::Result<()> {
    let rendered = page.render().map_err(io::Error::other)?;
    let mut shown = String::with_capacity(rendered.len());
    for line in rendered.lines() {
        for character in line.chars() {
            match is_active(character) {
                true => shown.extend(character.escape_default()),
                false => shown.push(character),
            }
        }
        shown.push('\n');
    }
    out.write_all(shown.as_bytes())?;
    out.flush()
}

fn is_active(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
        )
}
