//! The rows of the profiled pass.

use crate::fake_program::{Fake, Unobserved, batched, figures, options, row_names, warnings};
use halmark_hal::{DispatchSample, SampleFault};
use halmark_program::ExecutionModel::{Asynchronous, DispatchBenchmark, Synchronous};
use halmark_report::{Counter, Row, Spread, Unexplained};
use halmark_runner::{Options, Outcome, Work};
use std::sync::atomic::Ordering::Relaxed;

fn profiled(mut options: Options) -> Options {
    options.dispatch_statistics = true;
    options
}

fn with_samples(edit: fn(&mut DispatchSample)) -> Outcome {
    let mut fake = Fake::new(Synchronous);
    *fake.backends[0].edit_samples.lock().unwrap() = Some(edit);
    fake.measure(profiled(options(|_| ())))
}

fn counters(outcome: &Outcome, counter: Counter) -> Vec<f64> {
    let values = outcome.rows.iter().map(|row| row.counter(counter));
    values.flatten().collect()
}

#[test]
fn rows_come_last_and_slowest_first_over_all_repetitions() {
    let mut fake = Fake::new(Synchronous);
    let outcome = fake.measure(profiled(options(|o| o.repetitions = 2)));
    assert_eq!((fake.calls, warnings(&outcome)), (16, vec![]));
    assert_eq!(row_names(&outcome)[6..], ["square", "narrow", "tiny"]);
    assert_eq!(counters(&outcome, Counter::Percent), [75.0, 18.75, 6.25]);

    let mut square = Row::dispatch("BM_main/square")
        .with_iterations(8)
        .with_times(6000.0, 6000.0)
        .with_counter(Counter::Calls, 2.0)
        .with_counter(Counter::Percent, 75.0);
    square.details.per_call = Some(Spread::new(3000.0, 3000.0, 3000.0));
    square.details.end_to_end_share = Some(0.6);
    square.details.timing_method = Some("host clock".into());
    square.details.below_clock_resolution = Some(false);
    assert_eq!(outcome.rows[6], square);
    assert_eq!(outcome.rows[8].details.below_clock_resolution, Some(true));

    let unexplained: Vec<_> = outcome.rows.iter().map(|r| r.details.unexplained).collect();
    assert_eq!(
        unexplained[..4],
        [Some(Unexplained::Nanoseconds(2000.0)); 4]
    );
    assert_eq!(unexplained[4..], [None; 5]);
}

#[test]
fn calls_are_per_iteration_in_every_execution_model() {
    for (model, options, dispatch_rounds, iterations, calls) in [
        (Synchronous, batched(4, 1), 4, 4, [2.0, 1.0, 1.0]),
        (Synchronous, batched(4, 1), 1, 4, [0.5, 0.25, 0.25]),
        (Asynchronous, batched(4, 1), 1, 4, [2.0, 1.0, 1.0]),
        (Asynchronous, batched(4, 3), 1, 6, [2.0, 1.0, 1.0]),
        (DispatchBenchmark, batched(3, 1), 1, 6, [2.0, 1.0, 1.0]),
    ] {
        let mut fake = Fake::new(model);
        fake.dispatch_rounds = dispatch_rounds;
        let outcome = fake.measure(profiled(options));
        assert_eq!(counters(&outcome, Counter::Calls), calls, "{model}");
        assert!(outcome.rows.iter().all(|row| row.iterations == iterations));
    }
}

#[test]
fn devices_time_dispatches_only_in_the_profiled_pass() {
    let mut fake = Fake::with(&["main"], Synchronous, 2);
    fake.during_call = Box::new(|fake| {
        for backend in &fake.backends {
            let is_profiled = (fake.calls - 1) % 8 >= 4;
            assert_eq!(backend.is_timing.load(Relaxed), is_profiled);
        }
        Ok(())
    });
    let outcome = fake.measure(profiled(options(|o| o.repetitions = 2)));
    assert_eq!(counters(&outcome, Counter::Calls), [4.0, 2.0, 2.0]);
    // The two mock devices claim the same stretch of time.
    for row in &outcome.rows[..4] {
        assert_eq!(row.details.unexplained, Some(Unexplained::Unknown));
    }
}

#[test]
fn the_cpu_column_is_the_workers_time() {
    let outcome = with_samples(|sample| sample.busy_ns *= 1.5);
    assert_eq!(figures(&outcome.rows[1]), (4, 6000.0, 9000.0));
}

#[test]
fn unexplained_time_can_be_negative() {
    let mut fake = Fake::new(Synchronous);
    fake.dispatch_rounds = 2;
    let details = &fake.measure(profiled(options(|_| ()))).rows[0].details;
    assert_eq!(details.unexplained, Some(Unexplained::Nanoseconds(-6000.0)));
}

#[test]
fn known_work_becomes_rates() {
    let mut fake = Fake::new(Synchronous);
    let benchmark = (fake.benchmarks().remove(0))
        .with_work("square", Work::new(Some(12_000.0), Some(3000.0)))
        .with_work("tiny", Work::new(None, Some(500.0)));
    let options = profiled(options(|_| ()));
    let outcomes = fake.run_observed(options, &[benchmark], &mut Unobserved);
    let outcome = &outcomes.unwrap()[0];
    assert_eq!(counters(outcome, Counter::FlopsPerSecond), [2e9]);
    assert_eq!(counters(outcome, Counter::BytesPerSecond), [0.5e9, 1e9]);
}

#[test]
fn dropped_samples_are_reported_and_never_read_as_zero() {
    let outcome = with_samples(|sample| {
        if sample.command_index < 2 {
            *sample = DispatchSample::faulty(sample.command_index, SampleFault::Zero);
        }
    });
    assert_eq!(row_names(&outcome), ["real_time", "square", "narrow"]);
    let square = &outcome.rows[1];
    assert_eq!(figures(square), (4, 6000.0, 6000.0));
    assert_eq!(square.details.dropped_samples, [("zero".into(), 4)].into());
    let unexplained = outcome.rows[0].details.unexplained;
    assert_eq!(unexplained, Some(Unexplained::Unknown));
    let expected = "--dispatch_statistics: BM_main: 2 functions, 8 dropped records, 1 unscaled \
                    rows; timings may be incomplete (no good sample, so no row: tiny)";
    assert_eq!(warnings(&outcome), [expected]);
}

#[test]
fn host_round_trips_are_labelled() {
    let mut fake = Fake::new(Synchronous);
    fake.backends[0].uses_round_trips.store(true, Relaxed);
    let outcome = fake.measure(profiled(options(|_| ())));
    let method = outcome.rows[1].details.timing_method.as_deref();
    assert_eq!(method, Some("host timing, including submit and wait"));
    let unexplained = outcome.rows[0].details.unexplained;
    assert_eq!(unexplained, Some(Unexplained::Unknown));
    let [warning] = warnings(&outcome).try_into().unwrap();
    assert!(warning.contains("timed from the host"));
}

#[test]
fn no_dispatches_is_a_warning() {
    let mut fake = Fake::new(Synchronous);
    fake.dispatch_rounds = 0;
    let outcome = fake.measure(profiled(options(|_| ())));
    assert_eq!(row_names(&outcome), ["real_time"]);
    let expected = "--dispatch_statistics: BM_main: 0 functions, 0 dropped records, 0 unscaled \
                    rows; timings may be incomplete";
    assert_eq!(warnings(&outcome), [expected]);
}

#[test]
fn no_devices_is_an_error() {
    let mut fake = Fake::with(&["main"], Synchronous, 0);
    let error = fake.run_all(profiled(options(|_| ()))).unwrap_err();
    let expected = "--dispatch_statistics requires a module that uses HAL devices";
    assert_eq!((error.to_string().as_str(), fake.calls), (expected, 0));
}

#[test]
fn time_is_not_accounted_for_where_measured_calls_may_overlap() {
    for (workers, concurrency, is_known) in [(2, 2, false), (2, 1, true), (1, 2, true)] {
        let mut fake = Fake::new(Asynchronous);
        let mut info = halmark_hal::Backend::info(&*fake.backends[0]).clone();
        info.workers = Some(workers);
        fake.backends[0].info.set(info).unwrap();
        let outcome = fake.measure(profiled(batched(4, concurrency)));
        let unexplained = outcome.rows[0].details.unexplained.unwrap();
        assert_eq!(unexplained != Unexplained::Unknown, is_known);
    }
}

#[test]
fn work_per_call_counts_every_call_and_stays_out_of_the_counters() {
    let mut fake = Fake::new(Synchronous);
    let by_name = |name: &str| Work::new((name == "square").then_some(6000.0), None);
    let benchmarks = [fake.benchmarks().remove(0).with_work_per_call(by_name)];
    let outcomes = fake.run_observed(profiled(options(|_| ())), &benchmarks, &mut Unobserved);
    let rows = &outcomes.unwrap()[0].rows;
    assert_eq!(
        rows[1].details.rates,
        [(Counter::FlopsPerSecond, 2e9)].into()
    );
    assert_eq!(rows[1].counter(Counter::FlopsPerSecond), None);
    assert!(rows[2].details.rates.is_empty());
}
