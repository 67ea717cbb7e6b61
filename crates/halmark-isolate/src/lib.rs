//! Reruns each dispatch of a program alone, on the data that it really had.
//!
//! ```
//! use halmark_hal::mock::MockBackend;
//! use halmark_hal::{CommandRecorder, Device, Dispatch, ExecutableSource, Submission, Workgroups};
//! use halmark_isolate::Isolator;
//! use std::sync::Arc;
//!
//! let isolator = Isolator::new();
//! let device = isolator.wrap(&[Device::new(Arc::new(MockBackend::default()))]).remove(0);
//!
//! let kernels = device.load_executable(&ExecutableSource::new("mock", b"scale 1 1500"))?;
//! let bindings = vec![device.allocate(64)?.whole().into()];
//! let mut recorder = CommandRecorder::new();
//! recorder.dispatch(Dispatch::new(kernels, 0, Workgroups::Count([1; 3]), vec![], bindings)?)?;
//! let commands = device.create_command_buffer(recorder)?;
//!
//! isolator.begin();
//! device.submit(Submission::new(&commands))?;
//! let functions = isolator.end()?;
//! assert_eq!((functions[0].name.as_str(), functions[0].mean_ns), ("scale", 1500.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Method
//!
//! Between [`Isolator::begin`] and [`Isolator::end`], each submission is rehearsed on copies of its
//! writable buffers, and then runs untouched. So the program's state and outputs stay as they would
//! have been, and each dispatch has its real bindings, constants and data. A rehearsal takes up to
//! twice the memory of those buffers, on top of the program's own.
//!
//! A measured dispatch runs twice to warm up, and then 3 to 15 times, for about 20 ms. The memory
//! that it changes is restored before each run. Its time is the median of the device's own samples,
//! without the faulty ones. None of them reaches a timing session that the program has started.
//!
//! Runs that other work on the machine disturbed do not count. If that leaves fewer than 3, the
//! dispatch is measured up to twice more, and at worst the 3 least disturbed runs count.
//!
//! # Many launches
//!
//! Launches of a function are alike if they have the same workgroup counts, constants and binding
//! lengths. The first 5 of a kind are all measured, and then ever fewer: 18 of a thousand,
//! and 35 of a million. A launch that is passed over counts as the last measured one of its kind.
//! Indirect launches, and those past a function's first 32 kinds, are one further kind, of which
//! the first 17 are all measured, and 53 of a thousand.

#![forbid(unsafe_code)]

mod backend;
mod copies;
mod rehearsal;
mod tally;
#[cfg(test)]
mod tests;
mod turn;

use backend::IsolatingBackend;
use halmark_hal::{Device, Dispatch, WrappedDevices};
use halmark_machine::Interference;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use tally::Tally;
use turn::Turns;

/// The result of isolating dispatches.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why dispatches could not be rerun alone. The program's own work was still handed on.
#[derive(Clone, Debug, thiserror::Error)]
#[error("cannot rerun the dispatches alone on {device}, on copies of their buffers")]
pub struct Error {
    device: String,
    source: halmark_hal::Error,
}

impl Error {
    /// What the device reported.
    pub fn device_error(&self) -> &halmark_hal::Error {
        &self.source
    }
}

/// The time that a function's dispatches take alone.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct IsolatedFunction {
    /// The function's name. Functions of one name count together, on all devices.
    pub name: String,
    /// How often the program dispatched it.
    pub calls: u64,
    /// The mean of those calls' isolated times, in nanoseconds.
    pub mean_ns: f64,
    /// What other work took of the runs behind that time, where the system tells.
    pub interference: Option<Interference>,
}

/// Wraps devices, and on request times their dispatches alone. Clones share everything.
#[derive(Clone, Default)]
pub struct Isolator {
    shared: Arc<Shared>,
    wrapped: Arc<WrappedDevices>,
}

#[derive(Default)]
struct Shared {
    is_active: AtomicBool,
    turns: Turns,
    tally: Mutex<Tally>,
    failure: Mutex<Option<Error>>,
}

impl Isolator {
    /// An idle isolator.
    pub fn new() -> Self {
        Self::default()
    }

    /// Devices to use in place of `devices`, for timing too. Handles to one device get one wrapper.
    pub fn wrap(&self, devices: &[Device]) -> Vec<Device> {
        (self.wrapped).wrap(devices, |inner| IsolatingBackend::new(&inner, &self.shared))
    }

    /// Starts afresh to rehearse submissions. Until [`end`](Self::end) they take many times longer,
    /// and each waits for all earlier work of its device.
    pub fn begin(&self) {
        self.begin_with_names(|dispatch| Some(dispatch.function().name.clone()));
    }

    /// As [`begin`](Self::begin), but each launch counts under the name that `name` gives it, and
    /// one without a name is not measured.
    pub fn begin_with_names(&self, name: impl Fn(&Dispatch) -> Option<String> + Send + 'static) {
        let _turn = self.shared.turns.take();
        *lock(&self.shared.tally) = Tally::new(Box::new(name));
        *lock(&self.shared.failure) = None;
        self.shared.is_active.store(true, Ordering::Relaxed);
    }

    /// Stops, and returns the functions in the order of their first dispatch. One for which the
    /// device gave no good sample is left out.
    pub fn end(&self) -> Result<Vec<IsolatedFunction>> {
        let _turn = self.shared.turns.take();
        self.shared.is_active.store(false, Ordering::Relaxed);
        let tally = std::mem::take(&mut *lock(&self.shared.tally));
        let failure = lock(&self.shared.failure).take();
        failure.map_or_else(|| Ok(tally.finish()), Err)
    }
}

impl fmt::Debug for Isolator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Isolator").finish_non_exhaustive()
    }
}

/// No lock in this crate guards an invariant that a panic elsewhere could break.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
