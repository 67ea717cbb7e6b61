//! Gathering passes until their mean is known well enough.
//!
//! Successive times are correlated, so the interval comes from the means of a few long groups of
//! passes, and is widened by what correlation is left between those. It is looked at only when the
//! passes have doubled, and at a fifth of the stated risk, so that a lucky look rarely ends the run.

use crate::pass::Pass;
use halmark_stats::{Estimate, Summary};
use std::time::Duration;

/// How many groups of passes the interval is computed from, which is also the fewest passes.
pub(crate) const GROUPS: usize = 16;
const RISK_PER_LOOK: f64 = 0.01;
/// Beyond this, a few groups cannot tell how strong a correlation is.
const MAX_CORRELATION: f64 = 0.9;

/// How well a repetition's mean is known.
#[derive(Clone, Copy)]
pub(crate) struct Precision {
    /// Half of the interval's width, over the mean. One pass gives none.
    pub(crate) margin: Option<f64>,
    pub(crate) is_reached: bool,
}

/// The passes of one repetition.
pub(crate) struct Gathering {
    goal: f64,
    deadline: Duration,
    clean: Series,
    disturbed: Series,
}

impl Gathering {
    pub(crate) fn new(goal: f64, deadline: Duration) -> Self {
        Self {
            goal,
            deadline,
            clean: Series::default(),
            disturbed: Series::default(),
        }
    }

    /// Takes a pass that ended at `now`. If it was the last, returns the sum of those that count.
    pub(crate) fn add(&mut self, pass: Pass, now: Duration) -> Option<(Pass, Precision)> {
        let is_narrow = |series: &Series| series.margin().is_some_and(|it| it <= self.goal);
        let is_settled = if pass.timing.is_disturbed() {
            self.disturbed.add(pass);
            false
        } else {
            self.clean.add(pass) && is_narrow(&self.clean)
        };
        if !is_settled && now < self.deadline {
            return None;
        }
        // A few clean passes among many disturbed ones may be just those that had least to do.
        let is_clean = self.clean.passes >= self.disturbed.passes.min(GROUPS / 2);
        let series = if is_clean {
            &self.clean
        } else {
            &self.disturbed
        };
        let mut sum = Pass::default();
        series.groups.iter().for_each(|group| sum.merge(group));
        let precision = Precision {
            margin: series.margin(),
            is_reached: is_clean && is_narrow(series),
        };
        Some((sum, precision))
    }
}

/// Passes in at most [`GROUPS`] groups, which are equally long but for the last.
#[derive(Default)]
struct Series {
    groups: Vec<Pass>,
    passes: usize,
}

impl Series {
    /// Returns whether all groups are now full.
    fn add(&mut self, pass: Pass) -> bool {
        self.passes += 1;
        let length = self.passes.div_ceil(GROUPS).next_power_of_two();
        if self.groups.len() == GROUPS && self.groups[0].count < length as u64 {
            for index in 0..GROUPS / 2 {
                let next = self.groups.remove(index + 1);
                self.groups[index].merge(&next);
            }
        }
        match self.groups.last_mut() {
            Some(last) if last.count < length as u64 => last.merge(&pass),
            _ => self.groups.push(pass),
        }
        self.passes == length * GROUPS
    }

    fn margin(&self) -> Option<f64> {
        let time = |it: &Pass| it.timing.elapsed.real.as_nanos() as f64 / it.count as f64;
        let means = Vec::from_iter(self.groups.iter().map(time));
        let Summary { mean, stddev, .. } = Summary::of(&means).ok()?;
        let products = means.windows(2).map(|it| (it[0] - mean) * (it[1] - mean));
        let correlation = products.sum::<f64>() / (stddev.powi(2) * (means.len() - 1) as f64);
        // With few groups the estimate is too low by about this much. Equal means give NaN, which
        // counts as 0.
        let correlation = correlation + (1.0 + 3.0 * correlation) / means.len() as f64;
        let correlation = if correlation > 0.0 {
            correlation.min(MAX_CORRELATION)
        } else {
            0.0
        };
        let widened = stddev * ((1.0 + correlation) / (1.0 - correlation)).sqrt();
        let estimate = Estimate::of_mean(mean, widened, means.len()).ok()?;
        Some(estimate.interval(RISK_PER_LOOK)[1] / mean - 1.0).filter(|it| it.is_finite())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use halmark_stats::Random;

    #[test]
    fn the_interval_at_the_stop_holds_the_truth_although_times_are_correlated() {
        for (memory, noise) in [(0.0, 0.05), (0.5, 0.05), (0.9, 0.03)] {
            let holds = |seed: &u64| {
                let mut random = Random::new(*seed);
                let mut gathering = Gathering::new(0.01, Duration::from_secs(300));
                let mut level = 0.0;
                let mut step = || {
                    level = memory * level + noise * (random.below(2001) as f64 / 1000.0 - 1.0);
                    level
                };
                (0..50).for_each(|_| _ = step());
                let ended = (0..).find_map(|second| {
                    let mut pass = Pass {
                        count: 1,
                        ..Pass::default()
                    };
                    pass.timing.elapsed.real = Duration::from_secs_f64(1.0 + step());
                    gathering.add(pass, Duration::from_secs(second))
                });
                let (sum, precision) = ended.unwrap();
                let mean = sum.timing.elapsed.real.as_secs_f64() / sum.count as f64;
                (mean - 1.0).abs() <= precision.margin.unwrap() * mean
            };
            let held = (0..400).filter(holds).count();
            assert!(held >= 380, "{held} of 400 at {memory}");
        }
    }
}
