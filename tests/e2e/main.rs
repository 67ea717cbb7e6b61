//! End-to-end tests of the `halmark` binary, a module per topic. They share one test binary,
//! because linking is slow.

mod commands;
mod differential;
mod dispatch_rows;
mod drop_in;
#[cfg(target_os = "linux")]
mod endings;
mod examples;
mod execution_models;
mod gpu;
mod hal_imports;
mod loading;
mod mistakes;
mod other_targets;
mod parameters;
mod replay;
mod support;
mod tuning;
mod tuning_cache;
#[cfg(target_os = "linux")]
mod weights;
mod wgsl;
