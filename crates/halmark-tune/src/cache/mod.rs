//! The tuning cache: what was measured of each kernel, and which candidate won.
//!
//! ```
//! use halmark_graph::{FunctionSpec, GraphBuilder, Kernel, Launch};
//! use halmark_hal::{DeviceInfo, DeviceKind, TimingMethod};
//! use halmark_tune::cache::{CacheFile, Key, Labels, LaunchDigest, Timing, Trial};
//!
//! let mut builder = GraphBuilder::new();
//! let kernel = builder.kernel(Kernel::new("scan", "mock", &b"scan 0 1500"[..]));
//! builder.function(FunctionSpec::new("main", vec![Launch::new(kernel, [4, 1, 1]).into()]));
//! let graph = builder.build()?;
//! let device = DeviceInfo::new("mock", DeviceKind::Gpu, TimingMethod::HostRoundTrip);
//!
//! // The key comes from the graph at the default values, and the digest from the candidate's.
//! let key = Key::new(&device, &graph, "scan").unwrap();
//! let launches = LaunchDigest::new(&graph, "scan").unwrap();
//! let trial = Trial::measured(&[("WG".into(), 64.into())], launches, Timing::new(1500, 9)?);
//!
//! # let folder = tempfile::tempdir()?;
//! let file = CacheFile::new(folder.path().join("tuning.json"));
//! file.update(|cache| {
//!     let record = cache.entry(&key, &Labels::new("scan"));
//!     record.insert(trial.clone());
//!     record.select(trial.values(), launches)
//! })?;
//! assert_eq!(file.read()?.get(&key).unwrap().winner(), Some(&trial));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `docs/tuning.md` describes the key, and `docs/formats.md` the formats.

mod artifact;
mod error;
mod file;
mod key;
mod lookup;
mod record;
mod store;
mod wire;

pub use error::{Error, ErrorKind, Result};
pub use file::CacheFile;
pub use key::{Key, LaunchDigest, Part};
pub use lookup::Lookup;
pub(crate) use lookup::{Unchecked, real_path};
pub use record::{Labels, Record, Timing, Trial};
pub use store::Cache;
