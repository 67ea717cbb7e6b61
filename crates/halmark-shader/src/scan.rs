//! Finds a shader's module-scope declarations in its text.
//!
//! naga folds constants away and keeps no places for their initializers.

use std::ops::Range;

/// A module-scope `const`, `override` or `fn`.
pub(crate) struct Declaration<'a> {
    pub(crate) keyword: &'a str,
    pub(crate) name: Range<usize>,
    pub(crate) initializer: Option<Range<usize>>,
}

/// The text with each byte of a comment turned into a space, so that places stay the same.
pub(crate) fn blank_comments(text: &str) -> String {
    let mut code = String::with_capacity(text.len());
    let (mut depth, mut in_line_comment) = (0usize, false);
    let mut rest = text;
    while let Some(c) = rest.chars().next() {
        let opens = !in_line_comment && rest.starts_with("/*");
        let closes = depth > 0 && rest.starts_with("*/");
        if opens || closes {
            depth = if opens { depth + 1 } else { depth - 1 };
            code += "  ";
            rest = &rest[2..];
            continue;
        }
        let ends_line = matches!(c, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}');
        in_line_comment = !ends_line && (in_line_comment || depth == 0 && rest.starts_with("//"));
        // WGSL takes the marks of writing direction for spaces, and Rust does not.
        let is_mark = matches!(c, '\u{200e}' | '\u{200f}');
        if (in_line_comment || depth > 0 || is_mark) && c != '\n' {
            code.extend(std::iter::repeat_n(' ', c.len_utf8()));
        } else {
            code.push(c);
        }
        rest = &rest[c.len_utf8()..];
    }
    code
}

/// The words and punctuation marks of text that has no comments.
pub(crate) fn tokens(code: &str) -> impl Iterator<Item = Range<usize>> {
    let in_word = |c: char| c.is_alphanumeric() || c == '_' || !c.is_ascii() && !c.is_whitespace();
    let mut end = 0;
    std::iter::from_fn(move || {
        let rest = code[end..].trim_start();
        let start = code.len() - rest.len();
        let word = rest.find(|c| !in_word(c)).unwrap_or(rest.len());
        end = start + word.max(rest.chars().next()?.len_utf8());
        Some(start..end)
    })
}

/// The first preprocessor directive, such as `#include`. WGSL itself has no use for `#`.
pub(crate) fn directive(code: &str) -> Option<Range<usize>> {
    let start = code.find('#')?;
    let rest = &code[start + 1..];
    let after = (rest.trim_start_matches([' ', '\t']))
        .trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == '_');
    Some(start..code.len() - after.len())
}

pub(crate) fn declarations(code: &str) -> Vec<Declaration<'_>> {
    let mut found = Vec::new();
    let mut tokens = tokens(code);
    let mut depth = 0usize;
    while let Some(token) = tokens.next() {
        match &code[token] {
            "{" => depth += 1,
            "}" => depth = depth.saturating_sub(1),
            keyword @ ("const" | "override" | "fn") if depth == 0 => {
                let Some(name) = tokens.next() else { break };
                let initializer = match keyword {
                    "fn" => None,
                    _ => initializer(code, &mut tokens),
                };
                found.push(Declaration {
                    keyword,
                    name,
                    initializer,
                });
            }
            _ => {}
        }
    }
    found
}

/// Consumes the rest of a declaration, and returns what is between its `=` and its `;`.
fn initializer(code: &str, tokens: impl Iterator<Item = Range<usize>>) -> Option<Range<usize>> {
    let mut rest = tokens.take_while(|token| &code[token.clone()] != ";");
    rest.find(|token| &code[token.clone()] == "=")?;
    rest.reduce(|first, last| first.start..last.end)
}
