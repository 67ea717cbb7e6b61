//! Which candidates to try next, in a space that is too large to list.

use crate::history::{History, POOL_SIZE};
use halmark_stats::Random;
use std::collections::BTreeSet;

/// How many of the fastest points have their neighbours scored.
const PARENTS: usize = 3;
/// The most calls of the rules in one walk that looks for any point at all.
const MAX_STEPS: usize = 1 << 21;

/// One choice that a candidate makes, with the number of its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Axis {
    /// Neighbouring indices stand for similar values, such as levels of optimisation.
    Ordered(usize),
    /// The index is itself a size, such as a tile's, so 4 is as like 8 as 64 is like 128.
    Size(usize),
    /// No two values are more alike than any others, such as compiler flags.
    Unordered(usize),
}

impl Axis {
    fn len(self) -> usize {
        let (Self::Ordered(len) | Self::Size(len) | Self::Unordered(len)) = self;
        len
    }

    /// The model takes no two positions to be more than 1 apart, which all unordered ones are.
    fn position(self, index: usize) -> f64 {
        match self {
            Self::Ordered(len) => index as f64 / (len.max(2) - 1) as f64,
            Self::Size(len) => (index as f64).ln_1p() / (len.max(2) as f64).ln(),
            Self::Unordered(_) => index as f64,
        }
    }
}

/// A seeded search for the fastest point, which is a value's index on every axis.
///
/// Its time and memory do not grow with the number of points. The same calls give the same
/// proposals.
#[derive(Clone, Debug)]
pub struct Grid {
    axes: Vec<Axis>,
    /// The points that were proposed or observed.
    tried: BTreeSet<Vec<usize>>,
    history: History<Vec<usize>>,
    random: Random,
}

impl Grid {
    /// Starts a search over every combination of the values of `axes`.
    pub fn new(axes: Vec<Axis>, seed: u64) -> Self {
        Self {
            // What fails to build often lies next to the best. If it cost more than the median,
            // the search would shun its neighbours.
            history: History::new(axes.len(), 0.5),
            axes,
            tried: BTreeSet::new(),
            random: Random::new(seed),
        }
    }

    /// Up to `count` points that were neither proposed nor observed. There are fewer if no more are
    /// left, or if millions of tries in a row find none that is allowed.
    ///
    /// `allows` is asked about a point as it grows: its first index, then its first two, and so on.
    /// So state each rule at the last axis that it needs, and allowed points are found even if they
    /// are one in a billion.
    ///
    /// ```
    /// use halmark_search::{Axis, Grid};
    ///
    /// let mut grid = Grid::new(vec![Axis::Size(10_000); 3], 0);
    /// let batch = grid.propose(5, |point| match *point {
    ///     [rows] => (1..=28).contains(&rows),
    ///     [rows, lanes] => lanes > 0 && lanes % 16 == 0 && rows * lanes <= 28 * 16,
    ///     [_, _, depth] => depth > 0 && 384 % depth == 0,
    ///     _ => unreachable!(),
    /// });
    /// assert_eq!(batch.len(), 5);
    /// ```
    pub fn propose(&mut self, count: usize, allows: impl Fn(&[usize]) -> bool) -> Vec<Vec<usize>> {
        let mut history = self.history.clone();
        let mut batch = Vec::new();
        while batch.len() < count
            && let Some(point) =
                (self.most_promising(&mut history, &allows)).or_else(|| self.any_point(&allows))
        {
            // Taken as timed, it leaves less to learn nearby, and the batch spreads out.
            history.assume(point.clone());
            self.tried.insert(point.clone());
            batch.push(point);
        }
        self.history.keep_shape_of(history);
        batch
    }

    /// Records a point's time, in any one unit, or `None` if it was rejected.
    ///
    /// The point need not have been proposed. A second observation replaces the first. A time that
    /// is negative or not finite counts as a rejection, and a point outside the axes is ignored.
    pub fn observe(&mut self, point: &[usize], time: Option<f64>) {
        let is_inside = (point.iter().zip(&self.axes)).all(|(&index, axis)| index < axis.len());
        if is_inside && point.len() == self.axes.len() {
            self.tried.insert(point.to_vec());
            self.history.observe(point.to_vec(), time);
        }
    }

    /// The model's choice among random points and neighbours of the fastest.
    fn most_promising(
        &mut self,
        history: &mut History<Vec<usize>>,
        allows: &dyn Fn(&[usize]) -> bool,
    ) -> Option<Vec<usize>> {
        let training = history.training_set()?;
        let mut pool = BTreeSet::new();
        for turn in 0..POOL_SIZE {
            let guide = match turn % 4 {
                0 => None,
                _ => Some(self.neighbour(&training[turn % PARENTS].0)),
            };
            let mut steps = self.usual_steps();
            pool.extend(self.walk(guide.as_deref(), &mut Vec::new(), &mut steps, allows));
        }
        let mut pool = Vec::from_iter(pool);
        let position = |point: &Vec<usize>| {
            Vec::from_iter((self.axes.iter().zip(point)).map(|(axis, &at)| axis.position(at)))
        };
        let choice = history.choose(&training, &pool, position)?;
        Some(pool.swap_remove(choice))
    }

    /// A walk can get lost below an early choice that a late rule forbids, so it starts over with
    /// ever more steps. One that ends with steps to spare has seen every point.
    fn any_point(&mut self, allows: &dyn Fn(&[usize]) -> bool) -> Option<Vec<usize>> {
        let mut limit = self.usual_steps();
        loop {
            let mut steps = limit;
            let point = self.walk(None, &mut Vec::new(), &mut steps, allows);
            if point.is_some() || steps > 0 || limit >= MAX_STEPS {
                return point;
            }
            limit += limit / 8 + 1;
        }
    }

    /// Extends `point` to one that is allowed and untried, depth first. Each axis is tried outwards
    /// from its index in `guide`, or else in a random order.
    fn walk(
        &mut self,
        guide: Option<&[usize]>,
        point: &mut Vec<usize>,
        steps: &mut usize,
        allows: &dyn Fn(&[usize]) -> bool,
    ) -> Option<Vec<usize>> {
        let Some(axis) = self.axes.get(point.len()) else {
            return (!self.tried.contains(point)).then(|| point.clone());
        };
        let indices: &mut dyn Iterator<Item = usize> = match guide {
            Some(guide) => &mut outwards(axis.len(), guide[point.len()]),
            None => &mut shuffled(axis.len(), &mut self.random),
        };
        for index in indices {
            *steps = steps.checked_sub(1)?;
            point.push(index);
            let found = allows(point).then(|| self.walk(guide, point, steps, allows));
            point.pop();
            if let Some(Some(found)) = found {
                return Some(found);
            }
        }
        None
    }

    /// Enough to try every value of every axis twice.
    fn usual_steps(&self) -> usize {
        let steps = self.axes.iter().map(|axis| 2 * axis.len().min(1 << 16));
        steps.sum::<usize>() + 1
    }

    /// `point` with another index on an axis or two. On an ordered axis, steps of every magnitude
    /// are equally likely.
    fn neighbour(&mut self, point: &[usize]) -> Vec<usize> {
        let mut point = point.to_vec();
        for _ in 0..=self.random.below(2) {
            let changed = self.random.below(point.len());
            point[changed] = match self.axes[changed] {
                Axis::Unordered(len) => self.random.below(len),
                Axis::Ordered(len) | Axis::Size(len) => {
                    let reach = 1 << self.random.below(len.ilog2() as usize + 1);
                    let step = 1 + self.random.below(reach);
                    match self.random.below(2) {
                        0 => point[changed].saturating_sub(step),
                        _ => point[changed].saturating_add(step).min(len - 1),
                    }
                }
            };
        }
        point
    }
}

/// The indices below `len`, by their distance from `centre`.
fn outwards(len: usize, centre: usize) -> impl Iterator<Item = usize> {
    let pairs = (0..len).map(move |it| [centre.checked_add(it), centre.checked_sub(it + 1)]);
    pairs.flatten().flatten().filter(move |&index| index < len)
}

/// The indices below `len` in a random order, which takes no memory: a stride that shares no factor
/// with `len` visits each once.
fn shuffled(len: usize, random: &mut Random) -> impl Iterator<Item = usize> + use<> {
    let (first, mut stride) = (random.below(len), random.below(len));
    while gcd(stride, len) > 1 {
        stride += 1;
    }
    (0..len).map(move |it| ((first as u128 + it as u128 * stride as u128) % len as u128) as usize)
}

fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}
