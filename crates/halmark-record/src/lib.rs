//! Measures a program's kernels as rows of an operator database.

#![forbid(unsafe_code)]
