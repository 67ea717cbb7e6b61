//! Device memory as modules see it.

use super::devices::Allocator;
use super::{
    Assertion, DeviceObject, Outcome, Runtime, host_bytes, object, open_length, size, text_of,
};
use halmark_hal::BufferRange;
use halmark_program::{Error, ErrorKind};
use halmark_vm::{Buffer, Call, Ref};
use std::cell::{Cell, OnceCell};
use std::rc::Rc;

/// The usage bit with which a module promises never to write a buffer.
pub(super) const USAGE_IMMUTABLE: i32 = 1 << 19;

pub(crate) struct BufferObject {
    pub(super) device: Rc<DeviceObject>,
    pub(crate) range: BufferRange,
    /// The whole allocation, if this is a part of one.
    root: Option<Rc<BufferObject>>,
    /// The module's own count of the allocation's owners. It decides nothing here.
    owners: Cell<u32>,
    /// In a module whose kernels are inline, the VM's buffer that has taken the range's place.
    pub(super) storage: OnceCell<Ref>,
}

object!(BufferObject, "hal.buffer");

impl BufferObject {
    pub(crate) fn new(device: &Rc<DeviceObject>, range: BufferRange) -> Rc<Self> {
        Rc::new(Self {
            device: Rc::clone(device),
            range,
            root: None,
            owners: Cell::new(1),
            storage: OnceCell::new(),
        })
    }

    pub(super) fn part(self: Rc<Self>, offset: u64, length: Option<u64>) -> Outcome<Rc<Self>> {
        if offset == 0 && length.is_none_or(|length| length == self.range.length()) {
            return Ok(self);
        }
        Ok(Rc::new(Self {
            device: Rc::clone(&self.device),
            range: self.range.slice(offset, length)?,
            root: Some(self.root.clone().unwrap_or(self)),
            owners: Cell::new(0),
            storage: OnceCell::new(),
        }))
    }

    /// A copy of the first `length` bytes.
    pub(crate) fn to_vec(&self, length: u64) -> halmark_program::Result<Vec<u8>> {
        let range = self.range.slice(0, Some(length))?;
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(length as usize).map_err(|_| {
            Error::new(
                ErrorKind::Failed,
                format!("no memory for an output of {length} bytes"),
            )
        })?;
        bytes.resize(length as usize, 0);
        match self.whole().storage.get().and_then(Ref::downcast::<Buffer>) {
            Some(storage) => (storage
                .read_into(range.offset() - self.whole().range.offset(), &mut bytes))
            .map_err(|it| Error::new(ErrorKind::Failed, it.to_string()))?,
            None => self
                .device
                .0
                .read(range.buffer(), range.offset(), &mut bytes)?,
        }
        Ok(bytes)
    }

    fn owners(&self) -> &Cell<u32> {
        &self.whole().owners
    }

    pub(super) fn whole(&self) -> &Self {
        self.root.as_deref().unwrap_or(self)
    }

    /// The range of a `load` or `store`.
    fn word(&self, call: &mut Call<'_>) -> Outcome<BufferRange> {
        match (size(call), call.i32()) {
            (offset, length @ 0..=4) => Ok(self.range.slice(offset, Some(length as u64))?),
            (_, length) => Err(format!("cannot move {length} bytes as one 32-bit value").into()),
        }
    }
}

pub(super) fn allocate(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let Allocator(device) = call.object()?;
    let (_affinity, _memory_types, _usage) = (call.i64(), call.i32(), call.i32());
    let buffer = device.0.allocate(size(call))?;
    call.push(Ref::from(BufferObject::new(device, buffer.whole())));
    Ok(())
}

pub(super) fn import(runtime: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let (Allocator(device), has_fallback) = (call.object()?, call.i32() != 0);
    let (_affinity, _memory_types, usage) = (call.i64(), call.i32(), call.i32());
    let source: &Buffer = call.object()?;
    let bytes = host_bytes(source, size(call), open_length(call))?;
    let imported = if usage & USAGE_IMMUTABLE != 0 {
        Ref::from(BufferObject::new(
            device,
            runtime.constants.import(&device.0, bytes)?.whole(),
        ))
    } else if has_fallback {
        Ref::NULL
    } else {
        return Err("host memory can be imported only as a constant".into());
    };
    call.push(imported);
    Ok(())
}

pub(super) fn assert(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let (buffer, label) = (call.reference(), call.object()?);
    let (_allocator, minimum) = (call.reference(), size(call));
    let problem = match buffer
        .downcast::<BufferObject>()
        .map(|buffer| buffer.range.length())
    {
        Some(length) if length >= minimum => return Ok(()),
        Some(length) => format!("buffer byte length {length} less than expected minimum {minimum}"),
        None => format!("must be a buffer, but is {}", buffer.type_name()),
    };
    Err(Assertion(format!("{} {problem}", text_of(label))).into())
}

pub(super) fn length(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let buffer: &BufferObject = call.object()?;
    call.push(buffer.range.length() as i64);
    Ok(())
}

pub(super) fn subspan(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let buffer = call.reference().to_rc::<BufferObject>()?;
    let part = buffer.part(size(call), open_length(call))?;
    call.push(Ref::from(part));
    Ok(())
}

pub(super) fn load(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let buffer: &BufferObject = call.object()?;
    let word = buffer.word(call)?;
    let mut bytes = [0; 4];
    buffer.device.0.read(
        word.buffer(),
        word.offset(),
        &mut bytes[..word.length() as usize],
    )?;
    call.push(i32::from_le_bytes(bytes));
    Ok(())
}

pub(super) fn store(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let bytes = call.i32().to_le_bytes();
    let buffer: &BufferObject = call.object()?;
    let word = buffer.word(call)?;
    Ok(buffer.device.0.write(
        word.buffer(),
        word.offset(),
        &bytes[..word.length() as usize],
    )?)
}

pub(super) fn preserve(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    call.object::<BufferObject>()?
        .owners()
        .update(|owners| owners.saturating_add(1));
    Ok(())
}

pub(super) fn discard(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let owners = call.object::<BufferObject>()?.owners();
    call.push(i32::from(
        owners.replace(owners.get().saturating_sub(1)) == 1,
    ));
    Ok(())
}

pub(super) fn is_terminal(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let owners = call.object::<BufferObject>()?.owners();
    call.push(i32::from(owners.get() == 1));
    Ok(())
}
