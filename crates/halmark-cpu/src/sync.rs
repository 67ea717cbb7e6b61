//! What the pool's threads meet through. `tests/orderings` compiles `board.rs` and `crew.rs` over
//! a model of this module, so they use nothing else of the crate but `lock`.

pub(crate) use halmark_hal::{Producer, Timepoint};
pub(crate) use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64, AtomicUsize};
pub(crate) use std::sync::{Condvar, Mutex};
pub(crate) use std::time::Instant;
pub(crate) use std::{thread, thread_local};

/// Spins between looks at the clock. Most waits end within the first round.
const SPINS_PER_ROUND: u32 = 128;

/// Spins for one round, and returns whether `condition` came true.
#[inline]
pub(crate) fn spin_until(condition: impl Fn() -> bool) -> bool {
    for _ in 0..SPINS_PER_ROUND {
        if condition() {
            return true;
        }
        std::hint::spin_loop();
    }
    false
}
