//! The kernels of one set of flags, and which of them gets the next candidate.
//!
//! After `n` tries, a kernel is hoped to lose another `1 / (n + 1)` of its time above the roof. The
//! next candidate goes where it turns the most hope into knowledge.

use crate::build::{Build, Dump, Dumped};
use crate::kernel::{Edit, Machine};
use crate::store::Tried;
use crate::trial::{Entry, Report};
use halmark_search::Shard;
use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

/// The most candidates of one kernel in a round. Later ones should build on their times.
const MOST_IN_ROUND: usize = 3;
/// A candidate must be this much faster to count as such, or luck would pick the winners.
const MARGIN: f64 = 1.01;

/// What was tried on each kernel, by its key.
pub(crate) type History = BTreeMap<String, Vec<Tried<Edit>>>;

/// What a kernel of an unedited build costs in one call.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct KernelCost {
    /// The time of its launches.
    pub time_ns: f64,
    /// Their time at the device's peaks, or 0 if that is unknown.
    pub roof_ns: f64,
}

impl KernelCost {
    /// A cost of these two times.
    pub fn new(time_ns: f64, roof_ns: f64) -> Self {
        Self { time_ns, roof_ns }
    }
}

pub(crate) struct Track {
    /// The flags, without edits.
    pub(crate) base: Build,
    pub(crate) module: PathBuf,
    pub(crate) dump: Dump,
    machine: Machine,
    /// The kernels that can be edited, by their keys.
    kernels: BTreeMap<String, Kind>,
    /// The time of the kernels that cannot be edited.
    rest_ns: f64,
    /// Set once the model has proved to magnify rounding errors, as a quantized one does.
    pub(crate) needs_exact: bool,
    /// The edits that were last built into a whole model.
    pub(crate) verified: BTreeMap<String, Edit>,
    /// Where each edit of a dumped kernel was compiled.
    built: HashMap<Candidate, (PathBuf, usize)>,
}

/// Kernels that differ only in their constants. Candidates are tried on the first.
#[derive(Default)]
struct Kind {
    /// Indices in the dump.
    members: Vec<usize>,
    /// The cost of all members together, with the best edit so far.
    cost: KernelCost,
    /// The first member's share of that.
    first_share: f64,
    is_exhausted: bool,
    /// Whether another shard tries its candidates.
    is_foreign: bool,
}

/// An edit of the dumped kernel of this index.
pub(crate) type Candidate = (usize, Edit);

/// The entries of a trial, and the edit of each. Those of one kind start with its best.
pub(crate) type Field = (Vec<Entry>, Vec<(usize, Option<Edit>)>);

impl Track {
    pub(crate) fn new(
        base: Build,
        module: PathBuf,
        dump: Dump,
        machine: Machine,
        costs: &BTreeMap<String, KernelCost>,
    ) -> Self {
        let mut kernels = BTreeMap::<_, Kind>::new();
        for (index, dumped) in dump.kernels.iter().enumerate() {
            if let (Some(cost), Some(_)) = (costs.get(dumped.kernel.function()), &dumped.benchmark)
            {
                let kind = kernels.entry(dumped.key.clone()).or_default();
                let first_ns = if kind.members.is_empty() {
                    cost.time_ns
                } else {
                    kind.first_share * kind.cost.time_ns
                };
                kind.members.push(index);
                kind.cost.time_ns += cost.time_ns;
                kind.cost.roof_ns += cost.roof_ns;
                kind.first_share = first_ns / kind.cost.time_ns;
            }
        }
        let edited_ns: f64 = kernels.values().map(|it| it.cost.time_ns).sum();
        let rest_ns = costs.values().map(|it| it.time_ns).sum::<f64>() - edited_ns;
        let (verified, built) = Default::default();
        Self {
            base,
            module,
            dump,
            machine,
            kernels,
            rest_ns,
            needs_exact: false,
            verified,
            built,
        }
    }

    pub(crate) fn within(mut self, shard: Option<Shard>) -> Self {
        for (place, kind) in self.kernels.values_mut().enumerate() {
            kind.is_foreign = shard.is_some_and(|it| !it.has(place));
        }
        self
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &String> {
        self.kernels.keys()
    }

    /// The time of a call with the best edits so far.
    pub(crate) fn predicted_ns(&self) -> f64 {
        self.rest_ns + self.kernels.values().map(|it| it.cost.time_ns).sum::<f64>()
    }

    /// The time that further tries are hoped to reach.
    pub(crate) fn hoped_ns(&self, history: &History) -> f64 {
        let hope = |(key, kind)| self.gap_ns(kind) / (self.tries(key, history) + 1) as f64;
        self.predicted_ns() - self.kernels.iter().map(hope).sum::<f64>()
    }

    /// What a shard may still gain: by its own tries, or by building what the others have found.
    pub(crate) fn own_hope_ns(&self, history: &History) -> f64 {
        let hope = |(key, kind): (&String, &Kind)| match self.unbuilt_winner(
            key,
            kind.members[0],
            history,
        ) {
            Some(_) => kind.cost.time_ns,
            None if kind.is_foreign => 0.0,
            None => self.gap_ns(kind) / (self.tries(key, history) + 1) as f64,
        };
        self.kernels.iter().map(hope).sum()
    }

    /// Whether every kernel that matters has had a try.
    pub(crate) fn is_surveyed(&self, history: &History) -> bool {
        let untried = self
            .kernels
            .iter()
            .filter(|(key, kind)| !kind.is_foreign && self.tries(key, history) == 0);
        untried.map(|(_, kind)| self.gap_ns(kind)).sum::<f64>() < 0.05 * self.predicted_ns()
    }

    fn gap_ns(&self, kind: &Kind) -> f64 {
        let KernelCost { time_ns, roof_ns } = kind.cost;
        if kind.is_exhausted {
            0.0
        } else {
            (time_ns - roof_ns).max(0.02 * time_ns)
        }
    }

    /// How many edits of a kernel have been tried. It is 0 while a winner from an earlier search
    /// has yet to be timed here.
    fn tries(&self, key: &String, history: &History) -> usize {
        match self.unbuilt_winner(key, self.kernels[key].members[0], history) {
            Some(_) => 0,
            None => history.get(key).map_or(0, Vec::len),
        }
    }

    /// The best edit and its share of the untuned time, if any is faster than that.
    fn best<'a>(&self, key: &str, history: &'a History) -> Option<(&'a Edit, f64)> {
        let allowed = history
            .get(key)?
            .iter()
            .filter(|it| it.is_exact || !self.needs_exact);
        let timed = allowed.filter_map(|it| Some((&it.candidate, *it.share.as_ref().ok()?)));
        timed
            .filter(|it| it.1 < 1.0)
            .min_by(|a, b| a.1.total_cmp(&b.1))
    }

    fn unbuilt_winner(&self, key: &str, member: usize, history: &History) -> Option<Candidate> {
        let winner = (member, self.best(key, history)?.0.clone());
        (!self.built.contains_key(&winner)).then_some(winner)
    }

    /// The flags with the best edits that were checked on this model.
    pub(crate) fn build(&self, history: &History) -> Build {
        let checked = self
            .kernels
            .iter()
            .filter(|(key, _)| self.tries(key, history) > 0);
        let edits =
            checked.filter_map(|(key, _)| Some((key.clone(), self.best(key, history)?.0.clone())));
        Build {
            edits: edits.collect(),
            ..self.base.clone()
        }
    }

    /// The known winners that are yet to be compiled here, and at most `count` new candidates.
    pub(crate) fn propose(&mut self, count: usize, history: &History) -> [Vec<Candidate>; 2] {
        let (mut winners, mut ranked, mut exhausted) = (Vec::new(), Vec::new(), Vec::new());
        for (key, kind) in &self.kernels {
            let first = kind.members[0];
            // The other members need only one fast edit each, so that they do not slow every pass
            // over the model.
            let is_slow =
                |it: &&usize| **it == first || self.built.keys().all(|built| built.0 != **it);
            let members = kind.members.iter().filter(is_slow);
            winners.extend(members.filter_map(|&it| self.unbuilt_winner(key, it, history)));
            if kind.is_foreign || self.unbuilt_winner(key, first, history).is_some() {
                continue;
            }
            let tried = history.get(key).into_iter().flatten();
            let share = |it: &Tried<Edit>| {
                it.share
                    .clone()
                    .ok()
                    .filter(|_| it.is_exact || !self.needs_exact)
            };
            let tried = Vec::from_iter(tried.map(|it| (it.candidate.clone(), share(it))));
            let Dumped {
                kernel, benchmark, ..
            } = &self.dump.kernels[first];
            let edits = kernel.candidates(&self.machine, &tried).into_iter();
            let edits =
                edits.filter(|it| benchmark.as_ref().and_then(|text| it.apply(text)).is_some());
            let edits = Vec::from_iter(edits.take(MOST_IN_ROUND));
            exhausted.extend(edits.is_empty().then(|| key.clone()));
            for (tries, edit) in (tried.len()..).zip(edits) {
                let worth = self.gap_ns(kind) / ((tries + 1) * (tries + 2)) as f64;
                ranked.push((worth, (first, edit)));
            }
        }
        for (key, kind) in &mut self.kernels {
            kind.is_exhausted = exhausted.contains(key);
        }
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        [
            winners,
            Vec::from_iter(ranked.into_iter().take(count).map(|it| it.1)),
        ]
    }

    /// The text that compiles to `candidate`.
    pub(crate) fn text(&self, (index, edit): &Candidate) -> Option<String> {
        edit.apply(self.dump.kernels[*index].benchmark.as_ref()?)
    }

    pub(crate) fn describe(&self, (index, edit): &Candidate) -> String {
        format!("{}: {edit}", self.dump.kernels[*index].kernel.function())
    }

    pub(crate) fn add_built(&mut self, candidate: Candidate, place: (PathBuf, usize)) {
        self.built.insert(candidate, place);
    }

    /// Each kernel's best so far, and beside it those of `newcomers` that were built.
    pub(crate) fn field(&self, newcomers: &[Candidate], history: &History) -> Field {
        let mut edits = Vec::new();
        for (key, kind) in &self.kernels {
            let best = self.best(key, history).map(|it| it.0);
            for &member in &kind.members {
                let built = self
                    .built
                    .keys()
                    .filter(|it| it.0 == member)
                    .map(|it| &it.1);
                let edit = match member == kind.members[0] {
                    true => best.filter(|best| built.into_iter().any(|it| it == *best)),
                    false => built.into_iter().next(),
                };
                edits.push((member, edit.cloned()));
            }
        }
        let newcomers = newcomers.iter().filter(|it| self.built.contains_key(it));
        edits.extend(newcomers.map(|(member, edit)| (*member, Some(edit.clone()))));
        let entry = |(member, edit): &(usize, Option<Edit>)| {
            let kernel = &self.dump.kernels[*member].kernel;
            Entry {
                function: kernel.function().into(),
                element: kernel.element().into(),
                candidate: edit.clone().map(|it| self.built[&(*member, it)].clone()),
            }
        };
        (edits.iter().map(entry).collect(), edits)
    }

    /// Takes in a trial of `field`, and returns the candidates that it rejected.
    pub(crate) fn observe(
        &mut self,
        field: &Field,
        report: &Report,
        history: &mut History,
    ) -> Vec<(Candidate, String)> {
        let mut rejected = Vec::new();
        // The time that each kernel would have had untuned, at this trial's speed of the machine.
        let mut untuned_ns = HashMap::new();
        for ((member, edit), verdict) in field.1.iter().zip(&report.verdicts) {
            let key = &self.dump.kernels[*member].key;
            let tried = history.entry(key.clone()).or_default();
            let known = tried.iter().find(|it| Some(&it.candidate) == edit.as_ref());
            let share = if edit.is_none() {
                Some(Ok(1.0))
            } else {
                known.map(|it| it.share.clone())
            };
            match (verdict, share, edit) {
                (Err(reason), _, Some(edit)) => {
                    rejected.push(((*member, edit.clone()), reason.clone()))
                }
                (Ok(timing), Some(Ok(share)), _) => {
                    _ = untuned_ns.insert(*member, timing.ns / share)
                }
                (Ok(timing), None, Some(edit)) => {
                    // A candidate whose rival got no time is not recorded, so it is proposed again.
                    tried.extend(untuned_ns.get(member).map(|it| Tried {
                        candidate: edit.clone(),
                        // JSON has no infinity.
                        share: Ok((MARGIN * timing.ns / it).min(f64::MAX)),
                        is_exact: timing.error == 0.0,
                        is_disturbed: report.is_disturbed,
                    }));
                }
                _ => {}
            }
        }
        let shares = Vec::from_iter(
            self.keys()
                .map(|key| self.best(key, history).map_or(1.0, |it| it.1)),
        );
        for (kind, share) in self.kernels.values_mut().zip(shares) {
            if let Some(untuned_ns) = untuned_ns.get(&kind.members[0]) {
                kind.cost.time_ns = untuned_ns * share / kind.first_share;
            }
        }
        self.rest_ns = report.rest_ns;
        rejected
    }

    pub(crate) fn reject(&mut self, candidate: Candidate, reason: String, history: &mut History) {
        self.built.remove(&candidate);
        let tried = history
            .entry(self.dump.kernels[candidate.0].key.clone())
            .or_default();
        tried.retain(|it| it.candidate != candidate.1);
        tried.push(Tried {
            candidate: candidate.1,
            share: Err(reason),
            is_exact: false,
            is_disturbed: false,
        });
    }
}
