//! The course of one benchmark: warm-up, search, repetitions and profiled passes.

use crate::batch::{Batch, check_cancelled};
use crate::error::Stop;
use crate::pass::{Harness, Timing};
use crate::rows::{Findings, Identity, total_interference};
use crate::{
    Benchmark, Error, ErrorKind, MinTime, Options, Outcome, Phase, Progress, Result, Warning,
    search,
};
use halmark_profile::Session;
use halmark_program::{Call, Program, Value};
use std::time::Duration;

/// A benchmark under way.
pub(crate) struct Measurement<'a> {
    benchmark: &'a Benchmark,
    options: &'a Options,
    name: String,
    batch: Batch,
    findings: Findings,
    outputs: Option<Vec<Value>>,
    /// The index of the repetition under way, which lasts until its profiled pass ends.
    repetition: usize,
    started: bool,
    stop: Option<Stop>,
}

impl<'a> Measurement<'a> {
    pub(crate) fn new(benchmark: &'a Benchmark, options: &'a Options) -> Result<Self> {
        let function = benchmark.function();
        function.check_input_count(benchmark.inputs().len())?;
        Ok(Self {
            benchmark,
            options,
            name: benchmark.name(),
            batch: Batch::new(function, options)?,
            findings: Findings::default(),
            outputs: None,
            repetition: 0,
            started: false,
            stop: None,
        })
    }

    pub(crate) fn has_started(&self) -> bool {
        self.started
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.stop.is_some() || self.repetition == self.options.repetitions
    }

    /// Binds the function and runs its next `count` repetitions.
    pub(crate) fn advance(
        &mut self,
        harness: &mut Harness<'_>,
        program: &mut dyn Program,
        count: usize,
    ) {
        self.started = true;
        for device in harness.devices {
            device.expect_streams(self.streams(harness));
        }
        let function = &self.benchmark.function().name;
        match program.bind(function, self.benchmark.inputs()) {
            Err(error) => self.stop = Some(error.into()),
            Ok(mut call) => {
                self.stop = self.repeat(harness, &mut *call, count).err();
                if self.stop.is_some() {
                    harness.drain();
                }
            }
        }
    }

    fn streams(&self, harness: &Harness<'_>) -> usize {
        self.batch.concurrency() * harness.devices.len()
    }

    /// Whether a measured pass may run streams side by side. Its profile need not show that, since
    /// a device that is being timed may run them in turn.
    fn may_overlap(&self, harness: &Harness<'_>) -> bool {
        let mut workers = harness.devices.iter().map(|device| device.info().workers);
        self.streams(harness) > 1 && workers.any(|count| count > Some(1))
    }

    fn repeat(
        &mut self,
        harness: &mut Harness<'_>,
        call: &mut dyn Call,
        count: usize,
    ) -> Result<(), Stop> {
        if call.needs_reset() && !self.batch.is_one_call() {
            let message = format!(
                "{} has buffers that are reset before every call, so its calls cannot run in a \
                 batch; leave out --batch_size and --batch_concurrency",
                self.benchmark.function().name
            );
            return Err(Error::new(ErrorKind::Unsuitable, message).into());
        }
        for _ in 0..count {
            let timing = self.measure(harness, call)?;
            self.findings.add_repetition(timing);
            if self.options.keep_outputs && self.repetition + 1 == self.options.repetitions {
                self.outputs = Some(call.outputs()?);
            }
            if self.options.dispatch_statistics {
                let session = Session::start(harness.devices)?;
                let profiled = self.pass(harness, call, Phase::Profiling, timing.iterations)?;
                let may_overlap = self.may_overlap(harness);
                self.findings
                    .add_profile(&profiled, &session.finish()?, may_overlap);
            }
            self.repetition += 1;
        }
        Ok(())
    }

    fn measure(&mut self, harness: &mut Harness<'_>, call: &mut dyn Call) -> Result<Timing, Stop> {
        if let Some(iterations) = self.findings.iterations() {
            return self.pass(harness, call, Phase::Measurement, iterations);
        }
        if !self.options.warmup_time.is_zero() {
            self.fill(harness, call, Phase::Warmup, self.options.warmup_time)?;
        }
        match self.options.min_time {
            MinTime::Iterations(count) => self.pass(harness, call, Phase::Measurement, count),
            MinTime::Duration(goal) => self.fill(harness, call, Phase::Search, goal),
        }
    }

    /// Runs ever longer passes, and returns the first that lasts `goal`.
    fn fill(
        &mut self,
        harness: &mut Harness<'_>,
        call: &mut dyn Call,
        phase: Phase,
        goal: Duration,
    ) -> Result<Timing, Stop> {
        let mut timing = self.pass(harness, call, phase, 1)?;
        while let Some(iterations) = search::next_try(&timing, goal) {
            timing = self.pass(harness, call, phase, iterations)?;
        }
        Ok(timing)
    }

    fn pass(
        &mut self,
        harness: &mut Harness<'_>,
        call: &mut dyn Call,
        phase: Phase,
        least_iterations: u64,
    ) -> Result<Timing, Stop> {
        check_cancelled(harness.cancel)?;
        let iterations = least_iterations.next_multiple_of(self.batch.size());
        harness.observer.progress(&Progress {
            benchmark: &self.name,
            phase,
            repetition: self.repetition,
            repetitions: self.options.repetitions,
            iterations,
        });
        harness.pass(call, &mut self.batch, iterations)
    }

    pub(crate) fn finish(self, family_index: usize, instance_index: usize) -> Outcome {
        let mut warnings = self.batch_warnings();
        warnings.extend(self.findings.warnings(self.benchmark));
        let cancelled = !self.has_ended() || matches!(self.stop, Some(Stop::Cancelled));
        let error = match self.stop {
            Some(Stop::Failed(error)) => Some(error),
            _ => None,
        };
        let identity = Identity {
            benchmark: self.benchmark,
            options: self.options,
            family_index,
            instance_index,
        };
        let failure = error.as_ref().map(|error| (self.repetition, error));
        Outcome {
            name: self.name,
            rows: self.findings.rows(&identity, failure),
            outputs: self.outputs,
            warnings,
            error,
            cancelled,
            interference: total_interference(self.findings.timings()),
            profiled_interference: self.findings.profiled_interference(),
        }
    }

    fn batch_warnings(&self) -> Vec<Warning> {
        let mut warnings = Vec::new();
        if let Batch::Synchronous { size: size @ 2.. } = self.batch {
            warnings.push(Warning::SynchronousBatch {
                benchmark: self.benchmark.stem(),
                batch_size: size,
            });
        }
        if self.batch.concurrency() < self.options.batch_concurrency as usize {
            let benchmark = self.benchmark.stem();
            warnings.push(Warning::ConcurrencyIgnored { benchmark });
        }
        warnings
    }
}
