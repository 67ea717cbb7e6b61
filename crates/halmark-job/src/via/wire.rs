//! What the two sides say: a line of JSON for each frame, and after some of them a file's bytes.

use crate::model::{Prebuilt, Site};
use crate::{Devices, ErrorKind};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, BufRead, Read, Write};

/// The other side's first line is this and its version. It alone must stay the same in every release.
pub(super) const GREETING: &str = "halmark serves, in version ";
pub(super) const VERSION: &str = env!("CARGO_PKG_VERSION");
/// Tells a frame from what a login script or a plugin prints.
const MARK: &str = "halmark:";
const MAX_LINE_BYTES: u64 = 256 << 20;

#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    Describe(Box<Devices>),
    Visit(Box<Visit>),
    /// The next of the missing files has this many bytes.
    File(u64),
    Cancel,
}

/// Files and folders, by their paths from `folder`.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Tree {
    /// The sender's working folder, without its root.
    pub(super) folder: String,
    pub(super) folders: BTreeSet<String>,
    /// Each file's SHA-256.
    pub(super) files: BTreeMap<String, String>,
    /// Each symbolic link's target.
    pub(super) links: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Visit {
    /// In its stored form.
    pub(super) job: Value,
    pub(super) look: Value,
    pub(super) builds: Vec<Prebuilt>,
    pub(super) tree: Tree,
    /// The files that go back at the end.
    pub(super) outputs: BTreeSet<String>,
    /// Those that go back whenever they change, so that a lost connection costs little.
    pub(super) caches: BTreeSet<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Reply {
    Hello(String),
    Site(Site),
    Missing(Vec<String>),
    /// All files are there, and from now on a cancellation has something to save.
    Begun,
    Output(String),
    Message(String),
    Progress(String),
    File {
        name: String,
        bytes: u64,
    },
    Alive,
    Failed(ErrorKind, String),
    End(u8),
}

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
