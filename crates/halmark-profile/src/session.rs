//! Timing on several devices, from start to finish.

use crate::launch::LaunchTally;
use crate::overlap::Overlap;
use crate::tally::Tally;
use crate::{Error, Profile};
use halmark_hal::{Command, CommandBuffer, Device, DispatchSample, TimingSink};
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Times every dispatch on some devices, until it is finished or dropped.
///
/// A device can be in one session at a time.
pub struct Session {
    timed: Vec<Device>,
    totals: Arc<Mutex<Totals>>,
}

#[derive(Default)]
struct Totals {
    devices: Vec<Tally>,
    overlap: Overlap,
    stray_samples: u64,
}

struct Sink {
    device_index: usize,
    totals: Arc<Mutex<Totals>>,
}

impl Session {
    /// Starts timing on all of `devices`, or on an error on none.
    pub fn start(devices: &[Device]) -> Result<Self, Error> {
        Self::start_with(devices, false)
    }

    /// As [`start`](Self::start), and also keeps [`Profile::launches`]. That takes a look-up for
    /// each dispatch, and memory for each distinct launch.
    pub fn start_by_launch(devices: &[Device]) -> Result<Self, Error> {
        Self::start_with(devices, true)
    }

    fn start_with(devices: &[Device], by_launch: bool) -> Result<Self, Error> {
        let mut session = Self {
            timed: Vec::new(),
            totals: Arc::default(),
        };
        for device in Device::distinct(devices) {
            session.add(device, by_launch)?;
        }
        Ok(session)
    }

    /// Waits for the work in flight, stops timing on every device, and returns what was found.
    pub fn finish(mut self) -> Result<Profile, Error> {
        self.stop()?;
        let totals = std::mem::take(&mut *lock(&self.totals));
        let mut profile = Profile::default();
        profile.overlap_ns = totals.overlap.nanoseconds();
        profile.stray_samples = totals.stray_samples;
        for mut tally in totals.devices {
            let launches = tally.launches.take().into_iter();
            profile.add_launches(launches.flat_map(LaunchTally::finish));
            tally.finish().for_each(|function| profile.add(&function));
        }
        Ok(profile)
    }

    fn add(&mut self, device: &Device, by_launch: bool) -> Result<(), Error> {
        let device_index = self.timed.len();
        let mut tally = Tally::new(device.info().timing);
        tally.launches = by_launch.then(LaunchTally::default);
        lock(&self.totals).devices.push(tally);
        let sink = Arc::new(Sink {
            device_index,
            totals: self.totals.clone(),
        });
        let method = device
            .start_timing(sink)
            .map_err(|cause| Error::new(device, cause))?;
        self.timed.push(device.clone());
        lock(&self.totals).devices[device_index].method = method;
        Ok(())
    }

    /// Stops every device, and returns the first error.
    fn stop(&mut self) -> Result<(), Error> {
        let mut outcome = Ok(());
        // Work on one device can release work on another, so none stops until all have run dry.
        for step in [Device::wait_idle, Device::stop_timing] {
            for device in &self.timed {
                outcome = outcome.and(step(device).map_err(|cause| Error::new(device, cause)));
            }
        }
        self.timed.clear();
        outcome
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // Whoever wants the error calls `finish`.
        let _ = self.stop();
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Session").field(&self.timed).finish()
    }
}

impl TimingSink for Sink {
    fn record(&self, commands: &CommandBuffer, samples: &[DispatchSample]) {
        let commands = commands.commands();
        let totals = &mut *lock(&self.totals);
        let Some(tally) = totals.devices.get_mut(self.device_index) else {
            // The session has finished.
            return;
        };
        for sample in samples {
            let Some(Command::Dispatch(dispatch)) = commands.get(sample.command_index) else {
                totals.stray_samples += 1;
                continue;
            };
            if tally.insert(dispatch, sample) {
                totals.overlap.insert(sample.start_ns, sample.duration_ns);
            }
        }
    }
}

fn lock(totals: &Mutex<Totals>) -> MutexGuard<'_, Totals> {
    totals.lock().unwrap_or_else(PoisonError::into_inner)
}
