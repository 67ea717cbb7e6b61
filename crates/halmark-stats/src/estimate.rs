//! Estimates of a centre, and their confidence intervals.

use crate::{Error, Summary};
use std::f64::consts::FRAC_PI_2;

/// An estimate whose error follows Student's t distribution.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    value: f64,
    variance: f64,
    degrees_of_freedom: f64,
}

impl Estimate {
    /// The mean of `count` independent values, from their summary.
    pub fn of_mean(mean: f64, stddev: f64, count: usize) -> Result<Self, Error> {
        if count < 2 {
            return Err(Error::TooFewValues(count));
        }
        Ok(Self {
            value: mean,
            variance: stddev.powi(2) / count as f64,
            degrees_of_freedom: (count - 1) as f64,
        })
    }

    /// The [`trimmed_mean`] of two or more independent values, with Tukey and McLaughlin's error.
    pub fn of_trimmed_mean(values: &[f64]) -> Result<Self, Error> {
        let kept = middle(values);
        let [least, .., greatest] = kept[..] else {
            return Err(Error::TooFewValues(values.len()));
        };
        let winsorized = Vec::from_iter(values.iter().map(|it| it.max(least).min(greatest)));
        let squares = Summary::of(&winsorized)?.stddev.powi(2) * (values.len() - 1) as f64;
        let count = kept.len() as f64;
        Ok(Self {
            value: kept.iter().sum::<f64>() / count,
            variance: squares / (count * (count - 1.0)),
            degrees_of_freedom: count - 1.0,
        })
    }

    /// This estimate less an independent one, by Welch's method.
    #[must_use]
    pub fn minus(&self, other: &Self) -> Self {
        let variance = self.variance + other.variance;
        let share = |it: &Self| (it.variance / variance).powi(2) / it.degrees_of_freedom;
        Self {
            value: self.value - other.value,
            variance,
            // Without any variance this is not a number, which `max` passes over.
            degrees_of_freedom: (share(self) + share(other)).recip().max(1.0),
        }
    }

    /// The likeliest value.
    pub fn value(&self) -> f64 {
        self.value
    }

    /// The interval that misses the true value with probability `risk`, such as 0.05.
    pub fn interval(&self, risk: f64) -> [f64; 2] {
        // Rounding the degrees down only widens the interval. The nudge absorbs rounding errors.
        let degrees = ((self.degrees_of_freedom + 1e-9) as u32).min(1000);
        let margin = critical_t(degrees, risk) * self.variance.sqrt();
        [self.value - margin, self.value + margin]
    }
}

/// The mean without the least and the greatest fifth of the values. `None` if there are none.
pub fn trimmed_mean(values: &[f64]) -> Option<f64> {
    let kept = middle(values);
    (!kept.is_empty()).then(|| kept.iter().sum::<f64>() / kept.len() as f64)
}

fn middle(values: &[f64]) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let cut = sorted.len() / 5;
    sorted[cut..sorted.len() - cut].to_vec()
}

/// The `t` that is exceeded, in either direction, with probability `risk`.
fn critical_t(degrees: u32, risk: f64) -> f64 {
    let (mut low, mut high) = (0.0, FRAC_PI_2);
    for _ in 0..60 {
        let angle = f64::midpoint(low, high);
        if probability_within(degrees, angle) < 1.0 - risk {
            low = angle;
        } else {
            high = angle;
        }
    }
    high.tan() * f64::from(degrees).sqrt()
}

/// The probability that `|t| < tan(angle) * sqrt(degrees)`, which is a finite series.
fn probability_within(degrees: u32, angle: f64) -> f64 {
    let (sine, cosine) = angle.sin_cos();
    let odd = degrees % 2;
    let (mut sum, mut term) = (0.0, if odd == 1 { cosine } else { 1.0 });
    for power in (odd..degrees - 1).step_by(2) {
        sum += term;
        term *= cosine * cosine * f64::from(power + 1) / f64::from(power + 2);
    }
    match odd {
        1 => (angle + sine * sum) / FRAC_PI_2,
        _ => sine * sum,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn critical_values_match_the_tables() {
        for (degrees, risk, t) in [
            (1, 0.05, 12.706),
            (2, 0.05, 4.303),
            (5, 0.01, 4.032),
            (30, 0.001, 3.646),
            (1000, 0.05, 1.962),
        ] {
            assert!((critical_t(degrees, risk) - t).abs() < 1e-3, "{degrees}");
        }
    }

    #[test]
    fn an_outlier_moves_neither_the_trimmed_mean_nor_its_interval() {
        let with = |last| Estimate::of_trimmed_mean(&[1.0, 2.0, 3.0, 4.0, last]).unwrap();
        assert_eq!(with(5.0), with(1e9));
        assert_eq!(with(5.0).value(), 3.0);
        assert_eq!(trimmed_mean(&[]), None);
        assert!(Estimate::of_trimmed_mean(&[1.0]).is_err());
    }

    #[test]
    fn a_difference_pools_errors_and_degrees_of_freedom() {
        let mean = |value, stddev| Estimate::of_mean(value, stddev, 8).unwrap();
        let [low, high] = mean(5.0, 2.0).minus(&mean(1.0, 2.0)).interval(0.05);
        assert!((low - 1.855).abs() < 1e-3 && (high - 6.145).abs() < 1e-3);
        let exact = mean(5.0, 0.0).minus(&mean(1.0, 0.0));
        assert_eq!(exact.interval(0.05), [4.0, 4.0]);
    }
}
