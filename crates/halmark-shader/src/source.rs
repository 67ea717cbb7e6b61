//! The texts that users write, and places in them.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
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
    pub(crate) is_argument: bool,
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

    /// Reads a file of up to 16 MiB. An error names it.
    pub fn read(path: &Path) -> io::Result<Arc<Self>> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|error| unreadable(path, error.kind(), error))?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            let reason = format!(
                "it is larger than the limit of {} MiB",
                MAX_FILE_BYTES >> 20
            );
            return Err(unreadable(path, io::ErrorKind::FileTooLarge, reason));
        }
        Self::new(path, bytes)
    }

    /// Decodes `bytes`, which are UTF-8 or UTF-16. Errors call them `path`.
    pub fn new(path: impl AsRef<Path>, bytes: Vec<u8>) -> io::Result<Arc<Self>> {
        let path = path.as_ref();
        let reason = "it is not UTF-8 or UTF-16 text; save it as UTF-8";
        let text = halmark_text::decode(&bytes)
            .ok_or_else(|| unreadable(path, io::ErrorKind::InvalidData, reason))?;
        Ok(Arc::new(Self {
            path: path.into(),
            text: text.replace("\r\n", "\n").replace('\r', "\n"),
            bytes,
            is_argument: false,
        }))
    }

    /// The same file with edited text.
    pub(crate) fn with_text(&self, text: String) -> Arc<Self> {
        Arc::new(Self {
            path: self.path.clone(),
            bytes: Vec::new(),
            text,
            is_argument: false,
        })
    }

    /// The place of the bytes `span` of the text.
    pub fn place(self: &Arc<Self>, span: Range<usize>) -> Place {
        Place {
            file: self.clone(),
            span,
        }
    }
}

fn unreadable(path: &Path, kind: io::ErrorKind, reason: impl Display) -> io::Error {
    io::Error::new(kind, format!("cannot read {}: {reason}", path.display()))
}

/// A stretch of a text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Place {
    /// The text's file.
    pub file: Arc<SourceFile>,
    /// The bytes of the text.
    pub span: Range<usize>,
}

impl Place {
    /// The whole of `text`, which is the value of `flag`.
    pub fn argument(flag: &str, text: &str) -> Self {
        let file = Arc::new(SourceFile {
            path: flag.into(),
            bytes: Vec::new(),
            text: text.into(),
            is_argument: true,
        });
        file.place(0..text.len())
    }

    /// What is written there.
    pub fn text(&self) -> &str {
        self.file.text.get(self.span.clone()).unwrap_or_default()
    }

    /// The line on which this begins, from 1.
    pub(crate) fn line(&self) -> usize {
        let before = self.file.text.bytes().take(self.span.start);
        before.filter(|&byte| byte == b'\n').count() + 1
    }
}
