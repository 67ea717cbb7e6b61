//! What a device must implement.

use crate::{
    Buffer, Command, DeviceInfo, Error, ErrorKind, Executable, ExecutableSource, HostBytes,
    Payload, Result, Submission, TimingMethod, TimingSink,
};
use std::sync::Arc;

/// The implementation behind a [`Device`](crate::Device).
///
/// The device has already checked each request: ranges lie within their buffers, constant buffers
/// are not the target of a transfer, and binding tables are complete. A back end checks only what
/// is its own, such as limits and whose handles it was given.
pub trait Backend: Send + Sync {
    /// What the device is and can do.
    fn info(&self) -> &DeviceInfo;

    /// Makes a buffer of zeros. `size` may be zero.
    fn allocate(&self, size: u64) -> Result<Buffer>;

    /// Makes a read-only buffer of `bytes`, using them in place where it can.
    fn import(&self, bytes: HostBytes) -> Result<Buffer>;

    /// Copies `bytes` into `buffer`, for every later submission to see.
    fn write(&self, buffer: &Buffer, offset: u64, bytes: &[u8]) -> Result<()>;

    /// Copies from `buffer` into `bytes`, with the effects of all work that has been waited for.
    fn read(&self, buffer: &Buffer, offset: u64, bytes: &mut [u8]) -> Result<()>;

    /// Loads code in one of the formats of [`Backend::info`].
    fn load_executable(&self, source: &ExecutableSource<'_>) -> Result<Executable>;

    /// Does once whatever speeds up the submissions of `commands`. The result comes back from
    /// [`CommandBuffer::prepared`](crate::CommandBuffer::prepared).
    fn prepare_commands(&self, commands: &[Command]) -> Result<Payload>;

    /// Runs a submission, now or later.
    ///
    /// - Each of its waits is settled or promised. For one that another producer has promised,
    ///   it is enough to [`wait`](crate::Timepoint::wait) here.
    /// - Before returning `Ok`, either [`complete`](Submission::complete) it, or
    ///   [`promise`](crate::Timepoint::promise) each signal and complete or fail it later.
    ///   On `Err` the device fails the signals.
    /// - A transient buffer is lent again once its last handle is dropped. Keep the handles until
    ///   the work is done, unless all later use of the memory is ordered after it anyway.
    fn submit(&self, submission: Submission<'_>) -> Result<()>;

    /// Blocks until all submissions are done, and returns the first error that `submit` could not.
    fn wait_idle(&self) -> Result<()>;

    /// Reports every later dispatch to `sink`, and says how they will be timed. The device is idle.
    fn start_timing(&self, sink: Arc<dyn TimingSink>) -> Result<TimingMethod>;

    /// Delivers the outstanding samples and drops the sink. The device is idle.
    fn stop_timing(&self) -> Result<()>;

    /// Announces that up to `streams` independent chains of submissions will be in flight at once.
    /// With one, the default, nothing is gained by returning from `submit` before the work is done.
    fn expect_streams(&self, streams: usize) {
        let _ = streams;
    }

    /// Pushes what earlier work left in the device's caches out of them, and waits for that. The
    /// device is idle. A sink gets no sample of it.
    fn evict_caches(&self) -> Result<()> {
        let message = format!("device {} cannot evict its caches", self.info().name);
        Err(Error::new(ErrorKind::Unsupported, message))
    }

    /// The time that the host has spent so far on encoding commands and handing them to a driver,
    /// without any waiting for the work. `None` on a device that encodes nothing.
    fn host_time_ns(&self) -> Option<u64> {
        None
    }
}
