//! Pushing a program's data out of a GPU's caches, by a kernel that reads other data.

use crate::encode::{Grid, Launch, Op};
use crate::gpu::Gpu;
use crate::{memory, wgsl};
use halmark_hal::Result;

/// wgpu does not tell the size of a cache. This is twice the 128 MiB of the largest graphics cards.
const SWEPT_BYTES: u64 = 256 << 20;
const BYTES_PER_WORKGROUP: u64 = 256 * 32;

/// A kernel is used because a driver's own clears and copies may pass the caches by.
const SWEEP: &str = "
@group(0) @binding(0) var<storage, read_write> words: array<u32>;

// Caches are filled in sectors of as little as 32 bytes.
@compute @workgroup_size(256)
fn sweep(@builtin(global_invocation_id) id: vec3u) {
    // Never true, but the compiler cannot know, and so keeps the read.
    if words[id.x * 8u] != 0u {
        words[0] = id.x;
    }
}";

/// The launch that evicts, which keeps its buffer alive.
pub(crate) fn sweep(gpu: &Gpu) -> Result<Op> {
    let bytes = SWEPT_BYTES
        .min(gpu.limits.max_storage_buffer_binding_size)
        .min(gpu.limits.max_buffer_size);
    let workgroups = bytes / BYTES_PER_WORKGROUP;
    let kernel = wgsl::built_in(gpu, SWEEP)?;
    let buffer = memory::on_device(gpu, workgroups * BYTES_PER_WORKGROUP)?;
    let groups = kernel.bind_whole(gpu, &[buffer])?;
    let grid = Grid::Counts([workgroups as u32, 1, 1]);
    Ok(Op::Launch(Launch::new(&kernel, &groups, &[], grid)))
}
