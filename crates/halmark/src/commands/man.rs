//! `halmark man`: one page for all commands, made from the flags' definitions.

use super::print;
use crate::flags::about;
use anyhow::Result;
use clap::Command;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};
use std::io::{self, Write};

type Part = fn(&Man, &mut dyn Write) -> io::Result<()>;

pub(crate) fn run(root: clap::Command) -> Result<()> {
    let mut root = root.disable_help_subcommand(true);
    root.build();
    let man = Man::new(root.clone());
    let mut title = Roff::new();
    let source = concat!("halmark ", env!("CARGO_PKG_VERSION"));
    title.control("TH", ["HALMARK", "1", "\"\"", source]);
    // Left to itself, roff breaks a flag at the end of a line and stretches the rest.
    let mut page = title.control("nh", []).control("ad", ["l"]).render();
    page += &render(&man, Man::render_name_section)?;
    page += &render(&man, Man::render_synopsis_section)?;
    page += &render(&man, Man::render_description_section)?;
    let summaries = commands(&root).into_iter().map(|command| {
        let about = command.get_about().unwrap_or_default();
        (name(command), about.to_string())
    });
    page += &list("Commands", summaries);
    page += &heading("Options of the benchmark");
    page += &options(&man)?;
    for command in commands(&root) {
        page += &section(command)?;
    }
    for section in about::SECTIONS {
        page += &list(section.title, section.entries.iter().copied());
    }
    print(&page)
}

/// The commands below `parent` that have none below them.
fn commands(parent: &Command) -> Vec<&Command> {
    let leaves = |inner| match commands(inner) {
        below if below.is_empty() => vec![inner],
        below => below,
    };
    parent.get_subcommands().flat_map(leaves).collect()
}

fn name(command: &Command) -> &str {
    command.get_bin_name().unwrap_or(command.get_name())
}

fn section(command: &Command) -> Result<String> {
    let usage = command.clone().render_usage().to_string();
    let usage = usage.trim_start_matches("Usage: ").to_owned();
    let man = Man::new(command.clone().override_usage(usage));
    let body = |part| {
        let text = render(&man, part)?;
        anyhow::Ok(String::from_iter(text.split_inclusive('\n').skip(1)))
    };
    Ok(format!(
        "{}{}.PP\n{}{}",
        heading(name(command)),
        body(Man::render_synopsis_section)?,
        body(Man::render_description_section)?,
        options(&man)?
    ))
}

/// The groups of flags, as parts of the section before them.
fn options(man: &Man) -> Result<String> {
    let text = format!("\n{}", render(man, Man::render_options_section)?);
    Ok(text.replace("\n.SH ", "\n.SS ")[1..].to_owned())
}

/// One part from its heading on, without the preamble that the page already has.
fn render(man: &Man, part: Part) -> Result<String> {
    let mut bytes = Vec::new();
    part(man, &mut bytes)?;
    let text = String::from_utf8(bytes)?;
    let lines = text.split_inclusive('\n');
    Ok(lines.skip_while(|it| !it.starts_with(".SH ")).collect())
}

fn heading(title: &str) -> String {
    Roff::new()
        .control("SH", [title.to_uppercase().as_str()])
        .to_roff()
}

fn list<'a>(title: &str, entries: impl Iterator<Item = (&'a str, impl Into<String>)>) -> String {
    let mut roff = Roff::new();
    for (term, meaning) in entries {
        roff.control("TP", [])
            .text([bold(term)])
            .text([roman(meaning)]);
    }
    heading(title) + &roff.to_roff()
}
