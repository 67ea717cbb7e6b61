//! Racing candidates, then retiming the finalists.

use crate::finals::leaders;
use crate::sampler::{Sample, Sampler, summarize, times};
use crate::{Candidates, Failure, Outcome, Progress, Time};
use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU32;
use std::slice;

/// A candidate is dropped if this many samples are all [`LOSER_RATIO`] times the best median.
const FIRST_SAMPLES: usize = 3;
const LOSER_RATIO: f64 = 1.5;
/// The most finalists beside the baseline. All are loaded at once.
const MAX_FINALISTS: usize = 4;
const INVITED_NEWCOMERS: usize = 2;
const FINALIST_RATIO: f64 = 1.25;
const ROUNDS_PER_SAMPLE: usize = 3;

/// The outcomes of the candidates so far. An error from [`Candidates`] loses none of them.
#[derive(Clone, Debug)]
pub struct Contest<Id> {
    baseline: Id,
    samples: usize,
    outcomes: BTreeMap<Id, Outcome>,
    restored: BTreeSet<Id>,
    retimed: Vec<Id>,
    sampler: Sampler,
}

struct Finalist<Id, Ready> {
    id: Id,
    ready: Ready,
    samples: Vec<Sample>,
}

impl<Id: Clone + Ord> Contest<Id> {
    /// A contest whose winner must beat `baseline`. A candidate gets `samples` samples, and a
    /// finalist three times as many more.
    pub fn new(baseline: Id, samples: NonZeroU32) -> Self {
        Self {
            baseline,
            samples: samples.get() as usize,
            outcomes: BTreeMap::new(),
            restored: BTreeSet::new(),
            retimed: Vec::new(),
            sampler: Sampler::new(),
        }
    }

    /// Takes over an outcome from an earlier run.
    pub fn restore(&mut self, id: Id, outcome: Outcome) {
        self.restored.insert(id.clone());
        self.outcomes.insert(id, outcome);
    }

    /// Whether the first outcome of `id` came from an earlier run.
    pub fn is_restored(&self, id: &Id) -> bool {
        self.restored.contains(id)
    }

    /// Every candidate that was raced or restored.
    pub fn outcomes(&self) -> &BTreeMap<Id, Outcome> {
        &self.outcomes
    }

    /// Those that the latest [decision](Self::decide) timed in turns. Their times can be compared
    /// with each other, but not with the rest, which were taken at other moments.
    pub fn retimed(&self) -> &[Id] {
        &self.retimed
    }

    /// Each candidate that has a time, by median, then by more samples, then by the lower id.
    pub fn ranking(&self) -> Vec<(Id, Time)> {
        let timed = self.outcomes.iter().filter_map(|(id, it)| match *it {
            Outcome::Timed(time) => Some((id.clone(), time)),
            Outcome::Rejected(_) => None,
        });
        let mut ranking: Vec<_> = timed.collect();
        ranking.sort_by(|(_, a), (_, b)| {
            (a.median_ns.total_cmp(&b.median_ns)).then(b.samples.cmp(&a.samples))
        });
        ranking
    }

    /// Gives each candidate of `batch` a new outcome. A clear loser gets only three samples.
    pub fn race<C: Candidates<Id>>(
        &mut self,
        candidates: &mut C,
        batch: &[Id],
    ) -> Result<(), C::Error> {
        for id in batch {
            self.announce(candidates, Some(id))?;
            let samples = self.measure(candidates, id);
            if let Some(samples) = self.survive(candidates, id, samples)? {
                self.record(candidates, id, Outcome::Timed(summarize(&samples)))?;
            }
            self.restored.remove(id);
        }
        Ok(())
    }

    /// Admits a candidate again without timing it. `None` if it is now rejected.
    pub fn readmit<C: Candidates<Id>>(
        &mut self,
        candidates: &mut C,
        id: &Id,
    ) -> Result<Option<C::Ready>, C::Error> {
        let ready = candidates.admit(id);
        self.survive(candidates, id, ready)
    }

    /// Retimes the baseline and the fastest few in turns, and returns those that tie for first
    /// place: within 2% of the fastest, or within 10% and the noise.
    ///
    /// The first is the winner, which is the baseline or else the lowest id. There is none if every
    /// candidate is rejected.
    pub fn decide<C: Candidates<Id>>(&mut self, candidates: &mut C) -> Result<Vec<Id>, C::Error> {
        if !self.outcomes.contains_key(&self.baseline) {
            self.race(candidates, slice::from_ref(&self.baseline.clone()))?;
        }
        self.retimed.clear();
        loop {
            let mut finalists = self.finalists(candidates)?;
            if finalists.len() < 2 {
                return Ok(finalists.into_iter().map(|it| it.id).collect());
            }
            if self.retime(candidates, &mut finalists)? {
                for finalist in &finalists {
                    let outcome = Outcome::Timed(summarize(&finalist.samples));
                    self.record(candidates, &finalist.id, outcome)?;
                    self.retimed.push(finalist.id.clone());
                }
                let times = Vec::from_iter(finalists.iter().map(|it| times(&it.samples)));
                let samples = Vec::from_iter(times.iter().map(Vec::as_slice));
                let leaders = leaders(&samples).into_iter();
                return Ok(leaders.map(|it| finalists[it].id.clone()).collect());
            }
        }
    }

    fn measure<C: Candidates<Id>>(
        &mut self,
        candidates: &mut C,
        id: &Id,
    ) -> Result<Vec<Sample>, Failure<C::Error>> {
        let mut ready = candidates.admit(id)?;
        let first = self.samples.min(FIRST_SAMPLES);
        let mut samples = self.sampler.take(candidates, &mut ready, first)?;
        let loses = |best: f64| samples.iter().all(|it| it.0 > best * LOSER_RATIO);
        if first < self.samples && !self.best_ns().is_some_and(loses) {
            samples.extend((self.sampler).take(candidates, &mut ready, self.samples - first)?);
        }
        Ok(samples)
    }

    /// The baseline and the fastest few, checked again, in the order in which ties are broken.
    fn finalists<C: Candidates<Id>>(
        &mut self,
        candidates: &mut C,
    ) -> Result<Vec<Finalist<Id, C::Ready>>, C::Error> {
        let (mut finalists, mut limit_ns, mut rivals) = (Vec::new(), f64::INFINITY, 0);
        // Times from an earlier run say little about new ones, as the machine's speed may have
        // changed. So the best newcomers are retimed beside them however they rank.
        let mut invitations = if self.restored.is_empty() {
            0
        } else {
            INVITED_NEWCOMERS
        };
        for (id, Time { median_ns, .. }) in self.ranking() {
            let is_invited = invitations > 0 && !self.is_restored(&id);
            invitations -= usize::from(is_invited);
            let is_outranked = rivals >= MAX_FINALISTS || median_ns > limit_ns;
            if is_outranked && id != self.baseline && !is_invited {
                continue;
            }
            self.announce(candidates, None)?;
            if let Some(ready) = self.readmit(candidates, &id)? {
                limit_ns = limit_ns.min(median_ns * FINALIST_RATIO);
                rivals += usize::from(id != self.baseline);
                let samples = Vec::new();
                finalists.push(Finalist { id, ready, samples });
            }
        }
        finalists.sort_by_key(|it| (it.id != self.baseline, it.id.clone()));
        Ok(finalists)
    }

    /// Samples the finalists in turns, so that drift hits all alike. `false` if one dropped out.
    fn retime<C: Candidates<Id>>(
        &mut self,
        candidates: &mut C,
        finalists: &mut [Finalist<Id, C::Ready>],
    ) -> Result<bool, C::Error> {
        for round in 0..self.samples * ROUNDS_PER_SAMPLE {
            self.announce(candidates, None)?;
            for turn in 0..finalists.len() {
                let finalist = &mut finalists[(round + turn) % finalists.len()];
                let sample = self.sampler.take(candidates, &mut finalist.ready, 1);
                match self.survive(candidates, &finalist.id, sample)? {
                    Some(sample) => finalist.samples.extend(sample),
                    None => return Ok(false),
                }
            }
        }
        Ok(true)
    }

    fn best_ns(&self) -> Option<f64> {
        let times = self.outcomes.values().filter_map(Outcome::median_ns);
        times.reduce(f64::min)
    }

    fn announce<C: Candidates<Id>>(
        &self,
        candidates: &mut C,
        next: Option<&Id>,
    ) -> Result<(), C::Error> {
        candidates.progress(&Progress {
            next,
            tried: self.outcomes.len(),
            best_ns: self.best_ns(),
        })
    }

    /// `None` if `attempt` ruled the candidate out.
    fn survive<C: Candidates<Id>, T>(
        &mut self,
        candidates: &mut C,
        id: &Id,
        attempt: Result<T, Failure<C::Error>>,
    ) -> Result<Option<T>, C::Error> {
        match attempt {
            Ok(value) => Ok(Some(value)),
            Err(Failure::Stop(error)) => Err(error),
            Err(Failure::Rejected(reason)) => {
                self.record(candidates, id, Outcome::Rejected(reason))?;
                Ok(None)
            }
        }
    }

    fn record<C: Candidates<Id>>(
        &mut self,
        candidates: &mut C,
        id: &Id,
        outcome: Outcome,
    ) -> Result<(), C::Error> {
        self.outcomes.insert(id.clone(), outcome);
        candidates.record(id, &self.outcomes[id])
    }
}
