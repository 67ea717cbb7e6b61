//! The commands, and how a command line is parsed. The help, the completions and the man page come
//! from the same definitions.

#[cfg(test)]
mod released;
mod sides;

use crate::flags::peer::PeerFlag;
use crate::flags::spelling::Normalized;
use crate::flags::{BenchmarkFlags, DemoFlags, DevicesFlags, InspectFlags, RunFlags, about};
use crate::terminal;
use clap::builder::BoolishValueParser;
use clap::{Arg, ArgAction, CommandFactory, FromArgMatches, Parser, Subcommand, ValueHint};
use std::ffi::OsString;
use std::path::PathBuf;

/// Tells you where a compute program's time goes.
///
/// Without a command it benchmarks a model, an IREE module, a WGSL shader or a manifest of shaders,
/// with the flags of iree-benchmark-module. Flags take `=` or a space, and `_` or `-`. A switch may be given
/// `=true` or `=false`.
#[derive(Debug, Parser)]
#[command(
    name = "halmark",
    version,
    args_conflicts_with_subcommands = true,
    args_override_self = true,
    override_usage = "halmark --module=FILE [OPTIONS]\n       halmark <COMMAND>",
    help_template = about::template(),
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
    /// Benchmark and explain a built-in model, with a row for each dispatch function
    ///
    /// It is an IREE module on the CPU. With a GPU as --device, or where halmark has no CPU devices,
    /// as on Windows, it is a WGSL pipeline.
    Demo(DemoFlags),
    /// Tell why a model or a shader is slow: its layers and kernels against the device's peaks, and what to try
    Explain(crate::commands::explain::ExplainFlags),
    /// Call a function once, then print, save or check its results
    Run(RunFlags),
    /// Show a module's functions, targets and kernels, without running any of it
    Inspect(InspectFlags),
    /// List what --device can name
    Devices(DevicesFlags),
    /// Tell whether a change made a module faster or slower, and in which kernels
    Compare(crate::commands::compare::CompareFlags),
    /// Find a model's fastest build, or the fastest values of WGSL kernels, for later runs to use
    Tune(crate::commands::tune::TuneFlags),
    /// List, export, import or clear tuned values and compiled models
    Cache(crate::commands::cache::CacheCommand),
    /// Fill or query a database of operators' times
    Db(crate::commands::db::DbCommand),
    /// List or run a capture made with --device_replay_output
    Replay(crate::commands::replay::ReplayFlags),
    /// Run a job that --print_job wrote, and print its progress and result as JSON lines
    Job {
        /// The job, or - for standard input
        #[arg(value_name = "FILE")]
        file: PathBuf,
        /// Cancel the job when standard input closes, as it does when the caller dies
        #[arg(long)]
        tied: bool,
    },
    /// Work for the halmark whose --via started this one
    #[command(hide = true)]
    Serve,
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
    // These come with the flags that commands share, and are refused there.
    let hide = |names: &'static [&str]| {
        move |command: clap::Command| {
            names
                .iter()
                .fold(command, |it, name| it.mut_arg(name, |flag| flag.hide(true)))
        }
    };
    let command = Cli::command().mut_subcommand("tune", hide(&["setup", "setup_input"]));
    adapt(command.mut_subcommand("db", |it| {
        it.mut_subcommand("record", hide(&["via", "via_halmark"]))
    }))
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

/// Whether this binary was started under the name of IREE's tool for one call.
pub(crate) fn stands_for_run_module() -> bool {
    let program = std::env::args_os().next().unwrap_or_default();
    std::path::Path::new(&program)
        .file_stem()
        .is_some_and(|it| it == "iree-run-module")
}

/// Mistakes are found in this order: spelling and values, conflicts, then unsupported flags.
pub(crate) fn parse(mut arguments: Vec<OsString>) -> anyhow::Result<Cli> {
    if stands_for_run_module() {
        arguments.insert(1, "run".into());
    }
    // An empty flagfile leaves no word either, but whoever gave one did not ask for help.
    let command = command().arg_required_else_help(arguments.len() <= 1);
    let line = Normalized::new(&command, arguments)?;
    let matches = command
        .clone()
        .try_get_matches_from(&line.words)
        .map_err(with_inert_words)
        .inspect_err(|error| {
            if error.use_stderr() && !line.variables.is_empty() {
                terminal::say(format_args!(
                    "note: the environment sets {}",
                    line.variables.join(", ")
                ));
            }
        })?;
    let mut cli = Cli::from_arg_matches(&matches)?;
    line.warn_of_repeats();
    if let Some(Command::Compare(flags)) = &mut cli.command {
        sides::resolve(&command, &line.words, flags)?;
    }
    if !line.peer_flags.is_empty() {
        let mut job = cli.benchmark.job()?;
        // IREE's profiling flags conflict with all that ours for the same purpose does.
        job.diagnostics.print_device_statistics |=
            line.peer_flags.iter().any(PeerFlag::asks_for_profiling);
        job.check_conflicts()?;
    }
    line.peer_flags.iter().try_for_each(PeerFlag::judge)?;
    Ok(cli)
}

/// clap quotes the user's words as they are.
fn with_inert_words(mut error: clap::Error) -> clap::Error {
    use clap::error::{ContextKind, ContextValue};
    for kind in [
        ContextKind::InvalidArg,
        ContextKind::InvalidValue,
        ContextKind::InvalidSubcommand,
    ] {
        if let Some(ContextValue::String(word)) = error.get(kind)
            && let shown = halmark_text::inert(word)
            && shown != *word
        {
            error.insert(kind, ContextValue::String(shown));
            error.remove(ContextKind::Suggested);
        }
    }
    error
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_definitions_are_consistent() {
        super::command().debug_assert();
    }
}
