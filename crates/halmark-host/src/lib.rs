//! Opens halmark's devices by name, and loads modules onto them.
//!
//! ```
//! use halmark_host::{Host, LoadOptions, Options, Request, Source};
//! use halmark_program::Value;
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("twice.wgsl");
//! std::fs::write(&path, "
//!     @group(0) @binding(0) var<storage, read_write> x: array<f32>;
//!     @compute @workgroup_size(4)
//!     fn twice(@builtin(local_invocation_index) i: u32) { x[i] *= 2; }
//! ")?;
//! // SAFETY: We wrote the file, and nothing changes it.
//! let (source, mut host) = unsafe { (Source::map(&[path])?, Host::trusting(Options::default())) };
//! assert_eq!(source.default_devices(), ["wgpu"]);
//!
//! let mut request = Request::default();
//! request.inputs = vec!["4xf32=1 2 3 4".into()];
//! request.workgroups = Some("1".into());
//! let workload = &source.workloads(&request)?[0];
//! let function = workload.benchmarks()[0].function();
//!
//! let devices = host.open_for(&source, &["wgpu"])?;
//! let mut program = workload.load(&devices, &LoadOptions::default())?;
//! let outputs = program.run(&function.name, &workload.inputs(function)?)?;
//! assert!(matches!(&outputs[..], [Value::Tensor(x)] if x.to_string() == "4xf32=2 4 6 8"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! This is the one crate that knows every built-in device and every kind of module. A [`Driver`]
//! adds a device. Without the default features `cuda` and `wgpu`, only the CPU is built in.

mod binds;
mod built_in;
mod cpu_features;
mod devices;
mod error;
mod model;
mod open;
mod outline;
mod request;
mod shader;
mod sizes;
mod source;
mod subject;
mod tuning;
mod vulkan_kernels;
mod workload;

pub use devices::{Driver, Host, Options};
pub use error::{Error, ErrorKind, Result};
pub use halmark_manifest::Preprocessing;
pub use outline::Outline;
pub use request::Request;
pub use source::Source;
pub use subject::describe_device;
pub use tuning::TuningTarget;
pub use workload::{LoadOptions, Workload, wgsl_device};

/// The executable format of WGSL source code.
const WGSL_FORMAT: &str = "wgsl";
