//! A file's bytes as text, in whichever encoding it was saved.

use std::io::{self, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding, GBK, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// How much is read at a time. The first chunk shows the file's dialect.
pub(super) const CHUNK_BYTES: usize = 256 << 10;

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

pub(super) struct Text {
    source: Box<dyn Read>,
    /// Read, but not decoded yet.
    bytes: Vec<u8>,
    /// None while all has been ASCII, which fits most encodings.
    decoder: Option<Decoder>,
    source_ended: bool,
    /// Why no text follows what has been decoded.
    pub(super) fault: Option<String>,
}

impl Text {
    pub(super) fn new(source: Box<dyn Read>) -> io::Result<Self> {
        let mut text = Self {
            source,
            bytes: Vec::new(),
            decoder: None,
            source_ended: false,
            fault: None,
        };
        text.read_chunk()?;
        let marked = Encoding::for_bom(&text.bytes).map(|(encoding, _)| encoding);
        let encoding = marked.or_else(|| unmarked_utf16(&text.bytes));
        text.decoder = encoding.map(Encoding::new_decoder_with_bom_removal);
        Ok(text)
    }

    /// What the file is, if it is plainly not text. Only valid before any decoding.
    pub(super) fn other_format(&self) -> Option<&'static str> {
        let mut formats = OTHER_FORMATS.iter();
        let (_, message) = formats.find(|(magic, _)| self.bytes.starts_with(magic))?;
        Some(message)
    }

    pub(super) fn encoding(&self) -> &'static str {
        self.decoder
            .as_ref()
            .map_or(UTF_8, Decoder::encoding)
            .name()
    }

    /// Whether all of the file has been decoded.
    pub(super) fn has_ended(&self) -> bool {
        self.source_ended && self.bytes.is_empty() && self.fault.is_none()
    }

    /// Decodes another chunk, up to any fault in it.
    pub(super) fn append_to(&mut self, text: &mut String) -> io::Result<()> {
        if self.bytes.is_empty() {
            self.read_chunk()?;
        }
        if self.decoder.is_none() && !self.bytes.is_ascii() {
            // The telling bytes may be the chunk's last.
            self.read_chunk()?;
            self.decoder = Some(guess(&self.bytes).new_decoder_without_bom_handling());
        }
        let mut ascii = UTF_8.new_decoder_without_bom_handling();
        let decoder = self.decoder.as_mut().unwrap_or(&mut ascii);
        let room = decoder.max_utf8_buffer_length_without_replacement(self.bytes.len());
        text.reserve(room.unwrap_or_default());
        let start = text.len();
        let (result, _) =
            decoder.decode_to_string_without_replacement(&self.bytes, text, self.source_ended);
        self.bytes.clear();
        if let Some(zero) = text[start..].find('\0') {
            text.truncate(start + zero);
            self.fault = Some("a zero byte: the file is damaged or is not text; copy it again, or save it as CSV in UTF-8".into());
        } else if result != DecoderResult::InputEmpty {
            self.fault = Some(format!(
                "the text is not valid {}; save the file as CSV in UTF-8",
                self.encoding()
            ));
        }
        Ok(())
    }

    fn read_chunk(&mut self) -> io::Result<()> {
        if !self.source_ended {
            let mut chunk = self.source.by_ref().take(CHUNK_BYTES as u64);
            self.source_ended = chunk.read_to_end(&mut self.bytes)? < CHUNK_BYTES;
        }
        Ok(())
    }
}

/// A table is mostly ASCII, so in UTF-16 every other byte is mostly zero.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let (pairs, _) = bytes[..bytes.len().min(4096)].as_chunks::<2>();
    let mostly_zero = |side: usize| {
        let is_ascii = |pair: &&[u8; 2]| pair[side] == 0 && pair[1 - side] != 0;
        pairs.iter().filter(is_ascii).count() * 2 > pairs.len()
    };
    [UTF_16BE, UTF_16LE]
        .into_iter()
        .enumerate()
        .find_map(|(side, encoding)| mostly_zero(side).then_some(encoding))
}

/// The encoding of bytes that are not all ASCII. In doubt it is UTF-8, which refuses the rest.
fn guess(bytes: &[u8]) -> &'static Encoding {
    let (mut in_utf8, mut in_runs, mut alone) = (0, 0, 0);
    for run in bytes.split(u8::is_ascii) {
        match run.len() {
            0 => {}
            length if str::from_utf8(run).is_ok() => in_utf8 += length,
            1 => alone += 1,
            length => in_runs += length,
        }
    }
    // Chinese comes in runs of high bytes, and Western accents one at a time.
    if in_utf8 >= in_runs + alone {
        UTF_8
    } else if in_runs > alone {
        GBK
    } else if in_utf8 == 0 {
        WINDOWS_1252
    } else {
        UTF_8
    }
}
