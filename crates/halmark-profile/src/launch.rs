//! The running totals of each launch.

use halmark_hal::{Dispatch, DispatchSample, Workgroups};
use std::collections::HashMap;

/// All dispatches that share a function's name, a [step](Dispatch::step) and constants.
#[derive(Clone, Debug, PartialEq)]
pub struct LaunchProfile {
    name: String,
    step: Option<usize>,
    constants: Vec<u32>,
    workgroups: Option<u64>,
    calls: u64,
    good_samples: u64,
    duration_ns: f64,
    busy_ns: f64,
}

impl LaunchProfile {
    /// The function's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Which step of its program it is, if the program numbers them.
    pub fn step(&self) -> Option<usize> {
        self.step
    }

    /// The values passed to it.
    pub fn constants(&self) -> &[u32] {
        &self.constants
    }

    /// The workgroups of one call. `None` if the device reads the count, or if the calls disagree.
    pub fn workgroups(&self) -> Option<u64> {
        self.workgroups
    }

    /// How often it ran, whether or not the sample was good.
    pub fn calls(&self) -> u64 {
        self.calls
    }

    /// The time of all calls: the mean good sample times the calls. `None` with no good sample.
    pub fn total_ns(&self) -> Option<f64> {
        self.scale_to_all_calls(self.duration_ns)
    }

    /// As [`total_ns`](Self::total_ns), of the time that all workers spent together.
    pub fn total_busy_ns(&self) -> Option<f64> {
        self.scale_to_all_calls(self.busy_ns)
    }

    fn scale_to_all_calls(&self, sum: f64) -> Option<f64> {
        (self.good_samples > 0).then(|| sum * (self.calls as f64 / self.good_samples as f64))
    }

    pub(crate) fn identity(&self) -> (Option<usize>, &str, &[u32]) {
        (self.step, &self.name, &self.constants)
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        self.workgroups.take_if(|it| Some(*it) != other.workgroups);
        self.calls += other.calls;
        self.good_samples += other.good_samples;
        self.duration_ns += other.duration_ns;
        self.busy_ns += other.busy_ns;
    }
}

/// Finds a launch's totals by numbers alone, and allocates only for a new one.
#[derive(Default)]
pub(crate) struct LaunchTally {
    launches: HashMap<Vec<usize>, LaunchProfile>,
    key: Vec<usize>,
}

impl LaunchTally {
    /// Counts a call of the function with the number `function`, and its `sample` if that is good.
    pub(crate) fn insert(
        &mut self,
        function: usize,
        dispatch: &Dispatch,
        sample: Option<&DispatchSample>,
    ) {
        let (step, constants) = (dispatch.step(), dispatch.constants());
        let workgroups = match dispatch.workgroups() {
            Workgroups::Count([x, y, z]) => {
                (u64::from(*x) * u64::from(*y)).checked_mul((*z).into())
            }
            Workgroups::Indirect(_) => None,
        };
        let call = LaunchProfile {
            name: String::new(),
            step,
            constants: Vec::new(),
            workgroups,
            calls: 1,
            good_samples: sample.is_some().into(),
            duration_ns: sample.map_or(0.0, |it| it.duration_ns),
            busy_ns: sample.map_or(0.0, |it| it.busy_ns),
        };
        self.key.clear();
        self.key.extend([function, step.unwrap_or(usize::MAX)]);
        self.key.extend(constants.iter().map(|&it| it as usize));
        if let Some(known) = self.launches.get_mut(&self.key) {
            return known.merge(&call);
        }
        let first = LaunchProfile {
            name: dispatch.function().name.clone(),
            constants: constants.to_vec(),
            ..call
        };
        self.launches.insert(self.key.clone(), first);
    }

    pub(crate) fn finish(self) -> impl Iterator<Item = LaunchProfile> {
        self.launches.into_values()
    }
}
