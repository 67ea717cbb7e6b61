//! A back end that rehearses submissions on request, and hands everything on.

use crate::rehearsal::rehearse;
use crate::{Error, Shared, lock};
use halmark_hal::{
    Backend, BufferRange, Command, Device, Result, Submission, TimingMethod, TimingSink, Wrapper,
};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

pub(crate) struct IsolatingBackend {
    inner: Arc<dyn Backend>,
    /// A separate handle to `inner`, so that the copies stay out of the program's memory
    /// statistics.
    stage: Device,
    shared: Arc<Shared>,
    /// The sink of the program's timing session.
    session: Mutex<Option<Arc<dyn TimingSink>>>,
}

impl IsolatingBackend {
    pub(crate) fn new(inner: &Arc<dyn Backend>, shared: &Arc<Shared>) -> Self {
        Self {
            inner: Arc::clone(inner),
            stage: Device::new(Arc::clone(inner)),
            shared: Arc::clone(shared),
            session: Mutex::default(),
        }
    }

    #[cold]
    fn submit_rehearsed(&self, submission: Submission<'_>) -> Result<()> {
        submission.waits().iter().try_for_each(|it| it.wait(None))?;
        let _turn = self.shared.turns.take();
        if let Some(commands) = submission.commands()
            && lock(&self.shared.failure).is_none()
        {
            self.isolate(commands.commands(), submission.table())?;
        }
        self.inner.submit(submission)
    }

    /// Returns only the errors that concern the program: those of its earlier work or its session.
    fn isolate(&self, commands: &[Command], table: &[Option<BufferRange>]) -> Result<()> {
        // This may release further submissions, so it comes before any lock.
        self.stage.wait_idle()?;
        let picks = lock(&self.shared.tally).pick(commands, table);
        if picks.is_empty() {
            return Ok(());
        }
        let session = lock(&self.session).clone();
        if session.is_some() {
            self.stage.stop_timing()?;
        }
        let indices: Vec<usize> = picks.iter().map(|pick| pick.command_index).collect();
        let times = rehearse(&self.stage, commands, table, &indices);
        // A failed rehearsal must leave no error behind for the program to find.
        let drained = self.stage.wait_idle();
        match times.and_then(|times| drained.map(|()| times)) {
            Ok(times) => lock(&self.shared.tally).record(&picks, &times),
            Err(source) => {
                let device = self.inner.info().name.clone();
                *lock(&self.shared.failure) = Some(Error { device, source });
            }
        }
        session.map_or(Ok(()), |sink| self.stage.start_timing(sink).map(drop))
    }
}

impl Wrapper for IsolatingBackend {
    fn inner(&self) -> &dyn Backend {
        &*self.inner
    }

    fn submit(&self, submission: Submission<'_>) -> Result<()> {
        if self.shared.is_active.load(Relaxed) {
            return self.submit_rehearsed(submission);
        }
        self.inner.submit(submission)
    }

    fn start_timing(&self, sink: Arc<dyn TimingSink>) -> Result<TimingMethod> {
        let _turn = self.shared.turns.take();
        let method = self.inner.start_timing(Arc::clone(&sink))?;
        *lock(&self.session) = Some(sink);
        Ok(method)
    }

    fn stop_timing(&self) -> Result<()> {
        let _turn = self.shared.turns.take();
        *lock(&self.session) = None;
        self.inner.stop_timing()
    }
}
