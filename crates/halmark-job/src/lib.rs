//! halmark as a library. Each measuring command is a job: plain data in, and a typed result out.
//!
//! ```
//! # let model = format!("{}/../halmark/demo/demo-{}.vmfb", env!("CARGO_MANIFEST_DIR"), std::env::consts::ARCH);
//! // SAFETY: We compiled this module ourselves, and nothing changes its file.
//! let engine = unsafe { halmark_job::Engine::trusting() };
//! for row in engine.benchmark(&halmark_job::BenchmarkJob::of(model))?.rows {
//!     println!("{}: {} ns", row.name, row.real_time_ns);
//! }
//! # Ok::<(), halmark_job::Error>(())
//! ```
//!
//! A job's fields have the names of the command line's flags, and take the same texts. One that is
//! unset has its flag's default. [`Job`] is any of them, and has a stored form.
//!
//! An [`Engine`] runs jobs. Its [watcher](Engine::with_watcher) sees every [`Event`], and its
//! [flag](Engine::with_cancellation) cancels. A job that fails gives an [`Error`] with its
//! [kind](ErrorKind), and with [what had finished](Error::partial).
//!
//! Without the default features `cuda` and `wgpu`, only the CPU devices are built in.

mod benchmark;
mod call;
mod compare;
mod defines;
mod devices;
mod engine;
mod error;
mod explain;
mod job;
mod loader;
mod model;
mod outputs;
mod record;
mod rescue;
mod run;
mod shard;
mod tune;
mod tuned;
mod via;

pub use benchmark::{BenchmarkJob, Benchmarked, Diagnostics, Measure, Reporting};
pub use call::Call;
pub use compare::{CompareJob, FailOn, Side};
pub use devices::{Devices, GpuTiming};
pub use engine::{Engine, Event};
pub use error::{Error, ErrorKind, Result};
pub use explain::ExplainJob;
pub use job::{Job, Output};
pub use outputs::{Outputs, Results, Tolerances};
pub use record::RecordJob;
pub use rescue::Rescue;
pub use run::RunJob;
pub use tune::{TuneJob, TunedKernel, TunedModel};
#[doc(hidden)]
pub use {tune::TrialJob, via::Guest, via::Printed};

pub use halmark_compare::Comparison;
pub use halmark_explain::Explanation;
pub use halmark_host::Driver;
pub use halmark_report::{Counter, Row};
pub use halmark_text::Width;
