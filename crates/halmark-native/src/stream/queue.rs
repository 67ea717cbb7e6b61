//! The batches in flight, their samples and their semaphores.
//!
//! They run in order, so a wait for work of this queue needs nothing more, and neither does the
//! reuse of a transient buffer. Semaphores call foreign code, so they are never signalled under the lock.

use super::staging::Staging;
use super::{Op, Stream};
use crate::{Options, Timing, lock};
use halmark_hal::{
    CommandBuffer, DeviceInfo, DispatchSample, Error, ErrorKind, Producer, Result, SampleFault,
    Submission, Timepoint, TimingMethod, TimingSink, clock_origin,
};
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// These bound the memory of a caller that submits without ever waiting.
const MAX_RUNNING_BATCHES: usize = 64;
const MAX_BATCH_SIGNALS: usize = 4096;

pub(super) struct Queue<S: Stream> {
    state: Mutex<State<S>>,
    pub(super) stream: S,
    pub(super) info: DeviceInfo,
    timing: Timing,
    timeout: Duration,
}

pub(super) struct State<S: Stream> {
    /// The next batch, and the dispatches in it that are timed.
    pub(super) ops: Vec<Op<S>>,
    pub(super) timed: Vec<(CommandBuffer, usize)>,
    pub(super) staging: Staging<S>,
    pub(super) sink: Option<Arc<dyn TimingSink>>,
    /// The time spent in submitting, and the part of all time that was spent in waiting.
    pub(super) host_time: Duration,
    waited: Duration,
    /// When the last sample ended. A batch that waited behind others began no sooner.
    sampled_until_ns: f64,
    running: VecDeque<Batch<S>>,
    reached: Vec<Timepoint>,
}

struct Batch<S: Stream> {
    work: Arc<S::Work>,
    ops: Vec<Op<S>>,
    timed: Vec<(CommandBuffer, usize)>,
    signals: Vec<Timepoint>,
    started: Instant,
}

/// A thread's turn with the queue.
pub(super) struct Turn<'a, S: Stream> {
    pub(super) state: &'a mut State<S>,
    pub(super) stream: &'a S,
    pub(super) info: &'a DeviceInfo,
    pub(super) timing: Timing,
    queue: &'a Queue<S>,
}

impl<S: Stream> Queue<S> {
    pub(super) fn new(stream: S, info: DeviceInfo, options: &Options) -> Result<Arc<Self>> {
        let state = State {
            ops: Vec::new(),
            timed: Vec::new(),
            staging: Staging::new(&stream)?,
            sink: None,
            host_time: Duration::ZERO,
            waited: Duration::ZERO,
            sampled_until_ns: 0.0,
            running: VecDeque::new(),
            reached: Vec::new(),
        };
        Ok(Arc::new(Self {
            state: Mutex::new(state),
            stream,
            timing: match info.timing {
                TimingMethod::HostRoundTrip => Timing::HostRoundTrip,
                _ => options.timing,
            },
            info,
            timeout: options.timeout,
        }))
    }

    /// Takes a turn, and then settles the semaphores of all that has ended or never will.
    pub(super) fn turn<T>(&self, work: impl FnOnce(&mut Turn<'_, S>) -> Result<T>) -> Result<T> {
        let (mut guard, failure) = (lock(&self.state), self.stream.failure());
        let mut turn = Turn {
            state: &mut guard,
            stream: &self.stream,
            info: &self.info,
            timing: self.timing,
            queue: self,
        };
        let outcome = failure.get().cloned().map_or_else(|| work(&mut turn), Err);
        let outcome = outcome.map_err(|error| turn.give_up(error));
        let mut doomed = Vec::new();
        if failure.get().is_some() {
            doomed.extend(guard.running.iter_mut().flat_map(|it| it.signals.drain(..)));
        }
        let reached = std::mem::take(&mut guard.reached);
        drop(guard);
        reached.iter().for_each(Timepoint::signal);
        for (signal, error) in doomed.iter().zip(failure.get().into_iter().cycle()) {
            signal.semaphore().fail(error.clone());
        }
        outcome
    }

    pub(super) fn host_time(&self) -> Duration {
        lock(&self.state).host_time
    }

    pub(super) fn drop_sink(&self) {
        lock(&self.state).sink = None;
    }

    pub(super) fn submit(self: &Arc<Self>, submission: Submission<'_>) -> Result<()> {
        for wait in submission.waits() {
            if !wait.is_reached() && !wait.is_promised_by(&**self) {
                wait.wait(None)?;
            }
        }
        self.turn(|turn| {
            if let Some(commands) = submission.commands() {
                let (start, waited) = (Instant::now(), turn.state.waited);
                turn.lower(commands, submission.table())?;
                turn.flush()?;
                turn.state.host_time += start.elapsed().saturating_sub(turn.state.waited - waited);
            }
            if turn
                .state
                .running
                .back()
                .is_some_and(|it| it.signals.len() >= MAX_BATCH_SIGNALS)
            {
                turn.finish()?;
            }
            let State {
                running, reached, ..
            } = turn.state;
            let signals = running.back_mut().map_or(reached, |it| &mut it.signals);
            signals.extend_from_slice(submission.signals());
            Ok(())
        })?;
        for signal in submission.signals() {
            signal.promise(Arc::clone(self) as _);
        }
        Ok(())
    }

    /// Waits for batches, with the lock free, until that is enough or `deadline` has passed.
    pub(super) fn run_until(
        &self,
        deadline: Option<Instant>,
        is_enough: impl Fn() -> bool,
    ) -> Result<()> {
        let oldest = |turn: &Turn<'_, S>| turn.state.running.front().map(|it| Arc::clone(&it.work));
        let mut next = self.turn(|turn| Ok(oldest(turn)))?;
        while let Some(work) = next.filter(|_| !is_enough()) {
            let has_ended = self.wait(&work, deadline);
            next = self.turn(|turn| {
                if !has_ended? {
                    return Ok(None);
                }
                // Another thread may have been waiting for it too.
                if oldest(turn).is_some_and(|it| Arc::ptr_eq(&it, &work)) {
                    turn.retire()?;
                }
                Ok(oldest(turn))
            })?;
        }
        Ok(())
    }

    /// Whether `work` ended by `deadline`. Only the device's own time-out is an error.
    fn wait(&self, work: &S::Work, deadline: Option<Instant>) -> Result<bool> {
        let patience = deadline.map(|end| end.saturating_duration_since(Instant::now()));
        let patience = patience.filter(|it| *it < self.timeout);
        let has_ended = self.stream.wait(work, patience.unwrap_or(self.timeout))?;
        if has_ended || patience.is_some() {
            return Ok(has_ended);
        }
        let message = format!(
            "the GPU did not finish within {:?}, and running work cannot be cancelled; look for an \
             endless loop, use smaller sizes or allow more time",
            self.timeout
        );
        Err(Error::new(ErrorKind::TimedOut, message))
    }
}

impl<S: Stream> Producer for Queue<S> {
    fn drive(&self, target: &Timepoint, deadline: Option<Instant>) -> Result<()> {
        self.run_until(deadline, || target.is_reached())
    }
}

impl<S: Stream> Drop for Queue<S> {
    fn drop(&mut self) {
        if !lock(&self.state).running.is_empty() {
            let abandoned = Error::new(
                ErrorKind::DeviceLost,
                "the device was closed while it worked",
            );
            self.stream.failure().get_or_init(|| abandoned);
        }
    }
}

impl<S: Stream> Turn<'_, S> {
    pub(super) fn is_idle(&self) -> bool {
        self.state.running.is_empty()
    }

    /// Starts the next batch.
    pub(super) fn flush(&mut self) -> Result<()> {
        if self.state.ops.is_empty() {
            return Ok(());
        }
        if self.state.running.len() >= MAX_RUNNING_BATCHES {
            self.wait_for_oldest()?;
        }
        let started = Instant::now();
        let work = Arc::new(self.stream.start(&self.state.ops)?);
        self.state.running.push_back(Batch {
            work,
            ops: std::mem::take(&mut self.state.ops),
            timed: std::mem::take(&mut self.state.timed),
            signals: Vec::new(),
            started,
        });
        Ok(())
    }

    /// Starts the next batch, and waits for all.
    pub(super) fn finish(&mut self) -> Result<()> {
        self.flush()?;
        while !self.is_idle() {
            self.wait_for_oldest()?;
        }
        self.state.staging.free();
        Ok(())
    }

    fn wait_for_oldest(&mut self) -> Result<()> {
        let start = Instant::now();
        self.queue.wait(&self.state.running[0].work, None)?;
        self.state.waited += start.elapsed();
        self.retire()
    }

    /// The oldest batch has ended.
    fn retire(&mut self) -> Result<()> {
        let batch = &self.state.running[0];
        if let Some(sink) = self.state.sink.as_ref().filter(|_| !batch.timed.is_empty()) {
            let wall_ns = batch.started.elapsed().as_nanos() as f64;
            let submitted = batch.started.saturating_duration_since(clock_origin());
            let start_ns = self.state.sampled_until_ns.max(submitted.as_nanos() as f64);
            let mut end_ns = start_ns;
            let stamps = match self.timing {
                Timing::HostRoundTrip => Ok(vec![0.0, wall_ns]),
                _ => self.stream.stamps(&batch.work)?,
            };
            for (pair, (commands, index)) in batch.timed.iter().enumerate() {
                let span = stamps
                    .as_ref()
                    .map_err(|it| *it)
                    .and_then(|it| span(it[2 * pair], it[2 * pair + 1], wall_ns));
                let mut sample = match span {
                    Ok([begin, length]) => {
                        end_ns = start_ns + begin + length;
                        DispatchSample::new(*index, start_ns + begin, length)
                    }
                    Err(fault) => DispatchSample::faulty(*index, fault),
                };
                sample.was_submitted_alone = self.timing != Timing::Auto;
                sink.record(commands, &[sample]);
            }
            self.state.sampled_until_ns = end_ns;
        }
        let signals = self
            .state
            .running
            .pop_front()
            .into_iter()
            .flat_map(|it| it.signals);
        self.state.reached.extend(signals);
        if self.is_idle() && self.state.ops.is_empty() {
            self.state.staging.free();
        }
        Ok(())
    }

    /// Drops the next batch. An error that ends the device is kept, with the kernels that were in flight.
    fn give_up(&mut self, error: Error) -> Error {
        let ops = std::mem::take(&mut self.state.ops);
        self.state.timed.clear();
        if !matches!(error.kind(), ErrorKind::DeviceLost | ErrorKind::TimedOut) {
            return error;
        }
        let mut names = Vec::new();
        for op in self.state.running.iter().flat_map(|it| &it.ops).chain(&ops) {
            if let Op::Launch(launch) = op
                && !names.contains(&&*launch.kernel.name)
            {
                names.push(&*launch.kernel.name);
            }
        }
        let place = match &names[..] {
            [] => String::new(),
            [only] => format!("dispatch {only}: "),
            [first, rest @ ..] => format!(
                "dispatch {first}, or one of {} others, which --same_call_statistics \
                 --gpu_timing=isolated would tell apart: ",
                rest.len()
            ),
        };
        let named = || {
            Error::new(
                error.kind(),
                format!("{}{error}", halmark_text::inert(&place)),
            )
        };
        self.stream.failure().get_or_init(named).clone()
    }
}

/// The start and the length of a dispatch between two stamps, of a batch that took `wall_ns` in all.
fn span(begin: f64, end: f64, wall_ns: f64) -> Result<[f64; 2], SampleFault> {
    match end - begin {
        ..0.0 => Err(SampleFault::Reversed),
        0.0 => Err(SampleFault::Zero),
        // The two clocks may drift a little.
        length if length > 1.05 * wall_ns => Err(SampleFault::TooLong),
        length => Ok([begin, length]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stamps_that_cannot_be_true_give_no_time() {
        assert_eq!(span(5.0, 8.0, 10.0), Ok([5.0, 3.0]));
        assert_eq!(span(5.0, 5.0, 10.0), Err(SampleFault::Zero));
        assert_eq!(span(5.0, 4.0, 10.0), Err(SampleFault::Reversed));
        assert_eq!(span(5.0, 1.8e19, 10.0), Err(SampleFault::TooLong));
    }
}
