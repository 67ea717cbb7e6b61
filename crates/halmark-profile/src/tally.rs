//! The running totals of one device.

use crate::FunctionProfile;
use crate::launch::LaunchTally;
use halmark_hal::{Dispatch, DispatchSample, Executable, TimingMethod};
use std::collections::{BTreeMap, HashMap};

/// Bounds the index when a program loads executables anew on every call.
const MAX_INDEXED_EXECUTABLES: usize = 1 << 14;

/// Finds a dispatch's totals by numbers alone. Names are looked up once for each executable.
pub(crate) struct Tally {
    pub(crate) method: TimingMethod,
    pub(crate) launches: Option<LaunchTally>,
    functions: Vec<FunctionProfile>,
    by_name: HashMap<String, usize>,
    /// For each executable in turn, the places of its functions in `functions`.
    places: Vec<usize>,
    /// Where in `places` each executable begins, by its id.
    starts: BTreeMap<u64, usize>,
    /// The entry of `starts` used last. Most programs have one executable for each device.
    latest: Option<(u64, usize)>,
}

impl Tally {
    pub(crate) fn new(method: TimingMethod) -> Self {
        Self {
            method,
            launches: None,
            functions: Vec::new(),
            by_name: HashMap::new(),
            places: Vec::new(),
            starts: BTreeMap::new(),
            latest: None,
        }
    }

    /// Counts a call, and says whether its sample was good.
    #[inline]
    pub(crate) fn insert(&mut self, dispatch: &Dispatch, sample: &DispatchSample) -> bool {
        let executable = dispatch.executable();
        let start = match self.latest {
            Some((id, start)) if id == executable.id() => start,
            _ => self.switch_to(executable),
        };
        let place = self.places[start + dispatch.function_index()];
        let is_good = self.functions[place].insert(sample);
        if let Some(launches) = &mut self.launches {
            launches.insert(place, dispatch, is_good.then_some(sample));
        }
        is_good
    }

    /// The functions that ran.
    pub(crate) fn finish(self) -> impl Iterator<Item = FunctionProfile> {
        let called = self.functions.into_iter().filter(|f| f.calls() > 0);
        // A device settles on its method only as timing starts, and may report before it says so.
        called.map(move |mut function| {
            function.method = self.method;
            function
        })
    }

    fn switch_to(&mut self, executable: &Executable) -> usize {
        let known = self.starts.get(&executable.id()).copied();
        let start = known.unwrap_or_else(|| self.index(executable));
        self.latest = Some((executable.id(), start));
        start
    }

    #[cold]
    fn index(&mut self, executable: &Executable) -> usize {
        if self.starts.len() == MAX_INDEXED_EXECUTABLES {
            self.starts.clear();
            self.places.clear();
        }
        let start = self.places.len();
        for function in executable.functions() {
            let entry = self.by_name.entry(function.name.clone());
            let place = *entry.or_insert_with_key(|name| {
                let function =
                    FunctionProfile::new(name.clone(), function.source.clone(), self.method);
                self.functions.push(function);
                self.functions.len() - 1
            });
            self.functions[place].share_with(function.source.as_ref());
            self.places.push(place);
        }
        self.starts.insert(executable.id(), start);
        start
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use halmark_hal::{FunctionInfo, Workgroups};

    #[test]
    fn executables_loaded_anew_share_totals_and_bounded_memory() {
        let mut tally = Tally::new(TimingMethod::HostClock);
        let loads = MAX_INDEXED_EXECUTABLES + 10;
        for _ in 0..loads {
            let executable = Executable::new(vec![FunctionInfo::new("add", 0, 0)], Box::new(()));
            let dispatch = Dispatch::new(executable, 0, Workgroups::Count([1; 3]), vec![], vec![]);
            let sample = DispatchSample::new(0, 0.0, 5.0);
            tally.insert(&dispatch.unwrap(), &sample);
        }
        assert_eq!((tally.starts.len(), tally.places.len()), (10, 10));
        let calls: Vec<u64> = tally.finish().map(|function| function.calls()).collect();
        assert_eq!(calls, [loads as u64]);
    }
}
