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
    /// Where each piece of a text that was made from others comes from.
    origins: Vec<(Range<usize>, Place)>,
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
        Self::read_from(
            path,
            File::open(path).map_err(|error| unreadable(path, error.kind(), error))?,
        )
    }

    /// The same for a `stream` that errors call `path`.
    pub fn read_from(path: &Path, stream: impl Read) -> io::Result<Arc<Self>> {
        let mut bytes = Vec::new();
        (stream.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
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
            origins: Vec::new(),
        }))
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
            origins: Vec::new(),
        });
        file.place(0..text.len())
    }

    /// What is written there.
    pub fn text(&self) -> &str {
        self.file.text.get(self.span.clone()).unwrap_or_default()
    }

    /// The place of `part` of `text` within this place. If `text` is not written here letter for
    /// letter, as in a string with escapes, it is this whole place.
    #[must_use]
    pub fn narrow(&self, text: &str, part: Range<usize>) -> Self {
        match self.text().find(text) {
            Some(offset) if !text.is_empty() => {
                let start = self.span.start + offset;
                self.file.place(start + part.start..start + part.end)
            }
            _ => self.clone(),
        }
    }

    /// The same stretch in the file that the user wrote.
    pub(crate) fn original(&self) -> Self {
        let (origins, Range { start, end }) = (&self.file.origins, self.span.clone());
        let piece = |offset| {
            origins.get(
                origins
                    .partition_point(|it| it.0.start <= offset)
                    .saturating_sub(1),
            )
        };
        let Some((first, last)) = piece(start).zip(piece(end.saturating_sub(1).max(start))) else {
            return self.clone();
        };
        // A piece that was replaced has no places within it.
        let within = |(own, from): &(Range<usize>, Self), offset: usize| {
            (own.len() == from.span.len())
                .then(|| from.span.start + offset.min(own.end) - own.start)
        };
        let start = within(first, start).unwrap_or(first.1.span.start);
        let end = match Arc::ptr_eq(&first.1.file, &last.1.file) {
            true => within(last, end).unwrap_or(last.1.span.end),
            false => first.1.span.end,
        };
        first.1.file.place(start..end.max(start)).original()
    }

    /// The line on which this begins, from 1.
    pub(crate) fn line(&self) -> usize {
        let before = self.file.text.bytes().take(self.span.start);
        before.filter(|&byte| byte == b'\n').count() + 1
    }
}

/// A text that is being made of pieces of others.
#[derive(Default)]
pub(crate) struct Text {
    text: String,
    origins: Vec<(Range<usize>, Place)>,
}

impl Text {
    pub(crate) fn as_str(&self) -> &str {
        &self.text
    }

    /// Adds `piece`, which stands for what is written at `origin`.
    pub(crate) fn push(&mut self, piece: &str, origin: Place) {
        let span = self.text.len()..self.text.len() + piece.len();
        self.text += piece;
        match self.origins.last_mut() {
            _ if piece.is_empty() => {}
            Some((own, last))
                if Arc::ptr_eq(&last.file, &origin.file)
                    && (last.span.end, own.len(), span.len())
                        == (origin.span.start, last.span.len(), origin.span.len()) =>
            {
                (own.end, last.span.end) = (span.end, origin.span.end);
            }
            _ => self.origins.push((span, origin)),
        }
    }

    pub(crate) fn copy(&mut self, file: &Arc<SourceFile>, span: Range<usize>) {
        self.push(&file.text[span.clone()], file.place(span));
    }

    pub(crate) fn append(&mut self, other: Self) {
        for (span, origin) in other.origins {
            self.push(&other.text[span], origin);
        }
    }

    /// The text as a version of `file`.
    pub(crate) fn finish(self, file: &Arc<SourceFile>) -> Arc<SourceFile> {
        Arc::new(SourceFile {
            path: file.path.clone(),
            bytes: Vec::new(),
            text: self.text,
            is_argument: false,
            origins: self.origins,
        })
    }
}
