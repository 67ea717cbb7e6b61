//! Fills and copies of any bytes, out of wgpu's copies of whole words between different buffers.
//!
//! What wgpu cannot do goes through two scratch buffers and a kernel. Users' buffers are never
//! bound, so the limits on bindings do not apply.

use crate::encode::{Grid, Launch, Op};
use crate::gpu::Gpu;
use crate::kernel::{Groups, Kernel};
use crate::memory::{self, WORD};
use crate::wgsl;
use halmark_hal::Result;
use std::ops::Range;
use std::sync::Arc;

/// The most that passes through the scratch buffers at once. Every pattern's length divides it.
const PIECE: u64 = 1 << 20;
const SPLICE_WORKGROUP_BYTES: u64 = 64 * WORD;

/// A byte in a buffer.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a>(pub(crate) &'a wgpu::Buffer, pub(crate) u64);

impl Place<'_> {
    fn plus(self, bytes: u64) -> Self {
        Self(self.0, self.1 + bytes)
    }

    fn skew(self) -> u64 {
        self.1 % WORD
    }

    fn word_start(self) -> Self {
        Self(self.0, self.1 - self.skew())
    }

    /// The whole words of the next `length` bytes, and the bytes before and after them.
    fn split(self, length: u64) -> (Range<u64>, impl Iterator<Item = Range<u64>>) {
        let start = ((WORD - self.skew()) % WORD).min(length);
        let end = length - (length - start) % WORD;
        let edges = [0..start, end..length].into_iter();
        (start..end, edges.filter(|edge| !edge.is_empty()))
    }
}

#[derive(Default)]
pub(crate) struct Transfers(Option<Scratch>);

struct Scratch {
    source: wgpu::Buffer,
    merged: wgpu::Buffer,
    splice: Arc<Kernel>,
    groups: Groups,
}

#[derive(Clone, Copy)]
enum Bytes<'a> {
    At(Place<'a>),
    /// Eight little-endian bytes, repeated.
    Pattern(u64),
}

impl Transfers {
    /// Compiles the kernel now, for a transfer that will be timed later.
    pub(crate) fn warm_up(&mut self, gpu: &Gpu) -> Result<()> {
        self.scratch(gpu).map(drop)
    }

    fn scratch(&mut self, gpu: &Gpu) -> Result<&Scratch> {
        let scratch = self.0.take().map_or_else(|| Scratch::new(gpu), Ok)?;
        Ok(self.0.insert(scratch))
    }

    pub(crate) fn fill(
        &mut self,
        gpu: &Gpu,
        ops: &mut Vec<Op>,
        target: Place<'_>,
        length: u64,
        pattern: &[u8],
    ) -> Result<()> {
        let pattern = u64::from_le_bytes(std::array::from_fn(|it| pattern[it % pattern.len()]));
        let from = |position: u64| Bytes::Pattern(pattern.rotate_right((position % 8) as u32 * 8));
        let (body, edges) = target.split(length);
        for edge in edges {
            let (target, length) = (target.plus(edge.start), edge.end - edge.start);
            (self.scratch(gpu)?).splice(ops, from(edge.start), target, length);
        }
        let (target, length) = (target.plus(body.start), body.end - body.start);
        if length == 0 {
            return Ok(());
        }
        if pattern == 0 {
            let target = (target.0.clone(), target.1);
            ops.push(Op::Clear { target, length });
            return Ok(());
        }
        let scratch = self.scratch(gpu)?;
        scratch.merge(ops, from(body.start), 0, length.min(PIECE));
        for start in (0..length).step_by(PIECE as usize) {
            let length = PIECE.min(length - start);
            copy_words(ops, Place(&scratch.merged, 0), target.plus(start), length);
        }
        Ok(())
    }

    pub(crate) fn copy(
        &mut self,
        gpu: &Gpu,
        ops: &mut Vec<Op>,
        source: Place<'_>,
        target: Place<'_>,
        length: u64,
    ) -> Result<()> {
        if source.0 != target.0 && source.skew() == target.skew() {
            let (body, edges) = target.split(length);
            let length = body.end - body.start;
            copy_words(
                ops,
                source.plus(body.start),
                target.plus(body.start),
                length,
            );
            for edge in edges {
                let (source, target) = (source.plus(edge.start), target.plus(edge.start));
                (self.scratch(gpu)?).splice(ops, Bytes::At(source), target, edge.end - edge.start);
            }
            return Ok(());
        }
        let pieces = length.div_ceil(PIECE);
        for step in 0..pieces {
            // In this order no piece overwrites what a later one reads.
            let piece = if target.1 > source.1 {
                pieces - 1 - step
            } else {
                step
            };
            let start = piece * PIECE;
            let (source, target) = (source.plus(start), target.plus(start));
            let (scratch, length) = (self.scratch(gpu)?, PIECE.min(length - start));
            if (source.1 | target.1 | length).is_multiple_of(WORD) {
                copy_words(ops, source, Place(&scratch.source, 0), length);
                copy_words(ops, Place(&scratch.source, 0), target, length);
            } else {
                scratch.splice(ops, Bytes::At(source), target, length);
            }
        }
        Ok(())
    }
}

impl Scratch {
    fn new(gpu: &Gpu) -> Result<Self> {
        let splice = wgsl::built_in(gpu, include_str!("splice.wgsl"))?;
        let source = memory::on_device(gpu, PIECE + WORD)?;
        let merged = memory::on_device(gpu, PIECE + WORD)?;
        Ok(Self {
            groups: splice.bind_whole(gpu, &[source.clone(), merged.clone()])?,
            source,
            merged,
            splice,
        })
    }

    /// Writes from one byte to a piece at `target`, and keeps the rest of its first and last word.
    fn splice(&self, ops: &mut Vec<Op>, bytes: Bytes<'_>, target: Place<'_>, length: u64) {
        let (words, merged) = (target.word_start(), Place(&self.merged, 0));
        let span = (target.skew() + length).next_multiple_of(WORD);
        copy_words(ops, words, merged, span);
        self.merge(ops, bytes, target.skew(), length);
        copy_words(ops, merged, words, span);
    }

    /// Puts `length` of `bytes` at `offset` in `merged`.
    fn merge(&self, ops: &mut Vec<Op>, bytes: Bytes<'_>, offset: u64, length: u64) {
        let job = match bytes {
            Bytes::Pattern(pattern) => [0, offset, length, 1, pattern, pattern >> 32],
            Bytes::At(source) => {
                let span = (source.skew() + length).next_multiple_of(WORD);
                copy_words(ops, source.word_start(), Place(&self.source, 0), span);
                [source.skew(), offset, length, 0, 0, 0]
            }
        };
        let job = job.map(|field| field as u32);
        let grid = Grid::Counts([
            (offset + length).div_ceil(SPLICE_WORKGROUP_BYTES) as u32,
            1,
            1,
        ]);
        ops.push(Op::Launch(Launch::new(
            &self.splice,
            &self.groups,
            &job,
            grid,
        )));
    }
}

/// Copies whole words between different buffers.
pub(crate) fn copy_words(ops: &mut Vec<Op>, source: Place<'_>, target: Place<'_>, length: u64) {
    if length > 0 {
        ops.push(Op::Copy {
            source: (source.0.clone(), source.1),
            target: (target.0.clone(), target.1),
            length,
        });
    }
}
