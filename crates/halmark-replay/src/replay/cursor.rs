//! Reading fields, never past the end.

use crate::error::Fault;

type Result<T> = std::result::Result<T, Fault>;

/// The bytes that are left.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a>(pub(super) &'a [u8]);

impl<'a> Cursor<'a> {
    pub(super) fn bytes(&mut self, length: u64) -> Result<&'a [u8]> {
        let split = usize::try_from(length).ok();
        let (taken, rest) =
            (split.and_then(|at| self.0.split_at_checked(at))).ok_or_else(|| {
                let left = self.0.len();
                Fault::malformed(format!(
                    "it needs {length} more bytes where {left} are left"
                ))
            })?;
        self.0 = rest;
        Ok(taken)
    }

    pub(super) fn skip(&mut self, length: u64) -> Result<&mut Self> {
        self.bytes(length)?;
        Ok(self)
    }

    pub(super) fn text(&mut self, length: u64) -> Result<&'a str> {
        str::from_utf8(self.bytes(length)?).map_err(|_| Fault::malformed("a name is not UTF-8"))
    }

    pub(super) fn u16(&mut self) -> Result<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub(super) fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub(super) fn u64(&mut self) -> Result<u64> {
        self.array().map(u64::from_le_bytes)
    }

    /// Reads `count` items. Each takes some bytes, so a wrong count soon runs out of them.
    pub(super) fn list<T>(
        &mut self,
        count: u64,
        mut read: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        (0..count).map(|_| read(self)).collect()
    }

    pub(super) fn end(&self) -> Result<()> {
        match self.0.len() {
            0 => Ok(()),
            left => Err(Fault::malformed(format!("it has {left} bytes too many"))),
        }
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut array = [0; N];
        array.copy_from_slice(self.bytes(N as u64)?);
        Ok(array)
    }
}
