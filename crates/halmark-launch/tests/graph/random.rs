//! Random graphs, on any streams, give the results of running their steps in order.

use crate::shuffler::{Shuffler, mix};
use crate::support::*;
use halmark_hal::{Device, Semaphore};
use halmark_launch::*;
use halmark_program::Program;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::collections::HashMap;

const BUFFERS: usize = 6;
/// The first buffers are the inputs.
const INPUTS: [u32; 2] = [17, 23];
const CALLS: usize = 3;

#[derive(Clone, Debug)]
enum Work {
    Launch(u32, Vec<(char, usize)>),
    Clear(usize),
    Copy((usize, usize)),
    Loop(u64, Option<(usize, usize)>, Vec<Item>),
}

#[derive(Clone, Debug)]
struct Item {
    work: Work,
    stream: Option<u8>,
    wait: Option<u8>,
    signal: Option<u8>,
}

fn pair() -> impl Strategy<Value = (usize, usize)> {
    (0..BUFFERS, 1..BUFFERS).prop_map(|(from, distance)| (from, (from + distance) % BUFFERS))
}

fn placed(work: impl Strategy<Value = Work>) -> impl Strategy<Value = Item> {
    let event = || proptest::option::weighted(0.2, 0..2_u8);
    let parts = (work, proptest::option::of(0..3_u8), event(), event());
    parts.prop_map(|(work, stream, wait, signal)| Item {
        work,
        stream,
        wait,
        signal,
    })
}

fn items() -> impl Strategy<Value = Vec<Item>> {
    let role = proptest::sample::select(&['r', 'r', 'w', 'm'][..]);
    let launch = (any::<u32>(), vec((role, 0..BUFFERS), 1..4));
    let leaf = placed(prop_oneof![
        6 => launch.prop_map(|(constant, uses)| Work::Launch(constant, uses)),
        1 => (0..BUFFERS).prop_map(Work::Clear),
        1 => pair().prop_map(Work::Copy),
    ]);
    let item = leaf.prop_recursive(2, 8, 3, |inner| {
        let parts = (1..4_u64, proptest::option::of(pair()), vec(inner, 0..4));
        placed(parts.prop_map(|(trips, carry, body)| Work::Loop(trips, carry, body)))
    });
    vec(item, 0..10)
}

/// Leaves out the waits that no signal comes before.
fn steps(
    builder: &mut GraphBuilder,
    ids: &[BufferId],
    signalled: &mut Vec<u8>,
    items: &[Item],
) -> Vec<Step> {
    let mut all = Vec::new();
    for item in items {
        let mut step = match &item.work {
            Work::Launch(constant, uses) => {
                let uses = uses.iter().map(|&(role, name)| (role, ids[name]));
                let (roles, buffers): (String, Vec<_>) = uses.unzip();
                launch(builder, *constant, &roles, &buffers).into()
            }
            Work::Clear(name) => Step::clear(ids[*name]),
            Work::Copy((from, to)) => Step::copy(ids[*from], ids[*to]),
            Work::Loop(trips, carry, body) => {
                let repeated = Loop::repeat(*trips, steps(builder, ids, signalled, body));
                let carry_one =
                    |it: Loop, &(from, to): &(usize, usize)| it.carry(ids[from], ids[to]);
                carry.iter().fold(repeated, carry_one).into()
            }
        };
        if let Some(stream) = item.stream {
            step = step.on_stream(stream.to_string());
        }
        if !matches!(item.work, Work::Loop(..)) {
            if let Some(event) = item.wait.filter(|event| signalled.contains(event)) {
                step = step.wait_for(event.to_string());
            }
            if let Some(event) = item.signal {
                signalled.push(event);
                step = step.signal(event.to_string());
            }
        }
        all.push(step);
    }
    all
}

/// Runs the steps one by one. Cells past [`BUFFERS`] are scratch.
fn interpret(items: &[Item], cell_of: &mut [usize], cells: &mut HashMap<usize, u32>) {
    for item in items {
        let read = |name: usize| cells.get(&cell_of[name]).copied().unwrap_or(0);
        match &item.work {
            Work::Launch(constant, uses) => {
                let reads = uses.iter().filter(|(role, _)| *role != 'w');
                let result = mix([*constant].into_iter().chain(reads.map(|it| read(it.1))));
                let writes = uses.iter().filter(|(role, _)| *role != 'r');
                cells.extend(writes.map(|it| (cell_of[it.1], result)));
            }
            Work::Clear(name) => drop(cells.insert(cell_of[*name], 0)),
            Work::Copy((from, to)) => drop(cells.insert(cell_of[*to], read(*from))),
            Work::Loop(trips, carry, body) => {
                interpret(body, cell_of, cells);
                for _ in 1..*trips {
                    if let Some((from, to)) = *carry {
                        cell_of.swap(from, to);
                        if cell_of[from] < INPUTS.len() && cell_of[from] != from {
                            cell_of[from] += BUFFERS * (from + 1);
                        }
                    }
                    interpret(body, cell_of, cells);
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_streams_give_the_results_of_running_in_order(
        items in items(),
        swaps in vec(any::<usize>(), 0..8),
        seed: u64,
    ) {
        let mut cells: HashMap<usize, u32> = INPUTS.into_iter().enumerate().collect();
        let mut expected = Vec::new();
        for _ in 0..CALLS {
            let mut cell_of: Vec<usize> = (0..BUFFERS).collect();
            interpret(&items, &mut cell_of, &mut cells);
            expected = cell_of.iter().map(|cell| cells.get(cell).copied().unwrap_or(0)).collect();
        }

        let (mut builder, ids) = builder::<BUFFERS>(["a", "b", "c", "d", "e", "f"]);
        let steps = steps(&mut builder, &ids, &mut Vec::new(), &items);
        let mut graph = finish(builder, &ids[..INPUTS.len()], &ids, steps);
        prop_assert!(graph.check_plan("main", graph.plan("main").unwrap()).is_ok());
        // Whatever order of steps the checks accept must be right too.
        for swap in swaps {
            let mut plan = graph.plan("main").unwrap().clone();
            if let count @ 2.. = plan.steps.len() {
                plan.steps.swap(swap % (count - 1), swap % (count - 1) + 1);
                let _ = graph.set_plan("main", plan);
            }
        }

        let mut program = GraphProgram::load(&Device::new(Shuffler::new(seed)), &graph).unwrap();
        let mut call = program.bind("main", &words(&INPUTS)).unwrap();
        let ends = [(); CALLS].map(|()| Semaphore::new().at(1));
        ends.iter().for_each(|end| call.submit(None, end).unwrap());
        ends.iter().for_each(|end| end.wait(None).unwrap());
        prop_assert_eq!(call.outputs().unwrap(), words(&expected));
    }
}
