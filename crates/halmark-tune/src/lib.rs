//! Finds the fastest correct launch of each kernel, and remembers it.
//!
//! ```
//! use halmark_graph::manifest::{Manifest, Settings, Shader, ShaderOptions};
//! use halmark_tune::cache::CacheFile;
//! use halmark_tune::{Options, label, tune};
//! use std::ops::ControlFlow;
//!
//! # use halmark_hal::{mock::MockBackend, *};
//! # use std::sync::Arc;
//! # /// Takes WGSL, and claims that larger workgroups are faster.
//! # struct Gpu(MockBackend, DeviceInfo);
//! # impl Wrapper for Gpu {
//! #     fn inner(&self) -> &dyn Backend { &self.0 }
//! #     fn load_executable(&self, source: &ExecutableSource<'_>) -> Result<Executable> {
//! #         let size = source.overrides.first().map_or(64.0, |(_, value)| *value);
//! #         let script = format!("fill 1 {}", 1e6 / size);
//! #         self.0.load_executable(&ExecutableSource::new("mock", script.as_bytes()))
//! #     }
//! #     fn info(&self) -> &DeviceInfo { &self.1 }
//! # }
//! # let mut info = MockBackend::default().info().clone();
//! # info.executable_formats = vec!["wgsl".into()];
//! # let device = Device::new(Arc::new(Gpu(MockBackend::default(), info)));
//! # let folder = tempfile::tempdir()?;
//! let path = folder.path().join("fill.wgsl");
//! std::fs::write(&path, "
//!     override WG = 64u;
//!     @group(0) @binding(0) var<storage, read_write> data: array<u32>;
//!     @compute @workgroup_size(WG)
//!     fn fill(@builtin(global_invocation_id) id: vec3u) { data[id.x] = id.x; }
//! ")?;
//! let launch = ShaderOptions::new()
//!     .with_workgroups("1024 / WG")
//!     .with_tune("WG=32,64,128")
//!     .with_inputs(["1024xui32".parse()?]);
//! let manifest = Manifest::from_shader(&Shader::open(&path)?, &launch)?;
//!
//! // `device` is any that runs WGSL, such as one from `halmark-wgpu`.
//! let cache = CacheFile::new(folder.path().join("tuning.json"));
//! let (settings, options) = (Settings::new(), Options::default());
//! let report = tune(&device, &manifest, &settings, &cache, &options, |_| ControlFlow::Continue(()))?;
//! assert_eq!(label(&report.kernels[0].selected.values), "WG=128");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Kernels are tuned one after another, each inside its graph and with the winners before it. Values
//! that all of them share come first.
//!
//! 1. A candidate runs once on restored and poisoned buffers, and the outputs of every function
//!    that launches it are compared with those of the default values.
//! 2. After a warm-up, each sample is the sum over the kernel's launches. A clear loser gets three.
//!    One that other work disturbed is taken again, or else its time is marked.
//! 3. The defaults and the fastest few are retimed in turns. Those within 2% of the fastest, or
//!    within 10% and the noise, tie; the defaults win a tie, and then the candidate that is listed first.

#![forbid(unsafe_code)]

mod across;
mod arena;
pub mod cache;
mod error;
mod kernel;
mod ledger;
mod options;
mod recheck;
mod report;
pub mod search;
mod space;
mod stage;
mod trial;
mod tuner;

#[doc(hidden)]
pub use across::tune_across;
pub use error::{Error, ErrorKind, Result};
pub use options::{Budget, Case, Options};
pub use recheck::apply_checked;
pub use report::{KernelReport, Progress, Rejected, Report, Timed, label};
pub use space::MAX_CANDIDATES;
pub use tuner::tune;
