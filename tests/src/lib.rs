//! Support for the end-to-end tests and for `cargo xtask`: IREE's tools, compiled fixtures and the
//! `halmark` binary. IREE's runtime is the oracle, so nothing here uses halmark's own crates.
//!
//! ```no_run
//! use halmark_tests::{fixture, halmark};
//!
//! let module = fixture("no_inputs").compile();
//! let run = halmark().module(&module).args(["--benchmark_min_time=1x"]).run();
//! run.success().stdout_has("BM_first");
//! ```
//!
//! What tests call panics with a full account of the failure. What `cargo xtask` calls returns it.

pub mod cache;
mod differential;
mod fixture;
pub mod google_benchmark;
pub mod iree;
pub mod onnx;
pub mod packages;
mod process;
#[cfg(target_os = "linux")]
pub mod sshd;
pub mod stand_in;
mod tensor_data;
pub mod venv;
pub mod vulkan;
pub mod workspace;

pub use differential::Call;
pub use fixture::{Fixture, compile_text, fixture};
pub use iree::{Target, Tool};
pub use process::{Finished, Invocation, Running, halmark};

/// Fails the test with the error and its causes.
#[track_caller]
fn or_fail<T>(result: anyhow::Result<T>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{error:#}"),
    }
}
