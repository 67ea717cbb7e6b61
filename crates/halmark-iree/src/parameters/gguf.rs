//! GGUF files: typed metadata, a table of tensors, and then their data at an aligned offset.

use super::cursor::{Cursor, part};
use super::{Contents, Entries, malformed, unsupported};
use crate::Result;
use halmark_hal::HostBytes;

pub(super) const MAGIC: &[u8; 4] = b"GGUF";

const DEFAULT_ALIGNMENT: u32 = 32;
const MAX_ARRAY_DEPTH: u32 = 16;
const U32: u32 = 4;
const STRING: u32 = 8;
const ARRAY: u32 = 9;

pub(super) fn read(file: &HostBytes) -> Result<Entries> {
    let mut header = Cursor::new(file, MAGIC.len() as u64, "the header");
    match header.u32()? {
        2 | 3 => {}
        version if matches!(version.swap_bytes(), 2 | 3) => {
            let message = "this GGUF file is big-endian; convert it to little-endian";
            return Err(unsupported(message.into()));
        }
        version => {
            return Err(unsupported(format!(
                "this is version {version} of the GGUF format, and halmark reads 2 and 3"
            )));
        }
    }
    let (tensor_count, metadata_count) = (header.u64()?, header.u64()?);
    let alignment = read_alignment(&mut header, metadata_count)?;
    let mut tensors = Vec::new();
    for _ in 0..tensor_count {
        let name = String::from_utf8_lossy(&string(&mut header)?).into_owned();
        let length = read_length(&mut header, &name)?;
        tensors.push((name, header.u64()?, length));
    }
    let start = header.position.next_multiple_of(alignment.into());
    let locate = |(name, offset, length)| {
        let offset = start.saturating_add(offset);
        let bytes = part(file, offset, length, format_args!("`{name}`"))?;
        Ok((name, Contents::Stored(bytes)))
    };
    tensors.into_iter().map(locate).collect()
}

fn string(header: &mut Cursor) -> Result<HostBytes> {
    let length = header.u64()?;
    header.take(length)
}

/// Passes over the metadata, of which only the alignment matters here.
fn read_alignment(header: &mut Cursor, count: u64) -> Result<u32> {
    let mut alignment = DEFAULT_ALIGNMENT;
    for _ in 0..count {
        let (key, kind) = (string(header)?, header.u32()?);
        if *key != *b"general.alignment" {
            skip_values(header, kind, 1, 0)?;
            continue;
        }
        alignment = header.u32()?;
        if kind != U32 || alignment == 0 {
            return Err(malformed(
                "the file is damaged: general.alignment is not a positive uint32",
            ));
        }
    }
    Ok(alignment)
}

fn skip_values(header: &mut Cursor, kind: u32, count: u64, depth: u32) -> Result<()> {
    let size = match kind {
        0 | 1 | 7 => 1,
        2 | 3 => 2,
        4..=6 => 4,
        10..=12 => 8,
        STRING => return (0..count).try_for_each(|_| string(header).map(drop)),
        ARRAY if depth < MAX_ARRAY_DEPTH => {
            return (0..count).try_for_each(|_| {
                let (kind, count) = (header.u32()?, header.u64()?);
                skip_values(header, kind, count, depth + 1)
            });
        }
        ARRAY => {
            return Err(malformed(format!(
                "the file is damaged: its metadata nests more than {MAX_ARRAY_DEPTH} arrays"
            )));
        }
        _ => {
            return Err(malformed(format!(
                "the file is damaged: its metadata has a value of the unknown type {kind}"
            )));
        }
    };
    header.take(count.saturating_mul(size)).map(drop)
}

/// Reads a tensor's shape and type, and returns its size in bytes.
fn read_length(header: &mut Cursor, name: &str) -> Result<u64> {
    // A product that saturates is either no whole number of blocks or longer than any file.
    let mut elements = 1u64;
    for _ in 0..header.u32()? {
        elements = elements.saturating_mul(header.u64()?);
    }
    let kind = header.u32()?;
    let (block_elements, block_bytes) = block(kind).ok_or_else(|| {
        unsupported(format!(
            "`{name}` has the GGML type {kind}, whose size halmark does not know"
        ))
    })?;
    if !elements.is_multiple_of(block_elements) {
        return Err(malformed(format!(
            "the file is damaged: `{name}` has {elements} elements, in blocks of {block_elements}"
        )));
    }
    Ok((elements / block_elements).saturating_mul(block_bytes))
}

/// The elements and the bytes in one block of a GGML type.
fn block(kind: u32) -> Option<(u64, u64)> {
    Some(match kind {
        24 => (1, 1),          // I8
        1 | 25 | 30 => (1, 2), // F16, I16, BF16
        0 | 26 => (1, 4),      // F32, I32
        27 | 28 => (1, 8),     // I64, F64
        2 | 20 => (32, 18),    // Q4_0, IQ4_NL
        3 => (32, 20),         // Q4_1
        6 => (32, 22),         // Q5_0
        7 => (32, 24),         // Q5_1
        8 => (32, 34),         // Q8_0
        9 => (32, 40),         // Q8_1
        39 => (32, 17),        // MXFP4
        40 => (64, 36),        // NVFP4
        41 => (128, 18),       // Q1_0
        10 => (256, 84),       // Q2_K
        11 | 21 => (256, 110), // Q3_K, IQ3_S
        12 => (256, 144),      // Q4_K
        13 => (256, 176),      // Q5_K
        14 => (256, 210),      // Q6_K
        15 => (256, 292),      // Q8_K
        16 | 35 => (256, 66),  // IQ2_XXS, TQ2_0
        17 => (256, 74),       // IQ2_XS
        18 => (256, 98),       // IQ3_XXS
        19 => (256, 50),       // IQ1_S
        22 => (256, 82),       // IQ2_S
        23 => (256, 136),      // IQ4_XS
        29 => (256, 56),       // IQ1_M
        34 => (256, 54),       // TQ1_0
        _ => return None,
    })
}
