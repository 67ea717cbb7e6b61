//! The least time in which a device could do a launch's work.

use crate::{Peaks, Timed};

/// Peaks are measured, so a kernel may seem a little better than they are.
const MOST_OF_A_ROOF: f64 = 1.05;
pub(crate) const COMPUTE: &str = "compute";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Roof<'a> {
    /// The least time, and what sets it: [`COMPUTE`], or the name of a level.
    At(f64, &'a str),
    /// It ran faster than the peaks allow, so its work or a peak is wrong.
    Exceeded,
    Unknown,
}

/// Work that is not known counts as none, which keeps the roof an upper bound.
pub(crate) fn roof<'a>(timed: &Timed, peaks: &'a Peaks) -> Roof<'a> {
    let Some(time_ns) = timed.time_ns else {
        return Roof::Unknown;
    };
    // No device is faster on 64 bits than on 32, so that peak is a limit for both.
    let narrower = || {
        peaks
            .arithmetic
            .get("i32")
            .filter(|_| timed.element() == "i64")
    };
    let peak = peaks.arithmetic.get(timed.element()).or_else(narrower);
    let arithmetic_ns = match (timed.flops, peak) {
        (None | Some(0.0), _) => 0.0,
        (Some(flops), Some(peak)) => 1e9 * flops / peak,
        (Some(_), None) => return Roof::Unknown,
    };
    let bytes = timed.bytes.unwrap_or(0.0);
    let holds = |capacity: u64| bytes / timed.count <= capacity as f64;
    let levels = &peaks.levels;
    let smallest = (levels.iter()).position(|it| it.capacity_bytes.is_none_or(holds));
    let is_possible = |least_ns: f64| least_ns <= MOST_OF_A_ROOF * time_ns;
    // A kernel that outruns its level found a part of its data in a faster one.
    let transfer = (levels[..smallest.map_or(0, |index| index + 1)].iter().rev())
        .map(|level| (1e9 * bytes / level.bytes_per_second, &level.name))
        .find(|(least_ns, _)| is_possible(*least_ns));
    match transfer {
        _ if !is_possible(arithmetic_ns) => Roof::Exceeded,
        None if smallest.is_some() => Roof::Exceeded,
        Some((least_ns, level)) if least_ns > arithmetic_ns => Roof::At(least_ns, level),
        _ if arithmetic_ns > 0.0 => Roof::At(arithmetic_ns, COMPUTE),
        _ => Roof::Unknown,
    }
}
