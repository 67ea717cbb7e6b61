//! Finds the fastest correct launch of each kernel, and remembers it.
//!
//! ```
//! use halmark_graph::manifest::{Manifest, Settings};
//! use halmark_hal::Device;
//! use halmark_tune::cache::CacheFile;
//! use halmark_tune::{Options, label, tune};
//! use std::ops::ControlFlow;
//!
//! fn print_winners(device: &Device) -> Result<(), Box<dyn std::error::Error>> {
//!     let manifest = Manifest::open("pipeline.toml")?;
//!     let (settings, options) = (Settings::new(), Options::default());
//!     let cache = CacheFile::new("tuning.json");
//!     let go_on = |_: &halmark_tune::Progress<'_>| ControlFlow::Continue(());
//!     for kernel in tune(device, &manifest, &settings, &cache, &options, go_on)?.kernels {
//!         println!("{}: {}", kernel.name, label(&kernel.selected.values));
//!     }
//!     Ok(())
//! }
//! ```
//!
//! Kernels are tuned one after another, each inside its graph and with the winners before it.
//!
//! 1. A candidate runs once on restored and poisoned buffers, and the outputs of every function
//!    that launches it are compared with those of the default values.
//! 2. After a warm-up, each sample is the sum over the kernel's launches. A clear loser gets three.
//! 3. The defaults and the fastest few are retimed in turns. Those within 2% of the fastest, or
//!    within the noise, tie; the defaults win a tie, and then the candidate that is listed first.

#![forbid(unsafe_code)]

pub mod cache;
mod contest;
mod error;
mod finals;
mod ledger;
mod options;
mod report;
pub mod search;
mod space;
mod trial;
mod tuner;

pub use error::{Error, ErrorKind, Result};
pub use options::{Budget, Case, Options};
pub use report::{KernelReport, Progress, Rejected, Report, Timed, label};
pub use space::MAX_CANDIDATES;
pub use tuner::tune;
