//! `--flagfile`: flags read from a file, in the forms in which people save them.

use anyhow::{Context, Result, bail};
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// Leaves room for tensors that are written out.
const MAX_BYTES: u64 = 64 << 20;

/// The flags in a file, each as one word.
pub(super) fn read(path: &Path) -> Result<Vec<String>> {
    let in_file = || format!("--flagfile={}", path.display());
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .with_context(in_file)?;
    if bytes.len() as u64 > MAX_BYTES {
        bail!(
            "{}: it is larger than the limit of {} MiB; keep large inputs in .npy files",
            in_file(),
            MAX_BYTES >> 20
        );
    }
    let Some(text) = halmark_text::decode(&bytes) else {
        bail!("{}: this is not text in UTF-8; save it as that", in_file());
    };
    parse(&text).with_context(in_file)
}

fn parse(text: &str) -> Result<Vec<String>> {
    let mut flags = Vec::new();
    let mut pending = String::new();
    let text = text.replace("\r\n", "\n");
    for (number, line) in (1..).zip(text.split(['\n', '\r']).chain([""])) {
        let line = line.trim();
        match line.strip_suffix('\\') {
            _ if is_comment(line) => {}
            Some(continued) => pending.extend([continued, " "]),
            None => {
                pending.push_str(line);
                split_line(&pending, &mut flags).with_context(|| format!("line {number}"))?;
                pending.clear();
            }
        }
    }
    Ok(flags)
}

fn is_comment(text: &str) -> bool {
    text.starts_with('#') || text.starts_with("//")
}

/// A value needs no quotes: it runs up to the next flag, a comment or the end of the line.
fn split_line(line: &str, flags: &mut Vec<String>) -> Result<()> {
    let mut rest = line.trim();
    while !rest.is_empty() && !is_comment(rest) {
        let (flag, after) = match take_quoted(rest)? {
            Some((whole, after)) => (whole.to_owned(), after),
            None => take_flag(rest)?,
        };
        if !flag.starts_with("--") {
            bail!(
                "`{flag}` is not a flag; write one --name=value on each line, and # before a comment"
            );
        }
        flags.push(flag);
        rest = after.trim_start();
    }
    Ok(())
}

fn take_flag(text: &str) -> Result<(String, &str)> {
    let (name, after_name) = text.split_at(text.find(['=', ' ', '\t']).unwrap_or(text.len()));
    let assigned = after_name.trim_start().strip_prefix('=');
    let value = assigned.unwrap_or(after_name);
    let (value, rest) = match take_quoted(value.trim_start())? {
        Some(quoted) => quoted,
        None => {
            let (bare, rest) = value.split_at(end_of_bare_value(value));
            (bare.trim(), rest)
        }
    };
    let has_value = assigned.is_some() || !value.is_empty();
    Ok((
        if has_value {
            format!("{name}={value}")
        } else {
            name.into()
        },
        rest,
    ))
}

fn end_of_bare_value(text: &str) -> usize {
    let mut gaps = text.match_indices([' ', '\t']).map(|(index, _)| index);
    let ends_value = |&gap: &usize| {
        let next = &text[gap + 1..];
        is_comment(next) || next.trim_start_matches(['"', '\'']).starts_with("--")
    };
    gaps.find(ends_value).unwrap_or(text.len())
}

/// What is inside the quotes with which `text` begins, and what follows them.
fn take_quoted(text: &str) -> Result<Option<(&str, &str)>> {
    let Some(quote @ ('"' | '\'')) = text.chars().next() else {
        return Ok(None);
    };
    text[1..]
        .split_once(quote)
        .map(Some)
        .with_context(|| format!("a {quote} is never closed"))
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn every_way_of_writing_gives_the_same_flags() {
        for text in [
            "--a=1 2\n--b\n--c=\n",
            "# first\r\n\r\n  --a=\"1 2\"\r\n// second\r\n--b\r\n--c=\"\"",
            "--a='1 2' # why\n--b // why\n--c= # why",
            "--a=1 2 \\\n# between\n  --b \\\n  --c=",
            "--a=1 2 --b --c=''",
            "'--a=1 2' \"--b\" --c=",
            "--a 1 2\r--b\r--c =",
        ] {
            assert_eq!(parse(text).unwrap(), ["--a=1 2", "--b", "--c="], "{text:?}");
        }
    }

    #[test]
    fn marks_inside_a_value_stay() {
        let flags = parse("--d=vulkan://0\n--m=it's#1.vmfb\n--e=\"a # b --c\"\n--i=-1 -2").unwrap();
        assert_eq!(
            flags,
            [
                "--d=vulkan://0",
                "--m=it's#1.vmfb",
                "--e=a # b --c",
                "--i=-1 -2"
            ]
        );
    }

    #[cfg(unix)]
    #[test]
    fn an_endless_file_ends_at_the_limit() {
        let error = super::read("/dev/zero".as_ref()).unwrap_err().to_string();
        assert!(error.contains("/dev/zero: it is larger than the limit of 64 MiB"));
    }

    #[test]
    fn a_mistake_names_its_line() {
        let message = |text| format!("{:#}", parse(text).unwrap_err());
        assert!(message("--a\nmodule=x").starts_with("line 2: `module=x` is not a flag"));
        assert_eq!(message("--a=\"1"), "line 1: a \" is never closed");
    }
}
