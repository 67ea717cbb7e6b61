//! Whether an adapter's timestamps tell the truth about a light, a heavy and a light kernel.

use super::Mode;
use super::stamps::{Reading, Stamps};
use crate::encode::{self, Grid, Launch, Op};
use crate::gpu::Gpu;
use crate::kernel::{Groups, Kernel};
use crate::{Timing, memory, wgsl};
use halmark_hal::Result;
use std::sync::Arc;
use std::time::Instant;

/// A busy host can spoil any one trial, but cannot make bad timestamps look good.
const TRIALS: usize = 6;
/// Far longer than a submit and a wait, and than a tick of any GPU's clock.
const FIRST_WALL_NS: f64 = 2e6;
/// Failed trials grow up to this, which outlasts a busy scheduler's delays.
const LAST_WALL_NS: f64 = 40e6;
const HEAVY_TRIPS: u32 = 4096;
const MAX_WORKGROUPS: u32 = 65535;

/// The best mode, of those that `timing` allows, that passes the test.
pub(crate) fn choose_mode(gpu: &Gpu, timing: Timing) -> Result<Mode> {
    let candidates: &[Mode] = match timing {
        _ if !gpu.features.contains(wgpu::Features::TIMESTAMP_QUERY) => return Ok(Mode::RoundTrip),
        Timing::HostRoundTrip => return Ok(Mode::RoundTrip),
        Timing::Isolated => &[Mode::Isolated],
        _ => &[Mode::Batched, Mode::Isolated],
    };
    let mut test = Test::new(gpu)?;
    for &mode in candidates {
        if test.passes(mode)? {
            return Ok(mode);
        }
    }
    Ok(Mode::RoundTrip)
}

struct Test<'a> {
    gpu: &'a Gpu,
    kernel: Arc<Kernel>,
    /// Kernels that share no buffer get no barrier between them, and so show whether the GPU overlaps them.
    groups: Vec<Groups>,
    stamps: Stamps,
    workgroups: u32,
}

impl<'a> Test<'a> {
    fn new(gpu: &'a Gpu) -> Result<Self> {
        let kernel = wgsl::built_in(gpu, include_str!("spin.wgsl"))?;
        Ok(Self {
            gpu,
            groups: (0..3)
                .map(|_| kernel.bind_whole(gpu, &[memory::on_device(gpu, 4)?]))
                .collect::<Result<_>>()?,
            kernel,
            stamps: Stamps::new(gpu)?,
            workgroups: 4,
        })
    }

    fn passes(&mut self, mode: Mode) -> Result<bool> {
        let mut failures = 0;
        while failures < TRIALS {
            let (readings, wall_ns) = self.trial(mode)?;
            let can_grow = self.workgroups < MAX_WORKGROUPS;
            if wall_ns >= FIRST_WALL_NS || !can_grow {
                if is_truthful(&readings, wall_ns) {
                    return Ok(true);
                }
                failures += 1;
            }
            if wall_ns < LAST_WALL_NS {
                self.workgroups = (self.workgroups * 3).min(MAX_WORKGROUPS);
            }
        }
        Ok(false)
    }

    /// What the timestamps say of the three kernels, and what the host's clock says of them all.
    fn trial(&self, mode: Mode) -> Result<(Vec<Reading>, f64)> {
        let gpu = self.gpu;
        let ops = [(0, 1, 1), (1, HEAVY_TRIPS, self.workgroups), (2, 1, 1)].map(
            |(index, trips, workgroups)| {
                let grid = Grid::Counts([workgroups, 1, 1]);
                Op::Launch(Launch::new(
                    &self.kernel,
                    &self.groups[index],
                    &[trips],
                    grid,
                ))
            },
        );
        let mut wall_ns = 0.0;
        let mut submit = |ops: &[Op], used| {
            let mut queries = self.stamps.queries(used);
            queries.every_launch = true;
            let commands = encode::encode(gpu, ops, Some(queries))?;
            let start = Instant::now();
            let work = gpu.submit(commands)?;
            gpu.wait(&work)?;
            wall_ns += start.elapsed().as_nanos() as f64;
            Result::<_>::Ok(work)
        };
        let last_work = if mode == Mode::Isolated {
            submit(&ops[..1], 0)?;
            submit(&ops[1..2], 1)?;
            submit(&ops[2..], 2)?
        } else {
            submit(&ops, 0)?
        };
        Ok((self.stamps.read(gpu, &last_work, ops.len())?, wall_ns))
    }
}

/// The heavy kernel must get most of the wall time, and all three no more than there was.
fn is_truthful(readings: &[Reading], wall_ns: f64) -> bool {
    let [Ok(before), Ok(heavy), Ok(after)] = readings else {
        return false;
    };
    let (light_ns, heavy_ns) = (before.duration_ns + after.duration_ns, heavy.duration_ns);
    heavy_ns >= 0.8 * wall_ns && heavy_ns >= 4.0 * light_ns && heavy_ns + light_ns <= 1.05 * wall_ns
}

#[cfg(test)]
mod tests {
    use super::super::stamps::Span;
    use super::*;
    use halmark_hal::SampleFault;

    fn readings(durations: [f64; 3]) -> [Reading; 3] {
        durations.map(|duration_ns| {
            Ok(Span {
                start_ns: 0.0,
                duration_ns,
            })
        })
    }

    #[test]
    fn only_timestamps_that_match_the_wall_clock_pass() {
        let truth = [10.0, 950.0, 10.0];
        assert!(is_truthful(&readings(truth), 1000.0));
        for wrong_period in [1.0 / 83.333, 0.75, 1.2, 83.333] {
            let scaled = truth.map(|duration| duration * wrong_period);
            assert!(!is_truthful(&readings(scaled), 1000.0), "{wrong_period}");
        }
        let charged_to_the_next = [10.0, 10.0, 950.0];
        assert!(!is_truthful(&readings(charged_to_the_next), 1000.0));
        let mut with_fault = readings(truth);
        with_fault[2] = Err(SampleFault::Overlapping);
        assert!(!is_truthful(&with_fault, 1000.0));
    }
}
