//! The requests of the device contract, as turns with the queue.

use super::lower::locate;
use super::queue::Queue;
use super::{Kernel, Place, Stream, check_limit};
use crate::Options;
use halmark_hal::{
    Backend, Buffer, Command, Device, DeviceInfo, Executable, ExecutableSource, HostBytes, Payload,
    Result, Submission, TimingMethod, TimingSink,
};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// How long a device that is being dropped waits for its work before it leaves it behind.
const DROP_GRACE: Duration = Duration::from_millis(100);

/// A device on `stream`, whose caches hold well under `evicted_bytes`.
pub(crate) fn open<S: Stream>(
    stream: S,
    info: DeviceInfo,
    evicted_bytes: u64,
    options: &Options,
) -> Result<Device> {
    Ok(Device::new(Arc::new(StreamBackend {
        queue: Queue::new(stream, info, options)?,
        evicted_bytes,
        evictor: OnceLock::new(),
    })))
}

struct StreamBackend<S: Stream> {
    queue: Arc<Queue<S>>,
    evicted_bytes: u64,
    evictor: OnceLock<Result<Place<S>>>,
}

impl<S: Stream> StreamBackend<S> {
    /// Memory of whole words that holds `size` bytes, and is zeroed from `zeros_from` on.
    fn new_memory(&self, size: u64, zeros_from: u64) -> Result<Place<S>> {
        check_limit(self.info(), "max_buffer_size", size, || {
            format!("a buffer needs {size} bytes")
        })?;
        let size = size.max(1).next_multiple_of(4);
        self.queue.turn(|turn| {
            let place = Place::new(turn.stream.allocate(size)?, size);
            let was_idle = turn.is_idle();
            turn.fill(&place.part(zeros_from, size - zeros_from), &[0])?;
            // On an idle device, wait for the fill so that it is not timed with later work. On a
            // busy one, only start it, so that the work in flight is not held up.
            if was_idle {
                turn.finish()
            } else {
                turn.flush()
            }
            .map(|()| place)
        })
    }
}

impl<S: Stream> Backend for StreamBackend<S> {
    fn info(&self) -> &DeviceInfo {
        &self.queue.info
    }

    fn allocate(&self, size: u64) -> Result<Buffer> {
        Ok(Buffer::new(
            size,
            Box::new(self.new_memory(size, 0)?.memory),
        ))
    }

    fn import(&self, bytes: HostBytes) -> Result<Buffer> {
        let size = bytes.len() as u64;
        let buffer = Buffer::read_only(size, Box::new(self.new_memory(size, size)?.memory));
        self.write(&buffer, 0, &bytes).map(|()| buffer)
    }

    fn write(&self, buffer: &Buffer, offset: u64, bytes: &[u8]) -> Result<()> {
        let target = locate(
            &self.queue.stream,
            (buffer, offset, bytes.len() as u64),
            false,
        )?;
        self.queue
            .turn(|turn| turn.update(&target, bytes).and_then(|()| turn.finish()))
    }

    fn read(&self, buffer: &Buffer, offset: u64, bytes: &mut [u8]) -> Result<()> {
        let source = locate(
            &self.queue.stream,
            (buffer, offset, bytes.len() as u64),
            false,
        )?;
        self.queue.turn(|turn| turn.read(&source, bytes))
    }

    fn load_executable(&self, source: &ExecutableSource<'_>) -> Result<Executable> {
        let loaded = self.queue.turn(|turn| turn.stream.load(source))?;
        let (functions, kernels): (_, Vec<Arc<Kernel<S>>>) = (loaded.into_iter())
            .map(|(function, code)| {
                let (name, has_run) = (function.name.clone(), false.into());
                (
                    function,
                    Arc::new(Kernel {
                        name,
                        code,
                        has_run,
                    }),
                )
            })
            .unzip();
        Ok(Executable::new(functions, Box::new(kernels)))
    }

    fn prepare_commands(&self, _: &[Command]) -> Result<Payload> {
        Ok(Box::new(()))
    }

    fn submit(&self, submission: Submission<'_>) -> Result<()> {
        self.queue.submit(submission)
    }

    fn wait_idle(&self) -> Result<()> {
        self.queue.run_until(None, || false)
    }

    fn start_timing(&self, sink: Arc<dyn TimingSink>) -> Result<TimingMethod> {
        self.queue.turn(|turn| {
            turn.state.sink = Some(sink);
            Ok(turn.info.timing)
        })
    }

    fn stop_timing(&self) -> Result<()> {
        self.queue.drop_sink();
        Ok(())
    }

    fn evict_caches(&self) -> Result<()> {
        let memory = self
            .evictor
            .get_or_init(|| self.new_memory(self.evicted_bytes, 0));
        let (memory, half) = (
            memory.as_ref().map_err(Clone::clone)?,
            self.evicted_bytes / 2,
        );
        self.queue.turn(|turn| {
            turn.copy(memory.part(0, half), memory.part(half, half))?;
            turn.finish()
        })
    }

    fn host_time_ns(&self) -> Option<u64> {
        Some(self.queue.host_time().as_nanos() as u64)
    }
}

impl<S: Stream> Drop for StreamBackend<S> {
    fn drop(&mut self) {
        // The queue and the semaphores that it has promised keep each other alive until the work
        // ends. An error has reached those semaphores.
        let _ = self
            .queue
            .run_until(Some(Instant::now() + DROP_GRACE), || false);
    }
}
