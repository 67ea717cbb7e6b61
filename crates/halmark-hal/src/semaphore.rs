//! Timeline semaphores. They live on the host, so any two devices can share one.

use crate::sync::{AtomicU64, Condvar, Mutex};
use crate::{Error, ErrorKind, Result, lock, next_id};
use std::collections::VecDeque;
use std::fmt;
use std::sync::atomic::Ordering;
use std::sync::{Arc, PoisonError};
use std::time::{Duration, Instant};

/// A counter that starts at zero and only rises, or fails for good.
#[derive(Clone)]
pub struct Semaphore(Arc<Timeline>);

struct Timeline {
    id: u64,
    /// Written under the lock, read without it.
    value: AtomicU64,
    state: Mutex<State>,
    changed: Condvar,
}

type Watcher = Box<dyn FnOnce() + Send>;

#[derive(Default)]
struct State {
    failure: Option<Error>,
    promises: ByValue<Arc<dyn Producer>>,
    until_reached: ByValue<Watcher>,
    until_promised: ByValue<Watcher>,
    /// Waking a condition variable costs a system call even when nobody sleeps on it.
    sleepers: usize,
}

impl State {
    /// False for most semaphores of a device that works inside `submit`.
    #[inline]
    fn is_watched(&self) -> bool {
        self.sleepers > 0
            || !(self.promises.0.is_empty()
                && self.until_reached.0.is_empty()
                && self.until_promised.0.is_empty())
    }
}

/// The part of a back end that finishes work which was left undone by `submit`.
pub trait Producer: Send + Sync {
    /// Called by a thread that waits for `target`, which this producer has promised.
    ///
    /// Returns once `target` is settled, or will be with no further call, or `deadline` has
    /// passed. Even with a deadline in the past it must set the work in motion.
    fn drive(&self, target: &Timepoint, deadline: Option<Instant>) -> Result<()>;
}

impl Semaphore {
    /// A semaphore at zero.
    pub fn new() -> Self {
        Self(Arc::new(Timeline {
            id: next_id(),
            value: AtomicU64::new(0),
            state: Mutex::default(),
            changed: Condvar::new(),
        }))
    }

    /// Identifies the semaphore within this process.
    pub fn id(&self) -> u64 {
        self.0.id
    }

    /// The moment at which this semaphore reaches `value`.
    #[inline]
    pub fn at(&self, value: u64) -> Timepoint {
        Timepoint {
            semaphore: self.clone(),
            value,
        }
    }

    /// Makes every wait for a value not yet reached fail with `error`. The first failure stays.
    pub fn fail(&self, error: Error) {
        fail_all([self], &error);
    }
}

impl Default for Semaphore {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Semaphore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Semaphore(#{})", self.id())
    }
}

impl Timeline {
    /// Wakes the threads that wait for a value up to `value`, and hands over the watchers.
    fn settle(&self, state: &mut State, value: u64, released: &mut Released) {
        if state.sleepers > 0 {
            self.changed.notify_all();
        }
        released.kept.extend(state.promises.take_through(value));
        (released.reached).extend(state.until_reached.take_through(value));
        (released.promised).extend(state.until_promised.take_through(value));
    }
}

/// The watchers and producers that settling has released. They are callers' code, so they are
/// called or dropped with no lock held.
#[derive(Default)]
struct Released {
    kept: Vec<Arc<dyn Producer>>,
    reached: Vec<Watcher>,
    promised: Vec<Watcher>,
}

impl Released {
    fn run(self) {
        drop(self.kept);
        // A held submission may block on accepted work, so that work is let go first.
        for watcher in self.reached.into_iter().chain(self.promised) {
            watcher();
        }
    }
}

/// Signals all of `points` before any watcher runs, since a watcher of one may wait for another.
pub(crate) fn signal_all(points: &[Timepoint]) {
    let mut released = None;
    for point in points {
        let timeline = &*point.semaphore.0;
        let mut state = lock(&timeline.state);
        if state.failure.is_none() && !point.is_reached() {
            timeline.value.store(point.value, Ordering::Release);
            if state.is_watched() {
                timeline.settle(&mut state, point.value, released.get_or_insert_default());
            }
        }
    }
    if let Some(released) = released {
        released.run();
    }
}

/// Fails all of `semaphores` before any watcher runs.
pub(crate) fn fail_all<'a>(semaphores: impl IntoIterator<Item = &'a Semaphore>, error: &Error) {
    let mut released = Released::default();
    for Semaphore(timeline) in semaphores {
        let mut state = lock(&timeline.state);
        state.failure.get_or_insert_with(|| error.clone());
        timeline.settle(&mut state, u64::MAX, &mut released);
    }
    released.run();
}

/// A value on a semaphore's timeline. It is *settled* once it is reached or the semaphore fails.
#[derive(Clone, Debug)]
pub struct Timepoint {
    semaphore: Semaphore,
    value: u64,
}

impl Timepoint {
    /// The timeline.
    pub fn semaphore(&self) -> &Semaphore {
        &self.semaphore
    }

    /// The value.
    pub fn value(&self) -> u64 {
        self.value
    }

    /// Whether the semaphore has got this far. Unlike a wait, this sets no work in motion.
    #[inline]
    pub fn is_reached(&self) -> bool {
        self.semaphore.0.value.load(Ordering::Acquire) >= self.value
    }

    /// The error that keeps this point from ever being reached, if there is one.
    pub fn failure(&self) -> Option<Error> {
        let state = lock(&self.semaphore.0.state);
        state.failure.clone().filter(|_| !self.is_reached())
    }

    /// Raises the semaphore to this value, unless it is further already or has failed.
    pub fn signal(&self) {
        signal_all(std::slice::from_ref(self));
    }

    /// Blocks until this point is reached, and lends the thread to the device that works on it.
    ///
    /// Fails with the semaphore's error, or with [`ErrorKind::TimedOut`] after `timeout`.
    #[inline]
    pub fn wait(&self, timeout: Option<Duration>) -> Result<()> {
        if self.is_reached() {
            return Ok(());
        }
        self.block(timeout.and_then(|timeout| Instant::now().checked_add(timeout)))
    }

    fn block(&self, deadline: Option<Instant>) -> Result<()> {
        let timeline = &*self.semaphore.0;
        let mut driven = false;
        let mut state = lock(&timeline.state);
        loop {
            if self.is_reached() {
                return Ok(());
            }
            if let Some(error) = &state.failure {
                return Err(error.clone());
            }
            if !driven && let Some(producer) = state.promises.first_from(self.value).cloned() {
                drop(state);
                producer.drive(self, deadline)?;
                drop(producer);
                driven = true;
                state = lock(&timeline.state);
                continue;
            }
            let remaining = deadline.map(|end| end.saturating_duration_since(Instant::now()));
            if remaining == Some(Duration::ZERO) {
                return Err(Error::new(
                    ErrorKind::TimedOut,
                    "timed out waiting for the device",
                ));
            }
            state.sleepers += 1;
            state = match remaining {
                None => timeline
                    .changed
                    .wait(state)
                    .unwrap_or_else(PoisonError::into_inner),
                Some(remaining) => {
                    let woken = timeline.changed.wait_timeout(state, remaining);
                    woken.unwrap_or_else(PoisonError::into_inner).0
                }
            };
            state.sleepers -= 1;
        }
    }

    /// For back ends: declares that `producer` has accepted the work that signals this point.
    /// Call it with no lock held, since it may release submissions that were held back.
    pub fn promise(&self, producer: Arc<dyn Producer>) {
        let timeline = &*self.semaphore.0;
        let mut state = lock(&timeline.state);
        if self.is_reached() || state.failure.is_some() {
            return;
        }
        state.promises.insert(self.value, producer);
        if state.sleepers > 0 {
            timeline.changed.notify_all();
        }
        let released: Vec<_> = state.until_promised.take_through(self.value).collect();
        drop(state);
        released.into_iter().for_each(|watcher| watcher());
    }

    /// For back ends: whether `producer` is the one that will signal this point.
    pub fn is_promised_by(&self, producer: &dyn Producer) -> bool {
        let state = lock(&self.semaphore.0.state);
        let promised = state.promises.first_from(self.value);
        promised.is_some_and(|promised| std::ptr::addr_eq(Arc::as_ptr(promised), producer))
    }

    /// For back ends: calls `watcher` once this point is settled, on the thread that settles it,
    /// or at once if it is. This sets no work in motion.
    pub fn when_settled(&self, watcher: impl FnOnce() + Send + 'static) {
        let mut state = lock(&self.semaphore.0.state);
        if self.is_reached() || state.failure.is_some() {
            drop(state);
            return watcher();
        }
        state.until_reached.insert(self.value, Box::new(watcher));
    }

    /// Whether this point is settled, or a device has accepted the work that settles it.
    #[inline]
    pub(crate) fn is_assured(&self) -> bool {
        self.is_reached() || self.is_assured_in(&lock(&self.semaphore.0.state))
    }

    fn is_assured_in(&self, state: &State) -> bool {
        self.is_reached()
            || state.failure.is_some()
            || state.promises.first_from(self.value).is_some()
    }

    /// Calls `watcher` once this point is assured, or at once if it is.
    pub(crate) fn when_assured(&self, watcher: Watcher) {
        let mut state = lock(&self.semaphore.0.state);
        if self.is_assured_in(&state) {
            drop(state);
            return watcher();
        }
        state.until_promised.insert(self.value, watcher);
    }
}

/// Items in the order of their timeline values, and of arrival among equals.
struct ByValue<T>(VecDeque<(u64, T)>);

impl<T> Default for ByValue<T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T> ByValue<T> {
    fn insert(&mut self, value: u64, item: T) {
        let index = self.0.partition_point(|(other, _)| *other <= value);
        self.0.insert(index, (value, item));
    }

    fn first_from(&self, value: u64) -> Option<&T> {
        let index = self.0.partition_point(|(other, _)| *other < value);
        self.0.get(index).map(|(_, item)| item)
    }

    #[inline]
    fn take_through(&mut self, value: u64) -> impl Iterator<Item = T> {
        let count = self.0.partition_point(|(other, _)| *other <= value);
        self.0.drain(..count).map(|(_, item)| item)
    }
}
