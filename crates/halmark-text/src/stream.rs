//! A long file's bytes as text, in the encodings that spreadsheets save.

use std::io::{self, ErrorKind, Read};

use crate::decode::shown_by_start;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, DecoderResult, Encoding, GBK, UTF_8, WINDOWS_1252};

/// Decodes UTF-8, UTF-16, GBK or Windows-1252, a chunk at a time.
pub struct TextStream<R> {
    source: R,
    chunk_bytes: usize,
    /// There is none while all has been ASCII, which fits every encoding that has no mark.
    decoder: Option<Decoder>,
    is_at_start: bool,
}

impl<R: Read> TextStream<R> {
    /// The text of `source`, in chunks of about `chunk_bytes`.
    pub fn new(source: R, chunk_bytes: usize) -> Self {
        Self {
            source,
            chunk_bytes,
            decoder: None,
            is_at_start: true,
        }
    }

    /// The name of the encoding, as far as the text so far shows it.
    pub fn encoding(&self) -> &'static str {
        let decoder = self.decoder.as_ref();
        decoder.map_or(UTF_8, Decoder::encoding).name()
    }

    /// Appends the next chunk to `text`, and returns whether it was the last. Stop at that one.
    ///
    /// # Errors
    /// Those of the source, and [`ErrorKind::InvalidData`] once the text before a fault is appended.
    pub fn append_to(&mut self, text: &mut String) -> io::Result<bool> {
        let mut bytes = Vec::with_capacity(self.chunk_bytes);
        let mut is_last = self.read_chunk(&mut bytes)?;
        if std::mem::take(&mut self.is_at_start) {
            self.decoder = shown_by_start(&bytes).map(Encoding::new_decoder_with_bom_removal);
        }
        if self.decoder.is_none() && !bytes.is_ascii() {
            // The telling bytes may be the chunk's last.
            is_last = is_last || self.read_chunk(&mut bytes)?;
            let encoding = legacy_encoding(&bytes, is_last).unwrap_or(UTF_8);
            self.decoder = Some(encoding.new_decoder_without_bom_handling());
        }
        let mut ascii = UTF_8.new_decoder_without_bom_handling();
        let decoder = self.decoder.as_mut().unwrap_or(&mut ascii);
        let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
        text.reserve(room.unwrap_or_default());
        let start = text.len();
        let (result, _) = decoder.decode_to_string_without_replacement(&bytes, text, is_last);
        let cause = if let Some(zero) = text[start..].find('\0') {
            text.truncate(start + zero);
            "a zero byte: the file is damaged, or is not text".into()
        } else if result != DecoderResult::InputEmpty {
            format!("the text is not valid {}", self.encoding())
        } else {
            return Ok(is_last);
        };
        let message = format!("{cause}; save the file in UTF-8, or copy it again");
        Err(io::Error::new(ErrorKind::InvalidData, message))
    }

    fn read_chunk(&mut self, bytes: &mut Vec<u8>) -> io::Result<bool> {
        let mut chunk = self.source.by_ref().take(self.chunk_bytes as u64);
        Ok(chunk.read_to_end(bytes)? < self.chunk_bytes)
    }
}

/// GBK or Windows-1252, if the detector finds that `bytes` are in it.
///
/// A table may hold a single word, which is too little for the detector unless it is told the
/// region. It also takes damaged UTF-8 for another encoding, so that is never shown to it.
fn legacy_encoding(bytes: &[u8], is_last: bool) -> Option<&'static Encoding> {
    let runs = || bytes.split(u8::is_ascii);
    let count = |is_counted: fn(&&[u8]) -> bool| runs().filter(is_counted).flatten().count();
    let all = count(|_| true);
    let alone = count(|run| run.len() == 1);
    let in_utf8 = count(|run| str::from_utf8(run).is_ok());
    let invalid: usize = bytes.utf8_chunks().map(|it| it.invalid().len()).sum();
    // Accents come one at a time. Chinese comes in runs, and is partly valid UTF-8 by chance.
    let (region, expected) = match 2 * alone >= all {
        true if in_utf8 == 0 => (b"us", WINDOWS_1252),
        false if 2 * in_utf8 < all && 4 * invalid >= all => (b"cn", GBK),
        _ => return None,
    };
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, is_last);
    (detector.guess(Some(region), Utf8Detection::Allow) == expected).then_some(expected)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8], chunk_bytes: usize) -> io::Result<(String, &'static str)> {
        let (mut stream, mut text) = (TextStream::new(bytes, chunk_bytes), String::new());
        while !stream.append_to(&mut text)? {}
        Ok((text, stream.encoding()))
    }

    #[test]
    fn one_word_shows_the_encoding_wherever_a_chunk_ends() {
        let chinese = "是 无 李四 版本 异常 模型 默认 昇腾 已验证 需要重测 平均耗时（微秒）";
        let western = "café cafés Müller µs geprüft naïve 4×8 “x”";
        for (words, legacy) in [(chinese, GBK), (western, WINDOWS_1252)] {
            for text in words
                .split(' ')
                .map(|word| format!("Input Shapes,Note\n4,{word}\n"))
            {
                for (encoding, size) in [legacy, UTF_8]
                    .into_iter()
                    .flat_map(|it| [(it, 21), (it, 99)])
                {
                    let decoded = read(&encoding.encode(&text).0, size).expect(&text);
                    assert_eq!(decoded, (text.clone(), encoding.name()));
                }
            }
        }
    }

    #[test]
    fn damaged_utf8_is_not_taken_for_another_encoding() {
        for text in [
            "4,加法\n",
            "4,矩阵乘法\n",
            "4,备注\n8,已验证\n",
            "Müller,cafés\n",
        ] {
            for at in (0..text.len()).filter(|&at| !text.as_bytes()[at].is_ascii()) {
                for replacement in [&b""[..], b"?"] {
                    let (before, after) = text.as_bytes().split_at(at);
                    let error =
                        read(&[before, replacement, &after[1..]].concat(), 99).expect_err(text);
                    assert!(error.to_string().contains("is not valid"), "{error}");
                }
            }
        }
    }
}
