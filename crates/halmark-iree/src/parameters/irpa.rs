//! IREE's parameter archives: a chain of headers, each with a table of entries, their names and
//! their data.

use super::cursor::{Cursor, part};
use super::{Contents, Entries, malformed, unsupported};
use crate::Result;
use halmark_hal::HostBytes;

pub(super) const MAGIC: &[u8; 4] = b"IRPA";

const ENTRY_ALIGNMENT: u64 = 16;
const SKIP: u32 = 0;
const SPLAT: u32 = 1;
const DATA: u32 = 2;

struct Archive {
    /// The distance to the next header, or 0 in the last.
    next: u64,
    count: u64,
    table: HostBytes,
    names: HostBytes,
    storage: HostBytes,
}

pub(super) fn read(file: &HostBytes) -> Result<Entries> {
    let mut entries = Entries::new();
    let mut start = 0u64;
    // Names and tables may overlap, so a small file could describe a vast index.
    let mut unclaimed = file.len() as u64;
    loop {
        let archive = Archive::read(file, start)?;
        let mut position = 0;
        for _ in 0..archive.count {
            let size = Cursor::new(&archive.table, position, "an entry").u64()?;
            let entry = archive.entry(&part(&archive.table, position, size, "an entry")?)?;
            let name_size = entry.as_ref().map_or(0, |(name, _)| name.len() as u64);
            unclaimed = (unclaimed.checked_sub(size + name_size))
                .ok_or_else(|| malformed("the file is damaged: its entries overlap"))?;
            entries.extend(entry);
            position += size.next_multiple_of(ENTRY_ALIGNMENT);
        }
        if archive.next == 0 {
            return Ok(entries);
        }
        start = start.saturating_add(archive.next);
    }
}

impl Archive {
    fn read(file: &HostBytes, start: u64) -> Result<Self> {
        let mut header = Cursor::new(file, start, "a header");
        if header.array()? != *MAGIC {
            return Err(malformed(format!(
                "the file is damaged: it links to a header at offset {start}, where there is none"
            )));
        }
        let (major, minor) = (header.u16()?, header.u16()?);
        if (major, minor) != (0, 0) {
            return Err(unsupported(format!(
                "this is version {major}.{minor} of the .irpa format, and halmark reads 0.0"
            )));
        }
        let (_size, next, _flags) = (header.u64()?, header.u64()?, header.u64()?);
        let count = header.u64()?;
        let mut segment = |what| referenced(&mut header, file, start, what);
        Ok(Self {
            next,
            count,
            table: segment("the table of entries")?,
            names: segment("the table of names")?,
            storage: segment("the data")?,
        })
    }

    fn entry(&self, bytes: &HostBytes) -> Result<Option<(String, Contents)>> {
        let mut fields = Cursor::new(bytes, 0, "an entry");
        let (_size, kind, _flags) = (fields.u64()?, fields.u32()?, fields.u64()?);
        if kind == SKIP {
            return Ok(None);
        }
        let name = referenced(&mut fields, &self.names, 0, "a name")?;
        let name = String::from_utf8_lossy(&name).into_owned();
        let (_metadata, _alignment) = (fields.take(16)?, fields.u64()?);
        let contents = match kind {
            DATA => {
                let what = format!("`{name}`");
                Contents::Stored(referenced(&mut fields, &self.storage, 0, &what)?)
            }
            SPLAT => {
                let (length, pattern) = (fields.u64()?, fields.array::<16>()?);
                let [size] = fields.array()?;
                if !matches!(size, 1 | 2 | 4 | 8 | 16) {
                    return Err(malformed(format!(
                        "the file is damaged: `{name}` repeats a pattern of {size} bytes"
                    )));
                }
                let pattern = pattern[..size.into()].to_vec();
                Contents::Splat { pattern, length }
            }
            _ => {
                return Err(unsupported(format!(
                    "`{name}` is an entry of type {kind}, and halmark reads only data and splats"
                )));
            }
        };
        Ok(Some((name, contents)))
    }
}

/// Follows the next two fields, an offset from `base` and a length, into `target`.
fn referenced(fields: &mut Cursor, target: &HostBytes, base: u64, what: &str) -> Result<HostBytes> {
    match (fields.u64()?, fields.u64()?) {
        // The offset of an empty range may lie anywhere.
        (_, 0) => part(target, 0, 0, what),
        (offset, length) => part(target, base.saturating_add(offset), length, what),
    }
}
