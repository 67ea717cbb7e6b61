//! The engine as the binary sets it up: trusting, cancelled by signals, and with the demo built in.

use crate::interrupt::Interrupt;
use crate::terminal;
use crate::watchdog::{LastWords, Watchdog};
use halmark_host::{Host, Source};
use halmark_job::{BenchmarkJob, Engine, Event, ExplainJob, Job, Output};
use std::path::Path;
use std::{fs, io};

/// The names by which a job asks for the built-in programs.
pub(crate) const DEMO_MODEL: &str = "builtin:demo.vmfb";
pub(crate) const DEMO_PIPELINE: &str = "builtin:demo.toml";

/// The CPU devices run on no other processor than these two.
const MODULE: &[u8] = if cfg!(target_arch = "aarch64") {
    include_bytes!("../demo/demo-aarch64.vmfb")
} else {
    include_bytes!("../demo/demo-x86_64.vmfb")
};

/// The binary's engine, which trusts what its user names.
#[allow(unsafe_code)]
pub(crate) fn engine<'a>() -> Engine<'a> {
    // SAFETY: Naming a file on the command line is trusting it, as the README says.
    let engine = unsafe { Engine::trusting() };
    let command = std::env::current_exe().unwrap_or_else(|_| "halmark".into());
    (engine
        .with_command(command)
        .with_guest(crate::commands::serve::guest()))
    .with_program_prints(|text| terminal::say_lines(text))
}

/// The devices with their default settings.
pub(crate) fn host() -> Host {
    let host = engine().host(&Default::default());
    host.expect("the default settings are valid")
}

/// Runs `job` until it ends or a signal cancels it. If it cannot return, the process ends after
/// `last_words`.
pub(crate) fn execute(
    job: &Job,
    last_words: LastWords,
    watcher: impl FnMut(Event<'_>),
) -> halmark_job::Result<Output> {
    interruptible(watcher, |engine, interrupt| {
        let watchdog = Watchdog::start(job, last_words, interrupt.shared())?;
        with_demo(engine.with_rescue(watchdog.rescue.clone()), job)?.execute(job)
    })
}

/// Gives `work` an engine that signals cancel.
pub(crate) fn interruptible<T>(
    mut watcher: impl FnMut(Event<'_>),
    work: impl FnOnce(Engine<'_>, &Interrupt) -> T,
) -> T {
    if let Err(error) = halmark_cpu::report_kernel_crashes() {
        terminal::warning(error);
    }
    let (interrupt, mut is_caught) = (Interrupt::default(), false);
    let engine = engine()
        .with_cancellation(interrupt.flag())
        .with_watcher(|event| {
            // Until then nothing is lost if a signal ends the process.
            if let Event::Started | Event::Progress { .. } = event
                && !std::mem::replace(&mut is_caught, true)
                && let Err(error) = interrupt.catch()
            {
                terminal::warning(format_args!("{error:#}"));
            }
            watcher(event);
        });
    work(engine, &interrupt)
}

/// Gives the engine the built-in program that `job` names, if it names one.
fn with_demo<'a>(engine: Engine<'a>, job: &Job) -> halmark_job::Result<Engine<'a>> {
    let names = |name| match job {
        Job::Benchmark(BenchmarkJob { module, .. }) | Job::Explain(ExplainJob { module, .. }) => {
            *module == [Path::new(name)]
        }
        _ => false,
    };
    Ok(if names(DEMO_MODEL) {
        engine.with_source(DEMO_MODEL, Source::from_vmfb("demo", MODULE)?)
    } else if names(DEMO_PIPELINE) {
        engine.with_source(DEMO_PIPELINE, pipeline()?)
    } else {
        engine
    })
}

/// A manifest finds its shaders on disk, and needs them no longer once it is open.
fn pipeline() -> halmark_job::Result<Source> {
    let unpack = || {
        let folder = tempfile::tempdir()?;
        fs::write(
            folder.path().join("demo.toml"),
            include_str!("../demo/demo.toml"),
        )?;
        fs::write(
            folder.path().join("demo.wgsl"),
            include_str!("../demo/demo.wgsl"),
        )?;
        io::Result::Ok(folder)
    };
    let lost = |error| {
        io::Error::other(format!(
            "cannot unpack the demo into a temporary folder: {error}"
        ))
    };
    let folder = unpack().map_err(lost)?;
    Ok(Source::read_wgsl(folder.path().join("demo.toml"))?)
}
