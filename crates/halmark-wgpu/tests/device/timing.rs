//! A sample for every dispatch.

use super::*;
use halmark_hal::{DispatchSample, TimingMethod, TimingSink, clock_origin};
use halmark_wgpu::Timing;
use std::sync::{Arc, Mutex};

#[derive(Default)]
struct Samples(Mutex<Vec<DispatchSample>>);

impl TimingSink for Samples {
    fn record(&self, _: &CommandBuffer, samples: &[DispatchSample]) {
        self.0.lock().unwrap().extend(samples);
    }
}

fn time(
    device: &Device,
    commands: &CommandBuffer,
    calls: usize,
) -> (TimingMethod, Vec<DispatchSample>) {
    let sink = Arc::new(Samples::default());
    let method = device.start_timing(sink.clone()).unwrap();
    let now_ns = || clock_origin().elapsed().as_nanos() as f64;
    let start_ns = now_ns();
    for _ in 0..calls {
        device.submit(Submission::new(commands)).unwrap();
    }
    device.stop_timing().unwrap();
    let samples = Arc::into_inner(sink).unwrap().0.into_inner().unwrap();
    let window = start_ns..now_ns();
    assert!(
        samples
            .iter()
            .all(|it| it.fault.is_some() || window.contains(&it.start_ns))
    );
    (method, samples)
}

#[test]
fn the_heavy_kernel_between_two_light_ones_gets_the_time() {
    for (timing, expected) in [
        (Timing::Auto, TimingMethod::DeviceTimestamps),
        (Timing::Isolated, TimingMethod::DeviceTimestamps),
        (Timing::HostRoundTrip, TimingMethod::HostRoundTrip),
    ] {
        let device = open_with(|options| options.timing = timing);
        let (kernel, result) = (load(&device, SPIN), [upload(&device, &[0]).whole()]);
        let commands = record(
            &device,
            [4, 400, 4].map(|count| launch(&kernel, count, &result)),
        );
        let (method, samples) = time(&device, &commands, 7);
        assert_eq!((method, samples.len()), (expected, 21));
        let [before, heavy, after] = [0, 2, 4].map(|index| {
            let good = samples
                .iter()
                .filter(|it| it.command_index == index && it.fault.is_none());
            let mut durations: Vec<_> = good.map(|it| it.duration_ns).collect();
            durations.sort_by(f64::total_cmp);
            durations[durations.len() / 2]
        });
        assert!(
            heavy > 4.0 * before.max(after),
            "{timing:?}: {before} {heavy} {after}"
        );
    }
}

#[test]
fn more_dispatches_than_a_query_set_holds_are_all_run_and_timed_in_order() {
    let device = open();
    let count = upload(&device, &[0]);
    let increment = launch(&load(&device, INCREMENT), 1, &[count.whole()]);
    let (_, samples) = time(&device, &record(&device, vec![increment; 2400]), 2);
    assert_eq!(words(&device, &count), [4800]);
    let indices = (0..4800).map(|it| it % 2400 * 2);
    assert!(samples.iter().map(|it| it.command_index).eq(indices));
    let good = samples.iter().filter(|it| it.fault.is_none());
    assert!(good.clone().count() > 4000);
    assert!(good.map(|it| it.start_ns).is_sorted());
}
