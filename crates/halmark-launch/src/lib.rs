//! Launch graphs of compute kernels, as programs that any device can run.
//!
//! ```
//! use halmark_launch::{Access, BufferSpec, FunctionSpec, GraphBuilder, GraphProgram, Hazard};
//! use halmark_launch::{Kernel, Launch, Step};
//! use halmark_hal::{Device, mock::MockBackend};
//! use halmark_program::{Program, Value};
//! use halmark_tensor::{ElementType, Tensor};
//! use std::sync::Arc;
//!
//! let mut builder = GraphBuilder::new();
//! let [x, y, sum] = ["x", "y", "sum"]
//!     .map(|name| builder.buffer(BufferSpec::new(name, ElementType::F32, vec![2])));
//! // The mock device only pretends to run kernels. A GPU would be given WGSL.
//! let scan = builder.kernel(Kernel::new("scan", "mock", &b"scan 2 1500"[..]));
//! let launch = Launch::new(scan, [1, 1, 1]).bind(y, Access::Read).bind(sum, Access::Write);
//! let steps = vec![Step::copy(x, y), Step::from(launch).on_stream("side")];
//! builder.function(FunctionSpec::new("main", steps).with_inputs([x]).with_outputs([y]));
//! let graph = builder.build()?;
//! assert_eq!(graph.plan("main")?.edges[0].hazard, Hazard::ReadAfterWrite);
//!
//! let device = Device::new(Arc::new(MockBackend::default()));
//! let mut program = GraphProgram::load(&device, &graph)?;
//! let inputs = [Value::from(Tensor::from_slice(vec![2], &[1.0_f32, 2.0])?)];
//! assert_eq!(program.run("main", &inputs)?, inputs);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Order
//!
//! A function gives the results of running its steps one by one. What each step reads and writes
//! decides which must wait for which, and the rest may overlap; the [`Plan`] lists these edges.
//!
//! - The steps of a stream share a command buffer, with a barrier only where an edge needs one.
//! - An edge between streams, or an event, ends a command buffer and becomes a semaphore wait.
//! - Streams overlap only on a device with several queues. With one, as in wgpu, they order work
//!   and cost extra submissions.
//!
//! # Loops and state
//!
//! A [`Loop`] is unrolled when the graph is built, up to [`MAX_STEPS`]. Its carries rename memory
//! for the rest of that call, outputs included; the next call, of any function, starts from the
//! first names again. Buffers keep their contents between calls, so a function that reads one and
//! then modifies it draws a [`Warning`], unless the buffer [resets](BufferSpec::with_reset).
//!
//! # Checks
//!
//! [`GraphBuilder::build`] and [`Graph::set_plan`] report all mistakes together. Neither sees a
//! device, so a graph that they refuse has created nothing and launched nothing.

#![forbid(unsafe_code)]

mod buffer;
mod call;
mod check;
mod error;
mod function;
mod graph;
mod kernel;
mod launch;
mod plan;
mod plan_check;
mod program;
mod queue;
mod record;
mod schedule;
mod step;
mod unroll;
mod warning;
mod work;

pub use buffer::{BufferId, BufferSpec};
pub use call::GraphCall;
pub use error::{Error, Problem, ProblemKind, Result};
pub use function::FunctionSpec;
pub use graph::{Graph, GraphBuilder, MAX_LOOP_DEPTH, MAX_STEPS};
pub use halmark_tensor::Access;
pub use kernel::{Kernel, KernelId};
pub use launch::{Argument, Launch};
pub use plan::{Edge, Hazard, Plan, PlannedStep};
pub use program::GraphProgram;
pub use step::{Action, Loop, Step};
pub use warning::Warning;
pub use work::KernelWork;
