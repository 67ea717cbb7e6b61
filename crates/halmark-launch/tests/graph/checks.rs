//! Graphs and plans that are refused.

use crate::support::*;
use halmark_launch::ProblemKind::*;
use halmark_launch::*;
use halmark_tensor::ElementType;

fn refuse(mut builder: GraphBuilder, steps: Vec<Step>) -> Error {
    builder.function(FunctionSpec::new("main", steps));
    builder.build().unwrap_err()
}

#[test]
fn all_mistakes_are_reported_together_and_once() {
    let (mut builder, [a, b, _]) = builder(["a", "b", "b"]);
    let wide = builder.buffer(BufferSpec::new("wide", ElementType::UI32, vec![2]));
    builder.buffer(BufferSpec::new(
        "vast",
        ElementType::UI32,
        vec![usize::MAX, 2],
    ));
    let body = vec![Step::clear(a), Step::copy(a, wide)];
    let steps = vec![
        Loop::per_trip(vec![body.clone(), body]).into(),
        Step::from(Loop::repeat(0, vec![]).carry(a, a).carry(b, a)).signal("loop"),
        Step::clear(a).wait_for("never").wait_for("late"),
        Step::clear(b).signal("late"),
    ];
    builder.function(FunctionSpec::new("main", steps).with_inputs([a, a]));
    let expected = "\
two buffers are called `b`; rename one
buffer `vast`, a 18446744073709551615x2xui32, has more bytes than can be addressed; make it smaller
function `main`: `a` is an input twice; list it once
function `main`, steps[0].steps[1]: cannot copy `a`, of 4 bytes, to `wide`, of 8; give them the same size
function `main`, steps[1]: a loop cannot wait for or signal an event; let a step in it
function `main`, steps[1]: a loop needs at least 1 trip
function `main`, steps[1]: cannot carry `a` to itself; name two buffers
function `main`, steps[1]: two carries go to `a`; keep one
function `main`, steps[2]: no step signals event `never`; signal it earlier, or remove the wait
function `main`, steps[2]: waiting for event `late` would deadlock, since no earlier step signals it; move the signal before the wait
function `main`: another function has this name; rename one";
    assert_eq!(refuse(builder, vec![]).to_string(), expected);
}

#[test]
fn parts_of_another_builder_are_refused() {
    let (mut other, [a]) = builder(["a"]);
    let error = refuse(GraphBuilder::new(), vec![increase(&mut other, a)]);
    assert_eq!(kinds(&error), [Unknown, Unknown]);
    assert_eq!(kinds(&other.build().unwrap_err()), [Empty]);
}

#[test]
fn a_step_cannot_wait_for_its_own_signal() {
    let (builder, [a]) = builder(["a"]);
    let body = vec![Step::clear(a).signal("self").wait_for("self")];
    let error = refuse(builder, vec![Loop::repeat(2, body).into()]);
    assert_eq!(kinds(&error), [Deadlock]);
}

#[test]
fn limits_are_checked_without_unrolling() {
    let (builder, [a]) = builder(["a"]);
    let nest = |depth, trips, body| {
        (0..depth).fold(body, |body, _| vec![Step::from(Loop::repeat(trips, body))])
    };
    for steps in [
        nest(1, MAX_STEPS + 1, vec![Step::clear(a)]),
        nest(3, u64::MAX, vec![]),
        nest(MAX_LOOP_DEPTH + 1, 1, vec![]),
    ] {
        assert_eq!(kinds(&refuse(builder.clone(), steps)), [LimitExceeded]);
    }
    let steps = nest(MAX_LOOP_DEPTH, 1, vec![Step::clear(a)]);
    let graph = finish(builder, &[], &[], steps);
    assert_eq!(graph.unrolled_steps("main").unwrap().len(), 1);
}

#[test]
fn a_faulty_plan_is_refused_and_changes_nothing() {
    let (mut builder, [a, b, c, d]) = builder(["a", "b", "c", "d"]);
    let steps = vec![
        advance(&mut builder, a, b),
        advance(&mut builder, b, c).signal("go"),
        Step::clear(d).wait_for("go"),
    ];
    let mut graph = finish(builder, &[], &[], steps);
    assert_eq!(graph.kernels().len(), 1, "one kernel serves two steps");
    let derived = graph.plan("main").unwrap().clone();
    let mut refuses = |edit: &dyn Fn(&mut Plan), expected: &[ProblemKind]| {
        let mut plan = derived.clone();
        edit(&mut plan);
        assert_eq!(kinds(&graph.set_plan("main", plan).unwrap_err()), expected);
        assert_eq!(graph.plan("main").unwrap(), &derived);
    };
    let edge = |from, to| Edge::new(from, to, b, Hazard::ReadAfterWrite);
    refuses(&|plan| plan.steps.truncate(2), &[MissingStep]);
    refuses(&|plan| plan.steps[1].step = 0, &[DoubledStep, MissingStep]);
    refuses(&|plan| plan.steps[2].step = 3, &[OutOfRange, MissingStep]);
    refuses(&|plan| plan.edges.push(edge(0, 3)), &[OutOfRange]);
    refuses(&|plan| plan.edges[0].buffer = c, &[WrongBuffer]);
    refuses(
        &|plan| plan.edges[0].hazard = Hazard::WriteAfterRead,
        &[WrongBuffer],
    );
    refuses(&|plan| plan.steps.swap(0, 1), &[WrongOrder]);
    refuses(&|plan| plan.edges.push(edge(1, 0)), &[WrongOrder]);
    refuses(&|plan| plan.edges.clear(), &[MissingEdge]);
    refuses(&|plan| plan.steps.swap(1, 2), &[Deadlock]);
    let demand = |plan: &mut Plan| {
        plan.demand_events = true;
        plan.steps[1].stream = Some("side".into());
    };
    refuses(&demand, &[MissingStream]);
    let error = graph.check_plan("other", &derived).unwrap_err();
    assert_eq!(kinds(&error), [Unknown]);
}
