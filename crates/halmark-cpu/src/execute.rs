//! Running one submission: which threads take part in each stage, and what is measured.

mod profiler;
mod shifts;

pub(crate) use profiler::Profiler;

use crate::clock::Clock;
use crate::cost;
use crate::frame::{Addresses, Frame};
use crate::plan::{Grid, Plan};
use crate::pool::{Claims, Team, WorkerPool};
use crate::step_runner::StepRunner;
use halmark_hal::{BufferRange, CommandBuffer, Error, Result};
use shifts::Shifts;
use std::cell::Cell;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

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
    /// Where each thread notes its part, if a sink wants to know.
    shifts: Option<Shifts>,
}

pub(crate) fn run(
    commands: &CommandBuffer,
    table: &[Option<BufferRange>],
    threads: Threads<'_>,
) -> Result<()> {
    with_frame(commands, table, threads, |frame, tasks| {
        let (plan, runner) = (frame.plan, &mut StepRunner::new(frame));
        if let Some(pool) = threads.pool() {
            let needs_all_costs = matches!(threads, Threads::Queue(_));
            let run = plan.runs.count();
            for stage in &plan.stages {
                if needs_all_costs || !stage.is_one_unit {
                    run_stage(runner, stage.steps.clone(), pool, run, tasks)?;
                }
            }
        }
        runner.catch_up(plan.steps.len())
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

/// Runs a stage that is shared or measured, in the plan's run number `run`. Any other is left for
/// the runner to catch up on, together with its neighbours.
#[inline(never)]
fn run_stage(
    runner: &mut StepRunner<'_>,
    stage: Range<usize>,
    pool: &WorkerPool,
    run: u32,
    tasks: &mut Vec<Task>,
) -> Result<()> {
    let frame = runner.frame;
    let steps = &frame.plan.steps[stage.clone()];
    let (mut units, mut cost_ns, mut measured) = (0_u64, 0_u64, false);
    for step in steps {
        if step.grid().is_none() {
            runner.catch_up(stage.start)?;
        }
        let grid = frame.grid(step)?;
        units += u64::from(grid.units);
        cost_ns = cost_ns.saturating_add(step.cost_ns(grid));
        if let Some(launch) = step.launch() {
            // Many recordings run only once, so in a first run the kernel's own count of runs
            // decides whether to measure.
            measured |= cost::is_sampled(match run {
                0 => launch.history().runs.count(),
                _ => run,
            });
        }
    }
    measured |= cost_ns == cost::UNKNOWN;
    let team = pool.team(units, cost_ns);
    if team.is_none() && !measured {
        return Ok(());
    }
    runner.catch_up(stage.start)?;
    let clock = measured.then(Clock::system);
    if list_tasks(frame, stage.clone(), tasks)?.is_none() {
        // The stage has too many units to number together. Each step then has enough to be shared
        // alone.
        return stage
            .into_iter()
            .try_for_each(|step| run_stage(runner, step..step + 1, pool, run, tasks));
    }
    run_tasks(frame, tasks, team, clock.as_ref())?;
    runner.next_step = stage.end;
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
            shifts: None,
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
            if let Some(shifts) = &task.shifts {
                shifts.note(task.step, start..now);
            }
        }
        current = next.map(|index| (index, now));
    };
    let mut runner = StepRunner::new(frame);
    for mut range in ranges {
        while !range.is_empty() {
            let index = tasks.partition_point(|task| task.units.end <= range.start);
            let Task {
                step, grid, units, ..
            } = &tasks[index];
            let end = range.end.min(units.end);
            move_to(Some(index));
            let own_units = range.start - units.start..end - units.start;
            runner.run(&frame.plan.steps[*step], *grid, own_units)?;
            range.start = end;
        }
    }
    move_to(None);
    Ok(())
}
