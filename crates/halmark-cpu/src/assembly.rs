//! What Rust does not define, and so is written for each processor.
//!
//! - The compiler assumes the default floating-point mode, but kernels flush denormals to zero as
//!   they do in IREE. So one block sets the mode, calls the kernels and restores it.
//! - Threads that use the same bytes without an order are undefined behaviour in Rust, unless the
//!   accesses are atomic. A block that only loads and stores bytes acts as relaxed atomic accesses
//!   of single bytes would, at the speed of plain ones. So every access to a buffer is such a block.

#![allow(unsafe_code)]

cfg_select! {
    all(unix, target_arch = "x86_64") => {
        mod x86_64;
        use x86_64 as processor;
    }
    all(unix, target_arch = "aarch64") => {
        mod aarch64;
        use aarch64 as processor;
    }
    _ => {
        mod unsupported;
        use unsupported as processor;
    }
}

pub(crate) use processor::{copy, float_modes, run_calls};

use crate::abi::{DispatchState, WorkgroupState};
use crate::kernel::{Entry, Kernel};
use std::mem::offset_of;
use std::ptr;

/// What [`processor::fill_blocks`] writes in one trip.
const BLOCK_BYTES: usize = 64;

/// What [`run_calls`] needs of a dispatch that is the same in every submission.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Call {
    /// Without the fields that come from the [`Context`].
    pub(crate) state: DispatchState,
    /// The kernel's address, or zero if it is interpreted, or no workgroups are known in advance.
    pub(crate) entry: usize,
    pub(crate) environment: usize,
    pub(crate) label: usize,
    pub(crate) first_place: usize,
    pub(crate) workgroups: u32,
    pub(crate) local_memory_bytes: u32,
}

impl Call {
    /// Makes this the call of `workgroups` of a grid of `counts`. There must be at least one.
    #[inline]
    pub(crate) fn aim(&mut self, kernel: &Kernel, counts: [u32; 3], workgroups: u32) {
        [self.state.count_x, self.state.count_y] = [counts[0], counts[1]];
        self.state.count_z = counts[2] as u16;
        if let Entry::Native(entry) = kernel.entry {
            (self.entry, self.workgroups) = (entry as usize, workgroups);
        }
    }
}

/// What [`run_calls`] needs of a submission and a thread, and what it hands to the kernels.
#[repr(C)]
pub(crate) struct Context {
    pub(crate) state: DispatchState,
    /// Where the first call starts. It moves along x first, and returns to zero after each call.
    pub(crate) workgroup: WorkgroupState,
    /// The thread's own mode, and the one for kernels.
    pub(crate) float_modes: [u64; 2],
    /// Where to keep the label of the current call.
    pub(crate) running: *mut *const String,
    /// The arrays of the places' addresses and lengths.
    pub(crate) starts: usize,
    pub(crate) lengths: usize,
    pub(crate) concurrency: u8,
    /// The address past the last call.
    pub(crate) end: usize,
    /// Room for registers, so that the stack stays as debuggers expect it.
    pub(crate) saved: [usize; 2],
}

// The assembly copies a state up to its bindings, and treats some neighbours as pairs.
#[cfg(target_pointer_width = "64")]
const _: () = {
    assert!(offset_of!(Call, state) == 0 && offset_of!(Context, state) == 0);
    assert!(offset_of!(DispatchState, binding_addresses) == 32);
    assert!(offset_of!(DispatchState, binding_lengths) == 40);
    assert!(offset_of!(WorkgroupState, x) == 0 && offset_of!(WorkgroupState, y) == 4);
    assert!(offset_of!(Context, lengths) == offset_of!(Context, starts) + 8);
};

/// Repeats `pattern` over `length` bytes at the address `target`.
///
/// # Safety
///
/// The bytes must be writable, and no reference to them may be alive.
#[inline]
pub(crate) unsafe fn fill(target: usize, length: usize, pattern: [u8; 8]) {
    let tail = length % BLOCK_BYTES;
    // SAFETY: The caller vouches for the range, which the blocks and the tail make up.
    unsafe {
        if pattern == [pattern[0]; 8] {
            return processor::fill_bytes(target, length, pattern[0]);
        }
        if length >= BLOCK_BYTES {
            processor::fill_blocks(target, length - tail, u64::from_ne_bytes(pattern));
        }
        let block = [pattern; BLOCK_BYTES / 8];
        let source = ptr::from_ref(&block).expose_provenance();
        copy(source, target + length - tail, tail);
    }
}
