//! Devices that run IREE's CPU executables on the host's processor.
//!
//! ```
//! use halmark_cpu::WorkerPool;
//! use halmark_hal::{CommandRecorder, Submission};
//!
//! // SAFETY: No executable is loaded.
//! let device = unsafe { halmark_cpu::local_task_unchecked(&WorkerPool::new(2)?) }?;
//! let buffer = device.allocate(1 << 20)?;
//!
//! let mut recorder = CommandRecorder::new();
//! recorder.fill(buffer.whole().into(), &[1, 2])?;
//! device.submit(Submission::new(&device.create_command_buffer(recorder)?))?;
//! device.wait_idle()?;
//!
//! let mut bytes = [0; 4];
//! device.read(&buffer, 1000, &mut bytes)?;
//! assert_eq!(bytes, [1, 2, 1, 2]);
//! # Ok::<(), halmark_hal::Error>(())
//! ```
//!
//! The devices open on Unix systems with an x86-64 or AArch64 processor. They can all use each
//! other's buffers, executables and command buffers. Errors are those of the device contract,
//! [`halmark_hal::Error`].
//!
//! # Trust
//!
//! An executable is native code. Loading it runs it, and its kernels check no bounds, so opening
//! a device is `unsafe`. See [`local_sync_unchecked`] for the contract.
//!
//! Everything else is safe in any order. Reads, writes, fills, copies and updates stay within their
//! buffers, and where nothing orders two of them, each byte ends up with one of the values written.
//!
//! # How work runs
//!
//! A submission runs to its end on the thread that submits it. Its native kernels, and no other code, run
//! with denormal numbers flushed to zero. On `local-task`, the commands between two barriers form a
//! stage, which that thread shares with as many workers as the stage's cost repays. Costs are
//! measured on a few of the runs, ever more rarely. After [`Device::expect_streams`], all but the
//! smallest submissions are queued instead, so that independent ones overlap.
//!
//! A device that is being timed runs one dispatch at a time, so samples never overlap.

mod abi;
mod assembly;
mod backend;
mod caches;
mod clock;
mod cost;
mod crash;
mod evictor;
mod execute;
mod frame;
mod host;
mod kernel;
mod loader;
mod memory;
mod plan;
mod plugin;
mod pool;
mod probe;
mod queue;
mod step_runner;
mod sync;
#[cfg(all(test, unix))]
mod tests;
mod topology;
mod vmvx;

pub use caches::{Cache, caches};
pub use crash::{after_kernel_crash, report_kernel_crashes};
pub use host::{FeatureSupport, feature_support};
pub use plugin::Plugin;
pub use pool::WorkerPool;
pub use probe::ArithmeticRate;
pub use topology::{Placement, Processor, processors};

use backend::CpuBackend;
use halmark_hal::{Device, Result};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Opens `local-sync`, which runs everything on the thread that submits it.
///
/// # Safety
///
/// These duties last as long as any handle to the device or its back end does, and cover its
/// executables on whichever CPU device they run. A device that loads nothing meets them all.
///
/// - Every executable loaded onto the device must be trusted as a linked library is. Loading it
///   runs its native code.
/// - Each dispatch must give its kernel the bindings, constants and workgroup counts that it was
///   compiled for. Kernels check no bounds, and may write a constant buffer only if its bytes are writable,
///   and nothing else reads them meanwhile.
/// - Where a dispatch and any other work use the same bytes and one of them writes, a barrier, a
///   semaphore or a wait must order the two.
#[expect(unsafe_code)]
pub unsafe fn local_sync_unchecked() -> Result<Device> {
    CpuBackend::open("local-sync", None, &[])
}

/// Opens `local-task`, which spreads its work over `pool`. Several devices may share a pool.
///
/// # Safety
///
/// As for [`local_sync_unchecked`].
#[expect(unsafe_code)]
pub unsafe fn local_task_unchecked(pool: &WorkerPool) -> Result<Device> {
    CpuBackend::open("local-task", Some(pool), &[])
}

/// Opens `local-task` on `pool`, or without one `local-sync`, for kernels that import from `plugins`.
///
/// # Safety
///
/// As for [`local_sync_unchecked`].
#[expect(unsafe_code)]
pub unsafe fn with_plugins_unchecked(
    pool: Option<&WorkerPool>,
    plugins: &[Plugin],
) -> Result<Device> {
    CpuBackend::open(
        if pool.is_some() {
            "local-task"
        } else {
            "local-sync"
        },
        pool,
        plugins,
    )
}

/// As [`local_sync_unchecked`], whose duties the caller has here too.
#[deprecated(note = "unsound, as the device runs native code; use `local_sync_unchecked`")]
pub fn local_sync() -> Result<Device> {
    CpuBackend::open("local-sync", None, &[])
}

/// As [`local_task_unchecked`], whose duties the caller has here too.
#[deprecated(note = "unsound, as the device runs native code; use `local_task_unchecked`")]
pub fn local_task(pool: &WorkerPool) -> Result<Device> {
    CpuBackend::open("local-task", Some(pool), &[])
}

/// No lock in this crate guards an invariant that a panic elsewhere could break.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
