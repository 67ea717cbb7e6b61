//! The times so far, and the candidate that they point to.

use crate::model::{Model, Shape};

/// How many times are taken at random before the model is trusted.
const RANDOM_START: usize = 8;
/// The most observations in the model, whose cost grows with their cube.
const MODEL_SIZE: usize = 96;

#[derive(Clone, Debug)]
pub(crate) struct History {
    /// Candidates with the logarithm of their time, infinite for a rejection, oldest first.
    observed: Vec<(usize, f64)>,
    shape: Shape,
}

impl History {
    pub(crate) fn new(axes: usize) -> Self {
        Self {
            observed: Vec::new(),
            shape: Shape::new(axes),
        }
    }

    pub(crate) fn observe(&mut self, id: usize, time: Option<f64>) {
        let log_time = (time.filter(|&time| time >= 0.0))
            .map_or(f64::INFINITY, |time| time.max(f64::MIN_POSITIVE).ln());
        self.observed.retain(|(other, _)| *other != id);
        self.observed.push((id, log_time));
    }

    /// The observations to model, fastest first: all, or else the fastest and the newest. `None` if
    /// too little is known for a model.
    pub(crate) fn training_set(&self) -> Option<Vec<(usize, f64)>> {
        let timed = self.observed.iter().filter(|(_, time)| time.is_finite());
        if timed.count() < RANDOM_START {
            return None;
        }
        let by_time = |a: &(usize, f64), b: &(usize, f64)| a.1.total_cmp(&b.1);
        let mut training = self.observed.clone();
        let older = training.len().saturating_sub(MODEL_SIZE / 2);
        training[..older].sort_by(by_time);
        training.drain(older.min(MODEL_SIZE / 2)..older);
        training.sort_by(by_time);
        Some(training)
    }

    /// The place in `pool` of the candidate with the greatest expected improvement.
    pub(crate) fn choose(
        &mut self,
        training: &[(usize, f64)],
        pool: &[usize],
        position: impl Fn(usize) -> Vec<f64>,
    ) -> Option<usize> {
        let positions = Vec::from_iter(training.iter().map(|&(id, _)| position(id)));
        let log_times = Vec::from_iter(training.iter().map(|&(_, time)| time));
        let costs = costs(&log_times)?;
        let model = Model::fit(&mut self.shape, &positions, &costs)?;
        let gains = (pool.iter()).map(|&id| model.expected_improvement(&position(id), costs[0]));
        Some(gains.enumerate().max_by(|a, b| a.1.total_cmp(&b.1))?.0)
    }
}

/// Turns ascending log times into costs of mean 0 and variance 1, unless they are all equal.
///
/// Slow candidates are squeezed together, so that the model fits the fast ones best. A rejected
/// one counts as the slowest.
fn costs(log_times: &[f64]) -> Option<Vec<f64>> {
    let timed = &log_times[..log_times.partition_point(|time| time.is_finite())];
    let fastest = *timed.first()?;
    let slowest = *timed.last()?;
    let typical_gap = (timed[timed.len() / 2] - fastest).max(0.01);
    let squeeze = |&time: &f64| {
        let time = if time.is_finite() { time } else { slowest };
        ((time - fastest) / typical_gap).ln_1p()
    };
    let costs = Vec::from_iter(log_times.iter().map(squeeze));
    let count = costs.len() as f64;
    let mean = costs.iter().sum::<f64>() / count;
    let deviation = (costs.iter().map(|cost| (cost - mean).powi(2)).sum::<f64>() / count).sqrt();
    (deviation > 0.0).then(|| costs.iter().map(|cost| (cost - mean) / deviation).collect())
}
