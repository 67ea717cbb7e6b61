//! All that is known under one key.

use super::{Error, ErrorKind, Key, LaunchDigest, Result};
use halmark_graph::manifest::Number;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// What people know a record by. It plays no part in a hit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Labels {
    /// The kernel's name.
    pub kernel: String,
    /// The path of the manifest or shader.
    pub module: String,
    /// The dims, such as `n:1024/m:8`.
    pub dims: String,
}

impl Labels {
    /// Labels with only a kernel's name; the caller fills in the rest.
    pub fn new(kernel: impl Into<String>) -> Self {
        Self {
            kernel: kernel.into(),
            ..Self::default()
        }
    }
}

/// How long a candidate took. The better timing is the lesser: the lower median, then more samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Timing {
    median_ns: u64,
    samples: Reverse<u32>,
}

impl Timing {
    /// Refuses zero samples.
    pub fn new(median_ns: u64, samples: u32) -> Result<Self> {
        if samples == 0 {
            let message = "a timing needs at least one sample";
            return Err(Error::new(ErrorKind::InvalidUse, message));
        }
        Ok(Self {
            median_ns,
            samples: Reverse(samples),
        })
    }

    /// The median of the summed times of the kernel's launches, in nanoseconds.
    pub fn median_ns(self) -> u64 {
        self.median_ns
    }

    /// How many samples were taken.
    pub fn samples(self) -> u32 {
        self.samples.0
    }
}

/// A candidate, known by its values and its launches together, and what became of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Trial {
    values: Vec<(String, Number)>,
    launches: Option<LaunchDigest>,
    outcome: Result<Timing, String>,
}

impl Trial {
    /// A candidate that was correct, and was timed.
    pub fn measured(values: &[(String, Number)], launches: LaunchDigest, timing: Timing) -> Self {
        Self {
            values: by_name(values),
            launches: Some(launches),
            outcome: Ok(timing),
        }
    }

    /// A candidate that must not win. It has no `launches` if it gave no graph.
    pub fn rejected(
        values: &[(String, Number)],
        launches: Option<LaunchDigest>,
        reason: impl Into<String>,
    ) -> Self {
        Self {
            values: by_name(values),
            launches,
            outcome: Err(reason.into()),
        }
    }

    /// The tuned values, sorted by name.
    pub fn values(&self) -> &[(String, Number)] {
        &self.values
    }

    /// What it launched. The trial says nothing of equal values that launch something else.
    pub fn launches(&self) -> Option<LaunchDigest> {
        self.launches
    }

    /// The timing, unless it was rejected.
    pub fn timing(&self) -> Option<Timing> {
        self.outcome.as_ref().ok().copied()
    }

    /// Why it was rejected, if it was.
    pub fn rejection(&self) -> Option<&str> {
        self.outcome.as_ref().err().map(String::as_str)
    }
}

fn by_name(values: &[(String, Number)]) -> Vec<(String, Number)> {
    BTreeMap::from_iter(values.iter().cloned())
        .into_iter()
        .collect()
}

/// The trials of one kernel on one device, and perhaps an explicit selection among them.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    key: Key,
    pub(super) labels: Labels,
    pub(super) trials: Vec<Trial>,
    /// The index of a trial that has a timing.
    pub(super) selected: Option<usize>,
}

impl Record {
    /// A record with no trials.
    pub fn new(key: Key, labels: Labels) -> Self {
        Self {
            key,
            labels,
            trials: Vec::new(),
            selected: None,
        }
    }

    /// The key.
    pub fn key(&self) -> &Key {
        &self.key
    }

    /// The labels.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// The trials, in the order in which they first came.
    pub fn trials(&self) -> &[Trial] {
        &self.trials
    }

    /// The trial of these values, in any order, if it launched the same.
    pub fn trial(
        &self,
        values: &[(String, Number)],
        launches: Option<LaunchDigest>,
    ) -> Option<&Trial> {
        Some(&self.trials[self.position(&by_name(values), launches)?])
    }

    /// Adds a trial, or replaces that of the same candidate. A rejection ends its selection.
    pub fn insert(&mut self, trial: Trial) {
        let Some(index) = self.position(&trial.values, trial.launches) else {
            return self.trials.push(trial);
        };
        (self.selected).take_if(|selected| *selected == index && trial.outcome.is_err());
        self.trials[index] = trial;
    }

    /// Makes a measured candidate the winner, in place of any earlier selection. Any other
    /// candidate is refused, and nothing changes.
    pub fn select(&mut self, values: &[(String, Number)], launches: LaunchDigest) -> Result<()> {
        let index = (self.position(&by_name(values), Some(launches)))
            .filter(|&index| self.trials[index].outcome.is_ok())
            .ok_or_else(|| {
                let message = "only a candidate that has a timing can be selected";
                Error::new(ErrorKind::InvalidUse, message)
            })?;
        self.selected = Some(index);
        Ok(())
    }

    /// The explicit selection.
    pub fn selection(&self) -> Option<&Trial> {
        Some(&self.trials[self.selected?])
    }

    /// The selection; without one, the lowest median, then more samples, then the earlier trial.
    pub fn winner(&self) -> Option<&Trial> {
        let measured = self.trials.iter().filter(|trial| trial.outcome.is_ok());
        (self.selection()).or_else(|| measured.min_by_key(|trial| trial.timing()))
    }

    /// Keeps the trials of both, and of two selections the one with the better timing.
    ///
    /// Of two trials of one candidate the better timing stays, but a rejection beats any timing:
    /// a candidate that was once wrong must not win.
    pub(super) fn merge(&mut self, other: Self) {
        let mut selections = Vec::from_iter(self.selection().map(Trial::timing).zip(self.selected));
        for (their_index, trial) in other.trials.into_iter().enumerate() {
            let known = self.position(&trial.values, trial.launches);
            if other.selected == Some(their_index) {
                selections.push((trial.timing(), known.unwrap_or(self.trials.len())));
            }
            match known {
                None => self.trials.push(trial),
                // A rejection has no timing, and `None` is the least.
                Some(index) if trial.timing() < self.trials[index].timing() => {
                    self.trials[index] = trial;
                }
                Some(_) => {}
            }
        }
        selections.retain(|&(_, index)| self.trials[index].outcome.is_ok());
        self.selected = selections.into_iter().min().map(|(_, index)| index);
    }

    fn position(
        &self,
        sorted: &[(String, Number)],
        launches: Option<LaunchDigest>,
    ) -> Option<usize> {
        (self.trials.iter()).position(|trial| trial.launches == launches && trial.values == sorted)
    }
}
