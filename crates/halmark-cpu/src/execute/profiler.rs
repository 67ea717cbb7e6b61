//! Running submissions while their dispatches are timed.

use super::{Task, Threads, list_tasks, run_tasks, with_frame};
use crate::clock::Clock;
use crate::float_mode::FlushDenormals;
use crate::frame::Frame;
use crate::plan::{Grid, Plan};
use crate::pool::WorkerPool;
use halmark_hal::{BufferRange, CommandBuffer, DispatchSample, Result, TimingSink};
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
}

/// A sample in ticks. Converting it can wait until no dispatch is being timed.
struct Reading {
    step: usize,
    grid: Grid,
    start: u64,
    duration: u64,
    busy: u64,
}

impl Profiler {
    pub(crate) fn new(sink: Arc<dyn TimingSink>) -> Self {
        Self {
            sink,
            clock: Clock::calibrated(),
            readings: Vec::with_capacity(SAMPLES_PER_BATCH),
            samples: Vec::with_capacity(SAMPLES_PER_BATCH),
        }
    }

    pub(crate) fn run(
        &mut self,
        commands: &CommandBuffer,
        table: &[Option<BufferRange>],
        threads: Threads<'_>,
    ) -> Result<()> {
        with_frame(commands, table, threads, |frame, tasks| {
            let count = frame.plan.steps.len();
            for start in (0..count).step_by(SAMPLES_PER_BATCH) {
                let batch = start..count.min(start + SAMPLES_PER_BATCH);
                let result = self.run_batch(frame, batch, threads.pool(), tasks);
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
    ) -> Result<()> {
        let _mode = FlushDenormals::enter();
        let clock = self.clock;
        // The end of one step is the start of the next, so each costs one reading.
        let mut start = clock.now();
        for index in batch {
            let step = &frame.plan.steps[index];
            let grid = frame.grid(step)?;
            let team = pool.and_then(|pool| pool.team(grid.units.into(), step.cost_ns(grid)));
            let is_shared = team.is_some();
            if is_shared {
                list_tasks(frame, index..index + 1, tasks)?;
                run_tasks(frame, tasks, team, Some(&clock))?;
            } else {
                frame.run(step, grid, 0..grid.units)?;
            }
            let end = clock.now().max(start);
            let mut reading = Reading {
                step: index,
                grid,
                start,
                duration: end - start,
                busy: end - start,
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
        if !self.samples.is_empty() {
            self.sink.record(commands, &self.samples);
        }
    }
}
