//! When each call, submission and dispatch happened.

mod backend;
mod chrome;
mod intake;
mod log;
#[cfg(test)]
mod tests;
mod timeline;

pub use timeline::{Timeline, TimelineDispatch};

use backend::TracedBackend;
use halmark_hal::{Device, Dispatch, WrappedDevices, clock_origin};
use log::Log;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fmt, io};

/// A record of calls, and of what devices did for each, of bounded size.
///
/// ```
/// use halmark_hal::mock::MockBackend;
/// use halmark_hal::{CommandRecorder, Device, Dispatch, ExecutableSource, Submission, Workgroups};
/// use halmark_profile::{Session, Trace};
/// use std::sync::Arc;
///
/// let trace = Trace::new();
/// let devices = trace.wrap(&[Device::new(Arc::new(MockBackend::default()))]);
/// let kernels = devices[0].load_executable(&ExecutableSource::new("mock", b"blur 0 1500"))?;
/// let mut recorder = CommandRecorder::new();
/// recorder.dispatch(Dispatch::new(kernels, 0, Workgroups::Count([1; 3]), vec![], vec![])?)?;
/// let commands = devices[0].create_command_buffer(recorder)?;
///
/// let session = Session::start(&devices)?;
/// trace.begin_call("main");
/// devices[0].submit(Submission::new(&commands))?;
/// trace.end_call();
/// session.finish()?;
///
/// assert_eq!(trace.timeline("main").unwrap().dispatches[0].function, "blur");
/// let mut json = Vec::new();
/// trace.write_chrome(&mut json)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// Work is recorded if it is submitted during a call, to a wrapped device that is being timed.
/// A device may hold its samples back until timing stops, so read the trace after that.
///
/// When the trace is full, the name that takes most room gives up its latest call and records no
/// more. So every name keeps its first calls. Only a name's last remaining call is ever cut short.
///
/// A GPU's clock is only roughly aligned with the host's. Dispatches that would seem to start
/// before their submission are moved later together; their durations are never changed.
#[derive(Clone)]
pub struct Trace {
    log: Arc<Mutex<Log>>,
    wrapped: Arc<WrappedDevices>,
}

impl Trace {
    /// The most calls, submissions, dispatches and workers' spans that a trace holds together.
    pub const MAX_EVENTS: usize = 200_000;
    /// The most bytes that the events take as JSON. Those with long names reach this limit first.
    pub const MAX_BYTES: usize = 30_000_000;

    /// An empty trace.
    pub fn new() -> Self {
        Self::with_room(Self::MAX_BYTES)
    }

    fn with_room(bytes: usize) -> Self {
        Self {
            log: Arc::new(Mutex::new(Log::new(bytes))),
            wrapped: Arc::default(),
        }
    }

    /// Devices to use in place of `devices`. Handles to one device get handles to one wrapper.
    pub fn wrap(&self, devices: &[Device]) -> Vec<Device> {
        self.wrapped.wrap(devices, |inner| {
            let index = lock(&self.log).add_device(&inner.info().name);
            TracedBackend::new(inner, self.log.clone(), index)
        })
    }

    /// Gives the dispatches from now on the layers that `layer_of` names, which is asked once for
    /// each [step](Dispatch::step).
    pub fn name_layers(&self, layer_of: impl Fn(&Dispatch) -> Option<String> + Send + 'static) {
        lock(&self.log).layers = Some((Box::new(layer_of), Default::default()));
    }

    /// Starts a call of `name`, and ends the one before if it is still open.
    pub fn begin_call(&self, name: &str) {
        lock(&self.log).begin_call(name, now_ns);
    }

    /// Ends the open call, if there is one.
    pub fn end_call(&self) {
        let end_ns = now_ns();
        lock(&self.log).end_call(end_ns);
    }

    /// How many calls were left out for want of room.
    pub fn omitted_calls(&self) -> u64 {
        lock(&self.log).omitted_calls
    }

    /// How many calls are there only in part, being too large for their share of the room.
    pub fn partial_calls(&self) -> u64 {
        lock(&self.log).partial_calls()
    }

    /// The recorded call of `name` whose duration is the median, if any call of it has ended.
    pub fn timeline(&self, name: &str) -> Option<Timeline> {
        Timeline::typical(&lock(&self.log), name)
    }

    /// Writes the trace in the JSON format of Chrome's tracing, which Perfetto opens.
    pub fn write_chrome(&self, output: &mut dyn io::Write) -> io::Result<()> {
        chrome::write(&lock(&self.log), output)
    }
}

impl Default for Trace {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Trace").finish_non_exhaustive()
    }
}

fn now_ns() -> u64 {
    clock_origin().elapsed().as_nanos() as u64
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
