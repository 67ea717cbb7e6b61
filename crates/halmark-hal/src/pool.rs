//! Reuse of transient buffers, so that a steady program allocates no device memory.

use crate::{Buffer, Result, lock};
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

#[derive(Default)]
pub(crate) struct Pool(Mutex<State>);

#[derive(Default)]
struct State {
    /// Least recently returned first.
    idle: VecDeque<Buffer>,
    idle_bytes: u64,
    leased_bytes: u64,
    peak_leased_bytes: u64,
}

/// A program may use several sizes in turn, so the pool keeps a few times what was ever in use at
/// once. Only shapes that keep changing get past that.
const IDLE_BYTES_PER_PEAK_BYTE: u64 = 4;
/// Bounds the search for a buffer of the right size, and with it the cost of a miss.
const MAX_IDLE_BUFFERS: usize = 1024;

impl Pool {
    /// Lends the most recently returned buffer of `size`, which is the likeliest to be in cache.
    pub(crate) fn lease(
        self: &Arc<Self>,
        size: u64,
        allocate: impl FnOnce() -> Result<Buffer>,
    ) -> Result<Buffer> {
        let mut state = lock(&self.0);
        let found = state.idle.iter().rposition(|buffer| buffer.size() == size);
        let buffer = match found.and_then(|index| state.idle.remove(index)) {
            Some(buffer) => {
                state.idle_bytes -= size;
                buffer
            }
            None => {
                state.trim();
                // A back end may complete work while it allocates, and that returns buffers to this
                // pool, so the lock must be free.
                drop(state);
                let buffer = allocate()?;
                state = lock(&self.0);
                buffer
            }
        };
        state.leased_bytes += size;
        state.peak_leased_bytes = state.peak_leased_bytes.max(state.leased_bytes);
        Ok(Buffer::leased(Lease {
            buffer,
            pool: Arc::clone(self),
        }))
    }
}

impl State {
    fn trim(&mut self) {
        let limit = self
            .peak_leased_bytes
            .saturating_mul(IDLE_BYTES_PER_PEAK_BYTE);
        while (self.idle_bytes > limit || self.idle.len() > MAX_IDLE_BUFFERS)
            && let Some(oldest) = self.idle.pop_front()
        {
            self.idle_bytes -= oldest.size();
        }
    }
}

/// A buffer that goes back to its pool when dropped.
pub(crate) struct Lease {
    buffer: Buffer,
    pool: Arc<Pool>,
}

impl Lease {
    #[inline]
    pub(crate) fn buffer(&self) -> &Buffer {
        &self.buffer
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let size = self.buffer.size();
        let mut state = lock(&self.pool.0);
        state.leased_bytes -= size;
        state.idle_bytes += size;
        state.idle.push_back(self.buffer.clone());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lease(pool: &Arc<Pool>, size: u64) -> Buffer {
        pool.lease(size, || Ok(Buffer::new(size, Box::new(()))))
            .unwrap()
    }

    #[test]
    fn memory_is_reused_only_after_its_last_handle_is_gone() {
        let pool = Arc::default();
        let first = lease(&pool, 64);
        let (id, range) = (first.id(), first.whole());
        drop(first);
        let second = lease(&pool, 64);
        assert_ne!(second.id(), id);
        drop(range);
        assert_eq!(lease(&pool, 64).id(), id);
    }

    #[test]
    fn ever_growing_sizes_do_not_pile_up() {
        let pool: Arc<Pool> = Arc::default();
        for size in 1000..2000 {
            lease(&pool, size);
        }
        assert!(lock(&pool.0).idle_bytes <= (IDLE_BYTES_PER_PEAK_BYTE + 1) * 2000);
    }
}
