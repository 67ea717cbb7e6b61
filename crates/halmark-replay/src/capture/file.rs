//! The file of a capture: its header, and numbered records.

use super::payload::Fields;
use crate::error::{ErrorKind, Fault};
use crate::format::{
    FILE_HEADER_BYTES, FILE_LENGTH_OFFSET, MAGIC, MAJOR_VERSION, RECORD_HEADER_BYTES,
};
use halmark_file::{Draft, real_path};
use std::fs;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::Path;

const BUFFER_BYTES: usize = 256 << 10;

pub(super) struct CaptureFile {
    out: BufWriter<Draft>,
    length: u64,
    records: u64,
}

/// What a record's header says, besides its size and number.
#[derive(Default)]
pub(super) struct Header {
    pub(super) kind: u16,
    pub(super) device: u64,
    pub(super) object: u64,
    pub(super) related: u64,
    pub(super) object_type: u32,
    pub(super) operation: u32,
    pub(super) payload_type: u32,
}

impl CaptureFile {
    pub(super) fn create(path: &Path) -> Result<Self, Fault> {
        let header = Fields::new()
            .bytes(MAGIC)
            .u16(MAJOR_VERSION)
            .u16(0)
            .u32(FILE_HEADER_BYTES as u32)
            .zeros(12);
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, seekable_draft(path)?);
        out.write_all(&header.0)?;
        Ok(Self {
            out,
            length: FILE_HEADER_BYTES as u64,
            records: 0,
        })
    }

    /// Appends a record whose payload is `parts`, joined.
    pub(super) fn append(&mut self, header: &Header, parts: &[&[u8]]) -> Result<(), Fault> {
        let payload_bytes: usize = parts.iter().map(|part| part.len()).sum();
        let fields = Fields::new()
            .count(RECORD_HEADER_BYTES + payload_bytes)
            .count(payload_bytes)
            .u64(self.records)
            .zeros(8)
            .u64(header.device)
            .u64(header.object)
            .u64(header.related)
            .u32(RECORD_HEADER_BYTES as u32)
            .u16(header.kind)
            .zeros(2)
            .u32s(&[header.payload_type, header.object_type, header.operation])
            .zeros(20);
        self.out.write_all(&fields.0)?;
        parts.iter().try_for_each(|part| self.out.write_all(part))?;
        self.length += (RECORD_HEADER_BYTES + payload_bytes) as u64;
        self.records += 1;
        Ok(())
    }

    pub(super) fn finish(mut self) -> Result<(), Fault> {
        self.out.seek(SeekFrom::Start(FILE_LENGTH_OFFSET))?;
        self.out.write_all(&self.length.to_le_bytes())?;
        let draft = self.out.into_inner().map_err(io::Error::from)?;
        Ok(draft.commit()?)
    }
}

fn seekable_draft(path: &Path) -> Result<Draft, Fault> {
    let unseekable = || {
        let message = "its header is written last, which a pipe or terminal does not allow; \
                       name a file";
        Fault::new(ErrorKind::InvalidUse, message)
    };
    let mut draft = match fs::metadata(path) {
        // Opening a pipe would block until it has a reader.
        #[cfg(unix)]
        Ok(it) if std::os::unix::fs::FileTypeExt::is_fifo(&it.file_type()) => {
            return Err(unseekable());
        }
        // A capture cannot share a file, so the one behind a descriptor is replaced too.
        Ok(it) if it.is_file() => Draft::create(real_path(path)?)?,
        _ => Draft::create(path)?,
    };
    draft.rewind().map_err(|_| unseekable())?;
    Ok(draft)
}
