//! `halmark db merge`: the recordings of several shards or machines, into one folder.

use super::{MergeFlags, print_report};
use anyhow::{Context, Result, ensure};
use clap::Args;
use halmark_db::{Database, Source};
use halmark_text::inert;
use std::path::PathBuf;

#[derive(Debug, Args)]
pub(super) struct SourceFlags {
    /// Folders that `halmark db record` made, on devices of one kind
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// The database's folder, which is created if need be
    #[arg(long, value_name = "DIR")]
    database_path: PathBuf,
    #[command(flatten)]
    merge: MergeFlags,
}

pub(super) fn run(flags: &SourceFlags) -> Result<()> {
    let (mut first, mut rows) = (None, Vec::new());
    for folder in &flags.folders {
        let Some((origin, more)) = Database::open(folder)?.without_recovery().recorded()? else {
            continue;
        };
        let (other, known) = first.get_or_insert((folder.display(), origin.clone()));
        ensure!(
            *known == origin,
            inert(&format!(
                "{other} holds times from {known}, and {} from {origin}; give each device a folder of its own",
                folder.display()
            ))
        );
        rows.extend(more);
    }
    let (_, origin) = first.context("the folders hold no rows, so there is nothing to merge")?;
    let options = flags.merge.options(Source::Recorded(origin));
    print_report(
        &flags
            .merge
            .database(&flags.database_path)
            .update(&rows, &options)?,
    )
}
