//! The files that a capture reads into buffers, such as parameters.

use super::cursor::Cursor;
use crate::error::{ErrorKind, Fault};
use std::fmt;
use std::fs::{self, File, Metadata};
use std::io::{self, BufRead, BufReader, Read, Seek};

const BY_PATH: u32 = 1;
const EMBEDDED: u32 = 2;
const IN_EACH_READ: u32 = 3;
const CHECK_NOTHING: u32 = 0;
const CHECK_IDENTITY: u32 = 1;
const CHECK_DIGEST: u32 = 2;
const FNV_1A: u16 = 1;
const FNV_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
const FNV_PRIME: u64 = 0x100_0000_01b3;

pub(super) enum FileSource<'a> {
    Referenced {
        path: &'a str,
        length: u64,
        check: Check,
    },
    /// Empty where each read brings its own bytes.
    Embedded(&'a [u8]),
}

/// How to tell that a file is still the one that was recorded.
pub(super) enum Check {
    LengthOnly,
    /// The file system, the inode, and the nanoseconds of the last change.
    Identity([u64; 3]),
    Digest(u64),
}

pub(super) trait Contents: Read + Seek {}
impl<T: Read + Seek> Contents for T {}

impl<'a> FileSource<'a> {
    pub(super) fn read(fields: &mut Cursor<'a>) -> Result<Self, Fault> {
        let length = fields.skip(8)?.u64()?;
        let identity = [fields.u64()?, fields.u64()?, fields.u64()?];
        let (reference_bytes, kind) = (fields.u64()?, fields.skip(12)?.u32()?);
        let (check, digest_type, digest) = (fields.u32()?, fields.u16()?, fields.skip(6)?.u64()?);
        fields.skip(28)?;
        let unknown = || {
            let message = "halmark does not know this way of referring to a file";
            Fault::new(ErrorKind::Unsupported, message)
        };
        Ok(match kind {
            BY_PATH => Self::Referenced {
                path: fields.text(reference_bytes)?,
                length,
                check: match (check, digest_type) {
                    (CHECK_IDENTITY, _) if identity != [0; 3] => Check::Identity(identity),
                    (CHECK_NOTHING | CHECK_IDENTITY, _) => Check::LengthOnly,
                    (CHECK_DIGEST, FNV_1A) => Check::Digest(digest),
                    _ => return Err(unknown()),
                },
            },
            EMBEDDED => Self::Embedded(fields.bytes(reference_bytes)?),
            IN_EACH_READ => fields.skip(reference_bytes).map(|_| Self::Embedded(&[]))?,
            _ => return Err(unknown()),
        })
    }

    pub(super) fn open(&self) -> Result<Box<dyn Contents + 'a>, Fault> {
        Ok(match self {
            Self::Embedded(bytes) => Box::new(io::Cursor::new(*bytes)),
            Self::Referenced {
                path,
                length,
                check,
            } => Box::new(
                open_unchanged(path, *length, check).map_err(|it| Fault::from(it).within(path))?,
            ),
        })
    }
}

impl fmt::Display for FileSource<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Referenced { path, length, .. } => write!(f, "{path}, {length} bytes"),
            Self::Embedded(bytes) => write!(f, "{} embedded bytes", bytes.len()),
        }
    }
}

fn open_unchanged(path: &str, length: u64, check: &Check) -> io::Result<File> {
    // Checked before opening, which for a pipe would block.
    let metadata = fs::metadata(path)?;
    let is_unchanged = (metadata.is_file() && metadata.len() == length)
        && match *check {
            Check::LengthOnly => true,
            Check::Identity(recorded) => identity(&metadata).is_none_or(|it| it == recorded),
            Check::Digest(recorded) => digest(File::open(path)?.take(length))? == recorded,
        };
    if !is_unchanged {
        return Err(io::Error::other(
            "it has changed since it was recorded; record again, with \
             --device_replay_file_policy=capture-ranges for a capture that needs no other file",
        ));
    }
    File::open(path)
}

#[cfg(unix)]
fn identity(metadata: &Metadata) -> Option<[u64; 3]> {
    use std::os::unix::fs::MetadataExt;
    let changed =
        (metadata.mtime().wrapping_mul(1_000_000_000)).wrapping_add(metadata.mtime_nsec());
    Some([metadata.dev(), metadata.ino(), changed.cast_unsigned()])
}

#[cfg(not(unix))]
fn identity(_: &Metadata) -> Option<[u64; 3]> {
    None
}

fn digest(file: impl Read) -> io::Result<u64> {
    let (mut file, mut state) = (BufReader::new(file), FNV_BASIS);
    while let piece @ [_, ..] = file.fill_buf()? {
        let mix = |state: u64, &byte| (state ^ u64::from(byte)).wrapping_mul(FNV_PRIME);
        state = piece.iter().fold(state, mix);
        let length = piece.len();
        file.consume(length);
    }
    Ok(state)
}
