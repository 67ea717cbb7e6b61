//! Benchmark result rows, formatted as Google Benchmark writes them.
