//! `--baseline_flag` and `--candidate_flag`, laid over the flags that both sides share.

use super::with_inert_words;
use crate::commands::compare::{CompareFlags, SideFlags};
use crate::exit::usage;
use crate::flags::spelling::Normalized;
use anyhow::Result;
use clap::{Args, Command, FromArgMatches};
use std::ffi::{OsStr, OsString};

/// Flags that are given once for each name, so a side replaces only the value of the same name.
const BY_NAME: [&str; 5] = ["override", "dim", "compile_flag", "define", "bind"];

/// `words` are the whole command line, normalized.
pub(super) fn resolve(root: &Command, words: &[OsString], flags: &mut CompareFlags) -> Result<()> {
    let allowed = SideFlags::augment_args(Command::new("side"));
    let allowed = Vec::from_iter(
        allowed
            .get_arguments()
            .filter_map(|it| Some(it.get_long()?.replace('-', "_"))),
    );
    for (side, own) in flags
        .sides
        .iter_mut()
        .zip([&flags.baseline_flag, &flags.candidate_flag])
    {
        if own.is_empty() {
            continue;
        }
        let line = words[..2].iter().cloned().chain(own.iter().map(Into::into));
        let line = Normalized::new(root, line.collect())?;
        line.peer_flags.iter().try_for_each(|it| it.judge())?;
        let own = &line.words[2..];
        if let Some(word) = own.iter().find(|it| !allowed.contains(&subject(it).0)) {
            return Err(usage(format!(
                "`{}` cannot be given for one side; these can: --{}",
                word.display(),
                allowed.join(", --")
            )));
        }
        let shared = words
            .iter()
            .filter(|word| own.iter().all(|it| subject(it) != subject(word)));
        let matches = root
            .clone()
            .try_get_matches_from(shared.chain(own))
            .map_err(with_inert_words)?;
        let matches = matches.subcommand().map_or(&matches, |(_, inner)| inner);
        *side = Some(Box::new(SideFlags::from_arg_matches(matches)?.get()));
    }
    Ok(())
}

/// The flag that `word` sets, and for some flags the name that it gives a value.
fn subject(word: &OsStr) -> (String, Option<String>) {
    let word = word.to_string_lossy();
    let mut parts = word.strip_prefix("--").unwrap_or_default().split('=');
    let flag = parts.next().unwrap_or_default();
    (
        flag.into(),
        parts
            .next()
            .filter(|_| BY_NAME.contains(&flag))
            .map(Into::into),
    )
}
