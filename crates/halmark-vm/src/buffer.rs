//! Byte buffers: a module's constants, and memory that programs and hosts allocate.

use std::cell::{self, RefCell, RefMut};
use std::fmt;
use std::ops::{Deref, Range};
use std::sync::Arc;

use crate::{Error, Limit, Object};

/// Bytes that are shared and never change, such as a mapped file.
pub type SharedBytes = Arc<dyn AsRef<[u8]> + Send + Sync>;

/// A byte buffer of fixed length: the type `vm.buffer`.
///
/// A buffer that owns its bytes promises no alignment, whatever the program asked for.
pub struct Buffer(Storage);

enum Storage {
    Shared(SharedBytes, Range<usize>),
    Owned(RefCell<Vec<u8>>),
}

impl Buffer {
    /// A writable buffer that owns `bytes`.
    pub fn new(bytes: Vec<u8>) -> Self {
        Self(Storage::Owned(RefCell::new(bytes)))
    }

    /// A read-only view of `range` in `owner`. A range outside it is an error.
    pub fn from_shared(owner: SharedBytes, range: Range<usize>) -> Result<Self, Error> {
        let range = span(
            (*owner).as_ref().len(),
            range.start as u64,
            range.len() as u64,
        )?;
        Ok(Self(Storage::Shared(owner, range)))
    }

    /// For a read-only buffer such as a module's constant, its owner and its place there.
    pub fn shared(&self) -> Option<(&SharedBytes, Range<usize>)> {
        match &self.0 {
            Storage::Shared(owner, range) => Some((owner, range.clone())),
            Storage::Owned(_) => None,
        }
    }

    /// The length in bytes.
    pub fn len(&self) -> usize {
        self.bytes().len()
    }

    /// Whether the length is zero.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The contents. Writes to the buffer fail for as long as the result lives.
    #[inline]
    pub fn bytes(&self) -> impl Deref<Target = [u8]> + '_ {
        match &self.0 {
            Storage::Shared(owner, range) => Bytes::Shared(&(**owner).as_ref()[range.clone()]),
            Storage::Owned(bytes) => Bytes::Owned(bytes.borrow()),
        }
    }

    /// Overwrites bytes from `offset` on. It fails out of bounds and on a read-only buffer.
    pub fn write(&self, offset: u64, bytes: &[u8]) -> Result<(), Error> {
        self.range_mut(offset, bytes.len() as u64)?
            .copy_from_slice(bytes);
        Ok(())
    }

    pub(crate) fn zeroed(length: u64) -> Result<Self, Error> {
        Ok(Self::new(vec![0; Limit::BufferLength.check(length)?]))
    }

    pub(crate) fn read<T>(
        &self,
        offset: u64,
        length: u64,
        reader: impl FnOnce(&[u8]) -> T,
    ) -> Result<T, Error> {
        let bytes = self.bytes();
        Ok(reader(&bytes[span(bytes.len(), offset, length)?]))
    }

    /// Reads the element at `index`, of `SIZE` bytes, as an unsigned number.
    pub(crate) fn load<const SIZE: usize>(&self, index: u64) -> Result<u64, Error> {
        self.read(index.saturating_mul(SIZE as u64), SIZE as u64, |bytes| {
            let mut cell = [0; 8];
            cell[..SIZE].copy_from_slice(bytes);
            u64::from_le_bytes(cell)
        })
    }

    /// Sets `count` elements of `SIZE` bytes, from the one at `index`, to the low bytes of `cell`.
    pub(crate) fn fill<const SIZE: usize>(
        &self,
        index: u64,
        count: u64,
        cell: u64,
    ) -> Result<(), Error> {
        let size = SIZE as u64;
        let mut bytes = self.range_mut(index.saturating_mul(size), count.saturating_mul(size))?;
        for element in bytes.as_chunks_mut::<SIZE>().0 {
            element.copy_from_slice(&cell.to_le_bytes()[..SIZE]);
        }
        Ok(())
    }

    pub(crate) fn copy_to(
        &self,
        offset: u64,
        target: &Self,
        target_offset: u64,
        length: u64,
    ) -> Result<(), Error> {
        if !std::ptr::eq(self, target) {
            return self.read(offset, length, |bytes| target.write(target_offset, bytes))?;
        }
        let total = self.len();
        let (from, to) = (
            span(total, offset, length)?,
            span(total, target_offset, length)?,
        );
        self.range_mut(0, total as u64)?.copy_within(from, to.start);
        Ok(())
    }

    fn range_mut(&self, offset: u64, length: u64) -> Result<RefMut<'_, [u8]>, Error> {
        let Storage::Owned(bytes) = &self.0 else {
            return Err(Error::trap("a write to a read-only buffer"));
        };
        let bytes = bytes
            .try_borrow_mut()
            .map_err(|_| Error::trap("a write to a buffer that the host is reading"))?;
        let range = span(bytes.len(), offset, length)?;
        Ok(RefMut::map(bytes, |bytes| &mut bytes[range]))
    }
}

impl Object for Buffer {
    fn type_name() -> &'static str {
        "vm.buffer"
    }
}

impl fmt::Debug for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buffer")
            .field("len", &self.len())
            .finish_non_exhaustive()
    }
}

enum Bytes<'a> {
    Shared(&'a [u8]),
    Owned(cell::Ref<'a, Vec<u8>>),
}

impl Deref for Bytes<'_> {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            Self::Shared(bytes) => bytes,
            Self::Owned(bytes) => bytes,
        }
    }
}

#[inline]
fn span(total: usize, offset: u64, length: u64) -> Result<Range<usize>, Error> {
    match offset.checked_add(length) {
        Some(end) if end <= total as u64 => Ok(offset as usize..end as usize),
        _ => Err(Error::trap(format_args!(
            "{length} bytes at offset {offset} lie outside a buffer of {total} bytes"
        ))),
    }
}
