//! Recording commands once, to submit them many times.

use crate::{
    Binding, BufferRange, Command, Dispatch, Error, HostBytes, Payload, Result, Workgroups, next_id,
};
use std::fmt;
use std::sync::Arc;

/// Far above any real program, and low enough that a stray index allocates little.
const MAX_SLOTS: usize = 1 << 20;
const WORKGROUP_COUNTS_BYTES: u64 = 12;

/// Collects and checks commands for [`Device::create_command_buffer`](crate::Device::create_command_buffer).
#[derive(Debug, Default)]
pub struct CommandRecorder {
    commands: Vec<Command>,
    slots: Vec<Option<SlotUse>>,
}

/// What the commands need of one slot, so that a submission is checked per slot, not per command.
#[derive(Clone, Copy, Debug, Default)]
struct SlotUse {
    length: u64,
    written: bool,
}

impl CommandRecorder {
    /// An empty recording.
    pub fn new() -> Self {
        Self::default()
    }

    /// Orders what follows after what came before.
    pub fn barrier(&mut self) {
        if !matches!(self.commands.last(), None | Some(Command::Barrier)) {
            self.commands.push(Command::Barrier);
        }
    }

    /// Repeats `pattern`, of 1, 2, 4 or 8 bytes, over `target`.
    pub fn fill(&mut self, target: Binding, pattern: &[u8]) -> Result<()> {
        let length = self.transfer(&target, true)?;
        if !matches!(pattern.len(), 1 | 2 | 4 | 8) || !length.is_multiple_of(pattern.len() as u64) {
            return Err(Error::invalid(format!(
                "cannot fill {length} bytes with a pattern of {}: it must have 1, 2, 4 or 8 bytes \
                 and divide the length",
                pattern.len()
            )));
        }
        let pattern = pattern.to_vec();
        self.commands.push(Command::Fill { target, pattern });
        Ok(())
    }

    /// Copies `source` into `target`, which has the same length.
    pub fn update(&mut self, source: HostBytes, target: Binding) -> Result<()> {
        check_same_length(source.len() as u64, self.transfer(&target, true)?)?;
        self.commands.push(Command::Update { source, target });
        Ok(())
    }

    /// Copies `source` into `target`, which has the same length.
    pub fn copy(&mut self, source: Binding, target: Binding) -> Result<()> {
        check_same_length(
            self.transfer(&source, false)?,
            self.transfer(&target, true)?,
        )?;
        self.commands.push(Command::Copy { source, target });
        Ok(())
    }

    /// Runs a kernel.
    pub fn dispatch(&mut self, dispatch: Dispatch) -> Result<()> {
        if let Workgroups::Indirect(counts) = dispatch.workgroups() {
            check_same_length(self.transfer(counts, false)?, WORKGROUP_COUNTS_BYTES)?;
        }
        for binding in dispatch.bindings() {
            self.note_use(binding, false)?;
        }
        self.commands.push(Command::Dispatch(dispatch));
        Ok(())
    }

    /// Notes one side of a transfer and returns its length.
    fn transfer(&mut self, binding: &Binding, written: bool) -> Result<u64> {
        self.note_use(binding, written)?;
        binding
            .length()
            .ok_or_else(|| Error::invalid("a transfer through a binding table needs a length"))
    }

    fn note_use(&mut self, binding: &Binding, written: bool) -> Result<()> {
        match *binding {
            Binding::Direct(ref range) if written => range.buffer().check_writable(),
            Binding::Direct(_) => Ok(()),
            Binding::Slot { slot, .. } if slot >= MAX_SLOTS => Err(Error::invalid(format!(
                "binding table slot {slot} is past the limit of {MAX_SLOTS}"
            ))),
            Binding::Slot {
                slot,
                offset,
                length,
            } => {
                if slot >= self.slots.len() {
                    self.slots.resize(slot + 1, None);
                }
                let used = self.slots[slot].get_or_insert_default();
                used.length = used.length.max(offset.saturating_add(length.unwrap_or(0)));
                used.written |= written;
                Ok(())
            }
        }
    }

    pub(crate) fn finish(
        mut self,
        prepare: impl FnOnce(&[Command]) -> Result<Payload>,
    ) -> Result<CommandBuffer> {
        if matches!(self.commands.last(), Some(Command::Barrier)) {
            self.commands.pop();
        }
        Ok(CommandBuffer(Arc::new(Recording {
            id: next_id(),
            prepared: prepare(&self.commands)?,
            commands: self.commands,
            slots: self.slots,
        })))
    }
}

fn check_same_length(source: u64, target: u64) -> Result<()> {
    if source == target {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "cannot copy {source} bytes into a range of {target}"
    )))
}

/// A handle to a finished recording. It keeps its buffers and executables alive, never changes,
/// and may be in any number of submissions at once.
#[derive(Clone)]
pub struct CommandBuffer(Arc<Recording>);

struct Recording {
    id: u64,
    prepared: Payload,
    commands: Vec<Command>,
    slots: Vec<Option<SlotUse>>,
}

impl CommandBuffer {
    /// Identifies the recording within this process.
    #[inline]
    pub fn id(&self) -> u64 {
        self.0.id
    }

    /// The commands, with no barrier first, last or next to another.
    #[inline]
    pub fn commands(&self) -> &[Command] {
        &self.0.commands
    }

    /// For back ends: what [`Backend::prepare_commands`](crate::Backend::prepare_commands) made of
    /// the commands, or an error if another kind of device did that.
    #[inline]
    pub fn prepared<T: 'static>(&self) -> Result<&T> {
        self.0.prepared.downcast_ref().ok_or_else(|| {
            Error::invalid("a command buffer was used on a different kind of device from its own")
        })
    }

    pub(crate) fn check_table(&self, table: &[Option<BufferRange>]) -> Result<()> {
        for (slot, used) in self.0.slots.iter().enumerate() {
            let Some(used) = used else { continue };
            let Some(Some(range)) = table.get(slot) else {
                return Err(Error::invalid(format!(
                    "the commands use binding table slot {slot}, which is empty"
                )));
            };
            if range.length() < used.length {
                return Err(Error::invalid(format!(
                    "the commands use {} bytes of binding table slot {slot}, which has {}",
                    used.length,
                    range.length()
                )));
            }
            if used.written {
                range.buffer().check_writable()?;
            }
        }
        Ok(())
    }
}

impl fmt::Debug for CommandBuffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "CommandBuffer(#{}, {} commands)",
            self.id(),
            self.commands().len()
        )
    }
}
