//! How idle threads find work, sleep and are woken.
//!
//! Each thread has a seat. Seat 0 is lent to one outside thread while it waits for queued work.
//!
//! No wake-up is lost, because both sides write before they read: whoever has news raises `epoch`
//! and then looks at `asleep`, and a thread sets its `asleep` and then looks at `epoch`.

#![allow(unsafe_code)]

use super::board::{Board, Claims, Job, Outcome, Padded, SPIN_TIME};
use crate::lock;
use crate::sync::thread::{self, Thread};
use crate::sync::{
    self, AtomicBool, AtomicU64, AtomicUsize, Instant, Mutex, Producer, Timepoint, spin_until,
};
use halmark_hal::Result;
use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::time::{self, Duration};

const WAITER_SEAT: usize = 0;
/// Each thread that joins a job wakes this many more, so that none makes many system calls.
const WAKE_FAN_OUT: usize = 2;

/// Work for whichever thread is idle first.
type Errand = Box<dyn FnOnce() + Send>;

sync::thread_local! {
    static SEAT: Cell<usize> = const { Cell::new(WAITER_SEAT) };
    static INSIDE_ERRAND: Cell<bool> = const { Cell::new(false) };
}

/// This thread's seat in its pool, which is also in its name, or 0 for an outside thread.
pub(crate) fn current_seat() -> usize {
    SEAT.with(Cell::get)
}

/// Whether this thread is running an errand, and so must not wait for errands in general to end.
pub(crate) fn is_inside_errand() -> bool {
    INSIDE_ERRAND.with(Cell::get)
}

pub(crate) struct Crew {
    signals: Arc<Signals>,
    boards: Box<[Board]>,
    /// A bit for each board that has an owner.
    taken_boards: Padded<AtomicU64>,
    errands: Mutex<VecDeque<Errand>>,
    waiting_errands: AtomicUsize,
    running_errands: AtomicUsize,
    has_waiter: AtomicBool,
    dismissed: AtomicBool,
}

struct Signals {
    /// Rises whenever there is something new to look at.
    epoch: Padded<AtomicU64>,
    /// By seat. They are side by side, so that looking at all of them is cheap.
    asleep: Box<[AtomicBool]>,
    threads: Box<[Mutex<Option<Thread>>]>,
}

impl Crew {
    pub(super) fn new(seats: usize) -> Self {
        let boards = (seats + 2).min(u64::BITS as usize);
        Self {
            signals: Arc::new(Signals {
                epoch: Padded::default(),
                asleep: (0..seats).map(|_| AtomicBool::default()).collect(),
                threads: (0..seats).map(|_| Mutex::default()).collect(),
            }),
            boards: (0..boards).map(|_| Board::new(seats)).collect(),
            taken_boards: Padded::default(),
            errands: Mutex::default(),
            waiting_errands: AtomicUsize::new(0),
            running_errands: AtomicUsize::new(0),
            has_waiter: AtomicBool::new(false),
            dismissed: AtomicBool::new(false),
        }
    }

    fn seats(&self) -> usize {
        self.signals.asleep.len()
    }

    /// The life of a worker.
    pub(super) fn serve(&self, seat: usize) {
        SEAT.with(|it| it.set(seat));
        self.work_until(seat, &self.dismissed);
    }

    pub(super) fn dismiss(&self) {
        self.dismissed.store(true, SeqCst);
        self.signals.announce(self.seats(), usize::MAX);
    }

    /// Runs `job` with up to `width` threads, of which the caller is one.
    pub(super) fn share(&self, units: u32, width: usize, job: Job<'_>) -> Outcome {
        let taken = &self.taken_boards.0;
        let take_lowest = |bits: u64| {
            ((bits.trailing_ones() as usize) < self.boards.len()).then(|| bits | (bits + 1))
        };
        let Ok(before) = taken.fetch_update(Acquire, Relaxed, take_lowest) else {
            job(&mut Claims::all(units));
            return Outcome::default();
        };
        let index = before.trailing_ones();
        let board = &self.boards[index as usize];
        // A lone job invites the first seats and lets the rest sleep. With other work about,
        // those seats may be busy.
        let is_lone = before == 0 && self.running_errands.load(Relaxed) == 0;
        let reach = if is_lone { width } else { self.seats() };
        board.reach.store(reach, Relaxed);
        let announce = || self.signals.announce(reach, WAKE_FAN_OUT.min(width - 1));
        // SAFETY: Setting the board's bit made it ours, until the bit is cleared below.
        let outcome = unsafe { board.run(units, width, job, announce) };
        taken.fetch_and(!(1 << index), Release);
        outcome
    }

    pub(crate) fn post(&self, errand: Errand) {
        let mut errands = lock(&self.errands);
        errands.push_back(errand);
        self.waiting_errands.store(errands.len(), SeqCst);
        drop(errands);
        self.signals.announce(self.seats(), 1);
    }

    /// Lends this thread to the pool until `target` is settled, unless another thread is lent
    /// already. Either way the workers will get there.
    pub(crate) fn help_until(&self, target: &Timepoint) {
        if is_inside_errand() {
            // This may be the only worker, so it cannot leave the errands to the others.
            while !target.is_reached() && target.failure().is_none() {
                if !self.run_errand() {
                    thread::sleep(Duration::from_micros(50));
                }
            }
            return;
        }
        if target.is_reached() || self.has_waiter.swap(true, Acquire) {
            return;
        }
        let settled = Arc::new(AtomicBool::new(false));
        let (flag, signals) = (Arc::clone(&settled), Arc::clone(&self.signals));
        target.when_settled(move || {
            flag.store(true, SeqCst);
            signals.announce(WAITER_SEAT + 1, 1);
        });
        self.work_until(WAITER_SEAT, &settled);
        self.has_waiter.store(false, Release);
        // The waiter may have been woken for an errand that it now leaves behind.
        self.pass_on_errands();
    }

    fn work_until(&self, seat: usize, done: &AtomicBool) {
        let signals = &*self.signals;
        *lock(&signals.threads[seat]) = Some(thread::current());
        let mut idle_since = None;
        loop {
            let seen = signals.epoch.0.load(SeqCst);
            if done.load(SeqCst) {
                return;
            }
            if self.run_errand() || self.help_with_jobs(seat) {
                idle_since = None;
                continue;
            }
            let has_news = || signals.epoch.0.load(SeqCst) != seen;
            loop {
                // A wake-up that brought no work does not restart the idle time, so a worker that
                // is never needed goes to sleep.
                if idle_since.get_or_insert_with(Instant::now).elapsed() > SPIN_TIME {
                    if signals.sleep(seat, has_news) {
                        idle_since = None;
                    }
                    break;
                }
                if spin_until(has_news) {
                    break;
                }
                // On a busy machine it is better to lose the core now than while holding a claim.
                thread::yield_now();
            }
        }
    }

    fn run_errand(&self) -> bool {
        if self.waiting_errands.load(SeqCst) == 0 {
            return false;
        }
        let mut errands = lock(&self.errands);
        let Some(errand) = errands.pop_front() else {
            return false;
        };
        self.waiting_errands.store(errands.len(), SeqCst);
        drop(errands);
        self.pass_on_errands();
        self.running_errands.fetch_add(1, Relaxed);
        let was_inside = INSIDE_ERRAND.with(|it| it.replace(true));
        errand();
        INSIDE_ERRAND.with(|it| it.set(was_inside));
        self.running_errands.fetch_sub(1, Relaxed);
        true
    }

    fn pass_on_errands(&self) {
        if self.waiting_errands.load(SeqCst) > 0 {
            self.signals.announce(self.seats(), 1);
        }
    }

    fn help_with_jobs(&self, seat: usize) -> bool {
        let mut taken = self.taken_boards.0.load(Acquire);
        let mut helped = false;
        while taken != 0 {
            let board = &self.boards[taken.trailing_zeros() as usize];
            taken &= taken - 1;
            let reach = board.reach.load(Relaxed);
            helped |= seat < reach && board.help(seat, || self.signals.wake(reach, WAKE_FAN_OUT));
        }
        helped
    }
}

impl Producer for Crew {
    fn drive(&self, target: &Timepoint, deadline: Option<time::Instant>) -> Result<()> {
        // An errand cannot be interrupted, so a thread with a deadline takes none.
        if deadline.is_none() {
            self.help_until(target);
        }
        Ok(())
    }
}

impl Signals {
    /// Tells the threads that are awake to look again, and wakes up to `count` below `reach`.
    fn announce(&self, reach: usize, count: usize) {
        self.epoch.0.fetch_add(1, SeqCst);
        self.wake(reach, count);
    }

    fn wake(&self, reach: usize, count: usize) {
        let claim =
            |&seat: &usize| self.asleep[seat].load(SeqCst) && self.asleep[seat].swap(false, SeqCst);
        for seat in (0..reach).filter(claim).take(count) {
            if let Some(thread) = &*lock(&self.threads[seat]) {
                thread.unpark();
            }
        }
    }

    /// Sleeps until woken, unless there is news already. Returns whether it slept.
    fn sleep(&self, seat: usize, has_news: impl Fn() -> bool) -> bool {
        self.asleep[seat].store(true, SeqCst);
        if has_news() {
            self.asleep[seat].store(false, SeqCst);
            return false;
        }
        while self.asleep[seat].load(SeqCst) {
            thread::park();
        }
        true
    }
}
