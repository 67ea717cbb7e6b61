//! Deciding between finalists whose samples were taken in turns.

use halmark_stats::Summary;

/// A smaller difference is a tie, however steady it is.
const TIE_RATIO: f64 = 1.02;
/// A larger difference is no tie, however noisy it is.
const DECISIVE_RATIO: f64 = 1.25;
/// Half the normal deviate of a one-sided test at 5%.
const SIGN_TEST_MARGIN: f64 = 0.82;

/// The median of at least one sample.
pub(crate) fn median(samples: &[f64]) -> f64 {
    Summary::of(samples).map_or(samples[0], |summary| summary.median)
}

/// The positions of the fastest finalist and of those that tie with it, in rising order.
///
/// Each finalist has one sample from every round.
pub(crate) fn leaders(samples: &[&[f64]]) -> Vec<usize> {
    let fastest = (samples.iter()).min_by(|left, right| median(left).total_cmp(&median(right)));
    let ties = |&index: &usize| fastest.is_some_and(|it| !is_slower(samples[index], it));
    (0..samples.len()).filter(ties).collect()
}

/// A sign test on the pairs, which drift that hits both alike cannot sway.
fn is_slower(samples: &[f64], fastest: &[f64]) -> bool {
    let ratios: Vec<f64> = samples.iter().zip(fastest).map(|(a, b)| a / b).collect();
    let rounds = ratios.len() as f64;
    let lost = ratios.iter().filter(|&&ratio| ratio > 1.0).count() as f64;
    let is_steady = lost >= rounds / 2.0 + SIGN_TEST_MARGIN * rounds.sqrt();
    median(&ratios) > if is_steady { TIE_RATIO } else { DECISIVE_RATIO }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_steady_gap_decides_through_drift() {
        let fast: Vec<f64> = (1..=21).map(|round| f64::from(round) * 100.0).collect();
        let scaled = |by: f64| fast.iter().map(|it| it * by).collect::<Vec<_>>();
        assert_eq!(leaders(&[&scaled(1.05), &scaled(1.01), &fast]), [1, 2]);
    }

    #[test]
    fn a_gap_within_the_noise_is_a_tie() {
        let noisy: Vec<f64> = [110.0, 90.0].into_iter().cycle().take(21).collect();
        assert_eq!(leaders(&[&noisy, &[100.0; 21]]), [0, 1]);
    }

    #[test]
    fn a_wide_gap_decides_despite_an_outlier() {
        assert_eq!(leaders(&[&[170.0; 3], &[100.0, 400.0, 100.0]]), [1]);
    }
}
