//! Launch graphs of compute kernels, built in Rust or read from a manifest.

pub mod manifest;
