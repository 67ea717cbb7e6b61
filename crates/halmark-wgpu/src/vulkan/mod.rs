//! IREE's executables for Vulkan, whose SPIR-V goes to the driver as it is.

mod container;
mod spirv;

use crate::gpu::{Gpu, advise};
use crate::kernel::{Interface, Kernel, Language};
use container::Pipeline;
use halmark_hal::{Error, ErrorKind, ExecutableSource, Result};
use spirv::Shader;
use std::fmt::Display;
use std::sync::Arc;
use wgpu::Features;

const TARGET_ADVICE: &str =
    "compile without --iree-vulkan-target, whose default runs on any Vulkan device";

pub(crate) const WORKGROUP_COUNT_ADVICE: &str = "use smaller tensors";

pub(crate) fn binding_size_advice(limit: u64) -> String {
    format!("compile with --iree-stream-resource-max-allocation-size={limit}")
}

pub(crate) fn alignment_advice(alignment: u64) -> String {
    format!("compile with --iree-stream-resource-min-offset-alignment={alignment}")
}

pub(crate) fn load(gpu: &Gpu, source: &ExecutableSource<'_>) -> Result<Vec<Arc<Kernel>>> {
    check_backend(gpu.adapter.backend)?;
    container::read(source.data)?
        .map(|pipeline| compile(gpu, pipeline?, source.constants))
        .collect()
}

fn check_backend(backend: wgpu::Backend) -> Result<()> {
    if backend == wgpu::Backend::Vulkan {
        return Ok(());
    }
    Err(Error::new(
        ErrorKind::Unsupported,
        format!(
            "kernels for Vulkan cannot run on {backend}, because wgpu's translation of their \
             SPIR-V gives wrong results; use a vulkan device, or compile for the CPU"
        ),
    ))
}

fn compile(gpu: &Gpu, pipeline: Pipeline<'_>, constants: &[u32]) -> Result<Arc<Kernel>> {
    let name = pipeline.entry_point;
    let shader = Shader::read(pipeline.code, name, constants)?;
    let interface = Interface {
        name: name.to_owned(),
        language: Language::SpirV,
        parameters: pipeline.parameters,
        constant_count: pipeline.constant_count,
        workgroup_size: shader.workgroup_size,
        workgroup_bytes: shader.workgroup_bytes,
    };
    let sizes = (gpu.adapter.subgroup_min_size, gpu.adapter.subgroup_max_size);
    check_subgroups(name, pipeline.subgroup_size, shader.lanes, sizes)
        .and_then(|()| check_capabilities(name, &shader.capabilities, gpu.features))
        .and_then(|()| interface.check_limits(gpu))
        .map_err(|error| advise(&error, TARGET_ADVICE))?;
    let module = gpu.guard(ErrorKind::InvalidExecutable, || {
        pass_through(gpu, name, &shader)
    })?;
    Kernel::new(gpu, interface, &module, name, &[])
}

#[allow(unsafe_code, reason = "SPIR-V reaches the driver unvalidated")]
fn pass_through(gpu: &Gpu, name: &str, shader: &Shader) -> wgpu::ShaderModule {
    let entry_points = [wgpu::PassthroughShaderEntryPoint {
        name: name.into(),
        workgroup_size: shader.workgroup_size.into(),
    }];
    let descriptor = wgpu::ShaderModuleDescriptorPassthrough {
        label: Some(name),
        entry_points: entry_points.as_slice().into(),
        spirv: Some(shader.words.as_slice().into()),
        ..Default::default()
    };
    // SAFETY: `Device::load_executable` requires code that its caller trusts to be valid. What
    // depends on the device, its capabilities and limits, has been checked.
    unsafe { gpu.device.create_shader_module_passthrough(descriptor) }
}

/// wgpu cannot pin a subgroup size, so every size that the driver may choose has to do.
fn check_subgroups(
    name: &str,
    required: Option<u32>,
    lanes: u32,
    (min, max): (u32, u32),
) -> Result<()> {
    let need = match required {
        Some(size) if (min, max) != (size, size) => format!("exactly {size}"),
        _ if lanes > min.max(1) => format!("at least {lanes}"),
        _ => return Ok(()),
    };
    let actual = if min == max {
        min.to_string()
    } else {
        format!("{min} to {max}, at the driver's choice")
    };
    let message = format!("{name} needs a subgroup size of {need}, but this device's is {actual}");
    Err(Error::new(ErrorKind::Unsupported, message))
}

fn check_capabilities(name: &str, capabilities: &[u32], features: Features) -> Result<()> {
    let sixteen_bit = Features::SHADER_F16 | Features::SHADER_I16;
    for &capability in capabilities {
        // Any one of the features makes wgpu enable the capability.
        let (label, enablers) = match capability {
            // Matrix and Shader.
            0 | 1 => continue,
            9 => ("Float16", Features::SHADER_F16),
            10 => ("Float64", Features::SHADER_F64),
            11 => ("Int64", Features::SHADER_INT64),
            12 => ("Int64Atomics", Features::SHADER_INT64_ATOMIC_ALL_OPS),
            22 => ("Int16", Features::SHADER_I16),
            // wgpu enables it unasked and does not tell. It shares an extension with Float16.
            39 => ("Int8", Features::SHADER_F16),
            61..=68 => ("GroupNonUniform", Features::SUBGROUP),
            4433 | 4434 => ("StorageBuffer16BitAccess", sixteen_bit),
            6033 => ("AtomicFloat32AddEXT", Features::SHADER_FLOAT32_ATOMIC),
            4441 | 4442 => ("VariablePointers", Features::empty()),
            4448 | 4449 => ("StorageBuffer8BitAccess", Features::empty()),
            5345 => ("VulkanMemoryModel", Features::empty()),
            5347 => ("PhysicalStorageBufferAddresses", Features::empty()),
            6016..=6019 => ("DotProduct", Features::empty()),
            6022 => ("CooperativeMatrixKHR", Features::empty()),
            _ => ("unknown", Features::empty()),
        };
        if !features.intersects(enablers) {
            let message = format!(
                "{name} needs SPIR-V capability {capability} ({label}), which wgpu does not offer \
                 on this device"
            );
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
    }
    Ok(())
}

fn damaged(reason: impl Display) -> Error {
    let message = format!("a Vulkan executable is damaged: {reason}; compile the module again");
    Error::new(ErrorKind::InvalidExecutable, message)
}
