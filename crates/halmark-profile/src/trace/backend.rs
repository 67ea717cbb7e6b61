//! A back end that hands every request on, and notes what happens while it is timed.

use super::intake::Intake;
use super::lock;
use super::log::Log;
use halmark_hal::{
    Backend, CommandBuffer, DispatchSample, Result, Submission, TimingMethod, TimingSink,
    WorkerSpan, Wrapper,
};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

pub(super) struct TracedBackend {
    inner: Arc<dyn Backend>,
    intake: Arc<Mutex<Intake>>,
    is_timed: AtomicBool,
}

/// Gives a device's samples to the sink that asked for them, and to the trace.
struct Tee {
    sink: Arc<dyn TimingSink>,
    intake: Arc<Mutex<Intake>>,
}

impl TracedBackend {
    pub(super) fn new(inner: Arc<dyn Backend>, log: Arc<Mutex<Log>>, device: usize) -> Self {
        Self {
            inner,
            intake: Arc::new(Mutex::new(Intake::new(log, device))),
            is_timed: AtomicBool::new(false),
        }
    }
}

impl Wrapper for TracedBackend {
    fn inner(&self) -> &dyn Backend {
        &*self.inner
    }

    fn submit(&self, submission: Submission<'_>) -> Result<()> {
        let Some(commands) = submission
            .commands()
            .filter(|_| self.is_timed.load(Relaxed))
        else {
            return self.inner.submit(submission);
        };
        // No lock is held meanwhile, because samples and further submissions can come from within.
        let ticket = lock(&self.intake).begin_submission(commands);
        let result = self.inner.submit(submission);
        lock(&self.intake).end_submission(commands, ticket, result.is_ok());
        result
    }

    fn start_timing(&self, sink: Arc<dyn TimingSink>) -> Result<TimingMethod> {
        let intake = self.intake.clone();
        let method = self.inner.start_timing(Arc::new(Tee { sink, intake }))?;
        self.is_timed.store(true, Relaxed);
        Ok(method)
    }

    fn stop_timing(&self) -> Result<()> {
        self.is_timed.store(false, Relaxed);
        let result = self.inner.stop_timing();
        lock(&self.intake).expect_nothing();
        result
    }
}

impl TimingSink for Tee {
    fn record(&self, commands: &CommandBuffer, samples: &[DispatchSample]) {
        self.sink.record(commands, samples);
        lock(&self.intake).record(commands, samples, &[]);
    }

    fn wants_worker_spans(&self) -> bool {
        self.sink.wants_worker_spans() || lock(&self.intake).is_recording()
    }

    fn record_with_workers(
        &self,
        commands: &CommandBuffer,
        samples: &[DispatchSample],
        spans: &[WorkerSpan],
    ) {
        self.sink.record_with_workers(commands, samples, spans);
        lock(&self.intake).record(commands, samples, spans);
    }
}
