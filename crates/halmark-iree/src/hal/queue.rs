//! Work that is ordered by fences.

use super::commands::CommandBufferObject;
use super::{
    BufferObject, DeviceObject, Outcome, Runtime, fences, host_bytes, object, open_length, pattern,
    size,
};
use halmark_hal::{BufferRange, CommandRecorder, HostBytes, Submission, Timepoint};
use halmark_vm::{Call, Ref};

/// Constant data from which a module fills its buffers when it cannot use the data in place.
struct File(HostBytes);

object!(File, "hal.file");

/// The arguments with which every queue operation begins.
pub(super) struct Queued<'a> {
    pub(super) device: &'a Ref,
    waits: &'a [Timepoint],
    signals: &'a [Timepoint],
}

impl<'a> Queued<'a> {
    #[inline]
    pub(super) fn read(call: &mut Call<'a>) -> Outcome<Self> {
        let (device, _affinity) = (call.reference(), call.i64());
        Ok(Self {
            device,
            waits: fences::points(call)?,
            signals: fences::points(call)?,
        })
    }

    #[inline]
    pub(super) fn submit(&self, work: Submission<'_>) -> Outcome {
        let DeviceObject(device) = self.device.get()?;
        Ok(device.submit(work.after(self.waits).signal(self.signals))?)
    }

    pub(super) fn record_and_submit(
        &self,
        record: impl FnOnce(&mut CommandRecorder) -> halmark_hal::Result<()>,
    ) -> Outcome {
        let mut recorder = CommandRecorder::new();
        record(&mut recorder)?;
        self.submit_recording(recorder)
    }

    pub(super) fn submit_recording(&self, recorder: CommandRecorder) -> Outcome {
        let DeviceObject(device) = self.device.get()?;
        self.submit(Submission::new(&device.create_command_buffer(recorder)?))
    }
}

/// The next three arguments: a buffer, an offset and a length.
fn range(call: &mut Call<'_>) -> Outcome<BufferRange> {
    let buffer: &BufferObject = call.object()?;
    Ok(buffer.range.slice(size(call), open_length(call))?)
}

pub(super) fn barrier(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    Queued::read(call)?.submit(Submission::barrier())
}

/// Every wait sets the work that it needs in motion, so there is nothing to flush.
pub(super) fn flush(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    call.object::<DeviceObject>()?;
    Ok(())
}

pub(super) fn allocate(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let queued = Queued::read(call)?;
    let (_pool, _memory_types, _usage) = (call.i64(), call.i32(), call.i32());
    let device = queued.device.to_rc::<DeviceObject>()?;
    let buffer = device.0.allocate_transient(size(call))?;
    queued.submit(Submission::barrier())?;
    call.push(Ref::from(BufferObject::new(&device, buffer.into())));
    Ok(())
}

pub(super) fn execute(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let queued = Queued::read(call)?;
    queued.submit(Submission::new(
        call.object::<CommandBufferObject>()?.finished()?,
    ))
}

pub(super) fn execute_indirect(runtime: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let queued = Queued::read(call)?;
    let (commands, _flags) = (
        call.object::<CommandBufferObject>()?.finished()?,
        call.i64(),
    );
    let mut table = std::mem::take(&mut runtime.binding_table);
    for _ in 0..call.count() {
        let buffer = call.optional_object::<BufferObject>()?;
        let (offset, length) = (size(call), open_length(call));
        table.push(
            buffer
                .map(|buffer| buffer.range.slice(offset, length))
                .transpose()?,
        );
    }
    queued.submit(Submission::new(commands).bind(&table))?;
    table.clear();
    runtime.binding_table = table;
    Ok(())
}

pub(super) fn fill(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let (queued, target) = (Queued::read(call)?, range(call)?);
    let bits = call.i64().to_le_bytes();
    let pattern = pattern(&bits, call.i32())?;
    queued.record_and_submit(|recorder| recorder.fill(target.into(), pattern))
}

pub(super) fn update(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let queued = Queued::read(call)?;
    let (source, offset, target) = (call.object()?, size(call), range(call)?);
    let source = host_bytes(source, offset, Some(target.length()))?;
    queued.record_and_submit(|recorder| recorder.update(source, target.into()))
}

pub(super) fn copy(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let queued = Queued::read(call)?;
    let (source, offset, target) = (call.object::<BufferObject>()?, size(call), range(call)?);
    let source = source.range.slice(offset, Some(target.length()))?;
    queued.record_and_submit(|recorder| recorder.copy(source.into(), target.into()))
}

pub(super) fn file_from_memory(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let (_device, _affinity, _access) = (call.reference(), call.i64(), call.i32());
    let bytes = host_bytes(call.object()?, size(call), open_length(call))?;
    call.push(Ref::new(File(bytes)));
    Ok(())
}

pub(super) fn read(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let queued = Queued::read(call)?;
    let (File(file), offset, target) = (call.object()?, size(call), range(call)?);
    let source = file.slice(offset, target.length())?;
    queued.record_and_submit(|recorder| recorder.update(source, target.into()))
}

pub(super) fn write(_: &mut Runtime, _: &mut Call<'_>) -> Outcome {
    Err("the only files that a module can have are its constants, which cannot be written".into())
}
