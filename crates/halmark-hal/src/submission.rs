//! A unit of work for a device's queue.

use crate::semaphore::{fail_all, signal_all};
use crate::{BufferRange, CommandBuffer, Error, Timepoint};

/// Commands, the buffers for their slots, and their place among other work.
#[derive(Clone, Copy, Debug)]
pub struct Submission<'a> {
    commands: Option<&'a CommandBuffer>,
    table: &'a [Option<BufferRange>],
    waits: &'a [Timepoint],
    signals: &'a [Timepoint],
}

impl<'a> Submission<'a> {
    /// Runs `commands`.
    #[inline]
    pub fn new(commands: &'a CommandBuffer) -> Self {
        Self {
            commands: Some(commands),
            ..Self::barrier()
        }
    }

    /// Runs nothing, and only passes its waits on to its signals.
    #[inline]
    pub fn barrier() -> Self {
        Self {
            commands: None,
            table: &[],
            waits: &[],
            signals: &[],
        }
    }

    /// Supplies the ranges that [`Binding::Slot`](crate::Binding::Slot) refers to.
    #[inline]
    #[must_use]
    pub fn bind(self, table: &'a [Option<BufferRange>]) -> Self {
        Self { table, ..self }
    }

    /// Starts only when all of `waits` are reached.
    #[inline]
    #[must_use]
    pub fn after(self, waits: &'a [Timepoint]) -> Self {
        Self { waits, ..self }
    }

    /// Signals all of `signals` when complete.
    #[inline]
    #[must_use]
    pub fn signal(self, signals: &'a [Timepoint]) -> Self {
        Self { signals, ..self }
    }

    /// The commands, unless this is a barrier.
    #[inline]
    pub fn commands(&self) -> Option<&'a CommandBuffer> {
        self.commands
    }

    /// The binding table.
    #[inline]
    pub fn table(&self) -> &'a [Option<BufferRange>] {
        self.table
    }

    /// What must be reached before the commands start.
    #[inline]
    pub fn waits(&self) -> &'a [Timepoint] {
        self.waits
    }

    /// What is reached once the commands have ended.
    #[inline]
    pub fn signals(&self) -> &'a [Timepoint] {
        self.signals
    }

    /// For back ends: reports the work as done. Call it with no lock held.
    #[inline]
    pub fn complete(&self) {
        signal_all(self.signals);
    }

    /// For back ends: reports that the work will never be done. Call it with no lock held.
    pub fn fail(&self, error: &Error) {
        fail_all(self.signals.iter().map(Timepoint::semaphore), error);
    }

    /// A copy that keeps everything alive, for work that is done later.
    pub fn retain(&self) -> OwnedSubmission {
        OwnedSubmission {
            commands: self.commands.cloned(),
            table: self.table.to_vec(),
            waits: self.waits.to_vec(),
            signals: self.signals.to_vec(),
        }
    }
}

/// A [`Submission`] that owns its parts.
#[derive(Clone, Debug)]
pub struct OwnedSubmission {
    commands: Option<CommandBuffer>,
    table: Vec<Option<BufferRange>>,
    waits: Vec<Timepoint>,
    signals: Vec<Timepoint>,
}

impl OwnedSubmission {
    /// The submission.
    pub fn get(&self) -> Submission<'_> {
        Submission {
            commands: self.commands.as_ref(),
            table: &self.table,
            waits: &self.waits,
            signals: &self.signals,
        }
    }
}
