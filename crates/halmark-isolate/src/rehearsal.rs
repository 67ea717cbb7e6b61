//! Running a submission on copies of its buffers, and timing some of its dispatches alone.

use crate::copies::{BufferCopies, run, writable_ranges};
use crate::lock;
#[cfg(test)]
use crate::tests::Watch;
use halmark_hal::{
    BufferRange, Command, CommandBuffer, CommandRecorder, Device, Dispatch, DispatchSample, Result,
    TimingSink,
};
use halmark_machine::Interference;
#[cfg(not(test))]
use halmark_machine::Watch;
use halmark_stats::Summary;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// The first run fills the caches. From the second, a device that decides by a dispatch's cost how
/// to run it learns the warm cost.
const WARM_UP_RUNS: usize = 2;
const MIN_RUNS: usize = 3;
const MAX_RUNS: usize = 15;
const BUDGET: Duration = Duration::from_millis(20);
const MAX_TRIES: usize = 3;
/// Runs are watched together for this long, which is less than a scheduler lets a thread run.
const WATCHED_TIME: Duration = Duration::from_millis(1);

/// The time of a run, and what other work took of the interval around it.
#[derive(Clone, Copy)]
pub(crate) struct Time {
    pub(crate) ns: f64,
    pub(crate) interference: Option<Interference>,
}

/// Returns the time of each dispatch at `indices`, which ascend. The device is idle and untimed.
pub(crate) fn rehearse(
    device: &Device,
    commands: &[Command],
    table: &[Option<BufferRange>],
    indices: &[usize],
) -> Result<Vec<Option<Time>>> {
    let mut copies = BufferCopies::new(device, table);
    let mut times = Vec::with_capacity(indices.len());
    let mut done = 0;
    for &index in indices {
        let Command::Dispatch(dispatch) = &commands[index] else {
            unreachable!("only dispatches are picked");
        };
        copies.advance(&commands[done..index])?;
        times.push(measure(device, &mut copies, dispatch)?);
        done = index + 1;
    }
    Ok(times)
}

/// Leaves the copies as one run of `dispatch` does.
fn measure(
    device: &Device,
    copies: &mut BufferCopies<'_>,
    dispatch: &Dispatch,
) -> Result<Option<Time>> {
    let dispatch = copies.redirect(dispatch)?;
    let restore = copies.save(&writable_ranges(&dispatch)?)?;
    let mut recorder = CommandRecorder::new();
    recorder.dispatch(dispatch)?;
    let launch = device.create_command_buffer(recorder)?;

    let samples = Arc::new(Samples::default());
    device.start_timing(samples.clone())?;
    let repeated = repeat(device, &restore, &launch);
    let stopped = device.stop_timing();
    let runs = repeated?;
    stopped.map(|()| samples.median(&runs))
}

/// Returns the interference with each run after the warm-up.
fn repeat(
    device: &Device,
    restore: &CommandBuffer,
    launch: &CommandBuffer,
) -> Result<Vec<Option<Interference>>> {
    // Separate submissions, so that no device can count the end of the restore as the dispatch's.
    let once = || run(device, restore).and_then(|()| run(device, launch));
    (0..WARM_UP_RUNS).try_for_each(|_| once())?;
    let mut runs = Vec::new();
    for _ in 0..MAX_TRIES {
        let (start, earlier, mut count) = (Instant::now(), runs.len(), 0);
        while count < MIN_RUNS || count < MAX_RUNS && start.elapsed() < BUDGET {
            let (watch, watched) = (Watch::start(), Instant::now());
            loop {
                once()?;
                count += 1;
                if count == MAX_RUNS || watched.elapsed() >= WATCHED_TIME {
                    break;
                }
            }
            runs.resize(earlier + count, watch.stop());
        }
        if runs.iter().filter(|it| is_clean(**it)).count() >= MIN_RUNS {
            break;
        }
    }
    Ok(runs)
}

fn is_clean(interference: Option<Interference>) -> bool {
    !interference.is_some_and(Interference::is_disturbed)
}

#[derive(Default)]
struct Samples(Mutex<Vec<DispatchSample>>);

impl TimingSink for Samples {
    fn record(&self, _: &CommandBuffer, samples: &[DispatchSample]) {
        lock(&self.0).extend_from_slice(samples);
    }
}

impl Samples {
    /// The median of the clean runs, or else of the least disturbed. All runs do the same work, so
    /// leaving some out hides none of it.
    fn median(&self, runs: &[Option<Interference>]) -> Option<Time> {
        let mut good: Vec<_> = (lock(&self.0).iter().skip(WARM_UP_RUNS).zip(runs))
            .filter(|(sample, _)| sample.fault.is_none())
            .map(|(sample, run)| (sample.duration_ns, *run))
            .collect();
        let share = |run: Option<Interference>| run.unwrap_or_default().share();
        good.sort_by(|a, b| share(a.1).total_cmp(&share(b.1)));
        good.truncate(good.partition_point(|it| is_clean(it.1)).max(MIN_RUNS));
        let (_, interference) = *good.get(good.len() / 2)?;
        let times = Vec::from_iter(good.iter().map(|it| it.0));
        // One time alone has no summary.
        let ns = Summary::of(&times).map_or(times[0], |it| it.median);
        Some(Time { ns, interference })
    }
}
