//! A device whose times tell what data its kernels saw.

use crate::lock;
use halmark_hal::mock::MockBackend;
use halmark_hal::*;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

/// A kernel takes as many nanoseconds as the first byte of its first binding, times its workgroups
/// along x. It writes that byte plus one to its second binding. Samples come when timing stops.
pub(super) struct Fake {
    mock: MockBackend,
    sink: Mutex<Option<Arc<dyn TimingSink>>>,
    pending: Arc<Pending>,
    pub(super) is_full: AtomicBool,
    pub(super) allocations: AtomicU64,
    pub(super) launches: Arc<AtomicU64>,
    pub(super) streams: AtomicU64,
}

#[derive(Default)]
struct Pending(Mutex<Vec<(CommandBuffer, Vec<DispatchSample>)>>);

impl TimingSink for Pending {
    fn record(&self, commands: &CommandBuffer, samples: &[DispatchSample]) {
        lock(&self.0).push((commands.clone(), samples.to_vec()));
    }
}

impl Default for Fake {
    fn default() -> Self {
        Self::with_clock(|_, ns| Some(ns))
    }
}

impl Fake {
    /// `clock` decides a sample from the number of earlier launches and the true time. `None` is a
    /// fault.
    pub(super) fn with_clock(
        clock: impl Fn(u64, f64) -> Option<f64> + Send + Sync + 'static,
    ) -> Self {
        let launches = Arc::new(AtomicU64::new(0));
        let count = Arc::clone(&launches);
        let mock = MockBackend::with_kernel(move |launch| {
            let seen = launch.bindings[0][0];
            launch.bindings[1][0] = seen.wrapping_add(1);
            let true_ns = f64::from(seen) * f64::from(launch.workgroups[0]);
            let ns = clock(count.fetch_add(1, Relaxed), true_ns);
            if let Some(sample) = &mut launch.sample {
                sample.duration_ns = ns.unwrap_or(0.0);
                sample.fault = ns.is_none().then_some(SampleFault::Zero);
            }
            Ok(())
        });
        Self {
            mock,
            launches,
            sink: Mutex::default(),
            pending: Arc::default(),
            is_full: false.into(),
            allocations: 0.into(),
            streams: 0.into(),
        }
    }
}

impl Wrapper for Fake {
    fn inner(&self) -> &dyn Backend {
        &self.mock
    }

    fn allocate(&self, size: u64) -> Result<Buffer> {
        if self.is_full.load(Relaxed) {
            return Err(Error::new(ErrorKind::OutOfMemory, "memory is full"));
        }
        self.allocations.fetch_add(1, Relaxed);
        self.mock.allocate(size)
    }

    fn start_timing(&self, sink: Arc<dyn TimingSink>) -> Result<TimingMethod> {
        *lock(&self.sink) = Some(sink);
        self.mock.start_timing(self.pending.clone())
    }

    fn stop_timing(&self) -> Result<()> {
        let sink = lock(&self.sink).take().expect("timing was started");
        for (commands, samples) in lock(&self.pending.0).drain(..) {
            sink.record(&commands, &samples);
        }
        self.mock.stop_timing()
    }

    fn expect_streams(&self, streams: usize) {
        self.streams.store(streams as u64, Relaxed);
    }

    fn host_time_ns(&self) -> Option<u64> {
        Some(77)
    }
}
