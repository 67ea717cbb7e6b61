//! Short measurements of a function that stays bound to its inputs.

use crate::evidence::KernelTimes;
use crate::layers::Grouping;
use crate::{Error, ErrorKind, Options, Result};
use halmark_hal::{Device, Timepoint};
use halmark_machine::Interference;
use halmark_profile::Profile;
use halmark_program::{Call, ExecutionModel, Function, Program, Value};
use halmark_runner::{Benchmark, MinTime, Observer, Outcome, Runner, Warning};
use halmark_stats::Distribution;
use std::fmt::Display;
use std::slice;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

pub(crate) struct Sampler<'a> {
    role: &'static str,
    subject: Subject<'a>,
    benchmark: &'a Benchmark,
    options: halmark_runner::Options,
    cancel: &'a AtomicBool,
}

enum Subject<'a> {
    Bound(Bound<'a>),
    /// A program with a setup, which the runner must call before each sample.
    Whole(&'a mut dyn Program),
}

/// The time of an iteration, and what other work took during the sample.
#[derive(Clone, Copy)]
pub(crate) struct Sample {
    pub(crate) raw_ns: f64,
    pub(crate) interference: Interference,
}

impl Sample {
    fn of(outcome: &Outcome) -> Self {
        let interference = outcome.interference.unwrap_or_default();
        Self {
            raw_ns: outcome.rows[0].real_time_ns,
            interference,
        }
    }

    /// The share of the time that was the program's own.
    pub(crate) fn own_share(&self) -> f64 {
        // A short sample that escaped a busy machine has nothing to take off.
        let Interference { wall, counted, .. } = self.interference;
        1.0 - Interference::new(wall, counted).share()
    }
}

/// Times each batch, which adds two readings of the clock to it.
struct CallTimer {
    started: Instant,
    times: Distribution,
    batch_size: f64,
}

impl Observer for CallTimer {
    fn watches_batches(&self) -> bool {
        true
    }

    fn before_batch(&mut self) {
        self.started = Instant::now();
    }

    fn after_batch(&mut self) {
        let inserted = self
            .times
            .insert(self.started.elapsed().as_nanos() as f64 / self.batch_size);
        inserted.expect("a time is finite and not negative");
    }
}

pub(crate) fn failure(
    role: &str,
    device_fault: Option<halmark_hal::ErrorKind>,
    cause: impl Display,
) -> Error {
    let error = Error::new(ErrorKind::Program, format!("the {role}: {cause}"));
    Error {
        device_fault,
        ..error
    }
}

impl<'a> Sampler<'a> {
    pub(crate) fn bind(
        role: &'static str,
        program: &'a mut dyn Program,
        benchmark: &'a Benchmark,
        options: &Options,
        cancel: &'a AtomicBool,
    ) -> Result<Self> {
        let subject = match benchmark.setup() {
            Some(_) => Subject::Whole(program),
            None => {
                let (devices, function) = (program.devices().to_vec(), benchmark.function());
                let call = program.bind(&function.name, benchmark.inputs());
                let call = call.map_err(|error| failure(role, error.device_fault(), error))?;
                Subject::Bound(Bound {
                    function,
                    devices,
                    call,
                })
            }
        };
        let mut runner_options = halmark_runner::Options::default();
        runner_options.batch_size = options.batch_size;
        runner_options.batch_concurrency = options.batch_concurrency;
        Ok(Self {
            role,
            subject,
            benchmark,
            options: runner_options,
            cancel,
        })
    }

    /// The outputs of one batch, the doubts about how it was batched, and its launches if wanted.
    pub(crate) fn first_batch(
        &mut self,
        by_launch: bool,
    ) -> Result<(Vec<Value>, Vec<String>, Profile)> {
        let by_launch = by_launch && !self.program().devices().is_empty();
        let adjust = |it: &mut halmark_runner::Options| {
            (it.keep_outputs, it.same_call_statistics, it.by_launch) = (true, by_launch, by_launch);
        };
        let outcome = self.run(1, adjust, None)?;
        let doubts = outcome.warnings.iter().filter(|it| {
            matches!(
                it,
                Warning::SynchronousBatch { .. } | Warning::ConcurrencyIgnored { .. }
            )
        });
        let doubts = doubts.map(ToString::to_string).collect();
        Ok((outcome.outputs.unwrap_or_default(), doubts, outcome.profile))
    }

    pub(crate) fn time(&mut self, iterations: u64) -> Result<Sample> {
        Ok(Sample::of(&self.run(iterations, |_| {}, None)?))
    }

    /// As [`Self::time`], and adds each call's time to `calls` unless the sample was disturbed.
    pub(crate) fn time_each(
        &mut self,
        iterations: u64,
        calls: &mut Distribution,
    ) -> Result<Sample> {
        let batch_size = f64::from(calls_in_batch(
            self.benchmark.function().model,
            &self.options,
        ));
        let mut timer = CallTimer {
            started: Instant::now(),
            times: Distribution::new(),
            batch_size,
        };
        let sample = Sample::of(&self.run(iterations, |_| {}, Some(&mut timer))?);
        if !sample.interference.is_disturbed() {
            calls.merge(&timer.times);
        }
        Ok(sample)
    }

    /// The times by kernel, or by the rows of one side of a grouping.
    pub(crate) fn profile(
        &mut self,
        iterations: u64,
        rows: Option<(&Grouping, usize)>,
    ) -> Result<KernelTimes> {
        if self.program().devices().is_empty() {
            return Ok(KernelTimes::new());
        }
        let adjust = |it: &mut halmark_runner::Options| {
            (it.same_call_statistics, it.by_launch) = (true, rows.is_some());
        };
        let outcome = self.run(iterations, adjust, None)?;
        let (own_share, prefix) = (
            Sample::of(&outcome).own_share(),
            self.benchmark.dispatch_row_name(""),
        );
        if let Some((grouping, side)) = rows {
            let scale = own_share / outcome.profiled_iterations as f64;
            return Ok(grouping.times(side, &outcome.profile, scale));
        }
        let kernels = outcome.rows[1..].iter().filter_map(|row| {
            Some((
                row.name.strip_prefix(&prefix)?.to_owned(),
                row.real_time_ns * own_share,
            ))
        });
        let untimed = outcome.warnings.iter().flat_map(|warning| match warning {
            Warning::IncompleteProfile { untimed, .. } => &untimed[..],
            _ => &[],
        });
        Ok(kernels
            .chain(untimed.map(|name| (name.clone(), f64::NAN)))
            .collect())
    }

    fn program(&mut self) -> &mut dyn Program {
        match &mut self.subject {
            Subject::Bound(bound) => bound,
            Subject::Whole(program) => *program,
        }
    }

    fn run(
        &mut self,
        iterations: u64,
        adjust: impl FnOnce(&mut halmark_runner::Options),
        observer: Option<&mut CallTimer>,
    ) -> Result<Outcome> {
        let mut options = self.options.clone();
        options.min_time = MinTime::Iterations(iterations);
        adjust(&mut options);
        let mut runner = Runner::new(options)
            .map_err(|error| Error::new(ErrorKind::InvalidOption, error))?
            .with_cancellation(self.cancel);
        if let Some(observer) = observer {
            runner = runner.with_observer(observer);
        }
        let benchmarks = slice::from_ref(self.benchmark);
        let outcome = (runner.run(self.program(), benchmarks))
            .map_err(|error| failure(self.role, error.device_fault(), error))?
            .pop();
        match outcome {
            Some(Outcome {
                error: Some(error), ..
            }) => Err(failure(self.role, error.device_fault(), error)),
            Some(outcome) if !outcome.cancelled => Ok(outcome),
            _ => Err(Error::new(
                ErrorKind::Cancelled,
                "interrupted before a round had finished",
            )),
        }
    }
}

/// A runner binds anew for every run, which would make each sample a cold one. This program
/// hands it the same call every time.
struct Bound<'a> {
    function: &'a Function,
    devices: Vec<Device>,
    call: Box<dyn Call + 'a>,
}

struct Lent<'a>(&'a mut dyn Call);

impl Program for Bound<'_> {
    fn functions(&self) -> &[Function] {
        slice::from_ref(self.function)
    }

    fn devices(&self) -> &[Device] {
        &self.devices
    }

    fn bind(&mut self, _: &str, _: &[Value]) -> halmark_program::Result<Box<dyn Call + '_>> {
        Ok(Box::new(Lent(&mut *self.call)))
    }
}

impl Call for Lent<'_> {
    fn call(&mut self) -> halmark_program::Result<()> {
        self.0.call()
    }

    fn submit(
        &mut self,
        wait: Option<&Timepoint>,
        signal: &Timepoint,
    ) -> halmark_program::Result<()> {
        self.0.submit(wait, signal)
    }

    fn repeat(&mut self, count: u32) -> halmark_program::Result<()> {
        self.0.repeat(count)
    }

    fn needs_reset(&self) -> bool {
        self.0.needs_reset()
    }

    fn reset(&mut self) -> halmark_program::Result<()> {
        self.0.reset()
    }

    fn outputs(&mut self) -> halmark_program::Result<Vec<Value>> {
        self.0.outputs()
    }
}

/// The runner rounds an asynchronous batch up, so that each timeline has as many calls.
fn calls_in_batch(model: ExecutionModel, options: &halmark_runner::Options) -> u32 {
    match model {
        ExecutionModel::Asynchronous | ExecutionModel::Either => options
            .batch_size
            .next_multiple_of(options.batch_concurrency),
        _ => options.batch_size,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Duration;

    #[test]
    fn only_what_was_lost_in_a_sample_is_taken_off_it() {
        let mut interference = Interference::new(Duration::from_secs(4), Duration::from_secs(1));
        interference.lost = Duration::from_secs(3);
        let sample = Sample {
            raw_ns: 1.0,
            interference,
        };
        assert_eq!(sample.own_share(), 0.75);
    }

    #[test]
    fn a_single_calls_time_counts_every_timeline() {
        let mut options = halmark_runner::Options::default();
        (options.batch_size, options.batch_concurrency) = (1, 4);
        let models = [ExecutionModel::Either, ExecutionModel::Synchronous];
        assert_eq!(models.map(|it| calls_in_batch(it, &options)), [4, 1]);
    }
}
