//! What scripts written for `iree-benchmark-module` rely on.

mod benchmark_flags;
mod modules;
mod outputs;
mod peer_flags;
mod python;
mod reports;
#[cfg(unix)]
mod terminal;
