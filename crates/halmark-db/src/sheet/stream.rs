//! A file's records, a block at a time.

use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use halmark_text::TextStream;

use super::record::{Block, Fault, MAX_COLUMNS, RecordReader, line_ends};
use crate::{Error, ErrorKind, Result};

/// How much is read at a time. The first chunk shows the file's dialect.
pub(super) const CHUNK_BYTES: usize = 256 << 10;
const MAX_RECORD_BYTES: usize = 4 << 20;
const BLOCKS_IN_FLIGHT: usize = 8;

/// The first bytes of files that get the name of a CSV file by mistake.
const OTHER_FORMATS: [(&[u8], &str); 7] = [
    (
        b"PK\x03\x04",
        "this is an xlsx workbook or a zip archive, not CSV; save it as CSV or unpack it",
    ),
    (
        b"\xd0\xcf\x11\xe0",
        "this is an xls workbook, not CSV; save it as CSV",
    ),
    (b"\x1f\x8b", "this is a gzip archive, not CSV; unpack it"),
    (b"\xfd7zXZ", "this is an xz archive, not CSV; unpack it"),
    (
        b"\x28\xb5\x2f\xfd",
        "this is a zstd archive, not CSV; unpack it",
    ),
    (
        b"SQLite format 3",
        "this is an SQLite database, not CSV; export it as CSV",
    ),
    (
        b"\xff\xfe\0\0",
        "this is UTF-32 text; save it as CSV in UTF-8",
    ),
];

/// A file, and the part of its text that is decoded but not split yet.
pub(super) struct Text {
    path: PathBuf,
    source: TextStream<Box<dyn Read + Send>>,
    pub(super) buffer: String,
    /// Whether the file ends with `buffer`.
    pub(super) is_all: bool,
    /// Why no text follows `buffer`.
    fault: Option<io::Error>,
}

/// Some records, and what follows them.
pub(super) struct Portion {
    pub(super) block: Block,
    pub(super) encoding: &'static str,
    has_more: Result<bool>,
}

impl Portion {
    pub(super) fn receive(portions: &Receiver<Self>) -> Self {
        portions.recv().expect("the thread sends up to the last")
    }

    /// Whether another portion follows, or else the fault that does. Only the first call tells.
    pub(super) fn take_has_more(&mut self) -> Result<bool> {
        std::mem::replace(&mut self.has_more, Ok(false))
    }
}

impl Text {
    /// Decodes the head of the file.
    pub(super) fn new(mut source: impl Read + Send + 'static, path: &Path) -> Result<Self> {
        let mut magic = Vec::new();
        let read = source.by_ref().take(16).read_to_end(&mut magic);
        read.map_err(|error| Error::io("read", path, error))?;
        if let Some((_, message)) = OTHER_FORMATS.iter().find(|it| magic.starts_with(it.0)) {
            return Err(Error::in_file(path, message));
        }
        let mut text = Self {
            path: path.to_owned(),
            source: TextStream::new(Box::new(Cursor::new(magic).chain(source)), CHUNK_BYTES),
            buffer: String::new(),
            is_all: false,
            fault: None,
        };
        text.refill();
        Ok(text)
    }

    /// Fails if decoding has stopped. `buffer` starts on `line`.
    pub(super) fn check(&mut self, line: u64) -> Result<()> {
        match self.fault.take() {
            None => Ok(()),
            Some(fault) if fault.kind() == io::ErrorKind::InvalidData => {
                let line = line + line_ends(self.buffer.as_bytes());
                Err(Error::at_line(&self.path, line, fault))
            }
            Some(fault) => Err(Error::io("read", &self.path, fault)),
        }
    }

    /// Splits the text on a thread of its own, since that takes as long as using the rows does.
    pub(super) fn split(mut self, mut reader: RecordReader) -> Result<Receiver<Portion>> {
        let (sender, portions) = mpsc::sync_channel(BLOCKS_IN_FLIGHT);
        let path = self.path.clone();
        let split_all = move || {
            loop {
                let mut block = Block::with_room(self.buffer.len());
                let has_more = self.fill(&mut block, &mut reader);
                let is_last = !matches!(has_more, Ok(true));
                let portion = Portion {
                    block,
                    encoding: self.source.encoding(),
                    has_more,
                };
                if sender.send(portion).is_err() || is_last {
                    break;
                }
            }
        };
        let started = thread::Builder::new().spawn(split_all);
        started.map_err(|error| Error::io("start a thread to read", &path, error))?;
        Ok(portions)
    }

    /// Adds the whole records of the next chunk that has any, and returns whether more may follow.
    fn fill(&mut self, block: &mut Block, reader: &mut RecordReader) -> Result<bool> {
        while block.len() == 0 {
            let mut rest = &*self.buffer;
            let outcome = loop {
                match reader.read(&mut rest, self.is_all, block) {
                    Ok(true) => {}
                    outcome => break outcome,
                }
            };
            let error =
                |kind, it: &str| Error::at_line(&self.path, reader.line, it).with_kind(kind);
            match outcome {
                Err(Fault::UnclosedQuote) => {
                    let message = "a quote is not closed at the end of its cell; close it and double any \
                         quote inside, or, if the file was cut off here, copy it again";
                    return Err(error(ErrorKind::Malformed, message));
                }
                Err(Fault::TooManyColumns) => {
                    let message = format!(
                        "the row has more than the limit of {MAX_COLUMNS} cells; check the \
                         file's line ends"
                    );
                    return Err(error(ErrorKind::LimitExceeded, &message));
                }
                Ok(_) if self.is_all => return Ok(false),
                Ok(_) if rest.len() > MAX_RECORD_BYTES => {
                    let message = format!(
                        "the row is longer than the limit of {} MiB; look for a quote that is \
                         not closed",
                        MAX_RECORD_BYTES >> 20
                    );
                    return Err(error(ErrorKind::LimitExceeded, &message));
                }
                Ok(_) => drop(self.buffer.drain(..self.buffer.len() - rest.len())),
            }
            self.check(reader.line)?;
            self.refill();
        }
        Ok(true)
    }

    fn refill(&mut self) {
        match self.source.append_to(&mut self.buffer) {
            Ok(is_last) => self.is_all = is_last,
            Err(fault) => self.fault = Some(fault),
        }
    }
}
