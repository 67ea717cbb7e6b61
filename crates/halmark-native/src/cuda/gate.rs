//! Holds a stream back until a batch has been queued whole.
//!
//! An idle GPU would take a kernel's first timestamp at once, and then wait for the host to launch
//! the kernel. Behind a gate, the timestamps and the kernels follow one another without a gap.

#![allow(unsafe_code, reason = "the driver calls back")]

use super::context::Owned;
use crate::lock;
use halmark_hal::Result;
use std::ffi::c_void;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

/// The gate opens by itself after this long. A driver may block a launch until the stream is idle,
/// which would otherwise hang the process.
const PATIENCE: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(super) struct Gate {
    is_open: Mutex<bool>,
    opened: Condvar,
}

impl Gate {
    /// Queues a closed gate.
    pub(super) fn close(stream: &Owned) -> Result<Arc<Self>> {
        let (gate, driver) = (Arc::new(Self::default()), stream.context.driver);
        let data = Arc::into_raw(Arc::clone(&gate)).cast_mut().cast();
        // SAFETY: The driver calls `hold` once with `data`, or on an error leaks it.
        let status = unsafe { (driver.calls.add_callback)(stream.handle, hold, data, 0) };
        driver.check(status, "hold the stream").map(|()| gate)
    }

    /// Lets the stream go on, and says whether it had been held until now.
    pub(super) fn open(&self) -> bool {
        let was_open = std::mem::replace(&mut *lock(&self.is_open), true);
        self.opened.notify_one();
        !was_open
    }
}

extern "C" fn hold(_stream: usize, _status: i32, data: *mut c_void) {
    // SAFETY: `close` gave up this reference.
    let gate = unsafe { Arc::from_raw(data.cast_const().cast::<Gate>()) };
    let waited = gate
        .opened
        .wait_timeout_while(lock(&gate.is_open), PATIENCE, |it| !*it);
    *waited.unwrap_or_else(PoisonError::into_inner).0 = true;
}
