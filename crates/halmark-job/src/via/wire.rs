//! What the two sides say.

use crate::model::{Prebuilt, Site};
use crate::{Devices, ErrorKind};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

/// The other side's first line is this and its version. It alone must stay the same in every release.
pub(super) const GREETING: &str = "halmark serves, in version ";
pub(super) const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    Describe(Box<Devices>),
    Visit(Box<Visit>),
    /// The next of the missing files has this many bytes.
    File(u64),
    Cancel,
}

/// Files and folders, by their paths from `folder`.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Tree {
    /// The sender's working folder, without its root.
    pub(super) folder: String,
    pub(super) folders: BTreeSet<String>,
    /// Each file's SHA-256.
    pub(super) files: BTreeMap<String, String>,
    /// Each symbolic link's target.
    pub(super) links: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Visit {
    /// In its stored form.
    pub(super) job: Value,
    pub(super) look: Value,
    pub(super) builds: Vec<Prebuilt>,
    pub(super) tree: Tree,
    /// The files that go back at the end.
    pub(super) outputs: BTreeSet<String>,
    /// Those that go back whenever they change, so that a lost connection costs little.
    pub(super) caches: BTreeSet<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Reply {
    Hello(String),
    Site(Site),
    Missing(Vec<String>),
    /// All files are there, and from now on a cancellation has something to save.
    Begun,
    Output(String),
    Message(String),
    Progress(String),
    File {
        name: String,
        bytes: u64,
    },
    Alive,
    Failed(ErrorKind, String),
    End(u8),
}
