//! The run of a target in `cargo test`: its seeds, then the same mutations of them every time.

use std::fs;

use halmark_tests::workspace;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};

use crate::Target;

/// Counts and lengths at which arithmetic goes wrong.
const EXTREMES: [u64; 8] = [
    0,
    1,
    (1 << 31) - 1,
    1 << 31,
    (1 << 32) - 1,
    1 << 32,
    1 << 63,
    u64::MAX,
];

#[derive(Clone, Debug)]
enum Edit {
    Overwrite(Vec<u8>),
    Add(u8),
    Insert(Vec<u8>),
    Remove(usize),
    CopyFrom(Index, usize),
    Truncate,
}

pub(crate) fn run(name: &str, target: &Target) {
    let seeds = target.seeds();
    assert!(!seeds.is_empty(), "{name} has no seeds");
    seeds.iter().for_each(|seed| target.check(seed));

    let edits = prop::collection::vec((any::<Index>(), edit()), 1..4);
    let mutated = (select(seeds), edits).prop_map(|(mut input, edits)| {
        for (place, edit) in edits {
            apply(&mut input, place, edit);
        }
        input
    });
    let inputs = prop_oneof![19 => mutated, 1 => prop::collection::vec(any::<u8>(), 0..200)];
    let mut runner = TestRunner::new(Config {
        cases: target.cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 50,
        ..Config::default()
    });
    let outcome = runner.run(&inputs, |input| {
        target.check(&input);
        Ok(())
    });
    if let Err(TestError::Fail(reason, input)) = &outcome {
        let folder = workspace::target_dir().join("fuzz/failures");
        let path = folder.join(name);
        fs::create_dir_all(folder).unwrap();
        fs::write(&path, input).unwrap();
        let path = path.display();
        panic!("{reason}\nRepeat it with `cargo run -p halmark-fuzz check {name} {path}`");
    }
    outcome.unwrap();
}

fn edit() -> impl Strategy<Value = Edit> {
    let bytes = || prop::collection::vec(any::<u8>(), 1..3);
    let extreme = || select(&EXTREMES[..]);
    let field = (extreme(), select(&[2, 4, 8][..]))
        .prop_map(|(number, size)| number.to_le_bytes()[..size].to_vec());
    let token = prop_oneof![
        extreme().prop_map(|number| number.to_string().into_bytes()),
        (b' '..=b'~').prop_map(|letter| vec![letter]),
        select(&["\n", "\r", "\u{e9}", "\u{1f600}"][..]).prop_map(Vec::from),
    ];
    prop_oneof![
        3 => bytes().prop_map(Edit::Overwrite),
        3 => field.prop_map(Edit::Overwrite),
        3 => select(&[1, 4, 252, 255][..]).prop_map(Edit::Add),
        2 => token.prop_map(Edit::Insert),
        1 => (1..9usize).prop_map(Edit::Remove),
        1 => (any::<Index>(), 1..65usize).prop_map(|(from, size)| Edit::CopyFrom(from, size)),
        1 => Just(Edit::Truncate),
    ]
}

fn apply(input: &mut Vec<u8>, place: Index, edit: Edit) {
    if input.is_empty() {
        return;
    }
    let length = input.len();
    let start = place.index(length);
    match edit {
        Edit::Overwrite(bytes) => {
            // Fields are mostly aligned to their size.
            let field = input[start - start % bytes.len()..].iter_mut();
            field.zip(bytes).for_each(|(old, new)| *old = new);
        }
        Edit::Add(step) => input[start] = input[start].wrapping_add(step),
        Edit::Insert(bytes) => drop(input.splice(start..start, bytes)),
        Edit::Remove(size) => drop(input.drain(start..length.min(start + size))),
        Edit::CopyFrom(from, size) => {
            let from = from.index(length);
            let copy = input[from..length.min(from + size)].to_vec();
            input.splice(start..start, copy);
        }
        Edit::Truncate => input.truncate(start),
    }
}
