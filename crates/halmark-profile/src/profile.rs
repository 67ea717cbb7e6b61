//! What a session found.

use crate::LaunchProfile;
use halmark_hal::{DispatchSample, SampleFault, SourceLocation, TimingMethod};
use halmark_stats::Distribution;
use std::collections::BTreeMap;

/// Less overlap than this share of all dispatch time is put down to clocks that disagree.
const NEGLIGIBLE_OVERLAP: f64 = 0.001;

/// The dispatches of one or more sessions, by function name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Profile {
    functions: BTreeMap<String, FunctionProfile>,
    launches: Vec<LaunchProfile>,
    pub(crate) overlap_ns: f64,
    pub(crate) stray_samples: u64,
}

impl Profile {
    /// The functions that ran, by falling total time and then by name. Those with no time come last.
    pub fn functions(&self) -> Vec<&FunctionProfile> {
        let mut functions: Vec<_> = self.functions.values().collect();
        let time = |function: &FunctionProfile| function.total_ns().unwrap_or(f64::NEG_INFINITY);
        functions.sort_by(|left, right| time(right).total_cmp(&time(left)));
        functions
    }

    /// The launches that ran, by step, name and constants. Only a session that was started with
    /// [`Session::start_by_launch`](crate::Session::start_by_launch) has any.
    pub fn launches(&self) -> &[LaunchProfile] {
        &self.launches
    }

    /// The sum of the times of the functions that have one.
    pub fn total_ns(&self) -> f64 {
        let times = self.functions.values().filter_map(|f| f.total_ns());
        times.fold(0.0, |sum, time| sum + time)
    }

    /// Whether dispatches ran at the same time, so that their sum is more than the time they took.
    pub fn overlapped(&self) -> bool {
        self.overlap_ns > self.total_ns() * NEGLIGIBLE_OVERLAP
            || (self.functions.values())
                .any(|function| function.faults.contains_key(&SampleFault::Overlapping))
    }

    /// How many samples are in no time: the faulty ones, and any that named no dispatch.
    pub fn dropped_samples(&self) -> u64 {
        let faulty = self.functions.values().map(FunctionProfile::faulty_samples);
        self.stray_samples + faulty.sum::<u64>()
    }

    /// Adds what another session found.
    pub fn merge(&mut self, other: &Self) {
        for function in other.functions.values() {
            self.add(function);
        }
        self.add_launches(other.launches.iter().cloned());
        self.overlap_ns += other.overlap_ns;
        self.stray_samples += other.stray_samples;
    }

    pub(crate) fn add_launches(&mut self, launches: impl Iterator<Item = LaunchProfile>) {
        self.launches.extend(launches);
        (self.launches).sort_by(|left, right| left.identity().cmp(&right.identity()));
        self.launches.dedup_by(|later, kept| {
            let is_same = later.identity() == kept.identity();
            if is_same {
                kept.merge(later);
            }
            is_same
        });
    }

    pub(crate) fn add(&mut self, function: &FunctionProfile) {
        match self.functions.get_mut(&function.name) {
            Some(known) => known.merge(function),
            None => {
                let name = function.name.clone();
                self.functions.insert(name, function.clone());
            }
        }
    }
}

/// All dispatches of the functions that share one name.
#[derive(Clone, Debug, PartialEq)]
pub struct FunctionProfile {
    name: String,
    source: Option<SourceLocation>,
    pub(crate) method: TimingMethod,
    durations: Distribution,
    busy_ns: f64,
    faults: BTreeMap<SampleFault, u64>,
    submitted_alone: u64,
}

impl FunctionProfile {
    pub(crate) fn new(name: String, source: Option<SourceLocation>, method: TimingMethod) -> Self {
        Self {
            name,
            source,
            method,
            durations: Distribution::new(),
            busy_ns: 0.0,
            faults: BTreeMap::new(),
            submitted_alone: 0,
        }
    }

    /// The function's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where it was written. `None` if unknown, or if the functions of this name disagree.
    pub fn source(&self) -> Option<&SourceLocation> {
        self.source.as_ref()
    }

    /// Takes in the source of another function of this name.
    pub(crate) fn share_with(&mut self, source: Option<&SourceLocation>) {
        self.source.take_if(|known| Some(&*known) != source);
    }

    /// How it was timed. If in several ways, a host round trip is named before the others.
    pub fn method(&self) -> TimingMethod {
        self.method
    }

    /// How often it ran, whether or not the sample was good.
    pub fn calls(&self) -> u64 {
        self.durations.count() + self.faulty_samples()
    }

    /// The time of all calls: the mean good sample times the calls. `None` with no good sample.
    pub fn total_ns(&self) -> Option<f64> {
        self.scale_to_all_calls(self.durations.sum())
    }

    /// As [`total_ns`](Self::total_ns), of the time that all workers spent together.
    pub fn total_busy_ns(&self) -> Option<f64> {
        self.scale_to_all_calls(self.busy_ns)
    }

    /// The nanoseconds of each call that has a good sample.
    pub fn durations(&self) -> &Distribution {
        &self.durations
    }

    /// How many samples were faulty for each reason that occurred.
    pub fn faults(&self) -> impl Iterator<Item = (SampleFault, u64)> + '_ {
        self.faults.iter().map(|(&fault, &count)| (fault, count))
    }

    /// How many samples were faulty.
    pub fn faulty_samples(&self) -> u64 {
        self.faults.values().sum()
    }

    /// How many calls a GPU got alone to be timed, and not in a batch.
    pub fn submitted_alone(&self) -> u64 {
        self.submitted_alone
    }

    fn scale_to_all_calls(&self, sum: f64) -> Option<f64> {
        let good = self.durations.count();
        (good > 0).then(|| sum * (self.calls() as f64 / good as f64))
    }

    /// Counts a call, and says whether its sample was good.
    #[inline]
    pub(crate) fn insert(&mut self, sample: &DispatchSample) -> bool {
        self.submitted_alone += u64::from(sample.was_submitted_alone);
        if sample.fault.is_none() && self.durations.insert(sample.duration_ns).is_ok() {
            self.busy_ns += sample.busy_ns;
            return true;
        }
        self.count_fault(sample);
        false
    }

    #[cold]
    fn count_fault(&mut self, sample: &DispatchSample) {
        let fault = sample.fault.unwrap_or(if sample.duration_ns < 0.0 {
            SampleFault::Reversed
        } else {
            SampleFault::Zero
        });
        *self.faults.entry(fault).or_default() += 1;
    }

    fn merge(&mut self, other: &Self) {
        if other.method == TimingMethod::HostRoundTrip {
            self.method = other.method;
        }
        self.share_with(other.source());
        self.durations.merge(&other.durations);
        self.busy_ns += other.busy_ns;
        self.submitted_alone += other.submitted_alone;
        for (fault, count) in other.faults() {
            *self.faults.entry(fault).or_default() += count;
        }
    }
}
