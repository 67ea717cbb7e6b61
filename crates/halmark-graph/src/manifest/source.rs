//! The texts that a manifest is made of, and places in them.

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const MAX_FILE_BYTES: u64 = 16 << 20;

/// A manifest or a shader, as it was read.
#[derive(Debug)]
pub struct SourceFile {
    path: PathBuf,
    bytes: Vec<u8>,
    text: String,
    /// Whether the text is a flag's value, which has no line numbers.
    pub(super) is_argument: bool,
}

impl SourceFile {
    /// Where the file was read from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The file's bytes, before decoding.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The text, without a byte order mark and with `\n` as its line ending.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn read(path: &Path) -> Result<Arc<Self>, String> {
        let cannot = |reason: String| format!("cannot read {}: {reason}", path.display());
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|error| cannot(error.to_string()))?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            let limit = MAX_FILE_BYTES >> 20;
            return Err(cannot(format!(
                "it is larger than the limit of {limit} MiB"
            )));
        }
        let text = decode(&bytes)
            .ok_or_else(|| cannot("it is not UTF-8 or UTF-16 text; save it as UTF-8".into()))?;
        Ok(Arc::new(Self {
            path: path.into(),
            text: text.replace("\r\n", "\n").replace('\r', "\n"),
            bytes,
            is_argument: false,
        }))
    }

    /// The same file with edited text.
    pub(super) fn with_text(&self, text: String) -> Arc<Self> {
        Arc::new(Self {
            path: self.path.clone(),
            bytes: Vec::new(),
            text,
            is_argument: false,
        })
    }

    pub(super) fn place(self: &Arc<Self>, span: Range<usize>) -> Place {
        Place {
            file: self.clone(),
            span,
        }
    }
}

fn decode(bytes: &[u8]) -> Option<String> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, []) = bytes.as_chunks() else {
            return None;
        };
        String::from_utf16(&pairs.iter().copied().map(unit).collect::<Vec<_>>()).ok()
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        // Both formats begin with ASCII, which gives away UTF-16 that has no mark.
        [1..=127, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, 1..=127, ..] => utf16(bytes, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8(rest.to_vec()).ok(),
    }
}

/// A stretch of a text.
#[derive(Clone, Debug)]
pub(super) struct Place {
    pub(super) file: Arc<SourceFile>,
    pub(super) span: Range<usize>,
}

impl Place {
    /// The whole of `text`, which is the value of `flag`.
    pub(super) fn argument(flag: &str, text: &str) -> Self {
        let file = Arc::new(SourceFile {
            path: flag.into(),
            bytes: Vec::new(),
            text: text.into(),
            is_argument: true,
        });
        file.place(0..text.len())
    }

    pub(super) fn text(&self) -> &str {
        self.file.text.get(self.span.clone()).unwrap_or_default()
    }

    /// The line on which this begins, from 1.
    pub(super) fn line(&self) -> usize {
        let before = self.file.text.bytes().take(self.span.start);
        before.filter(|&byte| byte == b'\n').count() + 1
    }

    /// The place of `part` of `text`, if this spells out `text`; quoting with escapes does not.
    pub(super) fn narrow(&self, text: &str, part: Range<usize>) -> Self {
        match self.text().find(text) {
            Some(offset) if !text.is_empty() => {
                let start = self.span.start + offset;
                self.file.place(start + part.start..start + part.end)
            }
            _ => self.clone(),
        }
    }

    pub(super) fn holding<T>(&self, value: T) -> Located<T> {
        Located {
            value,
            place: self.clone(),
        }
    }
}

/// A value and where it was written.
#[derive(Clone, Debug)]
pub(super) struct Located<T> {
    pub(super) value: T,
    pub(super) place: Place,
}

pub(super) type Name = Located<String>;
