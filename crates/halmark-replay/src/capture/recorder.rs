//! Turning the requests to devices into records.

use super::file::{CaptureFile, Header};
use super::payload::{Fields, Reference};
use super::workgroup_size;
use crate::error::{ErrorKind, Fault};
use crate::format::{
    ACCESS_READ, INDIRECT_COUNTS, Operation, WHOLE_BUFFER, object, operation, record,
};
use halmark_hal::{
    Binding, Buffer, BufferRange, Command, Dispatch, Executable, ExecutableSource, Semaphore,
    Submission, Workgroups,
};
use std::collections::HashMap;

/// The most that IREE's devices take in one update.
const MAX_UPDATE_BYTES: usize = 64 << 10;
/// Past this many, command buffers are forgotten, and written again if they are submitted again.
const MAX_KNOWN_COMMAND_BUFFERS: usize = 1 << 16;

/// Either end of a transfer, workgroup counts, and any binding of a dispatch.
const BUFFER_USAGE: u32 = 0xf03;
const DEVICE_LOCAL_MEMORY: u32 = 0x30;
const ANY_ACCESS: u16 = 7;
const SCOPED_MAPPING: u32 = 1;
const TRANSFERS_AND_DISPATCHES: u32 = 3;
const ALLOW_OPTIMIZATION: u32 = 4;
/// From the end of all commands to the start of any.
const BARRIER_STAGES: [u64; 2] = [0x1c, 0x0f];
/// From what they wrote to every access.
const BARRIER_ACCESSES: [u32; 2] = [0x28, 0x3f];

type Result<T = ()> = std::result::Result<T, Fault>;

/// Keeps nothing for each buffer or submission, so a long capture needs no more memory.
pub(super) struct Recorder {
    file: CaptureFile,
    /// An object's id in the file is its id in this process less this, as IREE's tools keep a
    /// table as long as the highest id.
    id_origin: u64,
    devices: Vec<DeviceObjects>,
    /// By the address of their commands: a command buffer has no id yet while it is prepared. A
    /// later one at the same address replaces the entry.
    command_buffers: HashMap<usize, KnownCommands>,
    scopes: Vec<String>,
}

struct DeviceObjects {
    id: u64,
    allocator: u64,
    cache: u64,
    /// Orders all of the device's work. The program's own semaphores would not do: the host
    /// signals some, and they do not order the reuses of transient memory.
    semaphore: u64,
    queued: u64,
}

#[derive(Clone, Copy)]
pub(super) struct KnownCommands {
    id: u64,
    device: usize,
    slots: usize,
}

/// A number that no handle of this process has, and higher than those of all earlier ones.
fn unused_process_id() -> u64 {
    Semaphore::new().id()
}

fn misuse(message: impl Into<String>) -> Fault {
    Fault::new(ErrorKind::InvalidUse, message)
}

fn narrow<T: TryFrom<usize>>(value: usize) -> Result<T> {
    let message = "an executable's names or counts are too large for the format";
    T::try_from(value).map_err(|_| Fault::new(ErrorKind::Unsupported, message))
}

impl Recorder {
    pub(super) fn new(mut file: CaptureFile) -> Result<Self> {
        let session = Header {
            kind: record::SESSION,
            ..Header::default()
        };
        file.append(&session, &[])?;
        Ok(Self {
            file,
            id_origin: unused_process_id(),
            devices: Vec::new(),
            command_buffers: HashMap::new(),
            scopes: Vec::new(),
        })
    }

    pub(super) fn finish(mut self) -> Result {
        while let Some(name) = self.scopes.pop() {
            self.scope(operation::SCOPE_END, &name)?;
        }
        self.file.finish()
    }

    pub(super) fn add_device(&mut self) -> Result<usize> {
        let [id, allocator, cache, semaphore] = [(); 4].map(|()| self.new_id());
        for (object, object_type) in [(id, object::DEVICE), (allocator, object::ALLOCATOR)] {
            let header = Header {
                kind: record::OBJECT,
                device: if object == id { 0 } else { id },
                object,
                object_type,
                ..Header::default()
            };
            self.file.append(&header, &[])?;
        }
        let device = self.devices.len();
        self.devices.push(DeviceObjects {
            id,
            allocator,
            cache,
            semaphore,
            queued: 0,
        });
        self.call(device, operation::CREATE_CACHE, [id, cache], &[&[0; 16]])?;
        let at_zero = Fields::new().any_queue().zeros(24);
        let objects = [id, semaphore];
        self.call(device, operation::CREATE_SEMAPHORE, objects, &[&at_zero.0])?;
        Ok(device)
    }

    pub(super) fn begin_scope(&mut self, name: &str) -> Result {
        if name.is_empty() {
            return Err(misuse("a scope needs a name"));
        }
        self.scopes.push(name.to_owned());
        self.scope(operation::SCOPE_BEGIN, name)
    }

    pub(super) fn end_scope(&mut self, name: &str) -> Result {
        if self.scopes.pop().is_none_or(|open| open != name) {
            return Err(misuse(format!("`{name}` is not the innermost open scope")));
        }
        self.scope(operation::SCOPE_END, name)
    }

    pub(super) fn allocate(&mut self, device: usize, buffer: &Buffer) -> Result {
        let fields = Fields::new()
            .u64(buffer.size())
            .any_queue()
            .zeros(8)
            .u32s(&[BUFFER_USAGE, DEVICE_LOCAL_MEMORY])
            .u16(ANY_ACCESS)
            .zeros(6);
        let objects = [self.devices[device].allocator, self.id(buffer.id())?];
        self.call(device, operation::ALLOCATE, objects, &[&fields.0])
    }

    /// As queued updates, since a GPU's own memory cannot be mapped.
    pub(super) fn write(
        &mut self,
        device: usize,
        buffer: &Buffer,
        offset: u64,
        bytes: &[u8],
    ) -> Result {
        let target = self.range(&buffer.range(offset, bytes.len() as u64)?)?;
        for (target, piece) in pieces(target, bytes) {
            let fields = Fields::new().reference(target).any_queue().zeros(16);
            let fields = fields.count(piece.len()).count(1).count(1);
            let fields = self.next_in_order(device, fields);
            let (objects, parts) = ([self.devices[device].id, target.buffer], [&fields.0, piece]);
            self.call(device, operation::QUEUE_UPDATE, objects, &parts)?;
        }
        Ok(())
    }

    pub(super) fn read(
        &mut self,
        device: usize,
        buffer: &Buffer,
        offset: u64,
        length: u64,
    ) -> Result {
        let fields = Fields::new().u64(offset).u64(length);
        let fields = fields.u32(SCOPED_MAPPING).u16(ACCESS_READ).zeros(10);
        let objects = [self.id(buffer.id())?, 0];
        self.call(device, operation::MAP, objects, &[&fields.0])
    }

    pub(super) fn load_executable(
        &mut self,
        device: usize,
        source: &ExecutableSource<'_>,
        executable: &Executable,
    ) -> Result {
        let functions = executable.functions();
        let names: String = functions.iter().map(|it| it.name.as_str()).collect();
        let mut metadata = Fields::new().count(functions.len()).zeros(8);
        metadata = metadata.count(names.len()).zeros(8);
        for (function, size) in functions
            .iter()
            .zip(workgroup_size::declared(source, functions))
        {
            metadata = metadata
                .zeros(8)
                .u32s(&size)
                .u16(narrow(function.constant_count)?)
                .u16(narrow(function.binding_count)?)
                .zeros(2)
                .u16(narrow(function.name.len())?)
                .zeros(4);
        }
        metadata = metadata.bytes(names.as_bytes());
        let head = Fields::new()
            .any_queue()
            .count(source.data.len())
            .count(source.constants.len())
            .u32(ALLOW_OPTIMIZATION)
            .u32(narrow(source.format.len())?)
            .u32(narrow(metadata.0.len())?)
            .zeros(4)
            .bytes(source.format.as_bytes());
        let constants = Fields::new().u32s(source.constants);
        let objects = [self.devices[device].cache, self.id(executable.id())?];
        let parts = [&head.0, source.data, &constants.0, &metadata.0];
        self.call(device, operation::PREPARE, objects, &parts)
    }

    pub(super) fn prepare_commands(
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

    pub(super) fn submit(&mut self, device: usize, submission: Submission<'_>) -> Result {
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

    /// Adds a wait for the device's previous operation, and a signal for the next.
    fn next_in_order(&mut self, device: usize, fields: Fields) -> Fields {
        let device = &mut self.devices[device];
        let wait = fields.u64(device.semaphore).u64(device.queued);
        device.queued += 1;
        wait.u64(device.semaphore).u64(device.queued)
    }

    fn scope(&mut self, operation: Operation, name: &str) -> Result {
        let fields = Fields::new().count(name.len()).zeros(16);
        let header = header(0, operation, [0; 2]);
        self.file.append(&header, &[&fields.0, name.as_bytes()])
    }

    /// `objects` are the receiver, and the object that the call makes or concerns.
    fn call(
        &mut self,
        device: usize,
        operation: Operation,
        objects: [u64; 2],
        payload: &[&[u8]],
    ) -> Result {
        let header = header(self.devices[device].id, operation, objects);
        self.file.append(&header, payload)
    }

    fn new_id(&self) -> u64 {
        unused_process_id() - self.id_origin
    }

    fn id(&self, process_id: u64) -> Result<u64> {
        (process_id.checked_sub(self.id_origin))
            .ok_or_else(|| misuse("the work uses a buffer or executable from before the capture"))
    }

    fn range(&self, range: &BufferRange) -> Result<Reference> {
        Ok(Reference {
            buffer: self.id(range.buffer().id())?,
            offset: range.offset(),
            length: range.length(),
            slot: 0,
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

fn header(device: u64, operation: Operation, [object, related]: [u64; 2]) -> Header {
    Header {
        kind: record::OPERATION,
        device,
        object,
        related,
        object_type: operation.receiver,
        operation: operation.code,
        payload_type: operation.payload,
    }
}

/// Splits an update into those that IREE's devices take.
fn pieces(target: Reference, bytes: &[u8]) -> impl Iterator<Item = (Reference, &[u8])> {
    let starts = (0u64..).step_by(MAX_UPDATE_BYTES);
    (starts.zip(bytes.chunks(MAX_UPDATE_BYTES))).map(move |(start, piece)| {
        let part = Reference {
            offset: target.offset.saturating_add(start),
            length: piece.len() as u64,
            ..target
        };
        (part, piece)
    })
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
