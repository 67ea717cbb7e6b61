//! Running submissions while their dispatches are timed.

use super::shifts::Shifts;
use super::{Task, Threads, list_tasks, run_tasks, with_frame};
use crate::clock::Clock;
use crate::frame::Frame;
use crate::plan::{Grid, Plan};
use crate::pool::WorkerPool;
use crate::step_runner::StepRunner;
use halmark_hal::{
    BufferRange, Command, CommandBuffer, DispatchSample, Result, TimingSink, WorkerSpan,
};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

const SAMPLES_PER_BATCH: usize = 256;

/// Runs submissions one dispatch at a time, and reports each to a sink.
pub(crate) struct Profiler {
    sink: Arc<dyn TimingSink>,
    clock: Clock,
    readings: Vec<Reading>,
    samples: Vec<DispatchSample>,
    /// Present while the sink wants the workers' spans.
    shifts: Option<Shifts>,
    spans: Vec<WorkerSpan>,
}

/// A sample in ticks. Converting it can wait until no dispatch is being timed.
struct Reading {
    step: usize,
    grid: Grid,
    start: u64,
    duration: u64,
    busy: u64,
    is_shared: bool,
}

impl Profiler {
    pub(crate) fn new(sink: Arc<dyn TimingSink>) -> Self {
        Self {
            sink,
            clock: Clock::calibrated(),
            readings: Vec::with_capacity(SAMPLES_PER_BATCH),
            samples: Vec::with_capacity(SAMPLES_PER_BATCH),
            shifts: None,
            spans: Vec::new(),
        }
    }

    pub(crate) fn run(
        &mut self,
        commands: &CommandBuffer,
        table: &[Option<BufferRange>],
        threads: Threads<'_>,
    ) -> Result<()> {
        let wants_spans = self.sink.wants_worker_spans();
        self.shifts = wants_spans.then(|| self.shifts.take().unwrap_or_default());
        let bracketed = self.sink.brackets_dispatches().then(|| commands.commands());
        with_frame(commands, table, threads, |frame, tasks| {
            let count = frame.plan.steps.len();
            for start in (0..count).step_by(SAMPLES_PER_BATCH) {
                let batch = start..count.min(start + SAMPLES_PER_BATCH);
                let result = self.run_batch(frame, batch, threads.pool(), tasks, bracketed);
                self.deliver(commands, frame.plan, threads.pool().is_some());
                result?;
            }
            Ok(())
        })
    }

    fn run_batch(
        &mut self,
        frame: &Frame<'_>,
        batch: Range<usize>,
        pool: Option<&WorkerPool>,
        tasks: &mut Vec<Task>,
        bracketed: Option<&[Command]>,
    ) -> Result<()> {
        let (clock, mut runner) = (self.clock, StepRunner::new(frame));
        // The end of one step is the start of the next, so each costs one reading.
        let mut start = clock.now();
        for index in batch {
            let step = &frame.plan.steps[index];
            let grid = frame.grid(step)?;
            let team = pool.and_then(|pool| pool.team(grid.units.into(), step.cost_ns(grid)));
            let is_shared = team.is_some();
            let dispatch = match bracketed.map(|it| &it[step.command_index]) {
                Some(Command::Dispatch(dispatch)) => {
                    self.sink.before_dispatch();
                    start = clock.now();
                    Some(dispatch)
                }
                _ => None,
            };
            if is_shared {
                list_tasks(frame, index..index + 1, tasks)?;
                tasks[0].shifts.clone_from(&self.shifts);
                run_tasks(frame, tasks, team, Some(&clock))?;
            } else {
                runner.run(step, grid, 0..grid.units)?;
            }
            let end = clock.now().max(start);
            dispatch.inspect(|it| self.sink.after_dispatch(it));
            let mut reading = Reading {
                step: index,
                grid,
                start,
                duration: end - start,
                busy: end - start,
                is_shared,
            };
            if is_shared {
                // The counters of two cores may differ a little, but samples must not overlap.
                let task = &tasks[0];
                reading.start = task.first_start.load(Relaxed).clamp(start, end);
                reading.duration =
                    task.last_end.load(Relaxed).clamp(reading.start, end) - reading.start;
                reading.busy = task.busy.load(Relaxed);
            }
            self.readings.push(reading);
            start = end;
        }
        Ok(())
    }

    fn deliver(&mut self, commands: &CommandBuffer, plan: &Plan, keeps_costs: bool) {
        if let Some(shifts) = &self.shifts {
            self.spans.clear();
            list_spans(shifts, &self.readings, plan, &self.clock, &mut self.spans);
        }
        self.samples.clear();
        for reading in self.readings.drain(..) {
            let step = &plan.steps[reading.step];
            let Some(launch) = step.launch() else {
                continue;
            };
            let mut sample = DispatchSample::new(
                step.command_index,
                self.clock.moment_ns(reading.start),
                self.clock.span_ns(reading.duration),
            );
            sample.busy_ns = self.clock.span_ns(reading.busy);
            if keeps_costs && reading.grid.units > 1 {
                launch.record_cost(reading.grid, sample.busy_ns);
            }
            self.samples.push(sample);
        }
        if self.samples.is_empty() {
            return;
        }
        match self.shifts {
            Some(_) => (self.sink).record_with_workers(commands, &self.samples, &self.spans),
            None => self.sink.record(commands, &self.samples),
        }
    }
}

/// Turns the shifts worked during `readings` into spans, each within its dispatch.
fn list_spans(
    shifts: &Shifts,
    readings: &[Reading],
    plan: &Plan,
    clock: &Clock,
    spans: &mut Vec<WorkerSpan>,
) {
    let mut shifts = shifts.lock();
    let mut noted = shifts.drain(..).peekable();
    for reading in readings {
        let step = &plan.steps[reading.step];
        let (first, last) = (reading.start, reading.start + reading.duration);
        let mut add = |worker, ticks: Range<u64>| {
            let start = ticks.start.clamp(first, last);
            let duration = ticks.end.clamp(start, last) - start;
            if step.launch().is_some() {
                let (start_ns, duration_ns) = (clock.moment_ns(start), clock.span_ns(duration));
                spans.push(WorkerSpan::new(
                    step.command_index,
                    worker,
                    start_ns,
                    duration_ns,
                ));
            }
        };
        if !reading.is_shared && reading.grid.units > 0 {
            add(crate::pool::current_seat(), first..last);
        }
        while let Some(shift) = noted.next_if(|it| it.step == reading.step) {
            add(shift.worker, shift.ticks);
        }
    }
}
