//! The file of a capture: its header, and numbered records.

use super::payload::Fields;
use crate::error::{ErrorKind, Fault};
use crate::format::{
    FILE_HEADER_BYTES, FILE_LENGTH_OFFSET, MAGIC, MAJOR_VERSION, RECORD_HEADER_BYTES,
};
use atomic_write_file::AtomicWriteFile;
use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

const BUFFER_BYTES: usize = 256 << 10;

pub(super) struct CaptureFile {
    out: BufWriter<File>,
    /// What puts a regular file in place. A device is written directly.
    replacement: Option<AtomicWriteFile>,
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
        let (file, replacement) = match fs::metadata(path) {
            Ok(metadata) if !metadata.is_file() => (open_device(path, &metadata)?, None),
            _ => {
                let replacement = AtomicWriteFile::open(follow_links(path)?)?;
                (replacement.as_file().try_clone()?, Some(replacement))
            }
        };
        let header = Fields::new()
            .bytes(MAGIC)
            .u16(MAJOR_VERSION)
            .u16(0)
            .u32(FILE_HEADER_BYTES as u32)
            .zeros(12);
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, file);
        out.write_all(&header.0)?;
        Ok(Self {
            out,
            replacement,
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
        self.out.flush()?;
        drop(self.out);
        Ok(self.replacement.map_or(Ok(()), AtomicWriteFile::commit)?)
    }
}

fn open_device(path: &Path, metadata: &fs::Metadata) -> Result<File, Fault> {
    let unseekable = || {
        let message = "its header is written last, which a pipe or terminal does not allow; \
                       name a file";
        Fault::new(ErrorKind::InvalidUse, message)
    };
    // Opening a pipe would block until it has a reader.
    #[cfg(unix)]
    if std::os::unix::fs::FileTypeExt::is_fifo(&metadata.file_type()) {
        return Err(unseekable());
    }
    if metadata.is_dir() {
        return Err(io::Error::from(io::ErrorKind::IsADirectory).into());
    }
    let mut file = File::options().write(true).open(path)?;
    file.rewind().map_err(|_| unseekable())?;
    Ok(file)
}

/// Unlike `canonicalize`, this also follows a link to a file that does not exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    const MAX_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else {
            return Ok(path);
        };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}
