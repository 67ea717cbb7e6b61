//! Which candidate of a list to try next.

use crate::history::History;
use halmark_stats::Random;

/// The most candidates that are scored for one proposal.
const POOL_SIZE: usize = 512;

/// A seeded search for the fastest of a list of candidates. The same calls give the same proposals.
#[derive(Clone, Debug)]
pub struct Search {
    /// Each candidate's position, with every axis scaled to run from 0 to 1.
    positions: Vec<Vec<f64>>,
    /// The candidates that were neither proposed nor observed, in random order.
    untried: Vec<usize>,
    history: History,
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
        let mut random = Random::new(seed);
        let mut untried: Vec<usize> = (0..positions.len()).collect();
        for last in 1..untried.len() {
            untried.swap(last, random.below(last + 1));
        }
        Self {
            positions,
            untried,
            history: History::new(axes),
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
        self.history.observe(index, time);
    }

    /// The place in `untried` of the model's choice, unless too little is known for a model.
    fn most_promising_slot(&mut self) -> Option<usize> {
        let training = self.history.training_set()?;
        let slots = self.pool(training[0].0);
        let pool = Vec::from_iter(slots.iter().map(|&slot| self.untried[slot]));
        let position = |index: usize| self.positions[index].clone();
        Some(slots[self.history.choose(&training, &pool, position)?])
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
