//! What a `Device` guarantees before its back end sees anything, and the mock's conformance.

use halmark_hal::mock::MockBackend;
use halmark_hal::{
    Backend, Binding, CommandBuffer, CommandRecorder, Device, Dispatch, ErrorKind,
    ExecutableSource, Result, Semaphore, Submission, Workgroups, Wrapper, conformance,
};
use std::sync::Arc;
use std::time::Duration;

fn device() -> Device {
    Device::new(Arc::new(MockBackend::default()))
}

fn record(device: &Device, add: impl FnOnce(&mut CommandRecorder) -> Result<()>) -> CommandBuffer {
    let mut recorder = CommandRecorder::new();
    add(&mut recorder).unwrap();
    device.create_command_buffer(recorder).unwrap()
}

fn slot(offset: u64, length: u64) -> Binding {
    Binding::Slot {
        slot: 1,
        offset,
        length: Some(length),
    }
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T>, reason: &str) {
    let error = result.unwrap_err().to_string();
    assert!(error.contains(reason), "{error}");
}

#[test]
fn the_mock_conforms() {
    conformance::check(|| {
        let device = Device::new(Arc::new(MockBackend::counting()));
        let kernel = device.load_executable(&ExecutableSource::new("mock", b"count 1 5"));
        (device, Some(kernel.unwrap()))
    });
}

#[test]
#[should_panic(expected = "the device fails small_transfers_match_the_model")]
fn a_back_end_that_loses_a_byte_does_not_conform() {
    struct Lossy(MockBackend);
    impl Wrapper for Lossy {
        fn inner(&self) -> &dyn Backend {
            &self.0
        }

        fn write(&self, buffer: &halmark_hal::Buffer, offset: u64, bytes: &[u8]) -> Result<()> {
            let lost = usize::from(offset % 4 == 3 && !bytes.is_empty());
            self.0.write(buffer, offset, &bytes[..bytes.len() - lost])
        }
    }
    conformance::check(|| (Device::new(Arc::new(Lossy(MockBackend::default()))), None));
}

#[test]
fn a_bad_table_is_refused_and_fails_the_signals() {
    let device = device();
    let commands = record(&device, |recorder| recorder.fill(slot(2, 2), &[9]));
    let constant = device.import(vec![0; 4].into()).unwrap().whole();
    let short = device.allocate(3).unwrap().whole();
    for (entry, reason) in [
        (None, "empty"),
        (Some(short), "has 3"),
        (Some(constant), "constant"),
    ] {
        let (table, done) = ([None, entry], [Semaphore::new().at(1)]);
        assert_refused(
            device.submit(Submission::new(&commands).bind(&table).signal(&done)),
            reason,
        );
        assert_refused(done[0].wait(None), reason);
    }
}

#[test]
fn mistakes_are_refused_before_a_back_end_sees_them() {
    let device = device();
    let buffer = device.allocate(6).unwrap();
    let mut recorder = CommandRecorder::new();
    assert_refused(buffer.range(u64::MAX, 2), "do not fit");
    assert_refused(device.write(&buffer, 5, &[1, 2]), "do not fit");
    assert_refused(
        recorder.fill(buffer.whole().into(), &[0; 4]),
        "divide the length",
    );
    assert_refused(
        recorder.copy(buffer.whole().into(), slot(0, 5)),
        "6 bytes into a range of 5",
    );
    assert_refused(
        device.load_executable(&ExecutableSource::new("ptx", b"")),
        "runs mock",
    );

    let executable = device
        .load_executable(&ExecutableSource::new("mock", b"add 2 1"))
        .unwrap();
    let dispatch = |function| {
        Dispatch::new(
            executable.clone(),
            function,
            Workgroups::Count([1; 3]),
            vec![],
            vec![],
        )
    };
    assert_refused(dispatch(0), "add takes 0 constants and 2 bindings");
    assert_refused(dispatch(1), "function 1");
}

#[test]
fn a_long_chain_submitted_backwards_runs_forwards() {
    const LENGTH: u64 = 50_000;
    let backend = Arc::new(MockBackend::default());
    let device = Device::new(backend.clone());
    let timeline = Semaphore::new();
    for step in (1..=LENGTH).rev() {
        let (wait, signal) = ([timeline.at(step)], [timeline.at(step + 1)]);
        device
            .submit(Submission::barrier().after(&wait).signal(&signal))
            .unwrap();
    }
    assert!(backend.submissions().is_empty());
    timeline.at(1).signal();
    let order = backend.submissions();
    assert!(
        order
            .iter()
            .map(|done| done.get().waits()[0].value())
            .eq(1..=LENGTH)
    );
}

#[test]
fn a_wait_times_out_and_a_later_one_succeeds() {
    let point = Semaphore::new().at(2);
    point.semaphore().at(1).signal();
    assert_eq!(
        point.wait(Some(Duration::ZERO)).unwrap_err().kind(),
        ErrorKind::TimedOut
    );
    point.semaphore().at(3).signal();
    point.wait(Some(Duration::ZERO)).unwrap();
}

#[test]
fn threads_that_take_turns_lose_no_wake_up() {
    const TURNS: u64 = 20_000;
    let timeline = Semaphore::new();
    std::thread::scope(|scope| {
        for player in 0..4 {
            let timeline = &timeline;
            scope.spawn(move || {
                for turn in (player..TURNS).step_by(4) {
                    timeline
                        .at(turn)
                        .wait(Some(Duration::from_secs(120)))
                        .unwrap();
                    timeline.at(turn + 1).signal();
                }
            });
        }
    });
    assert!(timeline.at(TURNS).is_reached());
}

#[test]
fn memory_is_counted_once_for_a_transient_and_not_at_all_in_place() {
    let device = device();
    let _weights = device.import(vec![0; 1000].into()).unwrap();
    drop(device.allocate(100).unwrap());
    for _ in 0..3 {
        device.allocate_transient(30).unwrap();
    }
    let memory = device.memory_statistics();
    assert_eq!(
        [
            memory.allocated_bytes,
            memory.freed_bytes,
            memory.peak_bytes
        ],
        [130, 100, 100]
    );
}
