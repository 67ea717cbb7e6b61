//! Batches on the device's queue.

use super::failed;
use super::gpu::Gpu;
use super::memory::{Heap, Memory};
use super::pipeline::{Pipeline, check_bindings};
use super::record::Recorder;
use crate::stream::{Launch, Op, Stream, foreign};
use crate::{SpirvKernel, lock};
use ash::vk;
use gpu_allocator::MemoryLocation;
use halmark_hal::{DeviceInfo, Error, ExecutableSource, FunctionInfo, Result, SampleFault};
use std::ptr::NonNull;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

/// Drivers count a wait in 64 bits of nanoseconds, and add the present time to it.
const LONGEST_WAIT: Duration = Duration::from_secs(365 * 24 * 3600);

pub(crate) struct VulkanStream {
    gpu: Arc<Gpu>,
    info: DeviceInfo,
    heap: Arc<Heap>,
    queue: Mutex<vk::Queue>,
    idle: Arc<Mutex<Vec<Recorder>>>,
}

pub(crate) struct Work {
    /// It is `None` only in `drop`, which returns it to `home` for reuse.
    recorder: Option<Recorder>,
    home: Arc<Mutex<Vec<Recorder>>>,
}

impl Work {
    fn recorder(&self) -> &Recorder {
        self.recorder.as_ref().expect("it is taken only in `drop`")
    }
}

impl Drop for Work {
    fn drop(&mut self) {
        lock(&self.home).extend(self.recorder.take());
    }
}

impl VulkanStream {
    pub(super) fn new(gpu: Arc<Gpu>, info: DeviceInfo) -> Result<Self> {
        Ok(Self {
            heap: Heap::new(&gpu)?,
            // SAFETY: The device was made with this queue.
            queue: Mutex::new(unsafe { gpu.device.get_device_queue(gpu.family, 0) }),
            gpu,
            info,
            idle: Arc::default(),
        })
    }

    fn submit(&self, record: impl FnOnce(&mut Recorder) -> Result<(), vk::Result>) -> Result<Work> {
        let mut recorder = lock(&self.idle)
            .pop()
            .map_or_else(|| Recorder::new(&self.gpu), Ok)?;
        record(&mut recorder).map_err(failed("record commands"))?;
        let commands = [recorder.commands];
        let batch = [vk::SubmitInfo::default().command_buffers(&commands)];
        // SAFETY: The commands are whole, the fence has been reset, and the queue is locked.
        unsafe {
            self.gpu
                .device
                .queue_submit(*lock(&self.queue), &batch, recorder.fence)
        }
        .map_err(failed("submit commands"))?;
        Ok(Work {
            recorder: Some(recorder),
            home: Arc::clone(&self.idle),
        })
    }
}

impl Stream for VulkanStream {
    type Memory = Memory;
    type Code = Pipeline;
    type Work = Work;

    const LEAST_PATTERN: usize = 4;
    const READS_COUNTS: bool = true;
    const HIDES_FAULTS: bool = false;

    fn failure(&self) -> &OnceLock<Error> {
        &self.gpu.failure
    }

    fn allocate(&self, size: u64) -> Result<Memory> {
        self.heap.allocate(size, MemoryLocation::GpuOnly)
    }

    fn allocate_shared(&self, size: u64) -> Result<(Memory, NonNull<u8>)> {
        let memory = self.heap.allocate(size, MemoryLocation::GpuToCpu)?;
        let address = memory
            .allocation
            .mapped_ptr()
            .expect("memory for the host is mapped");
        Ok((memory, address.cast()))
    }

    fn is_foreign(&self, memory: &Memory, _: bool) -> Result<bool> {
        Arc::ptr_eq(&memory.heap, &self.heap)
            .then_some(false)
            .ok_or_else(|| foreign("a buffer"))
    }

    fn load(&self, source: &ExecutableSource<'_>) -> Result<Vec<(FunctionInfo, Pipeline)>> {
        let spare = self.allocate(4)?;
        let load = |kernel: Result<SpirvKernel>| {
            let kernel = kernel?;
            let pipeline = Pipeline::new(&self.gpu, &self.info, &kernel)?;
            // Some drivers generate code only at the first dispatch, even one that runs nothing.
            let work = self.submit(|it| {
                it.record_warm_up(&pipeline, kernel.function.constant_count, spare.buffer)
            })?;
            self.wait(&work, LONGEST_WAIT)?;
            Ok((kernel.function, pipeline))
        };
        SpirvKernel::read(source.data, source.constants)?
            .map(load)
            .collect()
    }

    fn check(&self, launch: &Launch<Self>) -> Result<()> {
        match Arc::ptr_eq(&launch.kernel.code.gpu, &self.gpu) {
            true => check_bindings(&self.info, launch),
            false => Err(foreign("an executable")),
        }
    }

    fn start(&self, ops: &[Op<Self>]) -> Result<Work> {
        self.submit(|it| it.record(ops))
    }

    fn wait(&self, work: &Work, patience: Duration) -> Result<bool> {
        let nanoseconds = patience.min(LONGEST_WAIT).as_nanos() as u64;
        // SAFETY: The fence lives, and is not reset while anyone holds its work.
        match unsafe {
            self.gpu
                .device
                .wait_for_fences(&[work.recorder().fence], true, nanoseconds)
        } {
            Err(vk::Result::TIMEOUT) => Ok(false),
            ended => ended.map(|()| true).map_err(failed("wait for the GPU")),
        }
    }

    fn stamps(&self, work: &Work) -> Result<Result<Vec<f64>, SampleFault>> {
        let mut ticks = vec![0u64; work.recorder().stamps as usize];
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: The work has ended, and wrote each of these queries.
        unsafe {
            self.gpu
                .device
                .get_query_pool_results(work.recorder().queries, 0, &mut ticks, flags)
        }
        .map_err(failed("read timestamps"))?;
        // The counter wraps around after its valid bits.
        let mask = u64::MAX >> (64 - self.gpu.timestamp_bits);
        let period = f64::from(self.gpu.limits.timestamp_period);
        Ok(Ok(ticks
            .iter()
            .map(|it| (it.wrapping_sub(ticks[0]) & mask) as f64 * period)
            .collect()))
    }
}
