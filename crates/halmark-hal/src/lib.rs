//! The contract between compute programs and the devices that run them.
//!
//! ```
//! use halmark_hal::{CommandRecorder, Device, Semaphore, Submission, mock::MockBackend};
//! use std::sync::Arc;
//!
//! let device = Device::new(Arc::new(MockBackend::default()));
//! let buffer = device.allocate(4)?;
//!
//! let mut recorder = CommandRecorder::new();
//! recorder.fill(buffer.whole().into(), &[7])?;
//! let commands = device.create_command_buffer(recorder)?;
//!
//! let done = [Semaphore::new().at(1)];
//! device.submit(Submission::new(&commands).signal(&done))?;
//! done[0].wait(None)?;
//!
//! let mut bytes = [0; 4];
//! device.read(&buffer, 0, &mut bytes)?;
//! assert_eq!(bytes, [7; 4]);
//! # Ok::<(), halmark_hal::Error>(())
//! ```
//!
//! # Two sides
//!
//! Programs call a [`Device`]. It checks every request once, so that all devices refuse the same
//! mistakes in the same words, and hands it to a [`Backend`]. A back end may wrap another one:
//! [`Buffer`], [`Executable`] and [`CommandBuffer`] are plain handles with an id and readable
//! contents, so a [`Wrapper`] forwards them untouched. [`conformance::check`] tests a back end.
//!
//! # Order
//!
//! - Commands in a command buffer may overlap unless a barrier stands between them.
//! - Submissions may overlap unless a [`Semaphore`] orders them. A submission may wait for a value
//!   that nothing has been asked to signal yet; the device holds it back until then.
//! - Work may run inside [`Device::submit`], on other threads, or not until someone waits for it.
//!   Only a wait tells that it is complete.
//! - A submission that fails, or whose wait fails, fails the semaphores that it would have signalled.
//! - Nothing checks that uses of the same bytes are ordered. Where they are not, transfers, reads
//!   and writes leave a mix of the bytes that were written, and harm nothing else. What a
//!   dispatch does then is for its device to say.
//!
//! # Timing
//!
//! [`Device::start_timing`] makes a device report every dispatch to a [`TimingSink`], also from
//! command buffers recorded earlier. Without a sink a device reads no clock for a dispatch.

#![forbid(unsafe_code)]

mod backend;
mod buffer;
mod command;
mod command_buffer;
pub mod conformance;
mod device;
mod error;
mod executable;
mod holding;
mod host_bytes;
mod info;
mod memory;
pub mod mock;
mod pool;
mod semaphore;
mod submission;
mod timing;
mod wrapper;

pub use backend::Backend;
pub use buffer::{Buffer, BufferRange};
pub use command::{Binding, Command, Dispatch, Workgroups};
pub use command_buffer::{CommandBuffer, CommandRecorder};
pub use device::Device;
pub use error::{Error, ErrorKind, Result};
pub use executable::{Executable, ExecutableSource, FunctionInfo, Resource, SourceLocation};
pub use host_bytes::HostBytes;
pub use info::{DeviceInfo, DeviceKind};
pub use memory::MemoryStatistics;
pub use semaphore::{Producer, Semaphore, Timepoint};
pub use submission::{OwnedSubmission, Submission};
pub use timing::{DispatchSample, SampleFault, TimingMethod, TimingSink, WorkerSpan, clock_origin};
pub use wrapper::{WrappedDevices, Wrapper};

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// What semaphores are made of. `tests/orderings.rs` compiles them over a model of this module.
mod sync {
    pub(crate) use std::sync::{Condvar, Mutex, atomic::AtomicU64};
}

/// What a back end keeps inside a handle.
pub type Payload = Box<dyn std::any::Any + Send + Sync>;

/// A number that no other handle of this process has. Never zero.
fn next_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// No lock in this crate guards an invariant that a panic elsewhere could break.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
