//! The distribution of call times.

use askama::Template;

use crate::axis::{Axis, Extent, Tick};
use crate::number::{counted, time};

const BINS: usize = 60;

/// The tallest bin's height in pixels.
const HEIGHT: usize = 80;

#[derive(Template)]
#[template(path = "histogram.html")]
pub(crate) struct Histogram {
    caption: String,
    bins: Vec<Bin>,
    percentiles: Vec<Tick>,
    ticks: Vec<Tick>,
}

struct Bin {
    extent: Extent,
    height: usize,
    title: String,
}

impl Histogram {
    /// `None` if no time is usable.
    pub(crate) fn new(times_ns: &[f64], calls_measured: u64) -> Option<Self> {
        let is_usable = |time: &f64| time.is_finite() && *time >= 0.0;
        let mut sorted: Vec<f64> = times_ns.iter().copied().filter(is_usable).collect();
        sorted.sort_by(f64::total_cmp);
        let (fastest, slowest) = (*sorted.first()?, *sorted.last()?);

        // One stall must not squeeze all other calls into the first bin.
        let p99 = percentile(&sorted, 99);
        let margin = (0.06 * (p99 - fastest)).max(0.001 * p99).max(1.0);
        let (low, high) = ((fastest - margin).max(0.0), p99 + margin);
        let axis = Axis::new(low, high);
        let drawn = &sorted[..sorted.partition_point(|&time| time <= high)];
        let mut counts = [0; BINS];
        for &time in drawn {
            counts[((axis.fraction(time) * BINS as f64) as usize).min(BINS - 1)] += 1;
        }
        let tallest = counts.into_iter().fold(1, usize::max);
        let edge = |index: usize| low + (high - low) * index as f64 / BINS as f64;
        let filled = counts.into_iter().enumerate().filter(|(_, it)| *it > 0);
        let bins = filled.map(|(index, count)| {
            let (from, to) = (edge(index), edge(index + 1));
            let calls = counted(count as u64, "call");
            Bin {
                extent: axis.extent(from, to),
                height: (HEIGHT * count / tallest).max(3),
                title: format!("{calls} from {} to {}", time(from), time(to)),
            }
        });

        let sampled = sorted.len() as u64;
        let mut caption = counted(sampled.max(calls_measured), "measured call");
        if calls_measured > sampled {
            caption = format!("A uniform sample of {sampled} out of {caption}");
        }
        caption += &format!(", from {} to {}.", time(fastest), time(slowest));
        if sampled < 100 {
            caption += " With fewer than 100 calls, p99 is the slowest.";
        }
        if drawn.len() < sorted.len() {
            let beyond = counted((sorted.len() - drawn.len()) as u64, "slower call");
            caption += &format!(" The chart leaves out {beyond}.");
        }
        let mark = |rank| {
            let value = percentile(&sorted, rank);
            axis.tick(value, format!("p{rank} {}", time(value)))
        };
        Some(Histogram {
            caption,
            bins: bins.collect(),
            percentiles: [50, 90, 99].map(mark).into(),
            ticks: axis.time_ticks(),
        })
    }
}

/// By nearest rank, so it is a time that some call took. `sorted` is not empty.
fn percentile(sorted: &[f64], percent: usize) -> f64 {
    sorted[(sorted.len() * percent).div_ceil(100) - 1]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(times_ns: &[f64]) -> Vec<String> {
        let marks = Histogram::new(times_ns, 0).unwrap().percentiles;
        marks.into_iter().map(|mark| mark.label).collect()
    }

    #[test]
    fn percentiles_are_times_that_calls_took() {
        let times: Vec<f64> = (1..=200).rev().map(f64::from).collect();
        assert_eq!(labels(&times), ["p50 100 ns", "p90 180 ns", "p99 198 ns"]);
        let few = [300.0, f64::NAN, 100.0, 200.0];
        assert_eq!(labels(&few), ["p50 200 ns", "p90 300 ns", "p99 300 ns"]);
        assert_eq!(labels(&[0.0]), ["p50 0 ns", "p90 0 ns", "p99 0 ns"]);
        assert!(Histogram::new(&[f64::INFINITY], 1).is_none());
    }

    #[test]
    fn the_caption_owns_up_to_sampling_and_to_calls_beyond_the_chart() {
        let mut times = vec![100.0; 199];
        times.push(5e6);
        assert_eq!(
            Histogram::new(&times, 9000).unwrap().caption,
            "A uniform sample of 200 out of 9000 measured calls, from 100 ns to 5.00 ms. \
             The chart leaves out 1 slower call."
        );
    }
}
