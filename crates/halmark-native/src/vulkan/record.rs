//! A batch's operations as a command buffer, and all else that one submission needs.

use super::failed;
use super::gpu::Gpu;
use super::pipeline::{Pipeline, descriptor_type};
use super::stream::VulkanStream;
use crate::stream::{Grid, Launch, Op};
use ash::vk::{self, AccessFlags as Access, PipelineStageFlags as Stage};
use halmark_hal::Result;
use std::sync::Arc;

/// Records batches. It is reused from batch to batch, and grows to fit the largest.
pub(super) struct Recorder {
    gpu: Arc<Gpu>,
    pool: vk::CommandPool,
    pub(super) commands: vk::CommandBuffer,
    pub(super) fence: vk::Fence,
    descriptors: vk::DescriptorPool,
    descriptor_room: u32,
    pub(super) queries: vk::QueryPool,
    query_room: u32,
    pub(super) stamps: u32,
}

impl Recorder {
    pub(super) fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let (device, making) = (&gpu.device, failed("make a command buffer"));
        let mut recorder = Self {
            gpu: Arc::clone(gpu),
            pool: vk::CommandPool::null(),
            commands: vk::CommandBuffer::null(),
            fence: vk::Fence::null(),
            descriptors: vk::DescriptorPool::null(),
            descriptor_room: 0,
            queries: vk::QueryPool::null(),
            query_room: 0,
            stamps: 0,
        };
        // SAFETY: The family is that of the device's queue.
        unsafe {
            let create = vk::CommandPoolCreateInfo::default().queue_family_index(gpu.family);
            recorder.pool = device.create_command_pool(&create, None).map_err(&making)?;
            let one = vk::CommandBufferAllocateInfo::default()
                .command_pool(recorder.pool)
                .command_buffer_count(1);
            recorder.commands = device.allocate_command_buffers(&one).map_err(&making)?[0];
            recorder.fence = device
                .create_fence(&vk::FenceCreateInfo::default(), None)
                .map_err(&making)?;
        }
        Ok(recorder)
    }

    /// Starts anew. Its last batch has ended.
    pub(super) fn begin(&mut self, descriptors: u32, stamps: u32) -> Result<(), vk::Result> {
        let device = &self.gpu.device;
        // SAFETY: Nothing uses these any more, and a null handle is ignored.
        unsafe {
            if descriptors > self.descriptor_room {
                let room = descriptors.next_power_of_two();
                let sizes = [
                    vk::DescriptorType::STORAGE_BUFFER,
                    vk::DescriptorType::UNIFORM_BUFFER,
                ]
                .map(|ty| vk::DescriptorPoolSize {
                    ty,
                    descriptor_count: room,
                });
                let new = device.create_descriptor_pool(
                    &vk::DescriptorPoolCreateInfo::default()
                        .max_sets(room)
                        .pool_sizes(&sizes),
                    None,
                )?;
                device.destroy_descriptor_pool(std::mem::replace(&mut self.descriptors, new), None);
                self.descriptor_room = room;
            } else if descriptors > 0 {
                device.reset_descriptor_pool(self.descriptors, Default::default())?;
            }
            if stamps > self.query_room {
                let create = vk::QueryPoolCreateInfo::default()
                    .query_type(vk::QueryType::TIMESTAMP)
                    .query_count(stamps);
                let new = device.create_query_pool(&create, None)?;
                device.destroy_query_pool(std::mem::replace(&mut self.queries, new), None);
                self.query_room = stamps;
            }
            device.reset_fences(&[self.fence])?;
            device.reset_command_pool(self.pool, Default::default())?;
            let once = vk::CommandBufferBeginInfo::default()
                .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
            device.begin_command_buffer(self.commands, &once)?;
            if stamps > 0 {
                device.cmd_reset_query_pool(self.commands, self.queries, 0, stamps);
            }
        }
        self.stamps = 0;
        Ok(())
    }

    pub(super) fn record(&mut self, ops: &[Op<VulkanStream>]) -> Result<(), vk::Result> {
        let count =
            |each: fn(&Op<VulkanStream>) -> usize| ops.iter().map(each).sum::<usize>() as u32;
        let descriptors = count(|op| match op {
            Op::Launch(it) => it.bindings.len() + it.kernel.code.sets.len(),
            _ => 0,
        });
        self.begin(descriptors, count(|op| matches!(op, Op::Stamp).into()))?;
        let (device, commands) = (&self.gpu.device, self.commands);
        let (work, any) = (
            Stage::COMPUTE_SHADER | Stage::TRANSFER | Stage::DRAW_INDIRECT,
            Access::MEMORY_READ | Access::MEMORY_WRITE,
        );
        // SAFETY: The commands are being recorded. Each place lies within memory that lives until the
        // batch has ended, and meets the rules of its command.
        unsafe {
            let barrier = |stage, access| {
                let memory = [vk::MemoryBarrier::default()
                    .src_access_mask(Access::MEMORY_WRITE)
                    .dst_access_mask(access)];
                device.cmd_pipeline_barrier(
                    commands,
                    work,
                    stage,
                    Default::default(),
                    &memory,
                    &[],
                    &[],
                );
            };
            for op in [&Op::Barrier].into_iter().chain(ops) {
                match op {
                    Op::Barrier => barrier(work, any),
                    Op::Fill(target, pattern) => {
                        let word = u32::from_le_bytes(std::array::from_fn(|it| pattern[it]));
                        device.cmd_fill_buffer(
                            commands,
                            target.memory.buffer,
                            target.offset,
                            target.length,
                            word,
                        );
                    }
                    Op::Copy(source, target) => {
                        let range = vk::BufferCopy {
                            src_offset: source.offset,
                            dst_offset: target.offset,
                            size: target.length,
                        };
                        device.cmd_copy_buffer(
                            commands,
                            source.memory.buffer,
                            target.memory.buffer,
                            &[range],
                        );
                        if target.memory.is_for_host {
                            barrier(Stage::HOST, Access::HOST_READ);
                        }
                    }
                    Op::Launch(launch) => self.launch(launch)?,
                    Op::Stamp => {
                        device.cmd_write_timestamp(
                            commands,
                            Stage::BOTTOM_OF_PIPE,
                            self.queries,
                            self.stamps,
                        );
                        self.stamps += 1;
                    }
                }
            }
            device.end_command_buffer(commands)
        }
    }

    fn launch(&self, launch: &Launch<VulkanStream>) -> Result<(), vk::Result> {
        // Kernels read whole words, and buffers are padded to one. Vulkan cannot bind an empty
        // range.
        let ranges = launch.bindings.iter().map(|it| vk::DescriptorBufferInfo {
            buffer: it.memory.buffer,
            offset: if it.length == 0 { 0 } else { it.offset },
            range: it.length.max(1).next_multiple_of(4),
        });
        self.bind(
            &launch.kernel.code,
            &Vec::from_iter(ranges),
            &launch.constants,
        )?;
        // SAFETY: All that the kernel takes is bound, and whoever opened the device vouches for the counts.
        unsafe {
            match &launch.grid {
                Grid::Counts([x, y, z]) => self.gpu.device.cmd_dispatch(self.commands, *x, *y, *z),
                Grid::At(place) => self.gpu.device.cmd_dispatch_indirect(
                    self.commands,
                    place.memory.buffer,
                    place.offset,
                ),
            }
        }
        Ok(())
    }

    /// Records a dispatch of no workgroups for `pipeline`, with `spare` in all its bindings.
    pub(super) fn record_warm_up(
        &mut self,
        pipeline: &Pipeline,
        constants: usize,
        spare: vk::Buffer,
    ) -> Result<(), vk::Result> {
        self.begin((pipeline.bindings.len() + pipeline.sets.len()) as u32, 0)?;
        let range = vk::DescriptorBufferInfo::default()
            .buffer(spare)
            .range(vk::WHOLE_SIZE);
        self.bind(
            pipeline,
            &vec![range; pipeline.bindings.len()],
            &vec![0; constants],
        )?;
        // SAFETY: It runs nothing.
        unsafe {
            self.gpu.device.cmd_dispatch(self.commands, 0, 0, 0);
            self.gpu.device.end_command_buffer(self.commands)
        }
    }

    fn bind(
        &self,
        pipeline: &Pipeline,
        ranges: &[vk::DescriptorBufferInfo],
        constants: &[u32],
    ) -> Result<(), vk::Result> {
        let (device, commands, point) = (
            &self.gpu.device,
            self.commands,
            vk::PipelineBindPoint::COMPUTE,
        );
        // SAFETY: `begin` made room for the sets, and the ranges and constants are those of the layout.
        unsafe {
            device.cmd_bind_pipeline(commands, point, pipeline.handle);
            if !pipeline.sets.is_empty() {
                let request = vk::DescriptorSetAllocateInfo::default()
                    .descriptor_pool(self.descriptors)
                    .set_layouts(&pipeline.sets);
                let sets = device.allocate_descriptor_sets(&request)?;
                let writes = pipeline
                    .bindings
                    .iter()
                    .zip(ranges.chunks(1))
                    .map(|(it, range)| {
                        let write = vk::WriteDescriptorSet::default()
                            .dst_set(sets[it.set as usize])
                            .dst_binding(it.number);
                        write
                            .descriptor_type(descriptor_type(it))
                            .buffer_info(range)
                    });
                device.update_descriptor_sets(&Vec::from_iter(writes), &[]);
                device.cmd_bind_descriptor_sets(commands, point, pipeline.layout, 0, &sets, &[]);
            }
            if !constants.is_empty() {
                let bytes = Vec::from_iter(constants.iter().flat_map(|it| it.to_ne_bytes()));
                device.cmd_push_constants(
                    commands,
                    pipeline.layout,
                    vk::ShaderStageFlags::COMPUTE,
                    0,
                    &bytes,
                );
            }
        }
        Ok(())
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        let Some(device) = self.gpu.for_destroying() else {
            return;
        };
        // SAFETY: Its last batch has ended, and a null handle is ignored.
        unsafe {
            device.destroy_command_pool(self.pool, None);
            device.destroy_fence(self.fence, None);
            device.destroy_descriptor_pool(self.descriptors, None);
            device.destroy_query_pool(self.queries, None);
        }
    }
}
