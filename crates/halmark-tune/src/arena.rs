//! Loading, checking and timing one candidate of a kernel.

use crate::Options;
use crate::error::Result;
use crate::space::{Space, apply};
use crate::trial::Trial;
use halmark_graph::GraphProgram;
use halmark_graph::manifest::{Manifest, Settings};

/// A candidate is dropped if this many samples are all [`LOSER_RATIO`] times the best median.
const FIRST_SAMPLES: usize = 3;
const LOSER_RATIO: f64 = 1.5;

/// What stays the same while one kernel is searched.
pub(crate) struct Arena<'a> {
    pub(crate) manifest: &'a Manifest,
    /// With the winners of earlier kernels.
    pub(crate) settings: &'a Settings,
    /// The program under those settings, whose compiled kernels the candidates share.
    pub(crate) incumbent: &'a GraphProgram,
    pub(crate) kernel: &'a str,
    /// Those that launch the kernel.
    pub(crate) trials: Vec<&'a Trial>,
    pub(crate) space: &'a Space,
    pub(crate) options: &'a Options,
}

impl Arena<'_> {
    /// Loads a candidate, and fails unless its outputs are right.
    pub(crate) fn admit(&self, index: usize) -> Result<GraphProgram> {
        let settings = apply(self.settings, self.kernel, &self.space.candidates[index]);
        let graph = self.manifest.instantiate(&settings)?;
        let mut program = self.incumbent.load_variant(&graph)?;
        (self.trials.iter()).try_for_each(|trial| trial.verify(&mut program))?;
        Ok(program)
    }

    pub(crate) fn sample(
        &self,
        program: &mut GraphProgram,
        warmup_runs: u32,
        count: usize,
    ) -> Result<Vec<f64>> {
        let mut totals = vec![0.0; count];
        for trial in &self.trials {
            trial.time(program, self.kernel, warmup_runs, &mut totals)?;
        }
        Ok(totals)
    }

    /// The samples of a candidate that is right. `best_ns` is the median to beat.
    pub(crate) fn measure(&self, index: usize, best_ns: Option<f64>) -> Result<Vec<f64>> {
        let mut program = self.admit(index)?;
        let (warmup_runs, count) = (self.options.warmup_runs, self.options.samples as usize);
        let mut samples = self.sample(&mut program, warmup_runs, count.min(FIRST_SAMPLES))?;
        let loses = |best: f64| samples.iter().all(|&time| time > best * LOSER_RATIO);
        if samples.len() < count && !best_ns.is_some_and(loses) {
            samples.extend(self.sample(&mut program, warmup_runs, count - samples.len())?);
        }
        Ok(samples)
    }
}
