//! A device that computes, in a random order that only semaphores and barriers constrain.

use halmark_hal::mock::MockBackend;
use halmark_hal::{
    Backend, Buffer, Command, DeviceInfo, Executable, ExecutableSource, HostBytes, OwnedSubmission,
    Payload, Producer, Result, Submission, Timepoint, TimingMethod, TimingSink,
};
use halmark_hal::{Binding, CommandRecorder, Device};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Instant;

/// What the test kernel makes of its constant and the words that it reads.
pub(crate) fn mix(words: impl IntoIterator<Item = u32>) -> u32 {
    let step = |hash: u32, word| hash.wrapping_mul(31).wrapping_add(word);
    words.into_iter().fold(0, step)
}

/// Its kernels are named by a letter for each binding, which is one `u32`: `r` is read, `w` is
/// written and `m` both. They write the [`mix`] of what they read.
pub(crate) struct Shuffler(Arc<Engine>);

struct Engine {
    memory: Device,
    queue: Mutex<Queue>,
    creations: AtomicUsize,
}

struct Queue {
    random: u64,
    running: Vec<Running>,
}

struct Running {
    submission: OwnedSubmission,
    /// The commands left between each two barriers, last first.
    groups: Vec<Vec<Command>>,
}

impl Shuffler {
    pub(crate) fn new(seed: u64) -> Arc<Self> {
        Arc::new(Self(Arc::new(Engine {
            memory: Device::new(Arc::new(MockBackend::default())),
            queue: Mutex::new(Queue {
                random: seed,
                running: Vec::new(),
            }),
            creations: AtomicUsize::new(0),
        })))
    }

    /// How many buffers, executables and command buffers it has made.
    pub(crate) fn creations(&self) -> usize {
        self.0.creations.load(Ordering::Relaxed)
    }

    fn create(&self) -> &Device {
        self.0.creations.fetch_add(1, Ordering::Relaxed);
        &self.0.memory
    }
}

impl Queue {
    fn below(&mut self, bound: usize) -> usize {
        self.random = (self.random.wrapping_mul(6364136223846793005)).wrapping_add(1);
        (self.random >> 33) as usize % bound
    }
}

impl Engine {
    /// Runs one command or ends one submission, if any can.
    fn advance(&self) -> Result<bool> {
        let mut queue = self.queue.lock().unwrap();
        let can_run = |index: &usize| {
            let waits = queue.running[*index].submission.get().waits();
            waits.iter().all(Timepoint::is_reached)
        };
        let ready: Vec<usize> = (0..queue.running.len()).filter(can_run).collect();
        if ready.is_empty() {
            return Ok(false);
        }
        let index = ready[queue.below(ready.len())];
        let Some(mut group) = queue.running[index].groups.pop() else {
            let done = queue.running.remove(index);
            drop(queue);
            done.submission.get().complete();
            return Ok(true);
        };
        let command = group.remove(queue.below(group.len()));
        if !group.is_empty() {
            queue.running[index].groups.push(group);
        }
        self.run(command).map(|()| true)
    }

    fn run(&self, command: Command) -> Result<()> {
        let mut transfer = CommandRecorder::new();
        match command {
            Command::Fill {
                target, pattern, ..
            } => transfer.fill(target, &pattern)?,
            Command::Update { source, target, .. } => transfer.update(source, target)?,
            Command::Copy { source, target, .. } => transfer.copy(source, target)?,
            Command::Dispatch(dispatch) => {
                let roles = || dispatch.function().name.chars().zip(dispatch.bindings());
                let read = roles().filter(|(role, _)| *role != 'w');
                let result = mix(read.map(|(_, binding)| self.word(binding)));
                for (_, binding) in roles().filter(|(role, _)| *role != 'r') {
                    transfer.fill(binding.clone(), &result.to_le_bytes())?;
                }
            }
            other => panic!("unexpected {other:?}"),
        }
        let commands = self.memory.create_command_buffer(transfer)?;
        self.memory.submit(Submission::new(&commands))
    }

    fn word(&self, binding: &Binding) -> u32 {
        let mut bytes = [0; 4];
        let (buffer, offset, _) = binding.resolve(&[]);
        self.memory.read(buffer, offset, &mut bytes).unwrap();
        u32::from_le_bytes(bytes)
    }
}

impl Producer for Engine {
    fn drive(&self, target: &Timepoint, _: Option<Instant>) -> Result<()> {
        while !target.is_reached() {
            assert!(self.advance()?, "deadlock");
        }
        Ok(())
    }
}

impl Backend for Shuffler {
    fn info(&self) -> &DeviceInfo {
        self.0.memory.info()
    }

    fn allocate(&self, size: u64) -> Result<Buffer> {
        self.create().allocate(size)
    }

    fn import(&self, bytes: HostBytes) -> Result<Buffer> {
        self.create().import(bytes)
    }

    fn write(&self, buffer: &Buffer, offset: u64, bytes: &[u8]) -> Result<()> {
        self.0.memory.write(buffer, offset, bytes)
    }

    fn read(&self, buffer: &Buffer, offset: u64, bytes: &mut [u8]) -> Result<()> {
        self.0.memory.read(buffer, offset, bytes)
    }

    fn load_executable(&self, source: &ExecutableSource<'_>) -> Result<Executable> {
        self.create().load_executable(source)
    }

    fn prepare_commands(&self, commands: &[Command]) -> Result<Payload> {
        self.create().backend().prepare_commands(commands)
    }

    fn submit(&self, submission: Submission<'_>) -> Result<()> {
        let commands = submission.commands().map_or(&[][..], |it| it.commands());
        let groups = commands.rsplit(|command| matches!(command, Command::Barrier));
        let groups = groups.filter(|group| !group.is_empty());
        self.0.queue.lock().unwrap().running.push(Running {
            submission: submission.retain(),
            groups: groups.map(<[_]>::to_vec).collect(),
        });
        for signal in submission.signals() {
            signal.promise(self.0.clone());
        }
        Ok(())
    }

    fn wait_idle(&self) -> Result<()> {
        while self.0.advance()? {}
        Ok(())
    }

    fn start_timing(&self, sink: Arc<dyn TimingSink>) -> Result<TimingMethod> {
        self.0.memory.start_timing(sink)
    }

    fn stop_timing(&self) -> Result<()> {
        self.0.memory.stop_timing()
    }
}
