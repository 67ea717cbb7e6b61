//! Which candidate to try next.
//!
//! After a few random candidates, a Gaussian process models the logarithm of the time, and the
//! candidate with the greatest expected improvement goes next.
//!
//! ```
//! use halmark_tune::search::Search;
//!
//! let points: Vec<Vec<usize>> = (0..100).map(|i| vec![i / 10, i % 10]).collect();
//! let time = |point: &[usize]| (1 + point[0].abs_diff(7) + point[1].abs_diff(2)) as f64;
//!
//! let mut search = Search::new(points.clone(), 0);
//! let mut best = f64::INFINITY;
//! for _ in 0..25 {
//!     let index = search.propose().unwrap();
//!     search.observe(index, Some(time(&points[index])));
//!     best = best.min(time(&points[index]));
//! }
//! assert_eq!(best, 1.0);
//! ```

mod model;
#[cfg(test)]
mod tests;

use model::{Model, Shape};

/// How many times are taken at random before the model is trusted.
const RANDOM_START: usize = 8;
/// The most observations in the model, whose cost grows with their cube.
const MODEL_SIZE: usize = 96;
/// The most candidates that are scored for one proposal.
const POOL_SIZE: usize = 512;

/// A seeded search for the fastest of a list of candidates. The same calls give the same proposals.
#[derive(Clone, Debug)]
pub struct Search {
    /// Each candidate's position, with every axis scaled to run from 0 to 1.
    positions: Vec<Vec<f64>>,
    /// The candidates that were neither proposed nor observed, in random order.
    untried: Vec<usize>,
    /// Candidates with the logarithm of their time, infinite for a rejection, oldest first.
    observed: Vec<(usize, f64)>,
    shape: Shape,
    random: Random,
}

impl Search {
    /// Starts a search over `points`, the valid candidates, each as its value's index on every
    /// axis. Neighbouring indices should stand for similar values.
    pub fn new(points: Vec<Vec<usize>>, seed: u64) -> Self {
        let axes = points.iter().map(Vec::len).max().unwrap_or(0);
        let on = |point: &[usize], axis: usize| point.get(axis).copied().unwrap_or(0);
        let extents: Vec<usize> = (0..axes)
            .map(|axis| points.iter().map(|point| on(point, axis)).fold(1, Ord::max))
            .collect();
        let positions: Vec<Vec<f64>> = (points.into_iter())
            .map(|point| {
                (extents.iter().enumerate())
                    .map(|(axis, &extent)| on(&point, axis) as f64 / extent as f64)
                    .collect()
            })
            .collect();
        let mut random = Random(seed);
        let mut untried: Vec<usize> = (0..positions.len()).collect();
        for last in 1..untried.len() {
            untried.swap(last, random.below(last + 1));
        }
        Self {
            positions,
            untried,
            observed: Vec::new(),
            shape: Shape::new(axes),
            random,
        }
    }

    /// The index of a candidate that was neither proposed nor observed, or `None` if none is left.
    pub fn propose(&mut self) -> Option<usize> {
        let last = self.untried.len().checked_sub(1)?;
        let slot = self.most_promising_slot().unwrap_or(last);
        Some(self.untried.swap_remove(slot))
    }

    /// Records a candidate's time, in any one unit, or `None` if it was rejected.
    ///
    /// The candidate need not have been proposed. A second observation replaces the first. A time
    /// that is negative or not finite counts as a rejection, and an index past the end is ignored.
    pub fn observe(&mut self, index: usize, time: Option<f64>) {
        if index >= self.positions.len() {
            return;
        }
        if let Some(slot) = self.untried.iter().position(|&other| other == index) {
            self.untried.swap_remove(slot);
        }
        let log_time = (time.filter(|&time| time >= 0.0))
            .map_or(f64::INFINITY, |time| time.max(f64::MIN_POSITIVE).ln());
        self.observed.retain(|&(other, _)| other != index);
        self.observed.push((index, log_time));
    }

    /// The place in `untried` of the model's choice, unless too little is known for a model.
    fn most_promising_slot(&mut self) -> Option<usize> {
        let timed = self.observed.iter().filter(|(_, time)| time.is_finite());
        if timed.count() < RANDOM_START {
            return None;
        }
        let training = self.training_set();
        let pool = self.pool(training[0].0);
        let positions = Vec::from_iter(training.iter().map(|&(at, _)| &self.positions[at][..]));
        let costs = costs(&Vec::from_iter(training.iter().map(|&(_, time)| time)))?;
        let model = Model::fit(&mut self.shape, &positions, &costs)?;
        let gain =
            |slot: usize| model.expected_improvement(&self.positions[self.untried[slot]], costs[0]);
        let scored = pool.into_iter().map(|slot| (slot, gain(slot)));
        Some(scored.max_by(|a, b| a.1.total_cmp(&b.1))?.0)
    }

    /// The observations to model, fastest first: all, or else the fastest and the newest.
    fn training_set(&self) -> Vec<(usize, f64)> {
        let by_time = |a: &(usize, f64), b: &(usize, f64)| a.1.total_cmp(&b.1);
        let mut training = self.observed.clone();
        let older = training.len().saturating_sub(MODEL_SIZE / 2);
        training[..older].sort_by(by_time);
        training.drain(older.min(MODEL_SIZE / 2)..older);
        training.sort_by(by_time);
        training
    }

    /// The places in `untried` to score: all, or else those nearest to `best` and random ones.
    fn pool(&mut self, best: usize) -> Vec<usize> {
        let count = self.untried.len();
        if count <= POOL_SIZE {
            return (0..count).collect();
        }
        let distance = |index: usize| -> f64 {
            (self.positions[index].iter().zip(&self.positions[best]))
                .map(|(a, b)| (a - b).abs())
                .sum()
        };
        let mut near = Vec::from_iter(self.untried.iter().map(|&index| distance(index)).zip(0..));
        near.select_nth_unstable_by(POOL_SIZE / 2, |a, b| {
            a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))
        });
        let mut pool = Vec::from_iter(near[..POOL_SIZE / 2].iter().map(|&(_, slot)| slot));
        pool.sort_unstable();
        pool.extend((0..POOL_SIZE / 2).map(|_| self.random.below(count)));
        pool
    }
}

/// Turns ascending log times into costs of mean 0 and variance 1, unless they are all equal.
///
/// Slow candidates are squeezed together, so that the model spends itself on the fast ones, and a
/// rejection costs as much as the slowest.
fn costs(log_times: &[f64]) -> Option<Vec<f64>> {
    let timed = &log_times[..log_times.partition_point(|time| time.is_finite())];
    let (fastest, slowest) = (*timed.first()?, *timed.last()?);
    let typical_gap = (timed[timed.len() / 2] - fastest).max(0.01);
    let squeeze = |time: &f64| ((time.min(slowest) - fastest) / typical_gap).ln_1p();
    let costs = Vec::from_iter(log_times.iter().map(squeeze));
    let count = costs.len() as f64;
    let mean = costs.iter().sum::<f64>() / count;
    let deviation = (costs.iter().map(|cost| (cost - mean).powi(2)).sum::<f64>() / count).sqrt();
    (deviation > 0.0).then(|| costs.iter().map(|cost| (cost - mean) / deviation).collect())
}

/// SplitMix64, so that a seed means the same in every release.
#[derive(Clone, Debug)]
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((u128::from(mixed ^ (mixed >> 31)) * bound as u128) >> 64) as usize
    }
}
