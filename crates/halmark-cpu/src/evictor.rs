//! Pushing a program's data out of the processor's caches, by reading other data.

use std::hint::black_box;

/// The size that is assumed where the system does not report its caches.
const ASSUMED_CACHE_BYTES: usize = 64 << 20;
/// Caches do not simply drop their oldest line, so reading their own size would leave some behind.
const MARGIN: usize = 3;
const WORDS_PER_LINE: usize = 64 / size_of::<usize>();

pub(crate) struct Evictor(Vec<usize>);

impl Evictor {
    pub(crate) fn new() -> Self {
        let sizes = crate::caches().iter().map(|cache| cache.bytes);
        // A level need not hold what those above it do, so they add up.
        let bytes = sizes.reduce(|sum, size| sum + size);
        let words = MARGIN * bytes.unwrap_or(ASSUMED_CACHE_BYTES) / size_of::<usize>();
        // Pages that are untouched or equal may all be one page of memory.
        Self((0..words).collect())
    }

    /// Evicts every level that the calling thread uses. It only reads, so that the next call has
    /// nothing to write back.
    pub(crate) fn sweep(&self) {
        let lines = self.0.iter().step_by(WORDS_PER_LINE);
        black_box(lines.fold(0, |sum, word| sum ^ word));
    }
}
