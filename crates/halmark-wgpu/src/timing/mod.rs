//! A time for each dispatch, from the GPU's timestamps or the host's clock.

mod self_test;
mod stamps;

pub(crate) use self_test::choose_mode;
pub(crate) use stamps::PAIRS;

use crate::encode::{self, Op, Origin};
use crate::gpu::Gpu;
use halmark_hal::{DispatchSample, Result, SampleFault, TimingMethod, TimingSink, clock_origin};
use stamps::{Reading, Stamps};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;
use wgpu::SubmissionIndex;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Batched,
    Isolated,
    RoundTrip,
}

impl Mode {
    pub(crate) fn method(self) -> TimingMethod {
        match self {
            Self::Batched | Self::Isolated => TimingMethod::DeviceTimestamps,
            Self::RoundTrip => TimingMethod::HostRoundTrip,
        }
    }
}

/// The mode that the self-test chose, and what dispatches have shown of it since.
pub(crate) struct KnownMode {
    tested: Mode,
    has_overlapped: AtomicBool,
}

impl KnownMode {
    pub(crate) fn new(tested: Mode) -> Self {
        Self {
            tested,
            has_overlapped: AtomicBool::new(false),
        }
    }

    pub(crate) fn get(&self) -> Mode {
        match self.tested {
            Mode::Batched if self.has_overlapped.load(Ordering::Relaxed) => Mode::Isolated,
            tested => tested,
        }
    }

    /// The samples of dispatches that ran within `window`, from which the mode also learns.
    fn samples(
        &self,
        indices: impl Iterator<Item = usize>,
        readings: Vec<Reading>,
        window: Range<f64>,
    ) -> Vec<DispatchSample> {
        let was_submitted_alone = self.get() == Mode::Isolated;
        let overlaps = readings.contains(&Err(SampleFault::Overlapping));
        self.has_overlapped.fetch_or(overlaps, Ordering::Relaxed);
        let sample = |(index, reading): (usize, Reading)| {
            let mut sample = match reading {
                // The two clocks may drift a little.
                Ok(span) if span.duration_ns > 1.05 * (window.end - window.start) => {
                    DispatchSample::faulty(index, SampleFault::TooLong)
                }
                Ok(span) => {
                    DispatchSample::new(index, window.start + span.start_ns, span.duration_ns)
                }
                Err(fault) => DispatchSample::faulty(index, fault),
            };
            sample.was_submitted_alone = was_submitted_alone;
            sample
        };
        indices.zip(readings).map(sample).collect()
    }
}

pub(crate) struct Timer {
    sink: Arc<dyn TimingSink>,
    /// `None` if round trips are timed.
    stamps: Option<Stamps>,
    /// The device's mode, which outlasts this timer: a search starts one for each call.
    mode: Arc<KnownMode>,
    /// The dispatch behind each pair of timestamps that has not been read.
    pending: Vec<Origin>,
    /// When the first of `pending` was submitted. A GPU's clock has no known origin.
    first_submit_ns: f64,
    last_work: Option<SubmissionIndex>,
}

impl Timer {
    pub(crate) fn new(gpu: &Gpu, mode: Arc<KnownMode>, sink: Arc<dyn TimingSink>) -> Result<Self> {
        let stamps = (mode.get() != Mode::RoundTrip).then(|| Stamps::new(gpu));
        Ok(Self {
            sink,
            stamps: stamps.transpose()?,
            mode,
            pending: Vec::new(),
            first_submit_ns: 0.0,
            last_work: None,
        })
    }

    pub(crate) fn waits_for_each(&self) -> bool {
        self.mode.get() != Mode::Batched
    }

    /// Submits a batch, and times its dispatches.
    pub(crate) fn submit(&mut self, gpu: &Gpu, ops: &[Op]) -> Result<SubmissionIndex> {
        if !self.waits_for_each() {
            return self.submit_together(gpu, ops);
        }
        let mut last_work = None;
        for run in ops.chunk_by(|a, b| a.origin().is_none() && b.origin().is_none()) {
            let work = match run[0].origin() {
                Some(origin) if self.stamps.is_none() => self.round_trip(gpu, run, origin)?,
                _ => self.submit_together(gpu, run)?,
            };
            gpu.wait(&work)?;
            last_work = Some(work);
        }
        last_work.map_or_else(|| encode::submit(gpu, &[], None), Ok)
    }

    fn submit_together(&mut self, gpu: &Gpu, ops: &[Op]) -> Result<SubmissionIndex> {
        let origins = ops.iter().filter_map(Op::origin);
        if self.pending.len() + origins.clone().count() > PAIRS {
            self.deliver(gpu)?;
        }
        let queries = (self.stamps.as_ref()).map(|it| it.queries(self.pending.len()));
        let commands = encode::encode(gpu, ops, queries)?;
        if self.pending.is_empty() {
            self.first_submit_ns = now_ns();
        }
        let work = gpu.submit(commands)?;
        self.pending.extend(origins.cloned());
        Ok(self.last_work.insert(work).clone())
    }

    fn round_trip(&self, gpu: &Gpu, ops: &[Op], origin: &Origin) -> Result<SubmissionIndex> {
        let commands = encode::encode(gpu, ops, None)?;
        let start_ns = now_ns();
        let work = gpu.submit(commands)?;
        gpu.wait(&work)?;
        let mut sample = DispatchSample::new(origin.1, start_ns, now_ns() - start_ns);
        sample.was_submitted_alone = true;
        self.sink.record(&origin.0, &[sample]);
        Ok(work)
    }

    /// Waits for the timed dispatches, and hands their samples to the sink.
    pub(crate) fn deliver(&mut self, gpu: &Gpu) -> Result<()> {
        let pending = std::mem::take(&mut self.pending);
        let (Some(stamps), Some(work), 1..) = (&self.stamps, &self.last_work, pending.len()) else {
            return Ok(());
        };
        let readings = stamps.read(gpu, work, pending.len())?;
        let indices = pending.iter().map(|it| it.1);
        let samples = self
            .mode
            .samples(indices, readings, self.first_submit_ns..now_ns());
        let mut delivered = 0;
        for run in pending.chunk_by(|a, b| a.0.id() == b.0.id() && a.1 < b.1) {
            (self.sink).record(&run[0].0, &samples[delivered..][..run.len()]);
            delivered += run.len();
        }
        Ok(())
    }
}

fn now_ns() -> f64 {
    let origin = clock_origin();
    Instant::now().duration_since(origin).as_nanos() as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each sample's fault, and whether it was submitted alone.
    fn feed(mode: &KnownMode, ticks: &[[u64; 2]]) -> Vec<(Option<SampleFault>, bool)> {
        let readings = stamps::classify(ticks.iter().copied(), 1.0);
        let samples = mode.samples(0.., readings, 0.0..1000.0);
        samples
            .iter()
            .map(|it| (it.fault, it.was_submitted_alone))
            .collect()
    }

    #[test]
    fn one_overlap_isolates_all_later_dispatches_and_their_samples_say_so() {
        let (mode, both) = (
            KnownMode::new(Mode::Batched),
            (Some(SampleFault::Overlapping), false),
        );
        assert_eq!(feed(&mode, &[[10, 20], [20, 30]]), [(None, false); 2]);
        assert_eq!(feed(&mode, &[[10, 20], [15, 30]]), [both; 2]);
        assert_eq!(feed(&mode, &[[10, 20], [20, 30]]), [(None, true); 2]);
        assert_eq!(mode.get(), Mode::Isolated);
    }

    #[test]
    fn error_values_and_times_longer_than_the_wait_are_dropped() {
        let mode = KnownMode::new(Mode::Batched);
        let faults = [Some(SampleFault::Zero), None, Some(SampleFault::TooLong)];
        assert_eq!(
            feed(&mode, &[[10, u64::MAX], [20, 30], [30, 5000]]),
            faults.map(|it| (it, false))
        );
        assert_eq!(mode.get(), Mode::Batched);
    }
}
