//! Searches for the compile options and kernels that make a model fastest.
//!
//! ```no_run
//! use halmark_optimize::{Setting, Store};
//!
//! # fn example(setting: &Setting) -> halmark_optimize::Result<()> {
//! // The build that an earlier search chose, or else the plain one.
//! let store = Store::read("tuning.models.json")?;
//! let (compiled, note) = setting.best(&store, &|_progress| true)?;
//! println!("{} {}", compiled.module.display(), note.unwrap_or_default());
//! # Ok(()) }
//! ```
//!
//! [`optimize`] first races sets of compiler flags, and then rewrites the kernels of several of
//! them. It loads no candidate itself. Each runs in a [`Trial`], which the caller's [`Lab`] hands to
//! another process, so one that crashes or hangs costs only its own result.

#![forbid(unsafe_code)]

mod build;
mod kernel;
mod options;
mod parallel;
mod recipe;
mod search;
mod store;
mod track;
mod trial;

pub use build::Setting;
pub use kernel::Machine;
pub use search::{Budget, Lab, Lost, Optimized, Options, Step, optimize};
pub use store::{Store, Tuned};
pub use track::KernelCost;
pub use trial::{Report, Subject, Trial};

/// The result of a search.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a search has no result. A candidate that fails is no error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The plain build, or one that was chosen before, does not compile.
    #[error(transparent)]
    Compile(#[from] halmark_compile::Error),
    /// The plain build cannot be run or checked, or a merge finds no shard's results.
    #[error("{0}")]
    Plain(String),
    /// The cache or the result cannot be read or written.
    #[error("{0}")]
    File(String),
    /// The search was interrupted before it had a result.
    #[error("interrupted")]
    Cancelled,
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Compile(error.into())
    }
}

/// The name under which `parts` are stored.
fn key(parts: impl serde::Serialize) -> String {
    use sha2::Digest;
    let parts = serde_json::to_vec(&parts).expect("the parts are texts and numbers");
    halmark_text::hex(&sha2::Sha256::digest(parts)[..16])
}
