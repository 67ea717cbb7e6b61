//! One batch of iterations, in each execution model.

use crate::error::Stop;
use crate::{Error, ErrorKind, Options, Result};
use halmark_hal::{Semaphore, Timepoint};
use halmark_program::{Call, ExecutionModel, Function};
use std::sync::atomic::{AtomicBool, Ordering};

/// How a function is called for one batch.
pub(crate) enum Batch {
    /// One call, which counts as `size` iterations.
    Synchronous { size: u32 },
    /// One call, which is told to dispatch `size` times.
    Dispatch { size: u32 },
    /// `rounds` calls in a chain on each timeline.
    Asynchronous {
        rounds: u32,
        /// Where each timeline's latest call ends. They go on rising from batch to batch, so no
        /// semaphore is made in a timed interval.
        timelines: Vec<Timepoint>,
    },
}

impl Batch {
    pub(crate) fn new(function: &Function, options: &Options) -> Result<Self> {
        let (size, concurrency) = (options.batch_size, options.batch_concurrency);
        Ok(match function.model {
            ExecutionModel::Synchronous => Self::Synchronous { size },
            ExecutionModel::Either if size == 1 && concurrency == 1 => Self::Synchronous { size },
            ExecutionModel::DispatchBenchmark => Self::Dispatch { size },
            ExecutionModel::Asynchronous | ExecutionModel::Either => Self::Asynchronous {
                rounds: size.div_ceil(concurrency),
                timelines: (0..concurrency).map(|_| Semaphore::new().at(0)).collect(),
            },
            model => {
                let name = &function.name;
                let message = format!("{name} cannot be benchmarked: it is {model}");
                return Err(Error::new(ErrorKind::Unsuitable, message));
            }
        })
    }

    /// The iterations that it counts as.
    pub(crate) fn size(&self) -> u64 {
        match self {
            Self::Synchronous { size } | Self::Dispatch { size } => u64::from(*size),
            Self::Asynchronous { rounds, timelines } => u64::from(*rounds) * timelines.len() as u64,
        }
    }

    /// How many calls may be in flight at once.
    pub(crate) fn concurrency(&self) -> usize {
        match self {
            Self::Asynchronous { timelines, .. } => timelines.len(),
            _ => 1,
        }
    }

    pub(crate) fn is_one_call(&self) -> bool {
        !matches!(self, Self::Asynchronous { .. }) || self.size() == 1
    }

    /// Makes the calls and waits for their outputs.
    #[inline]
    pub(crate) fn run(&mut self, call: &mut dyn Call, cancel: &AtomicBool) -> Result<(), Stop> {
        match self {
            Self::Synchronous { .. } => call.call()?,
            Self::Dispatch { size } => call.repeat(*size)?,
            Self::Asynchronous { rounds, timelines } => {
                run_chains(call, *rounds, timelines, cancel)?;
            }
        }
        Ok(())
    }
}

fn run_chains(
    call: &mut dyn Call,
    rounds: u32,
    timelines: &mut [Timepoint],
    cancel: &AtomicBool,
) -> Result<(), Stop> {
    for round in 0..rounds {
        for latest in &mut *timelines {
            check_cancelled(cancel)?;
            let signal = latest.semaphore().at(latest.value() + 1);
            call.submit((round > 0).then_some(latest), &signal)?;
            *latest = signal;
        }
    }
    for latest in timelines {
        latest.wait(None)?;
    }
    Ok(())
}

#[inline]
pub(crate) fn check_cancelled(cancel: &AtomicBool) -> Result<(), Stop> {
    if cancel.load(Ordering::Relaxed) {
        return Err(Stop::Cancelled);
    }
    Ok(())
}
