//! The help, the completions and the man page, which must all tell of the same flags.

use std::collections::BTreeSet;

use halmark_tests::{Invocation, halmark};

use crate::support::*;

/// A command's words, and the flags that its help lists.
type Command = (Vec<String>, BTreeSet<String>);

/// The command and all below it, as their help tells.
fn commands(words: Vec<String>) -> Vec<Command> {
    let help = halmark().args(&words).arg("-h").run();
    let (mut section, mut flags, mut below) = ("", BTreeSet::new(), Vec::new());
    for line in help.success().stdout.lines() {
        let indent = line.len() - line.trim_start().len();
        let mut terms = line.split([' ', '[']).filter(|it| !it.is_empty());
        match (indent, terms.next()) {
            (0, Some(_)) => section = line,
            (2, Some(name)) if section == "Commands:" && name != "help" => {
                below.extend(commands([&words[..], &[name.into()]].concat()));
            }
            (6, Some(flag)) if flag.starts_with("--") => drop(flags.insert(flag.into())),
            _ => {}
        }
    }
    below.insert(0, (words, flags));
    below
}

fn script(shell: &str) -> String {
    let run = halmark().args(["completions", shell]).run();
    run.success().stdout.clone()
}

/// What bash offers for the last of `words`, which are split as bash splits them.
fn offers(script: &str, words: &[&str]) -> Vec<String> {
    let ask = r#"source ./script; COMP_WORDS=(halmark "$@"); COMP_CWORD=$#
        _halmark halmark "${COMP_WORDS[$#]}" "${COMP_WORDS[$# - 1]}"; echo "${COMPREPLY[@]}""#;
    let folder = folder_with(&[("script", script), ("model.vmfb", "")]);
    let bash = Invocation::new("bash").args(["-c", ask, "bash"]);
    let run = bash.args(words).current_dir(&folder).run();
    let offers = run.success().stdout.split_whitespace();
    offers.map(String::from).collect()
}

#[test]
fn bash_completes_commands_flags_values_and_files() {
    let script = script("bash");
    for (words, expected) in [
        ("com", "compare completions"),
        ("db q", "query"),
        ("--dispatch", "--dispatch_statistics"),
        ("db query --input_s", "--input_shapes"),
        ("cache clear --fo", "--force"),
        ("compare --format m", "markdown"),
        ("--benchmark_format = c", "console csv"),
        ("tune --shader_checks = o", "on off"),
        ("demo --device local", "local-sync local-task"),
        ("run --module = mo", "model.vmfb"),
        ("completions f", "fish"),
    ] {
        let found = offers(&script, &Vec::from_iter(words.split(' ')));
        assert_eq!(found.join(" "), expected, "{words}");
    }
}

#[test]
fn every_shell_has_every_flag() {
    let flags = BTreeSet::from_iter(commands(Vec::new()).into_iter().flat_map(|it| it.1));
    assert!(
        flags.len() > 80 && flags.contains("--fail_fast"),
        "{flags:?}"
    );
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = script(shell).replace(" -l ", " --");
        let lacking = Vec::from_iter(flags.iter().filter(|flag| !script.contains(*flag)));
        assert!(lacking.is_empty(), "{shell} lacks {lacking:?}");
    }
    let run = halmark().args(["completions", "csh"]).run();
    assert_refused(run.stdout_is(""), 2, &["bash", "powershell"]);
}

#[test]
fn the_man_page_has_every_command_with_its_own_flags() {
    let run = halmark().arg("man").run();
    let page = run.success().stdout.replace("\\-", "-").replace('"', "");
    assert_eq!(page.matches("\n.TH ").count(), 1);
    let section = |title: &str| {
        let mut sections = page.split("\n.SH ");
        sections.find_map(|it| it.strip_prefix(title)?.strip_prefix('\n'))
    };
    for (words, flags) in commands(Vec::new()) {
        let title = match words.join(" ").to_uppercase().as_str() {
            "" => "OPTIONS OF THE BENCHMARK".into(),
            "CACHE" | "DB" => continue,
            name => format!("HALMARK {name}"),
        };
        let text = section(&title).unwrap_or_else(|| panic!("no section {title}"));
        let lacks = |flag: &&String| !text.contains(&format!("\\fB{flag}\\fR"));
        let lacking = Vec::from_iter(flags.iter().filter(lacks));
        assert!(lacking.is_empty(), "{title} lacks {lacking:?}");
    }
    assert!(section("EXIT STATUS").unwrap().contains("130"));
    assert!(section("ENVIRONMENT").unwrap().contains("XDG_CACHE_HOME"));
}
