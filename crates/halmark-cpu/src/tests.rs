//! Tests through the device contract, with kernels written in Rust.

#![allow(unsafe_code)]
#![expect(deprecated, reason = "the safe constructors open the same devices")]

mod commands;
mod crashes;
mod denormals;
mod loading;
mod sharing;
mod streams;
mod stress;
mod timing;

use crate::abi::{DispatchState, Environment, KernelFn, WorkgroupState};
use crate::kernel::{Kernel, Kernels, Library};
use crate::{WorkerPool, local_sync, local_task};
use halmark_hal::{
    Binding, Buffer, CommandBuffer, CommandRecorder, Device, Dispatch, Executable, FunctionInfo,
    Result, Submission, Workgroups,
};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::time::{Duration, Instant};

const LOCAL_MEMORY_BYTES: u32 = 8192;

/// What a kernel is given, with checked access.
struct Call<'a> {
    state: &'a DispatchState,
    workgroup: &'a WorkgroupState,
}

impl Call<'_> {
    fn index(&self) -> usize {
        let WorkgroupState { x, y, z, .. } = *self.workgroup;
        (x + self.state.count_x * (y + self.state.count_y * u32::from(z))) as usize
    }

    fn constant(&self, index: usize) -> u32 {
        assert!(index < self.state.constant_count.into());
        // SAFETY: The index is within the array.
        unsafe { *(self.state.constants as *const u32).add(index) }
    }

    fn words(&self, binding: usize) -> &[AtomicU32] {
        assert!(binding < self.state.binding_count.into());
        // SAFETY: The index is within both arrays, and these tests bind whole words.
        unsafe {
            let start = *(self.state.binding_addresses as *const *const AtomicU32).add(binding);
            let length = *(self.state.binding_lengths as *const usize).add(binding);
            std::slice::from_raw_parts(start, length / 4)
        }
    }
}

/// Defines a kernel that fails with status 1 unless its body is true.
macro_rules! kernel {
    ($(#[$doc:meta])* $name:ident, |$call:ident| $body:expr) => {
        $(#[$doc])*
        extern "C" fn $name(_: &Environment, state: &DispatchState, workgroup: &WorkgroupState) -> i32 {
            let $call = Call { state, workgroup };
            let succeeded: bool = $body;
            i32::from(!succeeded)
        }
    };
}
use kernel;

kernel!(
    /// Adds one to its workgroup's word, which must equal the first constant. Some workgroups
    /// spin first, for as many microseconds as the second says.
    advance,
    |call| {
        if call.constant(1) > 0 && call.index().is_multiple_of(3) {
            let start = Instant::now();
            while start.elapsed() < Duration::from_micros(call.constant(1).into()) {}
        }
        call.words(0)[call.index()].fetch_add(1, SeqCst) == call.constant(0)
    }
);

kernel!(
    /// Succeeds only if as many workgroups as the constant says are running at once.
    meet,
    |call| {
        let arrivals = &call.words(0)[0];
        arrivals.fetch_add(1, SeqCst);
        eventually(|| arrivals.load(SeqCst) >= call.constant(0))
    }
);

/// The limit only turns a hang into a failure.
fn eventually(condition: impl Fn() -> bool) -> bool {
    let start = Instant::now();
    while !condition() && start.elapsed() < Duration::from_secs(60) {
        std::thread::sleep(Duration::from_micros(100));
    }
    condition()
}

fn executable(entry: KernelFn, constants: usize, bindings: usize) -> Executable {
    let mut kernel = Kernel::new(
        "tested",
        crate::kernel::Entry::Native(entry),
        Library::new(Box::new(()), &[], Default::default()),
    );
    kernel.local_memory_bytes = LOCAL_MEMORY_BYTES;
    let function = FunctionInfo::new("tested", constants, bindings);
    Executable::new(vec![function], Box::new(Kernels(vec![Arc::new(kernel)])))
}

fn launch(code: &Executable, counts: [u32; 3], constants: &[u32], binding: Binding) -> Dispatch {
    let counts = Workgroups::Count(counts);
    Dispatch::new(code.clone(), 0, counts, constants.to_vec(), vec![binding]).unwrap()
}

fn slot(slot: usize, offset: u64) -> Binding {
    Binding::Slot {
        slot,
        offset,
        length: None,
    }
}

fn task_device(workers: usize) -> Device {
    local_task(&WorkerPool::new(workers).unwrap()).unwrap()
}

fn devices() -> [Device; 3] {
    [local_sync().unwrap(), task_device(1), task_device(5)]
}

fn record(device: &Device, body: impl FnOnce(&mut CommandRecorder) -> Result<()>) -> CommandBuffer {
    let mut recorder = CommandRecorder::new();
    body(&mut recorder).unwrap();
    device.create_command_buffer(recorder).unwrap()
}

fn run(device: &Device, body: impl FnOnce(&mut CommandRecorder) -> Result<()>) -> Result<()> {
    device.submit(Submission::new(&record(device, body)))
}

fn bytes(device: &Device, buffer: &Buffer) -> Vec<u8> {
    let mut bytes = vec![0; buffer.size() as usize];
    device.read(buffer, 0, &mut bytes).unwrap();
    bytes
}

fn words(device: &Device, buffer: &Buffer) -> Vec<u32> {
    let bytes = bytes(device, buffer);
    let (words, _) = bytes.as_chunks();
    words.iter().copied().map(u32::from_le_bytes).collect()
}
