//! Semaphores, threads and time-outs.

use super::*;
use halmark_hal::{ErrorKind, Semaphore, mock::MockBackend};
use std::sync::Arc;
use std::time::Duration;

#[test]
fn semaphores_order_work_across_devices_even_when_it_is_submitted_backwards() {
    let (first, second) = (open(), open());
    let host = Device::new(Arc::new(MockBackend::default()));
    let timeline = Semaphore::new();
    let submit = |device: &Device, work: Submission<'_>, step| {
        let (before, after) = ([timeline.at(step)], [timeline.at(step + 1)]);
        device.submit(work.after(&before).signal(&after)).unwrap();
    };
    let buffers = [(&second, 4), (&first, 1)].map(|(device, step)| {
        let buffer = upload(device, &[0]);
        let commands = record(
            device,
            [launch(&load(device, INCREMENT), 3, &[buffer.whole()])],
        );
        submit(device, Submission::new(&commands), step);
        buffer
    });
    submit(&host, Submission::barrier(), 3);
    submit(&first, Submission::barrier(), 2);
    first.wait_idle().unwrap();
    assert_eq!(words(&first, &buffers[1]), [0]);
    timeline.at(1).signal();
    timeline.at(5).wait(None).unwrap();
    assert_eq!(
        [words(&second, &buffers[0]), words(&first, &buffers[1])],
        [[3], [3]]
    );
}

#[test]
fn threads_share_a_device() {
    let device = open();
    let kernel = load(&device, INCREMENT);
    let count = || {
        let buffer = upload(&device, &[0]);
        let commands = record(&device, [launch(&kernel, 1, &[buffer.whole()])]);
        for step in 1..=50 {
            let done = [Semaphore::new().at(1)];
            device
                .submit(Submission::new(&commands).signal(&done))
                .unwrap();
            done[0].wait(Some(Duration::from_secs(60))).unwrap();
            assert_eq!(words(&device, &buffer), [step]);
        }
    };
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(count))));
    assert!(device.backend().host_time_ns().unwrap() > 0);
}

#[test]
fn a_callers_time_out_leaves_the_device_usable() {
    let device = open();
    let spin = launch(&load(&device, SPIN), 500, &[upload(&device, &[0]).whole()]);
    let done = [Semaphore::new().at(1)];
    device
        .submit(Submission::new(&record(&device, [spin])).signal(&done))
        .unwrap();
    if let Err(error) = done[0].wait(Some(Duration::ZERO)) {
        assert_eq!(error.kind(), ErrorKind::TimedOut);
    }
    done[0].wait(None).unwrap();
    device.wait_idle().unwrap();
}
