//! The timed loop.

use crate::batch::{Batch, check_cancelled};
use crate::clock::Elapsed;
use crate::error::Stop;
use crate::{Clock, Observer};
use halmark_hal::Device;
use halmark_machine::Interference;
use halmark_profile::Profile;
use halmark_program::Call;
use std::ops::Add;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

/// The time of some iterations together.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Timing {
    pub(crate) iterations: u64,
    pub(crate) batches: u64,
    pub(crate) elapsed: Elapsed,
    /// The wall-clock time until the first batch had its outputs, which is part of `elapsed`.
    pub(crate) first_batch: Duration,
    /// Wall-clock time of the resets and evictions, which is not in `elapsed`.
    pub(crate) resets: Duration,
    /// The part of `elapsed` in which devices that encode commands did so.
    pub(crate) encode_ns: Option<u64>,
    /// What other work took from the whole pass, resets included.
    pub(crate) interference: Option<Interference>,
}

impl Timing {
    pub(crate) fn is_disturbed(&self) -> bool {
        self.interference.is_some_and(Interference::is_disturbed)
    }
}

/// What one or more passes found.
#[derive(Default)]
pub(crate) struct Pass {
    pub(crate) count: u64,
    pub(crate) timing: Timing,
    /// Empty unless the devices timed their dispatches.
    pub(crate) profile: Profile,
}

impl Pass {
    /// Adds later passes.
    pub(crate) fn merge(&mut self, other: &Self) {
        let (ours, theirs) = (&mut self.timing, &other.timing);
        if self.count == 0 {
            ours.first_batch = theirs.first_batch;
        }
        ours.iterations += theirs.iterations;
        ours.batches += theirs.batches;
        ours.elapsed.real += theirs.elapsed.real;
        ours.elapsed.cpu += theirs.elapsed.cpu;
        ours.resets += theirs.resets;
        ours.encode_ns = [ours.encode_ns, theirs.encode_ns]
            .into_iter()
            .flatten()
            .reduce(Add::add);
        ours.interference = total_interference([&*ours, theirs].into_iter());
        self.count += other.count;
        self.profile.merge(&other.profile);
    }
}

pub(crate) fn total_interference<'a>(
    passes: impl Iterator<Item = &'a Timing>,
) -> Option<Interference> {
    passes.filter_map(|it| it.interference).reduce(Add::add)
}

/// What every pass of a run needs, whichever function it calls.
pub(crate) struct Harness<'a> {
    pub(crate) devices: &'a [Device],
    pub(crate) cold_cache: bool,
    pub(crate) clock: &'a dyn Clock,
    pub(crate) cancel: &'a AtomicBool,
    pub(crate) observer: &'a mut dyn Observer,
}

impl Harness<'_> {
    /// Times `iterations`, which is a whole number of batches.
    pub(crate) fn pass(
        &mut self,
        call: &mut dyn Call,
        batch: &mut Batch,
        iterations: u64,
    ) -> Result<Timing, Stop> {
        let (clock, mut timed) = (self.clock, Err(Stop::Cancelled));
        let interference = clock.watch(&mut || timed = self.time(call, batch, iterations));
        Ok(Timing {
            interference,
            ..timed?
        })
    }

    fn time(
        &mut self,
        call: &mut dyn Call,
        batch: &mut Batch,
        iterations: u64,
    ) -> Result<Timing, Stop> {
        let batches = iterations / batch.size();
        let watched = self.observer.watches_batches();
        let needs_reset = call.needs_reset();
        let (intervals, batches_each) = if needs_reset || self.cold_cache {
            (batches, 1)
        } else {
            (1, batches)
        };
        let mut elapsed = Elapsed::default();
        let mut resets = Elapsed::default();
        let mut encode_ns = None;
        let mut first_batch = None;
        for _ in 0..intervals {
            if needs_reset {
                resets.time(self.clock, || call.reset())?;
            }
            self.wait_idle()?;
            if self.cold_cache {
                let mut devices = Device::distinct(self.devices).into_iter();
                resets.time(self.clock, || devices.try_for_each(Device::evict_caches))?;
            }
            let encoded_before = self.encode_ns();
            self.observer.before_interval();
            elapsed.time_from(self.clock, |start| {
                self.run_batches(call, batch, batches_each.min(1), watched)?;
                if batches_each > 1 {
                    first_batch = Some(self.clock.real_time().saturating_sub(start));
                    self.run_batches(call, batch, batches_each - 1, watched)?;
                }
                self.wait_idle()
            })?;
            self.observer.after_interval();
            first_batch.get_or_insert(elapsed.real);
            if let Some((before, after)) = encoded_before.zip(self.encode_ns()) {
                *encode_ns.get_or_insert(0) += after - before;
            }
        }
        Ok(Timing {
            iterations,
            batches,
            elapsed,
            first_batch: first_batch.unwrap_or_default(),
            resets: resets.real,
            encode_ns,
            interference: None,
        })
    }

    fn run_batches(
        &mut self,
        call: &mut dyn Call,
        batch: &mut Batch,
        count: u64,
        watched: bool,
    ) -> Result<(), Stop> {
        for _ in 0..count {
            check_cancelled(self.cancel)?;
            if watched {
                self.observer.before_batch();
                let ran = batch.run(call, self.cancel);
                self.observer.after_batch();
                ran?;
            } else {
                batch.run(call, self.cancel)?;
            }
        }
        Ok(())
    }

    /// A device that a program uses twice counts once.
    fn encode_ns(&self) -> Option<u64> {
        let devices = Device::distinct(self.devices).into_iter();
        devices
            .filter_map(|device| device.backend().host_time_ns())
            .reduce(|sum, time| sum + time)
    }

    fn wait_idle(&self) -> Result<(), Stop> {
        Ok(self.devices.iter().try_for_each(Device::wait_idle)?)
    }

    /// Lets the work of a benchmark that stopped run out, so that the next is not blamed for its
    /// errors. The first of those is already known.
    pub(crate) fn drain(&self) {
        for device in self.devices {
            let _ = device.wait_idle();
        }
    }
}
