//! A back end that records each request and hands it on.

use super::Shared;
use halmark_hal::{
    Backend, Buffer, Command, Error, ErrorKind, Executable, ExecutableSource, HostBytes, Payload,
    Result, Submission, Wrapper,
};
use std::sync::Arc;

pub(super) struct RecordingBackend {
    pub(super) inner: Arc<dyn Backend>,
    pub(super) shared: Arc<Shared>,
    /// Which of the capture's devices this is.
    pub(super) index: usize,
}

impl Wrapper for RecordingBackend {
    fn inner(&self) -> &dyn Backend {
        &*self.inner
    }

    fn allocate(&self, size: u64) -> Result<Buffer> {
        let buffer = self.inner.allocate(size)?;
        self.shared.record(|it| it.allocate(self.index, &buffer));
        Ok(buffer)
    }

    fn import(&self, bytes: HostBytes) -> Result<Buffer> {
        let buffer = self.inner.import(bytes.clone())?;
        self.shared.record(|it| {
            it.allocate(self.index, &buffer)?;
            it.write(self.index, &buffer, 0, &bytes)
        });
        Ok(buffer)
    }

    fn write(&self, buffer: &Buffer, offset: u64, bytes: &[u8]) -> Result<()> {
        self.inner.write(buffer, offset, bytes)?;
        self.shared
            .record(|it| it.write(self.index, buffer, offset, bytes));
        Ok(())
    }

    fn read(&self, buffer: &Buffer, offset: u64, bytes: &mut [u8]) -> Result<()> {
        self.inner.read(buffer, offset, bytes)?;
        self.shared
            .record(|it| it.read(self.index, buffer, offset, bytes.len() as u64));
        Ok(())
    }

    fn load_executable(&self, source: &ExecutableSource<'_>) -> Result<Executable> {
        if source.entry_point.or(source.function_name).is_some() || !source.overrides.is_empty() {
            return Err(Error::new(
                ErrorKind::Unsupported,
                "a replay capture holds only compiled kernels, such as those of a .vmfb module",
            ));
        }
        let executable = self.inner.load_executable(source)?;
        self.shared
            .record(|it| it.load_executable(self.index, source, &executable));
        Ok(executable)
    }

    fn prepare_commands(&self, commands: &[Command]) -> Result<Payload> {
        let prepared = self.inner.prepare_commands(commands)?;
        self.shared
            .record(|it| it.prepare_commands(self.index, commands).map(drop));
        Ok(prepared)
    }

    fn submit(&self, submission: Submission<'_>) -> Result<()> {
        // Record it first, because handing it on may release the submissions that wait for it.
        self.shared.record(|it| it.submit(self.index, submission));
        self.inner.submit(submission)
    }
}
