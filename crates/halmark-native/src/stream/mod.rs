//! The device contract, over a driver that runs a few kinds of operation in order.

mod backend;
mod lower;
mod queue;
mod staging;

pub(crate) use backend::open;

use halmark_hal::{
    Buffer, DeviceInfo, Error, ErrorKind, ExecutableSource, FunctionInfo, Result, SampleFault,
};
use std::ptr::NonNull;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

/// What a driver must do. Each batch starts after the one before has ended.
pub(crate) trait Stream: Send + Sync + Sized + 'static {
    type Memory: Send + Sync;
    type Code: Send + Sync;
    /// A batch that has been started.
    type Work: Send + Sync;

    /// The bytes of the narrowest pattern that it can fill with.
    const LEAST_PATTERN: usize;
    /// Whether a launch can take its counts from a buffer.
    const READS_COUNTS: bool;
    /// Whether a kernel's fault hides which launch it was, unless that launch ran alone.
    const HIDES_FAULTS: bool;

    /// Why the device can do no more work. From then on nothing is freed, since that may block.
    fn failure(&self) -> &OnceLock<Error>;

    /// Memory with any contents, of at least one word.
    fn allocate(&self, size: u64) -> Result<Self::Memory>;

    /// Memory that copies can use, and the host too at the address.
    fn allocate_shared(&self, size: u64) -> Result<(Self::Memory, NonNull<u8>)>;

    /// Whether `memory` is another device's. It fails if this one cannot reach that.
    fn is_foreign(&self, memory: &Self::Memory, by_kernel: bool) -> Result<bool>;

    /// Compiles the kernels, so that no launch pays for that.
    fn load(&self, source: &ExecutableSource<'_>) -> Result<Vec<(FunctionInfo, Self::Code)>>;

    /// Refuses a launch that is another device's, or past a limit on its bindings.
    fn check(&self, launch: &Launch<Self>) -> Result<()>;

    /// Hands `ops` to the driver. The caller keeps them until the work has ended.
    fn start(&self, ops: &[Op<Self>]) -> Result<Self::Work>;

    /// Whether `work` ended within `patience`.
    fn wait(&self, work: &Self::Work, patience: Duration) -> Result<bool>;

    /// The time of each [`Op::Stamp`] of work that has ended, in nanoseconds from the first.
    fn stamps(&self, work: &Self::Work) -> Result<Result<Vec<f64>, SampleFault>>;
}

pub(crate) enum Op<S: Stream> {
    Barrier,
    /// The pattern has 1, 2 or 4 bytes, and the target starts and ends at a multiple of that.
    Fill(Place<S>, Vec<u8>),
    /// From the first to the second. They do not overlap.
    Copy(Place<S>, Place<S>),
    Launch(Launch<S>),
    /// Takes the time once all before it has ended.
    Stamp,
}

/// A range of memory, which it keeps alive.
pub(crate) struct Place<S: Stream> {
    pub(crate) memory: Arc<S::Memory>,
    pub(crate) offset: u64,
    pub(crate) length: u64,
    /// The buffer, if it is another device's. Holding it keeps that device's pool from reusing the
    /// memory before this work ends.
    lease: Option<Buffer>,
}

impl<S: Stream> Place<S> {
    fn new(memory: S::Memory, length: u64) -> Self {
        Self {
            memory: Arc::new(memory),
            offset: 0,
            length,
            lease: None,
        }
    }

    fn part(&self, offset: u64, length: u64) -> Self {
        Self {
            memory: Arc::clone(&self.memory),
            offset: self.offset + offset,
            length,
            lease: self.lease.clone(),
        }
    }

    fn whole(&self) -> Self {
        self.part(0, self.length)
    }
}

pub(crate) struct Launch<S: Stream> {
    pub(crate) kernel: Arc<Kernel<S>>,
    pub(crate) grid: Grid<S>,
    pub(crate) constants: Vec<u32>,
    pub(crate) bindings: Vec<Place<S>>,
}

pub(crate) enum Grid<S: Stream> {
    /// The workgroup counts, none of which is zero.
    Counts([u32; 3]),
    /// The memory that holds the counts. It starts at a whole word.
    At(Place<S>),
}

pub(crate) struct Kernel<S: Stream> {
    pub(crate) name: String,
    pub(crate) code: S::Code,
    has_run: AtomicBool,
}

/// The names of the limits on a launch's workgroup counts, which every stream's device has.
pub(crate) const WORKGROUP_LIMITS: [&str; 3] = [
    "max_compute_workgroups_x",
    "max_compute_workgroups_y",
    "max_compute_workgroups_z",
];

/// Refuses `value` if it is above the device's limit called `name`. `need` says who needs what.
pub(crate) fn check_limit(
    info: &DeviceInfo,
    name: &str,
    value: u64,
    need: impl FnOnce() -> String,
) -> Result<()> {
    match info.limits.iter().find(|it| it.0 == name && value > it.1) {
        None => Ok(()),
        Some((_, limit)) => Err(Error::new(
            ErrorKind::LimitExceeded,
            format!("{}, but this device's {name} is {limit}", need()),
        )),
    }
}

/// Appends advice on how to avoid an error.
pub(crate) fn advise(error: &Error, advice: &str) -> Error {
    Error::new(error.kind(), format!("{error}; {advice}"))
}

pub(crate) fn foreign(what: &str) -> Error {
    let message = format!("{what} was used on a different GPU device from its own");
    Error::new(ErrorKind::InvalidUse, message)
}
