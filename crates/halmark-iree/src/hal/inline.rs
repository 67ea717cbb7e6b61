//! `hal_inline` and `hal_loader`, for modules that have no queues and do their work in the call.
//!
//! Such a module works on the VM's byte buffers. With a loader, those are windows on the device's
//! memory, where its kernels run. Without one, the kernels are bytecode, and the VM keeps the bytes.

use super::devices::{self, ExecutableObject};
use super::{BufferObject, DeviceObject, Outcome, Runtime, host_bytes, open_length, size, text};
use crate::Module;
use halmark_hal::{BufferRange, CommandRecorder, Dispatch, Submission, Workgroups};
use halmark_vm::{Buffer, Call, HostError, Memory, Ref};
use send_wrapper::SendWrapper;
use std::collections::HashMap;
use std::rc::Rc;

pub(super) struct State {
    has_loader: bool,
    /// The constants that have been bound, by their address and length.
    imported: HashMap<(usize, usize), BufferRange>,
}

impl State {
    pub(super) fn new(modules: &[Module]) -> Self {
        Self {
            has_loader: modules.iter().any(|it| it.imports("hal_loader.")),
            imported: HashMap::new(),
        }
    }
}

/// Device memory behind a VM buffer. The VM demands `Send`, but this never leaves the program that
/// made it.
struct OnDevice(SendWrapper<Rc<BufferObject>>);

impl Memory for OnDevice {
    fn read(&self, offset: usize, bytes: &mut [u8]) -> Result<(), HostError> {
        let range = &self.0.range;
        Ok(self
            .0
            .device
            .0
            .read(range.buffer(), range.offset() + offset as u64, bytes)?)
    }

    fn write(&self, offset: usize, bytes: &[u8]) -> Result<(), HostError> {
        let range = &self.0.range;
        Ok(self
            .0
            .device
            .0
            .write(range.buffer(), range.offset() + offset as u64, bytes)?)
    }
}

/// Another byte buffer, from an offset on.
struct Part(SendWrapper<Ref>, u64);

impl Memory for Part {
    fn read(&self, offset: usize, bytes: &mut [u8]) -> Result<(), HostError> {
        Ok(self
            .0
            .get::<Buffer>()?
            .read_into(self.1 + offset as u64, bytes)?)
    }

    fn write(&self, offset: usize, bytes: &[u8]) -> Result<(), HostError> {
        Ok(self
            .0
            .get::<Buffer>()?
            .write(self.1 + offset as u64, bytes)?)
    }
}

fn device(runtime: &Runtime) -> Outcome<&Rc<DeviceObject>> {
    Ok(runtime
        .first_device()
        .ok_or("the module needs a CPU device")?)
}

fn storage_of(runtime: &Runtime, buffer: Rc<BufferObject>) -> Outcome<Ref> {
    let (whole, length) = (buffer.whole(), buffer.range.length() as usize);
    if runtime.inline.has_loader {
        return Ok(Ref::new(Buffer::from_memory(
            OnDevice(SendWrapper::new(buffer)),
            length,
        )));
    }
    let storage = match whole.storage.get() {
        Some(storage) => storage,
        None => {
            let bytes = whole.to_vec(whole.range.length())?;
            whole.storage.get_or_init(|| Ref::new(Buffer::new(bytes)))
        }
    };
    Ok(match buffer.range.offset() - whole.range.offset() {
        0 => storage.clone(),
        offset => Ref::new(Buffer::from_memory(
            Part(SendWrapper::new(storage.clone()), offset),
            length,
        )),
    })
}

/// Returns a new buffer of `length` bytes and its storage, which is also left to the caller.
fn push_new(runtime: &Runtime, call: &mut Call<'_>, length: u64) -> Outcome<Ref> {
    let device = device(runtime)?;
    let buffer = BufferObject::new(device, device.0.allocate_transient(length)?.whole());
    if !runtime.inline.has_loader {
        buffer
            .storage
            .get_or_init(|| Ref::new(Buffer::new(vec![0; length as usize])));
    }
    let storage = storage_of(runtime, buffer.clone())?;
    call.push(Ref::from(buffer));
    call.push(storage.clone());
    Ok(storage)
}

pub(super) fn allocate(runtime: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let (_alignment, length) = (call.i32(), size(call));
    push_new(runtime, call, length).map(drop)
}

pub(super) fn allocate_initialized(runtime: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let _alignment = call.i32();
    let bytes = host_bytes(call.object()?, size(call), open_length(call))?;
    Ok(push_new(runtime, call, bytes.len() as u64)?
        .get::<Buffer>()?
        .write(0, &bytes)?)
}

pub(super) fn storage(runtime: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let storage = storage_of(runtime, call.reference().to_rc()?)?;
    call.push(storage);
    Ok(())
}

/// Makes a HAL buffer of a VM buffer. Device memory is used in place, and any other bytes are
/// copied.
pub(super) fn wrap(runtime: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let (source, offset, length) = (call.object::<Buffer>()?, size(call), open_length(call));
    let buffer = match source.memory() {
        Some(OnDevice(buffer)) => Rc::clone(buffer).part(offset, length)?,
        None => BufferObject::new(
            device(runtime)?,
            device(runtime)?
                .0
                .upload(&host_bytes(source, offset, length)?)?
                .whole(),
        ),
    };
    call.push(Ref::from(buffer));
    Ok(())
}

pub(super) fn query(runtime: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    devices::ask(&device(runtime)?.0, call)
}

pub(super) fn query_support(runtime: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let is_supported = device(runtime)?.0.info().loads(&text(call)?);
    call.push(i32::from(is_supported));
    Ok(())
}

pub(super) fn load(runtime: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    devices::load(&device(runtime)?.0, call)
}

pub(super) fn dispatch(runtime: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let (device, ExecutableObject(executable), function) =
        (device(runtime)?.clone(), call.object()?, size(call));
    let counts = [(); 3].map(|()| call.i32() as u32);
    let constants = (0..call.count()).map(|_| call.i32() as u32).collect();
    let (mut bindings, mut copies) = (Vec::new(), Vec::new());
    for _ in 0..call.count() {
        let buffer: &Buffer = call.object()?;
        let range = match (buffer.memory(), buffer.shared()) {
            (Some(OnDevice(buffer)), _) => buffer.range.clone(),
            (_, Some(_)) => {
                let bytes = host_bytes(buffer, 0, None)?;
                let key = (bytes.as_ptr().addr(), bytes.len());
                if !runtime.inline.imported.contains_key(&key) {
                    runtime
                        .inline
                        .imported
                        .insert(key, runtime.constants.import(&device.0, bytes)?.whole());
                }
                runtime.inline.imported[&key].clone()
            }
            // The module made this buffer itself, so the kernel gets a copy, which is copied back.
            _ => match copies
                .iter()
                .find(|it: &&(&Buffer, BufferRange)| std::ptr::eq(it.0, buffer))
            {
                Some((_, copy)) => copy.clone(),
                None => copies
                    .push_mut((buffer, device.0.upload(&buffer.bytes())?.whole()))
                    .1
                    .clone(),
            },
        };
        bindings.push(range.slice(size(call), open_length(call))?.into());
    }
    let dispatch = Dispatch::new(
        executable.clone(),
        function as usize,
        Workgroups::Count(counts),
        constants,
        bindings,
    )?;
    let mut recorder = CommandRecorder::new();
    recorder.dispatch(dispatch.with_step(call.site()))?;
    device
        .0
        .submit(Submission::new(&device.0.create_command_buffer(recorder)?))?;
    device.0.wait_idle()?;
    for (buffer, copy) in copies {
        buffer.write(
            0,
            &BufferObject::new(&device, copy).to_vec(buffer.len() as u64)?,
        )?;
    }
    Ok(())
}
