//! Commands, lowered once to a flat form that any CPU device can run.

use crate::abi::DispatchState;
use crate::assembly::Call;
use crate::cost::{self, Estimate, RunCounter};
use crate::kernel::{History, Kernel, Kernels};
use crate::memory::Memory;
use halmark_hal::{
    Binding, Buffer, BufferRange, Command, Dispatch, Error, ErrorKind, HostBytes, Result,
    Workgroups,
};
use std::ops::Range;
use std::ptr;
use std::sync::Arc;

/// A transfer is shared among workers in units of this size.
pub(crate) const TRANSFER_UNIT_BYTES: usize = 64 << 10;
/// About what one core copies. Unlike a kernel's speed, it varies too little to be worth measuring.
const TRANSFER_BYTES_PER_NS: u64 = 16;
/// Safe code can reach a back end past its device, so what memory safety rests on is asserted.
const CHECKED: &str = "the recorder checks commands";

#[derive(Default)]
pub(crate) struct Plan {
    pub(crate) steps: Vec<Step>,
    pub(crate) stages: Vec<Stage>,
    /// The memory that the steps use, each step's side by side.
    pub(crate) places: Vec<Place>,
    /// The most that any of the kernels needs.
    pub(crate) local_memory_bytes: u32,
    /// `None` for a slot that is not used.
    pub(crate) slot_needs: Vec<Option<SlotNeed>>,
    pub(crate) runs: RunCounter,
    /// What the calls point to.
    constants: Vec<u32>,
    /// The owners of the fixed places.
    buffers: Vec<Buffer>,
    host_bytes: Vec<HostBytes>,
}

/// A run of steps that no barrier divides.
pub(crate) struct Stage {
    pub(crate) steps: Range<usize>,
    /// Whether it is known to leave nothing for a second thread.
    pub(crate) is_one_unit: bool,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct SlotNeed {
    length: u64,
    is_written: bool,
}

#[repr(C)]
pub(crate) struct Step {
    /// It comes first, so that the assembly can go from step to step. A transfer has only a place.
    pub(crate) call: Call,
    pub(crate) command_index: usize,
    pub(crate) action: Action,
}

pub(crate) enum Action {
    /// Fills its one place. The pattern is repeated to eight bytes.
    Fill { pattern: [u8; 8], length: usize },
    /// Copies its first place to its second.
    Copy { length: usize },
    /// Its places are its bindings, and then the workgroup counts if those are indirect.
    Dispatch(Launch),
}

pub(crate) struct Launch {
    pub(crate) kernel: Arc<Kernel>,
    /// `None` if the counts are indirect.
    pub(crate) grid: Option<Grid>,
    bound_bytes: u64,
    estimate: Estimate,
}

/// The units of work in a step: workgroups, or pieces of a transfer.
#[derive(Clone, Copy)]
pub(crate) struct Grid {
    pub(crate) counts: [u32; 3],
    pub(crate) units: u32,
}

pub(crate) enum Place {
    Fixed {
        address: usize,
        length: usize,
    },
    Slot {
        slot: usize,
        offset: usize,
        length: Option<usize>,
    },
}

impl Plan {
    pub(crate) fn new(commands: &[Command]) -> Result<Self> {
        let mut plan = Self::default();
        // Many recordings run only once, so growing these would be a fair part of their cost.
        let (mut barriers, mut places) = (0, 0);
        for command in commands {
            match command {
                Command::Barrier => barriers += 1,
                Command::Dispatch(dispatch) => places += dispatch.bindings().len(),
                _ => places += 2,
            }
        }
        plan.steps.reserve_exact(commands.len() - barriers);
        plan.stages.reserve_exact(barriers + 1);
        plan.places.reserve_exact(places);
        for (command_index, command) in commands.iter().enumerate() {
            if matches!(command, Command::Barrier) {
                plan.end_stage();
                continue;
            }
            let mut call = Call {
                first_place: plan.places.len(),
                ..Call::default()
            };
            let action = plan.lower(command, &mut call)?;
            plan.steps.push(Step {
                call,
                command_index,
                action,
            });
        }
        plan.end_stage();
        // The constants have stopped moving, so their offsets can become addresses.
        let constants = plan.constants.as_ptr().expose_provenance();
        for step in &mut plan.steps {
            step.call.state.constants += constants;
        }
        Ok(plan)
    }

    pub(crate) fn constants_of(&self, step: &Step) -> &[u32] {
        let first = (step.call.state.constants - self.constants.as_ptr().addr()) / size_of::<u32>();
        &self.constants[first..][..step.call.state.constant_count.into()]
    }

    /// Whether the whole plan is known to take less than `limit_ns`.
    pub(crate) fn is_cheaper_than(&self, limit_ns: u64) -> bool {
        let mut total_ns = 0_u64;
        self.steps.iter().all(|step| {
            let cost_ns = step.grid().map_or(cost::UNKNOWN, |it| step.cost_ns(it));
            total_ns = total_ns.saturating_add(cost_ns);
            total_ns < limit_ns
        })
    }

    fn end_stage(&mut self) {
        let start = self.stages.last().map_or(0, |stage| stage.steps.end);
        let is_one_unit =
            matches!(&self.steps[start..], [step] if step.grid().is_some_and(|it| it.units <= 1));
        let steps = start..self.steps.len();
        self.stages.push(Stage { steps, is_one_unit });
    }

    fn lower(&mut self, command: &Command, call: &mut Call) -> Result<Action> {
        Ok(match command {
            Command::Fill {
                target, pattern, ..
            } => Action::Fill {
                pattern: std::array::from_fn(|index| pattern[index % pattern.len()]),
                length: self.add_target(target, None)?,
            },
            Command::Update { source, target, .. } => {
                self.places.push(Place::Fixed {
                    address: source.as_ptr().expose_provenance(),
                    length: source.len(),
                });
                self.host_bytes.push(source.clone());
                let length = self.add_target(target, Some(source.len()))?;
                Action::Copy { length }
            }
            Command::Copy { source, target, .. } => {
                let source_length = self.add_place(source)?;
                let length = self.add_target(target, Some(source_length))?;
                Action::Copy { length }
            }
            Command::Dispatch(dispatch) => Action::Dispatch(self.lower_dispatch(dispatch, call)?),
            other => {
                let message = format!("the CPU devices cannot run {other:?}");
                return Err(Error::new(ErrorKind::Unsupported, message));
            }
        })
    }

    fn lower_dispatch(&mut self, dispatch: &Dispatch, call: &mut Call) -> Result<Launch> {
        let Kernels(kernels) = dispatch.executable().code()?;
        let kernel = Arc::clone(&kernels[dispatch.function_index()]);
        let mut bound_bytes = 0_u64;
        for binding in dispatch.bindings() {
            bound_bytes = bound_bytes.saturating_add(self.add_place(binding)? as u64);
        }
        let grid = match dispatch.workgroups() {
            Workgroups::Count(counts) => Some(Grid::new(*counts, &kernel)?),
            Workgroups::Indirect(counts) => {
                assert_eq!(self.add_place(counts)?, size_of::<[u32; 3]>(), "{CHECKED}");
                None
            }
        };
        let [size_x, size_y, size_z] = kernel.workgroup_size;
        // Both counts equal the function's, which the executable stores in one byte each.
        call.state = DispatchState {
            size_x,
            size_y,
            size_z: size_z as u16,
            constant_count: dispatch.constants().len() as u16,
            binding_count: dispatch.bindings().len() as u8,
            constants: size_of_val(&self.constants[..]),
            ..DispatchState::default()
        };
        call.environment = ptr::from_ref(&kernel.library.environment).expose_provenance();
        call.label = ptr::from_ref(&kernel.label).expose_provenance();
        call.local_memory_bytes = kernel.local_memory_bytes;
        if let Some(grid) = grid.filter(|grid| grid.units > 0) {
            call.aim(&kernel, grid.counts, grid.units);
        }
        self.constants.extend_from_slice(dispatch.constants());
        self.local_memory_bytes = self.local_memory_bytes.max(kernel.local_memory_bytes);
        Ok(Launch {
            kernel,
            grid,
            bound_bytes,
            estimate: Estimate::default(),
        })
    }

    /// Adds the place that a transfer writes, and returns its length.
    fn add_target(&mut self, target: &Binding, source_length: Option<usize>) -> Result<usize> {
        let length = self.add_place(target)?;
        assert!(
            target.length().is_some() && source_length.is_none_or(|it| it == length),
            "{CHECKED}"
        );
        match target {
            Binding::Direct(range) => assert!(range.buffer().is_writable(), "{CHECKED}"),
            Binding::Slot { slot, .. } => {
                self.slot_needs[*slot].get_or_insert_default().is_written = true
            }
        }
        Ok(length)
    }

    /// Returns the length, or zero if it depends on the submission.
    fn add_place(&mut self, binding: &Binding) -> Result<usize> {
        let place = match *binding {
            Binding::Direct(ref range) => {
                let buffer = range.buffer();
                self.buffers.push(buffer.clone());
                Place::Fixed {
                    address: buffer.storage::<Memory>()?.address() + range.offset() as usize,
                    length: range.length() as usize,
                }
            }
            Binding::Slot {
                slot,
                offset,
                length,
            } => {
                if slot >= self.slot_needs.len() {
                    self.slot_needs.resize(slot + 1, None);
                }
                let need = self.slot_needs[slot].get_or_insert_default();
                need.length = offset.saturating_add(length.unwrap_or(0)).max(need.length);
                Place::Slot {
                    slot,
                    offset: offset as usize,
                    length: length.map(|length| length as usize),
                }
            }
        };
        self.places.push(place);
        Ok(binding.length().unwrap_or(0) as usize)
    }
}

impl SlotNeed {
    #[inline]
    pub(crate) fn is_met_by(&self, range: &BufferRange) -> bool {
        range.length() >= self.length && (!self.is_written || range.buffer().is_writable())
    }
}

impl Step {
    #[inline]
    pub(crate) fn launch(&self) -> Option<&Launch> {
        match &self.action {
            Action::Dispatch(launch) => Some(launch),
            _ => None,
        }
    }

    /// The units of work, unless they are read when the step starts.
    #[inline]
    pub(crate) fn grid(&self) -> Option<Grid> {
        match &self.action {
            Action::Dispatch(launch) => launch.grid,
            Action::Fill { length, .. } | Action::Copy { length } => {
                let units = length.div_ceil(TRANSFER_UNIT_BYTES) as u32;
                let counts = [units, 1, 1];
                Some(Grid { counts, units })
            }
        }
    }

    /// How long one thread would take, or [`cost::UNKNOWN`].
    #[inline]
    pub(crate) fn cost_ns(&self, grid: Grid) -> u64 {
        match &self.action {
            Action::Dispatch(launch) => launch.workgroup_ns().saturating_mul(grid.units.into()),
            Action::Fill { length, .. } | Action::Copy { length } => {
                *length as u64 / TRANSFER_BYTES_PER_NS
            }
        }
    }
}

impl Launch {
    #[inline]
    pub(crate) fn history(&self) -> &History {
        self.kernel.history(self.bound_bytes)
    }

    #[inline]
    fn workgroup_ns(&self) -> u64 {
        match self.estimate.ns() {
            cost::UNKNOWN => self.history().estimate.ns(),
            known => known,
        }
    }

    pub(crate) fn record_cost(&self, grid: Grid, busy_ns: f64) {
        if grid.units > 0 {
            let workgroup_ns = (busy_ns as u64).div_ceil(grid.units.into());
            self.estimate.record(workgroup_ns);
            self.history().estimate.record(workgroup_ns);
        }
    }
}

impl Grid {
    pub(crate) fn new(counts: [u32; 3], kernel: &Kernel) -> Result<Self> {
        let [x, y, z] = counts;
        let total = u128::from(x) * u128::from(y) * u128::from(z);
        match u32::try_from(total) {
            Ok(units) if units == 0 || z <= u16::MAX.into() => Ok(Self { counts, units }),
            _ => Err(Error::new(
                ErrorKind::LimitExceeded,
                format!(
                    "dispatch {} has {x}x{y}x{z} workgroups, but the limits are {} along z and {} \
                     in all; check the shapes of the inputs",
                    kernel.label,
                    u16::MAX,
                    u32::MAX
                ),
            )),
        }
    }
}
