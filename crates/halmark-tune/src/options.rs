//! What a caller decides about tuning.

use crate::error::{Error, Result};
use halmark_program::{Expectation, Value};
use halmark_tensor::Tolerance;
use std::num::NonZeroU32;
use std::time::Duration;

/// How to tune.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The calls whose kernels are tuned. With none, it is every function. Any other function
    /// that launches one of those kernels is checked and timed as well, on random inputs.
    pub cases: Vec<Case>,
    /// How close a candidate's outputs must be to those of the default values. It is
    /// [scaled](Tolerance::scaled).
    pub tolerance: Tolerance,
    /// When the search of one kernel ends.
    pub budget: Budget,
    /// The seed of the search, and of the inputs that are not given.
    pub seed: u64,
    /// The untimed calls before a candidate's samples.
    pub warmup_runs: u32,
    /// The timed calls of a candidate, at least one. A finalist gets three times as many more.
    pub samples: u32,
    /// The share of the candidates and of the budget that this search has. A shard stores times, but
    /// no selection; a search of the merged caches makes that.
    pub shard: Option<halmark_search::Shard>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            cases: Vec::new(),
            tolerance: Tolerance::default(),
            budget: Budget::Automatic,
            seed: 0,
            warmup_runs: 1,
            samples: 7,
            shard: None,
        }
    }
}

impl Options {
    /// The number of samples, if the options are valid.
    pub(crate) fn check(&self) -> Result<NonZeroU32> {
        if self.budget == Budget::Candidates(0) {
            return Err(Error::invalid("the budget must be at least one candidate"));
        }
        NonZeroU32::new(self.samples)
            .ok_or_else(|| Error::invalid("a candidate needs at least one sample"))
    }
}

/// A call of one function.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Case {
    /// The function's name.
    pub function: String,
    /// Its inputs. Unset, they are random.
    pub inputs: Option<Vec<Value>>,
    /// Its right outputs. Unset, they are what the default values give.
    pub expectation: Option<Expectation>,
}

impl Case {
    /// A call with random inputs.
    pub fn new(function: impl Into<String>) -> Self {
        Self {
            function: function.into(),
            inputs: None,
            expectation: None,
        }
    }
}

/// When the search of one kernel ends. The default values are always tried.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Budget {
    /// After 64 candidates or a fifth of them, whichever is more.
    #[default]
    Automatic,
    /// After so many candidates, counting the rejected ones and those in the cache.
    Candidates(usize),
    /// With the candidate during which this time runs out. The finalists are retimed after it.
    Time(Duration),
}

impl Budget {
    /// The most candidates that may be tried, out of `count`.
    pub(crate) fn candidates(self, count: usize) -> usize {
        match self {
            Self::Automatic => (count / 5).max(64),
            Self::Candidates(limit) => limit,
            Self::Time(_) => count,
        }
        .min(count)
    }
}
