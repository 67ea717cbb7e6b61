//! The most that a device can do, as measured on it.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A device's measured limits, for the workers that it has.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Peaks {
    /// Multiplications and additions per second, by the type that is multiplied. It has `f32`.
    pub arithmetic: BTreeMap<String, f64>,
    /// The caches from the smallest up, and last the memory.
    pub levels: Vec<Level>,
    /// The instructions that reached the `f32` peak, such as `AVX2 FMA`.
    pub method: String,
    /// Whether other work on the machine lowered the figures. Such peaks are not kept.
    pub disturbed: bool,
}

/// A cache, or the memory.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Level {
    /// Such as `L2` or `memory`.
    pub name: String,
    /// What the workers' caches of this level hold together. The memory has no limit.
    pub capacity_bytes: Option<u64>,
    /// The most bytes read and written per second.
    pub bytes_per_second: f64,
}
