//! How well searches do on recorded timings.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use halmark_search::{Search, Shard};
use halmark_tests::venv::Venv;
use halmark_tests::{Invocation, workspace};

use super::ratios::Spread;
use super::{Case, case};
use crate::timings::EXAMPLES;

const KERNEL_TUNER: &str = "kernel-tuner==1.5.0";
const SEEDS: u64 = 10;
const SEEDS_WANTED: usize = 9;
/// A search succeeds if its time is at most this many times the best.
const NEAR: f64 = 1.05;
/// What the simulation charges for a candidate, and for each of a search's fastest.
const CALLS: f64 = 8.0;
const FINAL_CALLS: f64 = 21.0;
const FINALISTS: usize = 3;

pub(super) fn cases() -> Vec<Case> {
    let cases = EXAMPLES.iter().flat_map(|example| {
        let (name, path, same) = (example.name, example.recording(), example.recording());
        [
            case(format!("search/{name}"), move |_| compare(&path)),
            case(format!("shards/{name}"), move |_| simulate(&same)),
        ]
    });
    cases.collect()
}

/// What `--shard` would do to a search of every candidate, and to one of the default budget.
fn simulate(path: &Path) -> Result<()> {
    let recording = Recording::parse(&fs::read_to_string(path)?)?;
    println!("  A simulation on recorded times, without compiling or queueing.");
    for budget in [recording.times.len(), recording.budget().max(64)] {
        let run = |count| {
            Vec::from_iter((0..SEEDS).map(|seed| recording.on_machines(count, budget, seed)))
        };
        let alone = run(1);
        for count in [1, 2, 4, 8, 16, 32, 64] {
            let runs = run(count);
            let shares = Spread::of(runs.iter().zip(&alone).map(|(it, one)| it.0 / one.0));
            let found = recording.successes(&Vec::from_iter(runs.iter().map(|it| it.1)));
            println!(
                "  {budget} candidates, {count:2} machines: {shares} of the time; {found} of {SEEDS} seeds within 5%"
            );
        }
    }
    Ok(())
}

fn compare(path: &Path) -> Result<()> {
    let recording = Recording::parse(&fs::read_to_string(path)?)?;
    let (count, budget) = (recording.times.len(), recording.budget());
    let near = recording.successes(&recording.times);
    println!("  {budget} of {count} candidates are tried; {near} are within 5% of the best");
    let describe = |found: &[f64]| {
        format!(
            "{} of {SEEDS} seeds within 5%, at {} times the best",
            recording.successes(found),
            Spread::of(found.iter().map(|time| time / recording.best()))
        )
    };

    let ours = recording.replay(true);
    let met = recording.successes(&ours) >= SEEDS_WANTED;
    let verdict = if met { "met" } else { "MISSED" };
    let ours = describe(&ours);
    println!("  halmark      {ours}; goal {SEEDS_WANTED} seeds: {verdict}");
    println!("  random       {}", describe(&recording.replay(false)));

    let mut theirs = Vec::from_iter(kernel_tuner(path, budget)?);
    theirs.sort_by(|(_, a), (_, b)| {
        let total = |found: &[f64]| found.iter().sum::<f64>();
        (recording.successes(b).cmp(&recording.successes(a))).then(total(a).total_cmp(&total(b)))
    });
    let ((strategy, found), others) = theirs.split_first().context("no strategy ran")?;
    println!("  Kernel Tuner {}, with {strategy}", describe(found));
    let others = (others.iter())
        .map(|(strategy, found)| format!("{strategy} {}", recording.successes(found)));
    println!("  its others   {}", Vec::from_iter(others).join(", "));
    Ok(())
}

/// The least time that each strategy finds with each seed.
fn kernel_tuner(recording: &Path, budget: usize) -> Result<BTreeMap<String, Vec<f64>>> {
    let venv = Venv::install("kernel-tuner", &[KERNEL_TUNER.into()])?;
    let run = Invocation::new(venv.python())
        .arg(workspace::root().join("xtask/src/bench/kernel_tuner_search.py"))
        .arg(recording)
        .args([budget.to_string(), SEEDS.to_string()])
        .env("PYTHONHASHSEED", "0")
        .env("OMP_NUM_THREADS", "1")
        .timeout(Duration::from_secs(600))
        .try_success()?;
    Ok(serde_json::from_str(&run.stdout)?)
}

struct Recording {
    points: Vec<Vec<usize>>,
    times: Vec<f64>,
}

impl Recording {
    /// Values are numbered in the order in which they first appear, which is the manifest's.
    fn parse(text: &str) -> Result<Self> {
        let mut lines = text.lines().filter(|line| !line.starts_with('#'));
        let header = lines.next().context("the recording is empty")?;
        let mut axes = vec![Vec::new(); header.matches(',').count()];
        let (mut points, mut times) = (Vec::new(), Vec::new());
        for line in lines {
            let no_time = || format!("the row {line:?} does not end in a time");
            let (values, time) = line.rsplit_once(',').with_context(no_time)?;
            times.push(time.parse().with_context(no_time)?);
            let point = values.split(',').zip(&mut axes).map(|(value, seen)| {
                (seen.iter().position(|&other| other == value)).unwrap_or_else(|| {
                    seen.push(value);
                    seen.len() - 1
                })
            });
            points.push(point.collect());
        }
        Ok(Self { points, times })
    }

    fn budget(&self) -> usize {
        self.times.len() / 5
    }

    fn best(&self) -> f64 {
        self.times.iter().copied().fold(f64::INFINITY, f64::min)
    }

    fn successes(&self, found: &[f64]) -> usize {
        let limit = NEAR * self.best();
        found.iter().filter(|&&time| time <= limit).count()
    }

    /// The wall time of a search, and the least time that it finds.
    fn on_machines(&self, count: usize, budget: usize, seed: u64) -> (f64, f64) {
        let finals = |times: &mut Vec<f64>| {
            times.sort_by(f64::total_cmp);
            FINAL_CALLS * times.iter().take(FINALISTS).sum::<f64>()
        };
        let (mut longest, mut all) = (0.0_f64, Vec::new());
        for number in 1..=count {
            let shard: Shard = format!("{number}/{count}").parse().expect("it is one");
            let own = Vec::from_iter((0..self.times.len()).filter(|&it| shard.has(it)));
            let mut search = Search::new(
                own.iter().map(|&it| self.points[it].clone()).collect(),
                seed,
            );
            let tried = std::iter::from_fn(|| {
                let index = search.propose()?;
                search.observe(index, Some(self.times[own[index]]));
                Some(self.times[own[index]])
            });
            let mut tried = Vec::from_iter(tried.take(shard.budget(budget)));
            longest = longest.max(CALLS * tried.iter().sum::<f64>() + finals(&mut tried));
            all.extend(tried);
        }
        let merge = finals(&mut all);
        (longest + if count > 1 { merge } else { 0.0 }, all[0])
    }

    /// The least time found with each seed. A search that is told no times proposes at random.
    fn replay(&self, tell_times: bool) -> Vec<f64> {
        let least_found = |seed| {
            let mut search = Search::new(self.points.clone(), seed);
            let tried = std::iter::from_fn(|| {
                let index = search.propose()?;
                if tell_times {
                    search.observe(index, Some(self.times[index]));
                }
                Some(self.times[index])
            });
            tried.take(self.budget()).fold(f64::INFINITY, f64::min)
        };
        (0..SEEDS).map(least_found).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_recording_becomes_indices_and_times() {
        let text = "# How.\nA,B,microseconds\n8,false,100\n8,true,104\n16,true,106\n";
        let recording = Recording::parse(text).unwrap();
        assert_eq!(recording.points, [[0, 0], [0, 1], [1, 1]]);
        assert_eq!(recording.times, [100.0, 104.0, 106.0]);
        assert_eq!(recording.successes(&recording.times), 2);
    }
}
