//! Kernels run with denormals flushed, and nothing else does.

use super::*;
use halmark_hal::{DispatchSample, Semaphore, TimingSink};
use std::hint::black_box;
use std::sync::mpsc;

fn flushes() -> bool {
    (black_box(1e-20_f32) * black_box(1e-20_f32)).to_bits() == 0
}

kernel!(
    /// Fails unless it runs flushed, or if its constant is not zero.
    flushed,
    |call| flushes() && call.constant(0) == 0
);

/// A chain of dispatches, with a transfer among them, whose last fails if `fails`.
fn chain(device: &Device, fails: bool) -> CommandBuffer {
    let (code, buffer) = (executable(flushed, 1, 1), device.allocate(4).unwrap());
    record(device, |it| {
        for (index, count) in [1, 1, 900, 0, 1, 1].into_iter().enumerate() {
            let constant = u32::from(fails && index == 5);
            it.dispatch(launch(
                &code,
                [count, 1, 1],
                &[constant],
                buffer.whole().into(),
            ))?;
            it.barrier();
            if index == 1 {
                it.fill(buffer.whole().into(), &[1])?;
                it.barrier();
            }
        }
        Ok(())
    })
}

#[test]
fn a_watcher_sees_denormals_on_a_worker_or_the_caller_and_after_a_failure() {
    for (device, fails) in devices()
        .into_iter()
        .zip([true, false, false])
        .chain([(task_device(2), true)])
    {
        device.expect_streams(2);
        let (done, (sender, receiver)) = ([Semaphore::new().at(1)], mpsc::channel());
        done[0].when_settled(move || sender.send(flushes()).unwrap());
        drop(device.submit(Submission::new(&chain(&device, fails)).signal(&done)));
        // This thread does not help, so queued work ends on a worker.
        assert!(!receiver.recv().unwrap());
        assert_eq!(done[0].wait(None).is_err(), fails);
        assert!(!flushes());
    }
}

#[test]
fn a_timing_sink_sees_denormals() {
    struct Sink(AtomicU32);
    impl TimingSink for Sink {
        fn record(&self, _: &CommandBuffer, samples: &[DispatchSample]) {
            assert!(!flushes());
            self.0.fetch_add(samples.len() as u32, SeqCst);
        }
    }
    for device in devices() {
        let sink = Arc::new(Sink(AtomicU32::new(0)));
        device.start_timing(sink.clone()).unwrap();
        device
            .submit(Submission::new(&chain(&device, false)))
            .unwrap();
        device.stop_timing().unwrap();
        assert_eq!(sink.0.load(SeqCst), 6);
    }
}
