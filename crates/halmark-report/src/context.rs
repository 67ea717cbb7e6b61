//! What a report says about the host and about what was measured.

use std::collections::BTreeMap;

use crate::Error;

/// The keys that JSON's `context` has besides the user's pairs.
const RESERVED_KEYS: [&str; 13] = [
    "date",
    "host_name",
    "executable",
    "num_cpus",
    "mhz_per_cpu",
    "cpu_scaling_enabled",
    "aslr_enabled",
    "caches",
    "load_avg",
    "library_version",
    "library_build_type",
    "json_schema_version",
    "halmark",
];

/// The head of a report. [`Context::from_host`] fills in the host; the default is blank.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Context {
    /// When the run began, in RFC 3339 form with the local offset.
    pub date: String,
    /// The host's name.
    pub host_name: String,
    /// The running program, as it was invoked.
    pub executable: String,
    /// How many logical CPUs are online.
    pub num_cpus: usize,
    /// Their clock rate, if known.
    pub mhz_per_cpu: Option<f64>,
    /// Whether a frequency governor other than `performance` is active, if known.
    pub cpu_scaling_enabled: Option<bool>,
    /// Whether this process's address space is randomised, if known.
    pub aslr_enabled: Option<bool>,
    /// The first CPU's caches.
    pub caches: Vec<Cache>,
    /// The load over 1, 5 and 15 minutes, or empty if unknown.
    pub load_avg: Vec<f64>,
    /// The name and version of what writes the report.
    pub library_version: String,
    /// Whether that was built with debug assertions.
    pub debug_build: bool,
    /// What was measured.
    pub subject: Subject,
    pairs: BTreeMap<String, String>,
}

impl Context {
    /// Adds one of the user's own pairs, as `--benchmark_context` does.
    ///
    /// # Errors
    ///
    /// If the report already has the key, since a reader of JSON would lose one of the values.
    pub fn add_pair(
        &mut self,
        key: impl Into<String>,
        value: impl Into<String>,
    ) -> Result<(), Error> {
        let key = key.into();
        if RESERVED_KEYS.contains(&key.as_str()) {
            return Err(Error::ReservedContextKey(key));
        }
        if self.pairs.contains_key(&key) {
            return Err(Error::DuplicateContextKey(key));
        }
        self.pairs.insert(key, value.into());
        Ok(())
    }

    /// The user's own pairs.
    pub fn pairs(&self) -> &BTreeMap<String, String> {
        &self.pairs
    }
}

/// One CPU cache.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cache {
    /// `Data`, `Instruction` or `Unified`.
    pub kind: String,
    /// 1 for the cache nearest the core.
    pub level: u32,
    /// Its size in bytes.
    pub size: u64,
    /// How many logical CPUs share it, or 0 if unknown.
    pub num_sharing: usize,
}

impl Cache {
    /// A cache from its four facts.
    pub fn new(kind: impl Into<String>, level: u32, size: u64, num_sharing: usize) -> Self {
        Cache {
            kind: kind.into(),
            level,
            size,
            num_sharing,
        }
    }
}

/// What was measured, and on what.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Subject {
    /// The runtime whose overhead the end-to-end rows include.
    pub runtime: Option<Runtime>,
    /// The modules, in load order.
    pub modules: Vec<Module>,
    /// The devices, in the order that the program sees them.
    pub devices: Vec<Device>,
    /// A description of each input, in argument order.
    pub inputs: Vec<String>,
    /// Choices that bear on the whole run, such as the batch size.
    pub settings: BTreeMap<String, String>,
}

/// The software that ran the program.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Runtime {
    /// Its name.
    pub name: String,
    /// Its version.
    pub version: String,
}

impl Runtime {
    /// A runtime from its name and version.
    pub fn new(name: impl Into<String>, version: impl Into<String>) -> Self {
        Runtime {
            name: name.into(),
            version: version.into(),
        }
    }
}

/// A file of the measured program.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Module {
    /// The path as the user gave it.
    pub path: String,
    /// The SHA-256 of its bytes in lower-case hexadecimal, if computed.
    pub sha256: Option<String>,
}

impl Module {
    /// A module whose hash is not yet known.
    pub fn new(path: impl Into<String>) -> Self {
        Module {
            path: path.into(),
            sha256: None,
        }
    }
}

/// A device that the program ran on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Device {
    /// The name that selects it, such as `local-task` or `vulkan://0`.
    pub name: String,
    /// What sort of hardware it is.
    pub kind: DeviceKind,
    /// The processor or adapter, in words. May be empty.
    pub description: String,
    /// Its driver, with the version if known.
    pub driver: Option<String>,
    /// How many threads run its dispatches.
    pub workers: Option<usize>,
    /// The clock behind its dispatch rows.
    pub timing_method: Option<String>,
    /// Choices that bear on its speed, such as `shader_checks`.
    pub settings: BTreeMap<String, String>,
}

impl Device {
    /// A device of which nothing more is known yet.
    pub fn new(name: impl Into<String>, kind: DeviceKind) -> Self {
        Device {
            name: name.into(),
            kind,
            description: String::new(),
            driver: None,
            workers: None,
            timing_method: None,
            settings: BTreeMap::new(),
        }
    }
}

/// What sort of hardware a [`Device`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// The host's processors.
    Cpu,
    /// A GPU.
    Gpu,
    /// A GPU driver that runs on the CPU, whose times say nothing of a real GPU.
    SoftwareGpu,
    /// Anything else.
    Other,
}
