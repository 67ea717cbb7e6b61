//! Gathers a manifest's mistakes.

use halmark_shader::{Error, Place, Problem};
use std::collections::BTreeSet;

/// Collects mistakes, so that work can go on and find the rest.
#[derive(Debug, Default)]
pub(crate) struct Problems {
    distinct: BTreeSet<Problem>,
    count: usize,
    /// What is allowed, but unlikely to be meant.
    pub(crate) doubts: BTreeSet<Problem>,
}

impl Problems {
    pub(crate) fn push(&mut self, problem: Problem) {
        self.count += 1;
        if !self.is_full() {
            self.distinct.insert(problem);
        }
    }

    pub(crate) fn add(&mut self, place: &Place, message: impl Into<String>) {
        if self.is_full() {
            self.count += 1;
        } else {
            self.push(Problem::at(place, message));
        }
    }

    /// Notes a mistake that leaves the caller with no value.
    pub(crate) fn fail<T>(&mut self, place: &Place, message: impl Into<String>) -> Option<T> {
        self.add(place, message);
        None
    }

    pub(crate) fn keep<T>(&mut self, result: Result<T, impl Into<Error>>) -> Option<T> {
        let note = |error: Error| error.problems().iter().for_each(|it| self.push(it.clone()));
        result.map_err(Into::into).map_err(note).ok()
    }

    /// How often a mistake was noted, repeats included.
    pub(crate) fn count(&self) -> usize {
        self.count
    }

    /// Whether looking for more is of no use.
    pub(crate) fn is_full(&self) -> bool {
        self.distinct.len() == Error::MAX_PROBLEMS
    }

    pub(crate) fn finish(self) -> Result<(), Error> {
        Error::check(self.distinct)
    }
}
