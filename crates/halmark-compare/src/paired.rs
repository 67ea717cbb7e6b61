//! Runs two programs in turn, so that whatever disturbs one disturbs the other.

use crate::evidence::{Evidence, Round};
use crate::layers::Grouping;
use crate::sampler::{Sampler, failure};
use crate::{Comparison, Error, ErrorKind, Options, Outputs, Result, Verdict, outputs};
use halmark_compile::Layers;
use halmark_hal::{Device, DeviceKind};
use halmark_machine::{Interference, Watch};
use halmark_program::Program;
use halmark_runner::Benchmark;
use halmark_stats::{Distribution, Random};
use std::fmt::{self, Display};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

const ROLES: [&str; 2] = ["baseline", "candidate"];
/// A sample is shorter than most disturbances, and far longer than a tick of the clock.
const LEAST_SAMPLE: Duration = Duration::from_millis(2);
const MAX_ITERATIONS: u64 = 1 << 24;
/// The most and the fewest rounds that the budget is cut into, unless loading takes longer.
const ROUNDS_IN_BUDGET: [u32; 2] = [64, 12];
/// A round makes this many calls of each side if the budget allows.
const ENOUGH_CALLS: u64 = 40;
/// Calls so quick that a sample has more than this would be slowed by timing each of them.
const MOST_CALLS_TIMED_SINGLY: u64 = 128;
const CALLS_AFTER_SETUP: u64 = 16;
/// With fewer calls, the 99th percentile is just the slowest.
const FEWEST_CALLS_FOR_P99: u64 = 200;

type Loader<'a> = Box<dyn FnMut() -> Result<Box<dyn Program>, String> + 'a>;

/// One side of a comparison.
pub struct Contender<'a> {
    benchmark: Benchmark,
    load: Loader<'a>,
    layers: Option<Arc<Layers>>,
}

impl<'a> Contender<'a> {
    /// `load` is called for every round. Each program should get memory of its own, and so new
    /// [`Device`](halmark_hal::Device) handles, since a handle pools memory.
    pub fn new<E: Display>(
        benchmark: Benchmark,
        mut load: impl FnMut() -> Result<Box<dyn Program>, E> + 'a,
    ) -> Self {
        let load = Box::new(move || load().map_err(|error| error.to_string()));
        Self {
            benchmark,
            load,
            layers: None,
        }
    }

    /// Says that the program is a model with these layers. If both sides have layers, mostly of the
    /// same names, the comparison has a row for each [layer](crate::Row::layer) in place of its kernels.
    #[must_use]
    pub fn with_layers(mut self, layers: Arc<Layers>) -> Self {
        self.layers = Some(layers);
        self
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
    // After a setup the calls move the program's state, so their speed must not decide their number.
    let has_setup = benchmarks.iter().any(|it| it.setup().is_some());
    let fixed_calls = options
        .sample_calls
        .or(has_setup.then_some(CALLS_AFTER_SETUP));
    let mut run = Run {
        options,
        cancel,
        started: Instant::now(),
        random: Random::new(options.seed),
        iterations: fixed_calls.unwrap_or(options.batch_size.into()),
        is_fixed: fixed_calls.is_some(),
        pair_time: Duration::ZERO,
        threads: 1,
        most_calls: 0,
        calls: Default::default(),
        outputs: None,
        layers: baseline.layers.zip(candidate.layers),
        grouping: None,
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
        evidence.threads = run.threads;
        let settled = evidence.add(round);
        if run.is_out_of_time() {
            break evidence.conclude();
        } else if settled.is_some() {
            break settled;
        }
    };
    let mut comparison = comparison
        .ok_or_else(|| Error::new(ErrorKind::Program, "the calls took no measurable time"))?;
    let advice = match (comparison.lost_share, run.threads) {
        (None, _) => "For a clear verdict, raise --budget or --threshold",
        (Some(_), 1) => "For a clear verdict, stop other programs or use a quieter machine",
        (Some(_), _) => {
            "For a clear verdict, stop other programs, or compare on one thread with --device=local-sync"
        }
    };
    if comparison.rows[0].verdict == Verdict::Unclear {
        run.notes.push(advice.into());
    } else if comparison.rows[0].verdict == Verdict::Same
        && !has_setup
        && run.most_calls < ENOUGH_CALLS / 2
    {
        run.notes.push(format!("No load made over {} calls, so a stall in a later call would go unseen; raise --budget to look further", run.most_calls));
    }
    if has_setup {
        let calls = run.iterations;
        run.notes.push(format!("The times are means of the {calls} calls after the setup; --sample_calls sets their number"));
    }
    // A busy machine interrupts long calls more often, so those that it spares are no fair sample.
    if comparison.lost_share.is_none() {
        let [old, new] = &run.calls;
        let percentile = |share| Some([old.quantile(share)?, new.quantile(share)?]);
        comparison.p50_ns = percentile(0.5);
        comparison.p99_ns =
            percentile(0.99).filter(|_| old.count().min(new.count()) >= FEWEST_CALLS_FOR_P99);
    }
    if let Some(mut grouping) = run.grouping {
        for row in &mut comparison.rows[1..] {
            row.layer = grouping.groups.remove(&row.name);
        }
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
    is_fixed: bool,
    /// How long a sample of each side has lately taken, with all that goes with it.
    pair_time: Duration,
    threads: usize,
    /// The calls of each side in the longest round.
    most_calls: u64,
    /// The times of each side's single calls.
    calls: [Distribution; 2],
    outputs: Option<Outputs>,
    layers: Option<(Arc<Layers>, Arc<Layers>)>,
    grouping: Option<Grouping>,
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
        self.threads = programs
            .iter()
            .map(|it| threads(it.devices()))
            .fold(1, usize::max);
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
            let [old, new] = both(0, |side| samplers[side].first_batch(self.layers.is_some()))?;
            self.outputs = Some(outputs::compare(&old.0, &new.0, &self.options.tolerance));
            self.notes = [old.1, new.1].concat();
            self.notes.dedup();
            if let Some((baseline, candidate)) = &self.layers {
                self.grouping = Grouping::new([baseline, candidate], [&old.2, &new.2]);
            }
        }
        self.warm_up(&mut samplers)?;
        // A round should have enough calls to meet a stall that comes only after several calls on
        // one load.
        let wanted = self
            .pair_time
            .mul_f64(ENOUGH_CALLS as f64 / self.iterations as f64);
        let [shortest, longest] = ROUNDS_IN_BUDGET.map(|rounds| self.options.budget / rounds);
        let length = wanted.clamp(shortest, longest).max(started.elapsed());
        self.measure(&mut samplers, length)
    }

    /// Runs both, with ever more iterations until a sample is long enough.
    fn warm_up(&mut self, samplers: &mut [Sampler<'_>; 2]) -> Result<()> {
        let iterations = self.iterations;
        loop {
            let started = Instant::now();
            let pair = both(self.random.below(2), |side| {
                samplers[side].time(self.iterations)
            })?;
            if self.pair_time.is_zero() || self.iterations != iterations {
                self.pair_time = started.elapsed();
            }
            let own_ns: f64 = pair.iter().map(|it| it.raw_ns * it.own_share()).sum();
            let is_long = own_ns * self.iterations as f64 >= 2.0 * LEAST_SAMPLE.as_nanos() as f64;
            // Resets are not in a sample's time, and could otherwise fill the budget.
            let is_costly = self.iterations >= ENOUGH_CALLS
                && started.elapsed() >= self.options.budget / ROUNDS_IN_BUDGET[0];
            if self.is_fixed || is_long || is_costly || self.iterations >= MAX_ITERATIONS {
                return Ok(());
            }
            self.iterations *= 2;
        }
    }

    /// The timed calls follow each other, from a random call on, and their number is fixed before
    /// the first. So every call of a program that stalls regularly is as likely to be among them.
    fn measure(&mut self, samplers: &mut [Sampler<'_>; 2], length: Duration) -> Result<Round> {
        let (started, watch, iterations) = (Instant::now(), Watch::start(), self.iterations);
        let profiled = (length.div_duration_f64(3 * self.pair_time) as usize).clamp(1, 1 << 16);
        let profiled = profiled + self.random.below(profiled / 4 + 1);
        let before = self.random.below(profiled + 1);
        let (mut round, mut lost) = (Round::default(), [Interference::default(); 2]);
        let mut first = 0;
        for index in 0..3 * profiled {
            // Each side goes first once in two pairs, which cancels what the order does to caches.
            let is_new = index < before || (index - before).is_multiple_of(2);
            first = if is_new {
                self.random.below(2)
            } else {
                1 - first
            };
            if is_new
                && !round.timed.is_empty()
                && !round.profiled.is_empty()
                && self.is_out_of_time()
            {
                break;
            } else if !(before..before + 2 * profiled).contains(&index) {
                let rows = |side| self.grouping.as_ref().map(|it| (it, side));
                let pair = both(first, |side| samplers[side].profile(iterations, rows(side)))?;
                round.profiled.push(pair);
                continue;
            }
            let pair = both(first, |side| match iterations <= MOST_CALLS_TIMED_SINGLY {
                true => samplers[side].time_each(iterations, &mut self.calls[side]),
                false => samplers[side].time(iterations),
            })?;
            round.raw.push(pair.map(|it| it.raw_ns));
            round.timed.push(pair.map(|it| it.raw_ns * it.own_share()));
            lost = [0, 1].map(|side| lost[side] + pair[side].interference);
        }
        let pairs = round.timed.len() + round.profiled.len();
        self.pair_time = started.elapsed() / pairs as u32;
        self.most_calls = self.most_calls.max(pairs as u64 * iterations);
        if iterations > MOST_CALLS_TIMED_SINGLY {
            both(first, |side| {
                samplers[side].time_each(iterations, &mut self.calls[side])
            })?;
        }
        // Some signs of other work show only over a longer time than a sample's.
        let signs = lost.into_iter().chain(watch.stop());
        round.interference = signs
            .max_by(|a, b| a.share().total_cmp(&b.share()))
            .unwrap_or_default();
        Ok(round)
    }
}

fn threads(devices: &[Device]) -> usize {
    let of = |device: &Device| match device.info().kind {
        DeviceKind::SoftwareGpu => std::thread::available_parallelism().map_or(1, Into::into),
        _ => device.info().workers.unwrap_or(1),
    };
    devices.iter().map(of).max().unwrap_or(1)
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
