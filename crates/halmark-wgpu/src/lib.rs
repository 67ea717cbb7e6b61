//! A GPU device on wgpu's Vulkan, Metal and DX12 back ends, with a time for every dispatch.
//!
//! ```
//! use halmark_hal::{CommandRecorder, Dispatch, ExecutableSource, Submission, Workgroups};
//!
//! let device = halmark_wgpu::open_checked("wgpu", &halmark_wgpu::Options::default())?;
//! let shader = "
//!     @group(0) @binding(0) var<storage, read_write> values: array<u32>;
//!     @compute @workgroup_size(1) fn twice() { values[0] *= 2u; }";
//! let kernel = device.load_executable(&ExecutableSource::new("wgsl", shader.as_bytes()))?;
//! let buffer = device.upload(&21u32.to_le_bytes())?;
//!
//! let (one, bindings) = (Workgroups::Count([1; 3]), vec![buffer.whole().into()]);
//! let mut recorder = CommandRecorder::new();
//! recorder.dispatch(Dispatch::new(kernel, 0, one, vec![], bindings)?)?;
//! device.submit(Submission::new(&device.create_command_buffer(recorder)?))?;
//! device.wait_idle()?;
//!
//! let mut bytes = [0; 4];
//! device.read(&buffer, 0, &mut bytes)?;
//! assert_eq!(u32::from_le_bytes(bytes), 42);
//! # Ok::<(), halmark_hal::Error>(())
//! ```
//!
//! Errors are those of the device contract, [`halmark_hal::Error`]. Only Vulkan on Mesa's lavapipe
//! has been tested. Real GPUs, Metal and DX12 are untested.
//!
//! # Kernels
//!
//! | Format | Code | Back ends |
//! |---|---|---|
//! | [`WGSL_FORMAT`] | One compute entry point of a WGSL shader | all |
//! | [`VULKAN_FORMAT`] | An executable from `iree-compile`, whose SPIR-V reaches the driver unchecked | Vulkan, with [`open_trusting`] |
//!
//! wgpu adds bounds checks and barriers to such kernels, and refuses many. [`open_for_modules`]
//! runs them as IREE does.
//!
//! Loading makes a dispatch of no workgroups, so that a driver that compiles lazily does it then.
//!
//! WebGPU cannot bind a buffer as writable and as read-only in one dispatch. The read-only binding
//! then gets a copy, made just before the dispatch and outside its sample. Nor can it bind nothing:
//! a shader sees an empty binding as one spare element.
//!
//! # Order
//!
//! There is one queue, so semaphores order work and never make it overlap. Submissions gather in a
//! batch, which starts when someone waits, reads or writes, or when it is large.
//!
//! # Timing
//!
//! See [`Timing`]. Timestamps are used only if they agree with the host's clock on a built-in light
//! and heavy kernel, which run when timing first starts. A dispatch of no workgroups is left out and has no sample.

mod adapter;
mod backend;
mod bindings;
mod encode;
mod evictor;
mod gpu;
mod handle;
mod kernel;
mod lower;
mod memory;
mod queue;
mod sentinel;
mod textures;
mod timing;
mod token;
mod transfer;
mod vulkan;
mod wgsl;

#[allow(deprecated, reason = "the released name stays")]
pub use adapter::open;
pub use adapter::{adapters, is_selector, open_checked, open_for_modules, open_trusting};
pub use halmark_native::{Options, Timing, VULKAN_FORMAT};

use std::sync::{Mutex, MutexGuard, PoisonError};

/// The executable format of WGSL source code.
pub const WGSL_FORMAT: &str = "wgsl";

/// Panics are caught around wgpu and fail the device, so none leaves state that is used again.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
