//! One run of a kernel.

use crate::{Access, BufferId, KernelId};
use halmark_tensor::Structure;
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
    pub(crate) structures: Vec<(BufferId, Structure)>,
    immediates: Vec<u32>,
    indirect: Option<(BufferId, u64)>,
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
            structures: Vec::new(),
            immediates: Vec::new(),
            indirect: None,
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

    /// Says what the kernel writes into `buffer`. An output has the structure of its last writer.
    #[must_use]
    pub fn with_structure(mut self, buffer: BufferId, structure: Structure) -> Self {
        self.structures.push((buffer, structure));
        self
    }

    /// Sets the words of the kernel's immediate data.
    #[must_use]
    pub fn with_immediates(self, immediates: Vec<u32>) -> Self {
        Self { immediates, ..self }
    }

    /// Takes the workgroup counts from three `u32` that are `offset` bytes into `buffer` when the
    /// launch starts, and not from those that were given.
    #[must_use]
    pub fn with_indirect(self, buffer: BufferId, offset: u64) -> Self {
        Self {
            indirect: Some((buffer, offset)),
            ..self
        }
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

    /// Each buffer that it uses, that of its workgroup counts included, and how.
    pub fn buffers(&self) -> impl Iterator<Item = (BufferId, Access)> {
        let bound = self
            .arguments
            .iter()
            .filter_map(|argument| match *argument {
                Argument::Buffer(buffer, access) => Some((buffer, access)),
                Argument::Constant(_) => None,
            });
        self.indirect
            .map(|it| (it.0, Access::Read))
            .into_iter()
            .chain(bound)
    }

    /// The words of the immediate data.
    pub fn immediates(&self) -> &[u32] {
        &self.immediates
    }

    /// The buffer and the offset of the workgroup counts, if it has them from one.
    pub fn indirect(&self) -> Option<(BufferId, u64)> {
        self.indirect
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
