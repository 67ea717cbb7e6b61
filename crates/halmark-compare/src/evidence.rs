//! Turns rounds of paired times into verdicts, and decides when there are enough.
//!
//! The pairs of a round share one memory layout, so a round counts as one observation. The
//! verdict is looked at after ever more rounds. Half of the risk is shared among those looks, and
//! the other half is kept for the end of the budget, so the intervals hold wherever the run stops.
//!
//! Times are means, since a user pays for every stall. What other work took is told apart by the
//! scheduler's counters, and never by a time's size.

use crate::matching::match_names;
use crate::{Comparison, RISK, Row, Unmatched, Verdict};
use halmark_machine::Interference;
use halmark_stats::{Estimate, Summary};
use std::collections::{BTreeMap, BTreeSet};

const FIRST_LOOK: usize = 8;
/// A change is settled once kernels explain this share of it.
const LEAST_EXPLAINED: f64 = 0.5;

/// On a busy machine, rounds count that lost at most this share more than the typical one.
const AS_DISTURBED: f64 = 0.1;

/// The nanoseconds of each kernel in an iteration. One that ran but got no time has NaN.
pub(crate) type KernelTimes = BTreeMap<String, f64>;

/// The pairs from one load of both programs, each with the baseline first.
#[derive(Default)]
pub(crate) struct Round {
    /// The times less what other work took from each.
    pub(crate) timed: Vec<[f64; 2]>,
    /// The same times as the clock gave them.
    pub(crate) raw: Vec<[f64; 2]>,
    pub(crate) profiled: Vec<[KernelTimes; 2]>,
    pub(crate) interference: Interference,
}

pub(crate) struct Evidence {
    names: [String; 2],
    threshold: f64,
    /// The most threads that either program may spread its work over.
    pub(crate) threads: usize,
    rounds: Vec<Round>,
    looks: u32,
    next_look: usize,
}

impl Evidence {
    pub(crate) fn new(names: [String; 2], threshold: f64) -> Self {
        Self {
            names,
            threshold,
            threads: 1,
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
        // Each look at the results spends a share of the risk. The shares add up to 1.
        let share = 1.0 / f64::from(self.looks * (self.looks + 1));
        self.compare(RISK / 2.0 * share).filter(is_settled)
    }

    /// The comparison when time is up. `None` if nothing took any time.
    pub(crate) fn conclude(&self) -> Option<Comparison> {
        self.compare(RISK / 2.0)
    }

    /// The clean rounds if there are enough, and otherwise the least disturbed.
    fn usable(&self) -> Vec<&Round> {
        let clean = Vec::from_iter(
            self.rounds
                .iter()
                .filter(|it| !it.interference.is_disturbed()),
        );
        if clean.len() >= FIRST_LOOK.min(self.rounds.len().div_ceil(2)) {
            return clean;
        }
        let mut shares = Vec::from_iter(self.rounds.iter().map(|it| it.interference.share()));
        shares.sort_by(f64::total_cmp);
        let most = shares[shares.len() / 2] + AS_DISTURBED;
        Vec::from_iter(
            self.rounds
                .iter()
                .filter(|it| it.interference.share() <= most),
        )
    }

    fn compare(&self, risk: f64) -> Option<Comparison> {
        let rounds = self.usable();
        let mut comparison = Comparison::new(self.threshold);
        comparison.rounds = self.rounds.len();
        let lost = rounds
            .iter()
            .fold(Interference::default(), |sum, it| sum + it.interference);
        let is_disturbed = rounds.iter().any(|it| it.interference.is_disturbed());
        comparison.lost_share = is_disturbed.then(|| lost.share());
        // On a busy machine, widen the interval: nothing tells how well a program would have used
        // the cores that it did not get.
        let doubt = comparison
            .lost_share
            .map_or(1.0, |it| (1.0 - it).recip().min(self.threads as f64));
        let row = |names, is_kernel, risk, pairs: &dyn Fn(&Round) -> Vec<[f64; 2]>| {
            let means = |pairs: Vec<[f64; 2]>| {
                Some([
                    mean(pairs.iter().map(|it| it[0]))?,
                    mean(pairs.iter().map(|it| it[1]))?,
                ])
            };
            let means = Vec::from_iter(rounds.iter().filter_map(|it| means(pairs(it))));
            let [old, new] =
                [0, 1].map(|side| mean(means.iter().map(|it| it[side])).filter(|&it| it > 0.0));
            let (old, new) = old.zip(new)?;
            // The error of a ratio of means, to first order.
            let errors = Vec::from_iter(means.iter().map(|it| it[1] / new - it[0] / old));
            let estimate = Summary::of(&errors)
                .and_then(|it| Estimate::of_mean((new / old).ln(), it.stddev, errors.len()));
            let row = Row::new(names, is_kernel, old, new / old).judged(
                estimate.ok(),
                risk,
                self.threshold,
            );
            let interval = row.interval.map(|[low, high]| [low / doubt, high * doubt]);
            Some(row.within(interval, self.threshold))
        };
        let names = self.names.each_ref().map(String::as_str);
        let mut total = row(names, false, risk, &|round| round.timed.clone())?;
        // The counters can miss some of the loss, or blame it for a GPU's own time. The truth lies
        // between taking off all that they count and taking off nothing.
        if is_disturbed && let Some(raw) = row(names, false, risk, &|round| round.raw.clone()) {
            let both = total.interval.zip(raw.interval);
            total = total.within(
                both.map(|(a, b)| [a[0].min(b[0]), a[1].max(b[1])]),
                self.threshold,
            );
        }
        comparison.rows.push(total);

        let kernels = [0, 1].map(|side| kernels(&rounds, side));
        let names = kernels
            .each_ref()
            .map(|it| Vec::from_iter(it.iter().map(|it| &*it.name)));
        let matching = match_names([&names[0], &names[1]]);
        let risk = risk / matching.pairs.len() as f64;
        for [old, new] in matching.pairs {
            let names = [names[0][old], names[1][new]];
            let times =
                |pair: &[KernelTimes; 2]| [0, 1].map(|side| time_of(&pair[side], names[side]));
            let pairs = |round: &Round| round.profiled.iter().map(times).collect();
            comparison.rows.extend(row(names, true, risk, &pairs));
        }
        comparison.removed =
            Vec::from_iter(matching.removed.iter().map(|&it| kernels[0][it].clone()));
        comparison.added = Vec::from_iter(matching.added.iter().map(|&it| kernels[1][it].clone()));
        comparison.sort_kernels();
        Some(comparison)
    }
}

/// A kernel that only some calls launch costs the others nothing.
fn time_of(times: &KernelTimes, kernel: &str) -> f64 {
    times.get(kernel).copied().unwrap_or(0.0)
}

fn kernels(rounds: &[&Round], side: usize) -> Vec<Unmatched> {
    let samples = || {
        rounds
            .iter()
            .flat_map(|it| &it.profiled)
            .map(|pair| &pair[side])
    };
    let names = BTreeSet::from_iter(samples().flat_map(KernelTimes::keys));
    let kernel = |name: &String| {
        let time_ns = mean(samples().map(|it| time_of(it, name)))?;
        Some(Unmatched {
            name: name.clone(),
            time_ns,
        })
    };
    names.into_iter().filter_map(kernel).collect()
}

/// The mean of the times that are known.
fn mean(times: impl Iterator<Item = f64>) -> Option<f64> {
    let known = times.filter(|it| !it.is_nan());
    let (sum, count) = known.fold((0.0, 0.0), |(sum, count), it| (sum + it, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

fn is_settled(comparison: &Comparison) -> bool {
    let total = &comparison.rows[0];
    match total.verdict {
        Verdict::Unclear => false,
        // A busy machine may yet calm down, and the few rounds that it spared prove little.
        Verdict::Same => comparison.lost_share.is_none(),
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
    use std::time::Duration;

    /// Four equal kernels on a machine with slow episodes that no counter sees, and luck in each load.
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
                        let noise = 1.0 + 0.1 * uniform();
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

    /// Rounds of 30 calls of about 2 ms, of which other work takes about `lost`, and more of long ones.
    fn with_stalls(seed: u64, stall: f64, lost: fn(usize) -> f64, threads: usize) -> Comparison {
        let mut random = Random::new(seed);
        let mut evidence = Evidence::new(["f".into(), "f".into()], 0.02);
        evidence.threads = threads;
        for index in 0..40 {
            let mut round = Round::default();
            let second = Duration::from_secs(1);
            round.interference = Interference::new(second, second.mul_f64(lost(index)));
            for _ in 0..30 {
                let stall = if random.below(10) == 0 { stall } else { 1.0 };
                let pair = [1.0, stall].map(|it| it * (2e6 + random.below(100_000) as f64));
                round.timed.push(pair);
                round
                    .raw
                    .push(pair.map(|it| it / (1.0 - lost(index) * (it / 2.5e6).min(1.1))));
            }
            if let Some(settled) = evidence.add(round) {
                return settled;
            }
        }
        evidence.conclude().unwrap()
    }

    fn holds(comparison: &Comparison, ratio: f64) -> bool {
        comparison.rows[0]
            .interval
            .is_some_and(|[low, high]| (low..=high).contains(&ratio))
    }

    #[test]
    fn one_slow_call_in_ten_is_paid_for_on_a_quiet_machine_and_on_a_busy_one() {
        for lost in [|_| 0.0, |_| 0.7] as [fn(usize) -> f64; 2] {
            let runs = Vec::from_iter((0..200).map(|seed| with_stalls(seed, 5.0, lost, 1)));
            assert!(runs.iter().all(Comparison::is_regression));
            let held = runs.iter().filter(|it| holds(it, 1.4)).count();
            assert!(held >= 190, "{held}");
            assert_eq!(runs[0].lost_share.is_some(), lost(0) > 0.0);
        }
    }

    #[test]
    fn disturbed_rounds_are_left_out_while_there_are_clean_ones() {
        let run = with_stalls(1, 1.0, |round| if round % 2 == 0 { 0.0 } else { 0.8 }, 2);
        assert_eq!((run.rows[0].verdict, run.lost_share), (Verdict::Same, None));
    }

    #[test]
    fn threads_on_a_busy_machine_show_only_a_gap_wider_than_their_number() {
        let run = |stall| with_stalls(1, stall, |_| 0.7, 2);
        assert_eq!(
            [1.0, 5.0, 100.0].map(|it| run(it).rows[0].verdict),
            [Verdict::Unclear, Verdict::Unclear, Verdict::Slower]
        );
    }

    #[test]
    fn equal_programs_are_the_same_within_a_wide_threshold() {
        assert_eq!(simulate(1, 1.0, 0.1).rows[0].verdict, Verdict::Same);
    }
}
