//! Loading, checking and timing one candidate of a kernel.

use crate::error::{Error, ErrorKind, Result};
use crate::ledger::Ledger;
use crate::space::Space;
use crate::stage::Stage;
use crate::{Budget, Progress, label};
use halmark_graph::GraphProgram;
use halmark_machine::Interference;
use halmark_search::{Candidates, Failure, Outcome};
use halmark_text::inert;
use std::ops::ControlFlow;
use std::time::Instant;

/// The candidates of one kernel, each named by its index in `space`.
pub(crate) struct Arena<'a> {
    pub(crate) stage: &'a Stage<'a>,
    pub(crate) kernel: &'a str,
    pub(crate) space: &'a Space,
    pub(crate) ledger: Ledger<'a>,
    pub(crate) observer: &'a mut dyn FnMut(&Progress<'_>) -> ControlFlow<()>,
    pub(crate) started: Instant,
    /// What other work took from each of the latest samples.
    pub(crate) losses: Vec<Interference>,
}

impl Arena<'_> {
    /// The most candidates that will be tried.
    pub(crate) fn planned(&self) -> usize {
        let (options, count) = (self.stage.options, self.space.candidates.len());
        match options.shard.filter(|it| !it.is_merge()) {
            // Every shard tries the defaults as well.
            Some(shard) => count.min(shard.budget(options.budget.candidates(self.space.whole)) + 1),
            None => options.budget.candidates(count),
        }
    }

    /// Tells the observer where the search is, and lets it stop the search.
    pub(crate) fn announce(
        &mut self,
        next: Option<usize>,
        tried: usize,
        best_ns: Option<f64>,
    ) -> Result<()> {
        let progress = Progress {
            kernel: self.kernel,
            values: next.map(|index| self.space.candidates[index].as_slice()),
            tried,
            planned: self.planned().max(tried),
            best_ns,
        };
        progress.show(self.observer)
    }

    /// A candidate that cost the device is rejected too, so that the next run gets past it.
    fn failure(&mut self, index: usize, error: Error) -> Failure<Error> {
        match error.kind() {
            ErrorKind::Failed | ErrorKind::WrongResult => Failure::Rejected(error.to_string()),
            ErrorKind::DeviceLost => {
                let saved = self.record(&index, &Outcome::Rejected(error.to_string()));
                let message = format!(
                    "kernel `{}` with {}: {error}\nthis candidate is now rejected and the finished \
                     measurements are saved; tune again to go on. To give it a longer \
                     --gpu_timeout, first run `halmark cache clear`, or name another --tuning_cache",
                    inert(self.kernel),
                    inert(&label(&self.space.candidates[index])),
                );
                Failure::Stop(saved.err().unwrap_or(Error::new(error.kind(), message)))
            }
            _ => Failure::Stop(error),
        }
    }
}

impl Candidates<usize> for Arena<'_> {
    type Ready = (usize, GraphProgram);
    type Error = Error;

    fn admit(&mut self, &index: &usize) -> Result<Self::Ready, Failure<Error>> {
        let program = self.stage.load(self.kernel, &self.space.candidates[index]);
        Ok((index, program.map_err(|it| self.failure(index, it))?))
    }

    fn sample(
        &mut self,
        (index, program): &mut Self::Ready,
        times_ns: &mut [f64],
    ) -> Result<(), Failure<Error>> {
        self.losses = vec![Interference::default(); times_ns.len()];
        (self
            .stage
            .time(self.kernel, program, times_ns, &mut self.losses))
        .map_err(|error| self.failure(*index, error))
    }

    fn interference(&self, index: usize) -> Interference {
        self.losses[index]
    }

    fn has_time(&self) -> bool {
        !matches!(self.stage.options.budget, Budget::Time(limit) if self.started.elapsed() >= limit)
    }

    fn record(&mut self, &index: &usize, outcome: &Outcome) -> Result<()> {
        self.ledger.save(&self.space.candidates[index], outcome)
    }

    fn progress(&mut self, progress: &halmark_search::Progress<'_, usize>) -> Result<()> {
        self.announce(progress.next.copied(), progress.tried, progress.best_ns)
    }
}
