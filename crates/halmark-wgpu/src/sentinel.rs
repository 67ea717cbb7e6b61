//! Noticing work that the system killed. On Metal, wgpu reports it as done.
//!
//! Each pass is a command buffer there, and one that is killed runs no further. So a pass ends with
//! a kernel that counts, and a batch ends with a copy of the count.

use crate::encode::{Grid, Launch, Op};
use crate::gpu::Gpu;
use crate::kernel::{Groups, Kernel};
use crate::memory::{self, WORD};
use crate::transfer::{Place, copy_words};
use crate::wgsl;
use halmark_hal::{Error, ErrorKind, Result};
use std::sync::Arc;

const COUNT: &str = "
@group(0) @binding(0) var<storage, read_write> passes: u32;
@compute @workgroup_size(1) fn count() { passes += 1u; }";

pub(crate) struct Sentinel {
    kernel: Arc<Kernel>,
    groups: Groups,
    counter: wgpu::Buffer,
    passes: u32,
    idle: Vec<wgpu::Buffer>,
}

/// The count after a batch, and what it should be.
pub(crate) struct Roll {
    copy: wgpu::Buffer,
    passes: u32,
}

impl Sentinel {
    pub(crate) fn new(gpu: &Gpu) -> Result<Self> {
        let (kernel, counter) = (wgsl::built_in(gpu, COUNT)?, memory::on_device(gpu, WORD)?);
        Ok(Self {
            groups: kernel.bind_whole(gpu, std::slice::from_ref(&counter))?,
            kernel,
            counter,
            passes: 0,
            idle: Vec::new(),
        })
    }

    /// Adds the counting to a batch. A timed dispatch gets none, since that would be in its time.
    /// If it is killed, its last timestamp is not written and its sample is dropped.
    pub(crate) fn guard(&mut self, gpu: &Gpu, batch: &mut Vec<Op>) -> Result<Roll> {
        let shares_pass = |op: &Op| matches!(op, Op::Launch(launch) if launch.origin.is_none());
        for index in (0..batch.len()).rev() {
            if shares_pass(&batch[index]) && !batch.get(index + 1).is_some_and(shares_pass) {
                let count = Launch::new(&self.kernel, &self.groups, &[], Grid::Counts([1; 3]));
                batch.insert(index + 1, Op::Launch(count));
                self.passes = self.passes.wrapping_add(1);
            }
        }
        let copy = self
            .idle
            .pop()
            .map_or_else(|| memory::for_reading(gpu, WORD), Ok)?;
        copy_words(batch, Place(&self.counter, 0), Place(&copy, 0), WORD);
        Ok(Roll {
            copy,
            passes: self.passes,
        })
    }

    /// Fails the device unless every pass up to the batch of `roll`, which has ended, ran to its end.
    pub(crate) fn check(&mut self, gpu: &Gpu, roll: Roll) -> Result<()> {
        if gpu.inspect(&roll.copy, WORD, |bytes| bytes == roll.passes.to_le_bytes())? {
            self.idle.push(roll.copy);
            return Ok(());
        }
        let message = "the system stopped the GPU's work before its end, as it does when a kernel \
                       faults or holds up the display; use smaller sizes or a smaller --batch_size";
        Err(gpu.fail(Error::new(ErrorKind::DeviceLost, message)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pass_that_does_not_reach_its_end_fails_the_device() {
        let gpu = crate::adapter::test_gpu();
        let (mut sentinel, work) = (Sentinel::new(&gpu).unwrap(), Sentinel::new(&gpu).unwrap());
        let mut run = |killed: Option<usize>| {
            let launch = || {
                Op::Launch(Launch::new(
                    &work.kernel,
                    &work.groups,
                    &[],
                    Grid::Counts([1; 3]),
                ))
            };
            let clear = Op::Clear {
                target: (work.counter.clone(), 0),
                length: WORD,
            };
            let mut batch = vec![launch(), launch(), clear, launch()];
            let roll = sentinel.guard(&gpu, &mut batch)?;
            assert_eq!(batch.len(), 7);
            // What follows the first launch of a killed pass does not run, and later passes do.
            killed.inspect(|&first| drop(batch.drain(first + 1..first + 3)));
            gpu.wait(&crate::encode::submit(&gpu, &batch, None)?)?;
            sentinel.check(&gpu, roll)
        };
        run(None).and_then(|()| run(None)).unwrap();
        assert_eq!(run(Some(0)).unwrap_err().kind(), ErrorKind::DeviceLost);
        assert!(gpu.check().is_err());
    }
}
