//! Taking samples, and taking again those that other work disturbed.

use crate::finals::median;
use crate::{Candidates, Failure, Time};
use halmark_machine::Interference;

/// The most times that one sample is taken again.
const MAX_RETRIES: usize = 3;
/// The retries that each sample adds to the allowance, which bounds what a busy machine costs.
const RETRIES_PER_SAMPLE: f64 = 0.5;
const FIRST_ALLOWANCE: f64 = 20.0;

/// A time in nanoseconds, and what other work took from it.
pub(crate) type Sample = (f64, Interference);

#[derive(Clone, Debug)]
pub(crate) struct Sampler {
    allowance: f64,
}

impl Sampler {
    pub(crate) fn new() -> Self {
        Self {
            allowance: FIRST_ALLOWANCE,
        }
    }

    /// The `count` least disturbed of the samples that it takes.
    pub(crate) fn take<Id, C: Candidates<Id>>(
        &mut self,
        candidates: &mut C,
        ready: &mut C::Ready,
        count: usize,
    ) -> Result<Vec<Sample>, Failure<C::Error>> {
        self.allowance += RETRIES_PER_SAMPLE * count as f64;
        let (mut samples, mut wanted) = (Vec::<Sample>::new(), count);
        for retry in 0.. {
            let mut times = vec![f64::NAN; wanted];
            candidates.sample(ready, &mut times)?;
            for (index, time) in times.into_iter().enumerate() {
                if !(0.0..f64::INFINITY).contains(&time) {
                    let reason = format!("cannot be timed: a run took {time} ns");
                    return Err(Failure::Rejected(reason));
                }
                samples.push((time, candidates.interference(index)));
            }
            samples.sort_by(|left, right| left.1.share().total_cmp(&right.1.share()));
            samples.truncate(count);
            let disturbed = samples.iter().filter(|it| it.1.is_disturbed()).count();
            wanted = disturbed.min(self.allowance as usize);
            if wanted == 0 || retry == MAX_RETRIES || !candidates.has_time() {
                break;
            }
            self.allowance -= wanted as f64;
        }
        Ok(samples)
    }
}

pub(crate) fn times(samples: &[Sample]) -> Vec<f64> {
    samples.iter().map(|it| it.0).collect()
}

/// Sums up at least one sample.
pub(crate) fn summarize(samples: &[Sample]) -> Time {
    let mut times = times(samples);
    times.sort_by(f64::total_cmp);
    let (last, quarter) = (times.len() - 1, times.len() / 4);
    let disturbed = samples.iter().filter(|it| it.1.is_disturbed());
    let percents = disturbed.map(|it| (100.0 * it.1.share()).round() as u8);
    Time {
        median_ns: median(&times).round().max(1.0),
        samples: times.len() as u32,
        spread_ns: (last > 0).then(|| ((times[last - quarter] - times[quarter]) / 2.0).round()),
        disturbed_percent: percents.max().unwrap_or(0),
    }
}

#[cfg(test)]
mod tests {
    use crate::{Candidates, Contest, Failure, Outcome, Time};
    use halmark_machine::Interference;
    use std::num::NonZeroU32;
    use std::time::Duration;

    /// Each run takes 100 ns, and what `lost` gives for its number.
    struct Busy {
        lost: fn(u64) -> u64,
        has_time: bool,
        runs: u64,
        latest: Vec<f64>,
    }

    impl Candidates<u32> for Busy {
        type Ready = ();
        type Error = ();

        fn admit(&mut self, _: &u32) -> Result<(), Failure<()>> {
            Ok(())
        }

        fn sample(&mut self, (): &mut (), times: &mut [f64]) -> Result<(), Failure<()>> {
            for time in times.iter_mut() {
                self.runs += 1;
                *time = (100 + (self.lost)(self.runs)) as f64;
            }
            self.latest = times.to_vec();
            Ok(())
        }

        fn interference(&self, index: usize) -> Interference {
            let wall = self.latest[index] as u64;
            Interference::new(Duration::from_nanos(wall), Duration::from_nanos(wall - 100))
        }

        fn has_time(&self) -> bool {
            self.has_time
        }
    }

    /// The time of the first of `count` candidates, and the runs of all.
    fn race(count: u32, has_time: bool, lost: fn(u64) -> u64) -> (Time, u64) {
        let mut busy = Busy {
            lost,
            has_time,
            runs: 0,
            latest: Vec::new(),
        };
        let mut contest = Contest::new(0, NonZeroU32::new(3).unwrap());
        contest.race(&mut busy, &Vec::from_iter(0..count)).unwrap();
        let Outcome::Timed(time) = contest.outcomes()[&0] else {
            panic!("it was rejected");
        };
        (time, busy.runs)
    }

    #[test]
    fn a_disturbed_sample_is_taken_again() {
        let (time, runs) = race(1, true, |run| if run < 3 { 900 } else { 0 });
        assert_eq!(
            (time.median_ns, time.disturbed_percent, runs),
            (100.0, 0, 5)
        );
    }

    #[test]
    fn a_machine_that_stays_busy_gives_the_least_disturbed_samples_with_a_mark() {
        let lost = |run| if run % 3 == 0 { 100 } else { 900 };
        let (time, runs) = race(100, true, lost);
        assert_eq!((time.median_ns, time.disturbed_percent), (200.0, 50));
        assert_eq!(runs, 300 + 150 + 20);
        assert_eq!(race(100, false, lost).1, 300);
    }
}
