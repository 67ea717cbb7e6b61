//! A loaded function, and what is known of its cost.

use crate::abi::{Environment, KernelFn};
use crate::cost::{Estimate, RunCounter};
use crate::host;
use crate::plugin::Imports;
use halmark_hal::Payload;
use std::sync::Arc;

const SIZE_CLASSES: usize = 40;

/// The code of an executable: its kernels, by function index.
pub(crate) struct Kernels(pub(crate) Vec<Arc<Kernel>>);

/// What the kernels of an executable share.
pub(crate) struct Library {
    pub(crate) environment: Environment,
    _constants: Vec<u32>,
    _imports: Imports,
    _code: Payload,
}

impl Library {
    pub(crate) fn new(code: Payload, constants: &[u32], imports: Imports) -> Arc<Self> {
        let constants = constants.to_vec();
        let mut environment = Environment {
            constants: constants.as_ptr().expose_provenance(),
            ..Environment::for_host()
        };
        imports.enter(&mut environment);
        Arc::new(Self {
            environment,
            _constants: constants,
            _imports: imports,
            _code: code,
        })
    }
}

impl Environment {
    pub(crate) fn for_host() -> Self {
        let mut environment = Self::default();
        environment.processor_data[0] = host::processor_word();
        environment
    }
}

pub(crate) enum Entry {
    Native(KernelFn),
    /// VMVX code, and the kernel's index there.
    Interpreted(halmark_vmvx::Executable, usize),
}

pub(crate) struct Kernel {
    /// The name, escaped for messages.
    pub(crate) label: String,
    pub(crate) workgroup_size: [u32; 3],
    pub(crate) local_memory_bytes: u32,
    pub(crate) entry: Entry,
    pub(crate) library: Arc<Library>,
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
    pub(crate) fn new(name: &str, entry: Entry, library: Arc<Library>) -> Self {
        Self {
            label: halmark_text::inert(name),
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
}
