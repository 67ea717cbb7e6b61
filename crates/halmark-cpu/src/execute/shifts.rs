//! Which thread worked on which step, and when.

use crate::pool::current_seat;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard};

/// A handle to a list that the threads of a team add to.
#[derive(Clone, Default)]
pub(super) struct Shifts(Arc<Mutex<Vec<Shift>>>);

/// One thread's unbroken work on one step.
pub(super) struct Shift {
    pub(super) step: usize,
    pub(super) worker: usize,
    pub(super) ticks: Range<u64>,
}

impl Shifts {
    /// Adds a shift of the calling thread.
    #[cold]
    pub(super) fn note(&self, step: usize, ticks: Range<u64>) {
        let worker = current_seat();
        self.lock().push(Shift {
            step,
            worker,
            ticks,
        });
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, Vec<Shift>> {
        crate::lock(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pool::{Claims, WorkerPool};
    use std::collections::BTreeSet;
    use std::sync::Barrier;

    #[test]
    fn each_thread_of_a_pool_has_its_own_index() {
        let pool = WorkerPool::new(3).unwrap();
        let (shifts, meeting) = (Shifts::default(), Barrier::new(3));
        let team = pool.team(3, crate::cost::UNKNOWN).unwrap();
        team.share(3, &|claims: &mut Claims<'_>| {
            for _ in claims.flatten() {
                meeting.wait();
                shifts.note(0, 0..1);
            }
        });
        let workers: BTreeSet<_> = shifts.lock().iter().map(|it| it.worker).collect();
        assert_eq!(workers, BTreeSet::from([0, 1, 2]));
    }
}
