//! What the measured times suggest doing. Each rule keeps silent on thin evidence.

use crate::Warning;
use crate::pass::Timing;
use halmark_stats::Summary;
use std::time::Duration;

/// A shorter repetition is at the mercy of a single interruption.
const SHORTEST_TELLING_PASS: Duration = Duration::from_millis(10);
/// The share of a figure from which an effect is worth a message.
const NOTABLE_SHARE: f64 = 0.05;

const FEWEST_REPETITIONS_FOR_NOISE: usize = 3;
const FEWEST_REPETITIONS_FOR_DRIFT: usize = 6;
/// A slope of this many standard errors arises by chance in under 1% of six normal samples.
const DRIFT_STANDARD_ERRORS: f64 = 5.0;

const FEWEST_BATCHES: u64 = 4;
const SLOW_CALL_FACTOR: f64 = 3.0;
const SHORTEST_NOTABLE_DELAY: Duration = Duration::from_millis(5);

const DOMINANT_SHARE: f64 = 0.5;
/// Two passes of the same calls commonly differ by less than this share.
const DISAGREEING_SHARE: f64 = 0.1;

/// What is known of one repetition.
pub(crate) struct Evidence {
    pub(crate) timing: Timing,
    /// The time of the pass that its dispatch rows come from.
    pub(crate) profiled_time: Duration,
    /// The share of its time that is in no dispatch.
    pub(crate) unexplained_share: Option<f64>,
}

pub(crate) fn advise(
    benchmark: &str,
    repetitions: &[Evidence],
    has_dispatches: bool,
) -> Vec<Warning> {
    // Other work on the machine can cause any of these patterns, so they would prove nothing.
    if repetitions.iter().any(|it| it.timing.is_disturbed()) {
        return Vec::new();
    }
    let mut passes = repetitions.iter().map(|it| &it.timing).enumerate();
    // A slow start also looks like noise, drift and overhead, so only it is reported.
    if let Some(cause) = passes.find_map(|(index, it)| slow_first_call(benchmark, index, it)) {
        return vec![cause];
    }
    let disagreement = disagreement(benchmark, repetitions).filter(|_| has_dispatches);
    let durations = repetitions.iter().map(|it| it.timing.elapsed.real);
    if durations.clone().any(|time| time < SHORTEST_TELLING_PASS) {
        return Vec::from_iter(disagreement);
    }
    let per_iteration =
        |it: &Evidence| it.timing.elapsed.real.as_secs_f64() / it.timing.iterations as f64;
    let times: Vec<f64> = repetitions.iter().map(per_iteration).collect();
    let unsteady = drift(benchmark, &times).or_else(|| noise(benchmark, &times));
    let overhead = overhead(benchmark, repetitions).filter(|_| has_dispatches);
    unsteady
        .into_iter()
        .chain(disagreement.or(overhead))
        .collect()
}

fn slow_first_call(benchmark: &str, repetition: usize, timing: &Timing) -> Option<Warning> {
    if timing.batches < FEWEST_BATCHES {
        return None;
    }
    let (first, total) = (timing.first_batch, timing.elapsed.real);
    let others = total
        .checked_sub(first)?
        .div_f64((timing.batches - 1) as f64);
    let delay = first.checked_sub(others)?;
    let added = delay.div_duration_f64(total - delay);
    let weighs = delay >= SHORTEST_NOTABLE_DELAY && added >= NOTABLE_SHARE && added.is_finite();
    (weighs && first.div_duration_f64(others) >= SLOW_CALL_FACTOR).then(|| Warning::SlowFirstCall {
        benchmark: benchmark.into(),
        repetition,
        first,
        others,
        added_percent: percent(added) as u32,
    })
}

fn noise(benchmark: &str, times: &[f64]) -> Option<Warning> {
    let cv = Summary::of(times).ok()?.cv;
    (times.len() >= FEWEST_REPETITIONS_FOR_NOISE && cv >= NOTABLE_SHARE).then(|| Warning::Noisy {
        benchmark: benchmark.into(),
        cv_percent: percent(cv) as u32,
    })
}

/// Fits a line by least squares.
fn drift(benchmark: &str, times: &[f64]) -> Option<Warning> {
    if times.len() < FEWEST_REPETITIONS_FOR_DRIFT {
        return None;
    }
    let count = times.len() as f64;
    let mean = Summary::of(times).ok()?.mean;
    let centre = |(index, time): (usize, &f64)| (index as f64 - (count - 1.0) / 2.0, time - mean);
    let points = || times.iter().enumerate().map(centre);
    let spread: f64 = points().map(|(x, _)| x * x).sum();
    let slope = points().map(|(x, y)| x * y).sum::<f64>() / spread;
    let misfit: f64 = points().map(|(x, y)| (y - slope * x).powi(2)).sum();
    let standard_error = (misfit / (count - 2.0) / spread).sqrt();
    let change = slope * (count - 1.0) / mean;
    let is_steady = slope.abs() >= DRIFT_STANDARD_ERRORS * standard_error;
    (is_steady && change.abs() >= NOTABLE_SHARE).then(|| Warning::Drifting {
        benchmark: benchmark.into(),
        change_percent: percent(change) as i32,
    })
}

/// Rows that sum to less than the call may be right, so they are doubted only if their whole pass
/// was quicker. A slower pass proves nothing, since timing the dispatches has its cost.
fn disagreement(benchmark: &str, repetitions: &[Evidence]) -> Option<Warning> {
    let [mut measured, mut profiled, mut rows] = [0.0; 3];
    for repetition in repetitions {
        let time = repetition.timing.elapsed.real.as_secs_f64();
        measured += time;
        profiled += repetition.profiled_time.as_secs_f64();
        rows += time * (1.0 - repetition.unexplained_share?);
    }
    let slack = DISAGREEING_SHARE * measured;
    let is_telling = measured.max(profiled) >= SHORTEST_TELLING_PASS.as_secs_f64();
    (is_telling && (rows > measured + slack || profiled < measured - slack)).then(|| {
        Warning::RowsDisagree {
            benchmark: benchmark.into(),
            rows_percent: percent(rows / measured) as u32,
        }
    })
}

/// Warns if most of the time is outside dispatches. That share compares two separate passes, so it
/// must be high in every repetition.
fn overhead(benchmark: &str, repetitions: &[Evidence]) -> Option<Warning> {
    let dominant = |it: &Evidence| {
        let share = it.unexplained_share?;
        (share > DOMINANT_SHARE && it.timing.batches >= FEWEST_BATCHES).then_some(share)
    };
    let sum: f64 = repetitions.iter().map(dominant).sum::<Option<_>>()?;
    (!repetitions.is_empty()).then(|| Warning::OverheadDominates {
        benchmark: benchmark.into(),
        overhead_percent: percent(sum / repetitions.len() as f64) as u32,
    })
}

fn percent(share: f64) -> f64 {
    (100.0 * share).round()
}
