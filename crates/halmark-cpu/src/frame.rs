//! A plan bound to the memory of one submission. Only this touches that memory.

#![allow(unsafe_code)]

use crate::abi::DispatchState;
use crate::memory::Memory;
use crate::plan::{Action, Grid, Launch, Place, Plan, Step, TRANSFER_UNIT_BYTES};
use halmark_hal::{BufferRange, Result};
use std::ops::Range;
use std::ptr::{self, with_exposed_provenance_mut as pointer};

/// Room for the resolved places of a plan, kept from one submission to the next.
#[derive(Default)]
pub(crate) struct Addresses {
    /// The address and the length of each slot.
    slots: Vec<(usize, usize)>,
    starts: Vec<usize>,
    lengths: Vec<usize>,
}

/// Every place is live memory for as long as this borrows the plan and the table. The steps that
/// it is given must be its plan's.
pub(crate) struct Frame<'a> {
    pub(crate) plan: &'a Plan,
    starts: &'a [usize],
    lengths: &'a [usize],
    concurrency: u8,
}

impl<'a> Frame<'a> {
    pub(crate) fn bind(
        plan: &'a Plan,
        table: &'a [Option<BufferRange>],
        workers: usize,
        room: &'a mut Addresses,
    ) -> Result<Self> {
        room.slots.resize(plan.slot_needs.len(), (0, 0));
        for (slot, need) in plan.slot_needs.iter().enumerate() {
            let Some(need) = need else { continue };
            let range = table[slot].as_ref().filter(|range| need.is_met_by(range));
            let range = range.expect("the device checks binding tables");
            let start = range.buffer().storage::<Memory>()?.address() + range.offset() as usize;
            room.slots[slot] = (start, range.length() as usize);
        }
        if room.starts.len() < plan.places.len() {
            room.starts.resize(plan.places.len(), 0);
            room.lengths.resize(plan.places.len(), 0);
        }
        let resolved = room.starts.iter_mut().zip(&mut room.lengths);
        for (place, (start, bytes)) in plan.places.iter().zip(resolved) {
            (*start, *bytes) = match *place {
                Place::Fixed { address, length } => (address, length),
                Place::Slot {
                    slot,
                    offset,
                    length,
                } => {
                    let (base, available) = room.slots[slot];
                    (base + offset, length.unwrap_or(available - offset))
                }
            };
        }
        Ok(Self {
            plan,
            starts: &room.starts,
            lengths: &room.lengths,
            concurrency: u8::try_from(workers).unwrap_or(u8::MAX),
        })
    }

    /// The step's units of work. Earlier stages must have ended.
    #[inline(always)]
    pub(crate) fn grid(&self, step: &Step) -> Result<Grid> {
        match (step.grid(), step.launch()) {
            (Some(grid), _) => Ok(grid),
            (None, Some(launch)) => self.read_grid(step, launch),
            (None, None) => unreachable!("only a dispatch can be indirect"),
        }
    }

    #[cold]
    fn read_grid(&self, step: &Step, launch: &Launch) -> Result<Grid> {
        let address = self.starts[step.first_place + usize::from(launch.binding_count)];
        // SAFETY: The plan has checked that the place has twelve bytes.
        let counts = unsafe { pointer::<[u32; 3]>(address).read_unaligned() };
        Grid::new(counts.map(u32::from_le), &launch.kernel)
    }

    /// Runs some of the step's units. Different threads may run different ones at once.
    // As a call, it would cost a tiny dispatch more than its kernel does.
    #[inline(always)]
    pub(crate) fn run(&self, step: &Step, grid: Grid, units: Range<u32>) -> Result<()> {
        let Action::Dispatch(launch) = &step.action else {
            self.transfer(step, units);
            return Ok(());
        };
        let [size_x, size_y, size_z] = launch.kernel.workgroup_size;
        let constants = &self.plan.constants[launch.first_constant..];
        let state = DispatchState {
            size_x,
            size_y,
            size_z: size_z as u16,
            constant_count: launch.constant_count,
            count_x: grid.counts[0],
            count_y: grid.counts[1],
            count_z: grid.counts[2] as u16,
            max_concurrency: self.concurrency,
            binding_count: launch.binding_count,
            constants: constants.as_ptr().expose_provenance(),
            binding_addresses: self.starts[step.first_place..].as_ptr().expose_provenance(),
            binding_lengths: self.lengths[step.first_place..]
                .as_ptr()
                .expose_provenance(),
        };
        // SAFETY: The plan holds the step's constants and places from those indices on.
        unsafe { launch.kernel.run(&state, units) }
    }

    fn transfer(&self, step: &Step, units: Range<u32>) {
        let length = self.lengths[step.first_place];
        let offset = |unit: u32| (unit as usize * TRANSFER_UNIT_BYTES).min(length);
        let mut bytes = offset(units.start)..offset(units.end);
        let first = self.starts[step.first_place];
        if let Action::Fill { pattern, .. } = step.action {
            // SAFETY: The bytes are within a writable place.
            return unsafe { fill(pointer(first + bytes.start), bytes.len(), pattern) };
        }
        let target = self.starts[step.first_place + 1];
        if first.abs_diff(target) < length {
            // The pieces of an overlapping copy depend on each other, so the first does them all.
            bytes = 0..if units.start == 0 { length } else { 0 };
        }
        let source = pointer::<u8>(first + bytes.start);
        // SAFETY: The bytes are within two places of one length, and the second is writable.
        unsafe { ptr::copy(source, pointer(target + bytes.start), bytes.len()) }
    }
}

/// # Safety
///
/// `target` must be valid for writing `length` bytes.
unsafe fn fill(target: *mut u8, length: usize, pattern: [u8; 8]) {
    if pattern == [pattern[0]; 8] {
        // SAFETY: The caller vouches for the range.
        return unsafe { target.write_bytes(pattern[0], length) };
    }
    let (words, tail) = (length / 8, length % 8);
    // SAFETY: The words and the tail make up that range.
    unsafe {
        (0..words).for_each(|word| target.cast::<[u8; 8]>().add(word).write(pattern));
        ptr::copy_nonoverlapping(pattern.as_ptr(), target.add(8 * words), tail);
    }
}
