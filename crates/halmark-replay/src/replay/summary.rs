//! What a run of a capture did.

use std::time::Duration;

/// What a run of a capture did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// The dispatches that ran.
    pub dispatches: u64,
    /// The command buffers that ran, and the fills, copies and dispatches that were queued alone.
    pub submissions: u64,
    /// The time of the whole run, with the loading of kernels and data.
    pub time: Duration,
    /// One for each name, in the order in which they first began.
    pub scopes: Vec<ScopeSummary>,
    /// How many bytes the host read back where the recorded program did, mostly its results.
    pub read_bytes: u64,
    /// The SHA-256 of those bytes, in order. Reading and hashing them is in none of the times.
    pub read_sha256: [u8; 32],
}

/// All the scopes of one name, together.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScopeSummary {
    /// The name. A benchmark's timed batches are called `execute`.
    pub name: String,
    /// How many there were.
    pub count: u64,
    /// The dispatches that ran in them.
    pub dispatches: u64,
    /// The time that they took.
    pub time: Duration,
}
