//! Captures of the mock device, run again whole and damaged.

use halmark_hal::mock::MockBackend;
use halmark_hal::{
    Binding, CommandRecorder, Device, Dispatch, ExecutableSource, Semaphore, Submission, Workgroups,
};
use halmark_replay::{Capture, ErrorKind, Replay, Result, Summary};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};
use sha2::{Digest, Sha256};
use std::fs;
use std::sync::Arc;
use tempfile::NamedTempFile;

const RESULT: [u8; 8] = [1, 2, 3, 4, 9, 9, 5, 6];
const QUEUE_EXECUTE: u32 = 22;
const OPERATION_AT: usize = 72;
const PAYLOAD_AT: usize = 96;

fn mock() -> Device {
    Device::new(Arc::new(MockBackend::default()))
}

#[test]
fn a_recording_device_conforms() {
    let captures = std::sync::Mutex::new(Vec::new());
    halmark_hal::conformance::check(|| {
        let file = NamedTempFile::new().unwrap();
        let capture = Capture::create(&file).unwrap();
        let device = capture
            .wrap(&[Device::new(Arc::new(MockBackend::counting()))])
            .remove(0);
        captures.lock().unwrap().push((capture, file));
        let kernel = device.load_executable(&ExecutableSource::new("mock", b"count 1 5"));
        (device, Some(kernel.unwrap()))
    });
    for (capture, _file) in captures.into_inner().unwrap() {
        capture.finish().unwrap();
    }
}

/// Submits its work out of order, behind a semaphore that the host signals after a write.
fn program(device: &Device) -> halmark_hal::Result<[u8; 8]> {
    let slot = |offset, length| Binding::Slot {
        slot: 1,
        offset,
        length,
    };
    let code = device.load_executable(&ExecutableSource::new("mock", b"add 1 5"))?;
    let (input, output) = (device.allocate(4)?, device.allocate(8)?);
    let table = [None, Some(device.allocate_transient(8)?.whole())];

    let mut first = CommandRecorder::new();
    first.fill(slot(0, Some(8)), &[9])?;
    first.barrier();
    first.copy(input.whole().into(), slot(0, Some(4)))?;
    first.update(vec![5, 6].into(), slot(6, Some(2)))?;
    let counts = Workgroups::Indirect(device.import(vec![0; 12].into())?.whole().into());
    first.dispatch(Dispatch::new(code, 0, counts, vec![], vec![slot(0, None)])?)?;
    let mut second = CommandRecorder::new();
    second.copy(slot(0, Some(8)), output.whole().into())?;
    let first = device.create_command_buffer(first)?;
    let second = device.create_command_buffer(second)?;

    let timeline = Semaphore::new();
    let [written, filled] = [1, 2].map(|value| [timeline.at(value)]);
    device.submit(Submission::new(&second).bind(&table).after(&filled))?;
    device.submit(
        Submission::new(&first)
            .bind(&table)
            .after(&written)
            .signal(&filled),
    )?;
    device.write(&input, 0, &[1, 2, 3, 4])?;
    written[0].signal();
    let mut result = [0; 8];
    device.read(&output, 0, &mut result)?;
    Ok(result)
}

fn recorded() -> Vec<u8> {
    let file = NamedTempFile::new().unwrap();
    let capture = Capture::create(&file).unwrap();
    let devices = capture.wrap(&[mock()]);
    capture.begin_scope("execute");
    assert_eq!(program(&devices[0]).unwrap(), RESULT);
    capture.finish().unwrap();
    fs::read(&file).unwrap()
}

fn open(bytes: &[u8]) -> Result<Replay> {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    Replay::open(&file)
}

fn run(bytes: &[u8]) -> Result<Summary> {
    open(bytes)?.run(&[mock()])
}

/// The error after overwriting part of the first submission's record.
fn error_with(offset: usize, patch: &[u8]) -> String {
    let (mut bytes, mut at) = (recorded(), 24);
    while !bytes[at + OPERATION_AT..].starts_with(&QUEUE_EXECUTE.to_le_bytes()) {
        at += u64::from_le_bytes(*bytes[at..].first_chunk().unwrap()) as usize;
    }
    bytes[at + offset..][..patch.len()].copy_from_slice(patch);
    run(&bytes).unwrap_err().to_string()
}

#[test]
fn a_replay_computes_what_the_program_did() {
    let summary = run(&recorded()).unwrap();
    assert_eq!(summary.read_sha256[..], Sha256::digest(RESULT)[..]);
    assert_eq!((summary.submissions, summary.dispatches), (2, 1));
    assert_eq!(
        (summary.scopes[0].count, summary.scopes[0].dispatches),
        (1, 1)
    );
}

#[test]
fn a_device_given_twice_counts_twice_and_stays_one_device() {
    let (file, device) = (NamedTempFile::new().unwrap(), mock());
    let capture = Capture::create(&file).unwrap();
    assert_eq!(
        Device::distinct(&capture.wrap(&[device.clone(), device])).len(),
        1
    );
    capture.finish().unwrap();
    let replay = Replay::open(&file).unwrap();
    assert_eq!(replay.executable_formats().len(), 2);
    assert_eq!(
        replay.run(&[mock()]).unwrap_err().kind(),
        ErrorKind::InvalidUse
    );
}

#[test]
fn a_capture_that_fails_leaves_the_old_file() {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, "earlier").unwrap();
    let capture = Capture::create(&file).unwrap();
    capture.end_scope("never begun");
    assert_eq!(capture.finish().unwrap_err().kind(), ErrorKind::InvalidUse);
    assert_eq!(fs::read_to_string(&file).unwrap(), "earlier");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_reported_at_the_end() {
    for size in [1, 1 << 20] {
        let capture = Capture::create("/dev/full").unwrap();
        capture.wrap(&[mock()])[0].upload(&vec![1; size]).unwrap();
        assert_eq!(capture.finish().unwrap_err().kind(), ErrorKind::Io);
    }
}

#[test]
fn cut_and_unfinished_captures_are_refused() {
    let mut bytes = recorded();
    for length in (4..bytes.len()).step_by(97) {
        assert!(
            run(&bytes[..length])
                .unwrap_err()
                .to_string()
                .contains("cut short")
        );
    }
    bytes[16..24].fill(0);
    assert!(
        run(&bytes)
            .unwrap_err()
            .to_string()
            .contains("never finished")
    );
}

#[test]
fn what_cannot_be_replayed_is_named() {
    // From the payload's type to the operation.
    let host_call = [0, 1, 20].map(u32::to_le_bytes).concat();
    let error = error_with(OPERATION_AT - 8, &host_call);
    assert!(
        error.contains("(device.queue_host_call): halmark cannot replay"),
        "{error}"
    );
    // The value of its wait.
    let error = error_with(PAYLOAD_AT + 56, &[99]);
    assert!(
        error.contains("to reach 99, which no earlier record signals"),
        "{error}"
    );
}

#[test]
fn slot_numbers_cannot_claim_more_memory_than_the_file_accounts_for() {
    let with_command_buffers = |count| {
        let file = NamedTempFile::new().unwrap();
        let capture = Capture::create(&file).unwrap();
        let device = capture.wrap(&[mock()]).remove(0);
        for _ in 0..count {
            let far = Binding::Slot {
                slot: 50_000,
                offset: 0,
                length: Some(4),
            };
            let mut recorder = CommandRecorder::new();
            recorder.fill(far.clone(), &[1]).unwrap();
            recorder.fill(far, &[2]).unwrap();
            device.create_command_buffer(recorder).unwrap();
        }
        capture.finish().unwrap();
        Replay::open(&file)
    };
    with_command_buffers(1).unwrap();
    let error = with_command_buffers(2).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Malformed);
    assert!(
        error.to_string().contains("more binding table slots"),
        "{error}"
    );
}

#[test]
fn a_damaged_capture_runs_or_is_an_error_that_names_the_file() {
    let original = recorded();
    let config = Config {
        cases: 2000,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..Config::default()
    };
    let byte = prop_oneof![0..32u8, Just(255), any::<u8>()];
    let changes = prop::collection::vec((any::<Index>(), byte), 1..4);
    let file = NamedTempFile::new().unwrap();
    proptest!(config, |(changes in changes)| {
        let mut bytes = original.clone();
        for (index, value) in changes {
            *index.get_mut(&mut bytes) = value;
        }
        fs::write(&file, bytes).unwrap();
        let outcome = Replay::open(&file).and_then(|replay| {
            replay.entries().for_each(drop);
            // Unlike a real device, the mock has no limit of its own.
            let fits = replay.largest_buffer_bytes() < 1 << 20;
            fits.then(|| replay.run(&[mock()])).transpose()
        });
        if let Err(error) = outcome {
            prop_assert!(error.to_string().contains(file.path().to_str().unwrap()));
        }
    });
}
