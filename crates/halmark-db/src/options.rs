//! What an update is asked to do.

use crate::Origin;

/// Which rows take new times.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum UpdateMode {
    /// Every row that was measured.
    #[default]
    All,
    /// Only rows that lack them, or whose disturbed times they replace with clean ones.
    MissingOnly,
}

/// Where the times come from, which decides how they merge and which folders take them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// Isolated times from replaying rows on an Ascend device, which is named if it is known.
    ///
    /// The MatMul files serve as each other's aliases, and never grow.
    Replayed(Option<Origin>),
    /// In-model times from a model's profile on an Ascend device, which is named if it is known.
    Imported(Option<Origin>),
    /// Either or both times, from a program on one of halmark's devices.
    Recorded(Origin),
}

impl Default for Source {
    fn default() -> Self {
        Self::Replayed(None)
    }
}

/// How the replay of each operator ended.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RunStatus {
    /// How many operators were replayed.
    pub succeeded: usize,
    /// How many were skipped.
    pub skipped: usize,
    /// What failed. An operator may have several entries.
    pub failed: Vec<Failure>,
}

/// A failure in an operator's replay.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure {
    /// The operator, or its replay script.
    pub operator: String,
    /// What went wrong, for people.
    pub reason: String,
}

impl Failure {
    /// A failure of `operator`.
    pub fn new(operator: impl Into<String>, reason: impl Into<String>) -> Self {
        Self {
            operator: operator.into(),
            reason: reason.into(),
        }
    }
}

/// The options of [`Database::update`](crate::Database::update).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct UpdateOptions {
    /// Where the times come from.
    pub source: Source,
    /// Which rows take new times.
    pub mode: UpdateMode,
    /// The operators to update, as [`operator_name`](crate::operator_name) reads them. Empty
    /// means all.
    pub operators: Vec<String>,
    /// Removes the rows that have no usable time after the merge.
    pub prune: bool,
    /// Makes the report, and writes nothing.
    pub dry_run: bool,
    /// The replay's outcome, for the report.
    pub status: Option<RunStatus>,
    /// What came up while measuring, for the report.
    pub warnings: Vec<String>,
}
