//! The order of repetitions.

use std::hash::{DefaultHasher, Hash, Hasher};

/// The index of the benchmark for each repetition, in the order in which they run.
pub(crate) fn turns(benchmarks: usize, repetitions: usize, seed: Option<u64>) -> Vec<usize> {
    let mut turns: Vec<usize> = (0..benchmarks)
        .flat_map(|index| std::iter::repeat_n(index, repetitions))
        .collect();
    if let Some(seed) = seed {
        for last in 1..turns.len() {
            let mut hasher = DefaultHasher::new();
            (seed, last).hash(&mut hasher);
            turns.swap(last, hasher.finish() as usize % (last + 1));
        }
    }
    turns
}
