//! What devices report about their dispatches.

use crate::{CommandBuffer, Dispatch};
use std::sync::OnceLock;
use std::time::Instant;

/// Receives the timing of dispatches, possibly on several threads at once.
pub trait TimingSink: Send + Sync {
    /// Takes samples of dispatches in `commands`, in the order in which they were recorded.
    /// The samples of one submission may come in several calls.
    fn record(&self, commands: &CommandBuffer, samples: &[DispatchSample]);

    /// Whether to say which workers ran each dispatch, which costs a little time. A device that
    /// can tell asks once for each submission.
    fn wants_worker_spans(&self) -> bool {
        false
    }

    /// Called instead of [`record`](Self::record) for a sink that wants the workers' spans.
    /// `spans` belong to the dispatches in `samples`, and are in the same order.
    fn record_with_workers(
        &self,
        commands: &CommandBuffer,
        samples: &[DispatchSample],
        spans: &[WorkerSpan],
    ) {
        let _ = spans;
        self.record(commands, samples);
    }

    /// Whether to call the two hooks below, outside the dispatch's time. A device that runs kernels
    /// on the host asks once for each submission.
    fn brackets_dispatches(&self) -> bool {
        false
    }

    /// A dispatch is about to start, and nothing else runs on the device until it ends.
    fn before_dispatch(&self) {}

    /// That dispatch has ended.
    fn after_dispatch(&self, dispatch: &Dispatch) {
        let _ = dispatch;
    }
}

/// The moment from which every device counts [`DispatchSample::start_ns`].
pub fn clock_origin() -> Instant {
    static ORIGIN: OnceLock<Instant> = OnceLock::new();
    *ORIGIN.get_or_init(Instant::now)
}

/// The timing of one dispatch.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DispatchSample {
    /// The index of the dispatch in [`CommandBuffer::commands`].
    pub command_index: usize,
    /// When it started, from [`clock_origin`].
    pub start_ns: f64,
    /// How long it took, from its first workgroup's start to its last one's end.
    pub duration_ns: f64,
    /// The time that all workers spent on it together. Its duration on a device that cannot tell.
    pub busy_ns: f64,
    /// Why the times above mean nothing, if so. The dispatch still ran.
    pub fault: Option<SampleFault>,
    /// Whether a device that gathers dispatches into batches submitted this one alone and waited for it.
    pub was_submitted_alone: bool,
}

impl DispatchSample {
    /// A good sample of a dispatch that kept one worker busy throughout.
    #[inline]
    pub fn new(command_index: usize, start_ns: f64, duration_ns: f64) -> Self {
        Self {
            command_index,
            start_ns,
            duration_ns,
            busy_ns: duration_ns,
            fault: None,
            was_submitted_alone: false,
        }
    }

    /// A sample of a dispatch whose time is unknown.
    pub fn faulty(command_index: usize, fault: SampleFault) -> Self {
        Self {
            fault: Some(fault),
            ..Self::new(command_index, 0.0, 0.0)
        }
    }
}

/// A stretch of time that one host thread spent on a dispatch.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WorkerSpan {
    /// The index of the dispatch in [`CommandBuffer::commands`].
    pub command_index: usize,
    /// Which thread, below [`DeviceInfo::workers`](crate::DeviceInfo::workers). One that the
    /// device did not start, such as the one that submits, is 0.
    pub worker: usize,
    /// When it started, from [`clock_origin`].
    pub start_ns: f64,
    /// How long it lasted.
    pub duration_ns: f64,
}

impl WorkerSpan {
    /// A span of `worker` within the dispatch at `command_index`.
    pub fn new(command_index: usize, worker: usize, start_ns: f64, duration_ns: f64) -> Self {
        Self {
            command_index,
            worker,
            start_ns,
            duration_ns,
        }
    }
}

/// Why a sample cannot be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum SampleFault {
    /// A timestamp was never written, or the clock did not move.
    Zero,
    /// The end came before the start.
    Reversed,
    /// It started before its predecessor ended, and may include that one's time.
    Overlapping,
    /// It is longer than the host waited for it.
    TooLong,
    /// The host may have launched it after its first timestamp was taken.
    Late,
}

/// How a device times its dispatches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TimingMethod {
    /// The threads that run the kernel read the host's clock.
    HostClock,
    /// The device writes a timestamp before and after the kernel.
    DeviceTimestamps,
    /// The host submits each dispatch alone and waits for it, so the time includes that round trip.
    HostRoundTrip,
}

impl std::fmt::Display for TimingMethod {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::HostClock => "host clock",
            Self::DeviceTimestamps => "GPU timestamps",
            Self::HostRoundTrip => "host timing, including submit and wait",
        })
    }
}
