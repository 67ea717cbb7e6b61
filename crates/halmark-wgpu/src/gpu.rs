//! wgpu's device and queue, with errors in place of panics and a bound on every wait.

use crate::Options;
use crate::token::Registry;
use halmark_hal::{Error, ErrorKind, Result};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::{Duration, Instant};
use wgpu::{ErrorFilter, PollError, PollType, SubmissionIndex};

/// How long a device that is being dropped waits for its work before it leaves it behind.
pub(crate) const DROP_GRACE: Duration = Duration::from_millis(100);
/// Drivers count a wait in 64 bits of nanoseconds, and add the present time to it.
const LONGEST_WAIT: Duration = Duration::from_secs(365 * 24 * 3600);

pub(crate) struct Gpu {
    pub(crate) device: wgpu::Device,
    queue: wgpu::Queue,
    hardware: wgpu::Adapter,
    pub(crate) adapter: wgpu::AdapterInfo,
    pub(crate) limits: wgpu::Limits,
    pub(crate) features: wgpu::Features,
    pub(crate) shader_checks: bool,
    pub(crate) registry: Arc<Registry>,
    pub(crate) timeout: Duration,
    /// Why the device can do no more work. wgpu's calls go on succeeding after a loss.
    pub(crate) failure: Arc<OnceLock<Error>>,
    host_time_ns: AtomicU64,
}

impl Gpu {
    pub(crate) fn open(
        adapter: &wgpu::Adapter,
        features: wgpu::Features,
        options: &Options,
    ) -> Result<Self> {
        let (info, limits) = (adapter.get_info(), adapter.limits());
        let descriptor = wgpu::DeviceDescriptor {
            required_features: features,
            required_limits: limits.clone(),
            ..Default::default()
        };
        let opened = catch_panic(|| pollster::block_on(adapter.request_device(&descriptor)))?;
        let (device, queue) = opened.map_err(|error| {
            let message = format!("cannot open {}: {error}", info.name);
            Error::new(ErrorKind::Unsupported, message)
        })?;
        let failure = Arc::new(OnceLock::new());
        let (lost, uncaptured) = (Arc::clone(&failure), Arc::clone(&failure));
        device.set_device_lost_callback(move |reason, detail| {
            let message = format!(
                "the GPU was lost ({reason:?}: {detail}); drivers reset it when a kernel faults or \
                 runs for seconds, so try less work in each dispatch"
            );
            lost.get_or_init(|| Error::new(ErrorKind::DeviceLost, message));
        });
        device.on_uncaptured_error(Arc::new(move |error| {
            uncaptured.get_or_init(|| convert(ErrorKind::DeviceLost, &error));
        }));
        Ok(Self {
            device,
            queue,
            hardware: adapter.clone(),
            adapter: info,
            limits,
            features,
            shader_checks: options.shader_checks,
            registry: Arc::default(),
            timeout: options.timeout.min(LONGEST_WAIT),
            failure,
            host_time_ns: AtomicU64::new(0),
        })
    }

    /// Fails if the device is lost or has timed out.
    pub(crate) fn check(&self) -> Result<()> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    pub(crate) fn fail(&self, error: Error) -> Error {
        self.failure.get_or_init(|| error).clone()
    }

    /// Makes calls to wgpu, and returns what it objects to as an error of `kind`.
    pub(crate) fn guard<T>(&self, kind: ErrorKind, calls: impl FnOnce() -> T) -> Result<T> {
        self.check()?;
        let outcome = catch_panic(|| {
            let validation = self.device.push_error_scope(ErrorFilter::Validation);
            let internal = self.device.push_error_scope(ErrorFilter::Internal);
            let memory = self.device.push_error_scope(ErrorFilter::OutOfMemory);
            let value = calls();
            // The first error is the cause of the others.
            let errors = [memory, internal, validation].map(|it| pollster::block_on(it.pop()));
            (value, errors.into_iter().flatten().next())
        });
        let (value, error) = outcome.map_err(|error| self.fail(error))?;
        self.check()?;
        error.map_or(Ok(value), |error| Err(convert(kind, &error)))
    }

    pub(crate) fn submit(&self, commands: wgpu::CommandBuffer) -> Result<SubmissionIndex> {
        let submit = || self.guard(ErrorKind::Failed, || self.queue.submit([commands]));
        self.count_host_time(submit)?
            .ok_or_else(|| Error::new(ErrorKind::Failed, "the GPU's queue refused the commands"))
    }

    pub(crate) fn wait(&self, work: &SubmissionIndex) -> Result<()> {
        self.wait_until(work, None).map(drop)
    }

    /// Whether `work` ended by `deadline`. Only the device's own time-out is an error.
    pub(crate) fn wait_until(
        &self,
        work: &SubmissionIndex,
        deadline: Option<Instant>,
    ) -> Result<bool> {
        let patience = deadline.map(|end| end.saturating_duration_since(Instant::now()));
        let patience = patience.filter(|patience| *patience < self.timeout);
        let has_ended = self.poll(PollType::Wait {
            submission_index: Some(work.clone()),
            timeout: Some(patience.unwrap_or(self.timeout)),
        })?;
        if has_ended || patience.is_some() {
            return Ok(has_ended);
        }
        Err(self.time_out())
    }

    fn time_out(&self) -> Error {
        self.fail(Error::new(
            ErrorKind::TimedOut,
            format!(
                "the GPU did not finish within {:?}, and running work cannot be cancelled; look \
                 for an endless loop, use smaller sizes or allow more time",
                self.timeout
            ),
        ))
    }

    fn poll(&self, request: PollType) -> Result<bool> {
        self.check()?;
        let status = catch_panic(|| self.device.poll(request)).map_err(|it| self.fail(it))?;
        self.check()?;
        match status {
            Ok(_) => Ok(true),
            Err(PollError::Timeout) => Ok(false),
            Err(error) => Err(self.fail(Error::new(ErrorKind::DeviceLost, error.to_string()))),
        }
    }

    /// Shows the first `length` bytes of a mappable buffer whose work has been waited for.
    pub(crate) fn inspect<T>(
        &self,
        buffer: &wgpu::Buffer,
        length: u64,
        inspect: impl FnOnce(&[u8]) -> T,
    ) -> Result<T> {
        let failed = |error: &dyn std::fmt::Display| {
            let message = format!("cannot read from the GPU: {error}");
            Error::new(ErrorKind::Failed, message)
        };
        let (sender, receiver) = mpsc::channel();
        self.guard(ErrorKind::Failed, || {
            buffer.map_async(wgpu::MapMode::Read, ..length, move |outcome| {
                // The receiver is gone only after a failure of its own.
                let _ = sender.send(outcome);
            });
        })?;
        self.poll(PollType::Poll)?;
        // The callback may be running in another thread's poll.
        let mapped = receiver.recv_timeout(self.timeout);
        mapped
            .map_err(|_| self.time_out())?
            .map_err(|it| failed(&it))?;
        self.guard(ErrorKind::Failed, || {
            let value = buffer.get_mapped_range(..length).map(|view| inspect(&view));
            buffer.unmap();
            value.map_err(|error| failed(&error))
        })?
    }

    pub(crate) fn format_features(
        &self,
        format: wgpu::TextureFormat,
    ) -> wgpu::TextureFormatFeatures {
        match (self.features).contains(wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES) {
            true => self.hardware.get_texture_format_features(format),
            false => format.guaranteed_format_features(self.features),
        }
    }

    /// The nanoseconds in a tick of the timestamps.
    pub(crate) fn timestamp_period(&self) -> f64 {
        self.queue.get_timestamp_period().into()
    }

    pub(crate) fn count_host_time<T>(&self, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let value = work();
        (self.host_time_ns).fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
        value
    }

    pub(crate) fn host_time_ns(&self) -> u64 {
        self.host_time_ns.load(Relaxed)
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        let is_idle = self.poll(PollType::Wait {
            submission_index: None,
            timeout: Some(DROP_GRACE),
        });
        if !matches!(is_idle, Ok(true)) {
            // wgpu's queue waits for its work without a limit when it is dropped.
            std::mem::forget((self.device.clone(), self.queue.clone()));
        }
    }
}

/// wgpu reports some failures of a driver only by panicking.
pub(crate) fn catch_panic<T>(calls: impl FnOnce() -> T) -> Result<T> {
    catch_unwind(AssertUnwindSafe(calls)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| panic.downcast_ref::<&str>().copied());
        let message = format!("wgpu failed: {}", text.unwrap_or("it gave no reason"));
        Error::new(ErrorKind::DeviceLost, message)
    })
}

fn convert(kind: ErrorKind, error: &wgpu::Error) -> Error {
    match error {
        wgpu::Error::OutOfMemory { .. } => Error::new(
            ErrorKind::OutOfMemory,
            "the GPU ran out of memory; use smaller sizes",
        ),
        _ => Error::new(kind, error.to_string().trim_end()),
    }
}

/// Refuses a `value` above `limit`. `need` says who needs it, and of what.
pub(crate) fn check_limit(
    value: u64,
    (name, limit): (&str, u64),
    need: impl FnOnce() -> String,
) -> Result<()> {
    if value <= limit {
        return Ok(());
    }
    let message = format!("{}, but this device's {name} is {limit}", need());
    Err(Error::new(ErrorKind::LimitExceeded, message))
}

/// The name and value of one of a device's limits.
macro_rules! limit {
    ($gpu:expr, $name:ident) => {
        (stringify!($name), u64::from($gpu.limits.$name))
    };
}
pub(crate) use limit;

/// Appends advice on how to avoid an error.
pub(crate) fn advise(error: &Error, advice: &str) -> Error {
    Error::new(error.kind(), format!("{error}; {advice}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::encode::{Grid, Launch, Op};

    #[test]
    fn a_lost_device_is_noticed_although_wgpu_carries_on() {
        let gpu = crate::adapter::test_gpu();
        let work = crate::encode::submit(&gpu, &[], None).unwrap();
        gpu.device.destroy();
        assert_eq!(gpu.wait(&work).unwrap_err().kind(), ErrorKind::DeviceLost);
        let later = crate::encode::submit(&gpu, &[], None);
        assert_eq!(later.unwrap_err().kind(), ErrorKind::DeviceLost);
    }

    #[test]
    fn after_a_time_out_all_work_is_refused() {
        let mut gpu = crate::adapter::test_gpu();
        let kernel = crate::wgsl::built_in(&gpu, include_str!("timing/spin.wgsl")).unwrap();
        let result = crate::memory::on_device(&gpu, 4).unwrap();
        let groups = kernel.bind_whole(&gpu, &[result]).unwrap();
        let spin = Launch::new(&kernel, &groups, &[60_000], Grid::Counts([64, 1, 1]));
        gpu.timeout = Duration::ZERO;
        let work = crate::encode::submit(&gpu, &[Op::Launch(spin)], None).unwrap();
        assert_eq!(gpu.wait(&work).unwrap_err().kind(), ErrorKind::TimedOut);
        let later = crate::encode::submit(&gpu, &[], None);
        assert_eq!(later.unwrap_err().kind(), ErrorKind::TimedOut);
    }

    #[test]
    fn a_panic_becomes_an_error() {
        let error = catch_panic(|| panic!("code {}", 7)).unwrap_err();
        assert_eq!(error.to_string(), "wgpu failed: code 7");
    }
}
