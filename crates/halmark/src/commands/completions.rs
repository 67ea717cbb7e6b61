//! `halmark completions`: a shell's script, made from the flags' definitions.

use super::print;
use anyhow::Result;
use clap_complete::Shell;

const BASH_PREVIOUS_WORD: &str = "    prev=\"$3\"\n";
/// Bash makes three words of `--flag=value`, and the generated script expects two.
const BASH_SKIP_EQUALS: &str = "    [[ $prev == = ]] && prev=\"${COMP_WORDS[COMP_CWORD-2]}\"\n";

pub(crate) fn run(shell: Shell, mut root: clap::Command) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut root, "halmark", &mut script);
    let script = String::from_utf8(script)?;
    print(&match shell {
        Shell::Bash => {
            let both = [BASH_PREVIOUS_WORD, BASH_SKIP_EQUALS].concat();
            script.replacen(BASH_PREVIOUS_WORD, &both, 1)
        }
        _ => script,
    })
}
