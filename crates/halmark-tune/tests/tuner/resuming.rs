//! Nothing is measured twice.

use crate::fake::HANGS;
use crate::support::*;
use halmark_tune::{ErrorKind, KernelReport, Progress};
use std::ops::ControlFlow;

fn counts(kernel: &KernelReport) -> [usize; 2] {
    [kernel.measured(), kernel.cached()]
}

#[test]
fn only_new_candidates_are_measured() {
    let project = Project::new(&[("twice", "tune = { COST = [1000, 500] }")], ONE_STEP);
    assert_eq!(counts(&project.tune()), [2, 0]);
    let timed = project.fake.timed().len();
    let second = project.tune();
    assert_eq!(counts(&second), [0, 2]);
    assert_eq!(winner(&second), "COST=500");
    assert_eq!(project.fake.timed().len(), timed);

    project.rewrite(&[("twice", "tune = { COST = [200, 1000, 500] }")], ONE_STEP);
    let third = project.tune();
    assert_eq!(counts(&third), [1, 2]);
    assert_eq!(winner(&third), "COST=200");
}

#[test]
fn a_search_stopped_before_its_finals_is_decided_anew() {
    let project = Project::new(&[("twice", "tune = { COST = [1000, 500] }")], ONE_STEP);
    project.tune();
    project.rewrite(&[("twice", "tune = { COST = [1000, 500, 200] }")], ONE_STEP);
    let stop_at_the_finals = |progress: &Progress<'_>| match progress.values {
        Some(_) => ControlFlow::Continue(()),
        None => ControlFlow::Break(()),
    };
    let error = project.observe(stop_at_the_finals).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Cancelled);
    let kernel = project.tune();
    assert_eq!(counts(&kernel), [0, 3]);
    assert_eq!(winner(&kernel), "COST=200");
}

#[test]
fn a_candidate_that_hangs_is_not_tried_again() {
    let tune = format!("tune = {{ FLAW = [0, 10, {HANGS}, 11] }}");
    let project = Project::new(&[("twice", &tune)], ONE_STEP);
    let error = project.try_tune().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::DeviceLost);
    assert!(error.to_string().contains("FLAW=3"), "{error}");
    let kernel = project.tune();
    assert_eq!(counts(&kernel), [1, 2]);
    assert_eq!(rejected(&kernel), ["FLAW=3"]);
}

#[test]
fn a_newcomer_is_retimed_beside_cached_candidates_however_slow_it_looked() {
    let project = Project::new(&[("twice", "tune = { COST = [1000, 500] }")], ONE_STEP);
    project.tune();
    project.rewrite(
        &[("twice", "tune = { COST = [1000, 500, 5000] }")],
        ONE_STEP,
    );
    let samples: Vec<_> = project.tune().ranking().map(|it| it.samples).collect();
    assert_eq!(samples, [samples[0]; 3]);
}
