//! One stream of a CUDA or HIP device, on which everything runs in order.

#![allow(unsafe_code, reason = "the drivers are C libraries")]

use super::context::{Context, Owned};
use super::driver::Own;
use super::gate::Gate;
use super::modules::{self, Function};
use super::{Found, Vendor, api, throttle};
use crate::lock;
use crate::stream::{Grid, Launch, Op, Place, Stream, advise, foreign};
use halmark_hal::{Error, ErrorKind, ExecutableSource, FunctionInfo, Result, SampleFault};
use halmark_machine::Throttle;
use std::ptr::NonNull;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

/// A wait polls without sleeping for this long. After that it sleeps a thousandth of this between
/// polls, which adds at most 0.1% to the time.
const POLLING: Duration = Duration::from_secs(1);

pub(super) struct CudaStream {
    stream: Owned,
    /// The pools of events: one for those that only mark a batch's end, and one for timed ones.
    events: [Arc<Events>; 2],
    /// The devices whose memory its kernels can use.
    peers: Mutex<Vec<i32>>,
    _throttle: Option<Arc<Throttle>>,
}

/// The idle events of one kind.
struct Events {
    flags: u32,
    idle: Mutex<Vec<Owned>>,
}

pub(super) struct Work {
    /// The one event at the end, and the stamps.
    events: [Vec<Owned>; 2],
    homes: [Arc<Events>; 2],
    /// Whether the stream ran before all its launches had been queued.
    is_late: bool,
}

impl Drop for Work {
    fn drop(&mut self) {
        for (events, home) in self.events.iter_mut().zip(&self.homes) {
            lock(&home.idle).append(events);
        }
    }
}

impl CudaStream {
    pub(super) fn open(found: &Found) -> Result<Self> {
        let (context, calls) = (Context::open(found)?, &found.driver.calls);
        // AMD's events would otherwise write the caches back between any two kernels.
        let timed = match (found.driver.vendor, found.version[0]) {
            (Vendor::Hip, 6..) => api::NO_SYSTEM_FENCE,
            _ => 0,
        };
        Ok(Self {
            // SAFETY: These two calls belong together.
            stream: unsafe {
                context.make("make a stream", calls.destroy_stream, |it| {
                    (calls.create_stream)(it, api::NON_BLOCKING)
                })
            }?,
            events: [api::UNTIMED, timed].map(|flags| {
                Arc::new(Events {
                    flags,
                    idle: Mutex::default(),
                })
            }),
            peers: Mutex::default(),
            _throttle: throttle::watch(found),
        })
    }

    fn context(&self) -> &Arc<Context> {
        &self.stream.context
    }

    fn event(&self, home: &Events) -> Result<Owned> {
        let calls = &self.context().driver.calls;
        // SAFETY: These two calls belong together.
        let make = || unsafe {
            self.context()
                .make("make an event", calls.destroy_event, |it| {
                    (calls.create_event)(it, home.flags)
                })
        };
        lock(&home.idle).pop().map_or_else(make, Ok)
    }

    fn enqueue(&self, ops: &[Op<Self>], [end, stamps]: &[Vec<Owned>; 2]) -> Result<()> {
        let (driver, stream) = (self.context().driver, self.stream.handle);
        let calls = &driver.calls;
        let mut events = stamps.iter().chain(end);
        for op in ops.iter().chain([&Op::Stamp]) {
            // SAFETY: Each place lies within memory that lives until the batch has ended.
            let (status, doing) = unsafe {
                match op {
                    Op::Barrier => continue,
                    Op::Launch(launch) => {
                        self.launch(launch)?;
                        continue;
                    }
                    Op::Stamp => (
                        (calls.record_event)(
                            events.next().expect("each stamp has an event").handle,
                            stream,
                        ),
                        "record an event",
                    ),
                    Op::Fill(target, pattern) => {
                        let (at, count) = (address(target), target.length as usize / pattern.len());
                        let status = match pattern[..] {
                            [a, b, c, d] => {
                                (calls.fill_32)(at, u32::from_le_bytes([a, b, c, d]), count, stream)
                            }
                            [a, b] => {
                                (calls.fill_16)(at, u16::from_le_bytes([a, b]), count, stream)
                            }
                            _ => (calls.fill_8)(at, pattern[0], count, stream),
                        };
                        (status, "fill a buffer")
                    }
                    Op::Copy(source, target) => {
                        let (to, from, length) =
                            (address(target), address(source), target.length as usize);
                        let status = match &driver.own {
                            Own::Cuda(calls) => (calls.copy)(to, from, length, stream),
                            Own::Hip(calls) => {
                                (calls.copy)(to, from, length, api::ANY_DIRECTION, stream)
                            }
                        };
                        (status, "copy a buffer")
                    }
                }
            };
            driver.check(status, doing)?;
        }
        Ok(())
    }

    /// A kernel takes an address for each binding, and then its constants.
    fn launch(&self, launch: &Launch<Self>) -> Result<()> {
        let (driver, code) = (self.context().driver, &launch.kernel.code);
        let (Grid::Counts([x, y, z]), [block_x, block_y, block_z]) = (&launch.grid, code.block)
        else {
            unreachable!("this stream reads no counts");
        };
        let addresses = Vec::from_iter(launch.bindings.iter().map(address));
        let addresses = addresses
            .iter()
            .map(|it| std::ptr::from_ref(it).expose_provenance());
        let constants = launch
            .constants
            .iter()
            .map(|it| std::ptr::from_ref(it).expose_provenance());
        let mut parameters = Vec::from_iter(addresses.chain(constants));
        // SAFETY: Whoever opened the device vouches that the kernel takes these. The driver copies them.
        let status = unsafe {
            (driver.calls.launch)(
                code.handle,
                *x,
                *y,
                *z,
                block_x,
                block_y,
                block_z,
                code.shared_bytes,
                self.stream.handle,
                parameters.as_mut_ptr(),
                std::ptr::null_mut(),
            )
        };
        driver.check(status, format_args!("launch {}", launch.kernel.name))
    }
}

fn address(place: &Place<CudaStream>) -> u64 {
    place.memory.handle + place.offset
}

impl Stream for CudaStream {
    type Memory = Owned<u64>;
    type Code = Function;
    type Work = Work;

    const LEAST_PATTERN: usize = 1;
    const READS_COUNTS: bool = false;
    const HIDES_FAULTS: bool = true;

    fn failure(&self) -> &OnceLock<Error> {
        &self.context().failure
    }

    fn allocate(&self, size: u64) -> Result<Owned<u64>> {
        let calls = &self.context().driver.calls;
        // SAFETY: These two calls belong together.
        unsafe {
            self.context()
                .make(format_args!("allocate {size} bytes"), calls.free, |it| {
                    (calls.allocate)(it, size as usize)
                })
        }
    }

    fn allocate_shared(&self, size: u64) -> Result<(Owned<u64>, NonNull<u8>)> {
        let calls = &self.context().driver.calls;
        // SAFETY: These two calls belong together.
        let memory = unsafe {
            self.context()
                .make("pin host memory", calls.free_pinned, |it| {
                    (calls.allocate_pinned)(it, size as usize, 0)
                })
        }?;
        let address = NonNull::new(std::ptr::with_exposed_provenance_mut(
            memory.handle as usize,
        ));
        Ok((memory, address.expect("the allocation succeeded")))
    }

    /// All of a vendor's GPUs share one space of addresses, in which any of them can copy.
    fn is_foreign(&self, memory: &Owned<u64>, by_kernel: bool) -> Result<bool> {
        let (own, other) = (self.context(), &memory.context);
        if own.driver.vendor != other.driver.vendor {
            return Err(foreign("a buffer"));
        }
        if by_kernel && own.device != other.device && !lock(&self.peers).contains(&other.device) {
            own.enter()?;
            // SAFETY: Both contexts last as long as the process.
            let status = unsafe {
                match &own.driver.own {
                    Own::Cuda(calls) => (calls.reach_peer)(other.handle, 0),
                    Own::Hip(calls) => (calls.reach_peer)(other.device, 0),
                }
            };
            let doing = format_args!(
                "let kernels on {} use the memory of {}",
                own.info.name, other.info.name
            );
            let reached = own.driver.check(
                if status == api::PEER_IS_REACHED {
                    0
                } else {
                    status
                },
                doing,
            );
            reached.map_err(|error| advise(&error, "name one GPU for both devices"))?;
            lock(&self.peers).push(other.device);
        }
        Ok(!Arc::ptr_eq(own, other))
    }

    fn load(&self, source: &ExecutableSource<'_>) -> Result<Vec<(FunctionInfo, Function)>> {
        modules::load(self.context(), source)
    }

    fn check(&self, launch: &Launch<Self>) -> Result<()> {
        let is_own = Arc::ptr_eq(&launch.kernel.code.module.context, self.context());
        is_own.then_some(()).ok_or_else(|| foreign("an executable"))
    }

    fn start(&self, ops: &[Op<Self>]) -> Result<Work> {
        let stamps = ops.iter().filter(|it| matches!(it, Op::Stamp));
        let stamps = stamps
            .map(|_| self.event(&self.events[1]))
            .collect::<Result<_>>()?;
        let mut work = Work {
            events: [vec![self.event(&self.events[0])?], stamps],
            homes: self.events.clone(),
            is_late: false,
        };
        let calls = self.context().enter()?;
        let gate = (!work.events[1].is_empty())
            .then(|| Gate::close(&self.stream))
            .transpose()?;
        let queued = self.enqueue(ops, &work.events);
        work.is_late = gate.is_some_and(|it| !it.open());
        // SAFETY: The stream lives. What was queued must end before the caller frees its memory.
        queued.map(|()| work).inspect_err(|_| unsafe {
            (calls.wait_for_stream)(self.stream.handle);
        })
    }

    /// Neither driver has a wait with a time limit.
    fn wait(&self, work: &Work, patience: Duration) -> Result<bool> {
        let (calls, start) = (self.context().enter()?, Instant::now());
        loop {
            // SAFETY: The event lives.
            let status = unsafe { (calls.query_event)(work.events[0][0].handle) };
            match start.elapsed() {
                _ if status != api::NOT_READY => {
                    return self
                        .context()
                        .driver
                        .check(status, "wait for the GPU")
                        .map(|()| true)
                        // Whatever the cause, this batch will never end.
                        .map_err(|it| Error::new(ErrorKind::DeviceLost, it.to_string()));
                }
                waited if waited >= patience => return Ok(false),
                waited if waited >= POLLING => std::thread::sleep(POLLING / 1000),
                _ => std::thread::yield_now(),
            }
        }
    }

    fn stamps(&self, work: &Work) -> Result<Result<Vec<f64>, SampleFault>> {
        if work.is_late {
            return Ok(Err(SampleFault::Late));
        }
        let (calls, mut stamps) = (self.context().enter()?, vec![0.0]);
        // The driver gives an `f32`, which is too coarse for long spans, so add up short ones.
        for pair in work.events[1].windows(2) {
            // SAFETY: Both events live, and have been reached.
            let milliseconds = self.context().driver.get("read an event", |it| unsafe {
                (calls.elapsed_ms)(it, pair[0].handle, pair[1].handle)
            })?;
            stamps.push(stamps[stamps.len() - 1] + f64::from(milliseconds) * 1e6);
        }
        Ok(Ok(stamps))
    }
}
