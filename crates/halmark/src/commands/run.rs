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
    Screen::default().run(Job::Run(job), flags.job.print_job)
}
