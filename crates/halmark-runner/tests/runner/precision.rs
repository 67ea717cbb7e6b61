//! Measuring until the mean is known well enough.

use crate::fake_program::{Fake, options, warnings};
use halmark_program::ExecutionModel::Synchronous;
use halmark_runner::{MinTime, Options, Outcome};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// Passes of one call, which takes a further `[own, lost]` microseconds, by its number from 1.
fn measure(configure: fn(&mut Options), call_us: fn(i32) -> [u64; 2]) -> (i32, Outcome) {
    let mut fake = Fake::new(Synchronous);
    fake.clock.is_watching.store(true, Relaxed);
    fake.during_call = Box::new(move |fake| {
        let [own, lost] = call_us(fake.calls);
        fake.clock.advance(own * 1000);
        fake.clock.lose(lost * 1000);
        Ok(())
    });
    let outcome = fake.measure(options(|o| {
        (o.min_time, o.precision) = (MinTime::Iterations(1), Some(0.01));
        o.max_time = Duration::from_millis(100);
        configure(o);
    }));
    (fake.calls, outcome)
}

/// The iterations and microseconds of the first row, and whether it is precise and disturbed.
fn result(outcome: &Outcome) -> (u64, f64, bool, bool) {
    let row = &outcome.rows[0];
    let [reached, disturbed] =
        [row.details.precision_reached, row.details.disturbed].map(Option::unwrap);
    (row.iterations, row.real_time_ns / 1e3, reached, disturbed)
}

#[test]
fn steady_calls_stop_at_the_first_look_and_unsteady_ones_go_on() {
    let (calls, steady) = measure(|_| (), |_| [90, 0]);
    assert_eq!((calls, result(&steady)), (17, (16, 100.0, true, false)));
    assert!(warnings(&steady)[0].contains("reached its --precision"));
    let (_, unsteady) = measure(|_| (), |call| [80 + call as u64 / 2 % 2 * 20, 0]);
    assert_eq!(result(&unsteady), (64, 100.0, true, false));
}

#[test]
fn a_drift_is_never_precise_and_ends_when_the_time_is_up() {
    let (_, outcome) = measure(|_| (), |call| [90 + call as u64 / 4, 0]);
    let (iterations, time_us, is_reached, _) = result(&outcome);
    assert!(!is_reached && (100e3..101e3).contains(&(iterations as f64 * time_us)));
    assert!(outcome.rows[0].details.precision > Some(0.1));
    assert!(warnings(&outcome)[0].contains("the time was up"));
}

#[test]
fn disturbed_passes_count_only_when_no_others_can_be_had() {
    let (calls, some) = measure(|_| (), |call| [90, call as u64 % 2 * 300]);
    assert_eq!((calls, result(&some)), (32, (16, 100.0, true, false)));
    let (_, all) = measure(|_| (), |_| [90, 300]);
    assert_eq!(result(&all), (250, 400.0, false, true));
}

#[test]
fn a_call_that_outlasts_the_limit_has_no_interval() {
    let (calls, outcome) = measure(|_| (), |_| [200_000, 0]);
    assert_eq!((calls, outcome.rows[0].details.precision), (2, None));
    assert!(warnings(&outcome)[0].contains("one pass gives no interval"));
}

#[test]
fn each_repetition_has_its_own_passes_and_rows_from_as_many_calls() {
    let separate: fn(&mut Options) = |o| (o.repetitions, o.dispatch_statistics) = (2, true);
    let same: fn(&mut Options) = |o| (o.repetitions, o.same_call_statistics) = (2, true);
    for (configure, expected_calls) in [(separate, 65), (same, 33)] {
        let (calls, outcome) = measure(configure, |_| [0, 0]);
        let square = &outcome.rows[6];
        assert_eq!(
            (calls, square.iterations, square.real_time_ns),
            (expected_calls, 32, 6000.0)
        );
    }
}
