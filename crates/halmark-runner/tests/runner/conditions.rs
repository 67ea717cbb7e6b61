//! The state and the caches that calls find, and rows that agree with their call.

use crate::fake_program::{CALL_NS, Event, Fake, Unobserved, batched, figures, options, warnings};
use halmark_program::ExecutionModel::{Asynchronous, Synchronous};
use halmark_report::{Counter, Unexplained};
use halmark_runner::{ErrorKind, MinTime, Options, Outcome, Warning};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

fn with_setup(fake: &mut Fake, options: Options) -> Outcome {
    let benchmark = fake
        .benchmarks()
        .remove(0)
        .with_setup(&fake.functions[1], vec![]);
    let outcomes = fake.run_observed(options, &[benchmark], &mut Unobserved);
    outcomes.unwrap().remove(0)
}

#[test]
fn the_setup_comes_before_every_pass_and_is_in_no_row() {
    let mut fake = Fake::with(&["decode", "prefill"], Synchronous, 1);
    let options = options(|o| {
        (o.warmup_time, o.min_time) = (Duration::from_micros(1), "50us".parse().unwrap());
        (o.repetitions, o.dispatch_statistics) = (2, true);
    });
    let outcome = with_setup(&mut fake, options);
    let pass = |calls| {
        let bind = |name: &str| Event::Bind(name.into());
        let setup = vec![bind("prefill"), Event::Call, Event::Outputs, bind("decode")];
        [setup, vec![Event::Call; calls]].concat()
    };
    assert_eq!(fake.events, [1, 1, 7, 7, 7, 7].map(pass).concat());
    assert_eq!(figures(&outcome.rows[0]), (7, CALL_NS, 2.0 * CALL_NS));
    assert_eq!(outcome.rows[6].counter(Counter::Calls), Some(2.0));
}

#[test]
fn a_setup_that_fails_is_named() {
    let mut fake = Fake::with(&["decode", "prefill"], Synchronous, 1).failing_at(1);
    let error = with_setup(&mut fake, options(|_| ())).error.unwrap();
    assert_eq!(error.to_string(), "--setup: shape mismatch");
}

#[test]
fn same_call_rows_need_no_other_calls_and_count_only_the_last_try() {
    let mut fake = Fake::new(Synchronous);
    let outcome = fake.measure(options(|o| {
        (o.min_time, o.same_call_statistics) = ("50us".parse().unwrap(), true);
    }));
    assert_eq!((fake.calls, warnings(&outcome)), (8, vec![]));
    assert_eq!(figures(&outcome.rows[1]), (7, 6000.0, 6000.0));
    assert_eq!(
        outcome.rows[0].details.unexplained,
        Some(Unexplained::Nanoseconds(2000.0))
    );
}

#[test]
fn launches_come_back_only_when_asked_for() {
    let measure = |by_launch| {
        Fake::new(Synchronous).measure(options(|o| {
            (o.min_time, o.repetitions) = (MinTime::Iterations(3), 2);
            (o.same_call_statistics, o.by_launch) = (true, by_launch);
        }))
    };
    assert_eq!(measure(false).profile.launches(), []);
    let outcome = measure(true);
    let launches = outcome.profile.launches().iter();
    let total_ns: f64 = launches.filter_map(|it| it.total_ns()).sum();
    assert_eq!(outcome.profiled_iterations, 6);
    assert!(total_ns > 0.0 && total_ns == outcome.profile.total_ns());
}

#[test]
fn same_call_rows_warn_where_they_slow_the_call() {
    let mut fake = Fake::new(Synchronous);
    fake.backends[0].uses_round_trips.store(true, Relaxed);
    let outcome = fake.measure(options(|o| o.same_call_statistics = true));
    assert!(matches!(
        outcome.warnings[..],
        [_, Warning::SlowedByTiming { .. }]
    ));
}

#[test]
fn rows_from_a_slower_or_a_quicker_pass_draw_a_note() {
    // The dispatches claim 8 us in each round.
    let note = |dispatch_rounds, [measured_us, profiled_us]: [u64; 2], is_same_call| {
        let mut fake = Fake::new(Synchronous);
        fake.dispatch_rounds = dispatch_rounds;
        fake.during_call = Box::new(move |fake| {
            let time_us = if fake.calls <= 500 {
                measured_us
            } else {
                profiled_us
            };
            fake.clock.advance(time_us * 1000 - CALL_NS as u64);
            Ok(())
        });
        let outcome = fake.measure(options(|o| {
            (o.min_time, o.dispatch_statistics) = (MinTime::Iterations(500), true);
            o.same_call_statistics = is_same_call;
        }));
        warnings(&outcome).concat()
    };
    assert!(note(4, [16, 32], false).contains("rows sum to 200% of the call"));
    assert!(note(2, [40, 17], false).contains("rows sum to 40% of the call"));
    assert_eq!(note(3, [32, 60], false), "");
    assert_eq!(note(4, [40, 17], true), "");
}

#[test]
fn every_device_is_evicted_before_every_call_and_untimed() {
    let mut fake = Fake::with(&["main"], Synchronous, 2);
    fake.during_call = Box::new(|fake| {
        for backend in &fake.backends {
            assert_eq!(backend.evictions.load(Relaxed), fake.calls as usize);
        }
        Ok(())
    });
    let outcome = fake.measure(options(|o| {
        (o.cold_cache, o.dispatch_statistics) = (true, true)
    }));
    assert_eq!(
        (fake.calls, figures(&outcome.rows[0])),
        (8, (4, CALL_NS, 2.0 * CALL_NS))
    );
}

#[test]
fn a_cold_cache_needs_single_calls_and_a_device() {
    for (mut options, devices, kind) in [
        (batched(2, 1), 1, ErrorKind::InvalidOption),
        (batched(1, 2), 1, ErrorKind::InvalidOption),
        (batched(1, 1), 0, ErrorKind::Unsuitable),
    ] {
        options.cold_cache = true;
        let refused = Fake::with(&["main"], Asynchronous, devices).run_all(options);
        assert_eq!(refused.unwrap_err().kind(), kind);
    }
}
