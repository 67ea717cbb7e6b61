//! A bounded, uniform sample of the times of measured calls.

use halmark_stats::Random;

/// Enough for a 99th percentile.
const KEPT: usize = 10_000;

#[derive(Default)]
pub(super) struct CallTimes {
    batch_ns: Vec<f64>,
    batches: u64,
    iterations: u64,
}

impl CallTimes {
    /// Makes room before a pass, so that nothing is allocated while it is timed.
    pub(super) fn expect(&mut self, iterations: u64) {
        self.batch_ns.reserve_exact(KEPT - self.batch_ns.len());
        self.iterations += iterations;
    }

    pub(super) fn insert(&mut self, batch_ns: f64) {
        self.batches += 1;
        if self.batch_ns.len() < KEPT {
            return self.batch_ns.push(batch_ns);
        }
        // Every batch so far is equally likely to be among those kept.
        let place = Random::new(self.batches).below(self.batches as usize);
        if let Some(kept) = self.batch_ns.get_mut(place) {
            *kept = batch_ns;
        }
    }

    pub(super) fn iterations(&self) -> u64 {
        self.iterations
    }

    /// The kept times, per iteration.
    pub(super) fn sample_ns(&self) -> Vec<f64> {
        let batch_size = (self.iterations / self.batches.max(1)).max(1) as f64;
        self.batch_ns.iter().map(|time| time / batch_size).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_run_is_sampled_evenly_and_divided_by_the_batch_size() {
        let mut times = CallTimes::default();
        times.expect(4_000_000);
        (0..1_000_000).for_each(|batch| times.insert(f64::from(batch) * 4.0));
        let mut sample = times.sample_ns();
        sample.sort_by(f64::total_cmp);
        assert_eq!(sample.len(), KEPT);
        for percent in [10, 50, 90] {
            let found = sample[KEPT * percent / 100] / 10_000.0;
            assert!(
                (found - percent as f64).abs() < 2.0,
                "p{percent} is {found}"
            );
        }
    }
}
