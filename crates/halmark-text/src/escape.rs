//! Keeps a user's text from acting on a terminal or a spreadsheet.

/// Whether a terminal would obey `character`, or reorder the text around it, and not show it.
fn is_active(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
        )
}

/// `text` on one line, with control and bidi characters spelt out, as in `\n` and `\u{1b}`.
///
/// Applying it again changes nothing, so text may pass through several layers that each do.
pub fn inert(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match is_active(character) {
            true => shown.extend(character.escape_default()),
            false => shown.push(character),
        }
    }
    shown
}

/// As [`inert`], for text of several lines. They are joined with `line_break`.
pub fn inert_lines(text: &str, line_break: &str) -> String {
    Vec::from_iter(text.lines().map(inert)).join(line_break)
}

/// A JSON document with the same meaning that is safe to print.
pub fn inert_json(document: &str) -> String {
    let mut shown = String::with_capacity(document.len());
    for character in document.chars() {
        // JSON already escapes the ASCII controls in strings, so the others are layout.
        match character > '\u{1f}' && is_active(character) {
            true => shown += &format!("\\u{:04x}", u32::from(character)),
            false => shown.push(character),
        }
    }
    shown
}

/// `text` as a message shows it: [`inert`], in backquotes, and cut short if it is long.
pub fn quoted(text: &str) -> String {
    const MAX_CHARACTERS: usize = 200;
    match text.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => format!("`{}…`", inert(&text[..end])),
        None => format!("`{}`", inert(text)),
    }
}

/// Whether a spreadsheet might evaluate `cell`, quoted or not. An apostrophe in front prevents it.
pub fn could_be_formula(cell: &str) -> bool {
    cell.trim_start_matches(' ').starts_with(['\t', '\r'])
        || cell.trim_start().starts_with(['=', '+', '-', '@'])
}

/// `value` as one word of a command. A character that would act on a terminal is
/// written as its bytes, in the shell's `$'…'`.
pub fn shell_word(value: &str) -> String {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "-_=/.,:+@%".contains(it);
    if value.chars().all(is_plain) {
        value.into()
    } else if inert(value) == value {
        format!("'{}'", value.replace('\'', r"'\''"))
    } else {
        format!("$'{}'", value.as_bytes().escape_ascii())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn active_characters_are_spelt_out_once() {
        let shown = inert("é\n\u{1b}[2J\u{202e}\u{9b}\\");
        assert_eq!(shown, r"é\n\u{1b}[2J\u{202e}\u{9b}\");
        assert_eq!(inert(&shown), shown);
        assert_eq!(inert_lines("a\r\nb\u{7}", "|"), r"a|b\u{7}");
        assert_eq!(
            inert_json("[\n\"\u{202e}\u{7f}\"]"),
            "[\n\"\\u202e\\u007f\"]"
        );
    }

    #[test]
    fn a_long_quotation_is_cut_between_characters() {
        assert_eq!(quoted("a\tb"), r"`a\tb`");
        assert_eq!(quoted(&"é".repeat(201)), format!("`{}…`", "é".repeat(200)));
    }

    #[test]
    fn formulas_are_known_behind_spaces() {
        let cells = ["=1", " @a", "\tb", "\u{a0}+1", "a=1", ""];
        assert_eq!(
            cells.map(could_be_formula),
            [true, true, true, true, false, false]
        );
    }

    #[test]
    fn a_value_stays_one_word_and_runs_nothing() {
        let values = ["a/b.onnx", "2xf32=1 2", "it's $(x)", "a\n'\u{202e}"].map(shell_word);
        let expected = [
            "a/b.onnx",
            "'2xf32=1 2'",
            r"'it'\''s $(x)'",
            r"$'a\n\'\xe2\x80\xae'",
        ];
        assert_eq!(values, expected);
    }
}
