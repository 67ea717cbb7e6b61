//! A stand-in device for tests and examples.

use crate::{
    Backend, Binding, Buffer, BufferRange, Command, DeviceInfo, DeviceKind, DispatchSample, Error,
    ErrorKind, Executable, ExecutableSource, FunctionInfo, HostBytes, OwnedSubmission, Payload,
    Result, Submission, TimingMethod, TimingSink, lock,
};
use std::sync::{Arc, Mutex};

/// A back end that really fills and copies, pretends to dispatch, and remembers its submissions.
///
/// It loads the format `mock`: a line of text for each function, with its name, its number of
/// bindings and the nanoseconds that it claims to take, as in `add 3 1500`.
pub struct MockBackend {
    info: DeviceInfo,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    submissions: Vec<OwnedSubmission>,
    sink: Option<Arc<dyn TimingSink>>,
    now_ns: f64,
}

type Memory = Mutex<Vec<u8>>;
struct Durations(Vec<f64>);

impl Default for MockBackend {
    fn default() -> Self {
        let mut info = DeviceInfo::new("mock", DeviceKind::Cpu, TimingMethod::HostClock);
        info.executable_formats.push("mock".into());
        Self {
            info,
            state: Mutex::default(),
        }
    }
}

impl MockBackend {
    /// Everything that has run, in order.
    pub fn submissions(&self) -> Vec<OwnedSubmission> {
        lock(&self.state).submissions.clone()
    }

    fn store(&self, target: &Binding, table: &[Option<BufferRange>], bytes: &[u8]) -> Result<()> {
        let (buffer, offset, length) = target.resolve(table);
        let repeated: Vec<u8> = bytes
            .iter()
            .copied()
            .cycle()
            .take(length as usize)
            .collect();
        self.write(buffer, offset, &repeated)
    }

    /// Runs one command, and returns the time that it claims if it is a dispatch.
    fn run(&self, command: &Command, table: &[Option<BufferRange>]) -> Result<Option<f64>> {
        match command {
            Command::Barrier => {}
            Command::Fill { target, pattern } => self.store(target, table, pattern)?,
            Command::Update { source, target } => self.store(target, table, source)?,
            Command::Copy { source, target } => {
                let (buffer, offset, length) = source.resolve(table);
                let mut bytes = vec![0; length as usize];
                self.read(buffer, offset, &mut bytes)?;
                self.store(target, table, &bytes)?;
            }
            Command::Dispatch(dispatch) => {
                let Durations(durations) = dispatch.executable().code()?;
                return Ok(Some(durations[dispatch.function_index()]));
            }
        }
        Ok(None)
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
            for (index, command) in commands.commands().iter().enumerate() {
                let Some(duration_ns) = self.run(command, submission.table())? else {
                    continue;
                };
                let mut state = lock(&self.state);
                if let Some(sink) = &state.sink {
                    sink.record(
                        commands,
                        &[DispatchSample::new(index, state.now_ns, duration_ns)],
                    );
                }
                state.now_ns += duration_ns;
            }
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
