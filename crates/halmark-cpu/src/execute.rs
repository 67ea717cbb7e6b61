//! Running one submission: which threads take part in each stage, and what is measured.

use crate::clock::Clock;
use crate::cost;
use crate::float_mode::FlushDenormals;
use crate::frame::{Addresses, Frame};
use crate::plan::{Grid, Plan, Step};
use crate::pool::{Claims, Team, WorkerPool};
use halmark_hal::{BufferRange, CommandBuffer, DispatchSample, Error, Result, TimingSink};
use std::cell::Cell;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

const SAMPLES_PER_BATCH: usize = 256;

/// The threads that a submission may use.
#[derive(Clone, Copy)]
pub(crate) enum Threads<'a> {
    /// Only the one that runs it.
    Caller,
    /// That one, and the pool's for the stages that repay it.
    Pool(&'a WorkerPool),
    /// The same, and the cost of every stage is kept up to date, for a queue to judge the whole.
    Queue(&'a WorkerPool),
}

impl<'a> Threads<'a> {
    fn pool(self) -> Option<&'a WorkerPool> {
        match self {
            Self::Caller => None,
            Self::Pool(pool) | Self::Queue(pool) => Some(pool),
        }
    }
}

/// What a thread keeps between submissions, so that they allocate nothing.
#[derive(Default)]
struct Scratch {
    addresses: Addresses,
    tasks: Vec<Task>,
}

/// A step within a stage whose units are numbered consecutively.
struct Task {
    step: usize,
    grid: Grid,
    units: Range<u32>,
    /// In ticks, if the stage is measured.
    busy: AtomicU64,
    first_start: AtomicU64,
    last_end: AtomicU64,
}

pub(crate) fn run(
    commands: &CommandBuffer,
    table: &[Option<BufferRange>],
    threads: Threads<'_>,
) -> Result<()> {
    with_frame(commands, table, threads, |frame, tasks| {
        let _mode = FlushDenormals::enter();
        let plan = frame.plan;
        let Some(pool) = threads.pool() else {
            return run_alone(frame, &plan.steps);
        };
        let needs_all_costs = matches!(threads, Threads::Queue(_));
        let run = plan.runs.count();
        for stage in &plan.stages {
            if !needs_all_costs
                && let [step] = &plan.steps[stage.clone()]
                && let Some(grid) = step.grid()
                && grid.units == 1
            {
                frame.run(step, grid, 0..1)?;
            } else {
                run_stage(frame, stage.clone(), pool, run, tasks)?;
            }
        }
        Ok(())
    })
}

#[inline]
fn with_frame(
    commands: &CommandBuffer,
    table: &[Option<BufferRange>],
    threads: Threads<'_>,
    body: impl FnOnce(&Frame<'_>, &mut Vec<Task>) -> Result<()>,
) -> Result<()> {
    thread_local!(static SCRATCH: Cell<Option<Box<Scratch>>> = const { Cell::new(None) });
    let plan = commands.prepared::<Plan>()?;
    let workers = threads.pool().map_or(1, WorkerPool::workers);
    let mut scratch = SCRATCH.take().unwrap_or_default();
    let result = Frame::bind(plan, table, workers, &mut scratch.addresses)
        .and_then(|frame| body(&frame, &mut scratch.tasks));
    SCRATCH.set(Some(scratch));
    result
}

#[inline]
fn run_alone(frame: &Frame<'_>, steps: &[Step]) -> Result<()> {
    for step in steps {
        let grid = frame.grid(step)?;
        frame.run(step, grid, 0..grid.units)?;
    }
    Ok(())
}

/// Runs a stage, in the plan's run number `run`.
fn run_stage(
    frame: &Frame<'_>,
    stage: Range<usize>,
    pool: &WorkerPool,
    run: u32,
    tasks: &mut Vec<Task>,
) -> Result<()> {
    let steps = &frame.plan.steps[stage.clone()];
    let (mut units, mut cost_ns, mut measured) = (0_u64, 0_u64, false);
    for step in steps {
        let grid = frame.grid(step)?;
        units += u64::from(grid.units);
        cost_ns = cost_ns.saturating_add(step.cost_ns(grid));
        if let Some(launch) = step.launch() {
            // Many recordings run only once, so a first run follows its kernels' own schedule.
            measured |= cost::is_sampled(match run {
                0 => launch.history().runs.count(),
                _ => run,
            });
        }
    }
    measured |= cost_ns == cost::UNKNOWN;
    let team = pool.team(units, cost_ns);
    if team.is_none() && !measured {
        return run_alone(frame, steps);
    }
    let clock = measured.then(Clock::system);
    if list_tasks(frame, stage.clone(), tasks)?.is_none() {
        // The units are too many to number together, and so each step has plenty.
        return stage
            .into_iter()
            .try_for_each(|step| run_stage(frame, step..step + 1, pool, run, tasks));
    }
    run_tasks(frame, tasks, team, clock.as_ref())?;
    if let Some(clock) = clock {
        for (task, step) in tasks.iter().zip(steps) {
            if let Some(launch) = step.launch() {
                launch.record_cost(task.grid, clock.span_ns(task.busy.load(Relaxed)));
            }
        }
    }
    Ok(())
}

/// Numbers the units of a stage, and returns their count unless it overflows.
fn list_tasks(
    frame: &Frame<'_>,
    stage: Range<usize>,
    tasks: &mut Vec<Task>,
) -> Result<Option<u32>> {
    tasks.clear();
    let mut start = 0_u32;
    for step in stage {
        let grid = frame.grid(&frame.plan.steps[step])?;
        let Some(end) = start.checked_add(grid.units) else {
            return Ok(None);
        };
        tasks.push(Task {
            step,
            grid,
            units: start..end,
            busy: AtomicU64::new(0),
            first_start: AtomicU64::new(u64::MAX),
            last_end: AtomicU64::new(0),
        });
        start = end;
    }
    Ok(Some(start))
}

fn run_tasks(
    frame: &Frame<'_>,
    tasks: &[Task],
    team: Option<Team<'_>>,
    clock: Option<&Clock>,
) -> Result<()> {
    let units = tasks.last().map_or(0, |task| task.units.end);
    let Some(team) = team else {
        return run_units(frame, tasks, std::iter::once(0..units), clock);
    };
    let failure = OnceLock::<Error>::new();
    team.share(units, &|claims: &mut Claims<'_>| {
        let _mode = FlushDenormals::enter();
        let wanted = claims.take_while(|_| failure.get().is_none());
        if let Err(error) = run_units(frame, tasks, wanted, clock) {
            failure.get_or_init(|| error);
        }
    });
    failure.into_inner().map_or(Ok(()), Err)
}

/// One thread's part of a stage. It reads the clock only when it moves to another task.
fn run_units(
    frame: &Frame<'_>,
    tasks: &[Task],
    ranges: impl Iterator<Item = Range<u32>>,
    clock: Option<&Clock>,
) -> Result<()> {
    let mut current: Option<(usize, u64)> = None;
    let mut move_to = |next: Option<usize>| {
        let Some(clock) = clock.filter(|_| current.map(|(index, _)| index) != next) else {
            return;
        };
        let now = clock.now();
        if let Some((index, start)) = current {
            let task = &tasks[index];
            task.busy.fetch_add(now.saturating_sub(start), Relaxed);
            task.first_start.fetch_min(start, Relaxed);
            task.last_end.fetch_max(now, Relaxed);
        }
        current = next.map(|index| (index, now));
    };
    for mut range in ranges {
        while !range.is_empty() {
            let index = tasks.partition_point(|task| task.units.end <= range.start);
            let Task {
                step, grid, units, ..
            } = &tasks[index];
            let end = range.end.min(units.end);
            move_to(Some(index));
            let own_units = range.start - units.start..end - units.start;
            frame.run(&frame.plan.steps[*step], *grid, own_units)?;
            range.start = end;
        }
    }
    move_to(None);
    Ok(())
}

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
