//! All that is known under one key.

use super::{Error, ErrorKind, Key, LaunchDigest, Result};
use halmark_graph::manifest::Number;
use halmark_search::Time;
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
    /// The module's real path, which tells files of one name apart. Version 1 has none.
    pub(crate) path: Option<String>,
    /// The suffix, such as `u`, of each define that has one. The values are kept without.
    pub(crate) suffixes: std::collections::BTreeMap<String, String>,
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

/// How long a candidate took. The better timing is the lesser: the less disturbed, then the lower
/// median, then more samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Timing {
    pub(super) disturbed_percent: u8,
    median_ns: u64,
    samples: Reverse<u32>,
    pub(super) spread_ns: Option<u64>,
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
            disturbed_percent: 0,
            spread_ns: None,
        })
    }

    pub(crate) fn of(time: Time) -> Result<Self> {
        Ok(Self {
            disturbed_percent: time.disturbed_percent,
            spread_ns: time.spread_ns.map(|it| it as u64),
            ..Self::new(time.median_ns as u64, time.samples)?
        })
    }

    pub(crate) fn time(self) -> Time {
        let mut time = Time::default();
        (time.median_ns, time.samples) = (self.median_ns as f64, self.samples());
        time.spread_ns = self.spread_ns.map(|it| it as f64);
        time.disturbed_percent = self.disturbed_percent;
        time
    }

    /// Whether other work on the machine disturbed some of its samples.
    pub fn is_disturbed(self) -> bool {
        self.disturbed_percent > 0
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
    /// Names the tolerance that it met. Without one, it may have passed only because its outputs
    /// were smaller than a fixed tolerance.
    pub(crate) check: Option<String>,
    /// For a trial among a record's finals, whether it tied for first place.
    pub(crate) is_tied: bool,
}

impl Trial {
    /// A candidate that was correct, and was timed.
    pub fn measured(values: &[(String, Number)], launches: LaunchDigest, timing: Timing) -> Self {
        Self {
            values: by_name(values),
            launches: Some(launches),
            outcome: Ok(timing),
            check: None,
            is_tied: false,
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
            check: None,
            is_tied: false,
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

    fn is_disturbed(&self) -> bool {
        self.timing().is_some_and(Timing::is_disturbed)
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
    /// The times, taken in turns, by which the selection was made.
    pub(crate) finals: Vec<Trial>,
}

impl Record {
    /// A record with no trials.
    pub fn new(key: Key, labels: Labels) -> Self {
        Self {
            key,
            labels,
            trials: Vec::new(),
            selected: None,
            finals: Vec::new(),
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

    /// Adds a trial, or replaces that of the same candidate. A rejection ends its selection, and a
    /// disturbed timing leaves a clean one in place.
    pub fn insert(&mut self, mut trial: Trial) {
        let Some(index) = self.position(&trial.values, trial.launches) else {
            return self.trials.push(trial);
        };
        (self.selected).take_if(|selected| *selected == index && trial.outcome.is_err());
        let known = self.trials[index].timing();
        if let Some(clean) = known.filter(|it| !it.is_disturbed() && trial.is_disturbed()) {
            trial.outcome = Ok(clean);
        }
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
        self.finals.clear();
        Ok(())
    }

    /// The explicit selection.
    pub fn selection(&self) -> Option<&Trial> {
        Some(&self.trials[self.selected?])
    }

    /// The selection; without one, the best [`Timing`], then the earlier trial.
    pub fn winner(&self) -> Option<&Trial> {
        let measured = self.trials.iter().filter(|trial| trial.outcome.is_ok());
        (self.selection()).or_else(|| measured.min_by_key(|trial| trial.timing()))
    }

    /// Keeps the trials of both, and of two selections the one with the better timing.
    ///
    /// Of two trials of one candidate the better timing stays, but a rejection beats any timing:
    /// a candidate that was once wrong must not win.
    pub(super) fn merge(&mut self, other: Self) {
        let claim = |record: &Self, index: usize| {
            let is_disturbed = record.finals.iter().any(Trial::is_disturbed);
            let rank = (is_disturbed, record.selection().map(Trial::timing), index);
            (
                (rank, record.finals.is_empty()),
                index,
                record.finals.clone(),
            )
        };
        let mut selections = Vec::from_iter(self.selected.map(|index| claim(self, index)));
        for (their_index, trial) in other.trials.iter().enumerate() {
            let known = self.position(&trial.values, trial.launches);
            if other.selected == Some(their_index) {
                selections.push(claim(&other, known.unwrap_or(self.trials.len())));
            }
            match known.map(|index| &mut self.trials[index]) {
                None => self.trials.push(trial.clone()),
                // A rejection has no timing, and `None` is the least.
                Some(own) if trial.timing() < own.timing() => *own = trial.clone(),
                Some(_) => {}
            }
        }
        selections.retain(|&(_, index, _)| self.trials[index].outcome.is_ok());
        let best = selections.into_iter().min_by_key(|it| it.0);
        (self.selected, self.finals) = best.map_or_else(Default::default, |it| (Some(it.1), it.2));
    }

    fn position(
        &self,
        sorted: &[(String, Number)],
        launches: Option<LaunchDigest>,
    ) -> Option<usize> {
        (self.trials.iter()).position(|trial| trial.launches == launches && trial.values == sorted)
    }
}
