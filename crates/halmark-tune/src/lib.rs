//! Finds the fastest correct launch of each kernel, and remembers it.

#![forbid(unsafe_code)]

pub mod cache;
pub mod search;
