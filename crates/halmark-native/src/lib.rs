//! The devices that run IREE's kernels on a GPU's own driver: CUDA, HIP and Vulkan.
//!
//! ```no_run
//! use halmark_native::{Options, Vendor};
//!
//! // SAFETY: We load only what IREE's compiler made.
//! let device = unsafe { Vendor::Cuda.open_trusting("cuda://0", &Options::default()) }?;
//! println!("{}", device.info().description);
//! # Ok::<(), halmark_hal::Error>(())
//! ```
//!
//! A driver is loaded at run time, so building needs no SDK. None of these devices has run on a
//! GPU. Vulkan is tested on a software driver. CUDA and HIP are tested on stand-ins for their
//! drivers, which prove the calls that are made, and never a result or a time.
//!
//! Each device has one queue, which runs submissions in order. Within a submission, only the
//! commands' own barriers order the work. A dispatch of no workgroups is left out and has no sample.

mod cuda;
mod formats;
mod options;
mod stream;
mod vulkan;

pub use cuda::Vendor;
pub use formats::{SpirvBinding, SpirvKernel};
pub use options::{Options, Timing};
pub use vulkan::{VULKAN_FORMAT, open_vulkan_trusting};

use halmark_hal::{Error, ErrorKind};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// No lock in this crate guards an invariant that a panic elsewhere could break.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn unsupported(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Unsupported, message)
}
