//! Buffers on the GPU, and those that carry bytes to and from it.

use crate::gpu::{Gpu, check_limit, limit};
use crate::token::Token;
use halmark_hal::{Buffer, Error, ErrorKind, Result};
use wgpu::BufferUsages;

/// wgpu moves and binds memory only in whole words of this many bytes.
pub(crate) const WORD: u64 = 4;

/// The storage of a [`Buffer`], rounded up to whole words.
pub(crate) struct Memory {
    pub(crate) buffer: wgpu::Buffer,
    pub(crate) token: Token,
}

impl Memory {
    pub(crate) fn new(gpu: &Gpu, size: u64) -> Result<Self> {
        Ok(Self {
            buffer: on_device(gpu, size)?,
            token: gpu.registry.issue(),
        })
    }

    pub(crate) fn of<'a>(gpu: &Gpu, buffer: &'a Buffer) -> Result<&'a Self> {
        let memory: &Self = buffer.storage()?;
        gpu.registry.check_own(memory.token.issuer(), "a buffer")?;
        Ok(memory)
    }
}

/// Zeros that can be bound and copied in every way.
pub(crate) fn on_device(gpu: &Gpu, size: u64) -> Result<wgpu::Buffer> {
    let bindable = BufferUsages::STORAGE | BufferUsages::UNIFORM;
    let copyable = BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
    create(gpu, size, bindable | copyable)
}

/// A target for copies that the host can inspect.
pub(crate) fn for_reading(gpu: &Gpu, size: u64) -> Result<wgpu::Buffer> {
    create(gpu, size, BufferUsages::MAP_READ | BufferUsages::COPY_DST)
}

/// A source for copies that holds `bytes`.
pub(crate) fn staged(gpu: &Gpu, bytes: &[u8]) -> Result<wgpu::Buffer> {
    let usage = BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC;
    let buffer = create(gpu, bytes.len() as u64, usage)?;
    let written = gpu.guard(ErrorKind::Failed, || {
        let view = buffer.get_mapped_range_mut(..);
        let written = view.map(|mut view| view.slice(..bytes.len()).copy_from_slice(bytes));
        buffer.unmap();
        written
    })?;
    let failed = |error| {
        Error::new(
            ErrorKind::Failed,
            format!("cannot write to the GPU: {error}"),
        )
    };
    written.map(|()| buffer).map_err(failed)
}

pub(crate) fn create(gpu: &Gpu, size: u64, usage: BufferUsages) -> Result<wgpu::Buffer> {
    let rounded = size.max(1).checked_next_multiple_of(WORD).unwrap_or(size);
    check_limit(rounded, limit!(gpu, max_buffer_size), || {
        format!("a buffer needs {size} bytes")
    })?;
    gpu.guard(ErrorKind::Failed, || {
        gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: rounded,
            usage,
            mapped_at_creation: usage.contains(BufferUsages::MAP_WRITE),
        })
    })
}
