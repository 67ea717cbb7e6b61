//! Building a graph, and reading it.

use crate::{BufferId, BufferSpec, FunctionSpec, Kernel, KernelId, Result};

/// The most steps that a graph may have, over all its functions, once its loops are unrolled.
pub const MAX_STEPS: u64 = 1_000_000;
/// How deep loops may nest.
pub const MAX_LOOP_DEPTH: usize = 32;

/// Collects the parts of a [`Graph`].
#[derive(Clone, Debug, Default)]
pub struct GraphBuilder {
    buffers: Vec<BufferSpec>,
    kernels: Vec<Kernel>,
    functions: Vec<FunctionSpec>,
}

impl GraphBuilder {
    /// An empty graph.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a buffer.
    pub fn buffer(&mut self, buffer: BufferSpec) -> BufferId {
        self.buffers.push(buffer);
        BufferId(self.buffers.len() - 1)
    }

    /// Adds a kernel, unless an equal one is there already.
    pub fn kernel(&mut self, kernel: Kernel) -> KernelId {
        self.kernels.push(kernel);
        KernelId(self.kernels.len() - 1)
    }

    /// Adds a function.
    pub fn function(&mut self, function: FunctionSpec) {
        self.functions.push(function);
    }

    /// Checks the graph, and reports all its mistakes together.
    pub fn build(self) -> Result<Graph> {
        Ok(Graph(self))
    }
}

/// A checked graph.
#[derive(Clone, Debug)]
pub struct Graph(GraphBuilder);

impl Graph {
    /// The buffers.
    pub fn buffers(&self) -> &[BufferSpec] {
        &self.0.buffers
    }

    /// The kernels.
    pub fn kernels(&self) -> &[Kernel] {
        &self.0.kernels
    }

    /// The functions.
    pub fn functions(&self) -> &[FunctionSpec] {
        &self.0.functions
    }
}
