//! One measurement of a GPU that runs only compiled modules, such as a CUDA device.
//!
//! Its arithmetic is what its maker rates it for, and its bandwidth is that of its driver's copies.

use super::{Level, Peaks, Step};
use halmark_hal::{Buffer, CommandRecorder, Device, Result, Submission};
use std::time::Instant;

/// The size of the test buffer, which is four times any GPU's cache. A GPU with little memory gets
/// less.
const MOST_BYTES: u64 = 1 << 30;
/// Each timing copies this many times the buffer, so that its submit and wait count for little.
const PASSES: u64 = 4;
const MOST_COPIES: u64 = 256;

pub(super) struct Rig<'a> {
    device: &'a Device,
    flops: u64,
    cache_bytes: u64,
    data: Buffer,
}

impl<'a> Rig<'a> {
    /// `None` if the device has no rating.
    pub(super) fn new(device: &'a Device) -> Result<Option<Self>> {
        let limit = |name| Some(device.info().limits.iter().find(|it| it.0 == name)?.1);
        let [Some(flops), Some(cache_bytes), Some(memory_bytes)] =
            ["rated_f32_flops", "l2_cache_size", "max_buffer_size"].map(limit)
        else {
            return Ok(None);
        };
        let data = device.allocate(MOST_BYTES.min(memory_bytes / 8))?;
        Ok(Some(Self {
            device,
            flops,
            cache_bytes,
            data,
        }))
    }

    pub(super) fn measure(&self, step: Step<'_>) -> Result<Peaks> {
        step("bandwidth")?;
        let mut peaks = Peaks::default();
        peaks.raise("f32", self.flops as f64, "rated, not measured");
        // Some chips let one multiprocessor use only half of their L2.
        for (name, capacity_bytes, bytes) in [
            ("L2", Some(self.cache_bytes), self.cache_bytes / 2),
            ("memory", None, self.data.size()),
        ] {
            let half = (bytes.min(self.data.size()) / 2) & !255;
            let Some(copies) = (PASSES * self.data.size()).checked_div(2 * half) else {
                continue;
            };
            let (copies, mut recorder) = (copies.min(MOST_COPIES), CommandRecorder::new());
            // A GPU may compress a buffer of zeros, and so copy it too fast.
            recorder.fill(self.data.range(0, half)?.into(), &[1, 2, 3, 4])?;
            for _ in 0..copies {
                recorder.barrier();
                recorder.copy(
                    self.data.range(0, half)?.into(),
                    self.data.range(half, half)?.into(),
                )?;
            }
            let commands = self.device.create_command_buffer(recorder)?;
            let start = Instant::now();
            self.device.submit(Submission::new(&commands))?;
            self.device.wait_idle()?;
            let bytes_per_second = ((2 * copies + 1) * half) as f64 / start.elapsed().as_secs_f64();
            peaks.levels.push(Level {
                name: name.into(),
                capacity_bytes,
                bytes_per_second,
            });
        }
        Ok(peaks)
    }
}
