//! A program that counts its calls and writes down how it was called.

use crate::fake_device::{FakeBackend, FakeClock};
use halmark_hal::{
    CommandBuffer, CommandRecorder, Device, Dispatch, ExecutableSource, Producer, Submission,
    Timepoint, Workgroups,
};
use halmark_program::{Call, Error, ErrorKind, ExecutionModel, Function, Program, Result, Value};
use halmark_report::Row;
use halmark_runner::{Benchmark, MinTime, Observer, Options, Outcome, Runner};
use halmark_tensor::Scalar;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

/// What a call takes, of which its dispatches claim 2 x 3000 + 500 + 1500.
pub(crate) const CALL_NS: f64 = 10_000.0;
const KERNELS: &str = "tiny 0 500\nsquare 0 3000\nnarrow 0 1500";
const DISPATCHES: [usize; 4] = [0, 1, 1, 2];
const RESET_NS: u64 = 1_000_000;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Event {
    Bind(String),
    Call,
    Repeat(u32),
    /// The timeline in order of first use, the value waited for, and the value to signal.
    Submit(usize, Option<u64>, u64),
    Reset,
    Outputs,
}

type Hook = Box<dyn Fn(&Fake) -> Result<()>>;

pub(crate) struct Fake {
    pub(crate) functions: Vec<Function>,
    pub(crate) backends: Vec<Arc<FakeBackend>>,
    devices: Vec<Device>,
    commands: Vec<CommandBuffer>,
    pub(crate) clock: Arc<FakeClock>,
    pub(crate) cancel: Arc<AtomicBool>,
    pub(crate) events: Vec<Event>,
    pub(crate) calls: i32,
    pub(crate) needs_reset: bool,
    /// How often a call runs its dispatches.
    pub(crate) dispatch_rounds: u32,
    /// Submitted calls end only when waited for, which takes this long for each timeline.
    pub(crate) wait_ns: Option<u64>,
    /// Runs in every call, once that is counted.
    pub(crate) during_call: Hook,
    timelines: Vec<u64>,
}

impl Fake {
    /// One function, `main`, on one device.
    pub(crate) fn new(model: ExecutionModel) -> Self {
        Self::with(&["main"], model, 1)
    }

    pub(crate) fn with(names: &[&str], model: ExecutionModel, device_count: usize) -> Self {
        let clock = Arc::<FakeClock>::default();
        let backends: Vec<_> = (0..device_count)
            .map(|_| Arc::new(FakeBackend::new(clock.clone())))
            .collect();
        let devices: Vec<_> = backends.iter().map(|b| Device::new(b.clone())).collect();
        Self {
            functions: names.iter().map(|n| Function::new(*n, model)).collect(),
            commands: devices.iter().map(record).collect(),
            backends,
            devices,
            clock,
            cancel: Arc::default(),
            events: Vec::new(),
            calls: 0,
            needs_reset: false,
            dispatch_rounds: 1,
            wait_ns: None,
            during_call: Box::new(|_| Ok(())),
            timelines: Vec::new(),
        }
    }

    pub(crate) fn failing_at(mut self, call: i32) -> Self {
        self.during_call = Box::new(move |fake| {
            if fake.calls == call {
                return Err(Error::new(ErrorKind::Failed, "shape mismatch"));
            }
            Ok(())
        });
        self
    }

    pub(crate) fn benchmarks(&self) -> Vec<Benchmark> {
        Benchmark::select(&self.functions, None).unwrap()
    }

    pub(crate) fn run_observed(
        &mut self,
        options: Options,
        benchmarks: &[Benchmark],
        observer: &mut dyn Observer,
    ) -> halmark_runner::Result<Vec<Outcome>> {
        let (clock, cancel) = (self.clock.clone(), self.cancel.clone());
        Runner::new(options)?
            .with_clock(&*clock)
            .with_cancellation(&cancel)
            .with_observer(observer)
            .run(self, benchmarks)
    }

    pub(crate) fn run_all(&mut self, options: Options) -> halmark_runner::Result<Vec<Outcome>> {
        self.run_observed(options, &self.benchmarks(), &mut Unobserved)
    }

    pub(crate) fn measure(&mut self, options: Options) -> Outcome {
        let [outcome] = self.run_all(options).unwrap().try_into().unwrap();
        outcome
    }

    fn work(&mut self, event: Event, count: u32) -> Result<()> {
        self.events.push(event);
        self.calls += 1;
        (self.during_call)(self)?;
        self.clock.advance(CALL_NS as u64 * u64::from(count));
        for (device, commands) in self.devices.iter().zip(&self.commands) {
            for _ in 0..count * self.dispatch_rounds {
                device.submit(Submission::new(commands))?;
            }
        }
        Ok(())
    }
}

fn record(device: &Device) -> CommandBuffer {
    let source = ExecutableSource::new("mock", KERNELS.as_bytes());
    let kernels = device.load_executable(&source).unwrap();
    let mut recorder = CommandRecorder::new();
    for index in DISPATCHES {
        let workgroups = Workgroups::Count([1; 3]);
        let dispatch = Dispatch::new(kernels.clone(), index, workgroups, vec![], vec![]);
        recorder.dispatch(dispatch.unwrap()).unwrap();
    }
    device.create_command_buffer(recorder).unwrap()
}

impl Program for Fake {
    fn functions(&self) -> &[Function] {
        &self.functions
    }

    fn devices(&self) -> &[Device] {
        &self.devices
    }

    fn bind(&mut self, function: &str, inputs: &[Value]) -> Result<Box<dyn Call + '_>> {
        if inputs.contains(&Value::Null) {
            return Err(Error::new(ErrorKind::InvalidInput, "input 0 is null"));
        }
        self.events.push(Event::Bind(function.into()));
        Ok(Box::new(Bound(self)))
    }
}

struct Bound<'a>(&'a mut Fake);

impl Call for Bound<'_> {
    fn call(&mut self) -> Result<()> {
        self.0.work(Event::Call, 1)
    }

    fn submit(&mut self, wait: Option<&Timepoint>, signal: &Timepoint) -> Result<()> {
        let fake = &mut *self.0;
        let id = signal.semaphore().id();
        assert!(wait.is_none_or(|wait| wait.semaphore().id() == id));
        if !fake.timelines.contains(&id) {
            fake.timelines.push(id);
        }
        let timeline = fake.timelines.iter().position(|&known| known == id);
        let wait = wait.map(Timepoint::value);
        fake.work(Event::Submit(timeline.unwrap(), wait, signal.value()), 1)?;
        match fake.wait_ns {
            Some(wait_ns) => signal.promise(Arc::new(Lazy(fake.clock.clone(), wait_ns))),
            None => signal.signal(),
        }
        Ok(())
    }

    fn repeat(&mut self, count: u32) -> Result<()> {
        self.0.work(Event::Repeat(count), count)
    }

    fn needs_reset(&self) -> bool {
        self.0.needs_reset
    }

    fn reset(&mut self) -> Result<()> {
        self.0.events.push(Event::Reset);
        self.0.clock.advance(RESET_NS);
        Ok(())
    }

    fn outputs(&mut self) -> Result<Vec<Value>> {
        self.0.events.push(Event::Outputs);
        Ok(count_output(self.0.calls))
    }
}

struct Lazy(Arc<FakeClock>, u64);

impl Producer for Lazy {
    fn drive(&self, target: &Timepoint, _: Option<Instant>) -> halmark_hal::Result<()> {
        self.0.advance(self.1);
        target.signal();
        Ok(())
    }
}

pub(crate) struct Unobserved;

impl Observer for Unobserved {}

pub(crate) fn count_output(calls: i32) -> Vec<Value> {
    vec![Value::Scalar(Scalar::I32(calls))]
}

/// Four iterations, and whatever `configure` sets.
pub(crate) fn options(configure: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::default();
    options.min_time = MinTime::Iterations(4);
    configure(&mut options);
    options
}

pub(crate) fn batched(size: u32, concurrency: u32) -> Options {
    options(|o| (o.batch_size, o.batch_concurrency) = (size, concurrency))
}

/// The last part of each row's name.
pub(crate) fn row_names(outcome: &Outcome) -> Vec<&str> {
    let names = outcome.rows.iter().map(|row| row.name.rsplit('/').next());
    names.flatten().collect()
}

pub(crate) fn figures(row: &Row) -> (u64, f64, f64) {
    (row.iterations, row.real_time_ns, row.cpu_time_ns)
}

pub(crate) fn warnings(outcome: &Outcome) -> Vec<String> {
    outcome.warnings.iter().map(ToString::to_string).collect()
}
