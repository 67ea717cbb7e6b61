//! How well searches do on recorded timings.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use halmark_search::Search;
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

pub(super) fn cases() -> Vec<Case> {
    let cases = EXAMPLES.iter().map(|example| {
        let path = example.recording();
        case(format!("search/{}", example.name), move |_| compare(&path))
    });
    cases.collect()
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
