//! Gathering submissions into batches, and signalling their semaphores when a batch ends.
//!
//! The GPU runs batches in order, so a wait for work of this queue needs nothing more, and neither
//! does the reuse of a transient buffer. Semaphores call foreign code, so they are never signalled
//! under the lock.

use crate::encode;
use crate::gpu::Gpu;
use crate::lock;
use crate::lower::{Audit, Lowering, Steps};
use crate::sentinel::{Roll, Sentinel};
use crate::timing::{self, Timer};
use halmark_hal::{Error, Producer, Result, Submission, Timepoint};
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

/// Enough to hide the cost of a submit.
const BATCH_OPS: usize = 256;
// One query set must be able to time a whole batch.
const _: () = assert!(BATCH_OPS <= timing::PAIRS);
/// Bounds the memory of a caller that submits without ever waiting.
const BATCH_SIGNALS: usize = 4096;
const MAX_RUNNING_BATCHES: usize = 8;

pub(crate) struct Queue {
    pub(crate) gpu: Gpu,
    state: Mutex<State>,
}

#[derive(Default)]
pub(crate) struct State {
    pub(crate) lowering: Lowering,
    pub(crate) steps: Steps,
    pub(crate) timer: Option<Timer>,
    sentinel: Option<Sentinel>,
    /// Reached when `steps`, and all that is running, have ended.
    signals: Vec<Timepoint>,
    running: VecDeque<Batch>,
    ended_count: u64,
    /// The first error of work whose `submit` had returned.
    failure: Option<Error>,
}

struct Batch {
    work: wgpu::SubmissionIndex,
    signals: Vec<Timepoint>,
    audits: Vec<Audit>,
    roll: Option<Roll>,
}

impl Queue {
    pub(crate) fn new(gpu: Gpu) -> Result<Arc<Self>> {
        let hides_kills = gpu.adapter.backend == wgpu::Backend::Metal;
        let sentinel = hides_kills.then(|| Sentinel::new(&gpu)).transpose()?;
        let state = Mutex::new(State {
            sentinel,
            ..State::default()
        });
        Ok(Arc::new(Self { gpu, state }))
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    pub(crate) fn submit(self: &Arc<Self>, submission: Submission<'_>) -> Result<()> {
        self.gpu.check()?;
        let mut follows_own_work = false;
        for wait in submission.waits().iter().filter(|it| !it.is_reached()) {
            if wait.is_promised_by(&**self) {
                follows_own_work = true;
            } else {
                wait.wait(None)?;
            }
        }
        if submission.commands().is_none() && !follows_own_work {
            submission.complete();
            return Ok(());
        }

        let mut guard = self.state();
        let state = &mut *guard;
        if let Some(commands) = submission.commands() {
            let (table, is_timed) = (submission.table(), state.timer.is_some());
            self.gpu.count_host_time(|| {
                (state.lowering).lower(&self.gpu, &mut state.steps, commands, table, is_timed)
            })?;
        }
        state.signals.extend_from_slice(submission.signals());
        // A timer that waits for each dispatch would overrun the deadline of a later wait.
        let is_due = state.steps.ops.len() >= BATCH_OPS
            || state.signals.len() >= BATCH_SIGNALS
            || state.timer.as_ref().is_some_and(Timer::waits_for_each);
        drop(guard);

        for signal in submission.signals() {
            signal.promise(Arc::clone(self) as _);
        }
        if is_due {
            self.run_until(None, || self.state().running.len() <= MAX_RUNNING_BATCHES)?;
        }
        Ok(())
    }

    /// Runs everything that has been submitted, or as much as ends by `deadline`.
    pub(crate) fn finish(&self, deadline: Option<Instant>) -> Result<()> {
        self.run_until(deadline, || false)
    }

    pub(crate) fn wait_idle(&self) -> Result<()> {
        let finished = self.finish(None);
        self.state().failure.take().map_or(finished, Err)
    }

    fn run_until(&self, deadline: Option<Instant>, is_enough: impl Fn() -> bool) -> Result<()> {
        let run = || {
            let reached = self.state().start(&self.gpu)?;
            reached.iter().for_each(Timepoint::signal);
            while !is_enough() && self.retire_oldest(deadline)? {}
            Ok(())
        };
        run().inspect_err(|error| self.fail_unfinished(error))
    }

    /// Returns false if nothing is running, or the deadline came first.
    fn retire_oldest(&self, deadline: Option<Instant>) -> Result<bool> {
        let state = self.state();
        let Some(work) = state.running.front().map(|batch| batch.work.clone()) else {
            return Ok(false);
        };
        let ended_count = state.ended_count;
        drop(state);
        if !self.gpu.wait_until(&work, deadline)? {
            return Ok(false);
        }
        let reached = self.state().retire(&self.gpu, ended_count)?;
        reached.iter().for_each(Timepoint::signal);
        Ok(true)
    }

    /// Any unfinished work may depend on what failed.
    fn fail_unfinished(&self, error: &Error) {
        let mut state = self.state();
        state.failure.get_or_insert_with(|| error.clone());
        state.steps = Steps::default();
        let mut signals = std::mem::take(&mut state.signals);
        for batch in &mut state.running {
            signals.append(&mut batch.signals);
        }
        drop(state);
        for signal in signals {
            signal.semaphore().fail(error.clone());
        }
    }
}

impl Producer for Queue {
    fn drive(&self, target: &Timepoint, deadline: Option<Instant>) -> Result<()> {
        self.run_until(deadline, || target.is_reached())
    }
}

impl State {
    pub(crate) fn is_idle(&self) -> bool {
        self.running.is_empty() && self.steps.ops.is_empty()
    }

    /// Hands the steps to the GPU, and returns the signals that have nothing to wait for.
    fn start(&mut self, gpu: &Gpu) -> Result<Vec<Timepoint>> {
        gpu.check()?;
        let mut rest = self.steps.ops.drain(..);
        for index in 0..rest.len().div_ceil(BATCH_OPS) {
            let mut ops = Vec::from_iter(rest.by_ref().take(BATCH_OPS));
            let roll = self
                .sentinel
                .as_mut()
                .map(|it| it.guard(gpu, &mut ops))
                .transpose()?;
            if index >= MAX_RUNNING_BATCHES {
                gpu.wait(&self.running[self.running.len() - MAX_RUNNING_BATCHES].work)?;
            }
            let work = match &mut self.timer {
                Some(timer) => timer.submit(gpu, &ops)?,
                None => encode::submit(gpu, &ops, None)?,
            };
            self.running.push_back(Batch {
                work,
                signals: Vec::new(),
                audits: Vec::new(),
                roll,
            });
        }
        match self.running.back_mut() {
            Some(last) if last.signals.len() < BATCH_SIGNALS => {
                last.signals.append(&mut self.signals);
                last.audits.append(&mut self.steps.audits);
            }
            // Barriers get a batch of their own. They would otherwise pile up on one that nobody
            // may ever wait for.
            Some(last) => {
                let work = last.work.clone();
                self.running.push_back(Batch {
                    work,
                    signals: std::mem::take(&mut self.signals),
                    audits: Vec::new(),
                    roll: None,
                });
            }
            None => return Ok(std::mem::take(&mut self.signals)),
        }
        Ok(Vec::new())
    }

    /// Takes the signals of the batch that ended after `ended_count` others, unless another
    /// thread has done that.
    fn retire(&mut self, gpu: &Gpu, ended_count: u64) -> Result<Vec<Timepoint>> {
        if self.ended_count != ended_count {
            return Ok(Vec::new());
        }
        if let (Some(sentinel), Some(roll)) = (
            &mut self.sentinel,
            self.running.front_mut().and_then(|it| it.roll.take()),
        ) {
            sentinel.check(gpu, roll)?;
        }
        let audits = self
            .running
            .front_mut()
            .map(|it| std::mem::take(&mut it.audits));
        audits.iter().flatten().try_for_each(|it| it.check(gpu))?;
        // Deliver samples early, since they keep their command buffers and transient memory alive.
        if self.running.len() == 1
            && let Some(timer) = &mut self.timer
        {
            timer.deliver(gpu)?;
        }
        self.ended_count += 1;
        Ok(self
            .running
            .pop_front()
            .map_or_else(Vec::new, |it| it.signals))
    }
}
