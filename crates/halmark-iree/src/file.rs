//! Mapping files, so that weights are used where they lie.

#![allow(unsafe_code)]

use crate::{Error, ErrorKind, Result};
use halmark_hal::{Buffer, Device, DeviceKind, HostBytes};
use halmark_vm::SharedBytes;
use memmap2::{Mmap, MmapMut, MmapOptions};
use std::cell::OnceCell;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

/// Enough to tell any format by.
const HEAD_BYTES: u64 = 4096;
/// A stream is held in memory, and may never end.
const MAX_STREAM_BYTES: u64 = 4 << 30;

/// Maps a regular file, and [reads](read) anything else, such as a pipe.
///
/// # Safety
/// The file must not be written or truncated while the bytes live.
pub(crate) unsafe fn map(
    path: &Path,
    is_wanted: fn(&[u8]) -> bool,
) -> Result<(SharedBytes, Option<Mapped>)> {
    if path.is_dir() {
        return Err(Error::new(
            ErrorKind::Io,
            "this is a directory; name a file in it",
        ));
    }
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() || metadata.len() == 0 {
        return Ok((read(file, is_wanted)?, None));
    }
    // SAFETY: The caller keeps the file as it is.
    let pages = Arc::new(unsafe { Mmap::map(&file) }?);
    Ok((
        pages.clone(),
        Some(Mapped {
            pages,
            file: file.into(),
        }),
    ))
}

/// A file and its read-only mapping. Clones share them.
#[derive(Clone)]
pub(crate) struct Mapped {
    pages: Arc<Mmap>,
    file: Arc<File>,
}

/// One program's own view of its files. The compiler lets a kernel write to a constant, which must
/// change neither the file nor what another program starts from. Only a page that is written is copied.
pub(crate) struct Constants(Vec<(Mapped, OnceCell<Option<HostBytes>>)>);

impl Constants {
    pub(crate) fn new(files: impl IntoIterator<Item = Mapped>) -> Self {
        Self(files.into_iter().map(|it| (it, OnceCell::new())).collect())
    }

    /// A constant buffer of `bytes`. On a CPU device kernels can still write to it, unless there is
    /// too little memory for a private view.
    pub(crate) fn import(&self, device: &Device, bytes: HostBytes) -> halmark_hal::Result<Buffer> {
        if device.info().kind != DeviceKind::Cpu {
            return device.import(bytes);
        }
        let own = match self
            .0
            .iter()
            .find(|it| it.0.pages.as_ptr_range().contains(&bytes.as_ptr()))
        {
            Some((Mapped { pages, file }, own)) => {
                // SAFETY: Whoever mapped the file keeps it as it is.
                let map = || unsafe { MmapOptions::new().no_reserve_swap().map_copy(&**file) };
                let own = own.get_or_init(|| Some(HostBytes::new(Arc::new(map().ok()?))));
                own.as_ref().and_then(|it| {
                    it.slice(
                        (bytes.as_ptr().addr() - pages.as_ptr().addr()) as u64,
                        bytes.len() as u64,
                    )
                    .ok()
                })
            }
            None => copy(&bytes).ok().map(|it| HostBytes::new(Arc::new(it))),
        };
        device.import(own.unwrap_or(bytes))
    }
}

fn copy(bytes: &[u8]) -> std::io::Result<MmapMut> {
    let mut pages = MmapMut::map_anon(bytes.len())?;
    pages.copy_from_slice(bytes);
    Ok(pages)
}

/// Reads a stream to its end, or only its head if that is not of the wanted format.
pub(crate) fn read(stream: impl Read, is_wanted: fn(&[u8]) -> bool) -> Result<SharedBytes> {
    read_at_most(stream, is_wanted, MAX_STREAM_BYTES)
}

fn read_at_most(
    stream: impl Read,
    is_wanted: fn(&[u8]) -> bool,
    limit: u64,
) -> Result<SharedBytes> {
    let (mut stream, mut bytes) = (stream.take(limit + 1), Vec::new());
    stream.by_ref().take(HEAD_BYTES).read_to_end(&mut bytes)?;
    if bytes.len() as u64 == HEAD_BYTES && is_wanted(&bytes) {
        stream.read_to_end(&mut bytes)?;
    }
    if stream.limit() == 0 {
        let message = format!(
            "the stream is longer than the limit of {limit} bytes; save it to a file, which has none"
        );
        return Err(Error::new(ErrorKind::Io, message));
    }
    page_aligned(&bytes)
}

/// A copy in which constants are aligned as they are in a mapped file.
pub(crate) fn page_aligned(bytes: &[u8]) -> Result<SharedBytes> {
    if bytes.is_empty() {
        return Ok(Arc::new([]));
    }
    Ok(Arc::new(copy(bytes)?.make_read_only()?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::repeat;

    #[test]
    fn an_endless_stream_of_another_format_is_refused_by_its_head() {
        let error = crate::Module::read(repeat(0)).unwrap_err().to_string();
        assert!(error.contains("not an IREE bytecode module"), "{error}");
    }

    #[test]
    fn a_stream_may_reach_the_limit_but_not_pass_it() {
        let whole = read_at_most(repeat(1).take(10_000), |_| true, 10_000).unwrap();
        assert_eq!((*whole).as_ref(), [1; 10_000]);
        let error = read_at_most(repeat(1), |_| true, 10_000).err().unwrap();
        assert!(
            error.to_string().contains("limit of 10000 bytes"),
            "{error}"
        );
    }
}
