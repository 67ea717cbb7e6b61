//! A wrong candidate never wins.

use crate::fake::{DOES_NOT_COMPILE, HAS_FAULTY_SAMPLES};
use crate::support::*;
use halmark_program::Expectation;
use halmark_tensor::Tensor;
use halmark_tune::{Case, ErrorKind};

const FAST_IF_LAZY: &str = "tune = { COST = [10, 500], FLAW = [0, 1] }
    restrict = ['COST != 10 || FLAW == 1', 'COST != 500 || FLAW == 0']";

#[track_caller]
fn assert_catches_the_lazy_one(project: &Project) {
    let kernel = project.tune();
    assert_eq!(winner(&kernel), "COST=500 FLAW=0");
    assert_eq!(rejected(&kernel), ["COST=10 FLAW=1"]);
    let reason = &kernel.rejected[0].reason;
    assert!(reason.starts_with("wrong result"), "{reason}");
    assert_eq!(reason.lines().count(), 1, "{reason}");
}

#[test]
fn half_an_output_is_rejected_even_if_it_would_be_zeros() {
    for entry in ["twice", "zero", "first_two"] {
        assert_catches_the_lazy_one(&Project::new(&[(entry, FAST_IF_LAZY)], ONE_STEP));
    }
}

#[test]
fn half_an_intermediate_is_rejected() {
    for entry in ["twice", "zero"] {
        let kernels = [(entry, FAST_IF_LAZY), ("sum", "")];
        assert_catches_the_lazy_one(&Project::new(&kernels, TWO_STEPS));
    }
}

#[test]
fn poison_does_not_hide_a_mistake_where_zeros_are_counted_on() {
    let kernels = [("first_two", FAST_IF_LAZY), ("sum", "")];
    assert_catches_the_lazy_one(&Project::new(&kernels, TWO_STEPS));
}

#[test]
fn an_in_place_kernel_is_checked_and_timed_on_restored_buffers() {
    let project = Project::new(&[("add_to", FAST_IF_LAZY)], ONE_STEP);
    assert_catches_the_lazy_one(&project);
    let timed = project.fake.timed();
    assert!(!timed.is_empty() && timed.iter().all(|&(_, found)| found == 0.0));
}

#[test]
fn what_cannot_be_compiled_or_timed_is_rejected_with_its_reason() {
    let tune = format!("tune = {{ FLAW = [{DOES_NOT_COMPILE}, {HAS_FAULTY_SAMPLES}, 0] }}");
    let kernel = Project::new(&[("twice", &tune)], ONE_STEP).tune();
    assert_eq!(winner(&kernel), "FLAW=0");
    assert!(kernel.rejected[0].reason.contains("no registers"));
    assert!(kernel.rejected[1].reason.contains("faulty samples"));
}

fn expect(project: &mut Project, output: &str) {
    let functions = project.manifest().functions(&project.settings).unwrap();
    let mut case = Case::new("main");
    case.inputs = Some(vec!["8xf32=1".parse::<Tensor>().unwrap().into()]);
    case.expectation = Expectation::parse(&functions[0], &[output], Default::default()).ok();
    project.options.cases = vec![case];
}

#[test]
fn an_expectation_rules_out_wrong_defaults_and_cached_winners() {
    let lines = "overrides = { FLAW = 1 }\ntune = { FLAW = [0, 1] }";
    let mut project = Project::new(&[("twice", lines)], ONE_STEP);
    assert_eq!(winner(&project.tune()), "FLAW=1");

    expect(&mut project, "8xf32=2");
    let kernel = project.tune();
    assert_eq!(winner(&kernel), "FLAW=0");
    assert_eq!(kernel.default_median_ns(), None);

    expect(&mut project, "8xf32=3");
    let error = project.try_tune().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::WrongResult);
}

#[test]
fn outputs_that_are_all_zero_draw_a_warning() {
    let warnings = |entry| {
        let project = Project::new(&[(entry, "tune = { COST = [5] }")], ONE_STEP);
        project.try_tune().unwrap().warnings.len()
    };
    assert_eq!([warnings("zero"), warnings("twice")], [1, 0]);
}

#[test]
fn a_winner_is_right_in_every_function_that_will_use_it() {
    // `main` returns nothing that the kernel wrote, so only `other` shows that the fastest is wrong.
    let other = format!(
        "tune = {{ COST = [10, 1000], FLAW = [0, 1] }}\nrestrict = ['(COST == 10) == FLAW']\n\
         [functions.other]\ninputs = ['x']\noutputs = ['y']\nsteps = [{ONE_STEP}]"
    );
    let hidden = "{ kernel = 'a', bind = { src = 'x', dst = 'tmp' } }";
    let mut project = Project::new(&[("twice", &other)], hidden);
    project.options.cases = vec![Case::new("main")];
    let kernel = project.tune();
    assert_eq!(winner(&kernel), "COST=1000 FLAW=0");
    assert_eq!(kernel.selected.median_ns, 2000.0);
    assert!(kernel.rejected[0].reason.contains("of `other`"));
}
