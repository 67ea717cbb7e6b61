//! Whether sharing work pays on this machine at the moment.
//!
//! A worker that loses its core in the middle of a workgroup holds up the whole stage. Where that
//! costs more than the workers save, submissions run alone for a while. Threads update the
//! balance without a lock, since a lost entry does no harm.

use std::sync::atomic::{AtomicI64, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// The most saved time that is kept as credit, so that a rare stall on a quiet machine does not
/// pause sharing.
const MAX_BALANCE_NS: i64 = 20_000_000;
/// Once the credit is spent, a stall pauses sharing for this many times its length. That bounds the
/// share of time that stalls take.
const PAUSE_PER_LOSS: u64 = 8;
const MAX_PAUSE_NS: u64 = 100_000_000;

pub(super) struct SharingBalance {
    origin: Instant,
    balance_ns: AtomicI64,
    /// The end of the pause, counted from `origin`, or zero if sharing is not paused.
    paused_until_ns: AtomicU64,
}

impl SharingBalance {
    pub(super) fn new() -> Self {
        Self {
            origin: Instant::now(),
            balance_ns: AtomicI64::new(MAX_BALANCE_NS),
            paused_until_ns: AtomicU64::new(0),
        }
    }

    #[inline]
    pub(super) fn allows_sharing(&self) -> bool {
        match self.paused_until_ns.load(Relaxed) {
            0 => true,
            until if self.now_ns() < until => false,
            _ => {
                self.paused_until_ns.store(0, Relaxed);
                true
            }
        }
    }

    /// Notes a stage in which other threads saved `saved_ns` of work, and kept the caller waiting
    /// for `stalled`.
    pub(super) fn enter(&self, saved_ns: u64, stalled: Duration) {
        let before = self.balance_ns.load(Relaxed);
        let after = before
            .saturating_add_unsigned(saved_ns)
            .saturating_sub_unsigned(stalled.as_nanos() as u64)
            .min(MAX_BALANCE_NS);
        if after < 0 {
            let pause_ns = after.unsigned_abs().saturating_mul(PAUSE_PER_LOSS);
            let until = self.now_ns() + pause_ns.min(MAX_PAUSE_NS);
            self.paused_until_ns.store(until, Relaxed);
        }
        if after != before {
            self.balance_ns.store(after.max(0), Relaxed);
        }
    }

    fn now_ns(&self) -> u64 {
        self.origin.elapsed().as_nanos() as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_stalls_that_outweigh_the_savings_pause_sharing() {
        let balance = SharingBalance::new();
        let stall = Duration::from_millis(8);
        for _ in 0..100 {
            balance.enter(9_000_000, stall);
        }
        balance.enter(0, stall);
        balance.enter(0, stall);
        assert_eq!(balance.paused_until_ns.load(Relaxed), 0);
        balance.enter(0, stall);
        assert!(balance.paused_until_ns.load(Relaxed) >= 4_000_000 * PAUSE_PER_LOSS);
        while !balance.allows_sharing() {
            std::thread::sleep(stall);
        }
        assert_eq!(balance.paused_until_ns.load(Relaxed), 0);
    }
}
