//! End-to-end tests of the `halmark` binary, a module per topic. They share one test binary,
//! because linking is slow.

mod commands;
mod differential;
mod dispatch_rows;
mod examples;
mod execution_models;
mod gpu;
mod hal_imports;
mod loading;
mod other_targets;
mod support;
#[cfg(target_os = "linux")]
mod weights;
mod wgsl;
