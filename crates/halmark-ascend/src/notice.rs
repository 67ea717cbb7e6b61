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
    pub(crate) fn new(tag: &'static str, text: impl Into<String>) -> Self {
        let text = text.into();
        Self { tag, text }
    }

    pub(crate) fn warning(text: impl Into<String>) -> Self {
        Self::new("WARN", text)
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}] {}", self.tag, self.text)
    }
}
