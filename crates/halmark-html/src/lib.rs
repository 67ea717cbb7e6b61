//! Benchmark, comparison and tuning results as one self-contained page.
