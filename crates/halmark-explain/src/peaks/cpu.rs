//! One measurement of the host's processor.

use super::{Level, Peaks, Step};
use halmark_cpu::WorkerPool;
use halmark_hal::Result;

/// Where the system tells of no cache, any data up to this size may be in the fastest one.
const ASSUMED_CACHE_BYTES: usize = 64 << 20;
const SMALLEST_CACHE_BYTES: usize = 32 << 10;
/// The memory is measured on this many times what the caches hold, up to a limit.
const MEMORY_MARGIN: usize = 4;
const MOST_BYTES: usize = 1 << 30;

pub(super) fn measure(pool: &WorkerPool, step: Step<'_>) -> Result<Peaks> {
    let mut peaks = Peaks::default();
    step("arithmetic")?;
    for rate in pool.measure_arithmetic() {
        peaks.raise(rate.element, rate.per_second, rate.method);
    }
    let caches = halmark_cpu::caches().iter();
    let caches = Vec::from_iter(caches.map(|it| (it.level, it.bytes, it.count)));
    for (name, capacity, footprint) in plan(&caches, pool.workers()) {
        step(&name)?;
        peaks.levels.push(Level {
            name,
            capacity_bytes: capacity.map(|bytes| bytes as u64),
            bytes_per_second: pool.measure_bandwidth(footprint)?,
        });
    }
    Ok(peaks)
}

/// For each level: its name, its capacity and the bytes to measure it on. Each of `caches` is a
/// level's number, the size of one such cache, and how many there are. The bytes only just overflow
/// the level before, since a level is fastest there.
fn plan(caches: &[(u32, usize, usize)], workers: usize) -> Vec<(String, Option<usize>, usize)> {
    let (mut levels, mut inner) = (Vec::new(), 0);
    for (level, bytes, count) in caches {
        let capacity = bytes * workers.min(*count);
        let footprint = match inner {
            0 => capacity / 2,
            _ => inner + inner.min(capacity / 2),
        };
        // A level need not hold what those before it do, so they add up.
        inner += capacity;
        levels.push((format!("L{level}"), Some(inner), footprint));
    }
    if levels.is_empty() {
        inner = ASSUMED_CACHE_BYTES;
        levels.push((
            "cache".into(),
            Some(inner),
            workers * SMALLEST_CACHE_BYTES / 2,
        ));
    }
    levels.push(("memory".into(), None, MOST_BYTES.min(MEMORY_MARGIN * inner)));
    levels
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_level_is_measured_between_the_one_before_and_its_own_capacity() {
        let caches = [(1, 32 << 10, 8), (2, 1 << 20, 8), (3, 16 << 20, 1)];
        let in_kib = |caches, workers| {
            let levels = plan(caches, workers).into_iter();
            Vec::from_iter(levels.map(|(_, held, used)| [held.unwrap_or(0) >> 10, used >> 10]))
        };
        let two = [[64, 32], [2112, 128], [18496, 4224], [0, 73984]];
        assert_eq!(in_kib(&caches, 2), two);
        assert_eq!(in_kib(&caches, 16), in_kib(&caches, 8));
        assert_eq!(in_kib(&[], 2), [[65536, 32], [0, 262144]]);
    }
}
