//! Rewrites the ways in which people give a flag into the one that the parser knows.

use super::flagfile;
use super::peer::{self, PeerFlag};
use crate::exit::usage;
use crate::terminal;
use anyhow::Result;
use clap::{Arg, ArgAction, Command};
use clap_lex::OsStrExt;
use halmark_text::quoted;
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::Path;

const FLAGFILE: &str = "flagfile";
/// Stops a file that includes itself.
const MAX_FLAGFILE_DEPTH: usize = 16;
/// Stops files that each include the next many times.
const MAX_FLAGFILES: usize = 1000;

/// A command line in which each of our flags has the form `--under_scored=value`.
pub(crate) struct Normalized<'a> {
    root: &'a Command,
    command: &'a Command,
    has_plain_word: bool,
    flagfiles: usize,
    pub(crate) words: Vec<OsString>,
    pub(crate) peer_flags: Vec<PeerFlag>,
    /// The environment variables that stand in for flags.
    pub(crate) variables: Vec<String>,
}

impl<'a> Normalized<'a> {
    pub(crate) fn new(root: &'a Command, arguments: Vec<OsString>) -> Result<Self> {
        let mut rest = arguments.into_iter().peekable();
        let mut line = Self {
            root,
            command: root,
            has_plain_word: false,
            flagfiles: 0,
            words: rest.next().into_iter().collect(),
            peer_flags: Vec::new(),
            variables: Vec::new(),
        };
        while let Some(subcommand) = rest
            .peek()
            .and_then(|word| line.command.find_subcommand(word))
        {
            line.command = subcommand;
            line.words.extend(rest.next());
        }
        if rest.peek().is_some_and(|word| word == "help") {
            line.words.extend(rest);
            return Ok(line);
        }
        line.add(rest.collect(), 0)?;
        line.add_environment();
        Ok(line)
    }

    fn add(&mut self, words: Vec<OsString>, depth: usize) -> Result<()> {
        let mut words = words.into_iter().peekable();
        while let Some(word) = words.next() {
            let Some(spelled) = word
                .strip_prefix("--")
                .filter(|spelled| !spelled.is_empty())
            else {
                self.add_plain_word(word)?;
                continue;
            };
            let (name, value) = spelled
                .split_once("=")
                .map_or((spelled, None), |(n, v)| (n, Some(v)));
            let name = name.to_string_lossy().replace('-', "_");
            let flag = self.find(&name);
            let value = value
                .map(OsStr::to_owned)
                .or_else(|| words.next_if(|next| is_value_for(flag, next)));
            match (flag, value) {
                (Some(_), Some(path)) if name == FLAGFILE => {
                    self.add_flagfile(path.as_ref(), depth)?
                }
                (Some(flag), value) => {
                    self.add_flag(&name, value.as_deref());
                    while let Some(value) = words.next_if(|next| self.is_further_value(flag, next))
                    {
                        self.add_flag(&name, Some(&value));
                    }
                }
                (None, _) if matches!(name.as_str(), "help" | "version") => {
                    self.add_flag(&name, None)
                }
                (None, value) => self.add_foreign(&name, value.as_deref())?,
            }
        }
        Ok(())
    }

    /// Of a flag that takes one value the last counts, which is easy to miss. Scripts append
    /// Google Benchmark's flags to override them, so those draw no warning.
    pub(crate) fn warn_of_repeats(&self) {
        let mut values = BTreeMap::<_, Vec<_>>::new();
        for (name, value) in self
            .words
            .iter()
            .filter_map(|it| it.strip_prefix("--")?.split_once("="))
        {
            let name = name.to_string_lossy();
            let takes_one = self
                .find(&name)
                .is_some_and(|it| matches!(it.get_action(), ArgAction::Set));
            if takes_one && !name.starts_with("benchmark_") {
                values.entry(name).or_default().push(value);
            }
        }
        for (name, values) in values {
            if let [earlier @ .., last] = &values[..]
                && let Some(other) = earlier.iter().find(|it| *it != last && !it.is_empty())
            {
                let [other, last] = [other, last].map(|it| quoted(&it.to_string_lossy()));
                terminal::warning(format_args!(
                    "--{name} takes one value, so {last} counts and {other} does not"
                ));
            }
        }
    }

    fn find(&self, name: &str) -> Option<&'a Arg> {
        let has_alias = |flag: &Arg| flag.get_all_aliases().is_some_and(|it| it.contains(&name));
        self.command
            .get_arguments()
            .find(|flag| flag.get_long() == Some(name) || has_alias(flag))
    }

    /// `--op A B` gives two values, unless the command still lacks a plain word of its own.
    fn is_further_value(&self, flag: &Arg, word: &OsStr) -> bool {
        flag.get_num_args().is_some_and(|it| it.max_values() > 1)
            && !word.starts_with("-")
            && (self.has_plain_word || self.command.get_positionals().next().is_none())
    }

    fn add_flag(&mut self, name: &str, value: Option<&OsStr>) {
        let mut word = OsString::from(format!("--{name}"));
        word.extend(value.into_iter().flat_map(|value| [OsStr::new("="), value]));
        self.words.push(word);
    }

    fn add_flagfile(&mut self, path: &Path, depth: usize) -> Result<()> {
        if depth == MAX_FLAGFILE_DEPTH {
            return Err(usage(format!(
                "--flagfile={} includes itself, or flagfiles nest past the limit of \
                 {MAX_FLAGFILE_DEPTH}",
                path.display()
            )));
        }
        self.flagfiles += 1;
        if self.flagfiles > MAX_FLAGFILES {
            return Err(usage(format!(
                "--flagfile={} is past the limit of {MAX_FLAGFILES} flagfiles",
                path.display()
            )));
        }
        let flags = flagfile::read(path).map_err(|error| usage(format!("{error:#}")))?;
        self.add(flags.into_iter().map(OsString::from).collect(), depth + 1)
    }

    /// An unquoted `--input=2xf32=1 2` arrives as two words, and half of it would be a valid input.
    fn add_plain_word(&mut self, word: OsString) -> Result<()> {
        let text = word.to_string_lossy();
        let previous = self
            .words
            .last()
            .map(|it| it.to_string_lossy())
            .unwrap_or_default();
        let takes_words = self.command.get_positionals().next().is_some();
        let flag = ["module", "baseline"]
            .into_iter()
            .find(|it| self.find(it).is_some());
        let is_file = std::path::Path::new(&word)
            .extension()
            .is_some_and(|it| it.to_string_lossy().starts_with(char::is_alphabetic));
        if let Some(flag) = flag.filter(|_| is_file && !previous.contains('=')) {
            return Err(usage(format!(
                "name the file with a flag, as in --{flag}={}",
                halmark_text::shell_word(&text)
            )));
        } else if self.words.len() == 1 && text.starts_with("bench") {
            return Err(usage("a benchmark needs no command: halmark --module=FILE"));
        } else if matches!(&*text, "-h" | "-V") || takes_words || !previous.starts_with("--") {
            self.words.push(word);
            self.has_plain_word = true;
            return Ok(());
        }
        Err(usage(match text.strip_prefix('-') {
            Some(name) if name.starts_with(char::is_alphabetic) && name != "inf" => {
                format!("`{text}` has one dash; did you mean -{text}?")
            }
            _ => format!(
                "`{text}` belongs to no flag; if it is part of the value before it, put that in \
                 quotes: '{previous} {text}'"
            ),
        }))
    }

    fn add_foreign(&mut self, name: &str, value: Option<&OsStr>) -> Result<()> {
        // Beside --data_root, --device only names a folder.
        let runs_modules = self.find("device").is_some() && self.find("data_root").is_none();
        let value = value.map(OsStr::to_string_lossy);
        if let Some(flag) = PeerFlag::new(name, value.as_deref()).filter(|_| runs_modules) {
            self.peer_flags.push(flag);
            return Ok(());
        }
        let ours = self.command.get_arguments().filter_map(Arg::get_long);
        let ours = Vec::from_iter(ours);
        let owners = commands_with(self.root, name);
        if !owners.is_empty() {
            // The benchmark's --benchmark_format is --format in the other commands.
            let is_twin = |flag: &&&str| {
                flag.strip_prefix("benchmark_") == Some(name)
                    || name.strip_prefix("benchmark_") == Some(flag)
            };
            return Err(usage(match ours.iter().find(is_twin) {
                Some(twin) => format!("--{name} does not apply here; did you mean --{twin}?"),
                None => format!(
                    "--{name} does not apply here; it is a flag of `{}`",
                    owners.join("`, `")
                ),
            }));
        }
        let known = ours
            .into_iter()
            .chain(["help", "version"])
            .chain(peer::names().map(|name| -> &str { name }));
        match near_miss(name, known) {
            Some(meant) => Err(usage(format!(
                "unknown flag --{name}; did you mean --{meant}?"
            ))),
            // Scripts pass the same flags to several of IREE's tools, which ignore strangers.
            None if std::ptr::eq(self.command, self.root) => {
                terminal::warning(format_args!("unknown flag --{name} is ignored"));
                Ok(())
            }
            None if name == "model" && self.find("module").is_some() => {
                Err(usage("unknown flag --model; did you mean --module?"))
            }
            None => Err(usage(format!(
                "unknown flag --{name}; --help lists the flags"
            ))),
        }
    }

    /// `BENCHMARK_MIN_TIME` stands in for `--benchmark_min_time`, and so on.
    fn add_environment(&mut self) {
        if self.words.len() == 1 {
            return;
        }
        let names = self.command.get_arguments().filter_map(Arg::get_long);
        for name in names.filter(|name| name.starts_with("benchmark_")) {
            let flag = format!("--{name}");
            let is_flag =
                |word: &OsString| word.split("=").next().is_some_and(|it| it == flag.as_str());
            let variable = name.to_uppercase();
            if let Some(value) = std::env::var_os(&variable).filter(|value| !value.is_empty())
                && !self.words.iter().any(is_flag)
            {
                self.add_flag(name, Some(&value));
                self.variables.push(variable);
            }
        }
    }
}

fn is_value_for(flag: Option<&Arg>, word: &OsString) -> bool {
    let word = word.to_string_lossy();
    if flag.is_some_and(Arg::is_require_equals_set) {
        return word.eq_ignore_ascii_case("true") || word.eq_ignore_ascii_case("false");
    }
    !word.starts_with("--")
}

/// How to invoke each command that has the flag.
fn commands_with(command: &Command, name: &str) -> Vec<String> {
    let own_name = command.get_name();
    let has_flag = (command.get_arguments()).any(|flag| flag.get_long() == Some(name));
    let inner = (command.get_subcommands())
        .flat_map(|inner| commands_with(inner, name))
        .map(|inner| format!("{own_name} {inner}"));
    let own = has_flag.then(|| own_name.to_owned());
    own.into_iter().chain(inner).collect()
}

/// The flag that `name` misspells, abbreviates or lacks the first word of.
fn near_miss<'k>(name: &str, known: impl Iterator<Item = &'k str>) -> Option<&'k str> {
    let name = name.to_lowercase();
    let is_long = name.len() >= 6;
    let distance = |flag: &str| {
        let edits = strsim::damerau_levenshtein(&name, flag);
        if edits <= (name.len() / 4).min(2) {
            Some((0, edits))
        } else if is_long && (flag.starts_with(&name) || flag.ends_with(&format!("_{name}"))) {
            // The shortest is no likelier than another, but the main one of a family comes first.
            Some((1, 0))
        } else {
            (is_long && strsim::jaro(&name, flag) >= 0.88).then_some((2, edits))
        }
    };
    let near = known.filter_map(|flag| Some((distance(flag)?, flag)));
    Some(near.min_by_key(|(distance, _)| *distance)?.1)
}

#[cfg(test)]
mod tests {
    use super::near_miss;

    #[test]
    fn slips_are_near_and_strangers_are_not() {
        let known = [
            "input",
            "module",
            "benchmark_repetitions",
            "dispatch_statistics",
            "expected_output",
            "expected_rtol",
            "v",
        ];
        for (name, meant) in [
            ("inputs", Some("input")),
            ("Module", Some("module")),
            ("moduel", Some("module")),
            ("repetitions", Some("benchmark_repetitions")),
            ("dispatch_stats", Some("dispatch_statistics")),
            ("benchmark_repititions", Some("benchmark_repetitions")),
            ("expected", Some("expected_output")),
            ("expected_tol", Some("expected_rtol")),
            ("x", None),
            ("job_id", None),
            ("benchmark_owner", None),
        ] {
            assert_eq!(near_miss(name, known.into_iter()), meant, "{name}");
        }
    }
}
