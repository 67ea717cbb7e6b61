//! A device whose kernels and times are scripted by their overrides.

use halmark_hal::mock::{Launch, MockBackend};
use halmark_hal::{
    Backend, DeviceInfo, Error, ErrorKind, Executable, ExecutableSource, FunctionInfo, Result,
    SampleFault,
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
    mock: MockBackend,
    info: DeviceInfo,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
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
        let state = Arc::<Mutex<State>>::default();
        let shared = Arc::clone(&state);
        let mock = MockBackend::with_kernel(move |launch| shared.lock().unwrap().run(launch));
        let mut info = mock.info().clone();
        info.executable_formats = vec!["wgsl".into()];
        Arc::new(Self { mock, info, state })
    }

    pub(crate) fn launches(&self) -> usize {
        self.state.lock().unwrap().launches
    }

    pub(crate) fn timed(&self) -> Vec<(i64, f32)> {
        self.state.lock().unwrap().timed.clone()
    }
}

impl State {
    fn run(&mut self, launch: &mut Launch<'_>) -> Result<()> {
        let script: &Script = launch.dispatch.executable().code()?;
        if script.flaw == HANGS {
            return Err(Error::new(ErrorKind::TimedOut, "it never ended"));
        }
        let [src, mut dst] = [0, 1].map(|index| {
            let words = launch.bindings[index].as_chunks().0;
            Vec::from_iter(words.iter().copied().map(f32::from_le_bytes))
        });
        self.launches += 1;
        if let Some(sample) = &mut launch.sample {
            self.timed.push((script.cost, dst[0]));
            sample.duration_ns = script.cost as f64;
            if script.flaw == HAS_FAULTY_SAMPLES {
                (sample.duration_ns, sample.fault) = (1.0, Some(SampleFault::Overlapping));
            }
        }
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
        launch.bindings[1] = dst.into_iter().flat_map(f32::to_le_bytes).collect();
        Ok(())
    }
}

impl halmark_hal::Wrapper for Fake {
    fn inner(&self) -> &dyn Backend {
        &self.mock
    }

    fn info(&self) -> &DeviceInfo {
        &self.info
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
}
