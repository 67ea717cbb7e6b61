//! Profiled passes cut into short slices, of which the disturbed give way to others like them.

#[cfg(test)]
use crate::tests::Watch;
use crate::watch::Log;
use halmark_machine::Interference;
#[cfg(not(test))]
use halmark_machine::Watch;
use halmark_runner::{Observer, Phase, Progress};
use std::time::{Duration, Instant};

/// Less than a scheduler lets a thread run, so that some slices escape it on a busy machine.
const SLICE: Duration = Duration::from_millis(1);
/// How far the program's own time in two slices may differ for one to stand in for the other.
const LIKENESS: f64 = 0.1;
/// How many slices away a stand-in may be.
const REACH: usize = 200;

/// Watches equal numbers of batches, and tells the log which slice their launches belong to.
pub(crate) struct Slicer<'a> {
    log: &'a Log,
    pub(crate) slices: Vec<Interference>,
    watch: Option<Watch>,
    /// The batches of this pass so far, and the time from the start of the first.
    batches: u64,
    start: Instant,
    elapsed: Duration,
    /// In a profiled pass, the batches of a slice and of the pass.
    plan: Option<(u64, u64)>,
}

impl<'a> Slicer<'a> {
    pub(crate) fn new(log: &'a Log) -> Self {
        Self {
            log,
            slices: Vec::new(),
            watch: None,
            batches: 0,
            start: Instant::now(),
            elapsed: Duration::ZERO,
            plan: None,
        }
    }
}

impl Observer for Slicer<'_> {
    fn progress(&mut self, progress: &Progress<'_>) {
        // A profiled pass repeats the pass before it.
        let batches = std::mem::take(&mut self.batches);
        let each = (batches as f64 * SLICE.div_duration_f64(self.elapsed)) as u64;
        self.plan = (progress.phase == Phase::Profiling).then_some((each.max(1), batches));
    }

    fn watches_batches(&self) -> bool {
        true
    }

    fn before_batch(&mut self) {
        if self.batches == 0 {
            self.start = Instant::now();
        }
        if self.plan.is_some() && self.watch.is_none() {
            self.log.set_slice(Some(self.slices.len()));
            self.watch = Some(Watch::start());
        }
    }

    fn after_batch(&mut self) {
        (self.batches, self.elapsed) = (self.batches + 1, self.start.elapsed());
        let is_last = |(each, all)| self.batches.is_multiple_of(each) || self.batches >= all;
        if self.plan.is_some_and(is_last) {
            let interference = self.watch.take().and_then(Watch::stop);
            self.slices.push(interference.unwrap_or_default());
            self.log.set_slice(None);
        }
    }
}

/// The slices that count in place of those of a run.
pub(crate) struct Choice {
    slices: Vec<Interference>,
    /// How often each counts.
    weights: Vec<usize>,
}

/// Samples in microseconds, their sum, and the most of it that other work can have caused.
#[derive(Debug, Default)]
pub(crate) struct Samples {
    pub(crate) us: Vec<f64>,
    pub(crate) doubt: Interference,
}

impl Choice {
    /// Chooses the slices that count. Long slices are more often disturbed, so keeping only clean
    /// ones would hide the program's own stalls. A disturbed slice is therefore replaced only by
    /// one in which the program itself took as long.
    pub(crate) fn among(slices: Vec<Interference>) -> Self {
        let own = |index: usize| (slices[index].wall - slices[index].lost).as_secs_f64();
        let mut weights = vec![0; slices.len()];
        for index in 0..slices.len() {
            let distance = |other: usize| (own(other) - own(index)).abs();
            let rank = |other: usize| {
                let slice = Some(slices[other]).filter(|it| it.is_disturbed());
                let share = slice.map_or(0.0, Interference::share);
                // Floats that are not negative have the order of their bits.
                (share.to_bits(), distance(other).to_bits(), other != index)
            };
            let near = index.saturating_sub(REACH)..slices.len().min(index + REACH);
            let alike = near.filter(|&other| distance(other) <= LIKENESS * own(index));
            weights[alike.min_by_key(|&other| rank(other)).unwrap_or(index)] += 1;
        }
        Self { slices, weights }
    }

    /// The sum of the slices that count although they are disturbed.
    pub(crate) fn interference(&self) -> Interference {
        let counted = self.slices.iter().zip(&self.weights);
        (counted.filter(|(slice, _)| slice.is_disturbed()))
            .flat_map(|(&slice, &weight)| std::iter::repeat_n(slice, weight))
            .fold(Interference::default(), |sum, slice| sum + slice)
    }

    /// What counts of one launch's samples, which are each with its slice and in their order.
    pub(crate) fn apply(&self, samples: &[(usize, f64)]) -> Samples {
        let mut kept = Samples::default();
        for group in samples.chunk_by(|a, b| a.0 == b.0) {
            let (slice, times) = (self.slices[group[0].0], group.iter().map(|it| it.1));
            let sum = Duration::try_from_secs_f64(times.clone().sum::<f64>() / 1e6);
            // All that a slice lost may have fallen on one short kernel.
            let lost = slice.lost * u32::from(slice.is_disturbed());
            for _ in 0..self.weights[group[0].0] {
                kept.us.extend(times.clone());
                kept.doubt = kept.doubt + Interference::new(sum.clone().unwrap_or_default(), lost);
            }
        }
        kept
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The mean of a kernel that is all of its calls, and whether it is disturbed. Each call has
    /// its own and its lost microseconds.
    fn mean(calls: &[[u64; 2]]) -> (f64, bool) {
        let us = Duration::from_micros;
        let slices = calls
            .iter()
            .map(|&[own, lost]| Interference::new(us(own + lost), us(lost)));
        let samples = calls.iter().map(|[own, lost]| (own + lost) as f64);
        let kept = Choice::among(slices.collect()).apply(&Vec::from_iter(samples.enumerate()));
        assert_eq!(kept.us.len(), calls.len());
        let mean = kept.us.iter().sum::<f64>() / calls.len() as f64;
        (mean, kept.doubt.is_disturbed())
    }

    #[test]
    fn a_clean_call_stands_in_for_a_disturbed_one() {
        assert_eq!(mean(&[[990, 0], [1010, 0]]), (1000.0, false));
        assert_eq!(
            mean(&[[1020, 9000], [1000, 0], [990, 20_000]]),
            (1000.0, false)
        );
    }

    #[test]
    fn a_machine_that_stays_busy_gives_the_least_disturbed_call_and_a_mark() {
        assert_eq!(
            mean(&[[32_000, 193_000], [32_000, 100_000]]),
            (132_000.0, true)
        );
    }

    #[test]
    fn a_programs_own_stalls_keep_their_weight() {
        let (quick, stall) = ([1000, 0], [10_000, 0]);
        let (disturbed_quick, disturbed_stall) = ([1000, 9000], [10_000, 30_000]);
        assert_eq!(mean(&[quick, quick, quick, stall]), (3250.0, false));
        let one_escapes = [quick, disturbed_stall, disturbed_quick, stall];
        assert_eq!(mean(&one_escapes), (5500.0, false));
        assert_eq!(
            mean(&[quick, quick, quick, disturbed_stall]),
            (10_750.0, true)
        );
    }

    #[test]
    fn a_small_loss_marks_the_short_kernel_that_it_fell_on() {
        let ms = Duration::from_millis;
        let mut slices = vec![Interference::new(ms(10), ms(0)); 20];
        slices.push(Interference::new(ms(20), ms(4)));
        let choice = Choice::among(slices);
        let is_marked = |last_us| {
            let samples = Vec::from_iter((0..20).map(|it| (it, 100.0)).chain([(20, last_us)]));
            choice.apply(&samples).doubt.is_disturbed()
        };
        assert_eq!([100.0, 4100.0].map(is_marked), [false, true]);
    }
}
