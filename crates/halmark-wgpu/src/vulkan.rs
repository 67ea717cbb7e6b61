//! IREE's SPIR-V on wgpu, for callers that mix it with WGSL and for drivers older than Vulkan 1.3.

use crate::encode::warm_up;
use crate::gpu::{Gpu, advise};
use crate::kernel::{Access, Interface, Kernel, Parameter};
use crate::memory::WORD;
use halmark_hal::{Error, ErrorKind, ExecutableSource, Result};
use halmark_native::{SpirvBinding, SpirvKernel};
use std::sync::Arc;
use wgpu::Features;

const TARGET_ADVICE: &str =
    "compile without --iree-vulkan-target, whose default runs on any Vulkan device";

pub(crate) fn load(gpu: &Gpu, source: &ExecutableSource<'_>) -> Result<Vec<Arc<Kernel>>> {
    SpirvKernel::read(source.data, source.constants)?
        .map(|kernel| compile(gpu, &kernel?))
        .collect()
}

#[allow(unsafe_code, reason = "SPIR-V reaches the driver unvalidated")]
fn compile(gpu: &Gpu, kernel: &SpirvKernel) -> Result<Arc<Kernel>> {
    let name = &kernel.function.name;
    let interface = Interface {
        name: name.clone(),
        source: kernel.function.source.clone(),
        knows_its_sizes: true,
        handles: Vec::new(),
        parameters: kernel.bindings.iter().enumerate().map(parameter).collect(),
        constant_count: kernel.function.constant_count,
        workgroup_size: kernel.function.workgroup_size.unwrap_or_default(),
        workgroup_bytes: kernel.workgroup_bytes,
    };
    let sizes = (gpu.adapter.subgroup_min_size, gpu.adapter.subgroup_max_size);
    check_subgroups(name, kernel.subgroup_sizes.as_deref(), sizes)
        .and_then(|()| check_capabilities(name, &kernel.capabilities, gpu.features))
        .and_then(|()| interface.check_limits(gpu))
        .map_err(|error| advise(&error, TARGET_ADVICE))?;
    let entry_points = [wgpu::PassthroughShaderEntryPoint {
        name: name.into(),
        workgroup_size: interface.workgroup_size.into(),
    }];
    let descriptor = wgpu::ShaderModuleDescriptorPassthrough {
        label: Some(name),
        entry_points: entry_points.as_slice().into(),
        spirv: Some(kernel.words.as_slice().into()),
        ..Default::default()
    };
    // SAFETY: Only a device from `open_trusting` loads SPIR-V, and its caller vouches that the code
    // is valid. What depends on the device, its capabilities and limits, has been checked.
    let pass_through = || unsafe { gpu.device.create_shader_module_passthrough(descriptor) };
    let module = gpu.guard(ErrorKind::InvalidExecutable, pass_through)?;
    warm_up(gpu, Kernel::new(gpu, interface, &module, name, &[])?)
}

/// wgpu cannot pin a subgroup size, so the driver must have no choice.
fn check_subgroups(name: &str, suits: Option<&[u32]>, (min, max): (u32, u32)) -> Result<()> {
    if suits.is_none_or(|it| min == max && it.contains(&min)) {
        return Ok(());
    }
    let message = format!(
        "{name} needs the subgroup size of the GPU that it was compiled for, but this device's is \
         from {min} to {max}"
    );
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
            _ => ("another", Features::empty()),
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

fn parameter((index, binding): (usize, &SpirvBinding)) -> Parameter {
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
    fn every_subgroup_size_that_the_driver_may_choose_must_do() {
        check_subgroups("k", None, (8, 32)).unwrap();
        check_subgroups("k", Some(&[32]), (32, 32)).unwrap();
        for sizes in [(8, 8), (32, 64), (64, 64)] {
            assert!(message(check_subgroups("k", Some(&[32]), sizes)).contains("compiled for"));
        }
    }

    #[test]
    fn capabilities_need_their_features() {
        check_capabilities("k", &[0, 1, 11], Features::SHADER_INT64).unwrap();
        assert!(message(check_capabilities("k", &[1, 11], Features::empty())).contains("Int64"));
        assert!(message(check_capabilities("k", &[9999], Features::all())).contains("9999"));
    }
}
