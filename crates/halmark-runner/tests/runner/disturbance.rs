//! Passes from which other work took time.

use crate::fake_program::{CALL_NS, Fake, options, warnings};
use halmark_program::ExecutionModel::Synchronous;
use halmark_runner::{Outcome, Warning};
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

/// Three repetitions of four calls of 5 ms, each with a profiled pass. The given calls lose 15 ms.
fn losing(calls: Range<i32>) -> Outcome {
    let mut fake = Fake::new(Synchronous);
    fake.clock.is_watching.store(true, Relaxed);
    fake.during_call = Box::new(move |fake| {
        fake.clock.advance(5_000_000 - CALL_NS as u64);
        if calls.contains(&(fake.calls - 1)) {
            fake.clock.lose(15_000_000);
        }
        Ok(())
    });
    fake.measure(options(|o| {
        (o.repetitions, o.dispatch_statistics) = (3, true)
    }))
}

/// Of the repetitions, the mean and a dispatch row.
fn marks(outcome: &Outcome) -> [bool; 5] {
    [0, 1, 2, 3, 7].map(|index| outcome.rows[index].details.disturbed.unwrap())
}

fn shares(outcome: &Outcome) -> [f64; 2] {
    [outcome.interference, outcome.profiled_interference].map(|it| it.unwrap().share())
}

#[test]
fn a_quiet_run_is_unmarked_and_gets_its_advice() {
    let outcome = losing(0..0);
    assert_eq!((marks(&outcome), shares(&outcome)), ([false; 5], [0.0; 2]));
    assert!(matches!(
        outcome.warnings[..],
        [Warning::OverheadDominates { .. }]
    ));
}

#[test]
fn a_disturbed_repetition_is_marked_and_gives_a_warning_in_place_of_advice() {
    let outcome = losing(8..12);
    assert_eq!(marks(&outcome), [false, true, false, true, false]);
    assert_eq!(shares(&outcome), [0.5, 0.0]);
    let [warning] = warnings(&outcome).try_into().unwrap();
    let expected =
        "took 75% of 1 of 3 repetitions, so those are up to about 4.0 times too long; stop";
    assert!(warning.contains(expected), "{warning}");
    assert!(!outcome.warnings[0].is_advice());
}

#[test]
fn a_disturbed_profiled_pass_marks_only_the_dispatch_rows() {
    let outcome = losing(4..8);
    assert_eq!(marks(&outcome), [false, false, false, false, true]);
    assert_eq!(shares(&outcome), [0.0, 0.5]);
    let [warning] = warnings(&outcome).try_into().unwrap();
    assert!(
        warning.contains("the dispatch rows are up to about 2.0 times"),
        "{warning}"
    );
}
