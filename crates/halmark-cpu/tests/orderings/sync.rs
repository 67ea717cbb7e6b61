//! The crate's `sync` module, on loom. Time flies here, so threads sleep as soon as they may.

pub(crate) use crate::semaphore::{Producer, Timepoint};
pub(crate) use loom::sync::atomic::AtomicPtr;
pub(crate) use loom::sync::{Condvar, Mutex};

use std::ops::Deref;
use std::sync::atomic::Ordering::{self, Acquire, Relaxed, Release, SeqCst};
use std::time::Duration;

/// Loom's atomics, without two kinds of stale read that the language rules out and loom does not.
/// All writes to one atomic have a single order, and a `SeqCst` load never passes over a `SeqCst`
/// write that came before it. Any weaker load, or any load of a weaker write, may still be stale.
macro_rules! atomic {
    ($name:ident($type:ty) $(, $update:ident = $operator:ident)*) => {
        #[derive(Default)]
        pub(crate) struct $name {
            model: loom::sync::atomic::$name,
            /// The newest value, if its write was `SeqCst`. Loom does not see this.
            certain: std::sync::Mutex<Option<$type>>,
        }

        impl $name {
            pub(crate) fn new(value: $type) -> Self {
                let (model, certain) = (value.into(), None.into());
                Self { model, certain }
            }

            pub(crate) fn load(&self, order: Ordering) -> $type {
                let certain = || self.certain.lock().unwrap().filter(|_| order == SeqCst);
                if certain().is_none() {
                    let value = self.model.load(order);
                    // Other threads may have run within that call.
                    if certain().is_none_or(|it| it == value) {
                        return value;
                    }
                }
                // An exchange reads the newest value, and this one changes nothing.
                let other = !certain().unwrap_or_default();
                let (Ok(value) | Err(value)) = self.model.compare_exchange(other, other, Acquire, Acquire);
                value
            }

            pub(crate) fn store(&self, value: $type, order: Ordering) {
                self.model.swap(value, if order == Relaxed { Relaxed } else { Release });
                self.note(value, order);
            }

            pub(crate) fn swap(&self, value: $type, order: Ordering) -> $type {
                let old = self.model.swap(value, order);
                self.note(value, order);
                old
            }

            $(pub(crate) fn $update(&self, operand: $type, order: Ordering) -> $type {
                let old = self.model.$update(operand, order);
                self.note(old.$operator(operand), order);
                old
            })*

            fn note(&self, value: $type, order: Ordering) {
                *self.certain.lock().unwrap() = (order == SeqCst).then_some(value);
            }
        }

        /// The pool does the other updates only on atomics that it never uses with `SeqCst`.
        impl Deref for $name {
            type Target = loom::sync::atomic::$name;

            fn deref(&self) -> &Self::Target {
                &self.model
            }
        }
    };
}
atomic!(AtomicBool(bool));
atomic!(AtomicU32(u32), fetch_sub = wrapping_sub);
atomic!(AtomicU64(u64), fetch_add = wrapping_add);
atomic!(AtomicUsize(usize));

#[derive(Clone, Copy)]
pub(crate) struct Instant;

impl Instant {
    pub(crate) fn now() -> Self {
        Self
    }

    pub(crate) fn elapsed(&self) -> Duration {
        Duration::MAX
    }
}

pub(crate) fn spin_until(condition: impl Fn() -> bool) -> bool {
    condition()
}

/// Loom's own `park` loses the token of a thread that is waiting for a lock.
pub(crate) mod thread {
    pub(crate) use loom::thread::yield_now;

    #[derive(Clone, Default)]
    pub(crate) struct Thread(std::sync::Arc<loom::sync::Notify>);

    impl Thread {
        pub(crate) fn unpark(&self) {
            self.0.notify();
        }
    }

    pub(crate) fn current() -> Thread {
        loom::thread_local!(static CURRENT: Thread = Thread::default());
        CURRENT.with(Thread::clone)
    }

    pub(crate) fn park() {
        current().0.wait();
    }

    pub(crate) fn sleep(_: std::time::Duration) {
        yield_now();
    }
}

macro_rules! model_thread_local {
    ($(static $name:ident: $type:ty = const $value:block;)+) => {
        loom::thread_local!($(static $name: $type = $value;)+);
    };
}
pub(crate) use model_thread_local as thread_local;
