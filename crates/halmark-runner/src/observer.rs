//! Watching a run.

use crate::Outcome;
use halmark_report::Row;

/// Is told how a run is going. Only the batch hooks are called inside a timed interval.
pub trait Observer {
    /// A pass of iterations is about to start.
    fn progress(&mut self, progress: &Progress<'_>) {
        let _ = progress;
    }

    /// A repetition has been measured. Its row lacks the numbers of its family, and what a profile adds.
    fn repeated(&mut self, row: &Row) {
        let _ = row;
    }

    /// A benchmark has ended, well or not. One that never started is not reported.
    fn finished(&mut self, outcome: &Outcome) {
        let _ = outcome;
    }

    /// The clocks are about to start. A pass has several timed intervals if its calls need resets.
    fn before_interval(&mut self) {}

    /// The clocks have stopped, after an interval that went well.
    fn after_interval(&mut self) {}

    /// Whether to call the two hooks below, whose time is then measured too. Asked once a pass.
    fn watches_batches(&self) -> bool {
        false
    }

    /// A batch is about to start.
    fn before_batch(&mut self) {}

    /// The batch has ended, well or not.
    fn after_batch(&mut self) {}
}

/// A pass of iterations that is about to start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// The benchmark's name.
    pub benchmark: &'a str,
    /// What the pass is for.
    pub phase: Phase,
    /// The repetition that it belongs to, from 0.
    pub repetition: usize,
    /// How many repetitions the benchmark has.
    pub repetitions: usize,
    /// How many iterations it has.
    pub iterations: u64,
}

/// What a pass of iterations is for. It displays as words for a progress line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// Its time is thrown away.
    Warmup,
    /// It becomes the first repetition if it lasts long enough.
    Search,
    /// It is a repetition.
    Measurement,
    /// The devices time their dispatches.
    Profiling,
}

impl std::fmt::Display for Phase {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Warmup => "warming up",
            Self::Search => "finding the iteration count",
            Self::Measurement => "measuring",
            Self::Profiling => "timing dispatches",
        })
    }
}
