//! What reaches the device of streams, events and edges.

use crate::support::*;
use halmark_hal::{Command, Device, OwnedSubmission, Timepoint, mock::MockBackend};
use halmark_launch::*;
use halmark_program::Call;
use std::sync::Arc;

fn points(timepoints: &[Timepoint]) -> Vec<(u64, u64)> {
    let point = |it: &Timepoint| (it.semaphore().id(), it.value());
    timepoints.iter().map(point).collect()
}

/// Each submission as its commands (`|` for a barrier), and the submissions that it waits for.
fn outline(submissions: &[OwnedSubmission]) -> Vec<String> {
    let describe = |submission: &OwnedSubmission| {
        let submission = submission.get();
        let commands = submission.commands().map_or(&[][..], |it| it.commands());
        let letter = |command: &Command| match command {
            Command::Barrier => '|',
            Command::Dispatch(_) => 'd',
            _ => 't',
        };
        let signaller = |wait| {
            let mut all = submissions.iter();
            all.position(|it| points(it.get().signals()).contains(&wait))
                .unwrap()
        };
        let waits = points(submission.waits()).into_iter().map(signaller);
        let letters: String = commands.iter().map(letter).collect();
        format!("{letters}{:?}", waits.collect::<Vec<_>>())
    };
    submissions.iter().map(describe).collect()
}

#[test]
fn edges_come_from_the_buffers() {
    let (mut builder, [a, b]) = builder(["a", "b"]);
    let middle = advance(&mut builder, a, b);
    let steps = vec![Step::clear(a), middle, Step::clear(a), Step::clear(b)];
    let graph = finish(builder, &[], &[], steps);
    let expected = [
        Edge::new(0, 1, a, Hazard::ReadAfterWrite),
        Edge::new(1, 2, a, Hazard::WriteAfterRead),
        Edge::new(1, 3, b, Hazard::WriteAfterWrite),
    ];
    assert_eq!(graph.plan("main").unwrap().edges, expected);
    assert_eq!(outline(&submissions(&graph)), ["t|d|tt[]"]);
}

#[test]
fn only_edges_between_streams_become_semaphores() {
    let (mut builder, [a, b, c]) = builder(["a", "b", "c"]);
    let steps = vec![advance(&mut builder, a, b), advance(&mut builder, b, c)];
    let mut graph = finish(builder, &[], &[], steps);
    for demand_events in [false, true] {
        for (second, expected) in [("one", &["d|d[]"][..]), ("two", &["d[]", "d[0]", "[0, 1]"])] {
            let mut plan = graph.plan("main").unwrap().clone();
            plan.demand_events = demand_events;
            plan.steps[0].stream = Some("one".into());
            plan.steps[1].stream = Some(second.into());
            graph.set_plan("main", plan).unwrap();
            assert_eq!(outline(&submissions(&graph)), expected);
        }
    }
}

#[test]
fn a_stream_waits_for_no_more_than_it_needs() {
    let (mut builder, [a, b, c, d]) = builder(["a", "b", "c", "d"]);
    let side = vec![advance(&mut builder, a, c), advance(&mut builder, a, d)];
    let side = Step::from(Loop::repeat(1, side)).on_stream("side");
    let graph = finish(
        builder,
        &[],
        &[],
        vec![Step::clear(a), Step::clear(b), side],
    );
    let expected = ["t[]", "t[0]", "dd[0]", "[1, 2]"];
    assert_eq!(outline(&submissions(&graph)), expected);
}

#[test]
fn events_reach_the_device_beside_the_edges() {
    let (mut builder, [a, b, c]) = builder(["a", "b", "c"]);
    let first = advance(&mut builder, a, b).on_stream("one").signal("ready");
    let second = advance(&mut builder, b, c).on_stream("two");
    let steps = vec![first, second.wait_for("ready").signal("done")];
    let graph = finish(builder, &[], &[], steps);
    let mock = Arc::new(MockBackend::default());
    let mut program = GraphProgram::load(&Device::new(mock.clone()), &graph).unwrap();
    let mut call = program.bind_call("main", &[]).unwrap();
    assert!(call.event("done").is_none());
    call.call().unwrap();

    let log = mock.submissions();
    assert_eq!(outline(&log), ["d[]", "d[0, 0]", "[0, 1]"]);
    let events = points(&["ready", "done"].map(|name| call.event(name).unwrap()));
    let signals = points(log[0].get().signals());
    assert_eq!(signals[1], events[0]);
    assert_eq!(points(log[1].get().waits()), [events[0], signals[0]]);
    assert_eq!(points(log[1].get().signals())[1], events[1]);
}

#[test]
fn an_event_orders_steps_that_share_no_buffer() {
    let (builder, [a, b]) = builder(["a", "b"]);
    let waiting = Step::clear(b).on_stream("side").wait_for("go");
    let trip = vec![Step::clear(a).signal("go"), waiting];
    let graph = finish(builder, &[], &[], vec![Loop::repeat(2, trip).into()]);
    let expected = ["t[]", "t[0]", "t[0]", "t[2, 1]", "[2, 3]"];
    assert_eq!(outline(&submissions(&graph)), expected);
}
