//! A compiled entry point and what it must be given, whichever language it came from.

use crate::gpu::{Gpu, advise, check_limit, limit};
use crate::handle::{Handle, Kind, View};
use crate::token::Token;
use halmark_hal::{Dispatch, ErrorKind, Executable, FunctionInfo, Result, SourceLocation};
use std::num::NonZeroU64;
use std::sync::{Arc, OnceLock};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Uniform,
    Read,
    ReadWrite,
}

/// A buffer that a kernel takes.
#[derive(Debug)]
pub(crate) struct Parameter {
    /// What errors call it.
    pub(crate) label: String,
    pub(crate) group: u32,
    pub(crate) binding: u32,
    pub(crate) access: Access,
    pub(crate) min_size: u64,
    /// Whether it is an array of any length.
    pub(crate) may_be_empty: bool,
}

/// What a kernel needs of its device and of its callers.
#[derive(Debug)]
pub(crate) struct Interface {
    pub(crate) name: String,
    pub(crate) source: Option<SourceLocation>,
    /// Whether the code has its arrays' sizes built in, as IREE's kernels do. WGSL takes them from
    /// the bindings.
    pub(crate) knows_its_sizes: bool,
    /// In the order of a dispatch's bindings, which go on with the levels of the textures.
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) handles: Vec<Handle>,
    pub(crate) constant_count: usize,
    pub(crate) workgroup_size: [u32; 3],
    pub(crate) workgroup_bytes: u64,
}

pub(crate) struct Kernel {
    pub(crate) interface: Interface,
    pub(crate) pipeline: wgpu::ComputePipeline,
    /// By group number. A shader need not use every group.
    layouts: Vec<Option<wgpu::BindGroupLayout>>,
    pub(crate) token: Token,
    device_failure: Arc<OnceLock<halmark_hal::Error>>,
}

impl Drop for Kernel {
    fn drop(&mut self) {
        // A driver may wait for a runaway dispatch before it destroys any pipeline.
        if self.device_failure.get().is_some() {
            std::mem::forget(self.pipeline.clone());
        }
    }
}

/// Bind groups with their numbers.
pub(crate) type Groups = Arc<[(u32, wgpu::BindGroup)]>;

/// The code of an [`Executable`].
struct Kernels(Vec<Arc<Kernel>>);

impl Interface {
    pub(crate) fn views(&self) -> impl Iterator<Item = &View> {
        self.handles.iter().filter_map(Handle::view)
    }

    /// wgpu checks none of this for SPIR-V, and for WGSL does not name the limit.
    pub(crate) fn check_limits(&self, gpu: &Gpu) -> Result<()> {
        let [x, y, z] = self.workgroup_size.map(u64::from);
        let parameters = || self.parameters.iter();
        let uniforms = parameters()
            .filter(|it| it.access == Access::Uniform)
            .count() as u64;
        let count = |part: usize| {
            let handles = self.handles.iter().map(|it| [it.group, it.binding]);
            let slots = parameters().map(|it| [it.group, it.binding]).chain(handles);
            slots.map(|it| u64::from(it[part]) + 1).max().unwrap_or(0)
        };
        let check = |value: u64, limit, what: &str| {
            check_limit(value, limit, || {
                format!("{} needs {value} {what}", self.name)
            })
        };
        let sizes = [
            (x, limit!(gpu, max_compute_workgroup_size_x), "x"),
            (y, limit!(gpu, max_compute_workgroup_size_y), "y"),
            (z, limit!(gpu, max_compute_workgroup_size_z), "z"),
        ];
        for (size, limit, axis) in sizes {
            check(
                size,
                limit,
                &format!("invocations along {axis} in a workgroup"),
            )?;
        }
        let limit = limit!(gpu, max_compute_invocations_per_workgroup);
        check(
            (x * y).saturating_mul(z),
            limit,
            "invocations in a workgroup",
        )?;
        let limit = limit!(gpu, max_compute_workgroup_storage_size);
        check(self.workgroup_bytes, limit, "bytes of workgroup memory")?;
        let limit = limit!(gpu, max_storage_buffers_per_shader_stage);
        check(
            parameters().len() as u64 - uniforms,
            limit,
            "storage buffers",
        )?;
        let limit = limit!(gpu, max_uniform_buffers_per_shader_stage);
        check(uniforms, limit, "uniform buffers")?;
        check(count(0), limit!(gpu, max_bind_groups), "groups")?;
        let limit = limit!(gpu, max_bindings_per_bind_group);
        check(count(1), limit, "binding numbers in a group")?;
        let limit = limit!(gpu, max_immediate_size);
        check(
            self.constant_count as u64 * 4,
            limit,
            "bytes of push constants",
        )?;
        parameters().try_for_each(|it| self.check_binding_size(gpu, it, it.min_size))
    }

    pub(crate) fn check_binding_size(
        &self,
        gpu: &Gpu,
        parameter: &Parameter,
        size: u64,
    ) -> Result<()> {
        let limit = match parameter.access {
            Access::Uniform => limit!(gpu, max_uniform_buffer_binding_size),
            _ => limit!(gpu, max_storage_buffer_binding_size),
        };
        let need = || format!("{} binds {size} bytes to {}", self.name, parameter.label);
        check_limit(size, limit, need)
    }

    pub(crate) fn check_workgroups(&self, gpu: &Gpu, counts: [u32; 3]) -> Result<()> {
        let limit = limit!(gpu, max_compute_workgroups_per_dimension);
        for (count, axis) in counts.into_iter().zip(['x', 'y', 'z']) {
            let need = || format!("{} needs {count} workgroups along {axis}", self.name);
            check_limit(count.into(), limit, need)
                .map_err(|error| advise(&error, "use larger workgroups or another dimension"))?;
        }
        Ok(())
    }
}

impl Kernel {
    /// Compiles an entry point whose `interface` is within the device's limits.
    pub(crate) fn new(
        gpu: &Gpu,
        interface: Interface,
        module: &wgpu::ShaderModule,
        entry_point: &str,
        overrides: &[(&str, f64)],
    ) -> Result<Arc<Self>> {
        let (layouts, pipeline) = gpu.guard(ErrorKind::InvalidExecutable, || {
            let layouts = group_layouts(gpu, &interface);
            let layout = (gpu.device).create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label: None,
                bind_group_layouts: &layouts.iter().map(Option::as_ref).collect::<Vec<_>>(),
                immediate_size: interface.constant_count as u32 * 4,
            });
            let descriptor = wgpu::ComputePipelineDescriptor {
                label: Some(&interface.name),
                layout: Some(&layout),
                module,
                entry_point: Some(entry_point),
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants: overrides,
                    ..Default::default()
                },
                cache: None,
            };
            (layouts, gpu.device.create_compute_pipeline(&descriptor))
        })?;
        Ok(Arc::new(Self {
            interface,
            pipeline,
            layouts,
            token: gpu.registry.issue(),
            device_failure: Arc::clone(&gpu.failure),
        }))
    }

    pub(crate) fn of<'a>(gpu: &Gpu, dispatch: &'a Dispatch) -> Result<&'a Arc<Self>> {
        let Kernels(kernels) = dispatch.executable().code()?;
        let kernel = &kernels[dispatch.function_index()];
        (gpu.registry).check_own(kernel.token.issuer(), "an executable")?;
        Ok(kernel)
    }

    /// Binds one range to each parameter, and to each view a texture from the given level on.
    pub(crate) fn bind(
        &self,
        gpu: &Gpu,
        ranges: &[wgpu::BufferBinding<'_>],
        textures: &[(&wgpu::Texture, u32)],
    ) -> Result<Groups> {
        let views = gpu.guard(ErrorKind::InvalidUse, || {
            Vec::from_iter(
                (self.interface.views().zip(textures)).map(|(view, it)| view.of(it.0, it.1)),
            )
        })?;
        let buffers = (self.interface.parameters.iter().zip(ranges)).map(|(it, range)| {
            (
                it.group,
                it.binding,
                wgpu::BindingResource::Buffer(range.clone()),
            )
        });
        let mut views = views.iter();
        let handles = self.interface.handles.iter().filter_map(|it| {
            let resource = match &it.kind {
                Kind::Texture(_) => wgpu::BindingResource::TextureView(views.next()?),
                Kind::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
            };
            Some((it.group, it.binding, resource))
        });
        let resources = Vec::from_iter(buffers.chain(handles));
        let create = |(group, layout): (u32, &Option<wgpu::BindGroupLayout>)| {
            let entries: Vec<_> = (resources.iter().filter(|it| it.0 == group).cloned())
                .map(|(_, binding, resource)| wgpu::BindGroupEntry { binding, resource })
                .collect();
            let descriptor = wgpu::BindGroupDescriptor {
                label: Some(&self.interface.name),
                layout: layout.as_ref()?,
                entries: &entries,
            };
            Some((group, gpu.device.create_bind_group(&descriptor)))
        };
        gpu.guard(ErrorKind::InvalidUse, || {
            (0..).zip(&self.layouts).filter_map(create).collect()
        })
    }

    /// Any textures that it takes are new ones.
    pub(crate) fn bind_whole(&self, gpu: &Gpu, buffers: &[wgpu::Buffer]) -> Result<Groups> {
        let ranges = buffers.iter().map(wgpu::Buffer::as_entire_buffer_binding);
        let textures = gpu.guard(ErrorKind::LimitExceeded, || {
            Vec::from_iter(
                self.interface
                    .views()
                    .map(|it| gpu.device.create_texture(&it.descriptor)),
            )
        })?;
        self.bind(
            gpu,
            &Vec::from_iter(ranges),
            &Vec::from_iter(textures.iter().map(|it| (it, 0))),
        )
    }
}

pub(crate) fn executable(kernels: Vec<Arc<Kernel>>) -> Executable {
    let functions = (kernels.iter().map(|kernel| &kernel.interface))
        .map(|it| {
            let levels: u32 = it.views().map(|it| it.descriptor.mip_level_count).sum();
            let mut info = FunctionInfo::new(
                &it.name,
                it.constant_count,
                it.parameters.len() + levels as usize,
            );
            info.workgroup_size = Some(it.workgroup_size);
            info.source.clone_from(&it.source);
            info
        })
        .collect();
    Executable::new(functions, Box::new(Kernels(kernels)))
}

fn group_layouts(gpu: &Gpu, interface: &Interface) -> Vec<Option<wgpu::BindGroupLayout>> {
    let buffers = interface
        .parameters
        .iter()
        .map(|it| (it.group, it.binding, buffer_type(it)));
    let slots = Vec::from_iter(
        buffers.chain(
            interface
                .handles
                .iter()
                .map(|it| (it.group, it.binding, it.ty)),
        ),
    );
    let group_count = slots.iter().map(|it| it.0 + 1).max().unwrap_or(0);
    let create = |group| {
        let entry = |&(_, binding, ty): &_| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty,
            count: None,
        };
        let entries: Vec<_> = slots.iter().filter(|it| it.0 == group).map(entry).collect();
        let descriptor = wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &entries,
        };
        (!entries.is_empty()).then(|| gpu.device.create_bind_group_layout(&descriptor))
    };
    (0..group_count).map(create).collect()
}

fn buffer_type(parameter: &Parameter) -> wgpu::BindingType {
    wgpu::BindingType::Buffer {
        ty: match parameter.access {
            Access::Uniform => wgpu::BufferBindingType::Uniform,
            Access::Read => wgpu::BufferBindingType::Storage { read_only: true },
            Access::ReadWrite => wgpu::BufferBindingType::Storage { read_only: false },
        },
        has_dynamic_offset: false,
        // With the size known here, wgpu does not check it again at every dispatch.
        min_binding_size: NonZeroU64::new(parameter.min_size),
    }
}
