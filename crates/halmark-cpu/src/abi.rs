//! What compiled kernels expect to be given. Pointers are held as addresses, since the memory
//! behind them may alias and is used on many threads.

/// The only version of the library interface that these layouts describe.
pub(crate) const VERSION: u32 = 6;

/// The one symbol that an executable exports.
pub(crate) const QUERY_SYMBOL: &str = "iree_hal_executable_library_query";

/// Runs one workgroup, and returns zero on success.
pub(crate) type KernelFn =
    unsafe extern "C" fn(&Environment, &DispatchState, &WorkgroupState) -> i32;

/// What is fixed for the life of an executable.
#[derive(Default)]
#[repr(C)]
pub(crate) struct Environment {
    pub(crate) constants: usize,
    pub(crate) import_thunk: usize,
    pub(crate) import_functions: usize,
    pub(crate) import_contexts: usize,
    pub(crate) processor_data: [u64; 8],
}

/// What all workgroups of a dispatch share.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct DispatchState {
    pub(crate) size_x: u32,
    pub(crate) size_y: u32,
    pub(crate) size_z: u16,
    pub(crate) constant_count: u16,
    pub(crate) count_x: u32,
    pub(crate) count_y: u32,
    pub(crate) count_z: u16,
    pub(crate) max_concurrency: u8,
    pub(crate) binding_count: u8,
    pub(crate) constants: usize,
    pub(crate) binding_addresses: usize,
    pub(crate) binding_lengths: usize,
}

/// What is one workgroup's own.
#[derive(Default)]
#[repr(C)]
pub(crate) struct WorkgroupState {
    pub(crate) x: u32,
    pub(crate) y: u32,
    pub(crate) z: u16,
    pub(crate) reserved: u16,
    pub(crate) processor_id: u32,
    pub(crate) local_memory: usize,
    pub(crate) local_memory_size: u32,
}

#[cfg(target_pointer_width = "64")]
const _: () = {
    assert!(size_of::<Environment>() == 96);
    assert!(size_of::<DispatchState>() == 48);
    assert!(size_of::<WorkgroupState>() == 32);
};
