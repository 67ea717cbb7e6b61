//! Advice from the measured times.

use crate::fake_program::{CALL_NS, Fake, options, warnings};
use halmark_program::ExecutionModel::Synchronous;
use halmark_runner::{MinTime, Options, Warning};
use std::time::Duration;

/// The messages when the call with each index, from 0, takes `call_us`.
fn advice(mut fake: Fake, options: Options, call_us: impl Fn(usize) -> u64 + 'static) -> String {
    fake.during_call = Box::new(move |fake| {
        let time_ns = call_us(fake.calls as usize - 1) * 1000;
        fake.clock.advance(time_ns - CALL_NS as u64);
        Ok(())
    });
    let outcome = fake.measure(options);
    assert!(outcome.warnings.iter().all(Warning::is_advice));
    warnings(&outcome).join("\n")
}

/// Repetitions of four calls, each of which takes its repetition's time.
fn on_repetitions(call_us: &'static [u64]) -> String {
    let options = options(|o| o.repetitions = call_us.len());
    advice(Fake::new(Synchronous), options, |call| call_us[call / 4])
}

fn on_first_call(fake: Fake, options: Options, first_us: u64, others_us: u64) -> String {
    advice(
        fake,
        options,
        move |call| if call == 0 { first_us } else { others_us },
    )
}

fn times(iterations: u64) -> Options {
    options(|o| o.min_time = MinTime::Iterations(iterations))
}

#[track_caller]
fn assert_only(messages: &str, part: &str) {
    assert!(
        messages.contains(part) && !messages.contains('\n'),
        "{messages}"
    );
}

#[test]
fn noise_needs_three_long_repetitions_that_differ() {
    assert_only(
        &on_repetitions(&[5000, 6000, 4000]),
        "BM_main: the repetitions vary by 20%",
    );
    assert_eq!(on_repetitions(&[5000, 5100, 4900]), "");
    assert_eq!(on_repetitions(&[6000, 4000]), "");
    assert_eq!(on_repetitions(&[50, 60, 40]), "");
}

#[test]
fn drift_needs_a_steady_trend_that_matters() {
    let rising = on_repetitions(&[4500, 4700, 4900, 5100, 5300, 5500]);
    assert_only(&rising, "slower, by 20%");
    let falling = on_repetitions(&[5500, 5310, 5090, 4910, 4690, 4500]);
    assert_only(&falling, "faster, by 20%");
    assert_only(
        &on_repetitions(&[5000, 5000, 5000, 5000, 5000, 9000]),
        "vary by",
    );
    assert_only(&on_repetitions(&[4000, 5000, 6000]), "vary by");
    assert_eq!(on_repetitions(&[5000, 5010, 5020, 5030, 5040, 5050]), "");
}

#[test]
fn a_slow_first_call_is_named_alone_with_its_weight() {
    for needs_reset in [false, true] {
        let mut fake = Fake::new(Synchronous);
        fake.needs_reset = needs_reset;
        let mut options = times(10);
        options.repetitions = 3;
        assert_only(
            &on_first_call(fake, options, 12_000, 2000),
            "repetition 1 took 12.0ms, against 2.0ms for the others, which adds 50%",
        );
    }
}

#[test]
fn a_first_call_that_weighs_on_no_figure_goes_unmentioned() {
    let warmed_up = options(|o| o.warmup_time = Duration::from_millis(1));
    for (options, first_us, others_us) in [
        (warmed_up, 12_000, 2000),
        (times(1000), 12_000, 2000),
        (times(2), 12_000, 2000),
        (times(4), 20_000, 10_000),
        (times(4), 500, 10),
    ] {
        assert_eq!(
            on_first_call(Fake::new(Synchronous), options, first_us, others_us),
            ""
        );
    }
}

#[test]
fn overhead_is_named_when_it_is_most_of_a_long_pass() {
    let profiled = |iterations, dispatch_rounds, call_us| {
        let (mut fake, mut options) = (Fake::new(Synchronous), times(iterations));
        (fake.dispatch_rounds, options.dispatch_statistics) = (dispatch_rounds, true);
        advice(fake, options, move |_| call_us)
    };
    assert_only(
        &profiled(200, 1, 80),
        "90% of the time is outside dispatches",
    );
    assert_eq!(profiled(200, 6, 80), "");
    assert_eq!(profiled(4, 1, 80), "");
    assert_eq!(profiled(1, 1, 80_000), "");
}
