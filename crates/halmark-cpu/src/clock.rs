//! The cheapest clock that can time a dispatch.

#![allow(unsafe_code)]

use halmark_hal::clock_origin;
use std::hint::black_box;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

/// Long enough to know the counter's rate to about ten parts in a million.
const CALIBRATION: Duration = Duration::from_millis(4);

/// A source of ticks, and what they mean.
#[derive(Clone, Copy)]
pub(crate) struct Clock {
    /// What ticks count from, unless they are the processor's own.
    origin: Option<Instant>,
    ns_per_tick: f64,
    anchor: Anchor,
    read_ns: f64,
}

/// One moment, in ticks and in nanoseconds from [`clock_origin`].
#[derive(Clone, Copy, Default)]
struct Anchor {
    ticks: u64,
    ns: f64,
}

impl Clock {
    /// The system's clock, which needs no calibration.
    pub(crate) fn system() -> Self {
        Self {
            origin: Some(clock_origin()),
            ns_per_tick: 1.0,
            anchor: Anchor::default(),
            read_ns: 0.0,
        }
    }

    /// The cycle counter if its rate is constant, or else the system's clock, with the cost of
    /// reading it measured.
    pub(crate) fn calibrated() -> Self {
        static NS_PER_CYCLE: OnceLock<Option<f64>> = OnceLock::new();
        let mut clock = Self::system();
        if let Some(ns_per_tick) = *NS_PER_CYCLE.get_or_init(measure_counter_rate) {
            clock.origin = None;
            clock.ns_per_tick = ns_per_tick;
            clock.anchor = Anchor::now();
        }
        clock.read_ns = clock.measure_read();
        clock
    }

    #[inline]
    pub(crate) fn now(&self) -> u64 {
        match self.origin {
            None => counter::read(),
            Some(origin) => origin.elapsed().as_nanos() as u64,
        }
    }

    /// The moment of a reading, from [`clock_origin`].
    #[inline]
    pub(crate) fn moment_ns(&self, ticks: u64) -> f64 {
        self.anchor.ns + ticks.wrapping_sub(self.anchor.ticks) as i64 as f64 * self.ns_per_tick
    }

    /// How long the work between two readings `ticks` apart took.
    #[inline]
    pub(crate) fn span_ns(&self, ticks: u64) -> f64 {
        (ticks as i64 as f64 * self.ns_per_tick - self.read_ns).max(0.0)
    }

    /// The quickest of several rounds is the one that nothing interrupted.
    fn measure_read(&self) -> f64 {
        const READS: u32 = 64;
        let round = |_| {
            let start = self.now();
            let end = (0..READS).fold(start, |_, _| black_box(self.now()));
            end.saturating_sub(start)
        };
        let ticks = (0..16).map(round).min().unwrap_or(0);
        ticks as f64 * self.ns_per_tick / f64::from(READS)
    }
}

impl Anchor {
    /// Reads the system's clock between two readings of the counter, and keeps the tightest try.
    fn now() -> Self {
        let origin = clock_origin();
        let mut best = (u64::MAX, Self::default());
        for _ in 0..16 {
            let before = counter::read();
            let ns = origin.elapsed().as_nanos() as f64;
            let width = counter::read().wrapping_sub(before);
            if width < best.0 {
                let ticks = before.wrapping_add(width / 2);
                best = (width, Self { ticks, ns });
            }
        }
        best.1
    }
}

fn measure_counter_rate() -> Option<f64> {
    if !counter::is_invariant() {
        return None;
    }
    let first = Anchor::now();
    // Sleeping would let the core slow down just before it is timed.
    let start = Instant::now();
    while start.elapsed() < CALIBRATION {}
    let last = Anchor::now();
    (last.ticks > first.ticks).then(|| (last.ns - first.ns) / (last.ticks - first.ticks) as f64)
}

#[cfg(target_arch = "x86_64")]
mod counter {
    use std::arch::x86_64::{__cpuid, _rdtsc};

    pub(super) fn is_invariant() -> bool {
        const POWER_LEAF: u32 = 0x8000_0007;
        __cpuid(0x8000_0000).eax >= POWER_LEAF && __cpuid(POWER_LEAF).edx & (1 << 8) != 0
    }

    #[inline]
    pub(super) fn read() -> u64 {
        // No fence: it would drain the pipeline between two kernels, which no untimed run does.
        // SAFETY: Every x86-64 processor has this instruction.
        unsafe { _rdtsc() }
    }
}

/// Elsewhere the system's clock reads the same counter that we could.
#[cfg(not(target_arch = "x86_64"))]
mod counter {
    pub(super) fn is_invariant() -> bool {
        false
    }

    pub(super) fn read() -> u64 {
        0
    }
}
