use super::*;
use halmark_hal::{DispatchSample, TimingSink, clock_origin};
use std::sync::Mutex;

#[derive(Default)]
struct Samples(Mutex<Vec<DispatchSample>>);

impl TimingSink for Samples {
    fn record(&self, _: &CommandBuffer, samples: &[DispatchSample]) {
        self.0.lock().unwrap().extend_from_slice(samples);
    }
}

fn time(device: &Device, commands: &CommandBuffer) -> Vec<DispatchSample> {
    let sink = Arc::new(Samples::default());
    device.start_timing(sink.clone()).unwrap();
    device.submit(Submission::new(commands)).unwrap();
    device.stop_timing().unwrap();
    Arc::into_inner(sink).unwrap().0.into_inner().unwrap()
}

#[test]
fn each_dispatch_gives_one_sample_and_none_overlap() {
    for device in devices() {
        device.expect_streams(2);
        let (code, buffer) = (executable(advance, 2, 1), device.allocate(1 << 14).unwrap());
        let commands = record(&device, |it| {
            it.fill(buffer.whole().into(), &[0])?;
            it.barrier();
            (0..600).try_for_each(|index| {
                let binding = buffer.range(u64::from(index) * 16, 16)?.into();
                it.dispatch(launch(&code, [index % 5, 1, 1], &[0, 20], binding))
            })
        });
        let before_ns = clock_origin().elapsed().as_nanos() as f64;
        let samples = time(&device, &commands);
        let after_ns = clock_origin().elapsed().as_nanos() as f64;

        assert!(samples.iter().map(|it| it.command_index).eq(2..602));
        let mut end_ns = before_ns;
        for (index, sample) in samples.iter().enumerate() {
            assert!(sample.start_ns + 0.01 >= end_ns, "{sample:?}");
            // A dispatch with workgroups spins for 20 microseconds.
            let floor_ns = if index % 5 == 0 { 0.0 } else { 15_000.0 };
            assert!(
                sample.duration_ns.min(sample.busy_ns) >= floor_ns,
                "{sample:?}"
            );
            if device.info().workers == Some(1) {
                assert_eq!(sample.busy_ns, sample.duration_ns);
            }
            end_ns = sample.start_ns + sample.duration_ns;
        }
        // The margin is for the error in the counter's calibrated rate.
        assert!(end_ns <= after_ns + (after_ns - before_ns) / 100.0);
    }
}

#[test]
fn busy_time_sums_the_workers() {
    kernel!(meet_and_rest, |call| {
        let met = meet(&Environment::default(), call.state, call.workgroup) == 0;
        std::thread::sleep(Duration::from_millis(5));
        met
    });
    let device = task_device(4);
    let arrivals = device.allocate(4).unwrap().whole().into();
    let dispatch = launch(&executable(meet_and_rest, 1, 1), [4, 1, 1], &[4], arrivals);
    let sample = time(&device, &record(&device, |it| it.dispatch(dispatch)))[0];
    assert!(sample.busy_ns >= sample.duration_ns + 10e6, "{sample:?}");
    assert!(sample.busy_ns <= 4.01 * sample.duration_ns, "{sample:?}");
}
