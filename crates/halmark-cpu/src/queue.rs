//! Submissions that run after `submit` has returned, so that independent ones overlap.

use crate::execute::{self, Threads};
use crate::lock;
use crate::plan::Plan;
use crate::pool::{MIN_SHARE_NS, WorkerPool, is_inside_errand};
use halmark_hal::{Error, OwnedSubmission, Result, Semaphore, Submission, Timepoint};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

/// Enough for a few calls on each stream. Each holds its transient memory while it is queued.
const IN_FLIGHT_PER_STREAM: usize = 8;
/// More streams than this for each worker keep it no busier.
const STREAMS_PER_WORKER: usize = 2;

pub(crate) struct Queue {
    pool: WorkerPool,
    accepted: AtomicU64,
    ended: AtomicU64,
    /// Follows `ended`, for threads to wait on.
    progress: Semaphore,
    failure: Mutex<Option<Error>>,
}

/// A submission and the number of things that it still waits for.
struct Pending {
    queue: Arc<Queue>,
    submission: Mutex<Option<OwnedSubmission>>,
    obstacles: AtomicUsize,
}

impl Queue {
    /// `pool` must have a thread of its own.
    pub(crate) fn new(pool: WorkerPool) -> Arc<Self> {
        Arc::new(Self {
            pool,
            accepted: AtomicU64::new(0),
            ended: AtomicU64::new(0),
            progress: Semaphore::new(),
            failure: Mutex::default(),
        })
    }

    pub(crate) fn pool(&self) -> &WorkerPool {
        &self.pool
    }

    pub(crate) fn submit(
        self: &Arc<Self>,
        submission: Submission<'_>,
        streams: usize,
    ) -> Result<()> {
        let crew = self.pool.crew();
        for wait in submission.waits() {
            // Another device may not start its work until someone waits for it.
            if !wait.is_reached() && !wait.is_promised_by(&**crew) {
                wait.wait(None)?;
            }
        }
        let plan = submission.commands().map(|it| it.prepared::<Plan>());
        let is_small = (plan.transpose()?).is_none_or(|plan| plan.is_cheaper_than(MIN_SHARE_NS));
        if is_small && submission.waits().iter().all(Timepoint::is_reached) {
            return self.run(submission).map(|()| submission.complete());
        }
        if !is_inside_errand() {
            let streams = streams.min(self.pool.workers() * STREAMS_PER_WORKER);
            self.wait_until_in_flight((streams * IN_FLIGHT_PER_STREAM - 1) as u64)?;
        }
        self.accepted.fetch_add(1, SeqCst);
        let pending = Arc::new(Pending {
            queue: Arc::clone(self),
            submission: Mutex::new(Some(submission.retain())),
            obstacles: AtomicUsize::new(submission.waits().len() + 1),
        });
        for wait in submission.waits() {
            let pending = Arc::clone(&pending);
            wait.when_settled(move || pending.clear_obstacle());
        }
        // Promising a signal may at once release work that waits for this submission, so the
        // promises come last.
        pending.clear_obstacle();
        for signal in submission.signals() {
            signal.promise(Arc::clone(crew) as _);
        }
        Ok(())
    }

    pub(crate) fn wait_idle(&self) -> Result<()> {
        self.wait_until_in_flight(0)?;
        lock(&self.failure).take().map_or(Ok(()), Err)
    }

    /// Helps until no more than `limit` submissions are unfinished.
    fn wait_until_in_flight(&self, limit: u64) -> Result<()> {
        loop {
            let needed = self.accepted.load(SeqCst).saturating_sub(limit);
            if self.ended.load(SeqCst) >= needed {
                return Ok(());
            }
            let target = self.progress.at(needed);
            self.pool.crew().help_until(&target);
            target.wait(None)?;
        }
    }

    fn run(&self, submission: Submission<'_>) -> Result<()> {
        // The waits are settled, so this only passes on their failures.
        submission.waits().iter().try_for_each(|it| it.wait(None))?;
        submission.commands().map_or(Ok(()), |commands| {
            execute::run(commands, submission.table(), Threads::Queue(&self.pool))
        })
    }

    fn run_queued(&self, submission: OwnedSubmission) {
        match self.run(submission.get()) {
            Ok(()) => submission.get().complete(),
            Err(error) => {
                lock(&self.failure).get_or_insert_with(|| error.clone());
                submission.get().fail(&error);
            }
        }
        drop(submission);
        self.progress
            .at(self.ended.fetch_add(1, SeqCst) + 1)
            .signal();
    }
}

impl Pending {
    fn clear_obstacle(&self) {
        if self.obstacles.fetch_sub(1, SeqCst) == 1
            && let Some(submission) = lock(&self.submission).take()
        {
            let queue = Arc::clone(&self.queue);
            let errand = Box::new(move || queue.run_queued(submission));
            self.queue.pool.crew().post(errand);
        }
    }
}
