//! Schema-free, bounds-checked reading of FlatBuffers.
//!
//! ```
//! use halmark_flatbuffer::Table;
//!
//! // table Point { x: int32; label: string; }
//! let bytes = [
//!     12, 0, 0, 0, // The offset of the root table.
//!     8, 0, 12, 0, 4, 0, 8, 0, // Its vtable.
//!     8, 0, 0, 0, 42, 0, 0, 0, 4, 0, 0, 0, // The table.
//!     2, 0, 0, 0, b'h', b'i', 0, // The string.
//! ];
//! let point = Table::root(&bytes)?;
//! assert_eq!(point.get::<i32>(0)?, Some(42));
//! assert_eq!(point.get::<&str>(1)?, Some("hi"));
//! assert_eq!(point.get::<f64>(2)?, None);
//! # Ok::<(), halmark_flatbuffer::Error>(())
//! ```
//!
//! A field is named by its id: its position in the schema's table, counted from zero, where a
//! union takes two ids. Nothing is copied, allocated or read ahead. Each access checks the bytes
//! that it reads, so damaged input gives an [`Error`] and never a panic.

#![forbid(unsafe_code)]

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

/// The result of reading a FlatBuffer.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why part of a FlatBuffer could not be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An offset or a length leads outside the data.
    #[error("an offset or length near byte {position} leads outside the FlatBuffer")]
    #[non_exhaustive]
    OutOfBounds {
        /// Where the read started.
        position: usize,
    },
    /// A string is not UTF-8.
    #[error("the string at byte {position} of the FlatBuffer is not UTF-8")]
    #[non_exhaustive]
    NotUtf8 {
        /// Where the string starts.
        position: usize,
    },
}

/// The four-letter file identifier, or `None` if `data` is too short to hold one.
pub fn identifier(data: &[u8]) -> Option<&[u8; 4]> {
    data.get(4..)?.first_chunk()
}

/// A type that a field or a vector can hold: a number, `bool`, `&str`, [`Table`] or [`Vector`].
pub trait Element<'a>: sealed::Read<'a> {}

impl<'a, T: sealed::Read<'a>> Element<'a> for T {}

mod sealed {
    pub trait Read<'a>: Sized {
        /// The bytes that the element takes in its table or vector.
        const SIZE: usize;

        fn read(data: &'a [u8], position: usize) -> Result<Self, super::Error>;
    }
}

use sealed::Read;

/// A table: a record whose fields may be absent.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    data: &'a [u8],
    position: usize,
    field_offsets: &'a [u8],
}

impl<'a> Table<'a> {
    /// The root table of `data`, which starts after any size prefix.
    pub fn root(data: &'a [u8]) -> Result<Self, Error> {
        Self::read(data, 0)
    }

    /// The value of a field. Writers leave out a scalar that equals the schema's default.
    pub fn get<T: Element<'a>>(&self, field: u16) -> Result<Option<T>, Error> {
        self.locate(field)
            .map(|position| T::read(self.data, position))
            .transpose()
    }

    /// A vector field, which is empty when absent.
    pub fn vector<T: Element<'a>>(&self, field: u16) -> Result<Vector<'a, T>, Error> {
        Ok(self.get(field)?.unwrap_or(Vector {
            data: self.data,
            start: 0,
            len: 0,
            element: PhantomData,
        }))
    }

    /// A field that holds a struct of `size` bytes.
    pub fn structure(&self, field: u16, size: usize) -> Result<Option<Struct<'a>>, Error> {
        self.locate(field)
            .map(|position| slice(self.data, position, size).map(Struct))
            .transpose()
    }

    /// A vector of structs of `size` bytes each, padding included. It is empty when absent.
    ///
    /// # Panics
    ///
    /// If `size` is zero, which no schema allows.
    pub fn structures(
        &self,
        field: u16,
        size: usize,
    ) -> Result<impl ExactSizeIterator<Item = Struct<'a>> + use<'a>, Error> {
        let range = match self.locate(field) {
            Some(position) => vector_range(self.data, position, size)?,
            None => 0..0,
        };
        Ok(self.data[range].chunks_exact(size).map(Struct))
    }

    /// A union's tag and table. `field` is the tag's id, the first of the union's two.
    pub fn union(&self, field: u16) -> Result<Option<(u8, Table<'a>)>, Error> {
        match (self.get::<u8>(field)?, field.checked_add(1)) {
            (Some(tag @ 1..), Some(value)) => Ok(self.get(value)?.map(|table| (tag, table))),
            _ => Ok(None),
        }
    }

    fn locate(&self, field: u16) -> Option<usize> {
        let offset = u16::read(self.field_offsets, usize::from(field) * 2).ok()?;
        (offset != 0).then(|| self.position.saturating_add(offset.into()))
    }
}

impl fmt::Debug for Table<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Table")
            .field("position", &self.position)
            .finish_non_exhaustive()
    }
}

/// A vector. Its length has been checked against the data, so it is safe to allocate by.
#[derive(Clone, Copy)]
pub struct Vector<'a, T> {
    data: &'a [u8],
    start: usize,
    len: usize,
    element: PhantomData<T>,
}

impl<'a, T: Element<'a>> Vector<'a, T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// One element, or `None` past the end.
    pub fn get(&self, index: usize) -> Result<Option<T>, Error> {
        (index < self.len)
            .then(|| T::read(self.data, self.start + index * T::SIZE))
            .transpose()
    }

    /// The elements in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Result<T, Error>> + use<'a, T> {
        let (data, start) = (self.data, self.start);
        (0..self.len).map(move |index| T::read(data, start + index * T::SIZE))
    }

    /// Where the elements lie in the data that was given to [`Table::root`].
    pub fn byte_range(&self) -> Range<usize> {
        self.start..self.start + self.len * T::SIZE
    }

    /// The elements as they are stored: scalars are little-endian.
    pub fn bytes(&self) -> &'a [u8] {
        &self.data[self.byte_range()]
    }
}

impl<T> fmt::Debug for Vector<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Vector")
            .field("len", &self.len)
            .finish_non_exhaustive()
    }
}

/// A struct: scalars at fixed offsets.
#[derive(Clone, Copy, Debug)]
pub struct Struct<'a>(&'a [u8]);

impl<'a> Struct<'a> {
    /// The scalar that lies `offset` bytes into the struct.
    pub fn get<T: Element<'a>>(&self, offset: usize) -> Result<T, Error> {
        T::read(self.0, offset)
    }
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Read<'_> for $number {
            const SIZE: usize = size_of::<Self>();

            fn read(data: &[u8], position: usize) -> Result<Self, Error> {
                let bytes = data.get(position..).and_then(<[u8]>::first_chunk);
                bytes.map(|bytes| Self::from_le_bytes(*bytes)).ok_or(Error::OutOfBounds { position })
            }
        }
    )*};
}

numbers!(u8, i8, u16, i16, u32, i32, u64, i64, f32, f64);

impl Read<'_> for bool {
    const SIZE: usize = 1;

    fn read(data: &[u8], position: usize) -> Result<Self, Error> {
        Ok(u8::read(data, position)? != 0)
    }
}

impl<'a> Read<'a> for &'a str {
    const SIZE: usize = 4;

    fn read(data: &'a [u8], position: usize) -> Result<Self, Error> {
        let range = vector_range(data, position, 1)?;
        let position = range.start;
        str::from_utf8(&data[range]).map_err(|_| Error::NotUtf8 { position })
    }
}

impl<'a> Read<'a> for Table<'a> {
    const SIZE: usize = 4;

    fn read(data: &'a [u8], position: usize) -> Result<Self, Error> {
        let position = follow(data, position)?;
        let distance = i32::read(data, position)? as isize;
        let vtable = position
            .checked_sub_signed(distance)
            .ok_or(Error::OutOfBounds { position })?;
        // A vtable opens with its own size and the table's, two bytes each.
        let field_offsets = slice(data, vtable, u16::read(data, vtable)?.into())?
            .get(4..)
            .ok_or(Error::OutOfBounds { position: vtable })?;
        Ok(Self {
            data,
            position,
            field_offsets,
        })
    }
}

impl<'a, T: Element<'a>> Read<'a> for Vector<'a, T> {
    const SIZE: usize = 4;

    fn read(data: &'a [u8], position: usize) -> Result<Self, Error> {
        let range = vector_range(data, position, T::SIZE)?;
        Ok(Self {
            data,
            start: range.start,
            len: range.len() / T::SIZE,
            element: PhantomData,
        })
    }
}

fn slice(data: &[u8], position: usize, len: usize) -> Result<&[u8], Error> {
    data.get(position..)
        .and_then(|rest| rest.get(..len))
        .ok_or(Error::OutOfBounds { position })
}

fn follow(data: &[u8], position: usize) -> Result<usize, Error> {
    Ok(position.saturating_add(u32::read(data, position)? as usize))
}

fn vector_range(data: &[u8], position: usize, element_size: usize) -> Result<Range<usize>, Error> {
    let header = follow(data, position)?;
    let len = (u32::read(data, header)? as usize).saturating_mul(element_size);
    let start = header + 4;
    slice(data, start, len)?;
    Ok(start..start + len)
}
