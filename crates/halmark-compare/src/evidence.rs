//! Turns rounds of paired times into verdicts, and decides when there are enough.
//!
//! The pairs of a round share one memory layout, so a round counts as one observation. The
//! verdict is looked at after ever more rounds. Half of the risk is shared among those looks, and
//! the other half is kept for the end of the budget, so the intervals hold wherever the run stops.

use crate::matching::match_names;
use crate::{Comparison, RISK, Row, Unmatched, Verdict};
use halmark_stats::{Estimate, trimmed_mean};
use std::collections::BTreeMap;

const FIRST_LOOK: usize = 8;
/// A change is settled once kernels explain this share of it.
const LEAST_EXPLAINED: f64 = 0.5;

/// The nanoseconds of each kernel in an iteration.
pub(crate) type KernelTimes = BTreeMap<String, f64>;

/// The pairs from one load of both programs, each with the baseline first.
#[derive(Default)]
pub(crate) struct Round {
    pub(crate) timed: Vec<[f64; 2]>,
    pub(crate) profiled: Vec<[KernelTimes; 2]>,
}

pub(crate) struct Evidence {
    names: [String; 2],
    threshold: f64,
    rounds: Vec<Round>,
    looks: u32,
    next_look: usize,
}

impl Evidence {
    pub(crate) fn new(names: [String; 2], threshold: f64) -> Self {
        Self {
            names,
            threshold,
            rounds: Vec::new(),
            looks: 0,
            next_look: FIRST_LOOK,
        }
    }

    pub(crate) fn rounds(&self) -> usize {
        self.rounds.len()
    }

    /// Adds a round, and returns the comparison if that settles it.
    pub(crate) fn add(&mut self, round: Round) -> Option<Comparison> {
        self.rounds.push(round);
        if self.rounds.len() < self.next_look {
            return None;
        }
        self.next_look += self.next_look / 2;
        self.looks += 1;
        // These shares add up to 1 over all looks.
        let share = 1.0 / f64::from(self.looks * (self.looks + 1));
        self.compare(RISK / 2.0 * share).filter(is_settled)
    }

    /// The comparison when time is up. `None` if nothing took any time.
    pub(crate) fn conclude(&self) -> Option<Comparison> {
        self.compare(RISK / 2.0)
    }

    fn compare(&self, risk: f64) -> Option<Comparison> {
        let mut comparison = Comparison::new(self.threshold);
        comparison.rounds = self.rounds.len();
        let names = self.names.each_ref().map(String::as_str);
        let total = self.row(names, false, risk, |round| round.timed.clone())?;
        comparison.rows.push(total);

        let kernels = [0, 1].map(|side| self.kernels(side));
        let names = kernels
            .each_ref()
            .map(|it| Vec::from_iter(it.iter().map(|it| &*it.name)));
        let matching = match_names([&names[0], &names[1]]);
        let risk = risk / matching.pairs.len() as f64;
        for [old, new] in matching.pairs {
            let names = [names[0][old], names[1][new]];
            let times =
                |[old, new]: &[KernelTimes; 2]| Some([*old.get(names[0])?, *new.get(names[1])?]);
            let pairs = |round: &Round| round.profiled.iter().filter_map(times).collect();
            comparison.rows.extend(self.row(names, true, risk, pairs));
        }
        comparison.removed =
            Vec::from_iter(matching.removed.iter().map(|&it| kernels[0][it].clone()));
        comparison.added = Vec::from_iter(matching.added.iter().map(|&it| kernels[1][it].clone()));
        comparison.sort_kernels();
        Some(comparison)
    }

    fn kernels(&self, side: usize) -> Vec<Unmatched> {
        let mut times: BTreeMap<&str, Vec<f64>> = BTreeMap::new();
        for round in &self.rounds {
            let mut samples: BTreeMap<&str, Vec<f64>> = BTreeMap::new();
            for (name, &time) in round.profiled.iter().flat_map(|pair| &pair[side]) {
                samples.entry(name).or_default().push(time);
            }
            for (name, samples) in samples {
                times
                    .entry(name)
                    .or_default()
                    .extend(undisturbed(samples.into_iter()));
            }
        }
        let typical = |(name, times): (&str, Vec<f64>)| {
            Some(Unmatched {
                name: name.into(),
                time_ns: trimmed_mean(&times)?,
            })
        };
        times.into_iter().filter_map(typical).collect()
    }

    fn row(
        &self,
        names: [&str; 2],
        is_kernel: bool,
        risk: f64,
        pairs_of: impl Fn(&Round) -> Vec<[f64; 2]>,
    ) -> Option<Row> {
        let (mut baseline, mut log_ratios) = (Vec::new(), Vec::new());
        for round in &self.rounds {
            let mut pairs = pairs_of(round);
            pairs.retain(|pair| pair.iter().all(|&time| time > 0.0));
            let [old, new] = [0, 1].map(|side| undisturbed(pairs.iter().map(|pair| pair[side])));
            baseline.extend(old);
            log_ratios.extend(old.zip(new).map(|(old, new)| (new / old).ln()));
        }
        let ratio = trimmed_mean(&log_ratios)?.exp();
        let row = Row::new(names, is_kernel, trimmed_mean(&baseline)?, ratio);
        let estimate = Estimate::of_trimmed_mean(&log_ratios).ok();
        Some(row.judged(estimate, risk, self.threshold))
    }
}

/// The mean of the fastest third. Other work on the machine only ever adds time, and on a busy one
/// it meets so many samples that even their median is disturbed.
fn undisturbed(times: impl Iterator<Item = f64>) -> Option<f64> {
    let mut times = Vec::from_iter(times);
    times.sort_unstable_by(f64::total_cmp);
    times.truncate(times.len().div_ceil(3));
    (!times.is_empty()).then(|| times.iter().sum::<f64>() / times.len() as f64)
}

fn is_settled(comparison: &Comparison) -> bool {
    let total = &comparison.rows[0];
    match total.verdict {
        Verdict::Unclear => false,
        Verdict::Same => true,
        Verdict::Faster | Verdict::Slower => {
            let explained: f64 = comparison.causes().iter().map(|it| it.1).sum();
            comparison.rows.len() == 1 || explained / total.change_ns() >= LEAST_EXPLAINED
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use halmark_stats::Random;

    /// Four equal kernels on a machine with slow episodes, spikes, and luck in each load.
    fn simulate(seed: u64, growth: f64, threshold: f64) -> Comparison {
        let mut random = Random::new(seed);
        let mut uniform = move || (random.bits() >> 11) as f64 / (1_u64 << 53) as f64;
        let mut evidence = Evidence::new(["f".into(), "f".into()], threshold);
        let mut slowdown = 1.0;
        for _ in 0..45 {
            let luck = [(); 2].map(|()| 1.0 + 0.08 * uniform());
            let mut round = Round::default();
            for _ in 0..6 {
                let pair = [0, 1].map(|side| {
                    if uniform() < 0.1 {
                        slowdown = 1.0 + 0.5 * uniform();
                    }
                    KernelTimes::from_iter((0..4).map(|kernel| {
                        let work = if (side, kernel) == (1, 2) {
                            growth
                        } else {
                            1.0
                        };
                        let noise = if uniform() < 0.01 {
                            5.0
                        } else {
                            1.0 + 0.1 * uniform()
                        };
                        (format!("k{kernel}"), work * noise * slowdown * luck[side])
                    }))
                });
                round
                    .timed
                    .push(pair.each_ref().map(|it| it.values().sum()));
                round.profiled.push(pair);
            }
            if let Some(settled) = evidence.add(round) {
                return settled;
            }
        }
        evidence.conclude().unwrap()
    }

    fn is_alarm(row: &Row) -> bool {
        matches!(row.verdict, Verdict::Faster | Verdict::Slower)
    }

    #[test]
    fn stopping_early_keeps_false_alarms_within_the_risk_even_with_no_threshold() {
        let runs = Vec::from_iter((0..200).map(|seed| simulate(seed, 1.0, 0.0)));
        let totals = runs.iter().filter(|it| is_alarm(&it.rows[0])).count();
        let kernels = runs
            .iter()
            .filter(|it| it.rows[1..].iter().any(is_alarm))
            .count();
        assert!(totals <= 10 && kernels <= 10, "{totals} and {kernels}");
    }

    #[test]
    fn a_tenth_more_work_is_caught_early_and_its_kernel_named() {
        let runs = Vec::from_iter((0..20).map(|seed| simulate(seed, 1.4, 0.02)));
        for run in &runs {
            assert!(run.is_regression());
            assert_eq!(run.causes()[0].0, "k2");
        }
        assert!(runs.iter().filter(|run| run.rounds < 45).count() >= 18);
    }

    #[test]
    fn equal_programs_are_the_same_within_a_wide_threshold() {
        assert_eq!(simulate(1, 1.0, 0.1).rows[0].verdict, Verdict::Same);
    }
}
