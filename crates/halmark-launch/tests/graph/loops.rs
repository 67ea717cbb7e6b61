//! Carries.

use crate::support::*;
use halmark_hal::Command;
use halmark_launch::*;
use halmark_program::{Call, Program};

#[test]
fn carried_buffers_swap_and_nothing_is_copied() {
    let (mut builder, [x, tmp, y]) = builder(["x", "tmp", "y"]);
    let body = vec![advance(&mut builder, x, tmp), advance(&mut builder, tmp, y)];
    let steps = vec![Loop::repeat(3, body).carry(y, x).into()];
    let log = submissions(&finish(builder, &[], &[], steps));
    let mut bound = Vec::new();
    for command in log[0].get().commands().unwrap().commands() {
        match command {
            Command::Dispatch(dispatch) => {
                bound.push([1, 2].map(|index| dispatch.bindings()[index].resolve(&[]).0.id()));
            }
            other => assert!(matches!(other, Command::Barrier)),
        }
    }
    let ([x, tmp], y) = (bound[0], bound[1][1]);
    assert_ne!(x, y);
    let expected = [[x, tmp], [tmp, y], [y, tmp], [tmp, x], [x, tmp], [tmp, y]];
    assert_eq!(bound, expected);
}

#[test]
fn an_input_is_spared_and_outputs_follow_their_names() {
    for trips in 1..6 {
        let (mut builder, [x, y]) = builder(["x", "y"]);
        let repeated = Loop::repeat(trips.into(), vec![advance(&mut builder, x, y)]);
        let graph = finish(builder, &[x], &[y, x], vec![repeated.carry(y, x).into()]);
        assert_eq!(graph.warnings(), []);
        let mut program = load(&graph);
        let mut call = program.bind("main", &words(&[5])).unwrap();
        for _ in 0..2 {
            call.call().unwrap();
            let expected = words(&[5 + 31 * trips, 5 + 31 * (trips - 1)]);
            assert_eq!(call.outputs().unwrap(), expected);
        }
    }
}

#[test]
fn a_chain_of_carries_rotates_and_spares_both_inputs() {
    for reversed in [false, true] {
        let (mut builder, [before, now, next]) = builder(["before", "now", "next"]);
        let step = launch(&mut builder, 0, "rrw", &[before, now, next]);
        let repeated = Loop::repeat(4, vec![step.into()]);
        let repeated = match reversed {
            false => repeated.carry(next, now).carry(now, before),
            true => repeated.carry(now, before).carry(next, now),
        };
        let graph = finish(builder, &[before, now], &[next], vec![repeated.into()]);
        let mut program = load(&graph);
        let mut call = program.bind("main", &words(&[1, 2])).unwrap();
        for _ in 0..2 {
            call.call().unwrap();
            // 1, 2, 33, 95, 1118, 4063: each is the last plus 31 times the one before.
            assert_eq!(call.outputs().unwrap(), words(&[4063]));
        }
    }
}

#[test]
fn loops_nest_and_their_trips_may_differ() {
    let (mut builder, [x, y]) = builder(["x", "y"]);
    let trip = |constant| vec![launch(&mut builder, constant, "rw", &[x, y]).into()];
    let inner = Loop::per_trip([1, 10].map(trip).into()).carry(y, x);
    let outer = Loop::repeat(3, vec![inner.into()]).carry(y, x);
    let graph = finish(builder, &[x], &[y], vec![outer.into()]);
    let outputs = load(&graph).run("main", &words(&[2])).unwrap();
    assert_eq!(outputs, words(&[2 + 3 * 11 * 31]));
}

#[test]
fn scratch_is_reset_with_the_buffer_that_it_stands_for() {
    let (mut builder, [x]) = builder(["x"]);
    let y = builder.buffer(word_buffer("y").with_reset(true));
    let step = launch(&mut builder, 0, "rm", &[x, y]);
    let repeated = Loop::repeat(2, vec![step.into()]).carry(y, x);
    let mut program = load(&finish(builder, &[x], &[y], vec![repeated.into()]));
    let mut call = program.bind_call("main", &words(&[1])).unwrap();
    for _ in 0..2 {
        call.reset().unwrap();
        call.call().unwrap();
        assert_eq!(call.outputs().unwrap(), words(&[31 * 31]));
    }
    call.write_buffer("y", &7_u32.to_le_bytes()).unwrap();
    call.call().unwrap();
    assert_eq!(call.outputs().unwrap(), words(&[(31 + 7) * 31 + 7]));
}
