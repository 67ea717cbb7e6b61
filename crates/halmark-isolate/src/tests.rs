//! The isolator on a fake device.

mod fake;

use crate::{Isolator, lock};
use fake::Fake;
use halmark_hal::*;
use halmark_machine::Interference;
use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::Duration;

const ONE: Workgroups = Workgroups::Count([1; 3]);

thread_local! {
    /// The percentage that other work takes, which a fake kernel may set.
    static LOAD: Cell<u64> = const { Cell::new(0) };
}

/// Stands in for the machine's.
pub(crate) struct Watch;

impl Watch {
    pub(crate) fn start() -> Self {
        Self
    }

    pub(crate) fn stop(self) -> Option<Interference> {
        let [wall, lost] = [100, LOAD.get()].map(Duration::from_millis);
        Some(Interference::new(wall, lost))
    }
}

struct Rig {
    fake: Arc<Fake>,
    isolator: Isolator,
    device: Device,
    kernels: Executable,
}

impl Rig {
    fn new(fake: Fake) -> Self {
        let (fake, isolator) = (Arc::new(fake), Isolator::new());
        let device = isolator.wrap(&[Device::new(fake.clone())]).remove(0);
        let source = ExecutableSource::new("mock", b"a 2 0\nb 2 0\nc 2 0");
        let kernels = device.load_executable(&source).unwrap();
        Self {
            fake,
            isolator,
            device,
            kernels,
        }
    }

    fn launch(&self, function: usize, workgroups: Workgroups, bindings: [Binding; 2]) -> Dispatch {
        Dispatch::new(
            self.kernels.clone(),
            function,
            workgroups,
            vec![],
            bindings.into(),
        )
        .unwrap()
    }

    fn record(&self, launches: impl IntoIterator<Item = Dispatch>) -> CommandBuffer {
        let mut recorder = CommandRecorder::new();
        for launch in launches {
            recorder.dispatch(launch).unwrap();
            recorder.barrier();
        }
        self.device.create_command_buffer(recorder).unwrap()
    }

    /// A buffer that holds 10, and commands that add one to it in place.
    fn counter(&self) -> (Buffer, CommandBuffer) {
        let buffer = self.device.upload(&[10]).unwrap();
        let commands = self.record([self.launch(0, ONE, [at(&buffer, 0), at(&buffer, 0)])]);
        (buffer, commands)
    }

    fn submit(&self, commands: &CommandBuffer) {
        self.device.submit(Submission::new(commands)).unwrap();
    }

    fn isolate(&self, work: impl FnOnce()) -> Vec<(String, u64, f64)> {
        self.isolator.begin();
        work();
        let functions = self.isolator.end().unwrap().into_iter();
        functions
            .map(|it| (it.name, it.calls, it.mean_ns))
            .collect()
    }

    fn contents(&self, buffer: &Buffer) -> Vec<u8> {
        let mut bytes = vec![0; buffer.size() as usize];
        self.device.read(buffer, 0, &mut bytes).unwrap();
        bytes
    }

    fn start_session(&self) -> Arc<Session> {
        let session = Arc::new(Session::default());
        self.device.start_timing(session.clone()).unwrap();
        session
    }
}

#[derive(Default)]
struct Session(Mutex<Vec<f64>>);

impl TimingSink for Session {
    fn record(&self, _: &CommandBuffer, samples: &[DispatchSample]) {
        lock(&self.0).extend(samples.iter().map(|it| it.duration_ns));
    }
}

fn at(buffer: &Buffer, offset: u64) -> Binding {
    buffer.range(offset, 1).unwrap().into()
}

fn row(name: &str, calls: u64, mean_ns: f64) -> (String, u64, f64) {
    (name.to_owned(), calls, mean_ns)
}

#[test]
fn the_wrapper_conforms_whether_or_not_it_rehearses() {
    for rehearses in [false, true] {
        conformance::check(|| {
            let isolator = Isolator::new();
            let device = Device::new(Arc::new(mock::MockBackend::counting()));
            let device = isolator.wrap(&[device]).remove(0);
            if rehearses {
                isolator.begin();
            }
            let kernel = device.load_executable(&ExecutableSource::new("mock", b"count 1 5"));
            (device, Some(kernel.unwrap()))
        });
    }
}

#[test]
fn an_idle_wrapper_only_forwards() {
    let rig = Rig::new(Fake::default());
    assert_eq!(rig.isolate(|| ()), []);
    rig.submit(&rig.counter().1);
    rig.device.expect_streams(3);
    let counts = [&rig.fake.launches, &rig.fake.allocations, &rig.fake.streams];
    assert_eq!(counts.map(|it| it.load(Relaxed)), [1, 1, 3]);
    assert_eq!(rig.device.backend().host_time_ns(), Some(77));
}

#[test]
fn one_device_gets_one_wrapper() {
    let [first, second] = [(); 2].map(|()| Device::new(Arc::new(Fake::default())));
    let wrapped = Isolator::new().wrap(&[first.clone(), second, first]);
    assert_eq!((wrapped.len(), Device::distinct(&wrapped).len()), (3, 2));
    assert!(Arc::ptr_eq(wrapped[0].backend(), wrapped[2].backend()));
}

#[test]
fn every_run_in_place_sees_the_real_data_and_the_state_moves_once() {
    let rig = Rig::new(Fake::default());
    let (buffer, commands) = rig.counter();
    let found = rig.isolate(|| (0..2).for_each(|_| rig.submit(&commands)));
    assert_eq!(found, [row("a", 2, 10.5)]);
    assert_eq!(rig.contents(&buffer), [12]);
    assert!((2 * 6..=2 * 18).contains(&rig.fake.launches.load(Relaxed)));
    assert_eq!(rig.device.memory_statistics().allocated_bytes, 1);
}

#[test]
fn data_flows_through_transfers_aliases_slots_and_indirect_counts() {
    let rig = Rig::new(Fake::default());
    let arena = rig.device.allocate(20).unwrap();
    let weights = rig.device.import(vec![0, 30].into()).unwrap();
    let slot = |offset| Binding::Slot {
        slot: 0,
        offset,
        length: Some(1),
    };
    let counts = Workgroups::Indirect(arena.range(8, 12).unwrap().into());
    let mut recorder = CommandRecorder::new();
    let a = rig.launch(0, ONE, [at(&weights, 1), slot(1)]);
    recorder.dispatch(a).unwrap();
    recorder.copy(at(&arena, 3), at(&arena, 8)).unwrap();
    recorder.fill(slot(2), &[2]).unwrap();
    recorder.update(vec![7].into(), at(&arena, 0)).unwrap();
    let b = rig.launch(1, counts, [at(&arena, 4), at(&arena, 8)]);
    recorder.dispatch(b).unwrap();
    let c = rig.launch(2, ONE, [arena.whole().into(), at(&arena, 1)]);
    recorder.dispatch(c).unwrap();
    let commands = rig.device.create_command_buffer(recorder).unwrap();

    let table = [Some(arena.range(2, 4).unwrap())];
    let found = rig.isolate(|| {
        rig.device
            .submit(Submission::new(&commands).bind(&table))
            .unwrap()
    });
    assert_eq!(
        found,
        [row("a", 1, 30.0), row("b", 1, 62.0), row("c", 1, 7.0)]
    );
    assert_eq!(rig.contents(&arena)[..9], [7, 8, 0, 31, 2, 0, 0, 0, 3]);
    assert_eq!(
        rig.fake.allocations.load(Relaxed),
        3,
        "the arena, its copy and a spare"
    );
}

#[test]
fn a_session_gets_all_its_own_samples_and_no_others() {
    let rig = Rig::new(Fake::default());
    let (_, commands) = rig.counter();
    let session = rig.start_session();
    rig.submit(&commands);
    let found = rig.isolate(|| (0..2).for_each(|_| rig.submit(&commands)));
    rig.submit(&commands);
    rig.device.stop_timing().unwrap();
    assert_eq!(found, [row("a", 2, 11.5)]);
    assert_eq!(*lock(&session.0), [10.0, 11.0, 12.0, 13.0]);
}

#[test]
fn warm_ups_outliers_and_faults_do_not_count() {
    let isolate = |clock: fn(u64, f64) -> Option<f64>| {
        let rig = Rig::new(Fake::with_clock(clock));
        rig.isolate(|| rig.submit(&rig.counter().1))
    };
    let one_outlier = isolate(|run, ns| Some(if run == 3 { 9e9 } else { ns }));
    let one_good = isolate(|run, ns| match run {
        0 | 1 => Some(9e9),
        _ => (run == 3).then_some(ns),
    });
    assert_eq!(
        [one_outlier, one_good],
        [[row("a", 1, 10.0)], [row("a", 1, 10.0)]]
    );
    assert_eq!(isolate(|_, _| None), []);
}

/// The time, the percentage lost and the runs, if other work takes `load` of each run.
fn isolate_under(load: fn(u64) -> u64) -> (f64, f64, u64) {
    let rig = Rig::new(Fake::with_clock(move |run, _| {
        // A run of this length is watched alone.
        std::thread::sleep(Duration::from_millis(7));
        LOAD.set(load(run));
        Some(1000.0 + load(run) as f64)
    }));
    rig.isolator.begin();
    rig.submit(&rig.counter().1);
    let function = rig.isolator.end().unwrap().remove(0);
    let percent = (100.0 * function.interference.unwrap().share()).round();
    (
        function.mean_ns,
        percent,
        rig.fake.launches.load(Relaxed) - 3,
    )
}

#[test]
fn disturbed_runs_are_made_again() {
    assert_eq!(isolate_under(|_| 0), (1000.0, 0.0, 3));
    let passing = |run| if run < 5 { 80 } else { 0 };
    assert_eq!(isolate_under(passing), (1000.0, 0.0, 6));
}

#[test]
fn a_machine_that_stays_busy_gives_the_least_disturbed_of_a_few_runs() {
    let lasting = |run| if run % 3 == 0 { 40 } else { 80 };
    assert_eq!(isolate_under(lasting), (1040.0, 40.0, 9));
}

#[test]
fn few_of_many_equal_launches_are_measured_and_a_rare_one_keeps_its_weight() {
    let rig = Rig::new(Fake::default());
    let buffer = rig.device.upload(&[1, 0]).unwrap();
    let launch = |x| {
        rig.launch(
            0,
            Workgroups::Count([x, 1, 1]),
            [at(&buffer, 0), at(&buffer, 1)],
        )
    };
    let commands = rig.record((0..1000).map(|it| launch(if it == 700 { 1001 } else { 1 })));
    assert_eq!(rig.isolate(|| rig.submit(&commands)), [row("a", 1000, 2.0)]);
    assert!(rig.fake.launches.load(Relaxed) <= 2 * 1000 + 21 * 17);
}

#[test]
fn launches_that_all_differ_are_sampled_to_the_end() {
    let rig = Rig::new(Fake::default());
    let buffer = rig.device.upload(&[1, 0]).unwrap();
    let launch = |x| {
        rig.launch(
            0,
            Workgroups::Count([x, 1, 1]),
            [at(&buffer, 0), at(&buffer, 1)],
        )
    };
    let commands = rig.record((1..1000).map(launch));
    let (_, calls, mean_ns) = rig.isolate(|| rig.submit(&commands)).remove(0);
    assert_eq!(calls, 999);
    assert!((mean_ns / 500.0 - 1.0).abs() < 0.07, "{mean_ns}");
    assert!(rig.fake.launches.load(Relaxed) <= 2 * 1000 + (32 + 56) * 17);
}

#[test]
fn launches_that_are_passed_over_still_feed_later_ones() {
    let rig = Rig::new(Fake::default());
    let buffer = rig.device.allocate(1).unwrap();
    let launch = |function| rig.launch(function, ONE, [at(&buffer, 0), at(&buffer, 0)]);
    let commands = rig.record((0..=100).map(|it| launch(it / 100)));
    assert_eq!(rig.isolate(|| rig.submit(&commands))[1], row("b", 1, 100.0));
}

#[test]
fn a_submission_that_another_releases_is_rehearsed_in_its_turn() {
    let rig = Rig::new(Fake::default());
    let (buffer, commands) = rig.counter();
    let first_done = [Semaphore::new().at(1)];
    let found = rig.isolate(|| {
        let submission = Submission::new(&commands);
        rig.device.submit(submission.after(&first_done)).unwrap();
        rig.device.submit(submission.signal(&first_done)).unwrap();
    });
    assert_eq!(found, [row("a", 2, 10.5)]);
    assert_eq!(rig.contents(&buffer), [12]);
}

#[test]
fn a_failed_rehearsal_is_reported_and_spares_the_program() {
    let rig = Rig::new(Fake::default());
    let (buffer, commands) = rig.counter();
    let session = rig.start_session();
    rig.fake.is_full.store(true, Relaxed);
    rig.isolator.begin();
    rig.submit(&commands);
    let error = rig.isolator.end().unwrap_err();
    assert!(error.to_string().contains("alone on mock"), "{error}");
    assert_eq!(
        std::error::Error::source(&error).unwrap().to_string(),
        "memory is full"
    );

    rig.fake.is_full.store(false, Relaxed);
    assert_eq!(rig.isolate(|| rig.submit(&commands)), [row("a", 1, 11.0)]);
    rig.device.stop_timing().unwrap();
    assert_eq!(*lock(&session.0), [10.0, 11.0]);
    assert_eq!(rig.contents(&buffer), [12]);
}
