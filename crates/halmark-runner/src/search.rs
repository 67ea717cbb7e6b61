//! Google Benchmark's rules for finding an iteration count.

use crate::pass::Timing;
use std::time::Duration;

pub(crate) const MAX_ITERATIONS: u64 = 1_000_000_000_000;
/// Aiming past the goal makes it likely that the next try is the last.
const OVERSHOOT: f64 = 1.4;
/// A try that filled no more than this share of the goal is too short to extrapolate from.
const TELLING_SHARE: f64 = 0.1;
const BLIND_GROWTH: f64 = 10.0;
/// Resets may fill this many goals. A quick call with a slow reset would otherwise run for hours.
const RESET_ALLOWANCE: u32 = 5;

/// The iterations to try after `last`, or `None` if it was long enough.
pub(crate) fn next_try(last: &Timing, goal: Duration) -> Option<u64> {
    let filled = last.elapsed.real.max(last.resets / RESET_ALLOWANCE);
    if filled >= goal || last.iterations >= MAX_ITERATIONS {
        return None;
    }
    let share = filled.div_duration_f64(goal);
    let growth = if share > TELLING_SHARE {
        OVERSHOOT / share
    } else {
        BLIND_GROWTH
    };
    let next = (last.iterations as f64 * growth).round() as u64;
    Some(next.clamp(last.iterations + 1, MAX_ITERATIONS))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(iterations: u64, milliseconds: u64) -> Option<u64> {
        let mut last = Timing {
            iterations,
            ..Timing::default()
        };
        last.elapsed.real = Duration::from_millis(milliseconds);
        next_try(&last, Duration::from_secs(1))
    }

    #[test]
    fn grows_tenfold_until_it_can_extrapolate() {
        assert_eq!(after(1, 0), Some(10));
        assert_eq!(after(100, 100), Some(1000));
        assert_eq!(after(100, 200), Some(700));
        assert_eq!(after(100, 1000), None);
    }

    #[test]
    fn always_grows_and_always_ends() {
        assert_eq!(after(1, 999), Some(2));
        assert_eq!(after(MAX_ITERATIONS - 1, 0), Some(MAX_ITERATIONS));
        assert_eq!(after(MAX_ITERATIONS, 0), None);
    }
}
