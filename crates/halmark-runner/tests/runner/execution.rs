//! How each execution model is called, and what is timed.

use crate::fake_program::Event::{Call, Repeat, Reset, Submit};
use crate::fake_program::{CALL_NS, Fake, batched, figures, options, warnings};
use halmark_program::ExecutionModel::{Asynchronous, DispatchBenchmark, Either, Synchronous};
use halmark_report::{Counter, Row, TimeUnit};
use halmark_runner::{ErrorKind, MinTime};
use std::sync::atomic::Ordering::Relaxed;

#[test]
fn four_iterations_are_exactly_four_calls() {
    let mut fake = Fake::with(&["main"], Synchronous, 0);
    let outcome = fake.measure(options(|_| ()));
    assert_eq!(fake.events[1..], [Call, Call, Call, Call]);
    let expected = Row::repetition("BM_main/process_time/real_time", 0, 1)
        .with_iterations(4)
        .with_times(CALL_NS, 2.0 * CALL_NS)
        .with_time_unit(TimeUnit::Millisecond)
        .with_counter(Counter::ItemsPerSecond, 100_000.0);
    assert_eq!(outcome.rows, [expected]);
    assert_eq!((outcome.outputs, outcome.error), (None, None));
    assert_eq!((outcome.warnings, outcome.cancelled), (vec![], false));
}

#[test]
fn clocks_are_read_per_pass_and_not_per_iteration() {
    let mut fake = Fake::new(Asynchronous);
    fake.measure(options(|o| o.min_time = MinTime::Iterations(100)));
    assert_eq!((fake.calls, fake.clock.reads.load(Relaxed)), (100, 5));
}

#[test]
fn a_synchronous_call_counts_as_its_batch_with_a_warning() {
    let mut fake = Fake::new(Synchronous);
    let outcome = fake.measure(batched(4, 3));
    assert_eq!(fake.events[1..], [Call]);
    assert_eq!(figures(&outcome.rows[0]), (4, 2500.0, 5000.0));
    let [batch, concurrency] = warnings(&outcome).try_into().unwrap();
    assert!(batch.contains("right if the module was compiled with"));
    assert!(batch.contains("repeat-count=4; on an ordinary module the times are 4 times"));
    assert!(concurrency.contains("--batch_concurrency has no effect"));
}

#[test]
fn an_asynchronous_batch_is_rounded_up_and_chained_on_each_timeline() {
    let mut fake = Fake::with(&["main"], Asynchronous, 2);
    let mut options = batched(4, 3);
    options.min_time = MinTime::Iterations(7);
    let outcome = fake.measure(options);
    let rounds = [(None, 1), (Some(1), 2), (None, 3), (Some(3), 4)];
    let expected = rounds.map(|(wait, signal)| [0, 1, 2].map(|line| Submit(line, wait, signal)));
    assert_eq!(fake.events[1..], expected.concat());
    assert_eq!(figures(&outcome.rows[0]), (12, CALL_NS, 2.0 * CALL_NS));
    assert_eq!(outcome.warnings, []);
    assert!(fake.backends.iter().all(|b| b.streams.load(Relaxed) == 6));
}

#[test]
fn every_timeline_is_waited_for_in_every_batch() {
    let mut fake = Fake::new(Asynchronous);
    fake.wait_ns = Some(700);
    let outcome = fake.measure(batched(2, 2));
    assert_eq!(outcome.rows[0].real_time_ns, CALL_NS + 700.0);
}

#[test]
fn either_is_asynchronous_only_for_a_batch_or_concurrency() {
    let first_call = |size, concurrency| {
        let mut fake = Fake::new(Either);
        assert_eq!(fake.measure(batched(size, concurrency)).warnings, []);
        (fake.events[1].clone(), fake.calls)
    };
    assert_eq!(first_call(1, 1), (Call, 4));
    assert_eq!(first_call(2, 1), (Submit(0, None, 1), 4));
    assert_eq!(first_call(1, 3), (Submit(0, None, 1), 6));
}

#[test]
fn a_dispatch_benchmark_takes_the_batch_size() {
    let mut fake = Fake::new(DispatchBenchmark);
    let outcome = fake.measure(batched(3, 1));
    assert_eq!(fake.events[1..], [Repeat(3), Repeat(3)]);
    assert_eq!(figures(&outcome.rows[0]), (6, CALL_NS, 2.0 * CALL_NS));
    assert_eq!(outcome.rows[0].time_unit, TimeUnit::Microsecond);
    assert_eq!(outcome.warnings, []);
}

#[test]
fn the_interval_starts_and_ends_with_every_device_idle() {
    let mut fake = Fake::with(&["main"], Synchronous, 2);
    fake.backends[0].backlog_ns.store(1_000_000, Relaxed);
    fake.during_call = Box::new(|fake| {
        fake.backends[1].backlog_ns.fetch_add(250, Relaxed);
        Ok(())
    });
    let outcome = fake.measure(options(|_| ()));
    assert_eq!(outcome.rows[0].real_time_ns, CALL_NS + 250.0);
    assert!(fake.backends.iter().all(|b| b.streams.load(Relaxed) == 2));
}

#[test]
fn a_reset_comes_before_every_call_and_is_not_timed() {
    for model in [Synchronous, Asynchronous] {
        let mut fake = Fake::new(model);
        fake.needs_reset = true;
        let outcome = fake.measure(options(|o| o.dispatch_statistics = true));
        let resets: Vec<bool> = fake.events[1..].iter().map(|e| *e == Reset).collect();
        assert_eq!(resets, [true, false].repeat(8));
        assert_eq!(figures(&outcome.rows[0]), (4, CALL_NS, 2.0 * CALL_NS));
    }
}

#[test]
fn slow_resets_end_the_search_early() {
    let mut fake = Fake::new(Synchronous);
    fake.needs_reset = true;
    let outcome = fake.measure(options(|o| o.min_time = "10ms".parse().unwrap()));
    assert_eq!(figures(&outcome.rows[0]), (70, CALL_NS, 2.0 * CALL_NS));
}

#[test]
fn calls_that_need_a_reset_are_refused_in_a_batch() {
    let mut fake = Fake::new(Either);
    fake.needs_reset = true;
    let error = fake.measure(batched(2, 1)).error.unwrap();
    assert_eq!((error.kind(), fake.calls), (ErrorKind::Unsuitable, 0));
    assert!(error.to_string().contains("leave out --batch_size"));
}
