//! Records in the form that travels between machines.

use super::{Cache, Error, ErrorKind, Result, wire};
use sha2::{Digest, Sha256};
use std::io::Read;

const MAGIC: [u8; 4] = *b"HMTC";
const VERSION: u32 = 1;
const MAX_PAYLOAD_BYTES: u64 = 1 << 30;

impl Cache {
    /// The records as an artifact. Equal caches give the same bytes.
    pub fn export(&self) -> Vec<u8> {
        let payload = wire::encode(self);
        let length = (payload.len() as u64).to_le_bytes();
        let checksum = Sha256::digest(&payload);
        [
            &MAGIC[..],
            &VERSION.to_le_bytes(),
            &length,
            &checksum[..],
            &payload,
        ]
        .concat()
    }

    /// Reads an artifact to its end. Any fault refuses all of it.
    pub fn from_artifact(mut artifact: impl Read) -> Result<Self> {
        let magic = read_up_to(&mut artifact, MAGIC.len() as u64)?;
        if magic != MAGIC {
            return Err(corrupt(
                "it is not a tuning artifact; make one with `halmark cache export`",
            ));
        }
        let version = u32::from_le_bytes(field(&mut artifact)?);
        if version != VERSION {
            return Err(corrupt(format!(
                "the artifact has version {version}, and this halmark reads version {VERSION}"
            )));
        }
        let length = u64::from_le_bytes(field(&mut artifact)?);
        if length > MAX_PAYLOAD_BYTES {
            let limit = MAX_PAYLOAD_BYTES >> 30;
            let cause = format!("it claims {length} bytes, past the limit of {limit} GiB");
            return Err(damaged(&cause));
        }
        let checksum: [u8; 32] = field(&mut artifact)?;
        let payload = read_up_to(&mut artifact, length)?;
        if (payload.len() as u64) < length {
            return Err(damaged("it is cut short"));
        }
        if !read_up_to(&mut artifact, 1)?.is_empty() {
            return Err(damaged("it has bytes after its end"));
        }
        if Sha256::digest(&payload)[..] != checksum {
            return Err(damaged("its checksum does not match"));
        }
        wire::decode(&payload).map_err(|cause| damaged(&cause))
    }

    /// [Merges](Self::merge) an artifact's records. If it is refused, nothing changes.
    pub fn import(&mut self, artifact: impl Read) -> Result<()> {
        self.merge(Self::from_artifact(artifact)?);
        Ok(())
    }
}

/// Memory grows with the bytes that arrive, whatever `length` claims.
fn read_up_to(reader: impl Read, length: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = reader.take(length).read_to_end(&mut bytes);
    read.map_err(|error| Error::new(ErrorKind::Io, error))?;
    Ok(bytes)
}

fn field<const N: usize>(reader: impl Read) -> Result<[u8; N]> {
    (read_up_to(reader, N as u64)?.try_into()).map_err(|_| damaged("it is cut short"))
}

fn damaged(cause: &str) -> Error {
    corrupt(format!("the artifact is damaged: {cause}; export it again"))
}

fn corrupt(message: impl ToString) -> Error {
    Error::new(ErrorKind::Malformed, message)
}
