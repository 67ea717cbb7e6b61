//! The worker pool's own source, under the schedules and the weak orderings that loom can model.
//!
//! Work passes through plain cells, so a missing ordering shows as a race. A lost wake-up shows as
//! a deadlock.

#![allow(unsafe_code)]
#![expect(
    dead_code,
    unreachable_pub,
    reason = "the crates use and export the rest"
)]

#[path = "../../src/pool/board.rs"]
mod board;
#[path = "../../src/pool/crew.rs"]
mod crew;
#[path = "../../../halmark-hal/src/semaphore.rs"]
mod semaphore;
mod sync;

use board::Claims;
use crew::Crew;
use halmark_hal::{Error, ErrorKind, Result};
use loom::cell::Cell;
use loom::sync::{Mutex, MutexGuard, mpsc};
use loom::thread;
use semaphore::Semaphore;
use std::sync::Arc;

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap()
}

fn next_id() -> u64 {
    1
}

/// A number that only the pool keeps threads from racing on.
#[derive(Default)]
struct Count(Cell<u32>);

// SAFETY: Loom runs one thread at a time, and fails the test on a race.
unsafe impl Sync for Count {}

impl Count {
    #[track_caller]
    fn advance_from(&self, expected: u32) {
        assert_eq!(self.0.replace(expected + 1), expected);
    }
}

/// Runs `body` beside a worker, in every schedule with up to `preemptions`, or as many as
/// `LOOM_MAX_PREEMPTIONS` says.
fn explore(preemptions: usize, body: fn(&Arc<Crew>)) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound.get_or_insert(preemptions);
    model.check(move || {
        let crew = Arc::new(Crew::new(2));
        let worker = Arc::clone(&crew);
        let worker = thread::spawn(move || worker.serve(1));
        body(&crew);
        crew.dismiss();
        worker.join().unwrap();
    });
}

/// Shares two units that read what the owner wrote, and write what it reads.
fn share_two_units(crew: &Crew) {
    let counts = [(); 2].map(|()| Count::default());
    counts.iter().for_each(|count| count.advance_from(0));
    crew.share(2, 2, &|claims: &mut Claims<'_>| {
        (claims.flatten()).for_each(|unit| counts[unit as usize].advance_from(1));
    });
    counts.iter().for_each(|count| count.advance_from(2));
}

#[test]
fn a_job_is_ordered_between_its_offer_and_its_end() {
    explore(2, |crew| share_two_units(crew));
}

#[test]
fn a_late_worker_does_not_mix_up_two_jobs_on_one_board() {
    explore(1, |crew| (0..2).for_each(|_| share_two_units(crew)));
}

#[test]
fn a_board_passes_between_owners() {
    let mut model = loom::model::Builder::new();
    model.preemption_bound.get_or_insert(3);
    model.check(|| {
        let crew = Arc::new(Crew::new(2));
        let other = Arc::clone(&crew);
        let other = thread::spawn(move || share_two_units(&other));
        share_two_units(&crew);
        other.join().unwrap();
    });
}

#[test]
fn a_job_wakes_the_worker_that_it_needs() {
    explore(2, |crew| {
        let (sender, receiver) = mpsc::channel();
        let (sender, receiver) = (Mutex::new(sender), Mutex::new(receiver));
        crew.share(2, 2, &|claims: &mut Claims<'_>| {
            claims.flatten().for_each(|unit| match unit {
                0 => lock(&receiver).recv().unwrap(),
                _ => lock(&sender).send(()).unwrap(),
            });
        });
    });
}

#[test]
fn an_errand_wakes_a_worker() {
    explore(3, |crew| {
        let (sender, receiver) = mpsc::channel();
        crew.post(Box::new(move || sender.send(()).unwrap()));
        receiver.recv().unwrap();
    });
}

#[test]
fn a_waiter_is_woken_when_its_wait_ends_and_leaves_no_errand_behind() {
    explore(2, |crew| {
        let (sender, receiver) = mpsc::channel();
        let (target, poster) = (Semaphore::new().at(1), Arc::clone(crew));
        let signal = target.clone();
        crew.post(Box::new(move || {
            signal.signal();
            poster.post(Box::new(move || sender.send(()).unwrap()));
        }));
        crew.help_until(&target);
        assert!(target.is_reached());
        receiver.recv().unwrap();
    });
}
