//! The functions of a graph.

use crate::{BufferId, Step};

/// Steps with a name, and the buffers through which a caller gives and takes values.
#[derive(Clone, Debug, PartialEq)]
pub struct FunctionSpec {
    name: String,
    inputs: Vec<BufferId>,
    outputs: Vec<BufferId>,
    steps: Vec<Step>,
}

impl FunctionSpec {
    /// A function with no inputs or outputs, whose results are those of running `steps` in order.
    pub fn new(name: impl Into<String>, steps: Vec<Step>) -> Self {
        Self {
            name: name.into(),
            inputs: Vec::new(),
            outputs: Vec::new(),
            steps,
        }
    }

    /// Sets the buffers that the caller fills, in order.
    #[must_use]
    pub fn with_inputs(mut self, inputs: impl IntoIterator<Item = BufferId>) -> Self {
        self.inputs = inputs.into_iter().collect();
        self
    }

    /// Sets the buffers that the caller reads after the last step, in order.
    #[must_use]
    pub fn with_outputs(mut self, outputs: impl IntoIterator<Item = BufferId>) -> Self {
        self.outputs = outputs.into_iter().collect();
        self
    }

    /// The name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The buffers that the caller fills.
    pub fn inputs(&self) -> &[BufferId] {
        &self.inputs
    }

    /// The buffers that the caller reads.
    pub fn outputs(&self) -> &[BufferId] {
        &self.outputs
    }

    /// The steps, with their loops still rolled.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }
}
