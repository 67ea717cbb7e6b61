//! The memory behind buffers.

#![allow(unsafe_code)]

use crate::assembly;
use halmark_hal::{Error, ErrorKind, HostBytes, Result};
use memmap2::MmapMut;
use std::alloc::{self, Layout};
use std::ptr;

/// Kernels use aligned 512-bit loads and stores.
const ALIGNMENT: usize = 64;
/// From here on, pages that the system zeroes on first use are cheaper than clearing the heap's.
const MIN_MAPPED_BYTES: usize = 128 << 10;

/// Aligned bytes at a fixed address. Any thread may use them at any time, so no reference to them
/// is made, and only kernels and [`assembly`] touch them.
pub(crate) struct Memory {
    address: usize,
    length: usize,
    owner: Owner,
}

enum Owner {
    Heap(Layout),
    Mapping { _pages: MmapMut },
    Host { _bytes: HostBytes },
}

impl Memory {
    pub(crate) fn zeroed(size: u64) -> Result<Self> {
        usize::try_from(size)
            .ok()
            .and_then(Self::try_zeroed)
            .ok_or_else(|| {
                Error::new(
                    ErrorKind::OutOfMemory,
                    format!("out of memory: cannot allocate a buffer of {size} bytes"),
                )
            })
    }

    fn try_zeroed(length: usize) -> Option<Self> {
        let layout = Layout::from_size_align(length.max(1), ALIGNMENT).ok()?;
        let layout = layout.pad_to_align();
        let (pointer, owner) = if length >= MIN_MAPPED_BYTES {
            let mut pages = MmapMut::map_anon(layout.size()).ok()?;
            (pages.as_mut_ptr(), Owner::Mapping { _pages: pages })
        } else {
            // SAFETY: The layout's size is not zero.
            let pointer = ptr::NonNull::new(unsafe { alloc::alloc_zeroed(layout) })?;
            (pointer.as_ptr(), Owner::Heap(layout))
        };
        Some(Self {
            address: pointer.expose_provenance(),
            length,
            owner,
        })
    }

    /// Memory that is only read: `bytes` themselves if they are aligned, or else a copy.
    pub(crate) fn constant(bytes: HostBytes) -> Result<Self> {
        let view: &[u8] = &bytes;
        let (address, length) = (view.as_ptr().expose_provenance(), view.len());
        if address.is_multiple_of(ALIGNMENT) {
            return Ok(Self {
                address,
                length,
                owner: Owner::Host { _bytes: bytes },
            });
        }
        let memory = Self::zeroed(length as u64)?;
        memory.write(0, view);
        Ok(memory)
    }

    #[inline]
    pub(crate) fn address(&self) -> usize {
        self.address
    }

    pub(crate) fn len(&self) -> usize {
        self.length
    }

    pub(crate) fn write(&self, offset: u64, bytes: &[u8]) {
        assert!(!matches!(self.owner, Owner::Host { .. }));
        let target = self.at(offset, bytes.len());
        // SAFETY: The range is within writable memory.
        unsafe { assembly::copy(bytes.as_ptr().expose_provenance(), target, bytes.len()) }
    }

    pub(crate) fn read(&self, offset: u64, bytes: &mut [u8]) {
        let (source, length) = (self.at(offset, bytes.len()), bytes.len());
        // SAFETY: The range is within this memory.
        unsafe { assembly::copy(source, bytes.as_mut_ptr().expose_provenance(), length) }
    }

    fn at(&self, offset: u64, length: usize) -> usize {
        let end = offset.saturating_add(length as u64);
        assert!(end <= self.length as u64, "the device checks ranges");
        self.address + offset as usize
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if let Owner::Heap(layout) = self.owner {
            // SAFETY: The address came from the global allocator, with this layout.
            unsafe { alloc::dealloc(ptr::with_exposed_provenance_mut(self.address), layout) }
        }
    }
}
