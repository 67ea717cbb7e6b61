//! Keeps a user's text from acting on a terminal.

/// Whether a terminal would act on `character`, or reorder the text around it, and not show it.
pub(crate) fn is_active(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
        )
}

/// `text` on one line, with its active characters spelt out, as in `\n` and `\u{1b}`.
pub(crate) fn inert(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if is_active(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// As [`inert`], but with `line_break` between the lines.
pub(crate) fn inert_lines(text: &str, line_break: &str) -> String {
    text.lines().map(inert).collect::<Vec<_>>().join(line_break)
}
