//! The order of repetitions.

use halmark_stats::Random;

/// The index of the benchmark for each repetition, in the order in which they run.
pub(crate) fn turns(benchmarks: usize, repetitions: usize, seed: Option<u64>) -> Vec<usize> {
    let mut turns: Vec<usize> = (0..benchmarks)
        .flat_map(|index| std::iter::repeat_n(index, repetitions))
        .collect();
    if let Some(mut random) = seed.map(Random::new) {
        for last in 1..turns.len() {
            turns.swap(last, random.below(last + 1));
        }
    }
    turns
}
