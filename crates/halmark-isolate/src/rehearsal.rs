//! Running a submission on copies of its buffers, and timing some of its dispatches alone.

use crate::copies::{BufferCopies, run, writable_ranges};
use crate::lock;
use halmark_hal::{
    BufferRange, Command, CommandBuffer, CommandRecorder, Device, Dispatch, DispatchSample, Result,
    TimingSink,
};
use halmark_stats::Summary;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// The first run fills the caches. From the second, a device that decides by a dispatch's cost how
/// to run it learns the warm cost.
const WARM_UP_RUNS: usize = 2;
const MIN_RUNS: usize = 3;
const MAX_RUNS: usize = 15;
const BUDGET: Duration = Duration::from_millis(20);

/// Returns the time of each dispatch at `indices`, which ascend. The device is idle and untimed.
pub(crate) fn rehearse(
    device: &Device,
    commands: &[Command],
    table: &[Option<BufferRange>],
    indices: &[usize],
) -> Result<Vec<Option<f64>>> {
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
) -> Result<Option<f64>> {
    let dispatch = copies.redirect(dispatch)?;
    let restore = copies.save(&writable_ranges(&dispatch)?)?;
    let mut recorder = CommandRecorder::new();
    recorder.dispatch(dispatch)?;
    let launch = device.create_command_buffer(recorder)?;

    let samples = Arc::new(Samples::default());
    device.start_timing(samples.clone())?;
    let repeated = repeat(device, &restore, &launch);
    repeated.and(device.stop_timing())?;
    Ok(samples.median_ns())
}

fn repeat(device: &Device, restore: &CommandBuffer, launch: &CommandBuffer) -> Result<()> {
    // Separate submissions, so that no device can count the end of the restore as the dispatch's.
    let once = || run(device, restore).and_then(|()| run(device, launch));
    (0..WARM_UP_RUNS).try_for_each(|_| once())?;
    let start = Instant::now();
    (0..MAX_RUNS)
        .take_while(|&runs| runs < MIN_RUNS || start.elapsed() < BUDGET)
        .try_for_each(|_| once())
}

#[derive(Default)]
struct Samples(Mutex<Vec<DispatchSample>>);

impl TimingSink for Samples {
    fn record(&self, _: &CommandBuffer, samples: &[DispatchSample]) {
        lock(&self.0).extend_from_slice(samples);
    }
}

impl Samples {
    fn median_ns(&self) -> Option<f64> {
        let times: Vec<f64> = (lock(&self.0).iter().skip(WARM_UP_RUNS))
            .filter(|sample| sample.fault.is_none())
            .map(|sample| sample.duration_ns)
            .collect();
        // One time alone has no summary.
        (Summary::of(&times).ok()).map_or(times.first().copied(), |it| Some(it.median))
    }
}
