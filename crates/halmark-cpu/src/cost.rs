//! Estimates of how long a workgroup takes, from rare measurements.
//!
//! Threads update them without locks. A lost update only delays the next measurement.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

/// The cost of work that was never measured. Sums and products of costs saturate at it, so such
/// work counts as large.
pub(crate) const UNKNOWN: u64 = u64::MAX;

/// The nanoseconds that one workgroup takes.
pub(crate) struct Estimate {
    ns: AtomicU64,
    last_sample_ns: AtomicU64,
}

impl Default for Estimate {
    fn default() -> Self {
        Self {
            ns: AtomicU64::new(UNKNOWN),
            last_sample_ns: AtomicU64::new(UNKNOWN),
        }
    }
}

impl Estimate {
    #[inline]
    pub(crate) fn ns(&self) -> u64 {
        self.ns.load(Relaxed)
    }

    /// Cold caches and interruptions only add time, so the lower of the last two samples counts.
    #[inline]
    pub(crate) fn record(&self, sample_ns: u64) {
        let previous = self.last_sample_ns.load(Relaxed);
        self.last_sample_ns.store(sample_ns, Relaxed);
        self.ns.store(previous.min(sample_ns), Relaxed);
    }
}

/// Counts the runs of something, to pick the few that are measured.
#[derive(Default)]
pub(crate) struct RunCounter(AtomicU32);

impl RunCounter {
    /// Counts a run, and returns how many came before it.
    #[inline]
    pub(crate) fn count(&self) -> u32 {
        let run = self.0.load(Relaxed);
        self.0.store(run.wrapping_add(1), Relaxed);
        run
    }
}

/// Whether to measure this run: at doubling intervals, and then at a fixed one.
#[inline]
pub(crate) fn is_sampled(run: u32) -> bool {
    run.is_power_of_two() || run.is_multiple_of(256)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_estimate_falls_at_once_but_rises_only_on_a_second_sample() {
        let estimate = Estimate::default();
        let seen = [900, 100, 50_000, 110, 7000, 7100].map(|sample| {
            estimate.record(sample);
            estimate.ns()
        });
        assert_eq!(seen, [900, 100, 100, 110, 110, 7000]);
    }

    #[test]
    fn few_runs_are_measured() {
        let sampled: Vec<u32> = (0..1000).filter(|&run| is_sampled(run)).collect();
        assert_eq!(sampled, [0, 1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 768]);
    }
}
