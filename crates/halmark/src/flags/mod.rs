//! Every flag, defined once. Help comes from these definitions.

mod benchmark;
mod cache;
mod flagfile;
mod peer;
mod program;
mod results;
mod spelling;
mod tuned;

pub(crate) use benchmark::{BenchmarkFlags, DiagnosticFlags, ListFlags, MeasureFlags, ReportFlags};
pub(crate) use cache::CacheFlags;
pub(crate) use program::{CallFlags, DeviceFlags, ModuleFlags};
pub(crate) use results::{ResultFlags, Results};
pub(crate) use tuned::{TunedFlags, tell_tuning, tuned_values};

use crate::terminal;
use clap::builder::BoolishValueParser;
use clap::{Arg, ArgAction, Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};
use peer::PeerFlag;
use spelling::Normalized;
use std::ffi::OsString;

/// Tells you where a compute program's time goes.
///
/// Without a command it benchmarks a module, with the flags of iree-benchmark-module. Flags take
/// `=` or a space, and `_` or `-`.
#[derive(Debug, Parser)]
#[command(
    name = "halmark",
    version,
    args_conflicts_with_subcommands = true,
    args_override_self = true,
    arg_required_else_help = true
)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,
    #[command(flatten)]
    pub(crate) benchmark: BenchmarkFlags,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Benchmark a built-in model, with a row for each dispatch function
    Demo(DemoFlags),
    /// Call a function once, then print, save or check its results
    Run(RunFlags),
    /// Show a module's functions, targets and kernels, without running any of it
    Inspect(InspectFlags),
    /// List what --device can name
    Devices(DevicesFlags),
    /// List, export, import or clear the values that tuning chose
    Cache(crate::commands::cache::CacheCommand),
    /// Tell whether a change made a module faster or slower, and in which kernels
    Compare(crate::commands::compare::CompareFlags),
    /// Find the fastest correct values of each WGSL kernel, for later runs to use
    Tune(crate::commands::tune::TuneFlags),
    /// Update or query a database of operators' times
    Db(crate::commands::db::DbCommand),
    /// List or run a capture made with --device_replay_output
    Replay(crate::commands::replay::ReplayFlags),
}

#[derive(Debug, Args)]
pub(crate) struct DemoFlags {
    #[command(flatten)]
    pub(crate) devices: DeviceFlags,
    #[command(flatten)]
    pub(crate) measure: MeasureFlags,
    #[command(flatten)]
    pub(crate) report: ReportFlags,
}

#[derive(Debug, Args)]
pub(crate) struct RunFlags {
    #[command(flatten)]
    pub(crate) module: ModuleFlags,
    #[command(flatten)]
    pub(crate) call: CallFlags,
    #[command(flatten)]
    pub(crate) devices: DeviceFlags,
    #[command(flatten)]
    pub(crate) results: ResultFlags,
    #[command(flatten)]
    pub(crate) tuned: TunedFlags,
}

#[derive(Debug, Args)]
pub(crate) struct InspectFlags {
    #[command(flatten)]
    pub(crate) module: ModuleFlags,
    /// The form of the listing
    #[arg(long, value_enum, default_value_t)]
    pub(crate) format: Listing,
}

#[derive(Debug, Args)]
pub(crate) struct DevicesFlags {
    /// The form of the listing
    #[arg(long, value_enum, default_value_t)]
    pub(crate) format: Listing,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub(crate) enum Listing {
    #[default]
    Console,
    Json,
}

/// The command with what its derived form cannot say.
fn command() -> clap::Command {
    fn adapt(command: clap::Command) -> clap::Command {
        let flagfile = Arg::new("flagfile")
            .long("flagfile")
            .value_name("FILE")
            .help("Read flags from a file, one on each line")
            .help_heading(None);
        command
            .arg(flagfile)
            .mut_args(adapt_flag)
            .mut_subcommands(adapt)
    }
    adapt(Cli::command())
}

/// Scripts for IREE's tools write `--flag=true`, and expect `_` in names.
fn adapt_flag(flag: Arg) -> Arg {
    let flag = match flag.get_long().map(|name| name.replace('-', "_")) {
        Some(name) => flag.long(name),
        None => return flag,
    };
    if !matches!(flag.get_action(), ArgAction::SetTrue) {
        return flag;
    }
    flag.action(ArgAction::Set)
        .value_parser(BoolishValueParser::new())
        .value_name("BOOL")
        .num_args(0..=1)
        .require_equals(true)
        .default_missing_value("true")
        .default_value("false")
        .hide_default_value(true)
        .hide_possible_values(true)
}

/// Mistakes are found in this order: spelling and values, conflicts, then unsupported flags.
pub(crate) fn parse(arguments: Vec<OsString>) -> anyhow::Result<Cli> {
    let command = command();
    let line = Normalized::new(&command, arguments)?;
    let matches = command
        .clone()
        .try_get_matches_from(&line.words)
        .inspect_err(|error| {
            if error.use_stderr() && !line.variables.is_empty() {
                terminal::say(format_args!(
                    "note: the environment sets {}",
                    line.variables.join(", ")
                ));
            }
        })?;
    let cli = Cli::from_arg_matches(&matches)?;
    cli.benchmark
        .check_conflicts(line.peer_flags.iter().any(PeerFlag::asks_for_profiling))?;
    line.peer_flags.iter().try_for_each(PeerFlag::judge)?;
    Ok(cli)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_definitions_are_consistent() {
        super::command().debug_assert();
    }
}
