use super::*;
use halmark_hal::Semaphore;

#[test]
fn independent_submissions_overlap_on_workers_and_the_waiting_thread() {
    let device = task_device(3);
    device.expect_streams(3);
    let arrivals = device.allocate(4).unwrap();
    let dispatch = launch(
        &executable(meet, 1, 1),
        [1; 3],
        &[3],
        arrivals.whole().into(),
    );
    let commands = record(&device, |it| it.dispatch(dispatch));
    let done = [(); 3].map(|()| Semaphore::new().at(1));
    for signal in done.chunks(1) {
        device
            .submit(Submission::new(&commands).signal(signal))
            .unwrap();
    }
    done.iter().for_each(|point| point.wait(None).unwrap());
    assert_eq!(words(&device, &arrivals), [3]);
}

/// Each timeline hops between devices, and every other one is submitted last step first.
#[test]
fn timelines_keep_their_order_across_devices() {
    const STEPS: u32 = 150;
    for workers in [2, 7] {
        let pool = WorkerPool::new(workers).unwrap();
        let devices = [local_task(&pool), local_task(&pool), local_sync()].map(Result::unwrap);
        devices.iter().for_each(|device| device.expect_streams(4));
        let code = executable(advance, 2, 1);
        let streams = [(); 4].map(|()| (Semaphore::new(), devices[0].allocate(32).unwrap()));
        for round in 0..STEPS {
            for (index, (timeline, buffer)) in streams.iter().enumerate() {
                let step = [round, STEPS - 1 - round][index % 2];
                let device = &devices[if step % 50 == 49 {
                    2
                } else {
                    step as usize % 2
                }];
                let dispatch = launch(&code, [8, 1, 1], &[step, 15], buffer.whole().into());
                let commands = record(device, |it| it.dispatch(dispatch));
                let [wait, signal] = [step, step + 1].map(|value| [timeline.at(value.into())]);
                let submission = Submission::new(&commands).after(&wait).signal(&signal);
                device.submit(submission).unwrap();
            }
        }
        for (timeline, buffer) in &streams {
            timeline.at(STEPS.into()).wait(None).unwrap();
            assert_eq!(words(&devices[0], buffer), [STEPS; 8]);
        }
        devices.iter().for_each(|it| it.wait_idle().unwrap());
    }
}

#[test]
fn the_work_in_flight_is_bounded() {
    let device = task_device(2);
    device.expect_streams(2);
    let (timeline, code) = (Semaphore::new(), executable(advance, 2, 1));
    let buffer = device.allocate(4).unwrap();
    for step in 0..100_u32 {
        let dispatch = launch(&code, [1; 3], &[step, 200], buffer.whole().into());
        let commands = record(&device, |it| it.dispatch(dispatch));
        let [wait, signal] = [step, step + 1].map(|value| [timeline.at(value.into())]);
        let submission = Submission::new(&commands).after(&wait).signal(&signal);
        device.submit(submission).unwrap();
        assert!(timeline.at(step.saturating_sub(16).into()).is_reached());
    }
    device.wait_idle().unwrap();
    assert_eq!(words(&device, &buffer), [100]);
}

#[test]
fn a_queued_failure_reaches_its_dependants_and_wait_idle() {
    let device = task_device(2);
    device.expect_streams(2);
    let binding = device.allocate(4).unwrap().whole().into();
    let dispatch = launch(&executable(advance, 2, 1), [1; 3], &[9, 1000], binding);
    let commands = record(&device, |it| it.dispatch(dispatch));
    let [first, second] = [(); 2].map(|()| [Semaphore::new().at(1)]);
    device
        .submit(Submission::barrier().after(&first).signal(&second))
        .unwrap();
    device
        .submit(Submission::new(&commands).signal(&first))
        .unwrap();
    for result in [second[0].wait(None), device.wait_idle()] {
        assert!(result.unwrap_err().to_string().contains("tested failed"));
    }
}

#[test]
fn queued_work_outlives_its_device() {
    let device = task_device(2);
    device.expect_streams(2);
    let buffer = device.allocate(4).unwrap();
    let dispatch = launch(
        &executable(advance, 2, 1),
        [1; 3],
        &[0, 2000],
        buffer.whole().into(),
    );
    let (commands, done) = (
        record(&device, |it| it.dispatch(dispatch)),
        [Semaphore::new().at(1)],
    );
    device
        .submit(Submission::new(&commands).signal(&done))
        .unwrap();
    drop(device);
    done[0].wait(Some(Duration::from_secs(60))).unwrap();
    assert_eq!(words(&local_sync().unwrap(), &buffer), [1]);
}

/// The thread that settles a submission's first signal may be handed work that needs its second.
#[test]
fn work_released_by_one_signal_can_wait_for_the_next() {
    // The kernel fails unless it is told the value that its buffer holds.
    for (expected_value, succeeds) in [(0, true), (9, false)] {
        let (queued, inline) = (task_device(2), local_sync().unwrap());
        queued.expect_streams(2);
        let [first, second, relay, done] = [(); 4].map(|()| Semaphore::new().at(1));
        let binding = queued.allocate(4).unwrap().whole().into();
        let code = executable(advance, 2, 1);
        let dispatch = launch(&code, [1; 3], &[expected_value, 20_000], binding);
        let commands = record(&queued, |it| it.dispatch(dispatch));

        let (waits, signals) = ([relay.clone(), second.clone()], [done.clone()]);
        let held = Submission::barrier().after(&waits).signal(&signals);
        inline.submit(held).unwrap();
        first.when_settled(move || relay.signal());
        let signals = [first, second];
        queued
            .submit(Submission::new(&commands).signal(&signals))
            .unwrap();

        let outcome = done.wait(Some(Duration::from_secs(60)));
        let failure = (!succeeds).then_some(halmark_hal::ErrorKind::Failed);
        assert_eq!(outcome.err().map(|error| error.kind()), failure);
    }
}
