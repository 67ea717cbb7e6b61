//! Measuring candidates and choosing among them.

use crate::support::*;
use halmark_tune::{Budget, ErrorKind, MAX_CANDIDATES};
use std::ops::ControlFlow;
use std::time::Duration;

#[test]
fn the_lowest_sum_over_the_launches_wins_and_is_stored() {
    let steps = format!("{ONE_STEP}, {ONE_STEP}, {ONE_STEP}");
    let project = Project::new(&[("twice", "tune = { COST = [300, 200, 900] }")], &steps);
    let kernel = project.tune();
    let ranking: Vec<_> = kernel
        .ranking()
        .map(|it| (it.median_ns, it.samples))
        .collect();
    // The winner and the defaults are retimed, and the clear loser is dropped early.
    assert_eq!(
        ranking,
        [(600.0, 21), (900.0, 7), (2700.0, 3), (3000.0, 21)]
    );
    assert_eq!(kernel.default_median_ns(), Some(3000.0));

    let cache = project.cache().read().unwrap();
    let selection = cache.records().next().unwrap().selection().unwrap();
    assert_eq!(selection.values(), kernel.selected.values);
}

#[test]
fn finalists_take_turns() {
    let project = Project::new(&[("twice", "tune = { COST = [900] }")], ONE_STEP);
    project.tune();
    let costs: Vec<_> = project.fake.timed().iter().map(|it| it.0).collect();
    assert_eq!(costs[14..20], [1000, 900, 900, 1000, 1000, 900]);
}

#[test]
fn the_defaults_win_a_tie_and_then_the_first_listed() {
    for (costs, expected) in [("995, 1000", "COST=1000"), ("505, 500", "COST=505")] {
        let tune = format!("tune = {{ COST = [{costs}] }}");
        let project = Project::new(&[("twice", &tune)], ONE_STEP);
        let kernel = project.tune();
        assert_eq!(winner(&kernel), expected);
        assert_eq!(kernel.ranking().filter(|it| it.is_tied).count(), 2);
        let cached = project.tune();
        assert!(
            cached
                .ranking()
                .filter(|it| it.is_tied && it.is_finalist)
                .count()
                == 2
        );
    }
}

#[test]
fn each_kernel_gets_its_own_winner() {
    let kernels = [
        ("twice", "tune = { COST = [20, 30] }"),
        ("sum", "tune = { COST = [70, 50] }"),
    ];
    let report = Project::new(&kernels, TWO_STEPS).try_tune().unwrap();
    let winners: Vec<_> = report.kernels.iter().map(winner).collect();
    assert_eq!(winners, ["COST=20", "COST=50"]);
}

#[test]
fn defaults_that_differ_between_steps_compete_as_they_are() {
    let step = |cost| ONE_STEP.replace("bind", &format!("overrides = {{ COST = {cost} }}, bind"));
    let steps = format!("{}, {}", step(10), step(20));
    let kernel = Project::new(&[("twice", "tune = { COST = [1000] }")], &steps).tune();
    assert_eq!(winner(&kernel), "the defaults");
    assert_eq!(kernel.selected.median_ns, 30.0);
}

#[test]
fn a_fixed_value_is_not_searched() {
    let tune = "tune = { COST = [10, 1000], FLAW = [0, 1] }";
    let mut project = Project::new(&[("twice", tune)], ONE_STEP);
    project.settings = project.settings.with_override("FLAW=0").unwrap();
    let kernel = project.tune();
    assert_eq!((winner(&kernel).as_str(), kernel.space), ("COST=10", 2));
}

fn list(count: usize) -> String {
    format!("{:?}", (1..=count).map(|it| it * 100).collect::<Vec<_>>())
}

#[test]
fn a_budget_ends_the_search_and_a_seed_repeats_it() {
    let tune = format!("tune = {{ COST = {} }}", list(100));
    let tried = |budget| {
        let mut project = Project::new(&[("twice", &tune)], ONE_STEP);
        project.options.budget = budget;
        let kernel = project.tune();
        assert_eq!(project.tune().measured(), 0);
        kernel.ranking().cloned().collect::<Vec<_>>()
    };
    assert_eq!(tried(Budget::Candidates(12)).len(), 12);
    assert_eq!(tried(Budget::Candidates(12)), tried(Budget::Candidates(12)));
    assert_eq!(tried(Budget::Time(Duration::ZERO)).len(), 1);
}

#[test]
fn a_bad_request_launches_nothing() {
    let huge = format!("tune = {{ COST = {0}, FLAW = {0} }}", list(400));
    let limit = MAX_CANDIDATES.to_string();
    for (lines, samples, expected) in [
        ("tune = { COST = [1] }", 0, "at least one sample"),
        ("", 7, "nothing to tune"),
        (&huge, 7, &limit),
    ] {
        let mut project = Project::new(&[("twice", lines)], ONE_STEP);
        project.options.samples = samples;
        let error = project.try_tune().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidOption);
        assert!(error.to_string().contains(expected), "{error}");
        assert_eq!(project.fake.launches(), 0);
    }
}

#[test]
fn a_seed_tries_the_same_candidates_in_every_release() {
    let costs = Vec::from_iter((0..40).map(|it: i32| 300 + (4 * it - 109).pow(2)));
    let tune = format!("tune = {{ COST = {costs:?}, FLAW = [0, 1, 2, 10] }}");
    let mut project = Project::new(&[("twice", &tune)], ONE_STEP);
    project.options.seed = 5;
    // The second run goes on from the cache.
    let runs = [20, 26].map(|budget| {
        project.options.budget = Budget::Candidates(budget);
        let mut tried = Vec::new();
        let report = project.observe(|progress| {
            let values = progress.values.into_iter().flatten();
            tried.extend(values.map(|(_, value)| value.to_f64() as u32));
            ControlFlow::Continue(())
        });
        let kernel = report.unwrap().kernels.remove(0);
        let samples = Vec::from_iter(kernel.ranking().map(|it| it.samples));
        format!("{tried:?} {} {samples:?}", winner(&kernel))
    });
    assert_eq!(
        runs,
        [
            "[1000, 0, 8221, 0, 6229, 0, 6229, 2, 1029, 0, 12181, 0, 421, 10, 3109, 10, 3549, \
             0, 8221, 10, 2509, 10, 301, 10, 325, 2, 325, 10, 2509, 1, 381, 10, 12181, 1, 309, \
             10, 381, 0, 301, 0] COST=301 FLAW=0 [21, 21, 21, 21, 7, 7, 7, 21, 7, 3, 3, 3, 3, \
             3, 3, 3]",
            "[12181, 1, 2509, 1, 325, 0, 309, 0, 349, 1, 1981, 1, 349, 0, 2509, 2] COST=301 \
             FLAW=0 [21, 21, 21, 21, 21, 21, 7, 7, 7, 7, 21, 7, 3, 3, 3, 3, 3, 3, 3]",
        ]
    );
}
