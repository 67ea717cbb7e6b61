//! Finds the same kernel in two modules. A compiler numbers dispatches in order, so one new
//! dispatch renames all that follow it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

/// Indices into the two lists of names.
#[derive(Debug, Default)]
pub(crate) struct Matching {
    /// In the baseline's order.
    pub(crate) pairs: Vec<[usize; 2]>,
    pub(crate) removed: Vec<usize>,
    pub(crate) added: Vec<usize>,
}

pub(crate) fn match_names(names: [&[&str]; 2]) -> Matching {
    // The names that differ only in their ordinal, as each side's ordinals and indices.
    let mut groups: BTreeMap<_, [Vec<(i64, usize)>; 2]> = BTreeMap::new();
    for (side, names) in names.iter().enumerate() {
        for (index, name) in names.iter().enumerate() {
            let (rest, ordinal) = split_ordinal(name);
            groups.entry(rest).or_default()[side].push((ordinal, index));
        }
    }
    groups.values_mut().flatten().for_each(|it| it.sort());
    let (even, uneven): (Vec<_>, Vec<_>) =
        (groups.into_values()).partition(|[old, new]| old.len() == new.len());

    let mut matching = Matching::default();
    let mut shifts = BTreeMap::new();
    for (old, new) in even.iter().flat_map(|[old, new]| old.iter().zip(new)) {
        matching.pairs.push([old.1, new.1]);
        shifts.insert(old.0, new.0 - old.0);
    }
    // Where some came or went, a kernel has most likely moved as far as the one before it.
    let expected = |ordinal| ordinal + shifts.range(..ordinal).next_back().map_or(0, |it| *it.1);
    for [old, new] in uneven {
        let mut new = BTreeSet::from_iter(new);
        // The closest pair is made first. A queued distance can only be too small, so it is
        // corrected when it reaches the top of the heap.
        let mut waiting = BinaryHeap::from_iter(old.into_iter().map(|it| Reverse((0, it))));
        let mut unmatched = Vec::new();
        while let Some(Reverse((known, from))) = waiting.pop() {
            match nearest(&new, expected(from.0)) {
                None => unmatched.push(from),
                Some((distance, _)) if distance > known => waiting.push(Reverse((distance, from))),
                Some((_, to)) => {
                    new.remove(&to);
                    matching.pairs.push([from.1, to.1]);
                }
            }
        }
        unmatched.sort_unstable();
        matching.removed.extend(unmatched.iter().map(|it| it.1));
        matching.added.extend(new.iter().map(|it| it.1));
    }
    matching.pairs.sort_unstable();
    matching
}

/// The member of `kernels` whose ordinal is nearest to `ordinal`, after its distance.
fn nearest(kernels: &BTreeSet<(i64, usize)>, ordinal: i64) -> Option<(u64, (i64, usize))> {
    let before = kernels.range(..(ordinal, 0)).next_back();
    let after = kernels.range((ordinal, 0)..).next();
    let neighbours = before.into_iter().chain(after);
    neighbours.map(|&it| (it.0.abs_diff(ordinal), it)).min()
}

/// The text around the `N` of `dispatch_N`, and `N`, which is -1 if there is none.
fn split_ordinal(name: &str) -> ([&str; 2], i64) {
    let numbered = name.rmatch_indices("dispatch_").find_map(|(start, word)| {
        let (before, tail) = name.split_at(start + word.len());
        let after = tail.trim_start_matches(|it: char| it.is_ascii_digit());
        let ordinal: u32 = tail[..tail.len() - after.len()].parse().ok()?;
        Some(([before, after], ordinal.into()))
    });
    numbered.unwrap_or((["", name], -1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn twins_keep_their_order_when_their_ordinals_shift() {
        let matching = match_names([
            &["dispatch_10_mm", "dispatch_9_mm", "blur", "gone"],
            &["dispatch_9_pad", "dispatch_10_mm", "dispatch_11_mm", "blur"],
        ]);
        assert_eq!(matching.pairs, [[0, 2], [1, 1], [2, 3]]);
        assert_eq!((matching.removed, matching.added), (vec![3], vec![0]));
    }

    #[test]
    fn a_new_twin_is_told_from_the_old_by_its_neighbours() {
        let matching = match_names([
            &["dispatch_0_sum", "dispatch_1_mm"],
            &["dispatch_0_mm", "dispatch_1_sum", "dispatch_2_mm"],
        ]);
        assert_eq!(matching.pairs, [[0, 1], [1, 2]]);
        assert_eq!(matching.added, [0]);
    }

    #[test]
    fn one_more_among_many_twins_is_the_last() {
        let names = Vec::from_iter((0..=30_000).map(|ordinal| format!("dispatch_{ordinal}")));
        let names = Vec::from_iter(names.iter().map(String::as_str));
        let matching = match_names([&names[..30_000], &names]);
        assert!(matching.pairs.iter().all(|[old, new]| old == new));
        assert_eq!(matching.added, [30_000]);
    }
}
