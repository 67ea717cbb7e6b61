//! A device whose times tell what data its kernels saw.

use crate::lock;
use halmark_hal::mock::MockBackend;
use halmark_hal::*;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

/// A kernel takes as many nanoseconds as the first byte of its first binding, times its workgroups
/// along x. It writes that byte plus one to its second binding. Samples come when timing stops.
#[derive(Default)]
pub(super) struct Fake {
    mock: Arc<MockBackend>,
    sink: Mutex<Option<Arc<dyn TimingSink>>>,
    pending: Mutex<Vec<(CommandBuffer, DispatchSample)>>,
    /// Decides a sample from the number of earlier launches and the true time. `None` is a fault.
    pub(super) clock: Option<fn(u64, f64) -> Option<f64>>,
    pub(super) is_full: AtomicBool,
    pub(super) allocations: AtomicU64,
    pub(super) launches: AtomicU64,
    pub(super) streams: AtomicU64,
}

impl Fake {
    pub(super) fn with_clock(clock: fn(u64, f64) -> Option<f64>) -> Self {
        let clock = Some(clock);
        Self {
            clock,
            ..Self::default()
        }
    }

    fn launch(&self, dispatch: &Dispatch, table: &[Option<BufferRange>]) -> Result<Option<f64>> {
        let first_byte = |binding: &Binding| {
            let ((buffer, offset, _), mut byte) = (binding.resolve(table), [0]);
            self.mock.read(buffer, offset, &mut byte).map(|()| byte[0])
        };
        let workgroups = match dispatch.workgroups() {
            Workgroups::Count([x, ..]) => *x,
            Workgroups::Indirect(counts) => first_byte(counts)?.into(),
        };
        let seen = first_byte(&dispatch.bindings()[0])?;
        let (target, offset, _) = dispatch.bindings()[1].resolve(table);
        self.mock.write(target, offset, &[seen.wrapping_add(1)])?;
        let (earlier, ns) = (
            self.launches.fetch_add(1, Relaxed),
            f64::from(seen) * f64::from(workgroups),
        );
        Ok(self.clock.map_or(Some(ns), |clock| clock(earlier, ns)))
    }

    fn transfer(&self, command: &Command, table: &[Option<BufferRange>]) -> Result<()> {
        let mut recorder = CommandRecorder::new();
        match command.clone() {
            Command::Fill {
                target, pattern, ..
            } => recorder.fill(target, &pattern)?,
            Command::Update { source, target, .. } => recorder.update(source, target)?,
            Command::Copy { source, target, .. } => recorder.copy(source, target)?,
            _ => {}
        }
        let device = Device::new(self.mock.clone());
        device.submit(Submission::new(&device.create_command_buffer(recorder)?).bind(table))
    }
}

impl Wrapper for Fake {
    fn inner(&self) -> &dyn Backend {
        &*self.mock
    }

    fn allocate(&self, size: u64) -> Result<Buffer> {
        if self.is_full.load(Relaxed) {
            return Err(Error::new(ErrorKind::OutOfMemory, "memory is full"));
        }
        self.allocations.fetch_add(1, Relaxed);
        self.mock.allocate(size)
    }

    fn submit(&self, submission: Submission<'_>) -> Result<()> {
        let commands = submission.commands().expect("the tests submit no barriers");
        for (index, command) in commands.commands().iter().enumerate() {
            let Command::Dispatch(dispatch) = command else {
                self.transfer(command, submission.table())?;
                continue;
            };
            let sample = match self.launch(dispatch, submission.table())? {
                Some(ns) => DispatchSample::new(index, 0.0, ns),
                None => DispatchSample::faulty(index, SampleFault::Zero),
            };
            if lock(&self.sink).is_some() {
                lock(&self.pending).push((commands.clone(), sample));
            }
        }
        submission.complete();
        Ok(())
    }

    fn start_timing(&self, sink: Arc<dyn TimingSink>) -> Result<TimingMethod> {
        lock(&self.pending).clear();
        *lock(&self.sink) = Some(sink);
        Ok(TimingMethod::DeviceTimestamps)
    }

    fn stop_timing(&self) -> Result<()> {
        let sink = lock(&self.sink).take().expect("timing was started");
        for (commands, sample) in lock(&self.pending).drain(..) {
            sink.record(&commands, &[sample]);
        }
        Ok(())
    }

    fn expect_streams(&self, streams: usize) {
        self.streams.store(streams as u64, Relaxed);
    }

    fn host_time_ns(&self) -> Option<u64> {
        Some(77)
    }
}
