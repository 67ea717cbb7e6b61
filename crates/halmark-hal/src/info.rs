//! What a device says of itself.

use crate::TimingMethod;

/// The kind of hardware behind a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeviceKind {
    /// The host's processor.
    Cpu,
    /// A graphics processor.
    Gpu,
    /// A graphics API emulated on the host's processor. Its times say little about a real GPU.
    SoftwareGpu,
}

impl std::fmt::Display for DeviceKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Cpu => "CPU",
            Self::Gpu => "GPU",
            Self::SoftwareGpu => "software GPU",
        })
    }
}

/// A device's identity and abilities.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// What selects the device, such as `local-task` or `vulkan://0`.
    pub name: String,
    /// Another name, which stays when devices are added, such as `vulkan://GPU-` and a UUID.
    pub lasting_name: Option<String>,
    /// The kind of hardware.
    pub kind: DeviceKind,
    /// The hardware's own name.
    pub description: String,
    /// The driver and its version, if there is one.
    pub driver: Option<String>,
    /// The formats of executable that it loads.
    pub executable_formats: Vec<String>,
    /// The optional features that the hardware has, such as `avx2` or `shader-f16`.
    pub features: Vec<String>,
    /// The limits that bear on kernels, as names and values, such as `max_buffer_size`.
    pub limits: Vec<(String, u64)>,
    /// The host threads that run kernels, on a CPU device.
    pub workers: Option<usize>,
    /// The best way in which it can time dispatches. Starting to time may fall back to another.
    pub timing: TimingMethod,
    /// Further settings that affect measurements, as names and values for reports.
    pub settings: Vec<(String, String)>,
}

impl DeviceInfo {
    /// A device that loads nothing; the caller fills in the rest.
    pub fn new(name: impl Into<String>, kind: DeviceKind, timing: TimingMethod) -> Self {
        Self {
            name: name.into(),
            lasting_name: None,
            kind,
            description: String::new(),
            driver: None,
            executable_formats: Vec::new(),
            features: Vec::new(),
            limits: Vec::new(),
            workers: None,
            timing,
            settings: Vec::new(),
        }
    }

    /// Whether the device loads executables of this format.
    pub fn loads(&self, format: &str) -> bool {
        self.executable_formats.iter().any(|known| known == format)
    }
}
