//! The device contract, for both CPU devices.

use crate::evictor::Evictor;
use crate::execute::{self, Profiler, Threads};
use crate::memory::Memory;
use crate::plan::Plan;
use crate::queue::Queue;
use crate::{Plugin, WorkerPool, host, loader, lock, vmvx};
use halmark_hal::{
    Backend, Buffer, BufferRange, Command, CommandBuffer, Device, DeviceInfo, DeviceKind, Error,
    ErrorKind, Executable, ExecutableSource, HostBytes, Payload, Result, Submission, TimingMethod,
    TimingSink,
};
use std::env::consts::{ARCH, OS};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

pub(crate) struct CpuBackend {
    info: DeviceInfo,
    /// `None` if the caller is the only worker.
    queue: Option<Arc<Queue>>,
    pinned: Option<WorkerPool>,
    plugins: Vec<Plugin>,
    streams: AtomicUsize,
    /// Saves untimed submissions from taking the lock.
    is_timed: AtomicBool,
    profiler: Mutex<Option<Profiler>>,
    evictor: OnceLock<Evictor>,
}

impl CpuBackend {
    pub(crate) fn open(
        name: &str,
        pool: Option<&WorkerPool>,
        plugins: &[Plugin],
    ) -> Result<Device> {
        let (format, _) = loader::HOST.ok_or_else(|| {
            Error::new(
                ErrorKind::Unsupported,
                format!("{name} needs a Unix system on x86-64 or AArch64, not {OS} on {ARCH}"),
            )
        })?;
        let mut info = DeviceInfo::new(name, DeviceKind::Cpu, TimingMethod::HostClock);
        info.description = host::model_name();
        info.executable_formats = vec![
            format.into(),
            loader::system_format(format),
            vmvx::FORMAT.into(),
        ];
        info.features = host::feature_names();
        info.workers = Some(pool.map_or(1, WorkerPool::workers));
        let pinned = pool.filter(|it| !it.processors().is_empty()).cloned();
        let ids = pinned
            .iter()
            .map(|it| Vec::from_iter(it.processors().iter().map(ToString::to_string)).join(","));
        info.settings.extend(ids.map(|it| ("cpu_ids".into(), it)));
        let pool = pool.filter(|pool| pool.workers() > 1);
        Ok(Device::new(Arc::new(Self {
            info,
            queue: pool.cloned().map(Queue::new),
            pinned,
            plugins: plugins.into(),
            streams: AtomicUsize::new(1),
            is_timed: AtomicBool::new(false),
            profiler: Mutex::default(),
            evictor: OnceLock::new(),
        })))
    }

    fn run(&self, commands: &CommandBuffer, table: &[Option<BufferRange>]) -> Result<()> {
        let threads = match &self.queue {
            Some(queue) => Threads::Pool(queue.pool()),
            None => Threads::Caller,
        };
        if self.is_timed.load(Relaxed)
            && let Some(profiler) = &mut *lock(&self.profiler)
        {
            return profiler.run(commands, table, threads);
        }
        execute::run(commands, table, threads)
    }
}

impl Backend for CpuBackend {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn allocate(&self, size: u64) -> Result<Buffer> {
        Ok(Buffer::new(size, Box::new(Memory::zeroed(size)?)))
    }

    fn import(&self, bytes: HostBytes) -> Result<Buffer> {
        let memory = Memory::constant(bytes)?;
        Ok(Buffer::read_only(memory.len() as u64, Box::new(memory)))
    }

    fn write(&self, buffer: &Buffer, offset: u64, bytes: &[u8]) -> Result<()> {
        buffer.storage::<Memory>()?.write(offset, bytes);
        Ok(())
    }

    fn read(&self, buffer: &Buffer, offset: u64, bytes: &mut [u8]) -> Result<()> {
        buffer.storage::<Memory>()?.read(offset, bytes);
        Ok(())
    }

    fn load_executable(&self, source: &ExecutableSource<'_>) -> Result<Executable> {
        match source.format {
            vmvx::FORMAT => vmvx::load(source),
            _ => loader::load(source, &self.plugins),
        }
    }

    fn prepare_commands(&self, commands: &[Command]) -> Result<Payload> {
        Ok(Box::new(Plan::new(commands)?))
    }

    fn submit(&self, submission: Submission<'_>) -> Result<()> {
        crate::topology::seat_caller(self.pinned.as_ref().map(|it| it.processors()[0]));
        let streams = self.streams.load(Relaxed);
        if streams > 1
            && !self.is_timed.load(Relaxed)
            && let Some(queue) = &self.queue
        {
            return queue.submit(submission, streams);
        }
        submission.waits().iter().try_for_each(|it| it.wait(None))?;
        if let Some(commands) = submission.commands() {
            self.run(commands, submission.table())?;
        }
        submission.complete();
        Ok(())
    }

    fn wait_idle(&self) -> Result<()> {
        self.queue.as_deref().map_or(Ok(()), Queue::wait_idle)
    }

    fn start_timing(&self, sink: Arc<dyn TimingSink>) -> Result<TimingMethod> {
        *lock(&self.profiler) = Some(Profiler::new(sink));
        self.is_timed.store(true, Relaxed);
        Ok(TimingMethod::HostClock)
    }

    fn stop_timing(&self) -> Result<()> {
        self.is_timed.store(false, Relaxed);
        *lock(&self.profiler) = None;
        Ok(())
    }

    fn evict_caches(&self) -> Result<()> {
        let evictor = self.evictor.get_or_init(Evictor::new);
        match &self.queue {
            Some(queue) => queue.pool().on_every_worker(&|| evictor.sweep()),
            None => evictor.sweep(),
        }
        Ok(())
    }

    fn expect_streams(&self, streams: usize) {
        self.streams.store(streams, Relaxed);
    }
}
