//! Launch graphs of compute kernels, built in Rust or read from a [`manifest`].
//!
//! ```
//! use halmark_graph::{FunctionSpec, GraphBuilder, Kernel, Launch};
//!
//! let mut builder = GraphBuilder::new();
//! let text = b"@compute @workgroup_size(1) fn idle() {}";
//! let idle = builder.kernel(Kernel::new("idle", "wgsl", &text[..]));
//! builder.function(FunctionSpec::new("main", vec![Launch::new(idle, [1; 3]).into()]));
//! assert_eq!(builder.build()?.work("main")?[0].launches, 1);
//! # Ok::<(), halmark_graph::Error>(())
//! ```
//!
//! This crate only joins [`halmark_launch`] and [`halmark_manifest`], whose docs tell more. To build
//! graphs in code, depend on the first alone, which needs no WGSL compiler or TOML parser.

#![forbid(unsafe_code)]

pub use halmark_launch::{
    Access, Action, Argument, BufferId, BufferSpec, Edge, Error, FunctionSpec, Graph, GraphBuilder,
    GraphCall, GraphProgram, Hazard, Kernel, KernelId, KernelWork, Launch, Loop, MAX_LOOP_DEPTH,
    MAX_STEPS, Plan, PlannedStep, Problem, ProblemKind, Result, Step, Warning,
};

/// Graphs from TOML manifests and from bare WGSL shaders.
pub mod manifest {
    pub use halmark_manifest::{
        Binding, EntryPoint, Error, FORMAT, KernelInfo, Manifest, Number, Parameter, ParameterKind,
        Preprocessing, Problem, SHARED, Settings, Shader, ShaderOptions, SourceFile,
    };
}
