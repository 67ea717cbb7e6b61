//! A plan bound to the memory of one submission.

#![allow(unsafe_code)]

use crate::assembly;
use crate::memory::Memory;
use crate::plan::{Action, Grid, Launch, Place, Plan, Step, TRANSFER_UNIT_BYTES};
use halmark_hal::{BufferRange, Result};
use std::ops::Range;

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
    pub(crate) starts: &'a [usize],
    pub(crate) lengths: &'a [usize],
    pub(crate) concurrency: u8,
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
        let address =
            self.starts[step.call.first_place + usize::from(step.call.state.binding_count)];
        let mut counts = [0_u32; 3];
        let target = counts.as_mut_ptr().expose_provenance();
        // SAFETY: The plan has checked that the place has twelve bytes.
        unsafe { assembly::copy(address, target, size_of_val(&counts)) };
        Grid::new(counts.map(u32::from_le), &launch.kernel)
    }

    /// Runs some units of a fill or a copy.
    #[inline(always)]
    pub(crate) fn transfer(&self, step: &Step, units: Range<u32>) {
        let length = self.lengths[step.call.first_place];
        let offset = |unit: u32| (unit as usize * TRANSFER_UNIT_BYTES).min(length);
        let mut bytes = offset(units.start)..offset(units.end);
        let first = self.starts[step.call.first_place];
        if let Action::Fill { pattern, .. } = step.action {
            // SAFETY: The bytes are within a writable place.
            return unsafe { assembly::fill(first + bytes.start, bytes.len(), pattern) };
        }
        let target = self.starts[step.call.first_place + 1];
        if first.abs_diff(target) < length {
            // The pieces of an overlapping copy depend on each other, so the first does them all.
            bytes = 0..if units.start == 0 { length } else { 0 };
        }
        // SAFETY: The bytes are within two places of one length, and the second is writable.
        unsafe { assembly::copy(first + bytes.start, target + bytes.start, bytes.len()) }
    }
}
