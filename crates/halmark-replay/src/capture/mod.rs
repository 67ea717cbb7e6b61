//! Writing a capture.

mod backend;
mod file;
mod payload;
mod recorder;

use crate::Result;
use crate::error::Fault;
use backend::RecordingBackend;
use file::CaptureFile;
use halmark_hal::Device;
use recorder::Recorder;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A capture that is being written.
///
/// It holds the submissions in an order in which they can run one after another. Dropping it
/// without [`finish`](Self::finish) leaves the path as it was.
pub struct Capture {
    path: PathBuf,
    shared: Arc<Shared>,
}

/// The recorder, or what stopped it. `None` once the capture has ended.
struct Shared(Mutex<Option<Result<Recorder, Fault>>>);

impl Capture {
    /// Starts a capture. A regular file at `path` keeps its contents until the capture is finished.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let recorder = CaptureFile::create(path)
            .and_then(Recorder::new)
            .map_err(|fault| fault.of("write", path))?;
        Ok(Self {
            path: path.to_owned(),
            shared: Arc::new(Shared(Mutex::new(Some(Ok(recorder))))),
        })
    }

    /// Devices that record their work and hand it on to `devices`. They must use only buffers and
    /// executables that they made themselves. After the capture has ended they only hand work on.
    ///
    /// Each entry counts as a device of the capture. The work of a device that is given twice is
    /// recorded on its first entry.
    pub fn wrap(&self, devices: &[Device]) -> Vec<Device> {
        let mut wrappers: Vec<Device> = Vec::new();
        for device in devices {
            let mut index = 0;
            self.shared.record(|recorder| {
                index = recorder.add_device()?;
                Ok(())
            });
            let inner = device.backend();
            let earlier = (devices.iter().zip(&wrappers))
                .find(|(earlier, _)| Arc::ptr_eq(earlier.backend(), inner));
            wrappers.push(match earlier {
                Some((_, wrapper)) => wrapper.clone(),
                None => Device::new(Arc::new(RecordingBackend {
                    inner: Arc::clone(inner),
                    shared: Arc::clone(&self.shared),
                    index,
                })),
            });
        }
        wrappers
    }

    /// Starts a named stretch of work that replay tools can time. Scopes may nest.
    pub fn begin_scope(&self, name: &str) {
        self.shared.record(|recorder| recorder.begin_scope(name));
    }

    /// Ends the innermost scope, which must be called `name`.
    pub fn end_scope(&self, name: &str) {
        self.shared.record(|recorder| recorder.end_scope(name));
    }

    /// Ends the scopes that are still open and puts the file in place, or returns the first error
    /// since the capture began.
    pub fn finish(self) -> Result<()> {
        let state = self.shared.lock().take();
        state
            .map_or(Ok(()), |recorder| recorder?.finish())
            .map_err(|fault| fault.of("write", &self.path))
    }
}

impl Drop for Capture {
    /// The wrappers may live on, and must not keep an unfinished file.
    fn drop(&mut self) {
        self.shared.lock().take();
    }
}

impl fmt::Debug for Capture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Capture").field(&self.path).finish()
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Option<Result<Recorder, Fault>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn record(&self, write: impl FnOnce(&mut Recorder) -> Result<(), Fault>) {
        let mut state = self.lock();
        if let Some(Ok(recorder)) = &mut *state
            && let Err(fault) = write(recorder)
        {
            *state = Some(Err(fault));
        }
    }
}
