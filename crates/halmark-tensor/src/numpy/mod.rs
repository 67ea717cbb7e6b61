//! NumPy's `.npy` and `.npz` files.
//!
//! The header is read here, not by a general crate, because `ml_dtypes` writes descriptors that
//! NumPy itself does not define, and because no allocation may trust a header.

pub(crate) mod header;
mod npy;
pub(crate) mod npz;
mod records;

use std::io::Read;

use crate::Error;

/// Reads `length` bytes, or fewer if the data ends. Memory grows only as data arrives.
pub(crate) fn read_up_to(reader: &mut dyn Read, length: usize) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    reader
        .take(length as u64)
        .read_to_end(&mut bytes)
        .map_err(|error| {
            Error::from_io(error).within(format_args!("cannot read {length} bytes"))
        })?;
    bytes.shrink_to_fit();
    Ok(bytes)
}
