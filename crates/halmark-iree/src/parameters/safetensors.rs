//! Safetensors files: the length of a JSON header, the header, and then the data.
//!
//! Modules ask only for bytes, so any element type will do.

use super::cursor::{Cursor, part};
use super::{Contents, Entries, malformed};
use crate::Result;
use halmark_hal::HostBytes;
use halmark_tensor::ElementType;
use serde_json::{Map, Value};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

/// The format's own limit.
const MAX_HEADER_BYTES: u64 = 100_000_000;

/// The format has no magic number, but its header must open with a brace.
pub(super) fn is_recognized(file: &[u8]) -> bool {
    matches!(file, [_, _, _, _, 0, 0, 0, 0, b'{', ..])
}

/// The files that `path` stands for: itself, or an index's shards, each with the tensors to take from it.
pub(super) fn shards(path: &Path) -> Result<BTreeMap<PathBuf, Option<HashSet<String>>>> {
    let mut bytes = Vec::new();
    let is_json = path
        .extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("json"));
    if is_json {
        File::open(path)?
            .take(MAX_HEADER_BYTES)
            .read_to_end(&mut bytes)?;
    }
    // Only its content tells a file's format.
    if !is_json || super::reader_of(&bytes).is_some() {
        return Ok([(path.into(), None)].into());
    }
    let no_index = || {
        malformed(
            "this is no index of safetensors, whose `weight_map` names a file for each tensor; give model.safetensors.index.json, or the shards",
        )
    };
    let index = halmark_text::decode(&bytes).and_then(|it| serde_json::from_str::<Value>(&it).ok());
    let map = index.as_ref().and_then(|it| it["weight_map"].as_object());
    let mut shards = BTreeMap::<_, Option<HashSet<_>>>::new();
    for (key, name) in map.filter(|it| !it.is_empty()).ok_or_else(no_index)? {
        let shard = path
            .with_file_name("")
            .join(name.as_str().ok_or_else(no_index)?);
        shards
            .entry(shard)
            .or_default()
            .get_or_insert_default()
            .insert(key.clone());
    }
    match shards.keys().find(|it| !it.exists()) {
        Some(lost) => Err(malformed(halmark_text::inert(&format!(
            "its shard {} is missing; put all the shards beside it",
            lost.display()
        )))),
        None => Ok(shards),
    }
}

/// The element type of each tensor, where halmark has a name for it. Empty if the file is not
/// safetensors.
pub(super) fn element_types(file: &HostBytes) -> HashMap<String, ElementType> {
    let header = is_recognized(file)
        .then(|| header(file).ok())
        .flatten()
        .unwrap_or_default()
        .0;
    let parse = |it: &Value| {
        it["dtype"]
            .as_str()?
            .to_lowercase()
            .replace('u', "ui")
            .parse()
            .ok()
    };
    header
        .into_iter()
        .filter_map(|(name, tensor)| Some((name, parse(&tensor)?)))
        .collect()
}

/// The header, and where it ends.
fn header(file: &HostBytes) -> Result<(Map<String, Value>, u64)> {
    let mut cursor = Cursor::new(file, 0, "the header");
    let length = cursor.u64()?;
    if length > MAX_HEADER_BYTES {
        return Err(malformed(format!(
            "the file is damaged: its header of {length} bytes is past the limit of \
             {MAX_HEADER_BYTES}"
        )));
    }
    let header = serde_json::from_slice(&cursor.take(length)?)
        .map_err(|error| malformed(format!("the file's JSON header is damaged: {error}")))?;
    Ok((header, cursor.position))
}

pub(super) fn read(file: &HostBytes) -> Result<Entries> {
    let (header, start) = header(file)?;
    let locate = |(name, tensor): (String, Value)| {
        let (offset, length) = extent(&tensor).ok_or_else(|| {
            malformed(format!(
                "the file is damaged: `{name}` has no valid data_offsets"
            ))
        })?;
        let offset = start.saturating_add(offset);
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
