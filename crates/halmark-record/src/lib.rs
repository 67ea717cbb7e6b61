//! Measures a program's kernels as rows of an operator database.
//!
//! ```
//! use halmark_db::{Database, Source, UpdateOptions};
//! use halmark_graph::{Access, BufferSpec, FunctionSpec, GraphBuilder, GraphProgram, Kernel, Launch};
//! use halmark_hal::{Device, mock::MockBackend};
//! use halmark_program::Program;
//! use halmark_record::{Options, Recorder};
//! use halmark_runner::Benchmark;
//! use halmark_tensor::ElementType;
//! use std::sync::Arc;
//!
//! let mut builder = GraphBuilder::new();
//! let x = builder.buffer(BufferSpec::new("x", ElementType::F32, vec![8, 16]));
//! let kernel = builder.kernel(Kernel::new("scale", "mock", *b"scale 1 1500"));
//! let launch = Launch::new(kernel, [1; 3]).bind(x, Access::ReadWrite);
//! builder.function(FunctionSpec::new("main", vec![launch.into()]));
//! let graph = builder.build()?;
//!
//! let mut options = Options::default();
//! options.runner.min_time = "4x".parse()?;
//! let mut recorder = Recorder::new(&[Device::new(Arc::new(MockBackend::default()))], options)?;
//! let mut program = GraphProgram::load(&recorder.devices()[0], &graph)?;
//! let benchmark = Benchmark::new(&program.functions()[0]);
//! recorder.record(&mut program, &benchmark, Some(&graph))?;
//!
//! let rows = recorder.measurements();
//! assert_eq!((rows[0].operands.input_shapes.as_str(), rows[0].isolated_us), ("8,16", Some(1.5)));
//!
//! let folder = tempfile::tempdir()?;
//! let mut update = UpdateOptions::default();
//! update.source = Source::Recorded(recorder.origin().clone());
//! assert_eq!(Database::open(folder.path())?.update(&rows, &update)?.added(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # What shares a row
//!
//! A row's kernel id is a hash of the code that the device loaded and of all that sets a launch's
//! amount of work: its workgroup counts, its uniforms, and the constants of a kernel whose name gives
//! no sizes. So two kernels never share a row, though their operator and shapes may be the same.
//!
//! # Method
//!
//! In-model times are the samples of the runner's profiled passes. The isolated time is
//! [`halmark_isolate`]'s, from one further call.
//!
//! A sample that other work on the machine disturbed gives way to a clean one of a call like its own.
//! If too many are left, the passes are made up to twice more, and at worst the time is marked.

#![forbid(unsafe_code)]

mod error;
mod graph_rows;
mod identity;
mod iree_rows;
mod operands;
mod options;
mod origin;
mod recorder;
mod rows;
mod slices;
#[cfg(test)]
mod tests;
mod tries;
mod watch;

pub use error::{Error, ErrorKind, Result};
pub use options::Options;
pub use recorder::Recorder;
