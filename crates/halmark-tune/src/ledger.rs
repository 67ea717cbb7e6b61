//! One kernel's record in the cache, as the search reads and writes it.

use crate::cache::{self, CacheFile, Key, Labels, LaunchDigest, Record, Timing, Trial};
use crate::error::Result;
use crate::space::{Values, apply};
use halmark_graph::manifest::{Manifest, Settings};
use halmark_search::Outcome;

pub(crate) struct Ledger<'a> {
    file: &'a CacheFile,
    manifest: &'a Manifest,
    settings: &'a Settings,
    /// What the file held at the start, and this search's changes.
    record: Record,
}

impl<'a> Ledger<'a> {
    pub(crate) fn open(
        file: &'a CacheFile,
        manifest: &'a Manifest,
        settings: &'a Settings,
        key: Key,
        labels: &Labels,
    ) -> Result<Self> {
        Ok(Self {
            record: file.read()?.entry(&key, labels).clone(),
            file,
            manifest,
            settings,
        })
    }

    /// `None` if the values give no graph.
    fn launches(&self, values: &Values) -> Option<LaunchDigest> {
        let kernel = &self.record.labels().kernel;
        let graph = (self.manifest).instantiate(&apply(self.settings, kernel, values));
        LaunchDigest::new(&graph.ok()?, kernel)
    }

    pub(crate) fn outcome(&self, values: &Values) -> Option<Outcome> {
        // Most candidates of a large space have no trial, and need no graph to show it.
        let mut trials = self.record.trials().iter();
        trials.find(|trial| has_values(trial, values))?;
        let trial = self.record.trial(values, self.launches(values))?;
        Some(match trial.timing() {
            Some(timing) => Outcome::Timed {
                median_ns: timing.median_ns() as f64,
                samples: timing.samples(),
            },
            None => Outcome::Rejected(trial.rejection()?.into()),
        })
    }

    pub(crate) fn is_selected(&self, values: &Values) -> bool {
        (self.record.selection())
            .is_some_and(|it| has_values(it, values) && it.launches() == self.launches(values))
    }

    /// A new contender ends the selection, so that a search that is cut short is decided anew.
    pub(crate) fn save(&mut self, values: &Values, outcome: &Outcome) -> Result<()> {
        if self.outcome(values).as_ref() == Some(outcome) {
            return Ok(());
        }
        let trial = match (outcome, self.launches(values)) {
            (&Outcome::Timed { median_ns, samples }, Some(launches)) => {
                Trial::measured(values, launches, Timing::new(median_ns as u64, samples)?)
            }
            (Outcome::Rejected(reason), launches) => Trial::rejected(values, launches, reason),
            _ => unreachable!("what was not rejected was timed, and had a graph"),
        };
        self.change(|record| {
            if trial.timing().is_some() && record.selection().is_some() {
                *record = without_selection(record);
            }
            record.insert(trial.clone());
            Ok(())
        })
    }

    pub(crate) fn select(&mut self, values: &Values) -> Result<()> {
        let launches = self.launches(values).expect("a winner had a graph");
        let trial = self.record.trial(values, Some(launches)).cloned();
        self.change(|record| {
            // Someone may have cleared the cache since it was measured.
            trial.iter().for_each(|trial| record.insert(trial.clone()));
            record.select(values, launches)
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
