//! Host memory that a device may keep using.

use crate::error::{Result, check_range};
use std::fmt;
use std::ops::{Deref, Range};
use std::sync::Arc;

/// A range of immutable host memory that keeps its owner, often a mapped file, alive.
#[derive(Clone)]
pub struct HostBytes {
    owner: Arc<dyn AsRef<[u8]> + Send + Sync>,
    range: Range<usize>,
}

impl HostBytes {
    /// All of `owner`, which must give the same bytes every time it is asked.
    pub fn new(owner: Arc<dyn AsRef<[u8]> + Send + Sync>) -> Self {
        let range = 0..(*owner).as_ref().len();
        Self { owner, range }
    }

    /// A part of these bytes, or an error if it lies outside them.
    pub fn slice(&self, offset: u64, length: u64) -> Result<Self> {
        check_range("host data", offset, length, self.range.len() as u64)?;
        let start = self.range.start + offset as usize;
        Ok(Self {
            owner: Arc::clone(&self.owner),
            range: start..start + length as usize,
        })
    }
}

impl From<Vec<u8>> for HostBytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self::new(Arc::new(bytes))
    }
}

impl Deref for HostBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &(*self.owner).as_ref()[self.range.clone()]
    }
}

impl fmt::Debug for HostBytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "HostBytes({} bytes)", self.range.len())
    }
}
