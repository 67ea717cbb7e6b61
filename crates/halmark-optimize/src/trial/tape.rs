//! One call's work, recorded so that it can run again with other kernels.

use halmark_hal::{
    Backend, Buffer, BufferRange, Command, CommandBuffer, CommandRecorder, Device, Dispatch, Error,
    ErrorKind, OwnedSubmission, Result, Submission, Wrapper,
};
use std::collections::btree_map::{BTreeMap, Entry};
use std::sync::{Arc, Mutex};

#[derive(Default)]
pub(super) struct Tape {
    pub(super) submissions: Vec<OwnedSubmission>,
    /// Each buffer that the work could write, as it was before. By its id.
    before: BTreeMap<u64, (Buffer, Vec<u8>)>,
}

/// A device that can put what it is given on a tape.
pub(super) struct Recorder {
    inner: Arc<dyn Backend>,
    tape: Mutex<Option<Tape>>,
    runs_work: bool,
}

impl Recorder {
    pub(super) fn new(device: &Device, runs_work: bool) -> (Arc<Self>, Device) {
        let (inner, tape) = (device.backend().clone(), Mutex::default());
        let recorder = Arc::new(Self {
            inner,
            tape,
            runs_work,
        });
        (recorder.clone(), Device::new(recorder))
    }

    pub(super) fn record<T, E>(&self, call: impl FnOnce() -> Result<T, E>) -> Result<Tape, E> {
        *self.tape() = Some(Tape::default());
        let called = call();
        let tape = self.tape().take();
        called.map(|_| tape.unwrap_or_default())
    }

    fn tape(&self) -> std::sync::MutexGuard<'_, Option<Tape>> {
        self.tape.lock().expect("nothing panics under the lock")
    }
}

impl Wrapper for Recorder {
    fn inner(&self) -> &dyn Backend {
        &*self.inner
    }

    fn submit(&self, submission: Submission<'_>) -> Result<()> {
        submission.waits().iter().try_for_each(|it| it.wait(None))?;
        if let (Some(commands), Some(tape)) = (submission.commands(), &mut *self.tape()) {
            for range in dispatches(commands).flat_map(|it| writable(it, submission.table())) {
                let buffer = range.buffer();
                if let Entry::Vacant(entry) = tape.before.entry(buffer.id()) {
                    entry.insert((buffer.clone(), read(&*self.inner, &buffer.whole())?));
                }
            }
            tape.submissions.push(submission.retain());
        }
        match self.runs_work {
            true => self.inner.submit(submission),
            false => {
                submission.complete();
                Ok(())
            }
        }
    }
}

impl Tape {
    /// Puts the memory back, so that no result of the recorded call can pass for a candidate's.
    pub(super) fn rewind(&self, device: &Device) -> Result<()> {
        (self.before.values()).try_for_each(|(buffer, bytes)| device.write(buffer, 0, bytes))
    }

    /// Each submission's commands and binding table.
    pub(super) fn work(&self) -> impl Iterator<Item = (&CommandBuffer, &[Option<BufferRange>])> {
        let submissions = self.submissions.iter().map(OwnedSubmission::get);
        submissions.filter_map(|it| Some((it.commands()?, it.table())))
    }
}

pub(super) fn dispatches(commands: &CommandBuffer) -> impl Iterator<Item = &Dispatch> {
    commands
        .commands()
        .iter()
        .filter_map(|command| match command {
            Command::Dispatch(dispatch) => Some(dispatch),
            _ => None,
        })
}

/// The memory that a dispatch could write.
pub(super) fn writable(dispatch: &Dispatch, table: &[Option<BufferRange>]) -> Vec<BufferRange> {
    let mut bound = Vec::from_iter(dispatch.bindings().iter().map(|it| it.resolve(table)));
    bound.retain(|(buffer, ..)| buffer.is_writable());
    bound.dedup_by_key(|(buffer, offset, length)| (buffer.id(), *offset, *length));
    Vec::from_iter(
        bound
            .into_iter()
            .flat_map(|(it, offset, length)| it.range(offset, length)),
    )
}

pub(super) fn read(device: &dyn Backend, range: &BufferRange) -> Result<Vec<u8>> {
    let mut bytes = vec![0; range.length() as usize];
    device
        .read(range.buffer(), range.offset(), &mut bytes)
        .map(|()| bytes)
}

/// `commands` as a command buffer, in which `kernel` gives the dispatches' kernels and counts.
pub(super) fn swapped<'a>(
    device: &Device,
    commands: &'a [Command],
    kernel: impl Fn(&'a Dispatch) -> &'a Dispatch,
) -> Result<CommandBuffer> {
    let mut recorder = CommandRecorder::new();
    for command in commands {
        match command {
            Command::Barrier => recorder.barrier(),
            Command::Fill {
                target, pattern, ..
            } => recorder.fill(target.clone(), pattern)?,
            Command::Update { source, target, .. } => {
                recorder.update(source.clone(), target.clone())?
            }
            Command::Copy { source, target, .. } => {
                recorder.copy(source.clone(), target.clone())?
            }
            Command::Dispatch(dispatch) => {
                let kernel = kernel(dispatch);
                recorder.dispatch(Dispatch::new(
                    kernel.executable().clone(),
                    kernel.function_index(),
                    kernel.workgroups().clone(),
                    dispatch.constants().into(),
                    dispatch.bindings().into(),
                )?)?;
            }
            _ => {
                return Err(Error::new(
                    ErrorKind::Unsupported,
                    "a command cannot be run again",
                ));
            }
        }
    }
    device.create_command_buffer(recorder)
}

pub(super) fn play(
    device: &Device,
    commands: &CommandBuffer,
    table: &[Option<BufferRange>],
) -> Result<()> {
    device.submit(Submission::new(commands).bind(table))?;
    device.wait_idle()
}
