//! NumPy's `.npz` archives: ZIP files of `.npy` arrays.

use std::io::{Read, Seek};

use zip::ZipArchive;
use zip::result::ZipError;

use super::read_up_to;
use halmark_text::quoted;

use crate::error::failure;
use crate::tensor::MAX_BYTES;
use crate::{Error, Tensor};

/// How an archive begins: with an entry, or with its directory's end if it is empty.
pub(crate) const MAGICS: [&[u8]; 2] = [b"PK\x03\x04", b"PK\x05\x06"];

/// Reads the named arrays of a stored or compressed `.npz`, in the order they were saved.
///
/// # Errors
/// If the archive is damaged or unpacks to over 64 GiB, or an entry is not an array that [`Tensor::read_npy`] reads.
pub fn read_npz(reader: impl Read + Seek) -> Result<Vec<(String, Tensor)>, Error> {
    let damaged = |error: ZipError| {
        failure!(
            Malformed,
            "the .npz archive cannot be read ({error}); write it with numpy.savez"
        )
    };
    let mut archive = ZipArchive::new(reader).map_err(damaged)?;
    let mut total = 0_u64;
    for index in 0..archive.len() {
        total = total.saturating_add(archive.by_index_raw(index).map_err(damaged)?.size());
    }
    if total > MAX_BYTES {
        return Err(failure!(
            LimitExceeded,
            "the .npz archive unpacks to {total} bytes, past the limit of {} GiB; save fewer arrays",
            MAX_BYTES >> 30
        ));
    }
    let mut arrays = Vec::new();
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).map_err(damaged)?;
        let name = String::from_utf8_lossy(entry.name_raw());
        let name = name.strip_suffix(".npy").unwrap_or(&name).to_owned();
        // The size that was checked must hold. One byte more lets a read reach the entry's end.
        let limit = entry.size() + 1;
        let tensor = read_entry(&mut entry.by_ref().take(limit));
        let tensor = tensor.map_err(|error| error.within(quoted(&name)))?;
        arrays.push((name, tensor));
    }
    Ok(arrays)
}

fn read_entry(entry: &mut dyn Read) -> Result<Tensor, Error> {
    let tensor = Tensor::read_npy(entry)?;
    // The checksum is only tested by a read at the entry's end.
    if !read_up_to(entry, 1)?.is_empty() {
        return Err(failure!(
            Malformed,
            "data follows the array; write it with numpy.savez"
        ));
    }
    Ok(tensor)
}
