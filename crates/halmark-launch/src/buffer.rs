//! The buffers of a graph.

use halmark_tensor::{ElementType, Structure, TensorType};
use std::sync::Arc;

/// Names a buffer of the [`GraphBuilder`](crate::GraphBuilder) that gave it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BufferId(pub(crate) usize);

impl BufferId {
    /// The position in [`Graph::buffers`](crate::Graph::buffers).
    pub fn index(self) -> usize {
        self.0
    }
}

/// An array that all functions of a graph share. It starts as zeros or its initial value, unless it
/// is an input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BufferSpec {
    name: String,
    element_type: ElementType,
    shape: Vec<usize>,
    reset: bool,
    initial: Option<Arc<[u8]>>,
    pub(crate) structure: Option<Structure>,
}

impl BufferSpec {
    /// A buffer that keeps its contents from call to call.
    pub fn new(name: impl Into<String>, element_type: ElementType, shape: Vec<usize>) -> Self {
        Self {
            name: name.into(),
            element_type,
            shape,
            reset: false,
            initial: None,
            structure: None,
        }
    }

    /// Sets whether [`Call::reset`](halmark_program::Call::reset) restores the first contents.
    #[must_use]
    pub fn with_reset(self, reset: bool) -> Self {
        Self { reset, ..self }
    }

    /// Sets the bytes that it starts with, which must fill it.
    #[must_use]
    pub fn with_initial(self, initial: Option<Arc<[u8]>>) -> Self {
        Self { initial, ..self }
    }

    /// Says what its bytes really hold, for its inputs and outputs to follow.
    #[must_use]
    pub fn with_structure(self, structure: Option<Structure>) -> Self {
        Self { structure, ..self }
    }

    /// The bytes that it starts with, if not zeros.
    pub fn initial(&self) -> Option<&[u8]> {
        self.initial.as_deref()
    }

    /// The name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The type of each element.
    pub fn element_type(&self) -> ElementType {
        self.element_type
    }

    /// The size of each dimension.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// Whether the first contents are restored before each call.
    pub fn resets(&self) -> bool {
        self.reset
    }

    /// The element type and shape.
    pub fn tensor_type(&self) -> TensorType {
        TensorType::with_shape(self.element_type, &self.shape)
            .with_structure(self.structure.clone())
    }

    /// The size in bytes, unless it overflows, which no buffer of a built graph does.
    pub fn byte_length(&self) -> Option<u64> {
        let mut dims = self.shape.iter();
        let count = dims.try_fold(1_usize, |count, &dim| count.checked_mul(dim))?;
        Some(self.element_type.byte_length(count)? as u64)
    }
}
