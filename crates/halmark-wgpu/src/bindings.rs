//! The bind groups of dispatches, checked once and then remembered.

use crate::encode::Op;
use crate::gpu::{Gpu, limit};
use crate::kernel::{Access, Groups, Interface, Kernel, Parameter};
use crate::memory::{self, Memory, WORD};
use crate::textures::{Level, Textures};
use crate::transfer::{Place, copy_words};
use halmark_hal::{Binding, Buffer, BufferRange, Error, ErrorKind, Result};
use std::collections::HashMap;
use std::num::NonZeroU64;
use std::sync::Arc;

/// The cache holds at most twice this many dispatches, and always this many of the latest.
const GENERATION: usize = 8192;

/// The id of a kernel or a buffer, an offset and a length.
type KeyPart = (u64, u64, u64);
type Generation = HashMap<Box<[KeyPart]>, Bound>;

#[derive(Default)]
pub(crate) struct BindingCache {
    recent: Generation,
    older: Generation,
    /// Kept between lookups, so that a hit allocates nothing.
    key: Vec<KeyPart>,
    pub(crate) textures: Textures,
}

struct Bound {
    groups: Groups,
    snapshots: Vec<Snapshot>,
}

/// A copy that stands in for a read-only binding of a buffer that is also bound as writable.
struct Snapshot {
    source: wgpu::Buffer,
    offset: u64,
    copy: wgpu::Buffer,
}

impl BindingCache {
    /// The groups for a dispatch. Whatever must run before it is added to `ops`.
    pub(crate) fn bind(
        &mut self,
        gpu: &Gpu,
        ops: &mut Vec<Op>,
        kernel: &Kernel,
        bindings: &[Binding],
        table: &[Option<BufferRange>],
    ) -> Result<Groups> {
        let ranges = bindings.iter().map(|binding| binding.resolve(table));
        self.key.clear();
        self.key.push((kernel.token.id(), 0, 0));
        for (buffer, offset, length) in ranges.clone() {
            (self.key).push((Memory::of(gpu, buffer)?.token.id(), offset, length));
        }
        let levels = self.attach(gpu, ops, kernel, bindings, table, true)?;
        (self.key).extend(
            levels
                .iter()
                .map(|it| (kernel.token.id(), it.texture_id, it.index.into())),
        );
        if let Some(bound) = self.recent.get(&*self.key) {
            return Ok(bound.begin(ops));
        }
        let bound = match self.older.remove(&*self.key) {
            Some(bound) => bound,
            None => Bound::new(gpu, kernel, &ranges.collect::<Vec<_>>(), &levels)?,
        };
        if self.recent.len() >= GENERATION {
            self.older = std::mem::take(&mut self.recent);
        }
        let groups = bound.begin(ops);
        self.recent.insert(self.key.as_slice().into(), bound);
        Ok(groups)
    }

    /// The first level of each texture of a dispatch. If `is_run`, the textures that it writes are
    /// marked as newer than their buffers.
    pub(crate) fn attach(
        &mut self,
        gpu: &Gpu,
        ops: &mut Vec<Op>,
        kernel: &Kernel,
        bindings: &[Binding],
        table: &[Option<BufferRange>],
        is_run: bool,
    ) -> Result<Vec<Arc<Level>>> {
        let mut ranges = bindings
            .iter()
            .skip(kernel.interface.parameters.len())
            .map(|it| it.resolve(table));
        let first_level = |view: &crate::handle::View| {
            let buffers = Vec::from_iter(
                ranges
                    .by_ref()
                    .take(view.descriptor.mip_level_count as usize),
            );
            let level = self.textures.find(gpu, ops, view, &buffers)?;
            if is_run && view.is_written {
                self.textures.run_ahead(Memory::of(gpu, buffers[0].0)?);
            }
            Ok(level)
        };
        kernel.interface.views().map(first_level).collect()
    }

    /// Lets go of buffers and kernels that only their bind groups keep alive.
    pub(crate) fn forget_dropped(&mut self, gpu: &Gpu) {
        let dropped = gpu.registry.take_dropped();
        if !dropped.is_empty() {
            self.textures.levels.retain(|id, _| !dropped.contains(id));
            for generation in [&mut self.recent, &mut self.older] {
                generation.retain(|key, _| !key.iter().any(|(id, ..)| dropped.contains(id)));
            }
        }
    }

    #[cfg(test)]
    pub(crate) fn len(&self) -> usize {
        self.recent.len() + self.older.len()
    }
}

impl Bound {
    fn new(
        gpu: &Gpu,
        kernel: &Kernel,
        ranges: &[(&Buffer, u64, u64)],
        levels: &[Arc<Level>],
    ) -> Result<Self> {
        let pairs = || kernel.interface.parameters.iter().zip(ranges);
        let is_written = |buffer: &Buffer| {
            pairs().any(|(parameter, (other, _, length))| {
                parameter.access == Access::ReadWrite && *length > 0 && other.id() == buffer.id()
            })
        };
        let mut snapshots = Vec::new();
        let mut places = Vec::new();
        for (parameter, &(buffer, offset, length)) in pairs() {
            if length == 0 && parameter.may_be_empty {
                places.push((memory::on_device(gpu, parameter.min_size)?, 0, None));
                continue;
            }
            check_range(gpu, &kernel.interface, parameter, (buffer, offset, length))?;
            let source = Memory::of(gpu, buffer)?.buffer.clone();
            if parameter.access != Access::ReadWrite && is_written(buffer) {
                let copy = memory::on_device(gpu, length)?;
                places.push((copy.clone(), 0, None));
                snapshots.push(Snapshot {
                    source,
                    offset,
                    copy,
                });
            } else {
                places.push((
                    source,
                    offset,
                    NonZeroU64::new(length.next_multiple_of(WORD)),
                ));
            }
        }
        let bindings: Vec<_> = (places.iter())
            .map(|&(ref buffer, offset, size)| wgpu::BufferBinding {
                buffer,
                offset,
                size,
            })
            .collect();
        let groups = kernel.bind(
            gpu,
            &bindings,
            &Vec::from_iter(levels.iter().map(|it| (&it.texture, it.index))),
        )?;
        Ok(Self { groups, snapshots })
    }

    fn begin(&self, ops: &mut Vec<Op>) -> Groups {
        for Snapshot {
            source,
            offset,
            copy,
        } in &self.snapshots
        {
            copy_words(ops, Place(source, *offset), Place(copy, 0), copy.size());
        }
        self.groups.clone()
    }
}

fn check_range(
    gpu: &Gpu,
    interface: &Interface,
    parameter: &Parameter,
    (buffer, offset, length): (&Buffer, u64, u64),
) -> Result<()> {
    let (name, label) = (&interface.name, &parameter.label);
    let rounded = length.next_multiple_of(WORD);
    if rounded < parameter.min_size {
        let message = format!(
            "{name} needs at least {} bytes for {label}, but was given {length}",
            parameter.min_size
        );
        return Err(Error::new(ErrorKind::InvalidUse, message));
    }
    interface.check_binding_size(gpu, parameter, rounded)?;

    let (limit, alignment) = match parameter.access {
        Access::Uniform => limit!(gpu, min_uniform_buffer_offset_alignment),
        _ => limit!(gpu, min_storage_buffer_offset_alignment),
    };
    if !offset.is_multiple_of(alignment) {
        return Err(Error::new(
            ErrorKind::LimitExceeded,
            format!(
                "{name} binds {label} at offset {offset}, but this device's {limit} is {alignment}"
            ),
        ));
    }

    let reaches_neighbour = rounded > length && offset + length < buffer.size();
    let is_writable = parameter.access == Access::ReadWrite;
    if reaches_neighbour && is_writable && !interface.knows_its_sizes {
        let message = format!(
            "{name} could write past the {length} bytes of {label}; bind a multiple of {WORD} \
             bytes, or a range that ends with its buffer"
        );
        return Err(Error::new(ErrorKind::InvalidUse, message));
    }
    Ok(())
}
