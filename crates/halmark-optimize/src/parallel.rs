//! Compiles on all cores.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

const TICK: Duration = Duration::from_millis(25);

pub(crate) fn cores() -> usize {
    thread::available_parallelism().map_or(1, Into::into)
}

/// What `work` makes of each item. Meanwhile the calling thread runs `tick`, to show progress.
pub(crate) fn map<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&T) -> R + Sync,
    tick: impl Fn(),
) -> Vec<R> {
    let (next, results) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    let take = || {
        let index = next.fetch_add(1, Ordering::Relaxed);
        Some((index, work(items.get(index)?)))
    };
    let drain = || {
        let done = Vec::from_iter(std::iter::from_fn(take));
        results
            .lock()
            .expect("nothing panics under the lock")
            .extend(done);
    };
    thread::scope(|scope| {
        let threads = Vec::from_iter((0..cores().min(items.len())).map(|_| scope.spawn(drain)));
        while !threads.iter().all(|it| it.is_finished()) {
            tick();
            thread::sleep(TICK);
        }
    });
    let mut results = results.into_inner().expect("nothing panics under the lock");
    results.sort_by_key(|(index, _)| *index);
    Vec::from_iter(results.into_iter().map(|(_, result)| result))
}
