//! The Vulkan device for IREE's SPIR-V, which runs it as IREE's own runtime does.

#![allow(unsafe_code, reason = "Vulkan is a C interface")]

mod features;
mod gpu;
mod memory;
mod pipeline;
mod record;
mod stream;

use crate::stream::WORKGROUP_LIMITS;
use crate::{Options, Timing};
use ash::vk;
use halmark_hal::{Device, DeviceInfo, Error, ErrorKind, Result, TimingMethod};

/// The executable format of IREE's kernels for Vulkan.
pub const VULKAN_FORMAT: &str = "vulkan-spirv-fb";

/// Vulkan does not tell the size of a cache. This is twice the 128 MiB of the largest graphics cards.
const EVICTED_BYTES: u64 = 256 << 20;

/// Opens the Vulkan adapter whose UUID is in the lasting name of `adapter`, under the same names.
/// It gives `None` if no such adapter has Vulkan 1.3, which IREE's runtime needs too.
///
/// # Safety
///
/// Every executable that is loaded must hold valid SPIR-V that matches its declared layout, as
/// `iree-compile` writes it. Each dispatch must give its kernel the bindings, constants and
/// workgroup counts that it was compiled for.
pub unsafe fn open_vulkan_trusting(
    adapter: &DeviceInfo,
    options: &Options,
) -> Result<Option<Device>> {
    let name = adapter.lasting_name.as_deref().unwrap_or_default();
    let uuid = name.trim_start_matches("vulkan://GPU-");
    let Some(gpu) = gpu::Gpu::open(uuid, &adapter.description, options)? else {
        return Ok(None);
    };
    let mut info = adapter.clone();
    info.executable_formats = vec![VULKAN_FORMAT.into()];
    info.features = gpu.capabilities.iter().map(|it| it.name.into()).collect();
    info.timing = match options.timing != Timing::HostRoundTrip && gpu.timestamp_bits > 0 {
        true => TimingMethod::DeviceTimestamps,
        false => TimingMethod::HostRoundTrip,
    };
    let limits = &gpu.limits;
    let sizes = ["x", "y", "z"]
        .map(|it| format!("max_compute_workgroup_size_{it}"))
        .into_iter()
        .zip(limits.max_compute_work_group_size);
    let others = WORKGROUP_LIMITS
        .into_iter()
        .zip(limits.max_compute_work_group_count)
        .chain([
            ("max_bind_groups", limits.max_bound_descriptor_sets),
            (
                "max_compute_invocations_per_workgroup",
                limits.max_compute_work_group_invocations,
            ),
            (
                "max_compute_workgroup_storage_size",
                limits.max_compute_shared_memory_size,
            ),
            ("max_immediate_size", limits.max_push_constants_size),
            (
                "max_storage_buffer_binding_size",
                limits.max_storage_buffer_range,
            ),
            (
                "max_storage_buffers_per_shader_stage",
                limits.max_per_stage_descriptor_storage_buffers,
            ),
            (
                "max_uniform_buffer_binding_size",
                limits.max_uniform_buffer_range,
            ),
        ]);
    let named = others
        .map(|(name, value)| (name.into(), value))
        .chain(sizes);
    info.limits = Vec::from_iter(named.map(|(name, value)| (name, value.into())));
    info.limits
        .push(("max_buffer_size".into(), gpu.max_buffer_size));
    if options.robust_buffer_access {
        info.settings
            .push(("robust_buffer_access".into(), "on".into()));
    }
    let stream = stream::VulkanStream::new(gpu, info.clone())?;
    crate::stream::open(stream, info, EVICTED_BYTES, options).map(Some)
}

/// Makes an error of a status. `doing` ends the sentence "cannot …".
fn failed(doing: &str) -> impl Fn(vk::Result) -> Error {
    move |status| match status {
        vk::Result::ERROR_DEVICE_LOST => Error::new(
            ErrorKind::DeviceLost,
            "the GPU was lost; drivers reset it when a kernel faults or runs for seconds, so try \
             --vulkan_robust_buffer_access, or less work in each dispatch",
        ),
        vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | vk::Result::ERROR_OUT_OF_HOST_MEMORY => {
            Error::new(
                ErrorKind::OutOfMemory,
                format!("cannot {doing}: the GPU ran out of memory; use smaller sizes"),
            )
        }
        _ => Error::new(ErrorKind::Failed, format!("cannot {doing}: {status:?}")),
    }
}
