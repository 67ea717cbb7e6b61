//! The semaphores' own source, under every schedule and weak ordering that loom can model.
//!
//! Work passes through a plain cell, so a missing ordering shows as a race. A lost wake-up shows as
//! a deadlock.

#![expect(
    dead_code,
    unreachable_pub,
    reason = "the crate uses and exports the rest"
)]

#[path = "../src/semaphore.rs"]
mod semaphore;

mod sync {
    pub(crate) use loom::sync::{Condvar, Mutex, atomic::AtomicU64};
}

use halmark_hal::{Error, ErrorKind, Result};
use loom::cell::Cell;
use loom::sync::{Mutex, MutexGuard, mpsc};
use loom::{model, thread};
use semaphore::{Producer, Semaphore, Timepoint};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap()
}

fn next_id() -> u64 {
    1
}

/// Does its work only when someone waits for it.
struct Lazy;

impl Producer for Lazy {
    fn drive(&self, target: &Timepoint, _: Option<Instant>) -> Result<()> {
        target.signal();
        Ok(())
    }
}

/// Runs `other` on a new thread and `own` on this one, with one semaphore between them.
fn race(other: impl FnOnce(&Semaphore) + 'static, own: impl FnOnce(&Semaphore)) {
    let timeline = Semaphore::new();
    let shared = timeline.clone();
    let other = thread::spawn(move || other(&shared));
    own(&timeline);
    other.join().unwrap();
}

#[test]
fn threads_that_take_turns_see_each_others_work() {
    model(|| {
        let count = Rc::new(Cell::new(0));
        let play = |first: u64| {
            let count = Rc::clone(&count);
            move |timeline: &Semaphore| {
                for turn in [first, first + 2] {
                    timeline.at(turn).wait(None).unwrap();
                    assert_eq!(count.replace(turn + 1), turn);
                    timeline.at(turn + 1).signal();
                }
            }
        };
        race(play(0), play(1));
    });
}

#[test]
fn a_thread_that_finds_a_point_reached_sees_the_work_without_a_lock() {
    model(|| {
        let result = Rc::new(Cell::new(0));
        let written = Rc::clone(&result);
        race(
            move |timeline| {
                written.set(7);
                timeline.at(1).signal();
            },
            |timeline| {
                while !timeline.at(1).is_reached() {
                    thread::yield_now();
                }
                assert_eq!(result.get(), 7);
            },
        );
    });
}

#[test]
fn a_signal_wakes_every_sleeper_and_a_failure_the_rest() {
    model(|| {
        let timeline = Semaphore::new();
        let waiters = [1, 2].map(|value| {
            let point = timeline.at(value);
            thread::spawn(move || point.wait(None).is_ok())
        });
        timeline.at(1).signal();
        timeline.fail(Error::new(ErrorKind::Failed, "it broke"));
        assert_eq!(waiters.map(|it| it.join().unwrap()), [true, false]);
    });
}

#[test]
fn a_promise_wakes_a_sleeper_to_drive_it() {
    model(|| {
        race(
            |timeline| timeline.at(1).promise(Arc::new(Lazy)),
            |timeline| timeline.at(1).wait(None).unwrap(),
        );
    });
}

#[test]
fn a_watcher_is_called_whether_it_comes_first_or_last() {
    model(|| {
        let (sender, receiver) = mpsc::channel();
        let report = |what| {
            let sender = sender.clone();
            move || sender.send(what).unwrap()
        };
        race(
            |timeline| {
                timeline.at(1).promise(Arc::new(Lazy));
                timeline.at(2).signal();
            },
            |timeline| {
                timeline.at(1).when_assured(Box::new(report(1)));
                timeline.at(2).when_settled(report(2));
            },
        );
        assert_eq!(receiver.recv().unwrap() + receiver.recv().unwrap(), 3);
    });
}
