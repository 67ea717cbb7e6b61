//! Warm-up, the search, repetitions, aggregates and kept outputs.

use crate::fake_program::{CALL_NS, Event, Fake, batched, count_output, options, row_names};
use halmark_program::ExecutionModel::{Asynchronous, Synchronous};
use halmark_report::{Counter, TimeUnit};
use halmark_runner::Phase::{Measurement, Profiling, Search, Warmup};
use halmark_runner::{MinTime, Observer, Options, Outcome, Phase, Progress};
use std::sync::Arc;
use std::time::Duration;

/// Writes down the passes, and is so slow that a call inside a timed interval would show.
struct Passes(Vec<(Phase, usize, u64)>, Arc<crate::fake_device::FakeClock>);

impl Observer for Passes {
    fn progress(&mut self, progress: &Progress<'_>) {
        assert_eq!(progress.benchmark, "BM_main/process_time/real_time");
        (self.0).push((progress.phase, progress.repetition, progress.iterations));
        self.1.advance(1_000_000_000);
    }

    fn before_batch(&mut self) {
        panic!("batches are not watched");
    }
}

fn passes(options: Options) -> Vec<(Phase, usize, u64)> {
    let mut fake = Fake::new(Asynchronous);
    let mut passes = Passes(Vec::new(), fake.clock.clone());
    let outcomes = fake.run_observed(options, &fake.benchmarks(), &mut passes);
    assert_eq!(outcomes.unwrap()[0].rows[0].real_time_ns, CALL_NS);
    let announced: u64 = passes.0.iter().map(|pass| pass.2).sum();
    assert_eq!(fake.calls as u64, announced);
    passes.0
}

#[test]
fn the_search_ends_in_the_first_repetition_and_fixes_the_count() {
    let found = passes(options(|o| {
        o.min_time = "5ms".parse().unwrap();
        o.repetitions = 2;
        o.dispatch_statistics = true;
    }));
    let search = [1, 10, 100, 700].map(|iterations| (Search, 0, iterations));
    let rest = [(Profiling, 0), (Measurement, 1), (Profiling, 1)].map(|(p, r)| (p, r, 700));
    assert_eq!(found, [&search[..], &rest].concat());
}

#[test]
fn the_search_runs_whole_batches() {
    let mut options = batched(4, 3);
    options.min_time = "2ms".parse().unwrap();
    assert_eq!(passes(options), [6, 60, 282].map(|n| (Search, 0, n)));
}

#[test]
fn warm_up_comes_once_and_leaves_the_count_alone() {
    let found = passes(options(|o| {
        o.warmup_time = Duration::from_micros(100);
        o.repetitions = 2;
    }));
    let warmup = [(Warmup, 0, 1), (Warmup, 0, 10)];
    let measured = [(Measurement, 0, 4), (Measurement, 1, 4)];
    assert_eq!(found, [warmup, measured].concat());
}

#[test]
fn a_dry_run_is_one_call() {
    let found = passes(options(|o| {
        o.dry_run = true;
        o.min_time = MinTime::default();
        o.warmup_time = Duration::from_secs(1);
        o.repetitions = 5;
    }));
    assert_eq!(found, [(Measurement, 0, 1)]);
}

#[test]
fn aggregates_follow_the_repetitions() {
    let mut fake = Fake::new(Synchronous);
    // The repetitions take 10, 10, 10 and 50 microseconds.
    fake.during_call = Box::new(|fake| {
        fake.clock.advance(if fake.calls > 12 { 40_000 } else { 0 });
        Ok(())
    });
    let outcome = fake.measure(options(|o| {
        o.repetitions = 4;
        o.time_unit = Some(TimeUnit::Nanosecond);
    }));
    let suffixes = ["mean", "median", "stddev", "cv"].map(|name| format!("real_time_{name}"));
    assert_eq!(row_names(&outcome)[4..], suffixes);
    let figures = outcome.rows[3..].iter().map(|row| {
        let items = row.counter(Counter::ItemsPerSecond).unwrap();
        [row.real_time_ns, row.cpu_time_ns, items]
    });
    let expected = [
        [50e3, 100e3, 20e3],
        [20e3, 40e3, 80e3],
        [10e3, 20e3, 100e3],
        [20e3, 40e3, 40e3],
        [1.0, 1.0, 0.5],
    ];
    assert_eq!(figures.collect::<Vec<_>>(), expected);
    for row in &outcome.rows {
        assert_eq!((row.repetitions, row.time_unit), (4, TimeUnit::Nanosecond));
    }
}

#[test]
fn outputs_are_copied_once_after_the_last_measured_call() {
    for (repetitions, profiled, expected) in [(1, false, 4), (1, true, 4), (2, true, 12)] {
        let mut fake = Fake::new(Asynchronous);
        let mut options = batched(4, 1);
        options.repetitions = repetitions;
        options.dispatch_statistics = profiled;
        options.keep_outputs = true;
        assert_eq!(fake.measure(options).outputs, Some(count_output(expected)));
        let copies = fake.events.iter().filter(|e| **e == Event::Outputs);
        assert_eq!(copies.count(), 1);
    }
}

#[test]
fn interleaving_changes_the_order_of_calls_and_nothing_else() {
    let run = |seed| -> (usize, Vec<Outcome>) {
        let mut fake = Fake::with(&["one", "two", "three"], Asynchronous, 1);
        let outcomes = fake.run_all(options(|o| {
            o.min_time = "100us".parse().unwrap();
            o.repetitions = 10;
            o.dispatch_statistics = true;
            o.interleaving_seed = seed;
        }));
        assert_eq!(fake.calls, 3 * (1 + 10 * 20));
        let binds = fake.events.iter().filter(|e| matches!(e, Event::Bind(_)));
        (binds.count(), outcomes.unwrap())
    };
    let (in_order, shuffled) = (run(None), run(Some(7)));
    assert_eq!(in_order.0, 3);
    assert!(shuffled.0 > 6, "{} turns", shuffled.0);
    assert_eq!(in_order.1, shuffled.1);
}
