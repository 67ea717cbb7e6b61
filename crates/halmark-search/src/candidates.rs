//! What a contest asks of its caller, and what it tells.

use halmark_machine::Interference;

/// Builds, checks and times the candidates that values of `Id` name.
pub trait Candidates<Id> {
    /// A candidate that can be timed. Only the finalists are held several at a time.
    type Ready;
    /// Why the whole contest stops, as when it is cancelled.
    type Error;

    /// Loads a candidate, and fails unless its results are right.
    fn admit(&mut self, id: &Id) -> Result<Self::Ready, Failure<Self::Error>>;

    /// Warms a candidate up, and sets each of `times_ns` to the time of one run. A time that is
    /// left unset, negative or not finite rejects the candidate.
    fn sample(
        &mut self,
        ready: &mut Self::Ready,
        times_ns: &mut [f64],
    ) -> Result<(), Failure<Self::Error>>;

    /// What other work took from the sample at `index` of the latest [`Self::sample`].
    fn interference(&self, _index: usize) -> Interference {
        Interference::default()
    }

    /// Whether there is time to take a disturbed sample again.
    fn has_time(&self) -> bool {
        true
    }

    /// Hears each outcome as soon as it is known, to store it. A finalist has a second one.
    fn record(&mut self, _id: &Id, _outcome: &Outcome) -> Result<(), Self::Error> {
        Ok(())
    }

    /// Hears where the contest is, before each candidate and each round of the finals.
    fn progress(&mut self, _progress: &Progress<'_, Id>) -> Result<(), Self::Error> {
        Ok(())
    }
}

/// Why a candidate has no time.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Failure<E> {
    /// It is ruled out for this reason, and the contest goes on.
    Rejected(String),
    /// The contest stops, and keeps the outcomes that it has.
    Stop(E),
}

/// What is known of a candidate that was tried.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Outcome {
    /// Its results were right.
    Timed(Time),
    /// It is ruled out for this reason.
    Rejected(String),
}

/// What the samples of a candidate showed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Time {
    /// Their median. A contest rounds it to whole nanoseconds, at least one.
    pub median_ns: f64,
    /// How many there were.
    pub samples: u32,
    /// Half the range of their middle half, in whole nanoseconds. One sample has none.
    pub spread_ns: Option<f64>,
    /// The most that other work took from one of them, or 0 if none was disturbed.
    pub disturbed_percent: u8,
}

impl Outcome {
    /// The time, unless the candidate was rejected.
    pub fn median_ns(&self) -> Option<f64> {
        match self {
            Self::Timed(time) => Some(time.median_ns),
            Self::Rejected(_) => None,
        }
    }
}

/// Where a contest is.
#[derive(Debug)]
#[non_exhaustive]
pub struct Progress<'a, Id> {
    /// The candidate that is next, or `None` during the finals.
    pub next: Option<&'a Id>,
    /// How many candidates have an outcome.
    pub tried: usize,
    /// The lowest median so far.
    pub best_ns: Option<f64>,
}
