//! Runs Ascend's msprof on a replay script, to fill an operator database.
//!
//! A [`Stack`] names the database's folder. [`replay`] profiles its rows, and returns the profiles
//! for [`halmark_db`] to merge. This crate is tested only against a stand-in for msprof, never on
//! an Ascend device.
//!
//! ```
//! use halmark_ascend::{Outcome, Python, ReplayOptions, Stack, replay};
//! use halmark_db::{Database, UpdateMode};
//! use std::sync::atomic::AtomicBool;
//!
//! let data_root = tempfile::tempdir()?;
//! let mut stack = Stack::default();
//! stack.vllm_version = Some("v0.18.0".into());
//! stack.torch_version = Some("2.9.0+cpu".into());
//! stack.cann_version = Some("8.5".into());
//! let folder = stack.folder(data_root.path(), &Python::default())?;
//! assert!(folder.ends_with("vllm_ascend/vllm0.18.0_torch2.9.0_cann8.5"));
//!
//! std::fs::create_dir_all(&folder)?;
//! let database = Database::open(&folder)?;
//! std::fs::write(folder.join("Add.csv"), "Input Shapes,Average Duration(us)\n8;8,1.5\n")?;
//! let mut options = ReplayOptions::default();
//! options.script = Some("run_all_op.py".into());
//! options.mode = UpdateMode::MissingOnly;
//! let stop = AtomicBool::new(false);
//! let outcome = replay(&database, &options, &stop, &mut |notice| println!("{notice}"))?;
//! // Every row has a time, so msprof was not needed.
//! assert!(matches!(outcome, Outcome::NothingMissing));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod checks;
mod command;
mod error;
mod notice;
mod options;
mod process;
mod profiler;
mod python;
mod replay;
mod stack;
mod status;
mod working_copy;

pub use error::{Error, ErrorKind, Result};
pub use notice::Notice;
pub use options::{Ranks, ReplayOptions};
pub use python::Python;
pub use replay::{Outcome, Run, replay};
pub use stack::Stack;
pub use status::{peek_status, take_status};
