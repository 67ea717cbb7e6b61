//! The file of tuned models, which `cache import` takes from other machines.

use halmark_optimize::Store;

use crate::Target;
use crate::support::{explained_in, format_sample, scratch_file};

pub(super) const TARGET: Target = Target {
    cases: 300,
    ..Target::new(harness, seeds)
};

fn harness(input: &[u8]) {
    let path = scratch_file("tuning.models.json", input);
    let Some(store) = explained_in(&path, Store::read(&path)) else {
        return;
    };
    let changes = |store: &Store| Vec::from_iter(store.models().map(|it| it.changes()));
    let target = scratch_file("merged.models.json", b"");
    Store::import(&target, store.clone(), false).unwrap();
    assert_eq!(changes(&Store::read(&target).unwrap()), changes(&store));
}

fn seeds() -> Vec<Vec<u8>> {
    vec![format_sample("tuning-cache-v2.models.json")]
}
