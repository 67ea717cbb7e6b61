//! Buffers, and the memory behind them.

use super::failed;
use super::gpu::Gpu;
use crate::lock;
use ash::vk::{self, BufferUsageFlags as Usage};
use gpu_allocator::vulkan::{
    Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc,
};
use gpu_allocator::{AllocationError, MemoryLocation};
use halmark_hal::{Error, Result};
use std::sync::{Arc, Mutex};

/// A driver may allow only a few thousand allocations, so buffers share them.
pub(super) struct Heap {
    allocator: Mutex<Option<Allocator>>,
    gpu: Arc<Gpu>,
}

pub(crate) struct Memory {
    pub(super) buffer: vk::Buffer,
    pub(super) allocation: Allocation,
    pub(super) is_for_host: bool,
    pub(super) heap: Arc<Heap>,
}

impl Heap {
    pub(super) fn new(gpu: &Arc<Gpu>) -> Result<Arc<Self>> {
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: gpu.instance().clone(),
            device: gpu.device.clone(),
            physical_device: gpu.physical,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: Default::default(),
        });
        Ok(Arc::new(Self {
            allocator: Mutex::new(Some(allocator.map_err(refused)?)),
            gpu: Arc::clone(gpu),
        }))
    }

    pub(super) fn allocate(
        self: &Arc<Self>,
        size: u64,
        location: MemoryLocation,
    ) -> Result<Memory> {
        let (device, making) = (&self.gpu.device, failed("make a buffer"));
        let usage = Usage::STORAGE_BUFFER
            | Usage::UNIFORM_BUFFER
            | Usage::INDIRECT_BUFFER
            | Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST;
        // SAFETY: The buffer is bound once, to memory that meets its requirements.
        unsafe {
            let mut memory = Memory {
                buffer: device
                    .create_buffer(
                        &vk::BufferCreateInfo::default().size(size).usage(usage),
                        None,
                    )
                    .map_err(&making)?,
                allocation: Allocation::default(),
                is_for_host: location != MemoryLocation::GpuOnly,
                heap: Arc::clone(self),
            };
            let request = AllocationCreateDesc {
                name: "",
                requirements: device.get_buffer_memory_requirements(memory.buffer),
                location,
                linear: true,
                allocation_scheme: AllocationScheme::GpuAllocatorManaged,
            };
            let allocation = lock(&self.allocator)
                .as_mut()
                .expect("it is taken only in `drop`")
                .allocate(&request);
            memory.allocation = allocation.map_err(refused)?;
            device
                .bind_buffer_memory(
                    memory.buffer,
                    memory.allocation.memory(),
                    memory.allocation.offset(),
                )
                .map_err(&making)?;
            Ok(memory)
        }
    }
}

fn refused(error: AllocationError) -> Error {
    match error {
        AllocationError::OutOfMemory => {
            failed("make a buffer")(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)
        }
        _ => crate::unsupported(format!("cannot make a buffer: {error}")),
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if let (Some(device), Some(allocator)) = (
            self.heap.gpu.for_destroying(),
            &mut *lock(&self.heap.allocator),
        ) {
            // SAFETY: A batch keeps all that it uses until it has ended.
            unsafe { device.destroy_buffer(self.buffer, None) };
            // It fails only for what it did not allocate.
            let _ = allocator.free(std::mem::take(&mut self.allocation));
        }
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        if self.gpu.for_destroying().is_none() {
            std::mem::forget(lock(&self.allocator).take());
        }
    }
}
