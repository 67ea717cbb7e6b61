//! The search of one kernel: trying candidates, then retiming the finalists.

use crate::Budget;
use crate::arena::Arena;
use crate::error::{Error, ErrorKind, Result};
use crate::finals::{leaders, median};
use crate::ledger::{Ledger, Outcome};
use crate::report::{KernelReport, Progress, Rejected, Timed, label};
use crate::search::Search;
use crate::space::Values;
use crate::trial::{UNTIMED, WRONG_RESULT};
use halmark_graph::GraphProgram;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::time::Instant;

/// The most finalists beside the defaults. All are on the device at once.
const MAX_FINALISTS: usize = 4;
const INVITED_NEWCOMERS: usize = 2;
const FINALIST_RATIO: f64 = 1.25;
const ROUNDS_PER_SAMPLE: usize = 3;

pub(crate) type Observer<'a> = dyn FnMut(&Progress<'_>) -> ControlFlow<()> + 'a;

pub(crate) struct Contest<'a, 'o> {
    arena: &'a Arena<'a>,
    ledger: Ledger<'a>,
    observer: &'a mut Observer<'o>,
    outcomes: BTreeMap<usize, Outcome>,
    /// The candidates whose time came from the cache.
    cached: BTreeSet<usize>,
    ties: Vec<usize>,
    planned: usize,
}

struct Finalist {
    index: usize,
    program: GraphProgram,
    samples: Vec<f64>,
}

impl<'a, 'o> Contest<'a, 'o> {
    pub(crate) fn run(
        arena: &'a Arena<'a>,
        ledger: Ledger<'a>,
        observer: &'a mut Observer<'o>,
    ) -> Result<KernelReport> {
        let count = arena.space.candidates.len();
        let mut contest = Self {
            arena,
            ledger,
            observer,
            outcomes: BTreeMap::new(),
            cached: BTreeSet::new(),
            ties: Vec::new(),
            planned: arena.options.budget.candidates(count),
        };
        contest.resume()?;
        contest.explore()?;
        let winner = match contest.standing_winner()? {
            Some(winner) => winner,
            None => contest.decide()?,
        };
        contest.report(winner)
    }

    fn values(&self, index: usize) -> &'a Values {
        &self.arena.space.candidates[index]
    }

    /// The candidates that have a time: by median, then more samples, then the lower index.
    fn ranking(&self) -> Vec<(usize, f64, u32)> {
        let timed = self.outcomes.iter().filter_map(|(&index, it)| match *it {
            Outcome::Timed { median_ns, samples } => Some((index, median_ns, samples)),
            Outcome::Rejected(_) => None,
        });
        let mut ranking: Vec<_> = timed.collect();
        ranking.sort_by(|left, right| left.1.total_cmp(&right.1).then(right.2.cmp(&left.2)));
        ranking
    }

    fn best_ns(&self) -> Option<f64> {
        let times = self.outcomes.values().filter_map(Outcome::median_ns);
        times.reduce(f64::min)
    }

    fn announce(&mut self, next: Option<usize>) -> Result<()> {
        let progress = Progress {
            kernel: self.arena.kernel,
            values: next.map(|index| self.values(index).as_slice()),
            tried: self.outcomes.len(),
            planned: self.planned.max(self.outcomes.len()),
            best_ns: self.best_ns(),
        };
        match (self.observer)(&progress) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Error::new(ErrorKind::Cancelled, "interrupted")),
        }
    }

    fn record(&mut self, index: usize, outcome: Outcome) -> Result<()> {
        if self.ledger.outcome(self.values(index)).as_ref() != Some(&outcome) {
            self.ledger.save(self.values(index), &outcome)?;
        }
        self.outcomes.insert(index, outcome);
        Ok(())
    }

    fn record_time(&mut self, index: usize, samples: &[f64]) -> Result<()> {
        let (median_ns, samples) = (median(samples).round().max(1.0), samples.len() as u32);
        self.record(index, Outcome::Timed { median_ns, samples })
    }

    /// `None` if `attempt` ruled the candidate out. One that cost the device is ruled out too, so
    /// that the next run gets past it.
    fn survive<T>(&mut self, index: usize, attempt: Result<T>) -> Result<Option<T>> {
        let error = match attempt {
            Ok(value) => return Ok(Some(value)),
            Err(error) => error,
        };
        let is_fatal = error.kind() == ErrorKind::DeviceLost;
        if is_fatal || error.is_rejection() {
            self.record(index, Outcome::Rejected(error.to_string()))?;
        }
        if is_fatal {
            let message = format_args!(
                "kernel `{}` with {}: {error}\nthis candidate is now rejected and the finished \
                 measurements are saved; tune again to go on. To give it a longer --gpu_timeout, \
                 first run `halmark cache clear`, or name another --tuning_cache",
                self.arena.kernel,
                label(self.values(index)),
            );
            return Err(Error::new(ErrorKind::DeviceLost, message));
        }
        error.is_rejection().then_some(None).ok_or(error)
    }

    fn attempt(&mut self, index: usize) -> Result<()> {
        self.announce(Some(index))?;
        let samples = self.arena.measure(index, self.best_ns());
        match self.survive(index, samples)? {
            Some(samples) => self.record_time(index, &samples),
            None => Ok(()),
        }
    }

    /// Takes over what the cache knows. A rejection that may follow from the inputs, the tolerance
    /// or the clock, none of which are in the key, is checked again.
    fn resume(&mut self) -> Result<()> {
        let mut doubtful = Vec::new();
        for index in 0..self.arena.space.candidates.len() {
            match self.ledger.outcome(self.values(index)) {
                None => {}
                Some(Outcome::Rejected(reason))
                    if reason.starts_with(WRONG_RESULT) || reason.starts_with(UNTIMED) =>
                {
                    doubtful.push(index);
                }
                Some(outcome) => {
                    self.cached.insert(index);
                    self.outcomes.insert(index, outcome);
                }
            }
        }
        doubtful.into_iter().try_for_each(|it| self.attempt(it))
    }

    fn explore(&mut self) -> Result<()> {
        let Arena { space, options, .. } = self.arena;
        let start = Instant::now();
        // The defaults ran before the search, so whatever cost them the device was not their fault.
        if (self.outcomes.get(&space.default)).is_none_or(|it| it.median_ns().is_none()) {
            self.cached.remove(&space.default);
            self.attempt(space.default)?;
        }
        let is_timed = matches!(options.budget, Budget::Time(_));
        if self.planned == space.candidates.len() && !is_timed {
            for index in 0..self.planned {
                if !self.outcomes.contains_key(&index) {
                    self.attempt(index)?;
                }
            }
            return Ok(());
        }
        let mut search = Search::new(space.points.clone(), options.seed);
        for (&index, outcome) in self.outcomes.range(..space.points.len()) {
            search.observe(index, outcome.median_ns());
        }
        let has_time = || match options.budget {
            Budget::Time(limit) => start.elapsed() < limit,
            _ => true,
        };
        while self.outcomes.len() < self.planned
            && has_time()
            && let Some(index) = search.propose()
        {
            self.attempt(index)?;
            search.observe(index, self.outcomes[&index].median_ns());
        }
        Ok(())
    }

    /// The stored selection, if it was made among these candidates and is still right.
    fn standing_winner(&mut self) -> Result<Option<usize>> {
        let ranking = self.ranking();
        let mut timed = ranking.iter().map(|it| it.0);
        let selected = timed.find(|&index| self.ledger.is_selected(self.values(index)));
        let Some(index) = selected else {
            return Ok(None);
        };
        if ranking.iter().any(|it| !self.cached.contains(&it.0)) {
            return Ok(None);
        }
        let program = self.arena.admit(index);
        Ok(self.survive(index, program)?.map(|_| index))
    }

    /// The defaults and the fastest few, checked again, in the order in which ties are broken.
    fn finalists(&mut self) -> Result<Vec<Finalist>> {
        let default = self.arena.space.default;
        let (mut finalists, mut limit_ns, mut rivals) = (Vec::new(), f64::INFINITY, 0);
        let ranking = self.ranking();
        // Times from an earlier run say little about new ones, as the machine's speed may have
        // changed. So the best newcomers are retimed beside them however they rank.
        let newcomers = ranking
            .iter()
            .map(|it| it.0)
            .filter(|it| !self.cached.contains(it));
        let count = if self.cached.is_empty() {
            0
        } else {
            INVITED_NEWCOMERS
        };
        let invited: Vec<usize> = newcomers.take(count).collect();
        for (index, median_ns, _) in ranking {
            let is_outranked = rivals >= MAX_FINALISTS || median_ns > limit_ns;
            if is_outranked && index != default && !invited.contains(&index) {
                continue;
            }
            self.announce(None)?;
            let program = self.arena.admit(index);
            if let Some(program) = self.survive(index, program)? {
                limit_ns = limit_ns.min(median_ns * FINALIST_RATIO);
                rivals += usize::from(index != default);
                finalists.push(Finalist {
                    index,
                    program,
                    samples: Vec::new(),
                });
            }
        }
        finalists.sort_by_key(|it| (it.index != default, it.index));
        Ok(finalists)
    }

    /// Samples the finalists in turns, so that drift hits all alike. `false` if one dropped out.
    fn retime(&mut self, finalists: &mut [Finalist]) -> Result<bool> {
        let options = self.arena.options;
        for round in 0..options.samples as usize * ROUNDS_PER_SAMPLE {
            self.announce(None)?;
            for turn in 0..finalists.len() {
                let finalist = &mut finalists[(round + turn) % finalists.len()];
                let sample = self
                    .arena
                    .sample(&mut finalist.program, options.warmup_runs, 1);
                match self.survive(finalist.index, sample)? {
                    Some(sample) => finalist.samples.extend(sample),
                    None => return Ok(false),
                }
            }
        }
        Ok(true)
    }

    fn decide(&mut self) -> Result<usize> {
        loop {
            let mut finalists = self.finalists()?;
            let leaders = match &finalists[..] {
                [] => return Err(self.all_rejected()),
                [only] => vec![only.index],
                _ => {
                    if !self.retime(&mut finalists)? {
                        continue;
                    }
                    for finalist in &finalists {
                        self.record_time(finalist.index, &finalist.samples)?;
                    }
                    let samples: Vec<_> = finalists.iter().map(|it| &it.samples[..]).collect();
                    let leaders = leaders(&samples).into_iter();
                    leaders.map(|it| finalists[it].index).collect()
                }
            };
            let winner = leaders[0];
            if leaders.len() > 1 {
                self.ties = leaders;
            }
            self.ledger.select(self.values(winner))?;
            return Ok(winner);
        }
    }

    fn rejected(&self) -> impl Iterator<Item = Rejected> {
        self.outcomes.iter().filter_map(|(&index, it)| match it {
            Outcome::Rejected(reason) => Some(Rejected {
                values: self.values(index).clone(),
                reason: reason.clone(),
            }),
            Outcome::Timed { .. } => None,
        })
    }

    fn all_rejected(&self) -> Error {
        const SHOWN: usize = 5;
        let line = |it: Rejected| format!("\n  {}: {}", label(&it.values), it.reason);
        let reasons: String = self.rejected().take(SHOWN).map(line).collect();
        let (kernel, count) = (self.arena.kernel, self.outcomes.len());
        let message = format_args!(
            "kernel `{kernel}`: every candidate that was tried is rejected ({count}){reasons}"
        );
        Error::new(ErrorKind::WrongResult, message)
    }

    fn report(&self, winner: usize) -> Result<KernelReport> {
        let ranking = self.ranking();
        let timed = |&(index, median_ns, samples): &(usize, f64, u32)| Timed {
            values: self.values(index).clone(),
            median_ns,
            samples,
            is_default: index == self.arena.space.default,
            is_cached: self.cached.contains(&index),
            is_tied: self.ties.contains(&index),
        };
        let selected = ranking.iter().find(|it| it.0 == winner).map(timed);
        let others = ranking.iter().filter(|it| it.0 != winner).map(timed);
        Ok(KernelReport {
            name: self.arena.kernel.into(),
            selected: selected.ok_or_else(|| self.all_rejected())?,
            others: others.collect(),
            rejected: self.rejected().collect(),
            space: self.arena.space.candidates.len(),
        })
    }
}
