//! Keeps text from a profile as text in a Markdown page and a spreadsheet.

use std::borrow::Cow;

use halmark_text::{could_be_formula, inert_lines};

/// `text` for a table cell or list item. Shapes and operator names come through unchanged.
pub(crate) fn markdown(text: &str) -> String {
    let text = inert_lines(text, " ");
    let mut escaped = String::with_capacity(text.len());
    let mut previous = ' ';
    for character in text.chars() {
        match character {
            '<' => escaped.push_str("&lt;"),
            '&' => escaped.push_str("&amp;"),
            '|' | '\\' | '`' | '*' | '~' | '$' => escaped.extend(['\\', character]),
            '_' if !previous.is_alphanumeric() => escaped.push_str("\\_"),
            '(' if previous == ']' => escaped.push_str("\\("),
            _ => escaped.push(character),
        }
        previous = character;
    }
    escaped
}

/// `cell`, behind an apostrophe if a spreadsheet would run it.
pub(crate) fn guard_formula(cell: &str) -> Cow<'_, str> {
    match could_be_formula(cell) && !is_list_of_integers(cell) {
        true => format!("'{cell}").into(),
        false => cell.into(),
    }
}

/// Undoes [`guard_formula`].
pub(crate) fn unguard_formula(cell: &str) -> &str {
    let guarded = cell.strip_prefix('\'');
    guarded.filter(|it| could_be_formula(it)).unwrap_or(cell)
}

/// Such as `-1,4;4`, a shape with a dynamic size.
fn is_list_of_integers(cell: &str) -> bool {
    cell.split([',', ';']).all(|size| {
        let size = size.trim_matches(' ');
        let digits = size.strip_prefix('-').unwrap_or(size);
        digits.bytes().all(|byte| byte.is_ascii_digit())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markdown_keeps_markup_as_text() {
        for (text, expected) in [
            (r#""4,8;8" -> "4,8""#, r#""4,8;8" -> "4,8""#),
            ("split_qkv_kernel", "split_qkv_kernel"),
            ("a|b\\|c", r"a\|b\\\|c"),
            ("one\r\ntwo\u{1b}[2J", r"one two\\u{1b}[2J"),
            ("<img src=x>&lt;", "&lt;img src=x>&amp;lt;"),
            ("![a](b) `c` *d* _e_", r"![a]\(b) \`c\` \*d\* \_e_"),
        ] {
            assert_eq!(markdown(text), expected);
        }
    }

    #[test]
    fn formulas_are_guarded_and_shapes_are_not() {
        for formula in ["=A1", "+1", "-1-2", "-SUM(A1)", "@x", "\t=1", "\r=1", " =1"] {
            let guarded = guard_formula(formula);
            assert_eq!(guarded, format!("'{formula}"));
            assert_eq!(unguard_formula(&guarded), formula);
        }
        for text in ["-1,4", "-1, -1;;8", "4,-1", "'quoted'", ""] {
            assert_eq!(guard_formula(text), text);
            assert_eq!(unguard_formula(text), text);
        }
    }
}
