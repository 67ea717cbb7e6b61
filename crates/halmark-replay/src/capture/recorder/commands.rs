//! The records of command buffers, and of their submissions.

use super::{Recorder, Result, narrow, pieces};
use crate::capture::payload::{Fields, Reference};
use crate::error::{ErrorKind, Fault};
use crate::format::{INDIRECT_COUNTS, WHOLE_BUFFER, operation};
use halmark_hal::{Binding, Command, Dispatch, Submission, Workgroups};

/// Past this many, command buffers are forgotten, and written again if they are submitted again.
const MAX_KNOWN_COMMAND_BUFFERS: usize = 1 << 16;
const TRANSFERS_AND_DISPATCHES: u32 = 3;
/// From the end of all commands to the start of any.
const BARRIER_STAGES: [u64; 2] = [0x1c, 0x0f];
/// From what they wrote to every access.
const BARRIER_ACCESSES: [u32; 2] = [0x28, 0x3f];

#[derive(Clone, Copy)]
pub(crate) struct KnownCommands {
    id: u64,
    device: usize,
    slots: usize,
}

impl Recorder {
    pub(crate) fn prepare_commands(
        &mut self,
        device: usize,
        commands: &[Command],
    ) -> Result<KnownCommands> {
        let id = self.new_id();
        let slots = commands.iter().map(slots_needed).max().unwrap_or(0);
        let fields = Fields::new().u32s(&[0, TRANSFERS_AND_DISPATCHES]);
        let fields = fields.any_queue().count(slots);
        let (objects, parts) = ([self.devices[device].id, id], [&fields.0[..]]);
        self.call(device, operation::CREATE_COMMAND_BUFFER, objects, &parts)?;
        self.call(device, operation::BEGIN, [id, 0], &[])?;
        for command in commands {
            self.command(device, id, command)?;
        }
        self.call(device, operation::END, [id, 0], &[])?;

        if self.command_buffers.len() >= MAX_KNOWN_COMMAND_BUFFERS {
            self.command_buffers.clear();
        }
        let known = KnownCommands { id, device, slots };
        self.command_buffers.insert(commands.as_ptr().addr(), known);
        Ok(known)
    }

    pub(crate) fn submit(&mut self, device: usize, submission: Submission<'_>) -> Result {
        // One that only passes waits on to signals adds nothing to the capture's order.
        let Some(commands) = submission.commands().map(|it| it.commands()) else {
            return Ok(());
        };
        let known = match self.command_buffers.get(&commands.as_ptr().addr()) {
            Some(&known) if known.device == device => known,
            _ => self.prepare_commands(device, commands)?,
        };
        let fields = Fields::new().u64(known.id).any_queue().zeros(8);
        let mut fields = self.next_in_order(device, fields.count(1).count(1).count(known.slots));
        for slot in 0..known.slots {
            fields = fields.reference(match submission.table().get(slot) {
                Some(Some(range)) => self.range(range)?,
                _ => Reference::default(),
            });
        }
        let objects = [self.devices[device].id, known.id];
        self.call(device, operation::QUEUE_EXECUTE, objects, &[&fields.0])
    }

    fn command(&mut self, device: usize, id: u64, command: &Command) -> Result {
        let fields = Fields::new();
        let (operation, fields) = match command {
            Command::Barrier => {
                let stages = BARRIER_STAGES.into_iter().fold(fields, Fields::u64);
                let counts = stages.zeros(8).count(1).count(0);
                (operation::BARRIER, counts.u32s(&BARRIER_ACCESSES))
            }
            Command::Fill {
                target, pattern, ..
            } => {
                let fields = fields.reference(self.binding(target)?).zeros(8);
                (operation::FILL, fields.count(pattern.len()).bytes(pattern))
            }
            Command::Update { source, target, .. } => {
                return pieces(self.binding(target)?, source).try_for_each(|(target, piece)| {
                    let fields = Fields::new().reference(target).zeros(16).count(piece.len());
                    self.call(device, operation::UPDATE, [id, 0], &[&fields.0, piece])
                });
            }
            Command::Copy { source, target, .. } => {
                let fields = fields.reference(self.binding(source)?);
                let fields = fields.reference(self.binding(target)?);
                (operation::COPY, fields.zeros(16))
            }
            Command::Dispatch(dispatch) => (operation::DISPATCH, self.dispatch(dispatch)?),
            _ => {
                let message = format!("the format has no record for {command:?}");
                return Err(Fault::new(ErrorKind::Unsupported, message));
            }
        };
        self.call(device, operation, [id, 0], &[&fields.0])
    }

    fn dispatch(&self, dispatch: &Dispatch) -> Result<Fields> {
        let (flags, counts, counts_range) = match dispatch.workgroups() {
            Workgroups::Count(counts) => (0, *counts, Reference::default()),
            Workgroups::Indirect(binding) => (INDIRECT_COUNTS, [0; 3], self.binding(binding)?),
        };
        let fields = Fields::new()
            .u64(self.id(dispatch.executable().id())?)
            .any_queue()
            .u32s(&[narrow(dispatch.function_index())?, flags])
            .zeros(12)
            .u32s(&counts)
            .reference(counts_range)
            .zeros(24)
            .count(size_of_val(dispatch.constants()))
            .count(dispatch.bindings().len())
            .u32s(dispatch.constants());
        (dispatch.bindings().iter()).try_fold(fields, |fields, binding| {
            Ok(fields.reference(self.binding(binding)?))
        })
    }

    fn binding(&self, binding: &Binding) -> Result<Reference> {
        match *binding {
            Binding::Direct(ref range) => self.range(range),
            Binding::Slot {
                slot,
                offset,
                length,
            } => Ok(Reference {
                buffer: 0,
                offset,
                length: length.unwrap_or(WHOLE_BUFFER),
                slot: narrow(slot)?,
            }),
        }
    }
}

/// How long a binding table the command needs.
fn slots_needed(command: &Command) -> usize {
    let needed = |binding: &Binding| match binding {
        Binding::Slot { slot, .. } => slot + 1,
        Binding::Direct(_) => 0,
    };
    match command {
        Command::Fill { target, .. } | Command::Update { target, .. } => needed(target),
        Command::Copy { source, target, .. } => needed(source).max(needed(target)),
        Command::Dispatch(dispatch) => {
            let for_counts = match dispatch.workgroups() {
                Workgroups::Indirect(binding) => needed(binding),
                Workgroups::Count(_) => 0,
            };
            (dispatch.bindings().iter().map(needed)).fold(for_counts, usize::max)
        }
        _ => 0,
    }
}
