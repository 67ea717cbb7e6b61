//! Reading timestamps, and telling the good from the bad.

use crate::encode::{self, Queries};
use crate::gpu::Gpu;
use crate::memory;
use halmark_hal::{ErrorKind, Result, SampleFault};
use wgpu::{BufferUsages, SubmissionIndex};

/// How many dispatches one query set can time.
pub(crate) const PAIRS: usize = wgpu::QUERY_SET_MAX_QUERIES as usize / 2;
const PAIR_BYTES: u64 = 16;

/// When a dispatch ran, from the start of the first good one that was read with it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Span {
    pub(super) start_ns: f64,
    pub(super) duration_ns: f64,
}

pub(super) type Reading = Result<Span, SampleFault>;

pub(super) struct Stamps {
    set: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
}

impl Stamps {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        let descriptor = wgpu::QuerySetDescriptor {
            label: None,
            ty: wgpu::QueryType::Timestamp,
            count: PAIRS as u32 * 2,
        };
        let size = PAIRS as u64 * PAIR_BYTES;
        let usage = BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC;
        Ok(Self {
            set: gpu.guard(ErrorKind::Failed, || {
                gpu.device.create_query_set(&descriptor)
            })?,
            resolved: memory::create(gpu, size, usage)?,
            readable: memory::for_reading(gpu, size)?,
        })
    }

    /// The queries that follow the first `used` pairs.
    pub(super) fn queries(&self, used: usize) -> Queries<'_> {
        Queries {
            set: &self.set,
            next: used as u32 * 2,
            every_launch: false,
        }
    }

    /// Reads the first `count` pairs, the last of which `work` writes.
    pub(super) fn read(
        &self,
        gpu: &Gpu,
        work: &SubmissionIndex,
        count: usize,
    ) -> Result<Vec<Reading>> {
        // Some drivers give zeros for queries that are resolved before their work has ended.
        gpu.wait(work)?;
        let size = count as u64 * PAIR_BYTES;
        // Some copy stale values if the copy shares an encoder with the resolve.
        let resolve = encode::record(gpu, |encoder| {
            encoder.resolve_query_set(&self.set, 0..count as u32 * 2, &self.resolved, 0);
        })?;
        gpu.submit(resolve)?;
        let copy = encode::record(gpu, |encoder| {
            encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, size);
        })?;
        gpu.wait(&gpu.submit(copy)?)?;
        gpu.inspect(&self.readable, size, |bytes| {
            let pairs = bytes.as_chunks().0.as_chunks().0.iter();
            let pairs = pairs.map(|pair| pair.map(u64::from_ne_bytes));
            classify(pairs, gpu.timestamp_period())
        })
    }
}

/// Judges the begin and end ticks of dispatches that were submitted in this order.
pub(super) fn classify(pairs: impl IntoIterator<Item = [u64; 2]>, period_ns: f64) -> Vec<Reading> {
    let pairs = Vec::from_iter(pairs);
    let mut previous_end = 0;
    let mut elapsed_ticks = 0u64;
    let judge = |[begin, end]: [u64; 2]| {
        // Metal marks a timestamp that it could not take with the largest value.
        if [begin, end].iter().any(|it| [0, u64::MAX].contains(it)) || begin == end {
            return Err(SampleFault::Zero);
        }
        let ticks = end.checked_sub(begin).ok_or(SampleFault::Reversed)?;
        // Compare only with the previous end, so that a counter that restarts spoils only one
        // sample.
        let before = std::mem::replace(&mut previous_end, end);
        let gap = begin.checked_sub(before).ok_or(SampleFault::Overlapping)?;
        let start = if before == 0 {
            0
        } else {
            elapsed_ticks.saturating_add(gap)
        };
        elapsed_ticks = start.saturating_add(ticks);
        Ok(Span {
            start_ns: start as f64 * period_ns,
            duration_ns: ticks as f64 * period_ns,
        })
    };
    let mut readings = Vec::from_iter(pairs.iter().copied().map(judge));
    // When two dispatches overlap, the time of the earlier one is wrong too.
    for later in 1..pairs.len() {
        let is_overlap = readings[later] == Err(SampleFault::Overlapping);
        if is_overlap && readings[later - 1].is_ok() && pairs[later][1] > pairs[later - 1][0] {
            readings[later - 1] = Err(SampleFault::Overlapping);
        }
    }
    readings
}

#[cfg(test)]
mod tests {
    use super::*;
    use SampleFault::{Overlapping, Reversed, Zero};

    fn span(start_ns: f64, duration_ns: f64) -> Reading {
        Ok(Span {
            start_ns,
            duration_ns,
        })
    }

    #[test]
    fn the_period_is_applied_once_and_large_ticks_keep_their_precision() {
        let base = 1 << 62;
        let pairs = [
            [base + 1, base + 4],
            [base + 4, base + 5],
            [base + 9, base + 11],
        ];
        let expected = [span(0.0, 7.5), span(7.5, 2.5), span(20.0, 5.0)];
        assert_eq!(classify(pairs, 2.5), expected);
    }

    #[test]
    fn unwritten_still_and_reversed_pairs_spoil_only_themselves() {
        let pairs = [
            [0, 0],
            [10, 20],
            [0, 30],
            [30, u64::MAX],
            [35, 35],
            [900, 40],
            [50, 60],
        ];
        let faults = [Err(Zero), Err(Zero), Err(Zero), Err(Reversed)];
        let expected = [
            &[Err(Zero), span(0.0, 10.0)],
            &faults[..],
            &[span(40.0, 10.0)],
        ];
        assert_eq!(classify(pairs, 1.0), expected.concat());
    }

    #[test]
    fn dispatches_that_ran_together_are_both_flagged() {
        let readings = classify([[10, 100], [12, 105], [105, 110]], 1.0);
        assert_eq!(
            readings,
            [Err(Overlapping), Err(Overlapping), span(90.0, 5.0)]
        );
    }

    #[test]
    fn a_counter_that_restarts_spoils_one_sample() {
        let readings = classify([[1000, 1010], [3, 5], [6, 9]], 1.0);
        assert_eq!(
            readings,
            [span(0.0, 10.0), Err(Overlapping), span(11.0, 3.0)]
        );
    }
}
