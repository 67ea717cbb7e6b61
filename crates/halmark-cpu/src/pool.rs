//! Threads that help with the stages of submissions, and run queued ones.

mod balance;
mod board;
mod crew;

pub(crate) use board::Claims;
pub(crate) use crew::{Crew, current_seat, is_inside_errand};

use crate::topology::{Placement, affinity, processors, seat_caller};
use crate::{cost, lock};
use balance::SharingBalance;
use board::Job;
use halmark_hal::{Error, ErrorKind, Result};
use std::fmt;
use std::num::NonZero;
use std::sync::{Arc, Condvar, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

const MAX_WORKERS: usize = 1024;
/// As much as a main thread usually has. Only the pages that are used take memory.
const STACK_BYTES: usize = 8 << 20;
/// With less work than this for each thread, waking it and moving the data cost more than it saves.
pub(crate) const MIN_SHARE_NS: u64 = 10_000;

/// How long workers wait for one another, since one may be busy for another device.
const ROLL_CALL: Duration = Duration::from_secs(5);

/// A handle to the threads behind `local-task`. They use no CPU while idle,
/// and end when the last handle and the last device are dropped.
#[derive(Clone)]
pub struct WorkerPool(Arc<Owner>);

struct Owner {
    crew: Arc<Crew>,
    threads: Vec<JoinHandle<()>>,
    balance: SharingBalance,
    /// Each worker's processor, if they are pinned.
    processors: Vec<usize>,
}

impl WorkerPool {
    /// Starts a pool in which `workers` threads run kernels. The thread that submits or waits is
    /// one of them, so two workers are one new thread.
    pub fn new(workers: usize) -> Result<Self> {
        // New threads inherit the caller's affinity, which another pool may have narrowed.
        seat_caller(None);
        Self::start(workers, &[])
    }

    /// Starts a pool with a worker on each of `processors`, which only Linux can do. A thread
    /// that submits is moved to the first of them, until it uses another device or drops the pool.
    pub fn pinned(processors: &[usize]) -> Result<Self> {
        seat_caller(None);
        let allowed = affinity::get();
        let message = match processors.iter().find(|it| !allowed.contains(it)) {
            _ if allowed.is_empty() => {
                "only on Linux can workers be pinned; give their number instead".into()
            }
            Some(id) => {
                format!("this process may not use processor {id}; choose among {allowed:?}")
            }
            None => return Self::start(processors.len(), processors),
        };
        Err(Error::new(ErrorKind::InvalidUse, message))
    }

    fn start(workers: usize, processors: &[usize]) -> Result<Self> {
        if !(1..=MAX_WORKERS).contains(&workers) {
            return Err(Error::new(
                ErrorKind::LimitExceeded,
                format!("a pool has from 1 to {MAX_WORKERS} workers, not {workers}"),
            ));
        }
        let mut owner = Owner {
            crew: Arc::new(Crew::new(workers)),
            threads: Vec::new(),
            balance: SharingBalance::new(),
            processors: processors.into(),
        };
        for seat in 1..workers {
            let (crew, processor) = (Arc::clone(&owner.crew), processors.get(seat).copied());
            let started = thread::Builder::new()
                .name(format!("halmark-cpu-{seat}"))
                .stack_size(STACK_BYTES)
                .spawn(move || {
                    processor.inspect(|&it| affinity::set(&[it]));
                    crew.serve(seat);
                });
            owner.threads.push(started.map_err(|error| {
                Error::new(
                    ErrorKind::LimitExceeded,
                    format!("cannot start {workers} workers: {error}; ask for fewer"),
                )
            })?);
        }
        Ok(Self(Arc::new(owner)))
    }

    /// One worker for each physical core of this thread's NUMA node, within the process's affinity
    /// and quota. Where the system does not tell of cores, there is one for each processor.
    pub fn default_workers() -> usize {
        seat_caller(None);
        let quota = thread::available_parallelism().map_or(1, NonZero::get);
        let here = Placement {
            nodes: Some(Vec::new()),
            ..Placement::default()
        };
        here.choose(&processors())
            .map_or(quota, |it| it.len().min(quota))
            .min(MAX_WORKERS)
    }

    /// Each worker's processor. Empty unless they are [pinned](Self::pinned).
    pub(crate) fn processors(&self) -> &[usize] {
        &self.0.processors
    }

    /// How many threads run kernels, counting the one that submits.
    #[inline]
    pub fn workers(&self) -> usize {
        self.0.threads.len() + 1
    }

    pub(crate) fn crew(&self) -> &Arc<Crew> {
        &self.0.crew
    }

    /// Calls `work` on each worker, the caller included.
    pub(crate) fn on_every_worker(&self, work: &(dyn Fn() + Sync)) {
        let (workers, arrived, complete) = (self.workers(), Mutex::new(0), Condvar::new());
        self.crew().share(workers as u32, workers, &|claims| {
            work();
            // A thread that left early would take the unit of one that is still waking.
            let mut count = lock(&arrived);
            *count += claims.map(|units| units.len()).sum::<usize>();
            complete.notify_all();
            drop(complete.wait_timeout_while(count, ROLL_CALL, |count| *count < workers));
        });
    }

    /// The threads worth using for `units` that one thread would take `cost_ns` to run, unless
    /// that is the caller alone.
    #[inline]
    pub(crate) fn team(&self, units: u64, cost_ns: u64) -> Option<Team<'_>> {
        let size = units.min(cost_ns / MIN_SHARE_NS).min(self.workers() as u64) as usize;
        (size > 1 && self.0.balance.allows_sharing()).then_some(Team {
            owner: &self.0,
            size,
            cost_ns,
        })
    }
}

impl fmt::Debug for WorkerPool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "WorkerPool({} workers)", self.workers())
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        if !self.processors.is_empty() {
            seat_caller(None);
        }
        self.crew.dismiss();
        for handle in self.threads.drain(..) {
            // A queued submission may hold the last handle, and so drop it on a worker.
            if handle.thread().id() != thread::current().id() {
                // The panic hook has already reported a worker that panicked.
                let _ = handle.join();
            }
        }
    }
}

/// The calling thread, and the workers that it will invite.
pub(crate) struct Team<'a> {
    owner: &'a Owner,
    size: usize,
    cost_ns: u64,
}

impl Team<'_> {
    /// Calls `job` on some threads until each of `0..units` has been claimed once, and returns
    /// when those calls have ended. Claims that a call leaves untaken are dropped.
    pub(crate) fn share(self, units: u32, job: Job<'_>) {
        let outcome = self.owner.crew.share(units, self.size, job);
        if self.cost_ns != cost::UNKNOWN {
            let saved_ns = self.cost_ns / u64::from(units.max(1)) * u64::from(outcome.helped_units);
            self.owner.balance.enter(saved_ns, outcome.stalled);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_for_every_worker_reaches_each_once() {
        let pool = WorkerPool::new(7).unwrap();
        for _ in 0..20 {
            let seats = Mutex::new(Vec::new());
            pool.on_every_worker(&|| lock(&seats).push(current_seat()));
            lock(&seats).sort();
            assert_eq!(*lock(&seats), [0, 1, 2, 3, 4, 5, 6]);
        }
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_new_pool_is_not_confined_to_the_processor_that_another_gave_the_caller() {
        let (allowed, workers) = (affinity::get(), WorkerPool::default_workers());
        seat_caller(Some(allowed[0]));
        assert_eq!(WorkerPool::default_workers(), workers);
        seat_caller(Some(allowed[0]));
        let (pool, seen) = (WorkerPool::new(2).unwrap(), Mutex::new(Vec::new()));
        pool.on_every_worker(&|| lock(&seen).push(affinity::get()));
        assert_eq!(*lock(&seen), [allowed.clone(), allowed]);
    }
}
