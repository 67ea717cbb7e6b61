//! What to replay, and how.

use crate::Python;
use halmark_db::UpdateMode;
use std::path::PathBuf;

/// The settings of a [`replay`](crate::replay()).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ReplayOptions {
    /// The replayer, `run_all_op.py`. It is not needed when nothing is missing.
    pub script: Option<PathBuf>,
    /// The interpreter that runs it.
    pub python: Python,
    /// The operators to replay; all of them if empty.
    pub operators: Vec<String>,
    /// Whether rows that have a time are replayed too.
    pub mode: UpdateMode,
    /// Replays of each row. 0 leaves the choice to the replayer.
    pub repeat_count: u32,
    /// Stops at the first operator that fails, and retries none.
    pub fail_fast: bool,
    /// How DispatchFFNCombine is spread over devices.
    pub ranks: Ranks,
    /// Profiles into the system's temporary folder, and writes nothing in the database's.
    pub dry_run: bool,
}

impl Default for ReplayOptions {
    fn default() -> Self {
        Self {
            script: None,
            python: Python::default(),
            operators: Vec::new(),
            mode: UpdateMode::All,
            repeat_count: 1,
            fail_fast: false,
            ranks: Ranks::default(),
            dry_run: false,
        }
    }
}

/// The processes that replay DispatchFFNCombine together.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ranks {
    /// The expert-parallel size, or 0 for none. The default is 16.
    pub ep_size: u32,
    /// The processes on this node, if not the EP size.
    pub per_node: Option<u32>,
    /// The number of nodes.
    pub nodes: u32,
    /// This node's place among them.
    pub node_rank: u32,
    /// The address at which they meet, or empty for the replayer's choice.
    pub master_address: String,
    /// Its port.
    pub master_port: Option<u16>,
}

impl Default for Ranks {
    fn default() -> Self {
        Self {
            ep_size: 16,
            per_node: None,
            nodes: 1,
            node_rank: 0,
            master_address: "127.0.0.1".into(),
            master_port: None,
        }
    }
}
