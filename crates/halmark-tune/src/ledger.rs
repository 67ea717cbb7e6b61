//! One kernel's record in the cache, as the search reads and writes it.

use crate::cache::{self, CacheFile, Key, Labels, LaunchDigest, Record, Timing, Trial};
use crate::error::Result;
use crate::space::{Values, apply};
use crate::trial::EXPECTED;
use halmark_graph::manifest::{Manifest, Settings};
use halmark_search::{Outcome, Time};

pub(crate) struct Ledger<'a> {
    file: &'a CacheFile,
    manifest: &'a Manifest,
    settings: &'a Settings,
    /// What the file held at the start, and this search's changes.
    record: Record,
    /// The name of the check that this search makes.
    check: String,
}

impl<'a> Ledger<'a> {
    pub(crate) fn open(
        file: &'a CacheFile,
        manifest: &'a Manifest,
        settings: &'a Settings,
        key: Key,
        labels: &Labels,
        check: String,
    ) -> Result<Self> {
        Ok(Self {
            record: file.read()?.entry(&key, labels).clone(),
            file,
            manifest,
            settings,
            check,
        })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.record.trials().is_empty()
    }

    /// `None` if the values give no graph.
    fn launches(&self, values: &Values) -> Option<LaunchDigest> {
        let kernel = &self.record.labels().kernel;
        let graph = (self.manifest).instantiate(&apply(self.settings, kernel, values));
        LaunchDigest::new(&graph.ok()?, kernel)
    }

    fn trial(&self, values: &Values) -> Option<&Trial> {
        // Most candidates of a large space have no trial, and need no graph to show it.
        let mut trials = self.record.trials().iter();
        trials.find(|trial| has_values(trial, values))?;
        self.record.trial(values, self.launches(values))
    }

    pub(crate) fn outcome(&self, values: &Values) -> Option<Outcome> {
        let trial = self.trial(values)?;
        Some(match trial.timing() {
            Some(timing) => Outcome::Timed(timing.time()),
            None => Outcome::Rejected(trial.rejection()?.into()),
        })
    }

    /// Whether the stored time was of outputs that met this search's check.
    pub(crate) fn is_checked(&self, values: &Values) -> bool {
        (self.trial(values))
            .is_some_and(|it| it.check.as_ref() == Some(&self.check) && self.check != EXPECTED)
    }

    /// Notes that a candidate with a stored time has met this search's check.
    pub(crate) fn confirm(&mut self, values: &Values) -> Result<()> {
        let mut trial = self.trial(values).expect("it has a time").clone();
        trial.check = Some(self.check.clone());
        self.change(|record| {
            record.insert(trial.clone());
            Ok(())
        })
    }

    pub(crate) fn is_selected(&self, values: &Values) -> bool {
        (self.record.selection())
            .is_some_and(|it| has_values(it, values) && it.launches() == self.launches(values))
    }

    /// The candidate's time in the finals that made the selection, and whether it tied there.
    pub(crate) fn final_time(&self, values: &Values) -> Option<(Time, bool)> {
        let mut finals = self.record.finals.iter();
        let trial =
            finals.find(|it| has_values(it, values) && it.launches() == self.launches(values))?;
        Some((trial.timing()?.time(), trial.is_tied))
    }

    fn measured(&self, values: &Values, time: Time) -> Result<Trial> {
        let launches = self.launches(values).expect("what was timed had a graph");
        let mut trial = Trial::measured(values, launches, Timing::of(time)?);
        trial.check = Some(self.check.clone());
        Ok(trial)
    }

    /// A new contender ends the selection, so that a search that is cut short is decided anew.
    pub(crate) fn save(&mut self, values: &Values, outcome: &Outcome) -> Result<()> {
        let trial = match outcome {
            &Outcome::Timed(time) => self.measured(values, time)?,
            Outcome::Rejected(reason) => Trial::rejected(values, self.launches(values), reason),
            _ => unreachable!("what was not rejected was timed"),
        };
        if self.trial(values) == Some(&trial) {
            return Ok(());
        }
        self.change(|record| {
            if trial.timing().is_some() && record.selection().is_some() {
                *record = without_selection(record);
            }
            record.insert(trial.clone());
            Ok(())
        })
    }

    /// `finals` has each finalist's values and time, and whether it tied.
    pub(crate) fn select(
        &mut self,
        values: &Values,
        finals: &[(&Values, Time, bool)],
    ) -> Result<()> {
        let launches = self.launches(values).expect("a winner had a graph");
        let trial = self.record.trial(values, Some(launches)).cloned();
        let finals = finals.iter().map(|&(values, time, is_tied)| {
            let mut trial = self.measured(values, time)?;
            (trial.check, trial.is_tied) = (None, is_tied);
            Ok(trial)
        });
        let finals = finals.collect::<Result<Vec<_>>>()?;
        self.change(|record| {
            // Someone may have cleared the cache since it was measured.
            trial.iter().for_each(|trial| record.insert(trial.clone()));
            record.select(values, launches)?;
            record.finals.clone_from(&finals);
            Ok(())
        })
    }

    fn change(&mut self, change: impl Fn(&mut Record) -> cache::Result<()>) -> Result<()> {
        let (key, labels) = (self.record.key(), self.record.labels());
        self.file.update(|cache| change(cache.entry(key, labels)))?;
        Ok(change(&mut self.record)?)
    }
}

fn has_values(trial: &Trial, values: &Values) -> bool {
    trial.values().len() == values.len() && values.iter().all(|it| trial.values().contains(it))
}

fn without_selection(record: &Record) -> Record {
    let mut open = Record::new(record.key().clone(), record.labels().clone());
    (record.trials().iter()).for_each(|trial| open.insert(trial.clone()));
    open
}
