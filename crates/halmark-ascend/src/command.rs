//! msprof's command line.

use crate::ReplayOptions;
use halmark_db::UpdateMode;
use std::ffi::OsString;
use std::path::Path;

pub(crate) const MSPROF: &str = "msprof";

/// The words after `msprof`. All paths are absolute.
pub(crate) fn arguments(
    options: &ReplayOptions,
    script: &Path,
    output: &Path,
    database: &Path,
    operators: &[String],
) -> Vec<OsString> {
    let mut output_flag = OsString::from("--output=");
    output_flag.push(output);
    let mut words = vec![output_flag, options.python.program().into(), script.into()];
    words.extend(["--execution-mode", "inprocess"].map(OsString::from));
    if !options.fail_fast {
        words.push("--continue-on-error".into());
    }
    words.extend(["--database-path".into(), database.into()]);
    if options.repeat_count > 0 {
        let count = options.repeat_count.to_string();
        words.extend(["--repeat-count", &count].map(OsString::from));
    }
    let mode = match options.mode {
        UpdateMode::MissingOnly => "missing-only",
        _ => "all",
    };
    words.extend(["--update-mode", mode].map(OsString::from));
    if !operators.is_empty() {
        words.push("--op".into());
        words.extend(operators.iter().map(OsString::from));
    }
    let ranks = &options.ranks;
    let address = Some(ranks.master_address.clone());
    for (name, value) in [
        (
            "ep-size",
            (ranks.ep_size > 0).then(|| ranks.ep_size.to_string()),
        ),
        ("nproc-per-node", ranks.per_node.map(|it| it.to_string())),
        ("nnodes", Some(ranks.nodes.to_string())),
        ("node-rank", Some(ranks.node_rank.to_string())),
        ("master-addr", address.filter(|it| !it.is_empty())),
        ("master-port", ranks.master_port.map(|it| it.to_string())),
    ] {
        if let Some(value) = value {
            words.extend([
                format!("--dispatch-ffn-combine-{name}").into(),
                value.into(),
            ]);
        }
    }
    words
}

/// The command as one would type it in a POSIX shell.
pub(crate) fn shown(arguments: &[OsString]) -> String {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "-_=./:,+@%".contains(it);
    let mut line = String::from(MSPROF);
    for word in arguments.iter().map(|word| word.to_string_lossy()) {
        line += &if !word.is_empty() && word.chars().all(is_plain) {
            format!(" {word}")
        } else {
            format!(" '{}'", word.replace('\'', r"'\''"))
        };
    }
    line
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_shell_reads_the_shown_command_as_it_was_run() {
        let words = ["--output=/a/b", "it's $(x) y", ""].map(Into::into);
        let expected = r"msprof --output=/a/b 'it'\''s $(x) y' ''";
        assert_eq!(super::shown(&words), expected);
    }
}
