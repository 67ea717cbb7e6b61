//! Hashes that stay the same from release to release, since databases store them.

use halmark_hal::ExecutableSource;
use sha2::{Digest, Sha256};

/// A hash of parts, in which the borders between them count.
#[derive(Clone, Debug, Default)]
pub(crate) struct Identity(Sha256);

impl Identity {
    /// All that decides what a device makes of `source`.
    pub(crate) fn of_code(source: &ExecutableSource<'_>) -> Self {
        let mut overrides = Vec::from_iter(source.overrides);
        overrides.sort_by_key(|(name, _)| name);
        let code = Self::default()
            .with(source.format)
            .with(source.data)
            .with_words(source.constants)
            .with(source.entry_point.unwrap_or_default());
        (overrides.into_iter()).fold(code, |code, (name, value)| {
            code.with(name).with(value.to_le_bytes())
        })
    }

    pub(crate) fn with(mut self, part: impl AsRef<[u8]>) -> Self {
        let part = part.as_ref();
        self.0.update((part.len() as u64).to_le_bytes());
        self.0.update(part);
        self
    }

    pub(crate) fn with_words(self, words: &[u32]) -> Self {
        self.with(Vec::from_iter(words.iter().flat_map(|it| it.to_le_bytes())))
    }

    /// The first letter keeps a spreadsheet from reading the id as a number.
    pub(crate) fn kernel_id(self) -> String {
        format!("k{}", halmark_text::hex(&self.0.finalize()[..8]))
    }
}
