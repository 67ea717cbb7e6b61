//! A lock that its holder may take again.

use crate::lock;
use std::sync::{Mutex, MutexGuard};
use std::thread::{self, ThreadId};

/// Keeps other threads' work out of a rehearsal. A submission that ends may release another one on
/// the same thread, which must not wait for itself.
#[derive(Default)]
pub(crate) struct Turns {
    exclusion: Mutex<()>,
    holder: Mutex<Option<ThreadId>>,
}

pub(crate) struct Turn<'a> {
    turns: &'a Turns,
    _guard: MutexGuard<'a, ()>,
}

impl Turns {
    /// Waits for this thread's turn. `None` if it has the turn already.
    pub(crate) fn take(&self) -> Option<Turn<'_>> {
        let this = Some(thread::current().id());
        if *lock(&self.holder) == this {
            return None;
        }
        let guard = lock(&self.exclusion);
        *lock(&self.holder) = this;
        Some(Turn {
            turns: self,
            _guard: guard,
        })
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        *lock(&self.turns.holder) = None;
    }
}
