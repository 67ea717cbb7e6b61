//! Runs two programs in turn, so that whatever disturbs one disturbs the other.

use crate::evidence::{Evidence, Round};
use crate::sampler::{Sampler, failure};
use crate::{Comparison, Error, ErrorKind, Options, Outputs, Result, Verdict, outputs};
use halmark_program::Program;
use halmark_runner::Benchmark;
use halmark_stats::Random;
use std::fmt::{self, Display};
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

const ROLES: [&str; 2] = ["baseline", "candidate"];
/// A sample is shorter than most disturbances, and far longer than a tick of the clock.
const LEAST_SAMPLE: Duration = Duration::from_millis(1);
const MAX_ITERATIONS: u64 = 1 << 24;
/// A round measures for this share of the budget, or for as long as it took to prepare.
const ROUNDS_IN_BUDGET: u32 = 100;

type Loader<'a> = Box<dyn FnMut() -> Result<Box<dyn Program>, String> + 'a>;

/// One side of a comparison.
pub struct Contender<'a> {
    benchmark: Benchmark,
    load: Loader<'a>,
}

impl<'a> Contender<'a> {
    /// `load` is called for every round. Each program should get memory of its own, and so new
    /// [`Device`](halmark_hal::Device) handles, since a handle pools memory.
    pub fn new<E: Display>(
        benchmark: Benchmark,
        mut load: impl FnMut() -> Result<Box<dyn Program>, E> + 'a,
    ) -> Self {
        let load = Box::new(move || load().map_err(|error| error.to_string()));
        Self { benchmark, load }
    }
}

impl fmt::Debug for Contender<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Contender")
            .field(&self.benchmark.name())
            .finish()
    }
}

/// Measures both in rounds, until the verdict is settled, the budget is spent or `cancel` is set.
///
/// `progress` is told how many rounds have finished. A cancelled run returns what those showed.
pub fn compare_programs(
    baseline: Contender<'_>,
    candidate: Contender<'_>,
    options: &Options,
    cancel: &AtomicBool,
    progress: &mut dyn FnMut(usize),
) -> Result<Comparison> {
    options.check()?;
    let benchmarks = [baseline.benchmark, candidate.benchmark];
    let mut loaders: [Loader<'_>; 2] = [baseline.load, candidate.load];
    let mut evidence = Evidence::new(
        benchmarks.each_ref().map(Benchmark::name),
        options.threshold,
    );
    let mut run = Run {
        options,
        cancel,
        started: Instant::now(),
        random: Random::new(options.seed),
        iterations: options.batch_size.into(),
        outputs: None,
        notes: Vec::new(),
    };
    let comparison = loop {
        progress(evidence.rounds());
        let round = match run.round(&benchmarks, &mut loaders) {
            Err(error) if error.kind() == ErrorKind::Cancelled && evidence.rounds() > 0 => {
                break evidence.conclude();
            }
            round => round?,
        };
        let settled = evidence.add(round);
        if run.is_out_of_time() {
            break evidence.conclude();
        } else if settled.is_some() {
            break settled;
        }
    };
    let mut comparison = comparison
        .ok_or_else(|| Error::new(ErrorKind::Program, "the calls took no measurable time"))?;
    if comparison.rows[0].verdict == Verdict::Unclear {
        run.notes.push(
            "For a clear verdict, raise --budget or --threshold, or use a quieter machine".into(),
        );
    }
    comparison.outputs = run.outputs.unwrap_or(Outputs::NotCompared);
    comparison.notes = run.notes;
    Ok(comparison)
}

struct Run<'a> {
    options: &'a Options,
    cancel: &'a AtomicBool,
    started: Instant,
    random: Random,
    /// The iterations in a sample. Both sides make as many, so that their states stay in step.
    iterations: u64,
    outputs: Option<Outputs>,
    notes: Vec<String>,
}

impl Run<'_> {
    fn is_out_of_time(&self) -> bool {
        self.started.elapsed() >= self.options.budget
    }

    fn round(
        &mut self,
        benchmarks: &[Benchmark; 2],
        loaders: &mut [Loader<'_>; 2],
    ) -> Result<Round> {
        let started = Instant::now();
        let mut programs = both(self.random.below(2), |side| {
            loaders[side]().map_err(|error| failure(ROLES[side], None, error))
        })?;
        let mut unbound = programs.each_mut().map(Some);
        let mut samplers = both(self.random.below(2), |side| {
            let program = unbound[side].take().expect("each side is bound once");
            Sampler::bind(
                ROLES[side],
                &mut **program,
                &benchmarks[side],
                self.options,
                self.cancel,
            )
        })?;
        if self.outputs.is_none() {
            let [old, new] = both(0, |side| samplers[side].outputs())?;
            self.outputs = Some(outputs::compare(&old.0, &new.0, &self.options.tolerance));
            self.notes = [old.1, new.1].concat();
            self.notes.dedup();
        }
        self.warm_up(&mut samplers)?;
        let length = started
            .elapsed()
            .max(self.options.budget / ROUNDS_IN_BUDGET);
        self.measure(&mut samplers, length)
    }

    /// Runs both, with ever more iterations until a sample is long enough.
    fn warm_up(&mut self, samplers: &mut [Sampler<'_>; 2]) -> Result<()> {
        loop {
            let started = Instant::now();
            both(self.random.below(2), |side| {
                samplers[side].time(self.iterations)
            })?;
            if started.elapsed() >= 2 * LEAST_SAMPLE || self.iterations >= MAX_ITERATIONS {
                return Ok(());
            }
            self.iterations *= 2;
        }
    }

    fn measure(&mut self, samplers: &mut [Sampler<'_>; 2], length: Duration) -> Result<Round> {
        let (started, iterations) = (Instant::now(), self.iterations);
        let mut round = Round::default();
        loop {
            // Each side goes first once, which cancels what the order does to caches.
            let first = self.random.below(2);
            for first in [first, 1 - first] {
                round
                    .timed
                    .push(both(first, |side| samplers[side].time(iterations))?);
            }
            round.profiled.push(both(self.random.below(2), |side| {
                samplers[side].profile(iterations)
            })?);
            if started.elapsed() >= length || self.is_out_of_time() {
                return Ok(round);
            }
        }
    }
}

/// Acts on side `first` and then on the other. The baseline's result comes first either way.
fn both<T>(first: usize, mut act: impl FnMut(usize) -> Result<T>) -> Result<[T; 2]> {
    let mut results = [act(first)?, act(1 - first)?];
    results.swap(0, first);
    Ok(results)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_keeps_its_order_of_sides() {
        let mut random = Random::new(7);
        assert_eq!(
            [0; 16].map(|_| random.below(2)),
            [0, 0, 1, 1, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1]
        );
    }
}
