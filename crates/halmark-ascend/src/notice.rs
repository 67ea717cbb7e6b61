//! What a replay tells its caller as it goes.

use std::fmt;

/// A line for the user, which opens with a tag such as `[WARN]` or `[SKIP]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    tag: &'static str,
    text: String,
}

pub(crate) type Notify<'a> = dyn FnMut(Notice) + 'a;

impl Notice {
    pub(crate) fn new(tag: &'static str, text: impl AsRef<str>) -> Self {
        let text = halmark_text::inert(text.as_ref());
        Self { tag, text }
    }

    pub(crate) fn warning(text: impl AsRef<str>) -> Self {
        Self::new("WARN", text)
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}] {}", self.tag, self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Error, ErrorKind};

    #[test]
    fn a_name_cannot_forge_a_line() {
        let name = "a\n[RUN]\u{1b}\u{202e}";
        let shown = r"a\n[RUN]\u{1b}\u{202e}";
        assert_eq!(Notice::warning(name).to_string(), format!("[WARN] {shown}"));
        let error = Error::new(ErrorKind::Io, name).with_line(name.into());
        assert_eq!(error.to_string(), format!("{shown}\n  {shown}"));
    }
}
