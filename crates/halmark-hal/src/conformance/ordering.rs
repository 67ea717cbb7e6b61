//! Semaphores, threads, failures and time-outs.

use super::{Open, Subject, cases};
use crate::mock::MockBackend;
use crate::{
    Buffer, CommandBuffer, Device, Error, ErrorKind, Producer, Result, Semaphore, Submission,
    Timepoint, Workgroups,
};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

cases![
    work_submitted_backwards_runs_forwards_across_devices,
    threads_share_a_device,
    a_failure_reaches_everything_that_waits_on_it_and_nothing_runs,
    work_that_another_device_has_promised_is_driven,
    a_callers_time_out_leaves_the_device_usable,
    work_outlives_the_handles_to_its_device,
];

/// A wait with a limit may take another path through a back end than one without.
const LONG: Option<Duration> = Some(Duration::from_secs(600));
const MAX_RUNS: u64 = 64;

/// Commands that count their runs, with transfers and with the kernel if there is one.
struct Counter {
    commands: CommandBuffer,
    /// Each run shifts in another 1.
    marks: Buffer,
    workgroups: Buffer,
}

impl Counter {
    const WORKGROUPS: u32 = 500;

    fn new(it: &Subject) -> Result<Self> {
        let (marks, workgroups) = (it.device.allocate(MAX_RUNS + 1)?, it.device.allocate(4)?);
        let commands = it.record(|recorder| {
            recorder.copy(
                marks.range(0, MAX_RUNS)?.into(),
                marks.range(1, MAX_RUNS)?.into(),
            )?;
            recorder.barrier();
            if it.kernel.is_some() {
                let counts = Workgroups::Count([Self::WORKGROUPS, 1, 1]);
                recorder.dispatch(it.launch(counts, workgroups.whole().into())?)?;
            }
            recorder.fill(marks.range(0, 1)?.into(), &[1])
        })?;
        Ok(Self {
            commands,
            marks,
            workgroups,
        })
    }

    fn runs(&self, it: &Subject) -> Result<u32> {
        let runs = it.bytes(&self.marks)?.into_iter().map(u32::from).sum();
        if it.kernel.is_some() {
            assert_eq!(it.word(&self.workgroups, 0)?, runs * Self::WORKGROUPS);
        }
        Ok(runs)
    }

    fn submit(&self, it: &Subject) -> Result<Timepoint> {
        let done = [Semaphore::new().at(1)];
        it.device
            .submit(Submission::new(&self.commands).signal(&done))?;
        Ok(done[0].clone())
    }
}

fn work_submitted_backwards_runs_forwards_across_devices(open: Open<'_>) -> Result<()> {
    let (first, second) = (open(), open());
    let (early, late) = (Counter::new(&first)?, Counter::new(&second)?);
    let host = Device::new(Arc::new(MockBackend::default()));
    let timeline = Semaphore::new();
    for (step, device, work) in [
        (4, &second.device, Submission::new(&late.commands)),
        (1, &first.device, Submission::new(&early.commands)),
        (3, &host, Submission::barrier()),
        (2, &first.device, Submission::barrier()),
    ] {
        device.submit(
            work.after(&[timeline.at(step)])
                .signal(&[timeline.at(step + 1)]),
        )?;
    }
    first.device.wait_idle()?;
    assert_eq!([early.runs(&first)?, late.runs(&second)?], [0, 0]);
    timeline.at(1).signal();
    timeline.at(5).wait(None)?;
    assert_eq!([early.runs(&first)?, late.runs(&second)?], [1, 1]);
    Ok(())
}

fn threads_share_a_device(open: Open<'_>) -> Result<()> {
    let it = open();
    let count = || {
        let counter = Counter::new(&it)?;
        (1..=50).try_for_each(|run| {
            counter.submit(&it)?.wait(LONG)?;
            counter.runs(&it).map(|runs| assert_eq!(runs, run))
        })
    };
    thread::scope(|scope| {
        let threads = [(); 4].map(|()| scope.spawn(count));
        threads.into_iter().try_for_each(|it| it.join().unwrap())
    })
}

fn a_failure_reaches_everything_that_waits_on_it_and_nothing_runs(open: Open<'_>) -> Result<()> {
    let it = open();
    let counter = Counter::new(&it)?;
    let [first, second] = [(); 2].map(|()| [Semaphore::new().at(1)]);
    (it.device).submit(
        Submission::new(&counter.commands)
            .after(&first)
            .signal(&second),
    )?;
    (first[0].semaphore()).fail(Error::new(ErrorKind::Failed, "it broke"));
    for outcome in [second[0].wait(None), it.device.wait_idle()] {
        assert_eq!(outcome.unwrap_err().to_string(), "it broke");
    }
    assert_eq!(counter.runs(&it)?, 0);
    Ok(())
}

fn work_that_another_device_has_promised_is_driven(open: Open<'_>) -> Result<()> {
    /// Does its work only when someone waits for it, as a batching GPU queue does.
    struct Lazy;
    impl Producer for Lazy {
        fn drive(&self, target: &Timepoint, _: Option<Instant>) -> Result<()> {
            target.signal();
            Ok(())
        }
    }
    let it = open();
    let [promised, done] = [(); 2].map(|()| [Semaphore::new().at(1)]);
    (it.device).submit(Submission::barrier().after(&promised).signal(&done))?;
    assert!(!done[0].is_reached());
    promised[0].promise(Arc::new(Lazy));
    done[0].wait(None)?;
    assert!(promised[0].is_reached());
    Ok(())
}

fn a_callers_time_out_leaves_the_device_usable(open: Open<'_>) -> Result<()> {
    let it = open();
    let counter = Counter::new(&it)?;
    let done = counter.submit(&it)?;
    if let Err(error) = done.wait(Some(Duration::ZERO)) {
        assert_eq!(error.kind(), ErrorKind::TimedOut);
    }
    done.wait(None)?;
    it.run(Submission::new(&counter.commands))?;
    assert_eq!(counter.runs(&it)?, 2);
    Ok(())
}

fn work_outlives_the_handles_to_its_device(open: Open<'_>) -> Result<()> {
    let it = open();
    let done = Counter::new(&it)?.submit(&it)?;
    drop(it);
    done.wait(LONG)
}
