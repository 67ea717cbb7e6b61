//! The checked front of every back end.

use crate::error::check_range;
use crate::holding::Gate;
use crate::memory::{MemoryCounter, MemoryStatistics};
use crate::pool::Pool;
use crate::{
    Backend, Buffer, CommandBuffer, CommandRecorder, DeviceInfo, DeviceKind, Error, ErrorKind,
    Executable, ExecutableSource, HostBytes, Result, Submission, TimingMethod, TimingSink,
};
use std::fmt;
use std::sync::Arc;

/// A handle to something that holds buffers and runs kernels.
#[derive(Clone)]
pub struct Device {
    gate: Arc<Gate>,
    transients: Arc<Pool>,
    counter: MemoryCounter,
}

impl Device {
    /// A device that hands its work to `backend`.
    pub fn new(backend: Arc<dyn Backend>) -> Self {
        Self {
            gate: Gate::new(backend),
            transients: Arc::default(),
            counter: MemoryCounter::default(),
        }
    }

    /// The back end, for another back end to wrap. Calls to it are not checked.
    #[inline]
    pub fn backend(&self) -> &Arc<dyn Backend> {
        self.gate.backend()
    }

    /// `devices` without the further handles to one that came earlier.
    pub fn distinct(devices: &[Self]) -> Vec<&Self> {
        let is_first = |&(index, device): &(usize, &Self)| {
            !devices[..index]
                .iter()
                .any(|earlier| Arc::ptr_eq(earlier.backend(), device.backend()))
        };
        devices
            .iter()
            .enumerate()
            .filter(is_first)
            .map(|(_, device)| device)
            .collect()
    }

    /// What the device is and can do.
    pub fn info(&self) -> &DeviceInfo {
        self.backend().info()
    }

    /// Makes a buffer of zeros.
    pub fn allocate(&self, size: u64) -> Result<Buffer> {
        Ok(self.backend().allocate(size)?.charged_to(&self.counter))
    }

    /// Makes a buffer with arbitrary contents, from the memory of an earlier one where it can.
    pub fn allocate_transient(&self, size: u64) -> Result<Buffer> {
        self.transients.lease(size, || self.allocate(size))
    }

    /// Makes a writable buffer that holds a copy of `bytes`.
    pub fn upload(&self, bytes: &[u8]) -> Result<Buffer> {
        let buffer = self.allocate(bytes.len() as u64)?;
        self.write(&buffer, 0, bytes)?;
        Ok(buffer)
    }

    /// Makes a read-only buffer of `bytes`. A device that can use them in place does.
    pub fn import(&self, bytes: HostBytes) -> Result<Buffer> {
        let buffer = self.backend().import(bytes)?;
        Ok(match self.info().kind {
            DeviceKind::Cpu => buffer,
            _ => buffer.charged_to(&self.counter),
        })
    }

    /// How much memory the buffers made through this handle and its clones have taken.
    pub fn memory_statistics(&self) -> MemoryStatistics {
        self.counter.statistics()
    }

    /// Copies `bytes` into `buffer`. No unfinished work may use that range.
    pub fn write(&self, buffer: &Buffer, offset: u64, bytes: &[u8]) -> Result<()> {
        buffer.check_writable()?;
        check_range("a buffer", offset, bytes.len() as u64, buffer.size())?;
        self.backend().write(buffer, offset, bytes)
    }

    /// Copies from `buffer` into `bytes`. No unfinished work may write that range.
    pub fn read(&self, buffer: &Buffer, offset: u64, bytes: &mut [u8]) -> Result<()> {
        check_range("a buffer", offset, bytes.len() as u64, buffer.size())?;
        self.backend().read(buffer, offset, bytes)
    }

    /// Loads kernels. On some devices they are native code that runs unchecked, so load only
    /// what you trust.
    pub fn load_executable(&self, source: &ExecutableSource<'_>) -> Result<Executable> {
        let info = self.info();
        if !info.loads(source.format) {
            return Err(Error::new(
                ErrorKind::Unsupported,
                format!(
                    "the kernels are {}, but device {} runs {}",
                    source.format,
                    info.name,
                    info.executable_formats.join(" or ")
                ),
            ));
        }
        self.backend().load_executable(source)
    }

    /// Finishes a recording for use on this device.
    pub fn create_command_buffer(&self, recorder: CommandRecorder) -> Result<CommandBuffer> {
        recorder.finish(|commands| self.backend().prepare_commands(commands))
    }

    /// Queues work. An error, now or later, also fails the semaphores that it would have signalled.
    pub fn submit(&self, submission: Submission<'_>) -> Result<()> {
        submission
            .commands()
            .map_or(Ok(()), |commands| commands.check_table(submission.table()))
            .and_then(|()| self.gate.submit(submission))
            .inspect_err(|error| submission.fail(error))
    }

    /// Blocks until all work that can run has run, and returns the first error that no `submit`
    /// has returned.
    pub fn wait_idle(&self) -> Result<()> {
        let finished = self.backend().wait_idle();
        finished.and(self.gate.take_failure())
    }

    /// Announces that up to `streams` independent chains of submissions will be in flight at
    /// once, so that a device that can overlap them does.
    pub fn expect_streams(&self, streams: usize) {
        self.backend().expect_streams(streams.max(1));
    }

    /// Waits for all work, and pushes what it left in the device's caches out of them.
    pub fn evict_caches(&self) -> Result<()> {
        self.wait_idle()?;
        self.backend().evict_caches()
    }

    /// Reports every dispatch submitted from now on to `sink`, and says how they will be timed.
    pub fn start_timing(&self, sink: Arc<dyn TimingSink>) -> Result<TimingMethod> {
        self.wait_idle()?;
        self.backend().start_timing(sink)
    }

    /// Waits for the dispatches being timed, delivers their samples and drops the sink.
    pub fn stop_timing(&self) -> Result<()> {
        let finished = self.wait_idle();
        let stopped = self.backend().stop_timing();
        finished.and(stopped)
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Device({})", self.info().name)
    }
}
