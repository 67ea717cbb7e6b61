//! Counting the memory that a device hands out.

use crate::lock;
use std::sync::{Arc, Mutex};

/// The bytes of a device's buffers so far. Host memory that is used in place does not count, and
/// a transient buffer counts once however often it is reused.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryStatistics {
    /// All that was ever allocated.
    pub allocated_bytes: u64,
    /// All that has been freed again.
    pub freed_bytes: u64,
    /// The most that was alive at once.
    pub peak_bytes: u64,
}

#[derive(Clone, Default)]
pub(crate) struct MemoryCounter(Arc<Mutex<MemoryStatistics>>);

impl MemoryCounter {
    pub(crate) fn charge(&self, bytes: u64) -> Charge {
        let mut totals = lock(&self.0);
        totals.allocated_bytes += bytes;
        totals.peak_bytes = totals
            .peak_bytes
            .max(totals.allocated_bytes - totals.freed_bytes);
        Charge(self.clone(), bytes)
    }

    pub(crate) fn statistics(&self) -> MemoryStatistics {
        *lock(&self.0)
    }
}

/// Counts its bytes as freed when dropped.
pub(crate) struct Charge(MemoryCounter, u64);

impl Drop for Charge {
    fn drop(&mut self) {
        lock(&self.0.0).freed_bytes += self.1;
    }
}
