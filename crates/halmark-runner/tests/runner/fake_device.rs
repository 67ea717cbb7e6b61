//! A mock device that can leave work undone and spoil its samples, and the time that it lives in.

use halmark_hal::mock::MockBackend;
use halmark_hal::{
    Backend, CommandBuffer, DeviceInfo, DispatchSample, Error, ErrorKind, Result, TimingMethod,
    TimingSink,
};
use halmark_machine::Interference;
use halmark_runner::Clock;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

/// CPU time runs twice as fast as real time, so that a mix-up shows.
#[derive(Default)]
pub(crate) struct FakeClock {
    now_ns: AtomicU64,
    pub(crate) reads: AtomicU64,
    /// Whether it tells of other work.
    pub(crate) is_watching: AtomicBool,
    lost_ns: AtomicU64,
}

impl FakeClock {
    pub(crate) fn advance(&self, nanoseconds: u64) {
        self.now_ns.fetch_add(nanoseconds, Relaxed);
    }

    /// Lets other work have the core.
    pub(crate) fn lose(&self, nanoseconds: u64) {
        self.lost_ns.fetch_add(nanoseconds, Relaxed);
        self.advance(nanoseconds);
    }
}

impl Clock for FakeClock {
    fn real_time(&self) -> Duration {
        self.reads.fetch_add(1, Relaxed);
        Duration::from_nanos(self.now_ns.load(Relaxed))
    }

    fn cpu_time(&self) -> Duration {
        self.real_time() * 2
    }

    fn watch(&self, pass: &mut dyn FnMut()) -> Option<Interference> {
        let read =
            || [&self.now_ns, &self.lost_ns].map(|it| Duration::from_nanos(it.load(Relaxed)));
        let before = read();
        pass();
        let [wall, lost] = read();
        (self.is_watching.load(Relaxed))
            .then(|| Interference::new(wall - before[0], lost - before[1]))
    }
}

type Edit = fn(&mut DispatchSample);

#[derive(Default)]
pub(crate) struct FakeBackend {
    mock: MockBackend,
    /// Replaces the mock's.
    pub(crate) info: OnceLock<DeviceInfo>,
    clock: Arc<FakeClock>,
    /// Time that passes in the next `wait_idle`.
    pub(crate) backlog_ns: AtomicU64,
    /// Makes the next `wait_idle` fail.
    pub(crate) has_late_failure: AtomicBool,
    pub(crate) evictions: AtomicUsize,
    pub(crate) streams: AtomicUsize,
    pub(crate) is_timing: AtomicBool,
    pub(crate) uses_round_trips: AtomicBool,
    pub(crate) edit_samples: Mutex<Option<Edit>>,
}

impl FakeBackend {
    pub(crate) fn new(clock: Arc<FakeClock>) -> Self {
        Self {
            clock,
            ..Self::default()
        }
    }
}

struct EditingSink(Edit, Arc<dyn TimingSink>);

impl TimingSink for EditingSink {
    fn record(&self, commands: &CommandBuffer, samples: &[DispatchSample]) {
        let mut samples = samples.to_vec();
        samples.iter_mut().for_each(self.0);
        self.1.record(commands, &samples);
    }
}

impl halmark_hal::Wrapper for FakeBackend {
    fn inner(&self) -> &dyn Backend {
        &self.mock
    }

    fn info(&self) -> &DeviceInfo {
        self.info.get().unwrap_or(self.mock.info())
    }

    fn wait_idle(&self) -> Result<()> {
        self.clock.advance(self.backlog_ns.swap(0, Relaxed));
        if self.has_late_failure.swap(false, Relaxed) {
            return Err(Error::new(ErrorKind::Failed, "a kernel failed late"));
        }
        Ok(())
    }

    fn start_timing(&self, sink: Arc<dyn TimingSink>) -> Result<TimingMethod> {
        self.is_timing.store(true, Relaxed);
        let edit = self.edit_samples.lock().unwrap().unwrap_or(|_| ());
        let method = self.mock.start_timing(Arc::new(EditingSink(edit, sink)))?;
        if self.uses_round_trips.load(Relaxed) {
            return Ok(TimingMethod::HostRoundTrip);
        }
        Ok(method)
    }

    fn stop_timing(&self) -> Result<()> {
        self.is_timing.store(false, Relaxed);
        self.mock.stop_timing()
    }

    fn evict_caches(&self) -> Result<()> {
        self.evictions.fetch_add(1, Relaxed);
        self.clock.advance(1_000_000);
        Ok(())
    }

    fn expect_streams(&self, streams: usize) {
        self.streams.store(streams, Relaxed);
    }
}
