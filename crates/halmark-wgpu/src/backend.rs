//! The device contract, on one adapter.

use crate::encode::{self, Op};
use crate::gpu::{DROP_GRACE, Gpu};
use crate::lower::Lowering;
use crate::memory::{self, Memory, WORD};
use crate::queue::Queue;
use crate::timing::{self, KnownMode, Timer};
use crate::transfer::{Place, copy_words};
use crate::{Timing, VULKAN_FORMAT, WGSL_FORMAT, evictor, kernel, vulkan, wgsl};
use halmark_hal::{
    Backend, Buffer, Command, DeviceInfo, Error, ErrorKind, Executable, ExecutableSource,
    HostBytes, Payload, Result, Submission, TimingMethod, TimingSink,
};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

/// Reads and writes go in pieces of this size, so that they need little memory of their own.
const STAGING_BYTES: usize = 8 << 20;

pub(crate) struct GpuBackend {
    info: DeviceInfo,
    queue: Arc<Queue>,
    timing: Timing,
    /// The timing mode that the self-test chose.
    mode: OnceLock<Arc<KnownMode>>,
    sweep: OnceLock<Result<Op>>,
}

impl GpuBackend {
    pub(crate) fn new(info: DeviceInfo, gpu: Gpu, timing: Timing) -> Result<Self> {
        Ok(Self {
            info,
            queue: Queue::new(gpu)?,
            timing,
            mode: OnceLock::new(),
            sweep: OnceLock::new(),
        })
    }

    fn gpu(&self) -> &Gpu {
        &self.queue.gpu
    }

    fn new_memory(&self, size: u64) -> Result<Memory> {
        self.queue
            .state()
            .lowering
            .bindings
            .forget_dropped(self.gpu());
        Memory::new(self.gpu(), size)
    }

    /// Runs any steps that `add` adds, so that no later measurement pays for them.
    fn run_now<T>(&self, add: impl FnOnce(&mut Lowering, &mut Vec<Op>) -> T) -> Result<T> {
        let mut guard = self.queue.state();
        let state = &mut *guard;
        let before = state.steps.ops.len();
        let value = add(&mut state.lowering, &mut state.steps.ops);
        let has_added = state.steps.ops.len() > before;
        drop(guard);
        if has_added {
            self.queue.finish(None)?;
        }
        Ok(value)
    }

    /// Returns once the bytes have arrived, so that no later measurement pays for them.
    fn upload(&self, target: &wgpu::Buffer, offset: u64, bytes: &[u8]) -> Result<()> {
        let offsets = (offset..).step_by(STAGING_BYTES);
        for (offset, piece) in offsets.zip(bytes.chunks(STAGING_BYTES)) {
            let staged = memory::staged(self.gpu(), piece)?;
            let (source, target) = (Place(&staged, 0), Place(target, offset));
            let mut guard = self.queue.state();
            let state = &mut *guard;
            let (transfers, ops) = (&mut state.lowering.transfers, &mut state.steps.ops);
            transfers.copy(self.gpu(), ops, source, target, piece.len() as u64)?;
            drop(guard);
            self.queue.finish(None)?;
        }
        Ok(())
    }

    /// Writes `bytes`, which end with their buffer, and zeros in its padding.
    fn upload_to_end(&self, target: &wgpu::Buffer, offset: u64, bytes: &[u8]) -> Result<()> {
        let (words, rest) = bytes.split_at(bytes.len() - bytes.len() % WORD as usize);
        self.upload(target, offset, words)?;
        let mut last_word = rest.to_vec();
        last_word.resize(rest.len().next_multiple_of(WORD as usize), 0);
        self.upload(target, offset + words.len() as u64, &last_word)
    }
}

impl Backend for GpuBackend {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn allocate(&self, size: u64) -> Result<Buffer> {
        let memory = self.new_memory(size)?;
        // Left alone, wgpu would zero the buffer during the first work that uses it.
        let mut state = self.queue.state();
        let was_idle = state.is_idle();
        state.steps.ops.push(Op::Clear {
            target: (memory.buffer.clone(), 0),
            length: memory.buffer.size(),
        });
        drop(state);
        if was_idle {
            self.queue.finish(None)?;
        }
        Ok(Buffer::new(size, Box::new(memory)))
    }

    fn import(&self, bytes: HostBytes) -> Result<Buffer> {
        let memory = self.new_memory(bytes.len() as u64)?;
        self.upload_to_end(&memory.buffer, 0, &bytes)?;
        Ok(Buffer::read_only(bytes.len() as u64, Box::new(memory)))
    }

    fn write(&self, buffer: &Buffer, offset: u64, bytes: &[u8]) -> Result<()> {
        let memory = Memory::of(self.gpu(), buffer)?;
        self.run_now(|it, ops| it.bindings.textures.before_use(ops, memory))?;
        if offset.is_multiple_of(WORD) && offset + bytes.len() as u64 == buffer.size() {
            self.upload_to_end(&memory.buffer, offset, bytes)?;
        } else {
            self.upload(&memory.buffer, offset, bytes)?;
        }
        self.run_now(|it, ops| it.bindings.textures.after_write(ops, memory))
    }

    fn read(&self, buffer: &Buffer, offset: u64, bytes: &mut [u8]) -> Result<()> {
        let gpu = self.gpu();
        let memory = Memory::of(gpu, buffer)?;
        self.run_now(|it, ops| it.bindings.textures.before_use(ops, memory))?;
        let source = &memory.buffer;
        self.queue.finish(None)?;
        let skew = offset % WORD;
        let offsets = (offset - skew..).step_by(STAGING_BYTES);
        for (offset, piece) in offsets.zip(bytes.chunks_mut(STAGING_BYTES)) {
            let staged = memory::for_reading(gpu, skew + piece.len() as u64)?;
            let mut ops = Vec::new();
            copy_words(
                &mut ops,
                Place(source, offset),
                Place(&staged, 0),
                staged.size(),
            );
            gpu.wait(&encode::submit(gpu, &ops, None)?)?;
            gpu.inspect(&staged, staged.size(), |words| {
                piece.copy_from_slice(&words[skew as usize..][..piece.len()]);
            })?;
        }
        Ok(())
    }

    fn load_executable(&self, source: &ExecutableSource<'_>) -> Result<Executable> {
        Ok(kernel::executable(match source.format {
            WGSL_FORMAT => vec![wgsl::load(&self.queue, source)?],
            // A caller can get here past the device's own check of the format.
            VULKAN_FORMAT if self.info.loads(VULKAN_FORMAT) => vulkan::load(self.gpu(), source)?,
            other => {
                let message = format!("this GPU device cannot load kernels that are {other}");
                return Err(Error::new(ErrorKind::Unsupported, message));
            }
        }))
    }

    fn prepare_commands(&self, commands: &[Command]) -> Result<Payload> {
        let prepared = self.run_now(|it, ops| it.prepare(self.gpu(), ops, commands))??;
        Ok(Box::new(prepared))
    }

    fn submit(&self, submission: Submission<'_>) -> Result<()> {
        self.queue.submit(submission)
    }

    fn wait_idle(&self) -> Result<()> {
        self.queue.wait_idle()
    }

    fn start_timing(&self, sink: Arc<dyn TimingSink>) -> Result<TimingMethod> {
        let mode = match self.mode.get() {
            Some(mode) => mode,
            None => {
                let mode = timing::choose_mode(self.gpu(), self.timing)?;
                self.mode.get_or_init(|| Arc::new(KnownMode::new(mode)))
            }
        };
        self.queue.state().timer = Some(Timer::new(self.gpu(), mode.clone(), sink)?);
        Ok(mode.get().method())
    }

    fn stop_timing(&self) -> Result<()> {
        let timer = self.queue.state().timer.take();
        timer.map_or(Ok(()), |mut timer| timer.deliver(self.gpu()))
    }

    fn evict_caches(&self) -> Result<()> {
        let gpu = self.gpu();
        let sweep = self.sweep.get_or_init(|| evictor::sweep(gpu));
        let ops = std::slice::from_ref(sweep.as_ref().map_err(Error::clone)?);
        // The sweep bypasses the queue, so that it is not timed.
        gpu.wait(&encode::submit(gpu, ops, None)?)
    }

    fn host_time_ns(&self) -> Option<u64> {
        Some(self.gpu().host_time_ns())
    }
}

impl Drop for GpuBackend {
    fn drop(&mut self) {
        // The queue and the semaphores that it has promised keep each other alive until the work
        // ends. An error has reached those semaphores.
        let _ = self.queue.finish(Some(Instant::now() + DROP_GRACE));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use halmark_hal::{CommandRecorder, Device, DeviceKind, Dispatch, Workgroups};

    #[test]
    fn bind_groups_are_shared_by_command_buffers_and_die_with_their_buffers() {
        let info = DeviceInfo::new("gpu", DeviceKind::Gpu, TimingMethod::HostRoundTrip);
        let backend =
            Arc::new(GpuBackend::new(info, crate::adapter::test_gpu(), Timing::Auto).unwrap());
        let device = Device::new(backend.clone());
        let shader = b"@group(0) @binding(0) var<storage, read_write> n: u32;
            @compute @workgroup_size(1) fn main() { n += 1u; }";
        let kernel = backend.load_executable(&ExecutableSource::new(WGSL_FORMAT, shader));
        let run = |buffer: &Buffer| {
            let (kernel, one) = (kernel.clone().unwrap(), Workgroups::Count([1; 3]));
            let dispatch = Dispatch::new(kernel, 0, one, vec![], vec![buffer.whole().into()]);
            let mut recorder = CommandRecorder::new();
            recorder.dispatch(dispatch.unwrap()).unwrap();
            let commands = device.create_command_buffer(recorder).unwrap();
            device.submit(Submission::new(&commands)).unwrap();
            backend.queue.state().lowering.bindings.len()
        };
        let (first, second) = (device.allocate(4).unwrap(), device.allocate(4).unwrap());
        assert_eq!([run(&first), run(&first), run(&second)], [1, 1, 2]);
        drop(first);
        assert_eq!(run(&second), 1);
    }
}
