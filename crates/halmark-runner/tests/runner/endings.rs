//! Failures and cancellation.

use crate::fake_program::{Fake, Unobserved, batched, options, row_names};
use halmark_program::ExecutionModel::{Asynchronous, Synchronous};
use halmark_program::{Error, ErrorKind, Value, ValueType};
use halmark_report::RowKind;
use halmark_runner::{MinTime, Observer, Outcome};
use std::sync::atomic::Ordering::Relaxed;

fn cancelling_at(mut fake: Fake, call: i32) -> Fake {
    fake.during_call = Box::new(move |fake| {
        fake.cancel.fetch_or(fake.calls == call, Relaxed);
        Ok(())
    });
    fake
}

#[test]
fn a_failure_keeps_the_finished_rows_and_spares_the_next_benchmark() {
    for model in [Synchronous, Asynchronous] {
        let mut fake = Fake::with(&["one", "two"], model, 1).failing_at(6);
        let outcomes = fake.run_all(options(|o| (o.repetitions, o.keep_outputs) = (3, true)));
        let [one, two] = outcomes.unwrap().try_into().unwrap();
        assert_eq!(one.error.unwrap().to_string(), "shape mismatch");
        let [finished, failed] = one.rows.try_into().unwrap();
        assert!(matches!(
            finished.kind,
            RowKind::Repetition { index: 0, .. }
        ));
        assert!(matches!(failed.kind, RowKind::Error { index: 1, .. }));
        assert_eq!(failed.error_message(), Some("shape mismatch"));
        assert_eq!((one.outputs, one.cancelled), (None, false));
        assert_eq!((two.error, two.rows.len(), fake.calls), (None, 7, 18));
        assert!(two.rows.iter().all(|row| row.family_index == 1));
    }
}

#[test]
fn a_failure_in_the_profiled_pass_ends_timing_and_gives_no_partial_rows() {
    let mut fake = Fake::new(Synchronous).failing_at(7);
    let outcome = fake.measure(options(|o| o.dispatch_statistics = true));
    let errors: Vec<_> = outcome.rows.iter().map(|row| row.error_message()).collect();
    assert_eq!(errors, [None, Some("shape mismatch")]);
    assert!(!fake.backends[0].is_timing.load(Relaxed));
}

#[test]
fn a_late_device_failure_belongs_to_the_benchmark_that_caused_it() {
    for call_fails_too in [false, true] {
        let mut fake = Fake::with(&["one", "two"], Synchronous, 1);
        fake.during_call = Box::new(move |fake| {
            if fake.calls == 2 {
                fake.backends[0].has_late_failure.store(true, Relaxed);
                if call_fails_too {
                    return Err(Error::new(ErrorKind::Failed, "the call failed"));
                }
            }
            Ok(())
        });
        let outcomes = fake.run_all(options(|_| ())).unwrap();
        let expected = ["a kernel failed late", "the call failed"][usize::from(call_fails_too)];
        assert_eq!(outcomes[0].rows[0].error_message(), Some(expected));
        assert_eq!(outcomes[1].error, None);
    }
}

#[test]
fn inputs_that_cannot_be_bound_give_an_error_row() {
    let mut fake = Fake::new(Synchronous);
    fake.functions[0].inputs.push(ValueType::Buffer);
    let benchmark = fake.benchmarks().remove(0).with_inputs(vec![Value::Null]);
    let outcomes = fake.run_observed(options(|_| ()), &[benchmark], &mut Unobserved);
    let outcome = outcomes.unwrap().remove(0);
    assert_eq!(outcome.rows[0].error_message(), Some("input 0 is null"));
    let expected = halmark_runner::ErrorKind::Program(ErrorKind::InvalidInput);
    assert_eq!(outcome.error.unwrap().kind(), expected);
}

#[test]
fn cancelling_stops_at_the_next_call_of_any_long_pass() {
    for (model, batch_size) in [(Synchronous, 1), (Asynchronous, 1_000_000)] {
        let mut fake = cancelling_at(Fake::new(model), 5);
        let mut options = batched(batch_size, 1);
        options.min_time = MinTime::Iterations(1_000_000_000);
        let outcome = fake.measure(options);
        assert_eq!((fake.calls, outcome.cancelled), (5, true));
        assert_eq!((outcome.rows, outcome.error), (vec![], None));
    }
}

#[test]
fn cancelling_yields_the_passes_that_had_finished() {
    let mut fake = cancelling_at(Fake::with(&["one", "two"], Synchronous, 1), 14);
    let outcome = fake.measure(options(|o| {
        o.repetitions = 5;
        o.dispatch_statistics = true;
    }));
    assert_eq!((fake.calls, outcome.cancelled), (14, true));
    let names = row_names(&outcome);
    assert_eq!(names[..3], ["real_time", "real_time", "real_time_mean"]);
    let square = &outcome.rows[6];
    assert_eq!((square.iterations, square.real_time_ns), (4, 6000.0));
    assert_eq!(square.details.end_to_end_share, Some(0.6));
    assert!(!fake.backends[0].is_timing.load(Relaxed));
}

#[test]
fn cancelling_an_interleaved_run_yields_every_benchmark_that_started() {
    let mut fake = cancelling_at(Fake::with(&["one", "two"], Synchronous, 1), 4 * 19);
    let outcomes = fake.run_all(options(|o| {
        (o.repetitions, o.interleaving_seed) = (20, Some(1))
    }));
    let outcomes = outcomes.unwrap();
    let cancelled: Vec<bool> = outcomes.iter().map(|outcome| outcome.cancelled).collect();
    assert_eq!(cancelled, [true, true]);
    let rows = outcomes.iter().flat_map(|outcome| &outcome.rows);
    let measured = rows.filter(|row| matches!(row.kind, RowKind::Repetition { .. }));
    assert_eq!(measured.count(), 19);
}

#[test]
fn batch_hooks_come_in_pairs_even_around_a_failure() {
    struct Scopes(String);

    impl Observer for Scopes {
        fn watches_batches(&self) -> bool {
            true
        }
        fn before_batch(&mut self) {
            self.0.push('(');
        }
        fn after_batch(&mut self) {
            self.0.push(')');
        }
        fn finished(&mut self, outcome: &Outcome) {
            self.0.push(if outcome.error.is_some() { '!' } else { '.' });
        }
    }

    let mut fake = Fake::with(&["one", "two"], Asynchronous, 1).failing_at(5);
    let mut scopes = Scopes(String::new());
    let outcomes = fake.run_observed(batched(2, 1), &fake.benchmarks(), &mut scopes);
    assert_eq!(
        (outcomes.unwrap().len(), scopes.0.as_str()),
        (2, "()().()!")
    );
}
