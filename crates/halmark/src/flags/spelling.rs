//! Rewrites the ways in which people spell a flag into the one that the parser knows.

use crate::exit::usage;
use clap::{Arg, Command};
use std::ffi::OsString;

/// Gives every known flag the form `--under_scored=value`.
pub(super) fn normalize(root: &Command, arguments: Vec<OsString>) -> anyhow::Result<Vec<OsString>> {
    let mut words = arguments.into_iter().peekable();
    let mut normalized: Vec<OsString> = words.next().into_iter().collect();
    let mut command = root;
    while let Some(subcommand) = words.peek().and_then(|word| command.find_subcommand(word)) {
        command = subcommand;
        normalized.extend(words.next());
    }
    while let Some(word) = words.next() {
        let text = word.to_string_lossy();
        let Some(spelled) = text.strip_prefix("--") else {
            refuse_stray_word(command, &text, &normalized)?;
            normalized.push(word);
            continue;
        };
        let name = spelled.split('=').next().unwrap_or_default();
        let Some(flag) = find_flag(command, name) else {
            normalized.push(word);
            continue;
        };
        let mut rewritten = OsString::from(format!("--{}", name.replace('-', "_")));
        if spelled.contains('=') {
            rewritten.push("=");
            rewritten.push(value_of(&word));
        } else if let Some(value) = words.next_if(|next| is_value_for(flag, next)) {
            rewritten.push("=");
            rewritten.push(value);
        }
        normalized.push(rewritten);
    }
    Ok(normalized)
}

fn find_flag<'a>(command: &'a Command, name: &str) -> Option<&'a Arg> {
    let name = name.replace('-', "_");
    command
        .get_arguments()
        .find(|flag| flag.get_long() == Some(&name))
}

/// What follows the first `=`. A path need not be Unicode.
fn value_of(word: &std::ffi::OsStr) -> &std::ffi::OsStr {
    clap_lex::OsStrExt::split_once(word, "=").map_or(word, |(_, value)| value)
}

fn is_value_for(flag: &Arg, word: &OsString) -> bool {
    let word = word.to_string_lossy();
    if flag.is_require_equals_set() {
        return word.eq_ignore_ascii_case("true") || word.eq_ignore_ascii_case("false");
    }
    !word.starts_with("--")
}

/// An unquoted `--input=2xf32=1 2` arrives as two words, and half of it would be a valid input.
fn refuse_stray_word(command: &Command, word: &str, before: &[OsString]) -> anyhow::Result<()> {
    let previous = before
        .last()
        .map(|previous| previous.to_string_lossy())
        .unwrap_or_default();
    if matches!(word, "-h" | "-V")
        || command.get_positionals().next().is_some()
        || !previous.starts_with("--")
    {
        return Ok(());
    }
    Err(usage(format!(
        "`{word}` belongs to no flag; if it is part of the value before it, put that in quotes: \
         '{previous} {word}'"
    )))
}
