//! End-to-end tests of the `halmark` binary, a module per topic. They share one test binary,
//! because linking is slow.

mod checks;
mod commands;
mod compare;
#[cfg(target_os = "linux")]
mod cuda;
#[cfg(unix)]
mod database;
mod differential;
mod dispatch_rows;
mod drop_in;
#[cfg(target_os = "linux")]
mod endings;
mod examples;
mod execution_models;
mod explain;
#[cfg(target_os = "linux")]
mod faults;
mod formats;
mod gpu;
#[cfg(unix)]
mod guides;
mod hal_imports;
#[cfg(unix)]
mod help;
#[cfg(unix)]
mod hostile_names;
mod html;
mod isolate;
mod jobs;
mod layer_rows;
mod layers;
mod loading;
mod measuring;
mod mistakes;
#[cfg(target_os = "linux")]
mod model_tuning;
#[cfg(target_os = "linux")]
mod models;
#[cfg(target_os = "linux")]
mod module_kinds;
mod parameters;
#[cfg(target_os = "linux")]
mod python;
#[cfg(target_os = "linux")]
mod recipes;
mod replay;
mod shaders;
#[cfg(target_os = "linux")]
mod shards;
mod sources;
mod support;
mod trace;
mod tuning;
mod tuning_cache;
#[cfg(target_os = "linux")]
mod via;
#[cfg(target_os = "linux")]
mod weights;
mod wgsl;
#[cfg(target_os = "linux")]
mod workers;
