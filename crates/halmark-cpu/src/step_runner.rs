//! One thread's way through the steps of a frame.
//!
//! On many processors, changing the floating-point mode costs more than a tiny dispatch does. So
//! consecutive dispatches run in one block of assembly, which changes it once for them all.

#![allow(unsafe_code)]

use crate::abi::{DispatchState, WorkgroupState};
use crate::assembly::{self, Call, Context};
use crate::frame::Frame;
use crate::kernel::Entry;
use crate::memory::Memory;
use crate::plan::{Grid, Step};
use crate::{crash, vmvx};
use halmark_hal::{Error, ErrorKind, Result};
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::ptr;

pub(crate) struct StepRunner<'a> {
    pub(crate) frame: &'a Frame<'a>,
    /// The first step that [`StepRunner::catch_up`] has yet to run.
    pub(crate) next_step: usize,
    context: Context,
}

impl<'a> StepRunner<'a> {
    #[inline(always)]
    pub(crate) fn new(frame: &'a Frame<'a>) -> Self {
        let context = Context {
            state: DispatchState::default(),
            workgroup: WorkgroupState::default(),
            float_modes: assembly::float_modes(),
            running: crash::RUNNING.with(Cell::as_ptr),
            starts: frame.starts.as_ptr().expose_provenance(),
            lengths: frame.lengths.as_ptr().expose_provenance(),
            concurrency: frame.concurrency,
            end: 0,
            saved: [0; 2],
        };
        Self {
            frame,
            next_step: 0,
            context,
        }
    }

    /// Runs the steps before `end` that have not run, whole and in order.
    #[inline(always)]
    pub(crate) fn catch_up(&mut self, end: usize) -> Result<()> {
        let steps = &self.frame.plan.steps[..end];
        while let Some(step) = steps.get(self.next_step) {
            self.next_step += if step.call.entry == 0 {
                let grid = self.frame.grid(step)?;
                self.run(step, grid, 0..grid.units).map(|()| 1)?
            } else {
                let rest = &steps[self.next_step..];
                // SAFETY: Each step starts with its call.
                unsafe { self.call(rest.as_ptr().cast(), rest) }?
            };
        }
        Ok(())
    }

    /// Runs some of a step's units. Different threads may run different ones at once.
    // It is inlined because a call would cost a tiny dispatch more than its kernel does.
    #[inline(always)]
    pub(crate) fn run(&mut self, step: &Step, grid: Grid, units: Range<u32>) -> Result<()> {
        let Some(launch) = step.launch() else {
            self.frame.transfer(step, units);
            return Ok(());
        };
        let mut part;
        let call = match units.len() as u32 {
            0 => return Ok(()),
            count if count == step.call.workgroups => &step.call,
            _ if let Entry::Interpreted(code, index) = &launch.kernel.entry => {
                // An interpreted kernel can crash too, but only by writing to a constant.
                crash::RUNNING.set(&launch.kernel.label);
                let ran = vmvx::run(self.frame, step, (code, *index), grid, units);
                crash::RUNNING.set(ptr::null());
                return ran;
            }
            count => {
                let (row, first) = (units.start / grid.counts[0], &mut self.context.workgroup);
                first.x = units.start % grid.counts[0];
                first.y = row % grid.counts[1];
                first.z = (row / grid.counts[1]) as u16;
                part = step.call;
                part.aim(&launch.kernel, grid.counts, count);
                &part
            }
        };
        // SAFETY: It is the step's call, or a part of that.
        unsafe { self.call(call, std::slice::from_ref(step)) }.map(drop)
    }

    /// Makes the calls of `steps` up to the first that has no entry, and returns how many it made.
    ///
    /// # Safety
    ///
    /// `calls` must point to a call for each step, as far apart as steps are. The first must have
    /// an entry.
    #[inline(always)]
    unsafe fn call(&mut self, calls: *const Call, steps: &[Step]) -> Result<usize> {
        if self.frame.plan.local_memory_bytes != 0 {
            self.context.workgroup.local_memory = local_memory(self.frame.plan.local_memory_bytes)?;
        }
        self.context.end = calls.addr() + size_of_val(steps);
        // SAFETY: The frame keeps the calls' code and memory alive, the context is this thread's,
        // and whoever opened the device vouches for the kernels.
        let (status, stop) =
            unsafe { assembly::run_calls::<{ size_of::<Step>() }>(calls, &mut self.context) };
        crash::RUNNING.set(ptr::null());
        let made = (stop.addr() - calls.addr()) / size_of::<Step>();
        match status {
            0 => Ok(made),
            _ => Err(failure(&steps[made], status, &self.context.workgroup)),
        }
    }
}

#[cold]
fn failure(step: &Step, status: i32, WorkgroupState { x, y, z, .. }: &WorkgroupState) -> Error {
    let label = &step.launch().expect("only a dispatch fails").kernel.label;
    Error::new(
        ErrorKind::Failed,
        format!("dispatch {label} failed with status {status} in workgroup ({x}, {y}, {z})"),
    )
}

/// The address of this thread's scratch memory, valid until the next call.
fn local_memory(bytes: u32) -> Result<usize> {
    thread_local!(static MEMORY: RefCell<Option<Memory>> = const { RefCell::new(None) });
    MEMORY.with_borrow_mut(|slot| match slot {
        Some(memory) if memory.len() >= bytes as usize => Ok(memory.address()),
        _ => Ok(slot.insert(Memory::zeroed(bytes.into())?).address()),
    })
}
