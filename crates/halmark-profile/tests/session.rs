//! Sessions on devices whose samples the test writes.

use halmark_hal::mock::MockBackend;
use halmark_hal::{
    Backend, CommandBuffer, CommandRecorder, Device, Dispatch, DispatchSample, Error, ErrorKind,
    ExecutableSource, Result, SampleFault, TimingMethod, TimingSink, Workgroups,
};
use halmark_profile::{Profile, Session};
use std::sync::{Arc, Mutex};

#[derive(Default)]
struct Scripted {
    mock: MockBackend,
    sink: Mutex<Option<Arc<dyn TimingSink>>>,
    method: Option<TimingMethod>,
    fails_to_start: bool,
    fails_to_stop: bool,
}

fn fail_if(fails: bool) -> Result<()> {
    if fails {
        return Err(Error::new(ErrorKind::DeviceLost, "unplugged"));
    }
    Ok(())
}

impl halmark_hal::Wrapper for Scripted {
    fn inner(&self) -> &dyn Backend {
        &self.mock
    }

    fn start_timing(&self, sink: Arc<dyn TimingSink>) -> Result<TimingMethod> {
        fail_if(self.fails_to_start)?;
        assert!(self.sink.lock().unwrap().replace(sink).is_none());
        Ok(self.method.unwrap_or(TimingMethod::HostClock))
    }

    fn stop_timing(&self) -> Result<()> {
        *self.sink.lock().unwrap() = None;
        fail_if(self.fails_to_stop)
    }
}

struct Rig {
    backend: Arc<Scripted>,
    device: Device,
}

impl Rig {
    fn new(configure: impl FnOnce(&mut Scripted)) -> Self {
        let mut backend = Scripted::default();
        configure(&mut backend);
        let backend = Arc::new(backend);
        let device = Device::new(backend.clone());
        Self { backend, device }
    }

    /// One dispatch of each name, each from an executable of its own that has an unused function.
    fn commands(&self, names: &[&str]) -> CommandBuffer {
        let mut recorder = CommandRecorder::new();
        for name in names {
            let text = format!("unused 0 1\n{name} 0 1");
            let source = ExecutableSource::new("mock", text.as_bytes());
            let executable = self.device.load_executable(&source).unwrap();
            let dispatch = Dispatch::new(executable, 1, Workgroups::Count([1; 3]), vec![], vec![]);
            recorder.dispatch(dispatch.unwrap()).unwrap();
        }
        self.device.create_command_buffer(recorder).unwrap()
    }

    fn report(&self, names: &[&str], samples: &[DispatchSample]) {
        let sink = self.backend.sink.lock().unwrap().clone().unwrap();
        sink.record(&self.commands(names), samples);
    }

    fn is_timing(&self) -> bool {
        self.backend.sink.lock().unwrap().is_some()
    }
}

fn start(rigs: &[&Rig]) -> Result<Session, halmark_profile::Error> {
    let devices: Vec<_> = rigs.iter().map(|rig| rig.device.clone()).collect();
    Session::start(&devices)
}

fn profile_of(names: &[&str], samples: &[DispatchSample]) -> Profile {
    let rig = Rig::new(|_| ());
    let session = start(&[&rig]).unwrap();
    rig.report(names, samples);
    session.finish().unwrap()
}

fn totals(profile: &Profile) -> Vec<(&str, u64, Option<f64>)> {
    let functions = profile.functions().into_iter();
    (functions.map(|f| (f.name(), f.calls(), f.total_ns()))).collect()
}

fn good(index: usize, start_ns: u32, duration_ns: u32) -> DispatchSample {
    DispatchSample::new(index, start_ns.into(), duration_ns.into())
}

#[test]
fn one_name_is_one_function_across_devices_executables_and_sessions() {
    let first = Rig::new(|_| ());
    let second = Rig::new(|backend| backend.method = Some(TimingMethod::HostRoundTrip));
    let session = start(&[&first, &second, &first]).unwrap();
    first.report(
        &["add", "mul", "add"],
        &[
            good(0, 0, 10),
            good(1, 10, 500),
            good(2, 510, 30),
            good(0, 540, 10),
        ],
    );
    second.report(&["add"], &[good(0, 600, 50)]);
    let mut profile = session.finish().unwrap();
    profile.merge(&profile_of(&["add"], &[good(0, 0, 100)]));

    let expected = [("mul", 1, Some(500.0)), ("add", 5, Some(200.0))];
    assert_eq!(totals(&profile), expected);
    assert_eq!((profile.total_ns(), profile.overlapped()), (700.0, false));
    let [mul, add] = profile.functions()[..] else {
        panic!("{profile:?}")
    };
    assert_eq!(mul.method(), TimingMethod::HostClock);
    assert_eq!(add.method(), TimingMethod::HostRoundTrip);
    let calls = add.durations();
    assert_eq!((calls.min(), calls.max()), (Some(10.0), Some(100.0)));
    assert!((calls.median().unwrap() - 30.0).abs() < 0.3);
}

#[test]
fn faulty_samples_count_as_calls_but_never_as_times() {
    let mut parallel = good(0, 0, 100);
    parallel.busy_ns = 180.0;
    let mut reversed = good(0, 100, 9999);
    reversed.fault = Some(SampleFault::Reversed);
    let profile = profile_of(
        &["some", "none"],
        &[
            parallel,
            reversed,
            DispatchSample::new(0, 0.0, -5.0),
            DispatchSample::new(0, 0.0, f64::NAN),
            DispatchSample::faulty(1, SampleFault::Zero),
            good(7, 200, 100),
        ],
    );
    let expected = [("some", 4, Some(400.0)), ("none", 1, None)];
    assert_eq!(totals(&profile), expected);
    let [some, none] = profile.functions()[..] else {
        panic!("{profile:?}")
    };
    let faults: Vec<_> = some.faults().collect();
    assert_eq!(faults, [(SampleFault::Zero, 1), (SampleFault::Reversed, 2)]);
    assert_eq!(some.total_busy_ns(), Some(720.0));
    assert_eq!(none.total_busy_ns(), None);
    assert_eq!(profile.dropped_samples(), 5);
}

#[test]
fn overlap_is_seen_unless_it_is_clock_noise() {
    let overlapped = |second| profile_of(&["a"], &[good(0, 0, 100_000), second]).overlapped();
    assert!(overlapped(good(0, 50_000, 100_000)));
    assert!(overlapped(DispatchSample::faulty(
        0,
        SampleFault::Overlapping
    )));
    assert!(!overlapped(good(0, 99_990, 100_000)));
}

#[test]
fn a_device_that_cannot_start_undoes_the_others() {
    let working = Rig::new(|_| ());
    let broken = Rig::new(|backend| backend.fails_to_start = true);
    let error = start(&[&working, &broken]).unwrap_err();
    let expected = "cannot time the dispatches on mock: unplugged";
    assert_eq!(error.to_string(), expected);
    assert!(!working.is_timing());
}

#[test]
fn a_device_that_cannot_stop_does_not_leave_the_others_timing() {
    let broken = Rig::new(|backend| backend.fails_to_stop = true);
    let working = Rig::new(|_| ());
    let error = start(&[&broken, &working]).unwrap().finish().unwrap_err();
    assert_eq!(error.device_error().kind(), ErrorKind::DeviceLost);
    assert!(!working.is_timing());
}

#[test]
fn dropping_a_session_stops_timing() {
    let rig = Rig::new(|_| ());
    let session = start(&[&rig]).unwrap();
    assert!(rig.is_timing());
    drop(session);
    assert!(!rig.is_timing());
}

#[test]
fn launches_are_told_apart_by_step_and_constants() {
    let rig = Rig::new(|_| {});
    let function = halmark_hal::FunctionInfo::new("add", 1, 0);
    let executable = halmark_hal::Executable::new(vec![function], Box::new(()));
    let mut recorder = CommandRecorder::new();
    for (step, constant, groups) in [(1, 5, 2), (0, 5, 2), (1, 6, 2), (1, 5, 3)] {
        let groups = Workgroups::Count([groups, 2, 1]);
        let dispatch = Dispatch::new(executable.clone(), 0, groups, vec![constant], vec![]);
        recorder
            .dispatch(dispatch.unwrap().with_step(step))
            .unwrap();
    }
    let commands = rig.device.create_command_buffer(recorder).unwrap();
    let session = Session::start_by_launch(std::slice::from_ref(&rig.device)).unwrap();
    let samples = [
        DispatchSample::new(0, 0.0, 10.0),
        DispatchSample::new(1, 10.0, 7.0),
        DispatchSample::faulty(2, SampleFault::Zero),
        DispatchSample::faulty(3, SampleFault::Zero),
    ];
    let sink = rig.backend.sink.lock().unwrap().clone().unwrap();
    sink.record(&commands, &samples);
    let mut profile = session.finish().unwrap();
    profile.merge(&profile.clone());

    let launches = profile.launches().iter();
    let found = launches.map(|it| {
        (
            it.step(),
            it.constants()[0],
            it.calls(),
            it.workgroups(),
            it.total_ns(),
        )
    });
    let expected = [
        (Some(0), 5, 2, Some(4), Some(14.0)),
        (Some(1), 5, 4, None, Some(40.0)),
        (Some(1), 6, 2, Some(4), None),
    ];
    assert_eq!(found.collect::<Vec<_>>(), expected);
}
