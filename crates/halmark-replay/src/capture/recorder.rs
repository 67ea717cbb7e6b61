//! Turning the requests to devices into records.

mod commands;

use super::file::{CaptureFile, Header};
use super::payload::{Fields, Reference};
use crate::error::{ErrorKind, Fault};
use crate::format::{ACCESS_READ, Operation, object, operation, record};
use commands::KnownCommands;
use halmark_hal::{Buffer, BufferRange, Executable, ExecutableSource, Semaphore};
use std::collections::HashMap;

/// The most that IREE's devices take in one update.
const MAX_UPDATE_BYTES: usize = 64 << 10;

/// Either end of a transfer, workgroup counts, and any binding of a dispatch.
const BUFFER_USAGE: u32 = 0xf03;
const DEVICE_LOCAL_MEMORY: u32 = 0x30;
const ANY_ACCESS: u16 = 7;
const SCOPED_MAPPING: u32 = 1;
const ALLOW_OPTIMIZATION: u32 = 4;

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
        for function in functions {
            metadata = metadata
                .zeros(8)
                // IREE's tools compare it with the code's own.
                .u32s(&function.workgroup_size.unwrap_or_default())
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
