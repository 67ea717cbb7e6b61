//! Bytes as text.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use std::borrow::Cow;

/// The encoding that a file's first bytes show, if they show one.
pub(crate) fn shown_by_start(bytes: &[u8]) -> Option<&'static Encoding> {
    match bytes {
        // Released files may be UTF-16 without a byte order mark, which no library recognizes.
        [1..=127, 0, ..] => Some(UTF_16LE),
        [0, 1..=127, ..] => Some(UTF_16BE),
        _ => Encoding::for_bom(bytes).map(|(encoding, _)| encoding),
    }
}

/// Reads UTF-8 or UTF-16. Anything else gives `None`.
pub fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let (text, _, is_damaged) = shown_by_start(bytes).unwrap_or(UTF_8).decode(bytes);
    (!is_damaged && !text.contains('\0')).then_some(text)
}

/// As [`decode`], for text that is only searched: whatever is damaged becomes U+FFFD.
pub fn decode_lossy(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unicode_is_read_and_other_bytes_are_not() {
        for bytes in [
            &b"ab"[..],
            b"a\0b\0",
            b"\xef\xbb\xbfab",
            b"\xff\xfea\0b\0",
            b"\xfe\xff\0a\0b",
        ] {
            assert_eq!(decode(bytes).as_deref(), Some("ab"));
        }
        for bytes in [&b"a\xe9"[..], b"ab\0", b"\xff\xfea"] {
            assert_eq!(decode(bytes), None);
        }
        assert_eq!(decode_lossy(b"\xff\xfea\0b"), "a\u{fffd}");
    }
}
