//! A Gaussian process with a Matérn 5/2 kernel and a length scale for each axis.

use std::f64::consts::{SQRT_2, TAU};

/// The logarithm of the noise's variance that is assumed before any observation.
const USUAL_LOG_NOISE: f64 = -4.0;
/// The change that fitting tries on the logarithm of a parameter.
const STEP: f64 = 0.4;

/// The kernel's parameters, which carry over from one fit to the next.
#[derive(Clone, Debug)]
pub(crate) struct Shape {
    /// Each axis's length scale and then the noise, as the logarithm of its ratio to the usual.
    offsets: Vec<f64>,
    /// The step that the next fit tries first.
    turn: usize,
}

impl Shape {
    pub(crate) fn new(axes: usize) -> Self {
        Self {
            offsets: vec![0.0; axes + 1],
            turn: 0,
        }
    }
}

/// The belief about every position's cost, given the costs at some.
pub(crate) struct Model<'a> {
    positions: &'a [Vec<f64>],
    /// Each axis's inverse length scale.
    weights: Vec<f64>,
    /// The rows of the covariance's lower Cholesky factor.
    factor: Vec<Vec<f64>>,
    /// The costs less `mean`, solved against `factor`.
    residuals: Vec<f64>,
    mean: f64,
    variance: f64,
    log_posterior: f64,
}

impl<'a> Model<'a> {
    /// Moves `shape` a few steps towards the most probable, and conditions on `costs`.
    pub(crate) fn fit(shape: &mut Shape, positions: &'a [Vec<f64>], costs: &[f64]) -> Option<Self> {
        let mut best = Self::condition(&shape.offsets, positions, costs)?;
        // With many observations each step is slow, and the newest one changes the fit little.
        let steps = if costs.len() < 64 { 12 } else { 4 };
        for _ in 0..steps {
            let mut offsets = shape.offsets.clone();
            offsets[shape.turn / 2] += [STEP, -STEP][shape.turn % 2];
            shape.turn = (shape.turn + 1) % (2 * offsets.len());
            if let Some(model) = Self::condition(&offsets, positions, costs)
                && model.log_posterior > best.log_posterior
            {
                (best, shape.offsets) = (model, offsets);
            }
        }
        Some(best)
    }

    /// How far the cost at `position` is expected to fall below `best`.
    pub(crate) fn expected_improvement(&self, position: &[f64], best: f64) -> f64 {
        let with = |other: &Vec<f64>| correlation(&self.weights, position, other);
        let shared = solve(&self.factor, self.positions.iter().map(with));
        let gain = best - self.mean - dot(&shared, &self.residuals);
        let deviation = (self.variance * (1.0 - dot(&shared, &shared)).max(1e-9)).sqrt();
        let z = gain / deviation;
        gain * 0.5 * libm::erfc(-z / SQRT_2) + deviation * (-0.5 * z * z).exp() / TAU.sqrt()
    }

    fn condition(offsets: &[f64], positions: &'a [Vec<f64>], costs: &[f64]) -> Option<Self> {
        let (noise, scales) = offsets.split_last()?;
        let noise = (USUAL_LOG_NOISE + 2.0 * noise).exp() + 1e-6;
        let weights = Vec::from_iter(scales.iter().map(|scale| (-scale).exp()));

        let mut factor: Vec<Vec<f64>> = Vec::with_capacity(positions.len());
        for position in positions {
            let with = |other: &Vec<f64>| correlation(&weights, position, other);
            let mut row = solve(&factor, positions.iter().map(with));
            row.push((1.0 + noise - dot(&row, &row)).sqrt());
            factor.push(row);
        }

        // The most likely mean and variance have closed forms.
        let ones = solve(&factor, costs.iter().map(|_| 1.0));
        let solved = solve(&factor, costs.iter().copied());
        let mean = dot(&ones, &solved) / dot(&ones, &ones);
        let residuals = Vec::from_iter(solved.iter().zip(&ones).map(|(a, one)| a - mean * one));
        let count = costs.len() as f64;
        let variance = dot(&residuals, &residuals) / count;
        let log_volume: f64 = (factor.iter().flat_map(|row| row.last()))
            .map(|diagonal| diagonal.ln())
            .sum();
        let log_posterior = -0.5 * count * variance.ln() - log_volume - dot(offsets, offsets);
        log_posterior.is_finite().then_some(Self {
            positions,
            weights,
            factor,
            residuals,
            mean,
            variance,
            log_posterior,
        })
    }
}

fn correlation(weights: &[f64], a: &[f64], b: &[f64]) -> f64 {
    let squared: f64 = (a.iter().zip(b).zip(weights))
        .map(|((a, b), weight)| ((a - b) * weight).powi(2))
        .sum();
    let distance = (5.0 * squared).sqrt();
    (1.0 + distance + distance * distance / 3.0) * (-distance).exp()
}

/// Solves a lower triangular system, taking one value from `right` for each row.
fn solve(factor: &[Vec<f64>], right: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut solution = Vec::with_capacity(factor.len() + 1);
    for (row, value) in factor.iter().zip(right) {
        solution.push((value - dot(row, &solution)) / row[solution.len()]);
    }
    solution
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
