//! `halmark db import`: in-model times from a model's profile.

use super::location::LocationFlags;
use super::{MergeFlags, merge, print_report};
use anyhow::Result;
use clap::Args;
use halmark_ascend::Ranks;
use halmark_db::{Profile, ProfileOptions, Source};
use std::path::PathBuf;

#[derive(Debug, Args)]
pub(super) struct ImportFlags {
    /// kernel_details.csv files, or folders with one below them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    merge: MergeFlags,
    /// The EP Size of the DispatchFFNCombine rows; 0 for none
    #[arg(long, alias = "ep_size", value_name = "N", default_value_t = Ranks::default().ep_size)]
    dispatch_ffn_combine_ep_size: u32,
    #[command(flatten)]
    location: LocationFlags,
}

pub(super) fn run(flags: &ImportFlags) -> Result<()> {
    let database = flags.merge.database(&flags.location.folder()?);
    let source = Source::Imported(flags.location.origin());
    database.check_source(&source)?;
    let mut reading = ProfileOptions::default();
    reading.ep_size = Some(flags.dispatch_ffn_combine_ep_size);
    let profile = Profile::read_in_model(&flags.files, &reading)?;
    print_report(&merge(&database, &profile, flags.merge.options(source))?)
}
