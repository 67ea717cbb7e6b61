//! Benchmarks the functions of a halmark program.
