//! Launch graphs of compute kernels, built in Rust or read from a manifest.

#![forbid(unsafe_code)]

mod buffer;
mod error;
mod function;
mod graph;
mod kernel;
mod launch;
pub mod manifest;
mod step;

pub use buffer::{BufferId, BufferSpec};
pub use error::{Error, Problem, ProblemKind, Result};
pub use function::FunctionSpec;
pub use graph::{Graph, GraphBuilder, MAX_LOOP_DEPTH, MAX_STEPS};
pub use kernel::{Kernel, KernelId};
pub use launch::{Access, Argument, Launch};
pub use step::{Action, Loop, Step};
