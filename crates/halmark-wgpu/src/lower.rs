//! From the commands of a submission to steps that wgpu can take.

use crate::bindings::BindingCache;
use crate::encode::{Grid, Launch, Op, Origin};
use crate::gpu::Gpu;
use crate::kernel::{Access, Kernel};
use crate::memory::{self, Memory, WORD};
use crate::token::Registry;
use crate::transfer::{Place, Transfers, copy_words};
use halmark_hal::{Binding, BufferRange, Command, CommandBuffer, Dispatch};
use halmark_hal::{Error, ErrorKind, Result, Workgroups};
use std::sync::Arc;
use wgpu::BufferUsages;

const COUNTS_BYTES: u64 = 12;

/// What is done once for a command buffer.
pub(crate) struct Prepared {
    registry: Arc<Registry>,
    /// The bytes of each update, in order.
    updates: Vec<wgpu::Buffer>,
}

/// Steps that have not gone to the queue yet.
#[derive(Default)]
pub(crate) struct Steps {
    pub(crate) ops: Vec<Op>,
    pub(crate) audits: Vec<Audit>,
}

/// The counts that an indirect dispatch had. wgpu skips it in silence if they are too high.
pub(crate) struct Audit {
    kernel: Arc<Kernel>,
    counts: wgpu::Buffer,
}

impl Audit {
    pub(crate) fn check(&self, gpu: &Gpu) -> Result<()> {
        let counts = gpu.inspect(&self.counts, COUNTS_BYTES, |bytes| {
            std::array::from_fn(|axis| u32::from_le_bytes(bytes.as_chunks().0[axis]))
        })?;
        if counts.contains(&0) {
            return Ok(());
        }
        self.kernel.interface.check_workgroups(gpu, counts)
    }
}

#[derive(Default)]
pub(crate) struct Lowering {
    pub(crate) bindings: BindingCache,
    pub(crate) transfers: Transfers,
}

impl Lowering {
    /// What must run before the first submission is added to `ops`.
    pub(crate) fn prepare(
        &mut self,
        gpu: &Gpu,
        ops: &mut Vec<Op>,
        commands: &[Command],
    ) -> Result<Prepared> {
        for command in commands {
            if let Command::Dispatch(dispatch) = command
                && dispatch
                    .bindings()
                    .iter()
                    .all(|it| matches!(it, Binding::Direct(_)))
                && let Ok(kernel) = Kernel::of(gpu, dispatch)
            {
                (self.bindings).attach(gpu, ops, kernel, dispatch.bindings(), &[], false)?;
            }
        }
        if commands.iter().any(needs_scratch) {
            self.transfers.warm_up(gpu)?;
        }
        let updates = commands.iter().filter_map(|command| match command {
            Command::Update { source, .. } => Some(memory::staged(gpu, source)),
            _ => None,
        });
        Ok(Prepared {
            registry: Arc::clone(&gpu.registry),
            updates: updates.collect::<Result<_>>()?,
        })
    }

    /// Adds all of `commands` to `steps`, or on an error none.
    pub(crate) fn lower(
        &mut self,
        gpu: &Gpu,
        steps: &mut Steps,
        commands: &CommandBuffer,
        table: &[Option<BufferRange>],
        is_timed: bool,
    ) -> Result<()> {
        let (op_count, audit_count) = (steps.ops.len(), steps.audits.len());
        self.bindings.forget_dropped(gpu);
        let outcome = self.lower_each(gpu, steps, commands, table, is_timed);
        if outcome.is_err() {
            // Keep the copies to and from textures, whose state already assumes that they run.
            let added = steps.ops.split_off(op_count).into_iter();
            (steps.ops).extend(added.filter(|it| matches!(it, Op::Upload(_) | Op::Download(_))));
            steps.audits.truncate(audit_count);
        }
        outcome
    }

    fn lower_each(
        &mut self,
        gpu: &Gpu,
        steps: &mut Steps,
        commands: &CommandBuffer,
        table: &[Option<BufferRange>],
        is_timed: bool,
    ) -> Result<()> {
        let prepared: &Prepared = commands.prepared()?;
        (gpu.registry).check_own(&prepared.registry, "a command buffer")?;
        let mut update_count = 0;
        for (index, command) in commands.commands().iter().enumerate() {
            let ops = &mut steps.ops;
            let textures = &mut self.bindings.textures;
            let used = match textures.levels.is_empty() {
                true => Vec::new(),
                false => used_as_buffers(gpu, command, table)?,
            };
            used.iter().for_each(|it| textures.before_use(ops, it.0));
            match command {
                Command::Barrier => {}
                Command::Fill {
                    target, pattern, ..
                } => {
                    let (target, length) = locate(gpu, target, table)?;
                    self.transfers.fill(gpu, ops, target, length, pattern)?;
                }
                Command::Update { target, .. } => {
                    let source = Place(&prepared.updates[update_count], 0);
                    update_count += 1;
                    let (target, length) = locate(gpu, target, table)?;
                    self.transfers.copy(gpu, ops, source, target, length)?;
                }
                Command::Copy { source, target, .. } => {
                    let (source, _) = locate(gpu, source, table)?;
                    let (target, length) = locate(gpu, target, table)?;
                    self.transfers.copy(gpu, ops, source, target, length)?;
                }
                Command::Dispatch(dispatch) => {
                    let origin = is_timed.then(|| (commands.clone(), index));
                    self.dispatch(gpu, steps, dispatch, table, origin)?;
                }
                _ => {
                    let message = format!("a GPU device cannot run {command:?}");
                    return Err(Error::new(ErrorKind::Unsupported, message));
                }
            }
            for (memory, _) in used.into_iter().filter(|it| it.1) {
                self.bindings.textures.after_write(&mut steps.ops, memory);
            }
        }
        Ok(())
    }

    fn dispatch(
        &mut self,
        gpu: &Gpu,
        Steps { ops, audits }: &mut Steps,
        dispatch: &Dispatch,
        table: &[Option<BufferRange>],
        origin: Option<Origin>,
    ) -> Result<()> {
        let kernel = Kernel::of(gpu, dispatch)?;
        let grid = match dispatch.workgroups() {
            Workgroups::Count(counts) if counts.contains(&0) => return Ok(()),
            Workgroups::Count(counts) => {
                kernel.interface.check_workgroups(gpu, *counts)?;
                Grid::Counts(*counts)
            }
            // From a copy, so that the counts may lie anywhere, even in a buffer that is written.
            Workgroups::Indirect(binding) => {
                let usage =
                    BufferUsages::INDIRECT | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
                let copy = memory::create(gpu, COUNTS_BYTES, usage)?;
                let (source, _) = locate(gpu, binding, table)?;
                (self.transfers).copy(gpu, ops, source, Place(&copy, 0), COUNTS_BYTES)?;
                let counts = memory::for_reading(gpu, COUNTS_BYTES)?;
                copy_words(ops, Place(&copy, 0), Place(&counts, 0), COUNTS_BYTES);
                let kernel = Arc::clone(kernel);
                audits.push(Audit { kernel, counts });
                Grid::Indirect(copy)
            }
        };
        let groups = (self.bindings).bind(gpu, ops, kernel, dispatch.bindings(), table)?;
        let mut launch = Launch::new(kernel, &groups, dispatch.constants(), grid);
        launch.origin = origin;
        ops.push(Op::Launch(launch));
        Ok(())
    }
}

/// The memory that a command uses other than as a texture, and whether it may write each.
fn used_as_buffers<'a>(
    gpu: &Gpu,
    command: &'a Command,
    table: &'a [Option<BufferRange>],
) -> Result<Vec<(&'a Memory, bool)>> {
    let used = match command {
        Command::Fill { target, .. } | Command::Update { target, .. } => vec![(target, true)],
        Command::Copy { source, target, .. } => vec![(source, false), (target, true)],
        Command::Dispatch(dispatch) => {
            let parameters = Kernel::of(gpu, dispatch)?.interface.parameters.iter();
            let mut used = Vec::from_iter(
                dispatch
                    .bindings()
                    .iter()
                    .zip(parameters.map(|it| it.access == Access::ReadWrite)),
            );
            if let Workgroups::Indirect(counts) = dispatch.workgroups() {
                used.push((counts, false));
            }
            used
        }
        _ => Vec::new(),
    };
    (used
        .into_iter()
        .map(|(it, is_written)| Ok((Memory::of(gpu, it.resolve(table).0)?, is_written))))
    .collect()
}

fn locate<'a>(
    gpu: &Gpu,
    binding: &'a Binding,
    table: &'a [Option<BufferRange>],
) -> Result<(Place<'a>, u64)> {
    let (buffer, offset, length) = binding.resolve(table);
    Ok((Place(&Memory::of(gpu, buffer)?.buffer, offset), length))
}

/// Whether a command is past what wgpu does itself, as far as its recording tells.
fn needs_scratch(command: &Command) -> bool {
    let is_ragged = |binding: &Binding| {
        let offset = match binding {
            Binding::Direct(range) => range.offset(),
            Binding::Slot { offset, .. } => *offset,
        };
        !(offset | binding.length().unwrap_or(0)).is_multiple_of(WORD)
    };
    match command {
        Command::Fill {
            target, pattern, ..
        } => is_ragged(target) || pattern.iter().any(|byte| *byte != 0),
        Command::Update { target, .. } => is_ragged(target),
        Command::Copy { source, target, .. } => {
            let shares_buffer = match (source, target) {
                (Binding::Direct(a), Binding::Direct(b)) => a.buffer().id() == b.buffer().id(),
                (Binding::Slot { slot: a, .. }, Binding::Slot { slot: b, .. }) => a == b,
                _ => false,
            };
            shares_buffer || is_ragged(source) || is_ragged(target)
        }
        _ => false,
    }
}
