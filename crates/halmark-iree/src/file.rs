//! Mapping files, so that weights are used where they lie.

#![allow(unsafe_code)]

use crate::{Error, ErrorKind, Result};
use halmark_vm::SharedBytes;
use memmap2::{Mmap, MmapMut};
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

/// Maps a regular file, and reads anything else, such as a pipe.
pub(crate) fn map(path: &Path) -> Result<SharedBytes> {
    if path.is_dir() {
        return Err(Error::new(
            ErrorKind::Io,
            "this is a directory; name a file in it",
        ));
    }
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() || metadata.len() == 0 {
        return read(file);
    }
    // SAFETY: Nothing can keep another process from changing a mapped file. `Module::open`
    // tells its callers that the file must stay as it is, as any loader of programs must.
    Ok(Arc::new(unsafe { Mmap::map(&file) }?))
}

pub(crate) fn read(mut reader: impl Read) -> Result<SharedBytes> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes)?;
    page_aligned(&bytes)
}

/// A copy in which constants are aligned as they are in a mapped file.
pub(crate) fn page_aligned(bytes: &[u8]) -> Result<SharedBytes> {
    if bytes.is_empty() {
        return Ok(Arc::new([]));
    }
    let mut pages = MmapMut::map_anon(bytes.len())?;
    pages.copy_from_slice(bytes);
    Ok(Arc::new(pages.make_read_only()?))
}
