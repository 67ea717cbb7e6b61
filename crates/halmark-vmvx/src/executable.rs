//! A module of kernels, and each thread's instance of it.

use crate::{Microkernels, Outcome};
use halmark_vm::{Buffer, Export, Instance, List, Module, Ref, Value};
use std::cell::RefCell;
use std::ops::Range;
use std::sync::{Arc, Weak};

const SET_CONSTANTS: &str = "__set_constants";
/// No kernel gets more scratch memory than this.
const MAX_LOCAL_BYTES: usize = 256 << 20;

/// Kernels that any thread can run. Clones share them.
#[derive(Clone, Debug)]
pub struct Executable(Arc<Code>);

#[derive(Debug)]
struct Code {
    module: Module,
    constants: Vec<u32>,
    kernels: Vec<Kernel>,
}

/// A function of an [`Executable`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Kernel {
    /// The name.
    pub name: String,
    /// How many 32-bit constants a dispatch gives it.
    pub constant_count: usize,
    /// How many buffers it takes.
    pub binding_count: usize,
    local_bytes: usize,
}

/// Some workgroups of a dispatch.
#[derive(Clone, Debug)]
pub struct Workgroups {
    /// The size of the whole grid.
    pub counts: [u32; 3],
    /// Their numbers, where x changes fastest.
    pub numbers: Range<u32>,
}

type Instances = Vec<(Weak<Code>, Instance)>;

thread_local! {
    /// An instance has state, so each thread needs its own.
    static INSTANCES: RefCell<(Instances, Microkernels)> = RefCell::default();
}

fn words(words: &[u32]) -> Value {
    Ref::new(Buffer::new(
        words.iter().flat_map(|it| it.to_le_bytes()).collect(),
    ))
    .into()
}

impl Executable {
    /// Verifies and links `bytecode`, which gets `constants`.
    pub fn new(bytecode: &[u8], constants: &[u32]) -> Outcome<Self> {
        let module = Module::new(Arc::new(bytecode.to_vec()))?;
        let kernel = |export: &Export| {
            let number = |key| {
                export
                    .attributes()
                    .get(key)
                    .and_then(|it| it.parse().ok())
                    .unwrap_or(0)
            };
            Kernel {
                name: export.name().into(),
                constant_count: number("constant_count"),
                binding_count: number("binding_count"),
                local_bytes: number("local_memory"),
            }
        };
        let is_kernel = |it: &&Export| !matches!(it.name(), SET_CONSTANTS | "__init" | "__deinit");
        let kernels: Vec<Kernel> = module
            .exports()
            .iter()
            .filter(is_kernel)
            .map(kernel)
            .collect();
        if kernels.iter().any(|it| it.local_bytes > MAX_LOCAL_BYTES) {
            let limit = MAX_LOCAL_BYTES >> 20;
            return Err(
                format!("a kernel is past the limit of {limit} MiB of scratch memory").into(),
            );
        }
        let executable = Self(Arc::new(Code {
            module,
            constants: constants.into(),
            kernels,
        }));
        executable.with_instance(|_, _| Ok(()))?;
        Ok(executable)
    }

    /// The kernels, by their index.
    pub fn kernels(&self) -> &[Kernel] {
        &self.0.kernels
    }

    /// Runs `workgroups` of the kernel at `index` on this thread.
    ///
    /// # Panics
    /// If there is no such kernel, or if a workgroup is asked for while the x or y count is zero.
    pub fn run(
        &self,
        index: usize,
        constants: &[u32],
        bindings: impl Iterator<Item = Buffer>,
        workgroups: Workgroups,
    ) -> Outcome {
        let (kernel, [width, height, depth]) = (&self.0.kernels[index], workgroups.counts);
        let local = Ref::new(Buffer::new(vec![0; kernel.local_bytes]));
        let bindings = Ref::new(List::new(bindings.map(|it| Ref::new(it).into()).collect()));
        let mut arguments = vec![local.into(), words(constants), bindings.into()];
        // The workgroup's place, its size, and the grid's.
        arguments.extend([0, 0, 0, 1, 1, 1, width, height, depth].map(|it| Value::I32(it as i32)));
        self.with_instance(|instance, host| {
            let function = instance
                .function(&kernel.name)
                .expect("the kernel is an export");
            for number in workgroups.numbers {
                let place = [
                    number % width,
                    number / width % height,
                    number / width / height,
                ];
                arguments[3..6].clone_from_slice(&place.map(|it| Value::I32(it as i32)));
                instance.invoke(host, function, &arguments, &mut Vec::new())?;
            }
            Ok(())
        })
    }

    fn with_instance(
        &self,
        work: impl FnOnce(&mut Instance, &mut Microkernels) -> Outcome,
    ) -> Outcome {
        INSTANCES.with_borrow_mut(|(instances, host)| {
            if let Some((_, instance)) = instances
                .iter_mut()
                .find(|it| it.0.as_ptr() == Arc::as_ptr(&self.0))
            {
                return work(instance, host);
            }
            instances.retain(|it| it.0.strong_count() > 0);
            let mut instance = Instance::new(host, std::slice::from_ref(&self.0.module))?;
            if let Some(setter) = instance.function(SET_CONSTANTS) {
                instance.invoke(host, setter, &[words(&self.0.constants)], &mut Vec::new())?;
            }
            work(
                &mut instances.push_mut((Arc::downgrade(&self.0), instance)).1,
                host,
            )
        })
    }
}
