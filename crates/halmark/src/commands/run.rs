//! `halmark run`: one call.

use crate::flags::{RunFlags, fill};
use crate::screen::Screen;
use anyhow::Result;
use halmark_job::{Job, RunJob};

pub(crate) fn run(flags: &RunFlags) -> Result<()> {
    let mut job = fill!(RunJob, flags.module => module);
    job.call = flags.tuned.apply(flags.call.get());
    job.devices = flags.devices.get();
    job.results = flags.results.get();
    let mut screen = Screen::default();
    screen.names_function = crate::cli::stands_for_run_module();
    screen.run(Job::Run(job), &flags.job)
}
