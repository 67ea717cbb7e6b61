//! The memory through which bytes pass between the host and the device.

#![allow(unsafe_code, reason = "the driver maps this memory")]

use super::{Place, Stream};
use halmark_hal::Result;
use std::ptr::NonNull;

/// Transfers go in pieces of this size, since a driver must pin the memory.
pub(super) const STAGING_BYTES: usize = 8 << 20;

pub(super) struct Staging<S: Stream> {
    whole: Place<S>,
    address: NonNull<u8>,
    /// The device may still be using the bytes before this.
    used: usize,
}

// SAFETY: The mapping belongs to the memory, which any thread may use.
unsafe impl<S: Stream> Send for Staging<S> {}

impl<S: Stream> Staging<S> {
    pub(super) fn new(stream: &S) -> Result<Self> {
        let (memory, address) = stream.allocate_shared(STAGING_BYTES as u64)?;
        Ok(Self {
            whole: Place::new(memory, STAGING_BYTES as u64),
            address,
            used: 0,
        })
    }

    pub(super) fn has_room_for(&self, length: usize) -> bool {
        self.used + length <= STAGING_BYTES
    }

    /// Bytes that no work uses, as the device and the host see them.
    pub(super) fn take(&mut self, length: usize) -> (Place<S>, &mut [u8]) {
        assert!(self.has_room_for(length));
        let start = self.used;
        self.used = (start + length).next_multiple_of(16);
        // SAFETY: The range lies in the mapping, and has not been handed out since the last `free`.
        let bytes =
            unsafe { std::slice::from_raw_parts_mut(self.address.add(start).as_ptr(), length) };
        (self.whole.part(start as u64, length as u64), bytes)
    }

    /// Call it only when no work is waiting or running. The bytes stay as they are.
    pub(super) fn free(&mut self) {
        self.used = 0;
    }
}
