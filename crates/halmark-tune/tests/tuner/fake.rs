//! A device whose kernels and times are scripted by their overrides.

use halmark_hal::mock::MockBackend;
use halmark_hal::{
    Backend, Buffer, Command, DeviceInfo, Dispatch, DispatchSample, Error, ErrorKind, Executable,
    ExecutableSource, FunctionInfo, HostBytes, Payload, Result, SampleFault, Submission,
    TimingMethod, TimingSink,
};
use std::sync::{Arc, Mutex};

/// The entry points of `SHADER` do here what they say there. `COST` is a launch's nanoseconds.
pub(crate) const SHADER: &str = "
    override COST: u32 = 1000;
    override FLAW: u32 = 0;
    @group(0) @binding(0) var<storage, read> src: array<f32>;
    @group(0) @binding(1) var<storage, read_write> dst: array<f32>;
    @compute @workgroup_size(1) fn twice() { dst[COST + FLAW] = 2 * src[0]; }
    @compute @workgroup_size(1) fn add_to() { dst[COST + FLAW] += src[0]; }
    @compute @workgroup_size(1) fn zero() { dst[COST + FLAW] = 0 * src[0]; }
    @compute @workgroup_size(1) fn first_two() { dst[COST + FLAW] = src[0]; }
    @compute @workgroup_size(1) fn sum() { dst[COST + FLAW] = src[0]; }";

// The values of `FLAW`.
const SKIPS_HALF: i64 = 1;
pub(crate) const DOES_NOT_COMPILE: i64 = 2;
pub(crate) const HANGS: i64 = 3;
pub(crate) const HAS_FAULTY_SAMPLES: i64 = 4;

pub(crate) struct Fake {
    memory: MockBackend,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    sink: Option<Arc<dyn TimingSink>>,
    launches: usize,
    /// For each timed launch, its cost and the first element that it found in `dst`.
    timed: Vec<(i64, f32)>,
}

struct Script {
    entry: String,
    cost: i64,
    flaw: i64,
}

impl Fake {
    pub(crate) fn new() -> Arc<Self> {
        Arc::new(Self {
            memory: MockBackend::default(),
            state: Mutex::default(),
        })
    }

    pub(crate) fn launches(&self) -> usize {
        self.state.lock().unwrap().launches
    }

    pub(crate) fn timed(&self) -> Vec<(i64, f32)> {
        self.state.lock().unwrap().timed.clone()
    }

    /// Returns what `dst` started with.
    fn run(&self, dispatch: &Dispatch, script: &Script) -> Result<f32> {
        let buffers = [0, 1].map(|index| dispatch.bindings()[index].resolve(&[]).0);
        let [src, mut dst] = buffers.map(|buffer| {
            let mut bytes = vec![0; buffer.size() as usize];
            self.read(buffer, 0, &mut bytes).unwrap();
            let floats = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes);
            floats.collect::<Vec<_>>()
        });
        let first = dst[0];
        let count = match script.entry.as_str() {
            "first_two" => 2,
            _ => dst.len(),
        };
        for index in 0..count >> u8::from(script.flaw == SKIPS_HALF) {
            dst[index] = match script.entry.as_str() {
                "twice" => 2.0 * src[index],
                "add_to" => dst[index] + src[index],
                "zero" => 0.0,
                "first_two" => src[index],
                _ => src.iter().sum(),
            };
        }
        let bytes: Vec<u8> = dst.into_iter().flat_map(f32::to_le_bytes).collect();
        self.write(buffers[1], 0, &bytes).map(|()| first)
    }
}

impl Backend for Fake {
    fn info(&self) -> &DeviceInfo {
        static INFO: std::sync::LazyLock<DeviceInfo> = std::sync::LazyLock::new(|| {
            let mut info = MockBackend::default().info().clone();
            info.executable_formats = vec!["wgsl".into()];
            info
        });
        &INFO
    }

    fn allocate(&self, size: u64) -> Result<Buffer> {
        self.memory.allocate(size)
    }

    fn import(&self, bytes: HostBytes) -> Result<Buffer> {
        self.memory.import(bytes)
    }

    fn write(&self, buffer: &Buffer, offset: u64, bytes: &[u8]) -> Result<()> {
        self.memory.write(buffer, offset, bytes)
    }

    fn read(&self, buffer: &Buffer, offset: u64, bytes: &mut [u8]) -> Result<()> {
        self.memory.read(buffer, offset, bytes)
    }

    fn load_executable(&self, source: &ExecutableSource<'_>) -> Result<Executable> {
        let value = |name: &str| Some(source.overrides.iter().find(|it| it.0 == name)?.1 as i64);
        let script = Script {
            entry: source.entry_point.unwrap().into(),
            cost: value("COST").unwrap_or(1000),
            flaw: value("FLAW").unwrap_or(0),
        };
        if script.flaw == DOES_NOT_COMPILE {
            return Err(Error::new(ErrorKind::InvalidExecutable, "no registers"));
        }
        let function = FunctionInfo::new(source.function_name.unwrap(), 0, 2);
        Ok(Executable::new(vec![function], Box::new(script)))
    }

    fn prepare_commands(&self, commands: &[Command]) -> Result<Payload> {
        self.memory.prepare_commands(commands)
    }

    fn submit(&self, submission: Submission<'_>) -> Result<()> {
        let is_launch = |command: &Command| matches!(command, Command::Dispatch(_));
        let Some(commands) =
            (submission.commands()).filter(|it| it.commands().iter().any(is_launch))
        else {
            return self.memory.submit(submission);
        };
        let state = &mut *self.state.lock().unwrap();
        for (index, command) in commands.commands().iter().enumerate() {
            let Command::Dispatch(dispatch) = command else {
                continue;
            };
            let script: &Script = dispatch.executable().code()?;
            if script.flaw == HANGS {
                return Err(Error::new(ErrorKind::TimedOut, "it never ended"));
            }
            let first = self.run(dispatch, script)?;
            state.launches += 1;
            if let Some(sink) = &state.sink {
                state.timed.push((script.cost, first));
                let mut sample = DispatchSample::new(index, 0.0, script.cost as f64);
                if script.flaw == HAS_FAULTY_SAMPLES {
                    (sample.duration_ns, sample.fault) = (1.0, Some(SampleFault::Overlapping));
                }
                sink.record(commands, &[sample]);
            }
        }
        submission.complete();
        Ok(())
    }

    fn wait_idle(&self) -> Result<()> {
        Ok(())
    }

    fn start_timing(&self, sink: Arc<dyn TimingSink>) -> Result<TimingMethod> {
        self.state.lock().unwrap().sink = Some(sink);
        Ok(TimingMethod::HostClock)
    }

    fn stop_timing(&self) -> Result<()> {
        self.state.lock().unwrap().sink = None;
        Ok(())
    }
}
