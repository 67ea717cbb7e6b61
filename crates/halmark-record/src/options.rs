//! What to record.

use halmark_db::Database;
use std::collections::BTreeMap;

/// What a [`Recorder`](crate::Recorder) measures, and for how long.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The length and number of the profiled passes.
    pub runner: halmark_runner::Options,
    /// Measures only the times that this database lacks, which two further calls find out.
    pub missing_from: Option<Database>,
    /// The operators to record, by their own or their files' names. With none, all are.
    pub operators: Vec<String>,
    /// The real loop ranges of IREE functions whose names have dynamic ones, by those names.
    pub loop_ranges: BTreeMap<String, Vec<u64>>,
}
