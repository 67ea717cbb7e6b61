//! Dividing the units of one job among threads.
//!
//! Each thread has a lane: a range of units in a cache line of its own. It takes pieces from the
//! front of that, and then from the back of the others. A board outlives its jobs, so a thread
//! may look at it at any time. It touches a job only while it holds a claim, and the job's owner
//! waits for claims alone, never for a thread that is merely late.

#![allow(unsafe_code)]

use crate::lock;
use crate::sync::{
    AtomicBool, AtomicPtr, AtomicU32, AtomicU64, AtomicUsize, Condvar, Instant, Mutex, spin_until,
};
use std::ops::Range;
use std::sync::PoisonError;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::time::Duration;

/// A claim takes this fraction of what is left in a lane, so pieces shrink towards the end.
const CLAIM_DIVISOR: u32 = 8;
/// How long a thread spins before it sleeps. About what a few sleeps and wake-ups would cost.
pub(super) const SPIN_TIME: Duration = Duration::from_micros(100);

/// The work of a thread that has claimed units. It must not panic.
pub(crate) type Job<'a> = &'a (dyn Fn(&mut Claims<'_>) + Sync);

/// Keeps a value apart from its neighbours, also on processors that fetch cache lines in pairs.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Padded<T>(pub(super) T);

#[derive(Default)]
pub(super) struct Board {
    lanes: Box<[Padded<Lane>]>,
    /// Points to a [`Job`] on its owner's stack, while any unit is unfinished.
    job: AtomicPtr<()>,
    /// The lanes in use. A late thread may see a stale value, which costs it only a wasted look.
    width: AtomicUsize,
    /// The seats below this are invited.
    pub(super) reach: AtomicUsize,
    unfinished: Padded<AtomicU32>,
    owner_sleeps: AtomicBool,
    sleep: Mutex<()>,
    finished: Condvar,
}

/// How sharing a job went for its owner.
#[derive(Default)]
pub(super) struct Outcome {
    pub(super) helped_units: u32,
    /// How long it waited for others, if that was long enough to sleep.
    pub(super) stalled: Duration,
}

impl Board {
    pub(super) fn new(lanes: usize) -> Self {
        Self {
            lanes: (0..lanes).map(|_| Padded::default()).collect(),
            ..Self::default()
        }
    }

    /// Offers `job` in `width` lanes, calls `announce`, and works until the job is done.
    ///
    /// # Safety
    ///
    /// No other thread may be in this function for the same board.
    pub(super) unsafe fn run(
        &self,
        units: u32,
        width: usize,
        job: Job<'_>,
        announce: impl FnOnce(),
    ) -> Outcome {
        // Unwinding would free the job under the threads that are still using it.
        let guard = AbortOnUnwind;
        self.job.store((&raw const job).cast_mut().cast(), Relaxed);
        self.width.store(width, Relaxed);
        self.unfinished.0.store(units, Relaxed);
        let boundary = |lane: usize| (u64::from(units) * lane as u64).div_ceil(width as u64) as u32;
        for (index, lane) in self.lanes[..width].iter().enumerate() {
            lane.0.offer(boundary(index)..boundary(index + 1));
        }
        announce();
        let helped_units = units - self.work_from(0, width, || {});
        let stalled = self.wait();
        std::mem::forget(guard);
        Outcome {
            helped_units,
            stalled,
        }
    }

    /// Works on whatever is on offer, and returns whether there was any. Calls `on_first_claim`
    /// before it starts.
    pub(super) fn help(&self, seat: usize, on_first_claim: impl FnOnce()) -> bool {
        let width = self.width.load(Relaxed);
        if width < 2 {
            return false;
        }
        // Lane 0 is the owner's. A seat keeps its lane from job to job, and so its data in cache.
        let home = 1 + (seat + width - 2) % (width - 1);
        self.work_from(home, width, on_first_claim) > 0
    }

    fn work_from(&self, home: usize, width: usize, on_first_claim: impl FnOnce()) -> u32 {
        let mut on_first_claim = Some(on_first_claim);
        let mut total = 0_u32;
        for index in (home..width).chain(0..home) {
            let Some(mut claims) = Claims::first(&self.lanes[index].0, index == home) else {
                continue;
            };
            if let Some(callback) = on_first_claim.take() {
                callback();
            }
            // SAFETY: The claim has synchronised with the offer of its units, which followed the
            // store of their job. That job's owner stays in `run` until they are finished below.
            let job = unsafe { *self.job.load(Relaxed).cast::<Job<'_>>() };
            job(&mut claims);
            claims.by_ref().for_each(drop);
            total = total.saturating_add(claims.units);
            self.finish(claims.units);
        }
        total
    }

    fn finish(&self, units: u32) {
        if self.unfinished.0.fetch_sub(units, SeqCst) == units && self.owner_sleeps.load(SeqCst) {
            drop(lock(&self.sleep));
            self.finished.notify_all();
        }
    }

    fn wait(&self) -> Duration {
        let is_done = || self.unfinished.0.load(SeqCst) == 0;
        let mut since = None;
        let since = loop {
            if spin_until(is_done) {
                return Duration::ZERO;
            }
            let since = *since.get_or_insert_with(Instant::now);
            if since.elapsed() > SPIN_TIME {
                break since;
            }
        };
        // Sleeping frees this core for a helper that has lost its own.
        self.owner_sleeps.store(true, SeqCst);
        let mut sleep = lock(&self.sleep);
        while !is_done() {
            sleep = (self.finished.wait(sleep)).unwrap_or_else(PoisonError::into_inner);
        }
        drop(sleep);
        self.owner_sleeps.store(false, SeqCst);
        since.elapsed()
    }
}

struct AbortOnUnwind;

impl Drop for AbortOnUnwind {
    fn drop(&mut self) {
        std::process::abort();
    }
}

/// A range of unclaimed units in one word. A claim depends on nothing but that word, so it is
/// valid even if the job has changed since the word was first read.
#[derive(Default)]
struct Lane(AtomicU64);

impl Lane {
    fn offer(&self, units: Range<u32>) {
        self.0.store(pack(units), Release);
    }

    fn claim(&self, from_front: bool) -> Option<Range<u32>> {
        let mut word = self.0.load(Relaxed);
        loop {
            let (start, end) = (word as u32, (word >> 32) as u32);
            let count = (end - start).div_ceil(CLAIM_DIVISOR);
            let (taken, left) = match from_front {
                _ if count == 0 => return None,
                true => (start..start + count, start + count..end),
                false => (end - count..end, start..end - count),
            };
            match self
                .0
                .compare_exchange_weak(word, pack(left), Acquire, Relaxed)
            {
                Ok(_) => return Some(taken),
                Err(current) => word = current,
            }
        }
    }
}

fn pack(units: Range<u32>) -> u64 {
    u64::from(units.start) | u64::from(units.end) << 32
}

/// The ranges of units that one thread takes from one lane, until the lane is empty.
pub(crate) struct Claims<'a> {
    lane: Option<&'a Lane>,
    from_front: bool,
    held: Option<Range<u32>>,
    units: u32,
}

impl<'a> Claims<'a> {
    fn first(lane: &'a Lane, from_front: bool) -> Option<Self> {
        Some(Self {
            held: Some(lane.claim(from_front)?),
            lane: Some(lane),
            from_front,
            units: 0,
        })
    }

    /// Every unit at once, for a thread that works alone.
    pub(super) fn all(units: u32) -> Self {
        Self {
            held: Some(0..units),
            lane: None,
            from_front: true,
            units: 0,
        }
    }
}

impl Iterator for Claims<'_> {
    type Item = Range<u32>;

    fn next(&mut self) -> Option<Range<u32>> {
        let range = (self.held.take()).or_else(|| self.lane?.claim(self.from_front))?;
        self.units += range.end - range.start;
        Some(range)
    }
}
