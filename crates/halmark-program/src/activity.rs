//! Whether a program is running in this process, for another thread that must not wait for ever.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// Rises at the start and at the end of each step, and so is odd within one.
static BEATS: AtomicU64 = AtomicU64::new(0);
/// The name of the current steps, and the time and the value of `BEATS` when they began.
static WORK: Mutex<Option<(String, Instant, u64)>> = Mutex::new(None);
static IS_COMPILING: AtomicBool = AtomicBool::new(false);

/// A running step that may never end, such as a call or a load. There is one record for the whole
/// process, so it means little while several threads run programs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Activity {
    /// A number that differs for each step.
    pub number: u64,
    /// Such as "a call of `main`", safe to print.
    pub name: String,
    /// An upper bound on the mean time of the earlier steps of that name, if there were any.
    pub usual: Option<Duration>,
    /// Whether a driver is compiling a kernel.
    pub is_compiling: bool,
}

impl Activity {
    /// Names the steps from here on.
    pub fn announce(name: &str) {
        let work = (
            halmark_text::inert(name),
            Instant::now(),
            BEATS.load(Relaxed),
        );
        *WORK.lock().unwrap_or_else(PoisonError::into_inner) = Some(work);
    }

    /// Runs the one step in which a driver compiles `kernel`.
    pub fn compile<T>(kernel: &str, work: impl FnOnce() -> T) -> T {
        Self::announce(&format!("the driver's compile of `{kernel}`"));
        IS_COMPILING.store(true, Relaxed);
        let result = Self::step(work);
        IS_COMPILING.store(false, Relaxed);
        result
    }

    /// Runs one step. This costs two stores, so it may be timed.
    #[inline(always)]
    pub fn step<T>(work: impl FnOnce() -> T) -> T {
        let beat = BEATS.load(Relaxed) | 1;
        BEATS.store(beat, Relaxed);
        let result = work();
        BEATS.store(beat + 1, Relaxed);
        result
    }

    /// The step that is running.
    pub fn current() -> Option<Self> {
        let number = Some(BEATS.load(Relaxed)).filter(|it| it % 2 == 1)?;
        let (name, start, first) = WORK
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()?;
        let earlier = number.saturating_sub(first) / 2;
        Some(Self {
            number,
            is_compiling: IS_COMPILING.load(Relaxed),
            name,
            usual: (earlier > 0).then(|| start.elapsed().div_f64(earlier as f64)),
        })
    }
}
