//! A capture's file, split into records.

use super::cursor::Cursor;
use crate::error::{ErrorKind, Fault};
use crate::format::{
    FILE_HEADER_BYTES, MAGIC, MAJOR_VERSION, RECORD_HEADER_BYTES, operation, record, without_effect,
};
use std::borrow::Cow;
use std::fs::File;
use std::io::Read;

const OPTIONAL: u16 = 1;
/// A pipe need never end, so only its header bounds what is read.
const MAX_PIPED_GIB: u64 = 4;

pub(super) struct Record<'a> {
    pub(super) number: u64,
    pub(super) kind: u16,
    pub(super) is_optional: bool,
    pub(super) device: u64,
    pub(super) object: u64,
    pub(super) related: u64,
    pub(super) payload_type: u32,
    pub(super) object_type: u32,
    pub(super) operation: u32,
    /// The call failed when it was recorded, and the program went another way.
    pub(super) failed: bool,
    pub(super) payload: &'a [u8],
}

impl Record<'_> {
    pub(super) fn name(&self) -> Cow<'static, str> {
        match self.kind {
            record::SESSION => "session".into(),
            record::OBJECT => "object".into(),
            record::OPERATION | record::UNSUPPORTED => (operation::find(self.operation))
                .map(|operation| operation.name)
                .or_else(|| without_effect(self.operation))
                .map_or_else(|| format!("operation {}", self.operation).into(), Cow::from),
            other => format!("record of type {other}").into(),
        }
    }

    pub(super) fn blame(&self, fault: Fault) -> Fault {
        fault.within(format_args!("record {} ({})", self.number, self.name()))
    }
}

/// Checks the header, and reads the records that follow it.
pub(super) fn read_body(mut file: File) -> Result<Vec<u8>, Fault> {
    let mut header = Vec::new();
    ((&mut file).take(FILE_HEADER_BYTES as u64)).read_to_end(&mut header)?;
    if !header.starts_with(MAGIC) {
        let message = "it is not a .ireereplay file; make one with --device_replay_output";
        return Err(Fault::malformed(message));
    }
    if header.len() < FILE_HEADER_BYTES {
        return Err(Fault::malformed("it is cut short inside its header"));
    }
    let mut fields = Cursor(&header[MAGIC.len()..]);
    let (major, minor) = (fields.u16()?, fields.u16()?);
    if (major, minor) != (MAJOR_VERSION, 0) {
        let message = format!(
            "it has format version {major}.{minor}, but halmark reads {MAJOR_VERSION}.0; \
             record it again"
        );
        return Err(Fault::new(ErrorKind::Unsupported, message));
    }
    let (header_bytes, flags, length) = (u64::from(fields.u32()?), fields.u32()?, fields.u64()?);
    if length == 0 {
        let message = "it was never finished, as when its program is killed; record it again";
        return Err(Fault::malformed(message));
    }
    if flags != 0 || !(FILE_HEADER_BYTES as u64..=length).contains(&header_bytes) {
        return Err(Fault::malformed("its header is damaged"));
    }
    if length > MAX_PIPED_GIB << 30 && !file.metadata()?.is_file() {
        let message = format!(
            "its header claims {length} bytes, past the limit of {MAX_PIPED_GIB} GiB for a pipe; \
             save it as a file"
        );
        return Err(Fault::new(ErrorKind::Unsupported, message));
    }
    // Grows with the bytes that arrive, whatever the header claims.
    let mut body = Vec::new();
    (file.take(length - FILE_HEADER_BYTES as u64)).read_to_end(&mut body)?;
    let found = (FILE_HEADER_BYTES + body.len()) as u64;
    if found < length {
        let message = format!("it is cut short: it has {found} of its {length} bytes");
        return Err(Fault::malformed(message));
    }
    body.drain(..header_bytes as usize - FILE_HEADER_BYTES);
    Ok(body)
}

/// The records of `body`. An error is the last item.
pub(super) fn split(body: &[u8]) -> impl Iterator<Item = Result<Record<'_>, Fault>> {
    let mut rest = Cursor(body);
    (0..).map_while(move |number| {
        (!rest.0.is_empty()).then(|| {
            next(&mut rest, number).map_err(|fault| {
                rest = Cursor(&[]);
                fault.within(format_args!("record {number}"))
            })
        })
    })
}

fn next<'a>(rest: &mut Cursor<'a>, number: u64) -> Result<Record<'a>, Fault> {
    let mut fields = Cursor(rest.bytes(RECORD_HEADER_BYTES as u64)?);
    let (length, payload_bytes, ordinal) = (fields.u64()?, fields.u64()?, fields.u64()?);
    let (device, object, related) = (fields.skip(8)?.u64()?, fields.u64()?, fields.u64()?);
    let header_bytes = u64::from(fields.u32()?);
    let extension = (header_bytes.checked_sub(RECORD_HEADER_BYTES as u64))
        .filter(|_| ordinal == number && header_bytes.checked_add(payload_bytes) == Some(length))
        .ok_or_else(|| Fault::malformed("its header is damaged"))?;
    Ok(Record {
        number,
        device,
        object,
        related,
        kind: fields.u16()?,
        is_optional: fields.u16()? & OPTIONAL != 0,
        payload_type: fields.u32()?,
        object_type: fields.u32()?,
        operation: fields.u32()?,
        failed: fields.u32()? != 0,
        payload: rest.skip(extension)?.bytes(payload_bytes)?,
    })
}
