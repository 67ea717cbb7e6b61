//! IREE's executables for Vulkan, whose SPIR-V goes to the driver as it is.
//!
//! `tests/fuzz` compiles the two parsers on their own, so they use nothing else of the crate.

mod container;
mod spirv;

use crate::encode::warm_up;
use crate::gpu::{Gpu, advise};
use crate::kernel::{Access, Interface, Kernel, Language, Parameter};
use crate::memory::WORD;
use container::{Binding, Pipeline};
use halmark_hal::{Error, ErrorKind, ExecutableSource, Result};
use spirv::Shader;
use std::sync::Arc;
use wgpu::Features;

const TARGET_ADVICE: &str =
    "compile without --iree-vulkan-target, whose default runs on any Vulkan device";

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
        source: pipeline.source,
        language: Language::SpirV,
        handles: Vec::new(),
        parameters: (pipeline.bindings.iter().enumerate())
            .map(|(index, binding)| parameter(index, binding))
            .collect(),
        constant_count: pipeline.constant_count,
        workgroup_size: shader.workgroup_size,
        workgroup_bytes: shader.workgroup_bytes,
    };
    let sizes = (gpu.adapter.subgroup_min_size, gpu.adapter.subgroup_max_size);
    check_subgroups(name, pipeline.subgroup_size, &shader, sizes)
        .and_then(|()| check_capabilities(name, &shader.capabilities, gpu.features))
        .and_then(|()| interface.check_limits(gpu))
        .map_err(|error| advise(&error, TARGET_ADVICE))?;
    let module = gpu.guard(ErrorKind::InvalidExecutable, || {
        pass_through(gpu, name, &shader)
    })?;
    warm_up(gpu, Kernel::new(gpu, interface, &module, name, &[])?)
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
    // SAFETY: Only a device from `open_trusting` loads SPIR-V, and its caller vouches that the code
    // is valid. What depends on the device, its capabilities and limits, has been checked.
    unsafe { gpu.device.create_shader_module_passthrough(descriptor) }
}

/// wgpu cannot pin a subgroup size, so every size that the driver may choose has to do.
fn check_subgroups(
    name: &str,
    required: Option<u32>,
    shader: &Shader,
    (min, max): (u32, u32),
) -> Result<()> {
    let need = match required {
        Some(size) if (min, max) != (size, size) => format!("a subgroup size of exactly {size}"),
        None if shader.uses_subgroups && (min != max || !shader.suits_subgroups_of(min)) => {
            "the subgroup size of the GPU that it was compiled for".into()
        }
        _ => return Ok(()),
    };
    let actual = if min == max {
        min.to_string()
    } else {
        format!("{min} to {max}, at the driver's choice")
    };
    let message = format!("{name} needs {need}, but this device's is {actual}");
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

fn parameter(index: usize, binding: &Binding) -> Parameter {
    Parameter {
        label: format!("binding {index}"),
        group: binding.set,
        binding: binding.number,
        // Inputs and outputs share buffers, which wgpu allows only if all are writable.
        access: if binding.is_uniform {
            Access::Uniform
        } else {
            Access::ReadWrite
        },
        min_size: WORD,
        may_be_empty: true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn message(outcome: Result<()>) -> String {
        outcome.unwrap_err().to_string()
    }

    #[test]
    fn other_back_ends_refuse_spirv() {
        for backend in [wgpu::Backend::Metal, wgpu::Backend::Dx12] {
            assert!(message(check_backend(backend)).contains("wrong results"));
        }
    }

    #[test]
    fn every_subgroup_size_that_the_driver_may_choose_must_do() {
        let mut shader = Shader::default();
        check_subgroups("k", None, &shader, (8, 32)).unwrap();
        (shader.uses_subgroups, shader.workgroup_size) = (true, [32, 1, 1]);
        let check = |required, sizes| check_subgroups("k", required, &shader, sizes);
        check(Some(32), (32, 32)).unwrap();
        check(None, (32, 32)).unwrap();
        assert!(message(check(Some(32), (32, 64))).contains("exactly 32"));
        for sizes in [(8, 8), (32, 64), (64, 64)] {
            assert!(message(check(None, sizes)).contains("compiled for"));
        }
    }

    #[test]
    fn capabilities_need_their_features() {
        check_capabilities("k", &[0, 1, 11], Features::SHADER_INT64).unwrap();
        assert!(message(check_capabilities("k", &[1, 11], Features::empty())).contains("Int64"));
        assert!(message(check_capabilities("k", &[9999], Features::all())).contains("9999"));
    }

    #[test]
    fn a_list_of_kernels_past_the_limit_is_refused_before_any_is_read() {
        let count: u32 = 65537;
        let size = 24 + 4 * count;
        let header = [u32::from_le_bytes(*b"VKE1"), 0, size];
        let mut data = header.map(u32::to_le_bytes).concat();
        data.resize(64, 0);
        // The root's offset, its vtable, the root, and the length of its first field.
        data.extend(
            [12, 0x0008_0006, 4, 8, 4, count]
                .map(u32::to_le_bytes)
                .concat(),
        );
        data.resize(64 + size as usize, 0);
        assert!(message(container::read(&data).map(drop)).contains("over 65536 kernels"));
    }

    #[test]
    fn a_header_is_not_believed() {
        let mut data = [0; 72];
        data[..4].copy_from_slice(b"VKE1");
        data[8..16].fill(0xFF);
        for length in [0, 63, 64, 72] {
            assert!(message(container::read(&data[..length]).map(drop)).contains("damaged"));
        }
    }
}
