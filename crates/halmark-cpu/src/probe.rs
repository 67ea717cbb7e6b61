//! Loops that show the most that the processor can do. They are in assembly, so that no compiler
//! and no build profile changes what they measure.

#![allow(unsafe_code)]

cfg_select! {
    target_arch = "x86_64" => {
        mod x86_64;
        use x86_64::{LOOPS, STREAMS, UNMEASURED};
    }
    target_arch = "aarch64" => {
        mod aarch64;
        use aarch64::{LOOPS, STREAMS, UNMEASURED};
    }
    _ => {
        const LOOPS: &[Loop] = &[];
        const STREAMS: &[(&str, [Stream; 3])] = &[];
        const UNMEASURED: &[(&str, &str)] = &[];
    }
}

use crate::memory::Memory;
use crate::pool::current_seat;
use crate::{FeatureSupport, WorkerPool, assembly, feature_support, lock};
use halmark_hal::Result;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// A rate is that of the best slice of time, since nothing can make a slice too fast.
const SLICE: Duration = Duration::from_millis(4);
const SLICES: usize = 6;
/// The work between two readings of the clock: far more than a reading, and far less than a slice.
const TRIPS: usize = 1 << 14;
const STREAMED_BYTES: usize = 4 << 20;
/// One core fetches a quarter more from memory in four streams than in two.
const STREAM_COUNT: usize = 4;
/// Streams are whole pages.
const GRAIN: usize = STREAM_COUNT * 4096;

/// Independent chains of multiplications and additions.
struct Loop {
    method: &'static str,
    /// The types that it bounds. A processor without half floats computes them as `f32`.
    elements: &'static [&'static str],
    feature: &'static str,
    operations_per_trip: usize,
    /// Needs the feature, and at least one trip.
    run: unsafe fn(trips: usize),
}

/// Reads four streams of `length` bytes that follow each other, `passes` times. The one at index N
/// of three also writes N pairs of them back.
///
/// It needs its feature, a pass, and writable, aligned streams of whole pages.
type Stream = unsafe fn(address: usize, length: usize, passes: usize);

/// How fast one loop multiplied and added one type.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ArithmeticRate {
    /// The type that is multiplied, such as `f32`.
    pub element: &'static str,
    /// The instructions, such as `AVX2 FMA`.
    pub method: &'static str,
    /// The multiplications and additions of all workers together.
    pub per_second: f64,
}

impl WorkerPool {
    /// Runs the best loops for each type on all workers, for about a quarter of a second in all.
    /// A type is left out if the processor has a faster way for it than any of the loops.
    pub fn measure_arithmetic(&self) -> Vec<ArithmeticRate> {
        let mut rates = Vec::<ArithmeticRate>::new();
        for it in LOOPS.iter().filter(|it| has(it.feature)) {
            // The widest vectors can lower the clock, so the next best loop is tried too.
            if rates
                .iter()
                .filter(|rate| rate.element == it.elements[0])
                .count()
                >= 2
            {
                continue;
            }
            let per_second = self.best_rate(&|| {
                // SAFETY: The processor has the feature.
                unsafe { (it.run)(TRIPS) };
                TRIPS * it.operations_per_trip
            });
            rates.extend(it.elements.iter().map(|element| ArithmeticRate {
                element,
                method: it.method,
                per_second,
            }));
        }
        rates.retain(|rate| !(UNMEASURED.iter()).any(|it| has(it.0) && it.1 == rate.element));
        rates
    }

    /// The most bytes per second that all workers read and write, when they go through about `bytes`
    /// over and over. It is the best of three mixes of reads and writes, and takes about 70 ms.
    pub fn measure_bandwidth(&self, bytes: usize) -> Result<f64> {
        let share = (bytes / self.workers() / GRAIN).max(1) * GRAIN;
        let piece = share.min(STREAMED_BYTES / 2);
        let pieces = share / piece;
        let passes = if pieces > 1 {
            1
        } else {
            STREAMED_BYTES / piece
        };
        let seat = |_| Ok((Memory::zeroed(share as u64)?, AtomicUsize::new(0)));
        let seats: Vec<_> = (0..self.workers()).map(seat).collect::<Result<_>>()?;
        let own = || &seats[current_seat() % seats.len()];
        // A page is placed near the core that first writes it, and zeros may take a short cut.
        // SAFETY: The range is the memory's, to which there is no reference.
        self.on_every_worker(&|| unsafe { assembly::fill(own().0.address(), share, [0x5a; 8]) });

        let widest = STREAMS.iter().find(|it| has(it.0));
        let streams = widest.into_iter().flat_map(|it| it.1).enumerate();
        let rates = streams.map(|(written, stream)| {
            self.best_rate(&|| {
                let (memory, turn) = own();
                let address = memory.address() + turn.fetch_add(1, Relaxed) % pieces * piece;
                // SAFETY: The processor has the feature, and the piece lies within the memory.
                unsafe { stream(address, piece / STREAM_COUNT, passes) };
                piece / 2 * (2 + written) * passes
            })
        });
        Ok(rates.fold(0.0, f64::max))
    }

    /// Repeats `work`, which says how much it did, on all workers at once.
    fn best_rate(&self, work: &(dyn Fn() -> usize + Sync)) -> f64 {
        let (start, totals) = (Instant::now(), Mutex::new([0.0; SLICES]));
        let now = || start.elapsed().div_duration_f64(SLICE);
        self.on_every_worker(&|| {
            let (mut done, mut from) = ([0.0; SLICES], now());
            while from < SLICES as f64 {
                let (amount, to) = (work(), now());
                spread(&mut done, amount as f64, from, to);
                from = to;
            }
            (lock(&totals).iter_mut().zip(done)).for_each(|(total, own)| *total += own);
        });
        lock(&totals).into_iter().fold(0.0, f64::max) / SLICE.as_secs_f64()
    }
}

/// Books `amount` to the slices in which it was done. Times are counted in slices.
fn spread(slices: &mut [f64], amount: f64, from: f64, to: f64) {
    let mut index = from as usize;
    while index < slices.len() && from.max(index as f64) < to {
        let overlap = to.min(index as f64 + 1.0) - from.max(index as f64);
        slices[index] += amount * overlap / (to - from);
        index += 1;
    }
}

fn has(feature: &str) -> bool {
    feature_support(feature) == FeatureSupport::Present
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_counts_in_the_slices_that_it_took() {
        let mut slices = [0.0; 3];
        for (amount, from, to) in [(1.0, 0.0, 0.5), (9.0, 0.5, 0.5), (6.0, 0.5, 3.5)] {
            spread(&mut slices, amount, from, to);
        }
        assert_eq!(slices, [2.0, 2.0, 2.0]);
    }

    #[test]
    fn every_loop_that_the_processor_has_runs_and_leaves_the_memory_as_it_was() {
        let features = LOOPS.iter().map(|it| it.feature);
        for feature in features.chain(UNMEASURED.iter().map(|it| it.0)) {
            assert_ne!(
                feature_support(feature),
                FeatureSupport::Unknown,
                "{feature}"
            );
        }
        for it in LOOPS.iter().filter(|it| has(it.feature)) {
            // SAFETY: The processor has the feature.
            unsafe { (it.run)(2) };
        }
        let before = Vec::from_iter((0..GRAIN).map(|index| (index % 251) as u8));
        let (memory, mut after) = (Memory::zeroed(GRAIN as u64).unwrap(), vec![0; GRAIN]);
        memory.write(0, &before);
        for stream in STREAMS.iter().filter(|it| has(it.0)).flat_map(|it| it.1) {
            // SAFETY: The processor has the feature, and the streams make up the memory.
            unsafe { stream(memory.address(), GRAIN / STREAM_COUNT, 2) };
        }
        memory.read(0, &mut after);
        assert_eq!(before, after);
    }
}
