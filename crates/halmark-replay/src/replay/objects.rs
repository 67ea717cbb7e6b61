//! The objects that a run has made, by their ids in the capture.

use super::parameters::Contents;
use super::step::{Launch, Reference, Work};
use crate::error::Fault;
use halmark_hal::{
    Binding, Buffer, BufferRange, CommandBuffer, CommandRecorder, Device, Dispatch, Executable,
    Workgroups,
};
use std::collections::HashMap;

type Result<T> = std::result::Result<T, Fault>;

pub(super) enum Object<'a> {
    /// Also an allocator or an executable cache.
    Device(&'a Device),
    Buffer(&'a Device, Buffer),
    /// With the loaded index of each recorded function.
    Executable(Executable, Vec<usize>),
    Recording(&'a Device, CommandRecorder),
    /// With its number of dispatches.
    Commands(CommandBuffer, u64),
    /// Work runs one operation at a time, so a semaphore needs only its value.
    Semaphore(u64),
    File(Box<dyn Contents + 'a>),
}

#[derive(Default)]
pub(super) struct Objects<'a>(HashMap<u64, Object<'a>>);

pub(super) fn missing(kind: &str, id: u64) -> Fault {
    Fault::malformed(format!("there is no {kind} #{id}"))
}

impl<'a> Objects<'a> {
    pub(super) fn add(&mut self, id: u64, object: Object<'a>) -> Result<()> {
        if id == 0 || self.0.insert(id, object).is_some() {
            return Err(Fault::malformed(format!("the id #{id} is not free")));
        }
        Ok(())
    }

    pub(super) fn get(&self, id: u64) -> Option<&Object<'a>> {
        self.0.get(&id)
    }

    pub(super) fn get_mut(&mut self, id: u64) -> Option<&mut Object<'a>> {
        self.0.get_mut(&id)
    }

    pub(super) fn remove(&mut self, id: u64) -> Option<Object<'a>> {
        self.0.remove(&id)
    }

    pub(super) fn device(&self, id: u64) -> Result<&'a Device> {
        match self.get(id) {
            Some(&Object::Device(device)) => Ok(device),
            _ => Err(missing("device", id)),
        }
    }

    pub(super) fn semaphore(&mut self, id: u64) -> Result<&mut u64> {
        match self.get_mut(id) {
            Some(Object::Semaphore(value)) => Ok(value),
            _ => Err(missing("semaphore", id)),
        }
    }

    /// With the device that made it.
    pub(super) fn buffer(&self, id: u64) -> Result<(&'a Device, &Buffer)> {
        match self.get(id) {
            Some(&Object::Buffer(device, ref buffer)) => Ok((device, buffer)),
            _ => Err(missing("buffer", id)),
        }
    }

    pub(super) fn range(&self, reference: Reference) -> Result<(&'a Device, BufferRange)> {
        let (device, buffer) = self.buffer(reference.buffer)?;
        Ok((
            device,
            buffer.whole().slice(reference.offset, reference.length())?,
        ))
    }

    pub(super) fn record(&self, recorder: &mut CommandRecorder, work: Work<'_>) -> Result<()> {
        match work {
            Work::Barrier => recorder.barrier(),
            Work::Fill { target, pattern } => recorder.fill(self.binding(target)?, pattern)?,
            Work::Update { target, bytes } => {
                recorder.update(bytes.to_vec().into(), self.binding(target)?)?;
            }
            Work::Copy { source, target } => {
                recorder.copy(self.binding(source)?, self.binding(target)?)?;
            }
            Work::Dispatch(launch) => recorder.dispatch(self.dispatch(launch)?)?,
        }
        Ok(())
    }

    fn dispatch(&self, launch: Launch) -> Result<Dispatch> {
        let Some(Object::Executable(executable, indices)) = self.get(launch.executable) else {
            return Err(missing("executable", launch.executable));
        };
        let index = (indices.get(launch.function as usize))
            .ok_or_else(|| missing("function", launch.function.into()))?;
        let workgroups = match launch.indirect_counts {
            Some(counts) => Workgroups::Indirect(self.binding(counts)?),
            None => Workgroups::Count(launch.counts),
        };
        let bindings = launch.bindings.iter().map(|it| self.binding(*it));
        let bindings = bindings.collect::<Result<_>>()?;
        Ok(Dispatch::new(
            executable.clone(),
            *index,
            workgroups,
            launch.constants,
            bindings,
        )?)
    }

    fn binding(&self, reference: Reference) -> Result<Binding> {
        Ok(match reference.buffer {
            0 => Binding::Slot {
                slot: reference.slot as usize,
                offset: reference.offset,
                length: reference.length(),
            },
            _ => self.range(reference)?.1.into(),
        })
    }
}
