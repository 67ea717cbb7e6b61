//! A stand-in device for tests and examples.

use crate::{
    Backend, Binding, Buffer, BufferRange, Command, CommandBuffer, DeviceInfo, DeviceKind,
    Dispatch, DispatchSample, Error, ErrorKind, Executable, ExecutableSource, FunctionInfo,
    HostBytes, OwnedSubmission, Payload, Result, Submission, TimingMethod, TimingSink, Workgroups,
    lock,
};
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex};

/// A back end that really fills and copies, pretends to dispatch, and remembers its submissions.
///
/// It loads the format `mock`: a line of text for each function, with its name, its number of
/// bindings and the nanoseconds that it claims to take, as in `add 3 1500`.
pub struct MockBackend {
    info: DeviceInfo,
    state: Mutex<State>,
    /// The mock is unwind-safe to its callers, and a closure would otherwise take that away.
    kernel: Option<AssertUnwindSafe<Kernel>>,
}

type Kernel = Box<dyn Fn(&mut Launch<'_>) -> Result<()> + Send + Sync>;

/// A dispatch, as the closure of [`MockBackend::with_kernel`] sees it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Launch<'a> {
    /// What was recorded.
    pub dispatch: &'a Dispatch,
    /// The workgroup counts, also if they are indirect.
    pub workgroups: [u32; 3],
    /// A copy of each binding. Those that the closure changes are written back, in order.
    pub bindings: Vec<Vec<u8>>,
    /// What the timing sink will get, or `None` while there is no sink.
    pub sample: Option<DispatchSample>,
}

#[derive(Default)]
struct State {
    submissions: Vec<OwnedSubmission>,
    sink: Option<Arc<dyn TimingSink>>,
    now_ns: f64,
}

/// More than any test needs. A larger request is refused, where it would end the process.
const MAX_BUFFER_BYTES: u64 = 1 << 40;

type Memory = Mutex<Vec<u8>>;
struct Durations(Vec<f64>);

impl Default for MockBackend {
    fn default() -> Self {
        let mut info = DeviceInfo::new("mock", DeviceKind::Cpu, TimingMethod::HostClock);
        info.executable_formats.push("mock".into());
        Self {
            info,
            state: Mutex::default(),
            kernel: None,
        }
    }
}

impl MockBackend {
    /// A mock whose dispatches call `kernel`, whose error fails the submission. It also runs
    /// executables that a [`Wrapper`](crate::Wrapper) has loaded, which claim to take no time.
    pub fn with_kernel(
        kernel: impl Fn(&mut Launch<'_>) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self {
            kernel: Some(AssertUnwindSafe(Box::new(kernel))),
            ..Self::default()
        }
    }

    /// A mock whose every function does what [`conformance::check`](crate::conformance::check)
    /// asks of its kernel, for testing a wrapper.
    pub fn counting() -> Self {
        Self::with_kernel(|launch| {
            let count = launch
                .bindings
                .first_mut()
                .and_then(|it| it.first_chunk_mut());
            let count =
                count.ok_or_else(|| Error::invalid("a count needs a binding of 4 bytes"))?;
            let workgroups = launch.workgroups.into_iter().fold(1, u32::wrapping_mul);
            *count = u32::from_le_bytes(*count)
                .wrapping_add(workgroups)
                .to_le_bytes();
            Ok(())
        })
    }

    /// Everything that has run, in order.
    pub fn submissions(&self) -> Vec<OwnedSubmission> {
        lock(&self.state).submissions.clone()
    }

    fn fetch(&self, source: &Binding, table: &[Option<BufferRange>]) -> Result<Vec<u8>> {
        let (buffer, offset, length) = source.resolve(table);
        let mut bytes = vec![0; length as usize];
        self.read(buffer, offset, &mut bytes).map(|()| bytes)
    }

    /// Repeats `bytes` over `target`.
    fn store(&self, target: &Binding, table: &[Option<BufferRange>], bytes: &[u8]) -> Result<()> {
        let (buffer, offset, length) = target.resolve(table);
        let repeats = (length as usize).checked_div(bytes.len()).unwrap_or(0);
        self.write(buffer, offset, &bytes.repeat(repeats))
    }

    fn run(&self, commands: &CommandBuffer, table: &[Option<BufferRange>]) -> Result<()> {
        for (index, command) in commands.commands().iter().enumerate() {
            match command {
                Command::Barrier => {}
                Command::Fill { target, pattern } => self.store(target, table, pattern)?,
                Command::Update { source, target } => self.store(target, table, source)?,
                Command::Copy { source, target } => {
                    self.store(target, table, &self.fetch(source, table)?)?
                }
                Command::Dispatch(dispatch) => {
                    let duration_ns = match dispatch.executable().code() {
                        Err(_) if self.kernel.is_some() => 0.0,
                        code => code.map(|Durations(all)| all[dispatch.function_index()])?,
                    };
                    let mut state = lock(&self.state);
                    let claimed = DispatchSample::new(index, state.now_ns, duration_ns);
                    state.now_ns += duration_ns;
                    let sample =
                        self.launch(dispatch, table, state.sink.is_some().then_some(claimed))?;
                    if let Some((sink, sample)) = state.sink.as_ref().zip(sample) {
                        sink.record(commands, &[sample]);
                    }
                }
            }
        }
        Ok(())
    }

    /// Calls the kernel, if there is one, and returns what it made of `sample`.
    fn launch(
        &self,
        dispatch: &Dispatch,
        table: &[Option<BufferRange>],
        sample: Option<DispatchSample>,
    ) -> Result<Option<DispatchSample>> {
        let Some(AssertUnwindSafe(kernel)) = &self.kernel else {
            return Ok(sample);
        };
        let workgroups = match dispatch.workgroups() {
            Workgroups::Count(counts) => *counts,
            Workgroups::Indirect(counts) => {
                let bytes = self.fetch(counts, table)?;
                std::array::from_fn(|axis| u32::from_le_bytes(bytes.as_chunks().0[axis]))
            }
        };
        let before = dispatch.bindings().iter().map(|it| self.fetch(it, table));
        let before = before.collect::<Result<Vec<_>>>()?;
        let mut launch = Launch {
            dispatch,
            workgroups,
            bindings: before.clone(),
            sample,
        };
        kernel(&mut launch)?;
        for ((binding, before), after) in
            dispatch.bindings().iter().zip(before).zip(launch.bindings)
        {
            if after != before {
                self.store(binding, table, &after)?;
            }
        }
        Ok(launch.sample)
    }
}

fn parse_function(line: &str) -> Option<(FunctionInfo, f64)> {
    let mut words = line.split_whitespace();
    let function = FunctionInfo::new(words.next()?, 0, words.next()?.parse().ok()?);
    Some((function, words.next()?.parse().ok()?))
}

impl Backend for MockBackend {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn allocate(&self, size: u64) -> Result<Buffer> {
        if size > MAX_BUFFER_BYTES {
            let message = format!("out of memory: cannot allocate a buffer of {size} bytes");
            return Err(Error::new(ErrorKind::OutOfMemory, message));
        }
        Ok(Buffer::new(
            size,
            Box::new(Memory::new(vec![0; size as usize])),
        ))
    }

    fn import(&self, bytes: HostBytes) -> Result<Buffer> {
        Ok(Buffer::read_only(
            bytes.len() as u64,
            Box::new(Memory::new(bytes.to_vec())),
        ))
    }

    fn write(&self, buffer: &Buffer, offset: u64, bytes: &[u8]) -> Result<()> {
        lock(buffer.storage::<Memory>()?)[offset as usize..][..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }

    fn read(&self, buffer: &Buffer, offset: u64, bytes: &mut [u8]) -> Result<()> {
        bytes.copy_from_slice(&lock(buffer.storage::<Memory>()?)[offset as usize..][..bytes.len()]);
        Ok(())
    }

    fn load_executable(&self, source: &ExecutableSource<'_>) -> Result<Executable> {
        let text = String::from_utf8_lossy(source.data);
        let parsed: Option<(Vec<_>, Vec<_>)> = text.lines().map(parse_function).collect();
        let (functions, durations) = parsed.ok_or_else(|| {
            Error::new(
                ErrorKind::InvalidExecutable,
                "expected lines such as `add 3 1500`",
            )
        })?;
        Ok(Executable::new(functions, Box::new(Durations(durations))))
    }

    fn prepare_commands(&self, _: &[Command]) -> Result<Payload> {
        Ok(Box::new(()))
    }

    fn submit(&self, submission: Submission<'_>) -> Result<()> {
        submission
            .waits()
            .iter()
            .try_for_each(|wait| wait.wait(None))?;
        lock(&self.state).submissions.push(submission.retain());
        if let Some(commands) = submission.commands() {
            self.run(commands, submission.table())?;
        }
        submission.complete();
        Ok(())
    }

    fn wait_idle(&self) -> Result<()> {
        Ok(())
    }

    fn start_timing(&self, sink: Arc<dyn TimingSink>) -> Result<TimingMethod> {
        lock(&self.state).sink = Some(sink);
        Ok(self.info.timing)
    }

    fn stop_timing(&self) -> Result<()> {
        lock(&self.state).sink = None;
        Ok(())
    }
}
