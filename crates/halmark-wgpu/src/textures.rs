//! The real textures behind the buffers that kernels bind as textures.
//!
//! To a caller, each mip level is a buffer of packed texels, so all that works on buffers works on
//! textures. The texture is always up to date. Its buffer catches up only when that is used, so
//! repeated calls copy nothing.

use crate::encode::Op;
use crate::gpu::Gpu;
use crate::handle::View;
use crate::memory::Memory;
use halmark_hal::{Buffer, Error, ErrorKind, Result};
use std::collections::HashMap;
use std::sync::Arc;
use wgpu::{Extent3d, TexelCopyBufferInfo, TexelCopyBufferLayout, TexelCopyTextureInfo};

#[derive(Default)]
pub(crate) struct Textures {
    /// By the id of the buffer's memory, with whether a kernel has written the texture since.
    pub(crate) levels: HashMap<u64, (Arc<Level>, bool)>,
    made: u64,
}

/// One mip level of a texture, and the buffer that stands for it.
pub(crate) struct Level {
    pub(crate) texture: wgpu::Texture,
    pub(crate) texture_id: u64,
    pub(crate) index: u32,
    buffer: wgpu::Buffer,
    /// Depths cannot be copied into a texture, so they are drawn, with a view for each layer.
    drawing: Option<(
        wgpu::RenderPipeline,
        wgpu::BindGroup,
        Vec<wgpu::TextureView>,
    )>,
}

impl Textures {
    /// Brings a buffer up to date, before it is read or written as one.
    pub(crate) fn before_use(&mut self, ops: &mut Vec<Op>, memory: &Memory) {
        if let Some((level, is_ahead @ true)) = self.levels.get_mut(&memory.token.id()) {
            ops.push(Op::Download(level.clone()));
            *is_ahead = false;
        }
    }

    pub(crate) fn after_write(&self, ops: &mut Vec<Op>, memory: &Memory) {
        ops.extend(
            self.levels
                .get(&memory.token.id())
                .map(|it| Op::Upload(it.0.clone())),
        );
    }

    /// The first level of a texture in which `buffers` are consecutive levels, as `view` needs.
    pub(crate) fn find(
        &mut self,
        gpu: &Gpu,
        ops: &mut Vec<Op>,
        view: &View,
        buffers: &[(&Buffer, u64, u64)],
    ) -> Result<Arc<Level>> {
        let memories: Vec<_> = buffers
            .iter()
            .map(|it| Memory::of(gpu, it.0))
            .collect::<Result<_>>()?;
        let wanted = &view.descriptor;
        let known = Vec::from_iter(
            memories
                .iter()
                .map(|it| self.levels.get(&it.token.id()).map(|it| &it.0)),
        );
        if let Some(Some(first)) = known.first()
            && (
                first.texture.format(),
                first.texture.dimension(),
                first.size(),
            ) == (wanted.format, wanted.dimension, wanted.size)
            && (first.index..).zip(&known).all(|(index, it)| {
                it.is_some_and(|it| (it.texture_id, it.index) == (first.texture_id, index))
            })
        {
            return Ok(Arc::clone(first));
        }
        let texture = gpu.guard(ErrorKind::LimitExceeded, || {
            gpu.device.create_texture(wanted)
        })?;
        self.made += 1;
        for (index, (memory, &(_, offset, length))) in (0..).zip(memories.iter().zip(buffers)) {
            let mut level = Level {
                texture: texture.clone(),
                texture_id: self.made,
                index,
                buffer: memory.buffer.clone(),
                drawing: None,
            };
            let size = level.size();
            let bytes =
                level.row_bytes() * u64::from(size.height) * u64::from(size.depth_or_array_layers);
            if (offset, length) != (0, bytes) {
                let message = format!(
                    "mip level {index} of a texture needs a whole buffer of {bytes} bytes, but got {length} at offset {offset}"
                );
                return Err(Error::new(ErrorKind::InvalidUse, message));
            }
            if wanted.format.has_depth_aspect() {
                level.drawing = Some(gpu.guard(ErrorKind::Failed, || level.prepare_drawing(gpu))?);
            }
            self.before_use(ops, memory);
            self.levels.insert(memory.token.id(), (level.into(), false));
            self.after_write(ops, memory);
        }
        Ok(self.levels[&memories[0].token.id()].0.clone())
    }

    /// Notes that a kernel writes the texture of `memory`, so that the buffer is out of date.
    pub(crate) fn run_ahead(&mut self, memory: &Memory) {
        self.levels
            .entry(memory.token.id())
            .and_modify(|it| it.1 = true);
    }
}

impl Level {
    fn size(&self) -> Extent3d {
        self.texture
            .size()
            .mip_level_size(self.index, self.texture.dimension())
    }

    fn row_bytes(&self) -> u64 {
        u64::from(self.size().width)
            * u64::from(self.texture.format().block_copy_size(None).unwrap_or(0))
    }

    /// wgpu copies several rows at once only if they are aligned.
    fn copies(
        &self,
    ) -> impl Iterator<Item = (TexelCopyBufferInfo<'_>, TexelCopyTextureInfo<'_>, Extent3d)> {
        let (size, row_bytes) = (self.size(), self.row_bytes());
        let is_aligned = row_bytes.is_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT.into());
        let (count, piece) = match is_aligned {
            true => (1, size),
            false => (
                size.height * size.depth_or_array_layers,
                Extent3d {
                    width: size.width,
                    ..Default::default()
                },
            ),
        };
        (0..count).map(move |row| {
            let layout = TexelCopyBufferLayout {
                offset: u64::from(row) * row_bytes,
                bytes_per_row: is_aligned.then_some(row_bytes as u32),
                rows_per_image: is_aligned.then_some(size.height),
            };
            let texels = TexelCopyTextureInfo {
                mip_level: self.index,
                origin: wgpu::Origin3d {
                    x: 0,
                    y: row % size.height,
                    z: row / size.height,
                },
                ..self.texture.as_image_copy()
            };
            (
                TexelCopyBufferInfo {
                    buffer: &self.buffer,
                    layout,
                },
                texels,
                piece,
            )
        })
    }

    pub(crate) fn download(&self, encoder: &mut wgpu::CommandEncoder) {
        self.copies().for_each(|(buffer, texels, size)| {
            encoder.copy_texture_to_buffer(texels, buffer, size)
        });
    }

    pub(crate) fn upload(&self, encoder: &mut wgpu::CommandEncoder) {
        let Some((pipeline, depths, layers)) = &self.drawing else {
            return self.copies().for_each(|(buffer, texels, size)| {
                encoder.copy_buffer_to_texture(buffer, texels, size)
            });
        };
        for (layer, view) in (0..).zip(layers) {
            let depth_ops = Some(wgpu::Operations::default());
            let target = wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops,
                stencil_ops: None,
            };
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                depth_stencil_attachment: Some(target),
                ..Default::default()
            });
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, depths, &[]);
            pass.draw(3 * layer..3 * layer + 3, 0..1);
        }
    }

    fn prepare_drawing(
        &self,
        gpu: &Gpu,
    ) -> (
        wgpu::RenderPipeline,
        wgpu::BindGroup,
        Vec<wgpu::TextureView>,
    ) {
        let (device, size) = (&gpu.device, self.size());
        let module = &device.create_shader_module(wgpu::include_wgsl!("depth.wgsl"));
        let constants = &[("WIDTH", size.width.into()), ("HEIGHT", size.height.into())];
        let options = || wgpu::PipelineCompilationOptions {
            constants,
            ..Default::default()
        };
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: options(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: options(),
                targets: &[],
            }),
            depth_stencil: Some(wgpu::DepthStencilState {
                format: self.texture.format(),
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Always),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            primitive: Default::default(),
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let depths = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry {
                binding: 0,
                resource: self.buffer.as_entire_binding(),
            }],
        });
        let view = |layer| {
            self.texture.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(wgpu::TextureViewDimension::D2),
                base_mip_level: self.index,
                mip_level_count: Some(1),
                base_array_layer: layer,
                array_layer_count: Some(1),
                ..Default::default()
            })
        };
        (
            pipeline,
            depths,
            (0..size.depth_or_array_layers).map(view).collect(),
        )
    }
}
