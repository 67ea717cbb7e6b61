//! The tests that every back end must pass, for its own test suite to call.
//!
//! ```
//! use halmark_hal::{Device, conformance, mock::MockBackend};
//! use std::sync::Arc;
//!
//! conformance::check(|| (Device::new(Arc::new(MockBackend::default())), None));
//! ```

mod dispatches;
mod ordering;
mod transfers;

use crate::{
    Binding, Buffer, CommandBuffer, CommandRecorder, Device, Dispatch, Executable, Result,
    Submission, Workgroups,
};
use std::thread;

/// Checks a back end against the contract of this crate.
///
/// `open` is called several times. It returns a new device and, unless only the cases without
/// dispatches are to run, an executable on it. That executable's first function takes one binding
/// and no constants. Each of its workgroups atomically adds one to the binding's first `u32`.
///
/// # Panics
///
/// If a case fails, with the names of all that did. One that waits for work which the device never
/// does will hang.
pub fn check(open: impl Fn() -> (Device, Option<Executable>) + Sync) {
    let open = || {
        let (device, kernel) = open();
        Subject { device, kernel }
    };
    let has_kernel = open().kernel.is_some();
    let dispatches = if has_kernel { dispatches::CASES } else { &[] };
    let fails = |(name, case): &&Case| {
        thread::scope(|scope| {
            // A panic's message starts with the name of its thread.
            let thread = thread::Builder::new().name((*name).to_owned());
            let run = || case(&open).unwrap_or_else(|error| panic!("{error}"));
            thread.spawn_scoped(scope, run).unwrap().join().is_err()
        })
    };
    let cases = [transfers::CASES, ordering::CASES, dispatches];
    let failed = Vec::from_iter(cases.into_iter().flatten().filter(fails).map(|it| it.0));
    assert!(failed.is_empty(), "the device fails {}", failed.join(", "));
}

type Open<'a> = &'a (dyn Fn() -> Subject + Sync);
type Case = (&'static str, fn(Open<'_>) -> Result<()>);

/// Lists functions with their names, as `CASES`.
macro_rules! cases {
    ($($case:ident),+ $(,)?) => {
        pub(super) const CASES: &[super::Case] = &[$((stringify!($case), $case)),+];
    };
}
use cases;

/// The device under test.
struct Subject {
    device: Device,
    kernel: Option<Executable>,
}

impl Subject {
    fn record(
        &self,
        add: impl FnOnce(&mut CommandRecorder) -> Result<()>,
    ) -> Result<CommandBuffer> {
        let mut recorder = CommandRecorder::new();
        add(&mut recorder)?;
        self.device.create_command_buffer(recorder)
    }

    fn run(&self, submission: Submission<'_>) -> Result<()> {
        self.device.submit(submission)?;
        self.device.wait_idle()
    }

    fn bytes(&self, buffer: &Buffer) -> Result<Vec<u8>> {
        let mut bytes = vec![0xa5; buffer.size() as usize];
        self.device.read(buffer, 0, &mut bytes).map(|()| bytes)
    }

    fn word(&self, buffer: &Buffer, offset: u64) -> Result<u32> {
        let mut bytes = [0xa5; 4];
        self.device.read(buffer, offset, &mut bytes)?;
        Ok(u32::from_le_bytes(bytes))
    }

    fn launch(&self, workgroups: Workgroups, count: Binding) -> Result<Dispatch> {
        let kernel = self.kernel.clone().expect("the case needs a kernel");
        Dispatch::new(kernel, 0, workgroups, vec![], vec![count])
    }
}
