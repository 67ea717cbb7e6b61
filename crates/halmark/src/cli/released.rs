//! Holds the command line to `released.txt`, which lists what scripts may rely on.

use clap::{Arg, Command};
use std::collections::BTreeSet;

#[test]
fn commands_flags_and_values_are_only_ever_added() {
    let mut current = BTreeSet::new();
    list(&super::definitions(), "halmark", &mut current);
    let released = BTreeSet::from_iter(
        include_str!("../flags/released.txt")
            .lines()
            .map(String::from),
    );
    let lines = |of: &BTreeSet<String>, less| Vec::from_iter(of.difference(less).cloned());
    let (lost, new) = (lines(&released, &current), lines(&current, &released));
    assert!(
        lost.is_empty(),
        "flags may only be added, since scripts rely on them; keep these, if only as aliases:\n{}\n",
        lost.join("\n")
    );
    assert!(
        new.is_empty(),
        "these can never be removed once released; add them to src/flags/released.txt:\n{}\n",
        new.join("\n")
    );
}

fn list(command: &Command, path: &str, lines: &mut BTreeSet<String>) {
    lines.insert(path.into());
    for flag in command.get_arguments() {
        lines.extend(spellings(flag).iter().map(|it| format!("{path} {it}")));
    }
    for inner in command.get_subcommands() {
        for name in inner.get_all_aliases().chain([inner.get_name()]) {
            list(inner, &format!("{path} {name}"), lines);
        }
    }
}

/// Each name of the flag, alone and with each of its named values.
fn spellings(flag: &Arg) -> Vec<String> {
    let values = match flag.get_action().takes_values() {
        true => flag.get_possible_values(),
        false => Vec::new(),
    };
    let values = values.iter().flat_map(|it| it.get_name_and_aliases());
    let Some(long) = flag.get_long() else {
        return values.map(String::from).collect();
    };
    let values = Vec::from_iter(values);
    let mut spellings = Vec::new();
    for name in flag.get_all_aliases().into_iter().flatten().chain([long]) {
        spellings.push(format!("--{name}"));
        spellings.extend(values.iter().map(|value| format!("--{name}={value}")));
    }
    spellings
}
