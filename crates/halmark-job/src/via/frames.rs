//! How the two sides talk: a line of JSON for each frame, and after some of them a file's bytes.

use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};
use std::fs::File;
use std::io::{self, BufRead, Read, Write};

/// Tells a frame from what a login script or a plugin prints.
const MARK: &str = "halmark:";
const MAX_LINE_BYTES: u64 = 256 << 20;

pub(super) fn write(
    out: &mut impl Write,
    frame: &impl Serialize,
    file: Option<File>,
) -> io::Result<()> {
    let line = format!("{MARK}{}\n", serde_json::to_string(frame)?);
    out.write_all(line.as_bytes())?;
    if let Some(mut file) = file {
        io::copy(&mut file, out)?;
        // Some prefixes pass on only whole lines.
        out.write_all(b"\n")?;
    }
    out.flush()
}

/// The next frame, or the next line that is none. The end of the input is an error.
pub(super) fn read<T: DeserializeOwned>(input: &mut impl BufRead) -> io::Result<Result<T, String>> {
    let mut line = Vec::new();
    input.take(MAX_LINE_BYTES).read_until(b'\n', &mut line)?;
    if line.pop() != Some(b'\n') {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    let line = String::from_utf8_lossy(&line);
    Ok(
        match line
            .split_once(&format!("{MARK}{{"))
            .or(line.split_once(&format!("{MARK}\"")))
        {
            Some((noise, _)) => Ok(serde_json::from_str(&line[noise.len() + MARK.len()..])?),
            None => Err(line.trim_end().into()),
        },
    )
}

/// Copies exactly `bytes`, and returns their SHA-256. `tick` hears of each piece.
pub(super) fn copy(
    input: impl Read,
    bytes: u64,
    mut out: impl Write,
    tick: impl Fn(),
) -> io::Result<String> {
    let (mut input, mut hash, mut piece) = (input.take(bytes), Sha256::new(), vec![0; 1 << 18]);
    while input.limit() > 0 {
        let piece = match input.read(&mut piece) {
            Ok(0) => return Err(io::ErrorKind::UnexpectedEof.into()),
            Ok(length) => &piece[..length],
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Err(error) => return Err(error),
        };
        hash.update(piece);
        out.write_all(piece)?;
        tick();
    }
    Ok(halmark_text::hex(&hash.finalize()))
}
