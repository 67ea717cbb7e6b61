//! Byte buffers: a module's constants, and memory that programs and hosts allocate.

use std::any::Any;
use std::cell::{self, RefCell, RefMut};
use std::fmt;
use std::ops::{Deref, Range};
use std::sync::Arc;
use std::sync::atomic::AtomicU32;

use crate::{Error, HostError, Limit, Object};

/// The host's memory is filled in pieces of this size.
const FILL_BYTES: usize = 16 << 10;

/// Bytes that are shared and never change, such as a mapped file.
pub type SharedBytes = Arc<dyn AsRef<[u8]> + Send + Sync>;

/// A byte buffer of fixed length: the type `vm.buffer`.
///
/// A buffer that owns its bytes promises no alignment, whatever the program asked for.
pub struct Buffer(Storage);

enum Storage {
    Shared(SharedBytes, Range<usize>),
    Owned(RefCell<Vec<u8>>),
    /// The host's, with its length.
    Foreign(Box<dyn Memory>, usize),
}

/// Bytes that the host keeps, and lends to a program as a [`Buffer`]. Each range is within them.
pub trait Memory: Any + Send {
    /// Fills `bytes` from `offset` on.
    fn read(&self, offset: usize, bytes: &mut [u8]) -> Result<(), HostError>;

    /// Overwrites bytes from `offset` on.
    fn write(&self, offset: usize, bytes: &[u8]) -> Result<(), HostError>;

    /// The same bytes, or as many of the first as the program may load and store directly.
    fn words(&self) -> &[AtomicU32] {
        &[]
    }
}

impl Buffer {
    /// A buffer over the first `length` bytes of `memory`.
    pub fn from_memory(memory: impl Memory, length: usize) -> Self {
        Self(Storage::Foreign(Box::new(memory), length))
    }

    /// The memory that it was [made from](Self::from_memory), if that is a `T`.
    pub fn memory<T: Memory>(&self) -> Option<&T> {
        match &self.0 {
            Storage::Foreign(memory, _) => (&**memory as &dyn Any).downcast_ref(),
            _ => None,
        }
    }

    pub(crate) fn words(&self) -> &[AtomicU32] {
        match &self.0 {
            Storage::Foreign(memory, length) if cfg!(target_endian = "little") => {
                let words = memory.words();
                &words[..words.len().min(length / 4)]
            }
            _ => &[],
        }
    }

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
            _ => None,
        }
    }

    /// The length in bytes.
    pub fn len(&self) -> usize {
        match &self.0 {
            Storage::Foreign(_, length) => *length,
            _ => self.bytes().len(),
        }
    }

    /// Whether the length is zero.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The contents. Writes to the buffer fail for as long as the result lives. Of the host's
    /// memory this is a copy, which is empty if that cannot be read.
    #[inline]
    pub fn bytes(&self) -> impl Deref<Target = [u8]> + '_ {
        match &self.0 {
            Storage::Shared(owner, range) => Bytes::Shared(&(**owner).as_ref()[range.clone()]),
            Storage::Owned(bytes) => Bytes::Owned(bytes.borrow()),
            Storage::Foreign(_, length) => {
                Bytes::Copy(self.to_vec(0, *length as u64).unwrap_or_default())
            }
        }
    }

    /// Fills `bytes` from `offset` on. It fails out of bounds.
    #[inline]
    pub fn read_into(&self, offset: u64, bytes: &mut [u8]) -> Result<(), Error> {
        match &self.0 {
            Storage::Foreign(memory, length) => memory
                .read(span(*length, offset, bytes.len() as u64)?.start, bytes)
                .map_err(Error::trap),
            _ => self.read(offset, bytes.len() as u64, |found| {
                bytes.copy_from_slice(found)
            }),
        }
    }

    #[cold]
    fn to_vec(&self, offset: u64, length: u64) -> Result<Vec<u8>, Error> {
        let mut bytes = vec![0; span(self.len(), offset, length)?.len()];
        self.read_into(offset, &mut bytes).map(|()| bytes)
    }

    /// Overwrites bytes from `offset` on. It fails out of bounds and on a read-only buffer.
    #[inline]
    pub fn write(&self, offset: u64, bytes: &[u8]) -> Result<(), Error> {
        if let Storage::Foreign(memory, length) = &self.0 {
            return memory
                .write(span(*length, offset, bytes.len() as u64)?.start, bytes)
                .map_err(Error::trap);
        }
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
        if let Storage::Foreign(..) = self.0 {
            return Ok(reader(&self.to_vec(offset, length)?));
        }
        let bytes = self.bytes();
        Ok(reader(&bytes[span(bytes.len(), offset, length)?]))
    }

    /// Reads the element at `index`, of `SIZE` bytes, as an unsigned number.
    #[inline]
    pub(crate) fn load<const SIZE: usize>(&self, index: u64) -> Result<u64, Error> {
        let (mut element, mut cell) = ([0; SIZE], [0; 8]);
        self.read_into(index.saturating_mul(SIZE as u64), &mut element)?;
        cell[..SIZE].copy_from_slice(&element);
        Ok(u64::from_le_bytes(cell))
    }

    /// Sets the element at `index`, of `SIZE` bytes, to the low bytes of `cell`.
    #[inline]
    pub(crate) fn store<const SIZE: usize>(&self, index: u64, cell: u64) -> Result<(), Error> {
        self.write(
            index.saturating_mul(SIZE as u64),
            &cell.to_le_bytes()[..SIZE],
        )
    }

    /// Sets `count` elements of `SIZE` bytes, from the one at `index`, to the low bytes of `cell`.
    pub(crate) fn fill<const SIZE: usize>(
        &self,
        index: u64,
        count: u64,
        cell: u64,
    ) -> Result<(), Error> {
        let size = SIZE as u64;
        if let Storage::Foreign(_, length) = self.0 {
            let range = span(
                length,
                index.saturating_mul(size),
                count.saturating_mul(size),
            )?;
            let piece = cell.to_le_bytes()[..SIZE].repeat(range.len().min(FILL_BYTES) / SIZE);
            let write = |start: usize| {
                self.write(start as u64, &piece[..piece.len().min(range.end - start)])
            };
            return range.clone().step_by(FILL_BYTES).try_for_each(write);
        }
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
        if let (Storage::Foreign(..), _) | (_, Storage::Foreign(..)) = (&self.0, &target.0) {
            // Two buffers may share the host's memory, so copy through a temporary.
            return target.write(target_offset, &self.to_vec(offset, length)?);
        } else if !std::ptr::eq(self, target) {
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
    Copy(Vec<u8>),
}

impl Deref for Bytes<'_> {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            Self::Shared(bytes) => bytes,
            Self::Owned(bytes) => bytes,
            Self::Copy(bytes) => bytes,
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
