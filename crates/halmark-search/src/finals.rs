//! Deciding between finalists whose samples were taken in turns.

use halmark_stats::Summary;

/// A smaller difference is a tie, however steady it is.
const TIE_RATIO: f64 = 1.02;
/// A larger difference is no tie, however noisy it is.
const DECISIVE_RATIO: f64 = 1.1;
/// The chance that the sign tests tell any two equal finalists apart.
const RISK: f64 = 0.05;

/// The median of at least one sample.
pub(crate) fn median(samples: &[f64]) -> f64 {
    Summary::of(samples).map_or(samples[0], |summary| summary.median)
}

/// The positions of the fastest finalist and of those that tie with it, in rising order.
///
/// Each finalist has one sample from every round.
pub(crate) fn leaders(samples: &[&[f64]]) -> Vec<usize> {
    let mut order = Vec::from_iter(0..samples.len());
    order.sort_by(|&left, &right| median(samples[left]).total_cmp(&median(samples[right])));
    // The fastest was picked by these same samples, so any ordered pair could have been tested.
    let risk = RISK / (samples.len() * (samples.len() - 1)) as f64;
    // Whatever ranks behind a loser has lost too.
    let loser = (order.iter()).position(|&it| is_slower(samples[it], samples[order[0]], risk));
    order.truncate(loser.unwrap_or(samples.len()));
    order.sort_unstable();
    order
}

/// A sign test on the pairs, which drift that hits both alike cannot sway.
fn is_slower(samples: &[f64], fastest: &[f64], risk: f64) -> bool {
    let ratios: Vec<f64> = samples.iter().zip(fastest).map(|(a, b)| a / b).collect();
    let lost = ratios.iter().filter(|&&ratio| ratio > 1.0).count();
    let won = ratios.iter().filter(|&&ratio| ratio < 1.0).count();
    median(samples) / median(fastest) > DECISIVE_RATIO
        || median(&ratios) > TIE_RATIO && chance_of_heads(lost, lost + won) <= risk
}

/// The chance that `tosses` of a fair coin give at least so many `heads`.
fn chance_of_heads(heads: usize, tosses: usize) -> f64 {
    let log_factorial = |count: usize| libm::lgamma(count as f64 + 1.0);
    let log_each = log_factorial(tosses) - tosses as f64 * std::f64::consts::LN_2;
    let exactly =
        |heads| libm::exp(log_each - log_factorial(heads) - log_factorial(tosses - heads));
    (heads..=tosses).map(exactly).sum()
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
    fn the_sign_test_is_exact_and_allows_for_picking_the_best() {
        assert!((chance_of_heads(11, 15) - 1941.0 / 32768.0).abs() < 1e-12);
        let losing =
            |rounds| Vec::from_iter((0..15).map(|it| if it < rounds { 105.0 } else { 99.0 }));
        let (fast, slow) = (&[100.0; 15][..], &[200.0; 15][..]);
        assert_eq!(leaders(&[&losing(11), fast]), [0, 1]);
        assert_eq!(leaders(&[&losing(12), fast]), [1]);
        assert_eq!(leaders(&[&losing(12), fast, slow, slow]), [0, 1]);
    }

    #[test]
    fn a_much_slower_median_is_no_tie_however_the_pairs_fall() {
        let (slow, fast) = ([100.0, 156.0, 156.0], [100.0, 100.0, 160.0]);
        assert_eq!(leaders(&[&slow, &fast]), [1]);
    }

    #[test]
    fn a_wide_gap_decides_despite_an_outlier() {
        assert_eq!(leaders(&[&[170.0; 3], &[100.0, 400.0, 100.0]]), [1]);
    }
}
