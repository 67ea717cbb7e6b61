//! From a submission's commands to a driver's operations, one for one wherever the driver can.

use super::queue::Turn;
use super::staging::STAGING_BYTES;
use super::{Grid, Kernel, Launch, Op, Place, Stream, WORKGROUP_LIMITS, check_limit};
use crate::Timing;
use halmark_hal::{
    Binding, Buffer, BufferRange, Command, CommandBuffer, Dispatch, Result, Workgroups,
};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// A batch ends at the next barrier after this many operations, so that the device can start early.
/// A gated batch must also fit the driver's queue, which has about a thousand places.
const BATCH_OPS: usize = 256;

impl<S: Stream> Turn<'_, S> {
    pub(super) fn lower(
        &mut self,
        commands: &CommandBuffer,
        table: &[Option<BufferRange>],
    ) -> Result<()> {
        let stream = self.stream;
        let place = |binding: &Binding| locate(stream, binding.resolve(table), false);
        for (index, command) in commands.commands().iter().enumerate() {
            match command {
                Command::Barrier => self.barrier()?,
                Command::Fill {
                    target, pattern, ..
                } => self.fill(&place(target)?, pattern)?,
                Command::Update { source, target, .. } => self.update(&place(target)?, source)?,
                Command::Copy { source, target, .. } => {
                    self.copy(place(source)?, place(target)?)?
                }
                Command::Dispatch(dispatch) => {
                    if let Some(launch) = self.prepare_launch(dispatch, table)? {
                        self.launch(launch, (commands, index))?;
                    }
                }
                _ => {
                    return Err(crate::unsupported(format!(
                        "a GPU device cannot run {command:?}"
                    )));
                }
            }
        }
        Ok(())
    }

    fn barrier(&mut self) -> Result<()> {
        match self.state.ops.last() {
            _ if self.state.ops.len() >= BATCH_OPS => self.flush()?,
            None | Some(Op::Barrier) => {}
            _ => self.state.ops.push(Op::Barrier),
        }
        Ok(())
    }

    pub(super) fn fill(&mut self, target: &Place<S>, pattern: &[u8]) -> Result<()> {
        let from = |start: u64, length: u64| {
            Vec::from_iter((start..start + length).map(|it| pattern[it as usize % pattern.len()]))
        };
        let repeats_after = |width: &usize| from(0, 8) == from(*width as u64, 8);
        let mut widths = [1, 2, 4]
            .into_iter()
            .filter(|it| *it >= S::LEAST_PATTERN.max(pattern.len().min(4)));
        let Some(width) = widths.find(repeats_after).map(|it| it as u64) else {
            // No driver takes a pattern of eight bytes, so write the start and keep doubling it
            // with copies.
            let mut done = target.length.min(1 << 16);
            self.update(&target.part(0, done), &from(0, done))?;
            while done < target.length {
                let length = done.min(target.length - done);
                self.barrier()?;
                self.copy(target.part(0, length), target.part(done, length))?;
                done += length;
            }
            return Ok(());
        };
        let start = (target.offset.next_multiple_of(width) - target.offset).min(target.length);
        let rest = (target.length - start) % width;
        let end = target.length - rest;
        if start < end {
            self.state.ops.push(Op::Fill(
                target.part(start, end - start),
                from(start, width),
            ));
        }
        self.update(&target.part(0, start), &from(0, start))?;
        self.update(&target.part(end, rest), &from(end, rest))
    }

    pub(super) fn update(&mut self, target: &Place<S>, bytes: &[u8]) -> Result<()> {
        for (offset, piece) in (0..)
            .step_by(STAGING_BYTES)
            .zip(bytes.chunks(STAGING_BYTES))
        {
            if !self.state.staging.has_room_for(piece.len()) {
                self.finish()?;
            }
            let (source, staged) = self.state.staging.take(piece.len());
            staged.copy_from_slice(piece);
            self.copy(source, target.part(offset, piece.len() as u64))?;
        }
        Ok(())
    }

    /// Waits for all earlier work, and then for the bytes.
    pub(super) fn read(&mut self, source: &Place<S>, bytes: &mut [u8]) -> Result<()> {
        self.finish()?;
        for (offset, piece) in (0..)
            .step_by(STAGING_BYTES)
            .zip(bytes.chunks_mut(STAGING_BYTES))
        {
            let target = self.state.staging.take(piece.len()).0;
            self.copy(source.part(offset, piece.len() as u64), target)?;
            self.finish()?;
            // With nothing running, the same bytes are handed out again.
            piece.copy_from_slice(self.state.staging.take(piece.len()).1);
            self.state.staging.free();
        }
        Ok(())
    }

    pub(super) fn copy(&mut self, source: Place<S>, target: Place<S>) -> Result<()> {
        let length = target.length;
        if Arc::ptr_eq(&source.memory, &target.memory)
            && source.offset.abs_diff(target.offset) < length
        {
            let between = Place::new(self.stream.allocate(length)?, length);
            let ops = [
                Op::Copy(source, between.whole()),
                Op::Barrier,
                Op::Copy(between, target),
            ];
            self.state.ops.extend(ops);
        } else if length > 0 {
            self.state.ops.push(Op::Copy(source, target));
        }
        Ok(())
    }

    /// `None` if it has no workgroups, which drivers refuse.
    fn prepare_launch(
        &mut self,
        dispatch: &Dispatch,
        table: &[Option<BufferRange>],
    ) -> Result<Option<Launch<S>>> {
        let kernels: &Vec<Arc<Kernel<S>>> = dispatch.executable().code()?;
        let kernel = Arc::clone(&kernels[dispatch.function_index()]);
        let grid = match dispatch.workgroups() {
            Workgroups::Count(counts) => Grid::Counts(*counts),
            Workgroups::Indirect(binding) => {
                match locate(self.stream, binding.resolve(table), false)? {
                    place if S::READS_COUNTS && place.offset.is_multiple_of(4) => Grid::At(place),
                    place => {
                        let mut words = [[0; 4]; 3];
                        self.read(&place, words.as_flattened_mut())?;
                        Grid::Counts(words.map(u32::from_le_bytes))
                    }
                }
            }
        };
        if let Grid::Counts(counts) = grid {
            if counts.contains(&0) {
                return Ok(None);
            }
            for (limit, count) in WORKGROUP_LIMITS.into_iter().zip(counts) {
                let need = || format!("{} needs {count} workgroups along one axis", kernel.name);
                check_limit(self.info, limit, count.into(), need)?;
            }
        }
        let bindings = dispatch.bindings().iter();
        let bindings = bindings.map(|it| locate(self.stream, it.resolve(table), true));
        let launch = Launch {
            kernel,
            grid,
            constants: dispatch.constants().into(),
            bindings: bindings.collect::<Result<_>>()?,
        };
        self.stream.check(&launch).map(|()| Some(launch))
    }

    fn launch(
        &mut self,
        launch: Launch<S>,
        (commands, index): (&CommandBuffer, usize),
    ) -> Result<()> {
        let timing = self.state.sink.as_ref().map(|_| self.timing);
        let is_first = S::HIDES_FAULTS && !launch.kernel.has_run.swap(true, Relaxed);
        let is_alone = is_first || timing.is_some_and(|it| it != Timing::Auto);
        if is_alone {
            self.finish()?;
        }
        match timing {
            None | Some(Timing::HostRoundTrip) => self.state.ops.push(Op::Launch(launch)),
            Some(_) => {
                self.barrier()?;
                self.state
                    .ops
                    .extend([Op::Stamp, Op::Launch(launch), Op::Stamp, Op::Barrier]);
            }
        }
        self.state
            .timed
            .extend(timing.map(|_| (commands.clone(), index)));
        if is_alone {
            self.finish()?;
        }
        Ok(())
    }
}

pub(super) fn locate<S: Stream>(
    stream: &S,
    (buffer, offset, length): (&Buffer, u64, u64),
    by_kernel: bool,
) -> Result<Place<S>> {
    let memory: &Arc<S::Memory> = buffer.storage()?;
    Ok(Place {
        lease: stream
            .is_foreign(memory, by_kernel)?
            .then(|| buffer.clone()),
        memory: Arc::clone(memory),
        offset,
        length,
    })
}
