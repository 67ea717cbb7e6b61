//! Safetensors files: the length of a JSON header, the header, and then the data.
//!
//! Modules ask only for bytes, so types and shapes are not read, and any element type will do.

use super::cursor::{Cursor, part};
use super::{Contents, Entries, malformed};
use crate::Result;
use halmark_hal::HostBytes;
use serde_json::{Map, Value};

/// The format's own limit.
const MAX_HEADER_BYTES: u64 = 100_000_000;

/// The format has no magic number, but its header must open with a brace.
pub(super) fn is_recognized(file: &[u8]) -> bool {
    matches!(file, [_, _, _, _, 0, 0, 0, 0, b'{', ..])
}

pub(super) fn read(file: &HostBytes) -> Result<Entries> {
    let mut cursor = Cursor::new(file, 0, "the header");
    let length = cursor.u64()?;
    if length > MAX_HEADER_BYTES {
        return Err(malformed(format!(
            "the file is damaged: its header of {length} bytes is past the limit of \
             {MAX_HEADER_BYTES}"
        )));
    }
    let header: Map<String, Value> = serde_json::from_slice(&cursor.take(length)?)
        .map_err(|error| malformed(format!("the file's JSON header is damaged: {error}")))?;
    let locate = |(name, tensor): (String, Value)| {
        let (offset, length) = extent(&tensor).ok_or_else(|| {
            malformed(format!(
                "the file is damaged: `{name}` has no valid data_offsets"
            ))
        })?;
        let offset = cursor.position.saturating_add(offset);
        let bytes = part(file, offset, length, format_args!("`{name}`"))?;
        Ok((name, Contents::Stored(bytes)))
    };
    let tensors = header.into_iter().filter(|(key, _)| key != "__metadata__");
    tensors.map(locate).collect()
}

fn extent(tensor: &Value) -> Option<(u64, u64)> {
    let [start, end] = tensor.get("data_offsets")?.as_array()?.as_slice() else {
        return None;
    };
    let start = start.as_u64()?;
    Some((start, end.as_u64()?.checked_sub(start)?))
}
