//! The command line: flags into a job, and its result onto the terminal.

mod cli;
mod commands;
mod engine;
mod exit;
mod flags;
mod interrupt;
mod screen;
mod terminal;
mod watchdog;

use cli::{Cli, Command};
use std::process::ExitCode;
use std::{panic, thread};

/// What Linux and macOS give the main thread. Windows gives it 1 MiB, and shaders compile on it.
const STACK_BYTES: usize = 8 << 20;

fn main() -> ExitCode {
    let work = || exit::report(cli::parse(std::env::args_os().collect()).and_then(run)).into();
    if cfg!(windows)
        && let Ok(thread) = thread::Builder::new().stack_size(STACK_BYTES).spawn(work)
    {
        return thread.join().unwrap_or_else(|it| panic::resume_unwind(it));
    }
    work()
}

fn run(cli: Cli) -> anyhow::Result<()> {
    match cli.command {
        None => commands::benchmark::run(&cli.benchmark),
        Some(Command::Demo(flags)) => commands::demo::run(&flags),
        Some(Command::Explain(flags)) => commands::explain::run(&flags),
        Some(Command::Run(flags)) => commands::run::run(&flags),
        Some(Command::Inspect(flags)) => commands::inspect::run(&flags),
        Some(Command::Devices(flags)) => commands::devices::run(&flags),
        Some(Command::Cache(command)) => commands::cache::run(&command),
        Some(Command::Compare(flags)) => commands::compare::run(&flags),
        Some(Command::Tune(flags)) => commands::tune::run(&flags),
        Some(Command::Db(command)) => commands::db::run(&command),
        Some(Command::Replay(flags)) => commands::replay::run(&flags),
        Some(Command::Job { file, tied }) => commands::job::run(&file, tied),
        Some(Command::Serve) => commands::serve::run(),
        Some(Command::Completions { shell }) => {
            commands::completions::run(shell, cli::definitions())
        }
        Some(Command::Man) => commands::man::run(cli::definitions()),
    }
}
