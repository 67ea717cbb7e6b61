//! The most that a device can do, as measured on it.

mod cpu;
mod gpu;
mod rated;
mod store;

use halmark_cpu::WorkerPool;
use halmark_hal::{Device, DeviceKind, Error, ErrorKind, Result, TimingMethod};
use halmark_machine::{Interference, Watch};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// A brief disturbance can spoil one figure of a round unnoticed, but hardly the same one twice.
const CLEAN_ROUNDS: usize = 2;
const MOST_ROUNDS: usize = 4;

/// Announces what is measured next, and fails once the caller has cancelled.
type Step<'a> = &'a dyn Fn(&str) -> Result<()>;

/// A device's measured limits, for the workers that it has.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Peaks {
    /// Multiplications and additions per second, by the type that is multiplied. It has `f32`.
    pub arithmetic: BTreeMap<String, f64>,
    /// The caches from the smallest up, and last the memory.
    pub levels: Vec<Level>,
    /// The instructions that reached the `f32` peak, such as `AVX2 FMA`.
    pub method: String,
    /// Whether other work on the machine lowered the figures. Such peaks are not kept.
    pub disturbed: bool,
}

/// A cache, or the memory.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Level {
    /// Such as `L2` or `memory`.
    pub name: String,
    /// What the workers' caches of this level and those before it hold together. The memory has no limit.
    pub capacity_bytes: Option<u64>,
    /// The most bytes read and written per second.
    pub bytes_per_second: f64,
}

impl Peaks {
    /// The peaks that `folder` keeps for this device, or else those of [`measure`](Self::measure).
    pub fn of(
        device: &Device,
        folder: Option<&Path>,
        cancel: &AtomicBool,
        progress: &dyn Fn(&str),
    ) -> Result<Self> {
        let kept = folder.and_then(|folder| store::find(folder, &store::key(device.info())));
        kept.map_or_else(|| Self::measure(device, folder, cancel, progress), Ok)
    }

    /// Measures for a second or two, or twice as long if disturbed. The device must be idle, and
    /// not being timed. Setting `cancel` makes it fail.
    ///
    /// Undisturbed peaks replace those that `folder` keeps for this device, if it can be written.
    pub fn measure(
        device: &Device,
        folder: Option<&Path>,
        cancel: &AtomicBool,
        progress: &dyn Fn(&str),
    ) -> Result<Self> {
        let (info, name) = (device.info(), halmark_text::inert(&device.info().name));
        let failure =
            |kind, cause| Error::new(kind, format!("cannot measure the peaks of {name}: {cause}"));
        let step = |what: &str| {
            progress(&format!("measuring the peaks of {name}: {what}"));
            match cancel.load(Relaxed) {
                true => Err(failure(ErrorKind::Failed, "it was cancelled")),
                false => Ok(()),
            }
        };
        // A busy host does not slow what a GPU times by itself.
        let is_immune =
            (info.kind, info.timing) == (DeviceKind::Gpu, TimingMethod::DeviceTimestamps);
        let watched = |measure: &dyn Fn() -> Result<Self>| {
            let watch = Watch::start();
            let peaks = measure()?;
            let disturbed = !is_immune && watch.stop().is_some_and(Interference::is_disturbed);
            Ok(Self { disturbed, ..peaks })
        };
        let peaks = if info.loads(gpu::FORMAT) {
            let rig = gpu::Rig::new(device)?;
            let mut peaks = best_of_rounds(|| watched(&|| rig.measure(&step)))?;
            gpu::find_caches(&mut peaks.levels);
            peaks
        } else if info.kind == DeviceKind::Cpu {
            let pool = WorkerPool::new(info.workers.unwrap_or(1))?;
            best_of_rounds(|| watched(&|| cpu::measure(&pool, &step)))?
        } else if let Some(rig) = rated::Rig::new(device)? {
            best_of_rounds(|| watched(&|| rig.measure(&step)))?
        } else {
            let cause = "it is no CPU, and runs no WGSL";
            return Err(failure(ErrorKind::Unsupported, cause));
        };
        if !peaks.is_whole() {
            let cause = "the loops did not get to run; stop other work, and try again";
            return Err(failure(ErrorKind::Failed, cause));
        }
        if let Some(folder) = folder.filter(|_| !peaks.disturbed) {
            // The only cost of a failure is to measure again next time.
            let _ = store::keep(folder, store::key(info), peaks.clone());
        }
        Ok(peaks)
    }

    /// Takes `rate` as the peak of `element` if it is the highest so far.
    fn raise(&mut self, element: &str, rate: f64, method: &str) {
        if self
            .arithmetic
            .get(element)
            .is_none_or(|&known| rate > known)
        {
            self.arithmetic.insert(element.into(), rate);
            if element == "f32" {
                self.method = method.into();
            }
        }
    }

    /// Whether it has what its fields promise, and only figures that a time can be worked out from.
    fn is_whole(&self) -> bool {
        let bandwidths = self.levels.iter().map(|it| &it.bytes_per_second);
        self.arithmetic.contains_key("f32")
            && self
                .levels
                .last()
                .is_some_and(|it| it.capacity_bytes.is_none())
            && (self.arithmetic.values().chain(bandwidths)).all(|it| it.is_finite() && *it > 0.0)
    }
}

/// The highest of each figure, since other work can only lower one.
fn best_of_rounds(mut measure: impl FnMut() -> Result<Peaks>) -> Result<Peaks> {
    let mut best = measure()?;
    let mut clean = usize::from(!best.disturbed);
    for _ in 1..MOST_ROUNDS {
        let round = measure()?;
        for (element, &rate) in &round.arithmetic {
            best.raise(element, rate, &round.method);
        }
        for (level, again) in best.levels.iter_mut().zip(&round.levels) {
            level.bytes_per_second = level.bytes_per_second.max(again.bytes_per_second);
        }
        clean += usize::from(!round.disturbed);
        if clean >= CLEAN_ROUNDS {
            break;
        }
    }
    best.disturbed = clean < CLEAN_ROUNDS;
    // No level counts as slower than a larger one, since its data could come from there.
    let mut outer = 0.0;
    for level in best.levels.iter_mut().rev() {
        outer = level.bytes_per_second.max(outer);
        level.bytes_per_second = outer;
    }
    Ok(best)
}

#[cfg(test)]
mod tests {
    use super::*;
    use halmark_hal::mock::MockBackend;
    use std::sync::Arc;

    pub(super) fn peaks(flops: f64, bytes_per_second: f64) -> Peaks {
        let mut peaks = Peaks::default();
        peaks.raise("f32", flops, "FMA");
        peaks.levels.push(Level {
            name: "memory".into(),
            capacity_bytes: None,
            bytes_per_second,
        });
        peaks
    }

    #[test]
    fn disturbed_rounds_are_tried_again_and_then_marked() {
        let settle = |rounds: &[(f64, f64, bool)]| {
            let mut rounds = rounds.iter();
            let best = best_of_rounds(|| {
                let &(flops, bytes, disturbed) = rounds.next().unwrap();
                Ok(Peaks {
                    disturbed,
                    ..peaks(flops, bytes)
                })
            });
            assert_eq!(rounds.len(), 0);
            best.unwrap()
        };
        let (busy, calm) = ((1.0, 9.0, true), (5.0, 2.0, false));
        assert_eq!(settle(&[calm, calm]), peaks(5.0, 2.0));
        assert_eq!(settle(&[busy, calm, calm]), peaks(5.0, 9.0));
        assert!(settle(&[busy, calm, busy, busy]).disturbed);
    }

    #[test]
    fn kept_peaks_need_no_measuring_and_a_cancelled_one_replaces_nothing() {
        let device = Device::new(Arc::new(MockBackend::default()));
        let (folder, cancel) = (tempfile::tempdir().unwrap(), AtomicBool::new(true));
        store::keep(folder.path(), store::key(device.info()), peaks(1.0, 2.0)).unwrap();
        let error = Peaks::measure(&device, Some(folder.path()), &cancel, &|_| {}).unwrap_err();
        assert!(error.to_string().contains("cancelled"), "{error}");
        let kept = Peaks::of(&device, Some(folder.path()), &cancel, &|_| {});
        assert_eq!(kept.unwrap(), peaks(1.0, 2.0));
    }
}
