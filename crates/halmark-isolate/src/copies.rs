//! Copies of a submission's writable buffers, and its commands redirected to them.

use halmark_hal::{
    Binding, Buffer, BufferRange, Command, CommandBuffer, CommandRecorder, Device, Dispatch, Error,
    ErrorKind, Result, Submission, Workgroups,
};
use std::collections::hash_map::{Entry, HashMap};

pub(crate) struct BufferCopies<'a> {
    device: &'a Device,
    table: &'a [Option<BufferRange>],
    /// By the id of the real buffer.
    copies: HashMap<u64, Buffer>,
    /// Where a copy's contents are saved, at the same offsets. By the id of the copy.
    spares: HashMap<u64, Buffer>,
}

impl<'a> BufferCopies<'a> {
    pub(crate) fn new(device: &'a Device, table: &'a [Option<BufferRange>]) -> Self {
        Self {
            device,
            table,
            copies: HashMap::new(),
            spares: HashMap::new(),
        }
    }

    /// Runs `commands` on the copies, one after the other.
    pub(crate) fn advance(&mut self, commands: &[Command]) -> Result<()> {
        let mut recorder = CommandRecorder::new();
        for command in commands {
            match command {
                Command::Barrier => {}
                Command::Fill {
                    target, pattern, ..
                } => recorder.fill(self.binding(target)?, pattern)?,
                Command::Update { source, target, .. } => {
                    recorder.update(source.clone(), self.binding(target)?)?;
                }
                Command::Copy { source, target, .. } => {
                    recorder.copy(self.binding(source)?, self.binding(target)?)?;
                }
                Command::Dispatch(dispatch) => recorder.dispatch(self.redirect(dispatch)?)?,
                _ => {
                    let message = "a submission holds a kind of command that cannot be rerun";
                    return Err(Error::new(ErrorKind::Unsupported, message));
                }
            }
            recorder.barrier();
        }
        run(self.device, &self.device.create_command_buffer(recorder)?)
    }

    /// The same launch on the copies.
    pub(crate) fn redirect(&mut self, dispatch: &Dispatch) -> Result<Dispatch> {
        let workgroups = match dispatch.workgroups() {
            Workgroups::Indirect(counts) => Workgroups::Indirect(self.binding(counts)?),
            counts => counts.clone(),
        };
        let bindings = dispatch.bindings().iter().map(|it| self.binding(it));
        Dispatch::new(
            dispatch.executable().clone(),
            dispatch.function_index(),
            workgroups,
            dispatch.constants().to_vec(),
            bindings.collect::<Result<_>>()?,
        )
    }

    /// Saves `ranges` of the copies, and returns the commands that put them back.
    pub(crate) fn save(&mut self, ranges: &[BufferRange]) -> Result<CommandBuffer> {
        let (mut save, mut restore) = (CommandRecorder::new(), CommandRecorder::new());
        for range in ranges {
            let saved = self.saved(range)?;
            save.copy(range.clone().into(), saved.clone().into())?;
            restore.copy(saved.into(), range.clone().into())?;
        }
        run(self.device, &self.device.create_command_buffer(save)?)?;
        self.device.create_command_buffer(restore)
    }

    /// Where `range` of a copy is saved.
    fn saved(&mut self, range: &BufferRange) -> Result<BufferRange> {
        let spare = match self.spares.entry(range.buffer().id()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(self.device.allocate(range.buffer().size())?),
        };
        spare.range(range.offset(), range.length())
    }

    /// A buffer is copied whole and once, which keeps offsets, alignment and aliasing.
    fn binding(&mut self, binding: &Binding) -> Result<Binding> {
        let (buffer, offset, length) = binding.resolve(self.table);
        if !buffer.is_writable() {
            return Ok(buffer.range(offset, length)?.into());
        }
        let copy = match self.copies.entry(buffer.id()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(duplicate(self.device, buffer)?),
        };
        Ok(copy.range(offset, length)?.into())
    }
}

/// The writable memory that a redirected dispatch binds, as ranges that do not overlap.
pub(crate) fn writable_ranges(dispatch: &Dispatch) -> Result<Vec<BufferRange>> {
    let mut bound: Vec<_> = (dispatch.bindings().iter())
        .map(|binding| binding.resolve(&[]))
        .filter(|&(buffer, _, length)| buffer.is_writable() && length > 0)
        .collect();
    bound.sort_by_key(|&(buffer, offset, _)| (buffer.id(), offset));
    bound.dedup_by(|(buffer, offset, length), (kept, start, kept_length)| {
        let touches = buffer.id() == kept.id() && *offset <= *start + *kept_length;
        if touches {
            *kept_length = (*kept_length).max(*offset + *length - *start);
        }
        touches
    });
    (bound.into_iter())
        .map(|(buffer, offset, length)| buffer.range(offset, length))
        .collect()
}

/// Runs `commands` to their end.
pub(crate) fn run(device: &Device, commands: &CommandBuffer) -> Result<()> {
    if commands.commands().is_empty() {
        return Ok(());
    }
    device.submit(Submission::new(commands))?;
    device.wait_idle()
}

fn duplicate(device: &Device, buffer: &Buffer) -> Result<Buffer> {
    let copy = device.allocate(buffer.size())?;
    let mut recorder = CommandRecorder::new();
    recorder.copy(buffer.whole().into(), copy.whole().into())?;
    run(device, &device.create_command_buffer(recorder)?)?;
    Ok(copy)
}
