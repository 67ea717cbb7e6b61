//! One run of a kernel.

use crate::{Access, BufferId, KernelId};
use halmark_tensor::Field;
use std::sync::Arc;

/// What a launch gives to one binding of its kernel.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Argument {
    /// A whole buffer of the graph.
    Buffer(BufferId, Access),
    /// Bytes that never change, such as a uniform.
    Constant(Arc<[u8]>),
}

/// A kernel, its workgroup counts, and an argument for each of its bindings in order.
#[derive(Clone, Debug, PartialEq)]
pub struct Launch {
    kernel: KernelId,
    workgroups: [u32; 3],
    arguments: Vec<Argument>,
    uniforms: Vec<BufferId>,
    pub(crate) fields: Vec<(BufferId, Arc<[Field]>)>,
    flops: Option<u64>,
    bytes: Option<u64>,
}

impl Launch {
    /// A launch with no arguments yet.
    pub fn new(kernel: KernelId, workgroups: [u32; 3]) -> Self {
        Self {
            kernel,
            workgroups,
            arguments: Vec::new(),
            uniforms: Vec::new(),
            fields: Vec::new(),
            flops: None,
            bytes: None,
        }
    }

    /// Gives `buffer` to the next binding.
    #[must_use]
    pub fn bind(mut self, buffer: BufferId, access: Access) -> Self {
        self.arguments.push(Argument::Buffer(buffer, access));
        self
    }

    /// Gives `buffer` to the next binding, which reads settings from it, such as a size.
    #[must_use]
    pub fn bind_uniform(mut self, buffer: BufferId) -> Self {
        self.uniforms.push(buffer);
        self.bind(buffer, Access::Read)
    }

    /// Says what the kernel writes into `buffer`. An output has the fields of its last writer.
    #[must_use]
    pub fn with_fields(mut self, buffer: BufferId, fields: Arc<[Field]>) -> Self {
        self.fields.push((buffer, fields));
        self
    }

    /// Gives constant `bytes` to the next binding.
    #[must_use]
    pub fn bind_constant(mut self, bytes: impl Into<Arc<[u8]>>) -> Self {
        self.arguments.push(Argument::Constant(bytes.into()));
        self
    }

    /// States how many arithmetic operations the launch does.
    #[must_use]
    pub fn with_flops(mut self, flops: u64) -> Self {
        self.flops = Some(flops);
        self
    }

    /// States how many bytes the launch moves.
    #[must_use]
    pub fn with_bytes(mut self, bytes: u64) -> Self {
        self.bytes = Some(bytes);
        self
    }

    /// The kernel.
    pub fn kernel(&self) -> KernelId {
        self.kernel
    }

    /// The counts along x, y and z.
    pub fn workgroups(&self) -> [u32; 3] {
        self.workgroups
    }

    /// The arguments, in the order of the kernel's bindings.
    pub fn arguments(&self) -> &[Argument] {
        &self.arguments
    }

    /// The buffers among the arguments that hold settings and not data.
    pub fn uniforms(&self) -> &[BufferId] {
        &self.uniforms
    }

    /// The arithmetic operations, if stated.
    pub fn flops(&self) -> Option<u64> {
        self.flops
    }

    /// The bytes moved, if stated.
    pub fn bytes(&self) -> Option<u64> {
        self.bytes
    }
}
