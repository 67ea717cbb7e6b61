//! Every flag, defined once. The help, the completions and the man page come from these definitions.

pub(crate) mod about;
mod benchmark;
mod cache;
mod flagfile;
mod peer;
mod program;
#[cfg(test)]
mod released;
mod results;
mod spelling;
mod tuned;
mod values;

pub(crate) use benchmark::{BenchmarkFlags, DiagnosticFlags, ListFlags, MeasureFlags, ReportFlags};
pub(crate) use cache::CacheFlags;
pub(crate) use program::{CallFlags, DeviceFlags, ModuleFlags};
pub(crate) use results::{ExpectationFlags, ResultFlags, Results, ToleranceFlags};
pub(crate) use tuned::{TunedFlags, tell_tuning, tuned_values};

use crate::terminal;
use clap::builder::BoolishValueParser;
use clap::{
    Arg, ArgAction, Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum, ValueHint,
};
use peer::PeerFlag;
use spelling::Normalized;
use std::ffi::OsString;

/// Tells you where a compute program's time goes.
///
/// Without a command it benchmarks an IREE module, a WGSL shader or a manifest of shaders, with the
/// flags of iree-benchmark-module. Flags take `=` or a space, and `_` or `-`. A switch may be given
/// `=true` or `=false`.
#[derive(Debug, Parser)]
#[command(
    name = "halmark",
    version,
    args_conflicts_with_subcommands = true,
    args_override_self = true,
    override_usage = "halmark --module=FILE [OPTIONS]\n       halmark <COMMAND>",
    after_help = about::short(),
    after_long_help = about::long()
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
    ///
    /// It is an IREE module on the CPU. With a GPU as --device, or where halmark has no CPU devices,
    /// as on Windows, it is a WGSL pipeline.
    Demo(DemoFlags),
    /// Call a function once, then print, save or check its results
    Run(RunFlags),
    /// Show a module's functions, targets and kernels, without running any of it
    Inspect(InspectFlags),
    /// List what --device can name
    Devices(DevicesFlags),
    /// Tell whether a change made a module faster or slower, and in which kernels
    Compare(crate::commands::compare::CompareFlags),
    /// Find the fastest correct values of each WGSL kernel, for later runs to use
    Tune(crate::commands::tune::TuneFlags),
    /// List, export, import or clear the values that tuning chose
    Cache(crate::commands::cache::CacheCommand),
    /// Fill or query a database of operators' times
    Db(crate::commands::db::DbCommand),
    /// List or run a capture made with --device_replay_output
    Replay(crate::commands::replay::ReplayFlags),
    /// Print a script that completes commands and flags in a shell
    ///
    /// Load it from the shell's start-up file.
    ///
    /// bash, and zsh after compinit: eval "$(halmark completions SHELL)"
    ///
    /// fish: halmark completions fish | source
    ///
    /// powershell: halmark completions powershell | Out-String | Invoke-Expression
    ///
    /// elvish: eval (halmark completions elvish | slurp)
    Completions {
        /// The shell to complete in
        shell: clap_complete::Shell,
    },
    /// Print the man page, which covers every command
    ///
    /// To install it, save it as halmark.1 in a folder such as ~/.local/share/man/man1.
    Man,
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

/// The commands as the completions and the man page show them, where a switch takes no value.
pub(crate) fn definitions() -> clap::Command {
    fn adapt(command: clap::Command) -> clap::Command {
        let flagfile = Arg::new("flagfile")
            .long("flagfile")
            .value_name("FILE")
            .help("Read flags from a file, one on each line")
            .help_heading(None);
        let has_flags = command.get_arguments().any(|it| !it.is_positional());
        command
            .args(has_flags.then_some(flagfile))
            .mut_args(|flag| with_hint(underscored(flag)))
            .mut_subcommands(adapt)
    }
    adapt(Cli::command())
}

/// The commands as they are parsed.
fn command() -> clap::Command {
    fn adapt(command: clap::Command) -> clap::Command {
        command.mut_args(with_truth_value).mut_subcommands(adapt)
    }
    adapt(definitions())
}

/// IREE's tools have `_` in their names.
fn underscored(flag: Arg) -> Arg {
    match flag.get_long().map(|name| name.replace('-', "_")) {
        Some(name) => flag.long(name),
        None => flag,
    }
}

/// A value's name tells a shell what to complete.
fn with_hint(flag: Arg) -> Arg {
    match flag.get_value_names() {
        Some([name]) if name.contains("FILE") => flag.value_hint(ValueHint::FilePath),
        Some([name]) if *name == "DIR" => flag.value_hint(ValueHint::DirPath),
        _ => flag,
    }
}

/// Scripts for IREE's tools write `--switch=true`.
fn with_truth_value(flag: Arg) -> Arg {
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
    // An empty flagfile leaves no word either, but whoever gave one did not ask for help.
    let command = command().arg_required_else_help(arguments.len() <= 1);
    let line = Normalized::new(&command, arguments)?;
    let matches = command
        .clone()
        .try_get_matches_from(&line.words)
        .inspect_err(|error| {
            if error.use_stderr() && !line.variables.is_empty() {
                terminal::note(format_args!(
                    "the environment sets {}",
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
