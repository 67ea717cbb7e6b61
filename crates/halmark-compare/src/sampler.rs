//! Short measurements of a function that stays bound to its inputs.

use crate::evidence::KernelTimes;
use crate::{Error, ErrorKind, Options, Result};
use halmark_hal::{Device, Timepoint};
use halmark_profile::Session;
use halmark_program::{Call, Function, Program, Value};
use halmark_runner::{Benchmark, MinTime, Outcome, Runner, Warning};
use std::fmt::Display;
use std::slice;
use std::sync::atomic::AtomicBool;

pub(crate) struct Sampler<'a> {
    role: &'static str,
    bound: Bound<'a>,
    benchmark: &'a Benchmark,
    options: halmark_runner::Options,
    cancel: &'a AtomicBool,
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
        let devices = program.devices().to_vec();
        let function = benchmark.function();
        let call = program.bind(&function.name, benchmark.inputs());
        let mut runner_options = halmark_runner::Options::default();
        runner_options.batch_size = options.batch_size;
        runner_options.batch_concurrency = options.batch_concurrency;
        Ok(Self {
            role,
            bound: Bound {
                function,
                devices,
                call: call.map_err(|error| failure(role, error.device_fault(), error))?,
            },
            benchmark,
            options: runner_options,
            cancel,
        })
    }

    /// The outputs of one batch, and the doubts about how it was batched.
    pub(crate) fn outputs(&mut self) -> Result<(Vec<Value>, Vec<String>)> {
        let outcome = self.run(1, true)?;
        let doubts = outcome.warnings.iter().filter(|it| {
            matches!(
                it,
                Warning::SynchronousBatch { .. } | Warning::ConcurrencyIgnored { .. }
            )
        });
        let doubts = doubts.map(ToString::to_string).collect();
        Ok((outcome.outputs.unwrap_or_default(), doubts))
    }

    /// The nanoseconds of one of `iterations`.
    pub(crate) fn time(&mut self, iterations: u64) -> Result<f64> {
        Ok(self.run(iterations, false)?.rows[0].real_time_ns)
    }

    pub(crate) fn profile(&mut self, iterations: u64) -> Result<KernelTimes> {
        let role = self.role;
        let untimed =
            |error: halmark_profile::Error| failure(role, Some(error.device_error().kind()), error);
        let session = Session::start(&self.bound.devices).map_err(untimed)?;
        let iterations = self.run(iterations, false)?.rows[0].iterations as f64;
        let profile = session.finish().map_err(untimed)?;
        let functions = profile.functions().into_iter();
        Ok(functions
            .filter_map(|it| Some((it.name().into(), it.total_ns()? / iterations)))
            .collect())
    }

    fn run(&mut self, iterations: u64, keep_outputs: bool) -> Result<Outcome> {
        let mut options = self.options.clone();
        options.min_time = MinTime::Iterations(iterations);
        options.keep_outputs = keep_outputs;
        let outcome = Runner::new(options)
            .map_err(|error| Error::new(ErrorKind::InvalidOption, error))?
            .with_cancellation(self.cancel)
            .run(&mut self.bound, slice::from_ref(self.benchmark))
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
