//! Device memory and ranges of it.

use crate::error::{Error, Result, check_range};
use crate::memory::{Charge, MemoryCounter};
use crate::pool::Lease;
use crate::{Payload, next_id};
use std::fmt;
use std::sync::{Arc, OnceLock};

/// A handle to device memory, which lives until the last handle is dropped.
#[derive(Clone)]
pub struct Buffer(Arc<Handle>);

enum Handle {
    Owned(Allocation),
    Leased(Lease),
}

struct Allocation {
    id: u64,
    size: u64,
    writable: bool,
    storage: Payload,
    charge: OnceLock<Charge>,
}

impl Buffer {
    /// For back ends: a writable buffer of `size` bytes that lives in `storage`.
    pub fn new(size: u64, storage: Payload) -> Self {
        Self::owned(size, true, storage)
    }

    /// For back ends: a buffer of `size` bytes that must not be written.
    pub fn read_only(size: u64, storage: Payload) -> Self {
        Self::owned(size, false, storage)
    }

    fn owned(size: u64, writable: bool, storage: Payload) -> Self {
        Self(Arc::new(Handle::Owned(Allocation {
            id: next_id(),
            size,
            writable,
            storage,
            charge: OnceLock::new(),
        })))
    }

    pub(crate) fn charged_to(self, counter: &MemoryCounter) -> Self {
        self.allocation()
            .charge
            .get_or_init(|| counter.charge(self.size()));
        self
    }

    pub(crate) fn leased(lease: Lease) -> Self {
        Self(Arc::new(Handle::Leased(lease)))
    }

    #[inline]
    fn allocation(&self) -> &Allocation {
        let mut buffer = self;
        loop {
            match &*buffer.0 {
                Handle::Owned(allocation) => return allocation,
                Handle::Leased(lease) => buffer = lease.buffer(),
            }
        }
    }

    /// Identifies the memory within this process. Transient buffers that reuse one piece of
    /// memory in turn share its id.
    #[inline]
    pub fn id(&self) -> u64 {
        self.allocation().id
    }

    /// The size in bytes.
    #[inline]
    pub fn size(&self) -> u64 {
        self.allocation().size
    }

    /// Whether the contents may change.
    #[inline]
    pub fn is_writable(&self) -> bool {
        self.allocation().writable
    }

    /// For back ends: the storage, or an error if another kind of device made this buffer.
    #[inline]
    pub fn storage<T: 'static>(&self) -> Result<&T> {
        self.allocation().storage.downcast_ref().ok_or_else(|| {
            Error::invalid("a buffer was used on a different kind of device from its own")
        })
    }

    /// The whole buffer as a range.
    pub fn whole(&self) -> BufferRange {
        self.clone().into()
    }

    /// A part of the buffer, or an error if it lies outside.
    pub fn range(&self, offset: u64, length: u64) -> Result<BufferRange> {
        check_range("a buffer", offset, length, self.size())?;
        Ok(BufferRange {
            buffer: self.clone(),
            offset,
            length,
        })
    }

    pub(crate) fn check_writable(&self) -> Result<()> {
        if self.is_writable() {
            return Ok(());
        }
        Err(Error::invalid("a constant buffer cannot be written"))
    }
}

impl fmt::Debug for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Buffer(#{}, {} bytes)", self.id(), self.size())
    }
}

/// A range of bytes that is known to lie within its buffer.
#[derive(Clone, Debug)]
pub struct BufferRange {
    buffer: Buffer,
    offset: u64,
    length: u64,
}

impl From<Buffer> for BufferRange {
    #[inline]
    fn from(buffer: Buffer) -> Self {
        Self {
            length: buffer.size(),
            offset: 0,
            buffer,
        }
    }
}

impl BufferRange {
    /// The buffer that holds the range.
    #[inline]
    pub fn buffer(&self) -> &Buffer {
        &self.buffer
    }

    /// Where the range starts in its buffer.
    #[inline]
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// The length in bytes.
    #[inline]
    pub fn length(&self) -> u64 {
        self.length
    }

    /// A part of this range, up to its end if `length` is `None`; an error if it lies outside.
    #[inline]
    pub fn slice(&self, offset: u64, length: Option<u64>) -> Result<Self> {
        let length = length.unwrap_or(self.length.saturating_sub(offset));
        check_range("a buffer", offset, length, self.length)?;
        Ok(Self {
            buffer: self.buffer.clone(),
            offset: self.offset + offset,
            length,
        })
    }
}
