//! What tuning tells its caller.

use crate::error::{Error, ErrorKind, Result};
use halmark_graph::manifest::{Number, Settings};
use std::ops::ControlFlow;

/// The outcome of [`tune`](crate::tune).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// Each kernel that had values to search, in the order in which they were searched. Values
    /// that kernels share are a kernel called [`SHARED`](halmark_graph::manifest::SHARED).
    pub kernels: Vec<KernelReport>,
    /// The caller's settings, with every selected value.
    pub settings: Settings,
    /// What weakens the check of the outputs, each as a cause and a fix.
    pub warnings: Vec<String>,
}

/// The search of one kernel.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct KernelReport {
    /// The kernel's name.
    pub name: String,
    /// The selected candidate.
    pub selected: Timed,
    /// The other candidates that have a time, fastest first.
    pub others: Vec<Timed>,
    /// The candidates that were ruled out.
    pub rejected: Vec<Rejected>,
    /// How many candidates meet the kernel's restrictions, whether they were tried or not.
    pub space: usize,
}

impl KernelReport {
    /// The selected candidate, then the others.
    pub fn ranking(&self) -> impl Iterator<Item = &Timed> {
        std::iter::once(&self.selected).chain(&self.others)
    }

    /// How many candidates got their first time in this run.
    pub fn measured(&self) -> usize {
        self.ranking().filter(|it| !it.is_cached).count()
    }

    /// How many candidates had a time in the cache.
    pub fn cached(&self) -> usize {
        self.ranking().filter(|it| it.is_cached).count()
    }

    /// The time of the default values, unless they were rejected.
    pub fn default_median_ns(&self) -> Option<f64> {
        Some(self.ranking().find(|it| it.is_default)?.median_ns)
    }
}

/// A candidate that gave the right outputs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Timed {
    /// The values that were searched. There are none for defaults that differ from step to step.
    pub values: Vec<(String, Number)>,
    /// The median, over the samples, of the time of all the kernel's launches.
    pub median_ns: f64,
    /// How many samples that is the median of.
    pub samples: u32,
    /// Whether these are the default values.
    pub is_default: bool,
    /// Whether the cache had a time for it.
    pub is_cached: bool,
    /// Whether it is one of several finalists that could not be told from the fastest.
    pub is_tied: bool,
    /// Whether its time is from the finals. Those were taken in turns and can be compared with each
    /// other, but not with the rest, since the machine's speed may have changed in between.
    pub is_finalist: bool,
    /// Half the range of the middle half of its samples, if that is known.
    pub spread_ns: Option<f64>,
    /// The largest share that other work took from one of its samples, if any was disturbed.
    pub disturbance: Option<f64>,
}

/// A candidate that must not be used.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rejected {
    /// Its values.
    pub values: Vec<(String, Number)>,
    /// What went wrong.
    pub reason: String,
}

/// Where the search is. It is reported before each candidate and each round of the finalists.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// The kernel's name.
    pub kernel: &'a str,
    /// The candidate that is next, or `None` while the finalists are retimed.
    pub values: Option<&'a [(String, Number)]>,
    /// How many candidates have a time or a rejection.
    pub tried: usize,
    /// The most that will be tried.
    pub planned: usize,
    /// The lowest median so far.
    pub best_ns: Option<f64>,
}

impl Progress<'_> {
    /// Tells `observer`, and lets it stop the search.
    pub(crate) fn show(
        &self,
        observer: &mut dyn FnMut(&Progress<'_>) -> ControlFlow<()>,
    ) -> Result<()> {
        match observer(self) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Error::new(ErrorKind::Cancelled, "interrupted")),
        }
    }
}

/// Values as they are shown: `WG=64 UNROLL=2`.
pub fn label(values: &[(String, Number)]) -> String {
    if values.is_empty() {
        return "the defaults".into();
    }
    let parts = values.iter().map(|(name, value)| format!("{name}={value}"));
    parts.collect::<Vec<_>>().join(" ")
}
