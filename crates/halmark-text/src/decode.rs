//! Bytes as text.

use std::borrow::Cow;

/// Reads UTF-8, or UTF-16 with a byte order mark. Anything else gives `None`.
pub fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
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
    fn marked_text_is_read_and_other_bytes_are_not() {
        for bytes in [
            &b"ab"[..],
            b"\xef\xbb\xbfab",
            b"\xff\xfea\0b\0",
            b"\xfe\xff\0a\0b",
        ] {
            assert_eq!(decode(bytes).as_deref(), Some("ab"));
        }
        for bytes in [&b"a\xe9"[..], b"a\0b\0", b"\xff\xfea"] {
            assert_eq!(decode(bytes), None);
        }
        assert_eq!(decode_lossy(b"\xff\xfea\0b"), "a\u{fffd}");
    }
}
