//! Checked reading of little-endian fields.

use super::malformed;
use crate::Result;
use halmark_hal::HostBytes;
use std::fmt::Display;

/// The part of `bytes` that holds `what`.
pub(super) fn part(
    bytes: &HostBytes,
    offset: u64,
    length: u64,
    what: impl Display,
) -> Result<HostBytes> {
    bytes.slice(offset, length).map_err(|_| {
        malformed(format!(
            "the file is truncated or damaged: {what} needs {length} bytes at offset {offset}, \
             where there are {}",
            (bytes.len() as u64).saturating_sub(offset)
        ))
    })
}

/// A position in a structure.
pub(super) struct Cursor<'a> {
    bytes: &'a HostBytes,
    what: &'static str,
    pub(super) position: u64,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(bytes: &'a HostBytes, position: u64, what: &'static str) -> Self {
        Self {
            bytes,
            what,
            position,
        }
    }

    pub(super) fn take(&mut self, length: u64) -> Result<HostBytes> {
        let taken = part(self.bytes, self.position, length, self.what)?;
        self.position += length;
        Ok(taken)
    }

    pub(super) fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut array = [0; N];
        array.copy_from_slice(&self.take(N as u64)?);
        Ok(array)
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
}
