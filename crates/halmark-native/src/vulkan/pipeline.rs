//! A kernel as a pipeline, and what it may be given.

use super::gpu::{Gpu, Subgroups};
use super::stream::VulkanStream;
use super::{failed, features};
use crate::stream::{Launch, advise, check_limit};
use crate::{SpirvBinding, SpirvKernel, unsupported};
use ash::vk;
use halmark_hal::{DeviceInfo, Error, ErrorKind, Result};
use std::ffi::CString;
use std::sync::Arc;

const TARGET_ADVICE: &str =
    "compile with this GPU's --iree-vulkan-target, or with none, which suits any Vulkan device";

pub(crate) struct Pipeline {
    pub(super) handle: vk::Pipeline,
    pub(super) layout: vk::PipelineLayout,
    pub(super) sets: Vec<vk::DescriptorSetLayout>,
    pub(super) bindings: Vec<SpirvBinding>,
    pub(super) gpu: Arc<Gpu>,
}

impl Pipeline {
    pub(super) fn new(gpu: &Arc<Gpu>, info: &DeviceInfo, kernel: &SpirvKernel) -> Result<Self> {
        let name = &kernel.function.name;
        let subgroup_size = check_needs(gpu, info, kernel)
            .and_then(|()| subgroup_size(name, kernel.subgroup_sizes.as_deref(), &gpu.subgroups))
            .map_err(|error| advise(&error, TARGET_ADVICE))?;
        let (device, doing) = (&gpu.device, format!("compile {name}"));
        let compiling = failed(&doing);
        let mut pipeline = Self {
            handle: vk::Pipeline::null(),
            layout: vk::PipelineLayout::null(),
            sets: Vec::new(),
            bindings: kernel.bindings.clone(),
            gpu: Arc::clone(gpu),
        };
        // SAFETY: Whoever opened the device vouches for the code and its layout. What depends on
        // the device has been checked.
        unsafe {
            for set in 0..set_count(kernel) {
                let bindings =
                    Vec::from_iter(kernel.bindings.iter().filter(|it| it.set == set).map(|it| {
                        let binding = vk::DescriptorSetLayoutBinding::default().binding(it.number);
                        binding
                            .descriptor_type(descriptor_type(it))
                            .descriptor_count(1)
                            .stage_flags(vk::ShaderStageFlags::COMPUTE)
                    }));
                let create = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
                pipeline.sets.push(
                    device
                        .create_descriptor_set_layout(&create, None)
                        .map_err(&compiling)?,
                );
            }
            let size = kernel.function.constant_count as u32 * 4;
            let constants = Vec::from_iter((size > 0).then(|| {
                vk::PushConstantRange::default()
                    .stage_flags(vk::ShaderStageFlags::COMPUTE)
                    .size(size)
            }));
            let create = vk::PipelineLayoutCreateInfo::default()
                .set_layouts(&pipeline.sets)
                .push_constant_ranges(&constants);
            pipeline.layout = device
                .create_pipeline_layout(&create, None)
                .map_err(&compiling)?;

            let module = device
                .create_shader_module(
                    &vk::ShaderModuleCreateInfo::default().code(&kernel.words),
                    None,
                )
                .map_err(&compiling)?;
            let entry_point = CString::new(&**name).expect("a name has no NUL");
            let mut stage = vk::PipelineShaderStageCreateInfo::default()
                .stage(vk::ShaderStageFlags::COMPUTE)
                .module(module)
                .name(&entry_point);
            let mut pinned = subgroup_size.map(|it| {
                vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default()
                    .required_subgroup_size(it)
            });
            if let Some(pinned) = &mut pinned {
                stage = stage.push_next(pinned);
            }
            let create = [vk::ComputePipelineCreateInfo::default()
                .stage(stage)
                .layout(pipeline.layout)];
            let made = device.create_compute_pipelines(vk::PipelineCache::null(), &create, None);
            device.destroy_shader_module(module, None);
            pipeline.handle = made.map_err(|it| compiling(it.1))?[0];
        }
        Ok(pipeline)
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        let Some(device) = self.gpu.for_destroying() else {
            return;
        };
        // SAFETY: A batch keeps all that it uses until it has ended. A null handle is ignored.
        unsafe {
            device.destroy_pipeline(self.handle, None);
            device.destroy_pipeline_layout(self.layout, None);
            self.sets
                .iter()
                .for_each(|it| device.destroy_descriptor_set_layout(*it, None));
        }
    }
}

pub(super) fn descriptor_type(binding: &SpirvBinding) -> vk::DescriptorType {
    match binding.is_uniform {
        true => vk::DescriptorType::UNIFORM_BUFFER,
        false => vk::DescriptorType::STORAGE_BUFFER,
    }
}

fn set_count(kernel: &SpirvKernel) -> u32 {
    kernel.bindings.last().map_or(0, |it| it.set + 1)
}

fn check_needs(gpu: &Gpu, info: &DeviceInfo, kernel: &SpirvKernel) -> Result<()> {
    let name = &kernel.function.name;
    for &number in &kernel.capabilities {
        if let Some(lack) = features::lack(number, &gpu.capabilities, gpu.subgroups.operations) {
            return Err(unsupported(format!(
                "{name} needs SPIR-V capability {number} ({lack}), which this device lacks"
            )));
        }
    }
    let [x, y, z] = kernel
        .function
        .workgroup_size
        .unwrap_or_default()
        .map(u64::from);
    let needs = [
        (
            x,
            "invocations along x in a workgroup",
            "max_compute_workgroup_size_x",
        ),
        (
            y,
            "invocations along y in a workgroup",
            "max_compute_workgroup_size_y",
        ),
        (
            z,
            "invocations along z in a workgroup",
            "max_compute_workgroup_size_z",
        ),
        (
            (x * y).saturating_mul(z),
            "invocations in a workgroup",
            "max_compute_invocations_per_workgroup",
        ),
        (
            kernel.workgroup_bytes,
            "bytes of workgroup memory",
            "max_compute_workgroup_storage_size",
        ),
        (
            kernel.bindings.len() as u64,
            "buffers",
            "max_storage_buffers_per_shader_stage",
        ),
        (
            set_count(kernel).into(),
            "descriptor sets",
            "max_bind_groups",
        ),
        (
            kernel.function.constant_count as u64 * 4,
            "bytes of push constants",
            "max_immediate_size",
        ),
    ];
    (needs.into_iter()).try_for_each(|(value, what, limit)| {
        check_limit(info, limit, value, || {
            format!("{name} needs {value} {what}")
        })
    })
}

/// The size to pin, of those that the kernel `suits`. The driver's usual one comes first.
fn subgroup_size(name: &str, suits: Option<&[u32]>, device: &Subgroups) -> Result<Option<u32>> {
    let Some(suits) = suits else {
        return Ok(None);
    };
    let sizes = device
        .sizes
        .clone()
        .unwrap_or(device.usual_size..=device.usual_size);
    let possible = suits.iter().copied().filter(|it| sizes.contains(it));
    let Some(size) = possible.min_by_key(|it| *it != device.usual_size) else {
        let need = match suits {
            [only] => format!("subgroups of {only}"),
            _ => "the subgroup size of the GPU that it was compiled for".into(),
        };
        let actual = match sizes.into_inner() {
            (least, most) if least < most => format!("{least} to {most}"),
            (only, _) => only.to_string(),
        };
        return Err(unsupported(format!(
            "{name} needs {need}, but this device's have {actual} invocations"
        )));
    };
    Ok(device.sizes.is_some().then_some(size))
}

pub(super) fn check_bindings(info: &DeviceInfo, launch: &Launch<VulkanStream>) -> Result<()> {
    let (name, pipeline) = (&launch.kernel.name, &launch.kernel.code);
    for (index, (binding, place)) in pipeline.bindings.iter().zip(&launch.bindings).enumerate() {
        let limits = &pipeline.gpu.limits;
        let (limit, most, alignment) = match binding.is_uniform {
            true => (
                "max_uniform_buffer_binding_size",
                limits.max_uniform_buffer_range,
                limits.min_uniform_buffer_offset_alignment,
            ),
            false => (
                "max_storage_buffer_binding_size",
                limits.max_storage_buffer_range,
                limits.min_storage_buffer_offset_alignment,
            ),
        };
        if place.length > most.into() {
            let need = || format!("{name} binds {} bytes to binding {index}", place.length);
            // By default a kernel binds all of the buffer in which a call's temporaries are packed.
            let advice = "unless one tensor is that large, compile with --iree-scheduling-optimize-bindings=false";
            check_limit(info, limit, place.length, need).map_err(|error| advise(&error, advice))?;
        }
        if place.length > 0 && !place.offset.is_multiple_of(alignment) {
            let message = format!(
                "{name} binds binding {index} at offset {}, but this device needs a multiple of \
                 {alignment}; compile with --iree-stream-resource-min-offset-alignment={alignment}",
                place.offset
            );
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subgroup_size_is_pinned_where_the_driver_has_a_choice() {
        let size = |suits, sizes| {
            let operations = vk::SubgroupFeatureFlags::empty();
            subgroup_size(
                "k",
                suits,
                &Subgroups {
                    operations,
                    usual_size: 64,
                    sizes,
                },
            )
            .map_err(|it| it.to_string())
        };
        assert_eq!(size(None, Some(32..=64)), Ok(None));
        assert_eq!(size(Some(&[32]), Some(32..=64)), Ok(Some(32)));
        assert_eq!(size(Some(&[32, 64]), Some(32..=64)), Ok(Some(64)));
        assert_eq!(size(Some(&[64]), None), Ok(None));
        assert_eq!(
            size(Some(&[32]), None).unwrap_err(),
            "k needs subgroups of 32, but this device's have 64 invocations"
        );
    }
}
