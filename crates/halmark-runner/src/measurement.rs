//! The course of one benchmark: warm-up, search, repetitions and profiled passes.

use crate::batch::{Batch, check_cancelled};
use crate::error::Stop;
use crate::pass::{Harness, Pass, total_interference};
use crate::precision::{GROUPS, Gathering};
use crate::rows::{Findings, Identity};
use crate::{
    Benchmark, Error, ErrorKind, MinTime, Options, Outcome, Phase, Progress, Result, Warning,
    search,
};
use halmark_profile::Session;
use halmark_program::{Call, Program, Value};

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
    /// What the next pass is for, and the least iterations that it has.
    next: (Phase, u64),
    /// The passes of the repetition under way, if it is to reach a precision.
    gathering: Option<Gathering>,
    /// Its profiled passes so far.
    profiled: Pass,
    started: bool,
    stop: Option<Stop>,
}

impl<'a> Measurement<'a> {
    pub(crate) fn new(benchmark: &'a Benchmark, options: &'a Options) -> Result<Self> {
        let function = benchmark.function();
        function.check_input_count(benchmark.inputs().len())?;
        // Without a warm-up, a slow first call could end the search while the passes are still too
        // short.
        let warms_up = !options.warmup_time.is_zero() || options.precision.is_some();
        Ok(Self {
            benchmark,
            options,
            name: benchmark.name(),
            batch: Batch::new(function, options)?,
            findings: Findings::default(),
            outputs: None,
            repetition: 0,
            next: if warms_up {
                (Phase::Warmup, 1)
            } else {
                first_try(options)
            },
            gathering: None,
            profiled: Pass::default(),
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

    /// Runs the next `count` repetitions.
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
        self.stop = self.repeat(harness, program, self.repetition + count).err();
    }

    fn repeat(
        &mut self,
        harness: &mut Harness<'_>,
        program: &mut dyn Program,
        end: usize,
    ) -> Result<(), Stop> {
        let benchmark = self.benchmark;
        while self.repetition < end {
            if let Some((function, inputs)) = benchmark.setup() {
                check_cancelled(harness.cancel)?;
                program.run(&function.name, inputs).map_err(|error| {
                    harness.drain();
                    Error::new(
                        ErrorKind::Program(error.kind()),
                        format!("--setup: {error}"),
                    )
                })?;
            }
            // A bound call borrows the program, so it is bound anew after each setup.
            let mut call = program.bind(&benchmark.function().name, benchmark.inputs())?;
            loop {
                self.step(harness, &mut *call)
                    .inspect_err(|_| harness.drain())?;
                if self.repetition == end || benchmark.setup().is_some() {
                    break;
                }
            }
        }
        Ok(())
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

    /// Runs one pass, and decides on the next.
    fn step(&mut self, harness: &mut Harness<'_>, call: &mut dyn Call) -> Result<(), Stop> {
        let (options, phase) = (self.options, self.next.0);
        if let Some(goal) = options.precision
            && matches!(phase, Phase::Search | Phase::Measurement)
            && self.gathering.is_none()
        {
            let deadline = harness.clock.real_time().saturating_add(options.max_time);
            self.gathering = Some(Gathering::new(goal, deadline));
        }
        let pass = self.pass(harness, call)?;
        let longer = match (phase, options.min_time) {
            (Phase::Warmup, _) => search::next_try(&pass.timing, options.warmup_time),
            (Phase::Search, MinTime::Duration(goal)) => {
                let passes = options.precision.map_or(1, |_| GROUPS as u32);
                search::next_try(&pass.timing, goal / passes)
            }
            _ => None,
        };
        match (phase, longer) {
            (_, Some(iterations)) => self.next.1 = iterations,
            (Phase::Warmup, None) => self.next = first_try(options),
            (Phase::Profiling, None) => self.add_profiled(harness, &pass),
            _ => self.add_measured(harness, call, pass)?,
        }
        Ok(())
    }

    fn add_measured(
        &mut self,
        harness: &mut Harness<'_>,
        call: &mut dyn Call,
        pass: Pass,
    ) -> Result<(), Stop> {
        let options = self.options;
        self.next = (Phase::Measurement, pass.timing.iterations);
        let (pass, precision) = match &mut self.gathering {
            None => (pass, None),
            Some(gathering) => match gathering.add(pass, harness.clock.real_time()) {
                Some((sum, precision)) => (sum, Some(precision)),
                None => return Ok(()),
            },
        };
        self.gathering = None;
        self.findings.add_repetition(pass.timing, precision);
        (self.findings.latest_row(self.benchmark, options))
            .inspect(|it| harness.observer.repeated(it));
        if options.same_call_statistics {
            self.findings.add_profile(&pass, false);
            self.findings.is_slowed_by_timing |= self.may_overlap(harness);
        }
        if options.keep_outputs && self.repetition + 1 == options.repetitions {
            self.outputs = Some(call.outputs()?);
        }
        match options.dispatch_statistics {
            true => self.next.0 = Phase::Profiling,
            false => self.repetition += 1,
        }
        Ok(())
    }

    fn add_profiled(&mut self, harness: &Harness<'_>, pass: &Pass) {
        self.profiled.merge(pass);
        let measured = self.findings.timings().last().map(|it| it.iterations);
        if Some(self.profiled.timing.iterations) == measured {
            let profiled = std::mem::take(&mut self.profiled);
            if !self.options.same_call_statistics {
                self.findings
                    .add_profile(&profiled, self.may_overlap(harness));
            }
            self.next.0 = Phase::Measurement;
            self.repetition += 1;
        }
    }

    fn pass(&mut self, harness: &mut Harness<'_>, call: &mut dyn Call) -> Result<Pass, Stop> {
        if call.needs_reset() && !self.batch.is_one_call() {
            let message = format!(
                "{} has buffers that are reset before every call, so its calls cannot run in a \
                 batch; leave out --batch_size and --batch_concurrency",
                self.benchmark.function().name
            );
            return Err(Error::new(ErrorKind::Unsuitable, message).into());
        }
        check_cancelled(harness.cancel)?;
        let (phase, least_iterations) = self.next;
        let iterations = least_iterations.next_multiple_of(self.batch.size());
        let is_profiled = phase == Phase::Profiling || self.options.same_call_statistics;
        let start = match self.options.by_launch {
            true => Session::start_by_launch,
            false => Session::start,
        };
        let session = is_profiled.then(|| start(harness.devices)).transpose()?;
        harness.observer.progress(&Progress {
            benchmark: &self.name,
            phase,
            repetition: self.repetition,
            repetitions: self.options.repetitions,
            iterations,
        });
        Ok(Pass {
            count: 1,
            timing: harness.pass(call, &mut self.batch, iterations)?,
            profile: session
                .map(Session::finish)
                .transpose()?
                .unwrap_or_default(),
        })
    }

    pub(crate) fn finish(self, family_index: usize, instance_index: usize) -> Outcome {
        let mut warnings = self.batch_warnings();
        warnings.extend(self.findings.warnings(self.benchmark, self.options));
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
            profile: self.findings.profile,
            profiled_iterations: self.findings.profiled_iterations,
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

fn first_try(options: &Options) -> (Phase, u64) {
    match options.min_time {
        MinTime::Iterations(count) => (Phase::Measurement, count),
        MinTime::Duration(_) => (Phase::Search, 1),
    }
}
