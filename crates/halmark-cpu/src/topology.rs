//! Which processors there are, and which of them workers get.

use halmark_hal::{Error, ErrorKind, Result};
use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

const SYSTEM: &str = "/sys/devices/system";

/// A logical processor that this process may use.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Processor {
    /// The system's number.
    pub id: usize,
    /// The first processor of its physical core.
    pub core: usize,
    /// Its NUMA node.
    pub node: usize,
    /// The first processor that shares its last cache.
    pub cache: usize,
    /// Whether it is of the slower kind, on a chip that has several kinds.
    pub is_efficient: Option<bool>,
}

/// Which cores get a worker. The default is all of them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Placement {
    /// Only those of these NUMA nodes, or with an empty list those of the node that this thread is on.
    pub nodes: Option<Vec<usize>>,
    /// Only those of the slower kind, or only the others, if there are several kinds.
    pub is_efficient: Option<bool>,
    /// Whether the cores of one cache come before those of the next, and do not take turns with them.
    pub is_compact: bool,
}

/// The processors within this process's affinity. Empty where the system does not tell.
pub fn processors() -> Vec<Processor> {
    seat_caller(None);
    describe(Path::new(SYSTEM), &affinity::get())
}

/// Pins the thread that submits to the first worker's processor, or with `None` frees it again. Doing so
/// any earlier would confine the threads and processes that it starts meanwhile.
#[inline]
pub(crate) fn seat_caller(processor: Option<usize>) {
    thread_local! {
        static SEAT: Cell<Option<usize>> = const { Cell::new(None) };
        static FREE: Vec<usize> = affinity::get();
    }
    if SEAT.get() != processor && crate::pool::current_seat() == 0 {
        SEAT.set(processor);
        let _ = FREE
            .try_with(|free| affinity::set(processor.as_ref().map_or(free, std::slice::from_ref)));
    }
}

/// The numbers in a list such as `0-3,8`.
fn numbers(text: &str) -> impl Iterator<Item = usize> {
    text.trim().split(',').flat_map(|part| {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        first
            .parse()
            .ok()
            .zip(last.parse().ok())
            .into_iter()
            .flat_map(|(first, last)| first..=last)
    })
}

fn describe(system: &Path, ids: &[usize]) -> Vec<Processor> {
    let read = |path: String| {
        Vec::from_iter(numbers(
            &std::fs::read_to_string(system.join(path)).unwrap_or_default(),
        ))
    };
    let first = |id: usize, file: &str| read(format!("cpu/cpu{id}/{file}")).first().copied();
    let nodes = Vec::from_iter(
        read("node/online".into())
            .into_iter()
            .map(|it| (it, read(format!("node/node{it}/cpulist")))),
    );
    // Intel lists its slower cores, and Arm gives each core a capacity.
    let (slower, all) = (read("../cpu_atom/cpus".into()), read("cpu/online".into()));
    let capacities = BTreeSet::from_iter(all.iter().filter_map(|&it| first(it, "cpu_capacity")));
    let is_slow = |capacity: usize| {
        capacities
            .last()
            .is_some_and(|most| capacity * 4 < most * 3)
    };
    let describe = |&id: &usize| Processor {
        id,
        core: first(id, "topology/thread_siblings_list").unwrap_or(id),
        node: nodes
            .iter()
            .find(|it| it.1.contains(&id))
            .map_or(0, |it| it.0),
        cache: (0..=4)
            .rev()
            .find_map(|it| first(id, &format!("cache/index{it}/shared_cpu_list")))
            .unwrap_or(0),
        is_efficient: match capacities.first() {
            _ if !slower.is_empty() => Some(slower.contains(&id)),
            Some(&least) if is_slow(least) => first(id, "cpu_capacity").map(is_slow),
            _ => None,
        },
    };
    ids.iter().map(describe).collect()
}

impl Placement {
    /// One of `processors` for each physical core that qualifies, in the order in which to use them.
    pub fn choose(&self, processors: &[Processor]) -> Result<Vec<usize>> {
        let here = processors
            .iter()
            .find(|it| Some(it.id) == affinity::current())
            .or(processors.first());
        let nodes = self.nodes.clone().map(|it| {
            if it.is_empty() {
                Vec::from_iter(here.map(|it| it.node))
            } else {
                it
            }
        });
        let (mut cores, mut taken, mut chosen) = (BTreeSet::new(), BTreeMap::new(), Vec::new());
        for processor in processors {
            let is_kind = self
                .is_efficient
                .zip(processor.is_efficient)
                .is_none_or(|(a, b)| a == b);
            if is_kind
                && nodes.as_ref().is_none_or(|it| it.contains(&processor.node))
                && cores.insert(processor.core)
            {
                let turn = taken
                    .entry(processor.cache)
                    .and_modify(|it| *it += 1)
                    .or_insert(0);
                chosen.push((
                    if self.is_compact { 0 } else { *turn },
                    processor.cache,
                    processor.id,
                ));
            }
        }
        if chosen.is_empty() {
            let known = BTreeSet::from_iter(processors.iter().map(|it| it.node));
            let message = format!(
                "this process may use no such core; its NUMA nodes are {known:?}, and --dump_task_topologies lists its processors"
            );
            return Err(Error::new(ErrorKind::InvalidUse, message));
        }
        chosen.sort();
        Ok(chosen.into_iter().map(|it| it.2).collect())
    }
}

#[cfg(target_os = "linux")]
pub(crate) mod affinity {
    use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

    /// The processors that this thread may use.
    pub(crate) fn get() -> Vec<usize> {
        let set = sched_getaffinity(None).unwrap_or_default();
        (0..CpuSet::MAX_CPU).filter(|&it| set.is_set(it)).collect()
    }

    /// Confines this thread to `ids`, which must be among those that its process may use.
    pub(crate) fn set(ids: &[usize]) {
        let mut set = CpuSet::new();
        ids.iter().for_each(|&it| set.set(it));
        // Only a processor that has just gone offline is refused.
        let _ = sched_setaffinity(None, &set);
    }

    pub(crate) fn current() -> Option<usize> {
        Some(sched_getcpu())
    }
}

#[cfg(not(target_os = "linux"))]
pub(crate) mod affinity {
    pub(crate) fn get() -> Vec<usize> {
        Vec::new()
    }

    pub(crate) fn set(_: &[usize]) {}

    pub(crate) fn current() -> Option<usize> {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two nodes, each with two caches of two cores, with two threads each. The last cache is slow.
    fn machine(ids: &[usize]) -> Vec<Processor> {
        let system = tempfile::tempdir().unwrap();
        let write = |path: String, text: String| {
            let path = system.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text + "\n").unwrap();
        };
        for (path, text) in [
            ("cpu/online", "0-15"),
            ("node/online", "0,2"),
            ("node/node0/cpulist", "0-3,8-11"),
            ("node/node2/cpulist", "4-7,12-15"),
        ] {
            write(path.into(), text.into());
        }
        for (id, core) in (0..16).map(|it| (it, it % 8)) {
            write(
                format!("cpu/cpu{id}/topology/thread_siblings_list"),
                format!("{core},{}", core + 8),
            );
            write(
                format!("cpu/cpu{id}/cache/index3/shared_cpu_list"),
                format!("{}-{}", core & 6, core | 1),
            );
            write(
                format!("cpu/cpu{id}/cpu_capacity"),
                if core < 6 { "1024" } else { "400" }.into(),
            );
        }
        describe(system.path(), ids)
    }

    #[test]
    fn each_physical_core_that_qualifies_gets_one_worker() {
        let all = machine(&Vec::from_iter(0..16));
        let place = |nodes: Option<&[usize]>, is_efficient, is_compact| Placement {
            nodes: nodes.map(Vec::from),
            is_efficient,
            is_compact,
        };
        for (placement, expected) in [
            (place(None, None, false), &[0, 2, 4, 6, 1, 3, 5, 7][..]),
            (place(None, Some(false), true), &[0, 1, 2, 3, 4, 5]),
            (place(None, Some(true), true), &[6, 7]),
            (place(Some(&[2]), None, false), &[4, 6, 5, 7]),
        ] {
            assert_eq!(placement.choose(&all).unwrap(), expected);
        }
        assert_eq!(
            Placement::default().choose(&machine(&[0, 8, 9])).unwrap(),
            [0, 9]
        );
        let error = place(Some(&[1]), None, false).choose(&all).unwrap_err();
        assert!(error.to_string().contains("nodes are {0, 2}"), "{error}");
    }
}
