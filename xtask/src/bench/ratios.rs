//! Measuring two things against each other on a noisy machine.

use std::fmt;
use std::ops::RangeInclusive;

use anyhow::Result;

/// Odd, so that the median is a figure that was measured.
pub(super) const PAIRS: usize = 11;

pub(super) type Goal = RangeInclusive<f64>;

pub(super) fn at_least(least: f64) -> Goal {
    least..=f64::INFINITY
}

pub(super) fn at_most(most: f64) -> Goal {
    f64::NEG_INFINITY..=most
}

/// Measures two sides in pairs. They take turns to go first, so that drift meets both alike.
pub(super) fn alternate(mut measure: impl FnMut(usize) -> Result<f64>) -> Result<Vec<[f64; 2]>> {
    let mut pairs = vec![[0.0; 2]; PAIRS];
    for (index, pair) in pairs.iter_mut().enumerate() {
        for side in [index % 2, 1 - index % 2] {
            pair[side] = measure(side)?;
        }
    }
    Ok(pairs)
}

/// Prints both sides, and the first over the second beside its goal.
pub(super) fn report(labels: [&str; 2], unit: &str, pairs: &[[f64; 2]], goal: Goal) {
    for (side, label) in labels.iter().enumerate() {
        println!(
            "  {label:<12} {} {unit}",
            Spread::of(pairs.iter().map(|pair| pair[side]))
        );
    }
    judge(
        "ratio",
        Spread::of(pairs.iter().map(|[first, second]| first / second)),
        goal,
    );
}

pub(super) fn judge(label: &str, figure: Spread, goal: Goal) {
    println!("  {label:<12} {figure}; {}", verdict(figure.median, goal));
}

/// Counts the runs of which `label` is true.
pub(super) fn tally(label: &str, runs: impl IntoIterator<Item = bool>, goal: Goal) {
    let runs = Vec::from_iter(runs);
    let count = runs.iter().filter(|&&it| it).count();
    println!(
        "  {label:<12} {count} of {}; {}",
        runs.len(),
        verdict(count as f64, goal)
    );
}

fn verdict(figure: f64, goal: Goal) -> String {
    let verdict = if goal.contains(&figure) {
        "met"
    } else {
        "MISSED"
    };
    let goal = match goal.into_inner() {
        (f64::NEG_INFINITY, f64::INFINITY) => return "no goal".into(),
        (least, f64::INFINITY) => format!("at least {least}"),
        (f64::NEG_INFINITY, most) => format!("at most {most}"),
        (least, most) => format!("{least} to {most}"),
    };
    format!("goal {goal}: {verdict}")
}

#[derive(Clone, Copy)]
pub(super) struct Spread {
    least: f64,
    pub(super) median: f64,
    greatest: f64,
}

impl Spread {
    /// There must be a value.
    pub(super) fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let mut values = Vec::from_iter(values);
        values.sort_by(f64::total_cmp);
        Self {
            least: values[0],
            median: values[values.len() / 2],
            greatest: values[values.len() - 1],
        }
    }
}

impl fmt::Display for Spread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            least,
            median,
            greatest,
        } = self;
        let digits = (2.0 - median.abs().log10().floor()).clamp(0.0, 4.0) as usize;
        write!(
            f,
            "{median:.digits$} ({least:.digits$} to {greatest:.digits$})"
        )
    }
}
