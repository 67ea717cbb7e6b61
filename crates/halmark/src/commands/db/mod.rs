//! `halmark db`: the operator performance database.

mod import;
mod location;
mod merge;
mod query;
mod record;
mod update;

use crate::exit::Exit;
use crate::screen::print_report;
use anyhow::Result;
use clap::{Args, Subcommand, ValueEnum};
use halmark_db::{Database, Profile, Report, Source, UpdateMode, UpdateOptions};
use std::path::Path;

#[derive(Debug, Args)]
pub(crate) struct DbCommand {
    #[command(subcommand)]
    action: Action,
}

#[derive(Debug, Subcommand)]
enum Action {
    /// Fill the isolated times from an Ascend profile, or by running msprof on a replay script
    Update(Box<update::UpdateFlags>),
    /// Fill the in-model times from the kernel_details.csv of a model's run on Ascend
    Import(Box<import::ImportFlags>),
    /// Measure the isolated and in-model times of a module's kernels, on one of halmark's devices
    Record(Box<record::RecordFlags>),
    /// Add the rows of other recorded folders, such as those of --shard
    Merge(Box<merge::SourceFlags>),
    /// Find an operator's rows by their shapes
    Query(Box<query::QueryFlags>),
}

pub(crate) fn run(command: &DbCommand) -> Result<()> {
    let outcome = match &command.action {
        Action::Update(flags) => update::run(flags),
        Action::Import(flags) => import::run(flags),
        Action::Record(flags) => record::run(flags),
        Action::Merge(flags) => merge::run(flags),
        Action::Query(flags) => query::run(flags),
    };
    outcome.map_err(with_exit_status)
}

/// The flags of every command that stores times.
#[derive(Debug, Args)]
struct MergeFlags {
    /// Only these operators; a file's or a replay script's name will do
    #[arg(long, alias = "ops", value_name = "NAME", num_args = 1.., value_delimiter = ',')]
    op: Vec<String>,
    /// Which rows take new times
    #[arg(long, value_name = "MODE", value_enum, default_value_t)]
    update_mode: Mode,
    /// Print the report, and write nothing in the database
    #[arg(long)]
    dry_run: bool,
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
enum Mode {
    #[default]
    All,
    #[value(alias = "missing_only")]
    MissingOnly,
}

impl MergeFlags {
    /// The database in `folder`, which its first update creates.
    fn database(&self, folder: &Path) -> Database {
        let database = Database::at(folder);
        if self.dry_run {
            database.without_recovery()
        } else {
            database
        }
    }

    fn options(&self, source: Source) -> UpdateOptions {
        let mut options = UpdateOptions::default();
        options.source = source;
        options.operators.clone_from(&self.op);
        options.dry_run = self.dry_run;
        options.mode = match self.update_mode {
            Mode::All => UpdateMode::All,
            Mode::MissingOnly => UpdateMode::MissingOnly,
        };
        options
    }
}

fn merge(database: &Database, profile: &Profile, mut options: UpdateOptions) -> Result<Report> {
    options.warnings.extend_from_slice(profile.warnings());
    Ok(database.update(profile.measurements(), &options)?)
}

fn with_exit_status(error: anyhow::Error) -> anyhow::Error {
    use halmark_ascend::ErrorKind as Ascend;
    use halmark_db::ErrorKind as Db;
    let ascend = error.downcast_ref().map(halmark_ascend::Error::kind);
    let database = error.downcast_ref().map(halmark_db::Error::kind);
    match (ascend, database) {
        (Some(Ascend::Cancelled), _) => Exit::Interrupted.into(),
        (Some(Ascend::InvalidOption), _) | (_, Some(Db::UnknownOperator | Db::InvalidInput)) => {
            Exit::Usage(format!("{error:#}")).into()
        }
        _ => error,
    }
}
