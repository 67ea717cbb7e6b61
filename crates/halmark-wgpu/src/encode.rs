//! Steps that wgpu can take as they are. Its own command buffers can be submitted only once.

use crate::gpu::Gpu;
use crate::kernel::{Groups, Kernel};
use crate::memory;
use crate::textures::Level;
use halmark_hal::{CommandBuffer, ErrorKind, Result};
use std::sync::Arc;

/// Offsets and lengths are in bytes and are whole words. wgpu orders steps that share a buffer.
pub(crate) enum Op {
    Clear {
        target: (wgpu::Buffer, u64),
        length: u64,
    },
    /// The buffers differ.
    Copy {
        source: (wgpu::Buffer, u64),
        target: (wgpu::Buffer, u64),
        length: u64,
    },
    Launch(Launch),
    /// From a buffer to the texture behind it.
    Upload(Arc<Level>),
    Download(Arc<Level>),
}

pub(crate) struct Launch {
    kernel: Arc<Kernel>,
    groups: Groups,
    constants: Vec<u8>,
    grid: Grid,
    /// The dispatch that this is, if it is to be timed.
    pub(crate) origin: Option<Origin>,
}

pub(crate) enum Grid {
    Counts([u32; 3]),
    Indirect(wgpu::Buffer),
}

/// A command buffer and an index into it.
pub(crate) type Origin = (CommandBuffer, usize);

/// Where timestamps go: a pair for each timed launch, from the index `next` on.
pub(crate) struct Queries<'a> {
    pub(crate) set: &'a wgpu::QuerySet,
    pub(crate) next: u32,
    /// Whether launches without an origin are timed too.
    pub(crate) every_launch: bool,
}

impl Op {
    pub(crate) fn origin(&self) -> Option<&Origin> {
        match self {
            Self::Launch(launch) => launch.origin.as_ref(),
            _ => None,
        }
    }
}

impl Launch {
    pub(crate) fn new(
        kernel: &Arc<Kernel>,
        groups: &Groups,
        constants: &[u32],
        grid: Grid,
    ) -> Self {
        Self {
            kernel: Arc::clone(kernel),
            groups: Arc::clone(groups),
            constants: constants.iter().flat_map(|it| it.to_ne_bytes()).collect(),
            grid,
            origin: None,
        }
    }

    /// wgpu drops a pipeline or bind group that is set already.
    fn encode(&self, pass: &mut wgpu::ComputePass<'_>) {
        pass.set_pipeline(&self.kernel.pipeline);
        for (number, group) in &*self.groups {
            pass.set_bind_group(*number, group, &[]);
        }
        if !self.constants.is_empty() {
            pass.set_immediates(0, &self.constants);
        }
        match &self.grid {
            Grid::Counts([x, y, z]) => pass.dispatch_workgroups(*x, *y, *z),
            Grid::Indirect(counts) => pass.dispatch_workgroups_indirect(counts, 0),
        }
    }
}

/// Some drivers generate code only at the first dispatch, even one that runs nothing.
pub(crate) fn warm_up(gpu: &Gpu, kernel: Arc<Kernel>) -> Result<Arc<Kernel>> {
    let buffers = (kernel.interface.parameters.iter())
        .map(|parameter| memory::on_device(gpu, parameter.min_size))
        .collect::<Result<Vec<_>>>()?;
    let groups = kernel.bind_whole(gpu, &buffers)?;
    let constants = vec![0; kernel.interface.constant_count];
    let launch = Launch::new(&kernel, &groups, &constants, Grid::Counts([0; 3]));
    gpu.wait(&submit(gpu, &[Op::Launch(launch)], None)?)?;
    Ok(kernel)
}

pub(crate) fn submit(
    gpu: &Gpu,
    ops: &[Op],
    queries: Option<Queries<'_>>,
) -> Result<wgpu::SubmissionIndex> {
    gpu.submit(encode(gpu, ops, queries)?)
}

pub(crate) fn encode(
    gpu: &Gpu,
    ops: &[Op],
    queries: Option<Queries<'_>>,
) -> Result<wgpu::CommandBuffer> {
    record(gpu, |encoder| encode_ops(encoder, ops, queries))
}

pub(crate) fn record(
    gpu: &Gpu,
    commands: impl FnOnce(&mut wgpu::CommandEncoder),
) -> Result<wgpu::CommandBuffer> {
    gpu.count_host_time(|| {
        gpu.guard(ErrorKind::Failed, || {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            commands(&mut encoder);
            encoder.finish()
        })
    })
}

fn encode_ops(encoder: &mut wgpu::CommandEncoder, ops: &[Op], mut queries: Option<Queries<'_>>) {
    // Consecutive untimed launches share a pass, which ends when it is dropped.
    let mut shared: Option<wgpu::ComputePass<'static>> = None;
    for op in ops {
        match (op, &mut queries) {
            (Op::Clear { target, length }, _) => {
                shared = None;
                encoder.clear_buffer(&target.0, target.1, Some(*length));
            }
            (
                Op::Copy {
                    source,
                    target,
                    length,
                },
                _,
            ) => {
                shared = None;
                encoder.copy_buffer_to_buffer(&source.0, source.1, &target.0, target.1, *length);
            }
            (Op::Upload(level), _) => {
                shared = None;
                level.upload(encoder);
            }
            (Op::Download(level), _) => {
                shared = None;
                level.download(encoder);
            }
            // Only the ends of a pass can take timestamps on every back end.
            (Op::Launch(launch), Some(queries))
                if queries.every_launch || launch.origin.is_some() =>
            {
                shared = None;
                launch.encode(
                    &mut encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
                        label: None,
                        timestamp_writes: Some(wgpu::ComputePassTimestampWrites {
                            query_set: queries.set,
                            beginning_of_pass_write_index: Some(queries.next),
                            end_of_pass_write_index: Some(queries.next + 1),
                        }),
                    }),
                );
                queries.next += 2;
            }
            (Op::Launch(launch), _) => launch.encode(shared.get_or_insert_with(|| {
                let pass = encoder.begin_compute_pass(&Default::default());
                pass.forget_lifetime()
            })),
        }
    }
}
