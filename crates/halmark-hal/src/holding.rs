//! Submissions that wait for work which nobody has submitted yet.
//!
//! Holding them here means that a back end sees submissions only in an order in which they can run.

use crate::{Backend, Error, OwnedSubmission, Result, Submission, lock};
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

pub(crate) struct Gate {
    backend: Arc<dyn Backend>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    released: VecDeque<OwnedSubmission>,
    draining: bool,
    /// The first error of a held submission. Its `submit` has already returned, so it is reported
    /// later.
    failure: Option<Error>,
}

impl Gate {
    pub(crate) fn new(backend: Arc<dyn Backend>) -> Arc<Self> {
        Arc::new(Self {
            backend,
            state: Mutex::default(),
        })
    }

    #[inline]
    pub(crate) fn backend(&self) -> &Arc<dyn Backend> {
        &self.backend
    }

    /// Hands `submission` to the back end now, or when its waits are assured.
    pub(crate) fn submit(self: &Arc<Self>, submission: Submission<'_>) -> Result<()> {
        for wait in submission.waits() {
            if wait.is_reached() {
                continue;
            }
            if let Some(error) = wait.failure() {
                return Err(error);
            }
            if !wait.is_assured() {
                let (gate, held) = (Arc::clone(self), submission.retain());
                wait.when_assured(Box::new(move || gate.release(held)));
                return Ok(());
            }
        }
        self.backend.submit(submission)
    }

    /// Each submission may release the next, so they queue up here instead of on the stack.
    fn release(self: &Arc<Self>, held: OwnedSubmission) {
        let mut state = lock(&self.state);
        state.released.push_back(held);
        if std::mem::replace(&mut state.draining, true) {
            return;
        }
        while let Some(next) = state.released.pop_front() {
            drop(state);
            if let Err(error) = self.submit(next.get()) {
                lock(&self.state).failure.get_or_insert(error.clone());
                next.get().fail(&error);
            }
            drop(next);
            state = lock(&self.state);
        }
        state.draining = false;
    }

    pub(crate) fn take_failure(&self) -> Result<()> {
        lock(&self.state).failure.take().map_or(Ok(()), Err)
    }
}
