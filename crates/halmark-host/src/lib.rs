//! Opens halmark's devices by name, and loads modules onto them.
//!
//! ```
//! use halmark_host::{Host, Options, Source};
//!
//! let source = Source::open(&["../halmark/demo/demo-x86_64.vmfb"])?;
//! assert_eq!(source.default_devices(), ["local-task"]);
//!
//! # if cfg!(all(unix, target_arch = "x86_64")) {
//! let mut host = Host::new(Options::default());
//! let devices = host.open_for(&source, &["local-sync"])?;
//! let workloads = source.workloads(&Default::default())?;
//! let mut program = workloads[0].load(&devices, &Default::default())?;
//! assert_eq!(program.run("main", &[])?.len(), 1);
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! This is the one crate that knows every kind of device and every kind of module.

#![forbid(unsafe_code)]

mod cpu_features;
mod devices;
mod error;
mod shader;
mod source;
mod subject;
mod tuning;
mod vulkan_kernels;
mod workload;

pub use devices::{Host, Options};
pub use error::{Error, ErrorKind, Result};
pub use source::Source;
pub use subject::describe_device;
pub use tuning::TuningTarget;
pub use workload::{LoadOptions, Request, Workload};
