//! A microkernel's operand, which is read and written a row at a time.

use crate::Outcome;
use halmark_vm::{Buffer, Call};

/// Elements of `width` bytes. The offset and the strides count those.
#[derive(Clone, Copy)]
pub(crate) struct Matrix<'a> {
    buffer: &'a Buffer,
    offset: u64,
    pub(crate) strides: [u64; 2],
    pub(crate) width: usize,
}

/// The next `N` arguments, as sizes or strides. A negative one fails every range check.
pub(crate) fn sizes<const N: usize>(call: &mut Call<'_>) -> [u64; N] {
    std::array::from_fn(|_| call.i64() as u64)
}

impl<'a> Matrix<'a> {
    /// The next arguments: a buffer, an offset and two strides.
    pub(crate) fn strided(call: &mut Call<'a>, width: usize) -> Outcome<Self> {
        let mut matrix = Self::dense(call, width)?;
        [matrix.strides[1]] = sizes(call);
        Ok(matrix)
    }

    /// The same without the second stride, which is 1.
    pub(crate) fn dense(call: &mut Call<'a>, width: usize) -> Outcome<Self> {
        let (buffer, [offset, stride]) = (call.object()?, sizes(call));
        Ok(Self {
            buffer,
            offset,
            strides: [stride, 1],
            width,
        })
    }

    /// The bytes of a row of `length` elements, unless a buffer of this size can hold no such row.
    pub(crate) fn row_bytes(&self, length: u64) -> Outcome<usize> {
        let bytes = length.saturating_mul(self.width as u64);
        match bytes <= self.buffer.len() as u64 {
            true => Ok(bytes as usize),
            false => Err(format!(
                "{length} elements do not fit a buffer of {} bytes",
                self.buffer.len()
            )
            .into()),
        }
    }

    fn at(&self, row: u64, column: usize) -> u64 {
        let [rows, columns] = [
            row.saturating_mul(self.strides[0]),
            (column as u64).saturating_mul(self.strides[1]),
        ];
        self.offset
            .saturating_add(rows)
            .saturating_add(columns)
            .saturating_mul(self.width as u64)
    }

    /// Makes `bytes` the first `length` bytes of `row`.
    pub(crate) fn read(&self, row: u64, length: usize, bytes: &mut Vec<u8>) -> Outcome {
        bytes.resize(length, 0);
        if self.strides[1] == 1 {
            return Ok(self.buffer.read_into(self.at(row, 0), bytes)?);
        }
        let mut elements = bytes.chunks_exact_mut(self.width).enumerate();
        Ok(
            elements
                .try_for_each(|(column, it)| self.buffer.read_into(self.at(row, column), it))?,
        )
    }

    pub(crate) fn write(&self, row: u64, bytes: &[u8]) -> Outcome {
        if self.strides[1] == 1 {
            return Ok(self.buffer.write(self.at(row, 0), bytes)?);
        }
        let mut elements = bytes.chunks_exact(self.width).enumerate();
        Ok(elements.try_for_each(|(column, it)| self.buffer.write(self.at(row, column), it))?)
    }
}
