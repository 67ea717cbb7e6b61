//! The centre and spread of a few values.

use crate::Error;

/// The centre and spread of a sample.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// The arithmetic mean.
    pub mean: f64,
    /// The middle value, or the mean of the middle two.
    pub median: f64,
    /// The sample standard deviation, which divides by one less than the count.
    pub stddev: f64,
    /// The coefficient of variation: `stddev` as a fraction of `mean`, and zero if that is zero.
    pub cv: f64,
}

impl Summary {
    /// Summarises two or more values. One value has no spread.
    pub fn of(values: &[f64]) -> Result<Self, Error> {
        if values.len() < 2 {
            return Err(Error::TooFewValues(values.len()));
        }
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        // Squaring the deviations, not the values, keeps a small spread around a large mean exact.
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        let stddev = (squares / (count - 1.0)).sqrt();

        let mut sorted = values.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        Ok(Self {
            mean,
            median: sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2]),
            stddev,
            cv: if mean == 0.0 { 0.0 } else { stddev / mean },
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fields(values: &[f64]) -> [f64; 4] {
        let summary = Summary::of(values).unwrap();
        [summary.mean, summary.median, summary.stddev, summary.cv]
    }

    #[test]
    fn summarises_odd_and_even_counts_in_any_order() {
        assert_eq!(fields(&[12.0, 8.0, 10.0]), [10.0, 10.0, 2.0, 0.2]);
        assert_eq!(fields(&[7.0, 1.0, 1.0, 1.0]), [2.5, 1.0, 3.0, 1.2]);
        assert_eq!(fields(&[4.0, 1.0])[1], 2.5);
    }

    #[test]
    fn a_large_mean_does_not_drown_a_small_spread() {
        assert_eq!(fields(&[1e12 - 1.0, 1e12, 1e12 + 1.0])[2], 1.0);
    }

    #[test]
    fn zeros_do_not_vary() {
        assert_eq!(fields(&[0.0, 0.0]), [0.0; 4]);
    }

    #[test]
    fn one_value_has_no_summary() {
        assert_eq!(Summary::of(&[1.0]), Err(Error::TooFewValues(1)));
        assert_eq!(Summary::of(&[]), Err(Error::TooFewValues(0)));
    }
}
