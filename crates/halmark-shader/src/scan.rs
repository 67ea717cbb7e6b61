//! Finds a shader's module-scope declarations in its text.
//!
//! naga folds constants away and keeps no places for their initializers.

use crate::Expression;
use std::ops::Range;

/// A module-scope `const`, `override` or `fn`.
pub(crate) struct Declaration<'a> {
    pub(crate) keyword: &'a str,
    pub(crate) name: Range<usize>,
    pub(crate) initializer: Option<Range<usize>>,
    /// Where the last word before its `;` ends.
    pub(crate) end: usize,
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

/// Whether `text` has what only WESL has: a path, or a condition as an attribute.
pub(crate) fn is_wesl(text: &str) -> bool {
    let has_marks = |text: &str| text.contains("::") || text.contains("@if");
    has_marks(text) && has_marks(&blank_comments(text))
}

/// Whether `code` has a constant, a variable or a member called `name`.
pub(crate) fn declares(code: &str, name: &str) -> bool {
    let words = || tokens(code).map(|it| &code[it]);
    // A brace after the colon shows a `case`.
    words()
        .zip(words().skip(1))
        .zip(words().skip(2))
        .any(|(pair, next)| {
            matches!(pair.0, "const" | "let" | "override" | "var") && pair.1 == name
                || pair == (name, ":") && next != "{"
        })
}

/// Whether `code` gives `name` a value of its own, and does not just hand on a define's.
pub(crate) fn sets(code: &str, name: &str) -> bool {
    let is_handed_on = follows(code, "#{", name) || follows(code, "constants::", name);
    !is_handed_on
        && (declares(code, name)
            || follows(code, "define ", name)
            || follows(code, "define\t", name))
}

/// Whether the whole word `name` comes directly after `mark`.
pub(crate) fn follows(code: &str, mark: &str, name: &str) -> bool {
    let is_next = |rest: &str| tokens(rest).next().is_some_and(|it| rest[it] == *name);
    code.split(mark).skip(1).any(is_next)
}

/// The names that the conditions of `text` test, and those that it takes from WESL's `constants`.
pub(crate) fn switches(text: &str) -> Vec<String> {
    if !text.contains('#') && !is_wesl(text) {
        return Vec::new();
    }
    let code = blank_comments(text).replace("\\\n", " ");
    let after = |mark: &'static str| code.split(mark).skip(1);
    let directives = code
        .lines()
        .filter_map(|it| Some(it.trim_start().strip_prefix('#')?.trim_start()));
    let lists = (directives.filter(|it| it.starts_with("if") || it.starts_with("el")))
        .chain(after("@if").chain(after("@elif")).map(bracketed))
        .chain(after("constants::").map(bracketed));
    let words = lists.flat_map(|list| tokens(list).map(move |it| &list[it]));
    let keywords = [
        "defined", "elif", "elifdef", "elifndef", "else", "if", "ifdef", "ifndef",
    ];
    words
        .filter(|it| Expression::is_name(it) && !keywords.contains(it))
        .map(Into::into)
        .collect()
}

/// The first word of `code`, or all that its first bracket holds.
fn bracketed(code: &str) -> &str {
    let mut depth = 0;
    let end = tokens(code).find(|it| {
        let word = &code[it.clone()];
        depth += i32::from(matches!(word, "(" | "{")) - i32::from(matches!(word, ")" | "}"));
        depth <= 0
    });
    &code[..end.map_or(0, |it| it.end)]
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
                let (initializer, end) = match keyword {
                    "fn" => (None, name.end),
                    _ => initializer(code, &mut tokens, name.end),
                };
                found.push(Declaration {
                    keyword,
                    name,
                    initializer,
                    end,
                });
            }
            _ => {}
        }
    }
    found
}

/// Consumes the rest of a declaration. Returns what is between its `=` and its `;`, and its end.
fn initializer(
    code: &str,
    tokens: impl Iterator<Item = Range<usize>>,
    mut end: usize,
) -> (Option<Range<usize>>, usize) {
    let mut rest = tokens
        .take_while(|token| &code[token.clone()] != ";")
        .inspect(|it| end = it.end);
    let sign = rest.find(|token| &code[token.clone()] == "=");
    (
        sign.and_then(|_| rest.reduce(|first, last| first.start..last.end)),
        end,
    )
}
