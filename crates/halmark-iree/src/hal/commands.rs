//! Recording command buffers.

use super::devices::ExecutableObject;
use super::{
    BufferObject, DeviceObject, Outcome, Runtime, host_bytes, object, open_length, pattern, size,
};
use halmark_hal::{Binding, CommandBuffer, CommandRecorder, Dispatch, Workgroups};
use halmark_vm::{Call, Ref};
use std::cell::{OnceCell, RefCell, RefMut};
use std::rc::Rc;

pub(super) struct CommandBufferObject {
    device: Rc<DeviceObject>,
    recorder: RefCell<CommandRecorder>,
    finished: OnceCell<CommandBuffer>,
}

object!(CommandBufferObject, "hal.command_buffer");

impl CommandBufferObject {
    #[inline]
    pub(super) fn finished(&self) -> Outcome<&CommandBuffer> {
        Ok(self
            .finished
            .get()
            .ok_or("the command buffer has not been finalized")?)
    }

    fn recorder(&self) -> Outcome<RefMut<'_, CommandRecorder>> {
        match self.finished.get() {
            None => Ok(self.recorder.borrow_mut()),
            Some(_) => Err("the command buffer has been finalized".into()),
        }
    }
}

fn recorder<'a>(call: &mut Call<'a>) -> Outcome<RefMut<'a, CommandRecorder>> {
    call.object::<CommandBufferObject>()?.recorder()
}

/// A null buffer stands for a slot of the table that comes with each submission.
fn binding(buffer: &Ref, slot: i32, offset: u64, length: Option<u64>) -> Outcome<Binding> {
    Ok(match buffer.get_optional::<BufferObject>()? {
        Some(buffer) => buffer.range.slice(offset, length)?.into(),
        None => Binding::Slot {
            slot: slot as u32 as usize,
            offset,
            length,
        },
    })
}

pub(super) fn create(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let device = call.reference().to_rc()?;
    call.push(Ref::new(CommandBufferObject {
        device,
        recorder: RefCell::default(),
        finished: OnceCell::new(),
    }));
    Ok(())
}

pub(super) fn finalize(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let object: &CommandBufferObject = call.object()?;
    let recorder = std::mem::take(&mut *object.recorder()?);
    let finished = object.device.0.create_command_buffer(recorder)?;
    object.finished.get_or_init(|| finished);
    Ok(())
}

/// Debug labels and cache advice, which change no result where all memory is coherent.
pub(super) fn hint(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    recorder(call).map(drop)
}

pub(super) fn barrier(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    recorder(call)?.barrier();
    Ok(())
}

pub(super) fn fill(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let mut recorder = recorder(call)?;
    let (buffer, offset, length) = (call.reference(), size(call), open_length(call));
    let target = binding(buffer, call.i32(), offset, length)?;
    Ok(recorder.fill(target, pattern(&call.i64().to_le_bytes(), call.i32())?)?)
}

pub(super) fn update(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let mut recorder = recorder(call)?;
    let (source, source_offset) = (call.object()?, size(call));
    let (buffer, offset, length) = (call.reference(), size(call), open_length(call));
    let target = binding(buffer, call.i32(), offset, length)?;
    Ok(recorder.update(host_bytes(source, source_offset, target.length())?, target)?)
}

pub(super) fn copy(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let mut recorder = recorder(call)?;
    let (source_slot, target_slot) = (call.i32(), call.i32());
    let (source, source_offset) = (call.reference(), size(call));
    let (target, target_offset) = (call.reference(), size(call));
    let length = open_length(call);
    Ok(recorder.copy(
        binding(source, source_slot, source_offset, length)?,
        binding(target, target_slot, target_offset, length)?,
    )?)
}

pub(super) fn dispatch(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    record_dispatch(call, |call| {
        Ok(Workgroups::Count([(); 3].map(|()| call.i32() as u32)))
    })
}

pub(super) fn dispatch_indirect(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    record_dispatch(call, |call| {
        let (slot, buffer, offset) = (call.i32(), call.reference(), size(call));
        let length = size_of::<[u32; 3]>() as u64;
        Ok(Workgroups::Indirect(binding(
            buffer,
            slot,
            offset,
            Some(length),
        )?))
    })
}

fn record_dispatch(
    call: &mut Call<'_>,
    read_workgroups: impl FnOnce(&mut Call<'_>) -> Outcome<Workgroups>,
) -> Outcome {
    let mut recorder = recorder(call)?;
    let (ExecutableObject(executable), function) = (call.object()?, call.i64() as usize);
    let (workgroups, _flags) = (read_workgroups(call)?, call.i64());
    let constants = (0..call.count()).map(|_| call.i32() as u32).collect();
    let binding_count = call.count();
    let mut bindings = Vec::with_capacity(binding_count);
    for _ in 0..binding_count {
        let (_reserved, slot, buffer) = (call.i32(), call.i32(), call.reference());
        bindings.push(binding(buffer, slot, size(call), open_length(call))?);
    }
    let dispatch = Dispatch::new(
        executable.clone(),
        function,
        workgroups,
        constants,
        bindings,
    )?;
    Ok(recorder.dispatch(dispatch.with_step(call.site()))?)
}
