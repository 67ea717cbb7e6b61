//! Submitting calls, each after the one before.

use crate::record::Recorded;
use crate::schedule::Point;
use halmark_hal::{CommandBuffer, Device, Semaphore, Submission, Timepoint};
use halmark_program::Result;

/// Keeps apart the calls of one program, which share its buffers.
#[derive(Debug)]
pub(crate) struct Queue {
    device: Device,
    /// The end of the last call.
    last: Option<Timepoint>,
}

impl Queue {
    pub(crate) fn new(device: Device) -> Self {
        Self { device, last: None }
    }

    pub(crate) fn device(&self) -> &Device {
        &self.device
    }

    /// Starts a call, and returns its timelines.
    ///
    /// They are new for each call, so that its failure cannot fail an earlier one.
    pub(crate) fn submit(
        &mut self,
        function: &Recorded,
        wait: Option<&Timepoint>,
        signal: Option<&Timepoint>,
    ) -> Result<Vec<Semaphore>> {
        let previous = self.last.take().filter(|last| self.is_in_flight(last));
        let schedule = &function.schedule;
        let timelines = schedule.timelines.iter().map(|_| Semaphore::new());
        let timelines: Vec<Semaphore> = timelines.collect();
        let timepoint = |point: &Point| timelines[point.timeline].at(point.value);

        // What follows a refused submission is still submitted, and fails in its turn, so that
        // every semaphore of the call is settled.
        let mut outcome = Ok(());
        let (mut waits, mut signals) = (Vec::new(), Vec::new());
        let segments = schedule.segments.iter().zip(&function.commands);
        for (index, (segment, commands)) in segments.enumerate() {
            waits.clear();
            waits.extend(segment.waits.iter().map(timepoint));
            if waits.is_empty() {
                waits.extend(previous.iter().chain(wait).cloned());
            }
            signals.clear();
            signals.extend(segment.signals.iter().map(timepoint));
            if index + 1 == schedule.segments.len() {
                self.last = signals.first().cloned();
                signals.extend(signal.cloned());
            }
            let submission = commands.as_ref().map(Submission::new);
            let submission = submission.unwrap_or(Submission::barrier());
            outcome = outcome.and(
                self.device
                    .submit(submission.after(&waits).signal(&signals)),
            );
        }
        if let Err(error) = outcome {
            // This call is over, so the next must wait for the one before it.
            self.drain();
            self.last = previous;
            return Err(error.into());
        }
        Ok(timelines)
    }

    /// Waits for the last call, and fails if it did.
    pub(crate) fn finish(&self) -> Result<()> {
        Ok(self.last.iter().try_for_each(|last| last.wait(None))?)
    }

    /// Waits until no call uses the buffers, however the last one ended.
    pub(crate) fn settle(&mut self) {
        if self.finish().is_err() {
            self.drain();
        }
        self.last = None;
    }

    /// Runs `commands` after every call, and waits for them.
    pub(crate) fn run(&mut self, commands: &CommandBuffer) -> Result<()> {
        self.settle();
        let done = [Semaphore::new().at(1)];
        self.device
            .submit(Submission::new(commands).signal(&done))?;
        Ok(done[0].wait(None)?)
    }

    fn is_in_flight(&self, end: &Timepoint) -> bool {
        if end.is_reached() {
            return false;
        }
        let failed = end.failure().is_some();
        if failed {
            self.drain();
        }
        !failed
    }

    /// Waits for the streams of a failed call that are still running.
    fn drain(&self) {
        // The failure has reached the caller through that call's result or its signal.
        let _ = self.device.wait_idle();
    }
}
