//! A loaded function, and the loop over its workgroups.

#![allow(unsafe_code)]

use crate::abi::{DispatchState, Environment, KernelFn, WorkgroupState};
use crate::cost::{Estimate, RunCounter};
use crate::memory::Memory;
use crate::{crash, host};
use halmark_hal::{Error, ErrorKind, Payload, Result};
use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

const SIZE_CLASSES: usize = 40;

/// The code of an executable: its kernels, by function index.
pub(crate) struct Kernels(pub(crate) Vec<Arc<Kernel>>);

/// What the kernels of an executable share.
pub(crate) struct Library {
    pub(crate) environment: Environment,
    _constants: Vec<u32>,
    _code: Payload,
}

impl Library {
    pub(crate) fn new(code: Payload, constants: &[u32]) -> Arc<Self> {
        let constants = constants.to_vec();
        let mut environment = Environment {
            constants: constants.as_ptr().expose_provenance(),
            ..Environment::default()
        };
        environment.processor_data[0] = host::processor_word();
        Arc::new(Self {
            environment,
            _constants: constants,
            _code: code,
        })
    }
}

pub(crate) struct Kernel {
    /// The name, escaped for messages.
    pub(crate) label: String,
    pub(crate) workgroup_size: [u32; 3],
    pub(crate) local_memory_bytes: u32,
    entry: KernelFn,
    library: Arc<Library>,
    /// By the size of the bindings, since one kernel may serve shapes of any size.
    history: [History; SIZE_CLASSES],
}

/// What earlier recordings have learnt, for one that runs for the first time.
#[derive(Default)]
pub(crate) struct History {
    pub(crate) estimate: Estimate,
    pub(crate) runs: RunCounter,
}

impl Kernel {
    /// `library` must keep the code of `entry` alive.
    pub(crate) fn new(name: &str, entry: KernelFn, library: Arc<Library>) -> Self {
        Self {
            label: name.escape_debug().to_string(),
            workgroup_size: [1; 3],
            local_memory_bytes: 0,
            entry,
            library,
            history: std::array::from_fn(|_| History::default()),
        }
    }

    #[inline]
    pub(crate) fn history(&self, bound_bytes: u64) -> &History {
        &self.history[((bound_bytes | 1).ilog2() as usize).min(SIZE_CLASSES - 1)]
    }

    /// Runs some workgroups, numbered along x first.
    ///
    /// # Safety
    ///
    /// The addresses in `state` must be those of live arrays with the counts that it gives, and
    /// the bindings must be alive.
    #[inline(always)]
    pub(crate) unsafe fn run(&self, state: &DispatchState, workgroups: Range<u32>) -> Result<()> {
        let mut workgroup = WorkgroupState::default();
        if workgroups.start != 0 {
            let row = workgroups.start / state.count_x;
            workgroup.x = workgroups.start % state.count_x;
            workgroup.y = row % state.count_y;
            workgroup.z = (row / state.count_y) as u16;
        }
        if self.local_memory_bytes != 0 {
            workgroup.local_memory = local_memory(self.local_memory_bytes)?;
            workgroup.local_memory_size = self.local_memory_bytes;
        }
        let _running = crash::Running::enter(&self.label);
        for _ in workgroups {
            // SAFETY: The code is trusted and alive, and the caller vouches for its arguments.
            let status = unsafe { (self.entry)(&self.library.environment, state, &workgroup) };
            if status != 0 {
                return Err(self.failure(status, &workgroup));
            }
            workgroup.x += 1;
            if workgroup.x == state.count_x {
                workgroup.x = 0;
                workgroup.y += 1;
                if workgroup.y == state.count_y {
                    workgroup.y = 0;
                    workgroup.z += 1;
                }
            }
        }
        Ok(())
    }

    #[cold]
    fn failure(&self, status: i32, WorkgroupState { x, y, z, .. }: &WorkgroupState) -> Error {
        Error::new(
            ErrorKind::Failed,
            format!(
                "dispatch {} failed with status {status} in workgroup ({x}, {y}, {z})",
                self.label
            ),
        )
    }
}

/// The address of this thread's scratch memory, valid until the next call.
fn local_memory(bytes: u32) -> Result<usize> {
    thread_local!(static MEMORY: RefCell<Option<Memory>> = const { RefCell::new(None) });
    MEMORY.with_borrow_mut(|slot| match slot {
        Some(memory) if memory.len() >= bytes as usize => Ok(memory.address()),
        _ => Ok(slot.insert(Memory::zeroed(bytes.into())?).address()),
    })
}
