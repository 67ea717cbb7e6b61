//! Devices by name, from a registry of drivers.

use crate::built_in::{self, LOCAL_SYNC, LOCAL_TASK};
use crate::{Error, Result, Source};
use halmark_hal::{Device, DeviceInfo, DeviceKind, ErrorKind};
use halmark_text::quoted;
use std::sync::Arc;

/// Settings for the devices that a [`Host`] opens.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The threads of `local-task`, the calling one included. Unset, there is one for each core.
    pub workers: Option<usize>,
    /// The most threads that `local-task` has when `workers` is unset.
    pub max_workers: Option<usize>,
    /// The processor of each worker. If there are any, they decide the number of workers.
    pub cpu_ids: Vec<usize>,
    /// The cores to pin the workers to, unless `cpu_ids` or `workers` is set.
    pub placement: Option<halmark_cpu::Placement>,
    /// The [plugins](halmark_cpu::Plugin::load) from which CPU kernels import, which must be trusted too.
    pub plugins: Vec<String>,
    /// The settings of every GPU.
    #[cfg(any(feature = "cuda", feature = "wgpu"))]
    pub gpu: halmark_native::Options,
    /// The GPU that the bare name `cuda` means.
    pub cuda_index: usize,
    /// The GPU that the bare name `hip` means.
    pub hip_index: usize,
}

/// Opens the devices of one name. [`Host::register`] adds one.
pub trait Driver: Send + Sync {
    /// What comes before the `://` in its devices' names, such as `vulkan`.
    fn name(&self) -> &str;

    /// A few words for a list of drivers.
    fn description(&self) -> &str;

    /// Whether programs for `target` run here when no device is named. A target is `wgsl`, or
    /// one of IREE's, such as `local` or `cuda`.
    fn is_default_for(&self, target: &str) -> bool {
        target == self.name()
    }

    /// The devices that it adds to a listing, best first.
    fn devices(&self) -> Vec<DeviceInfo>;

    /// Opens a device by its whole name, such as `vulkan` or `vulkan://1`.
    fn open(&self, name: &str) -> halmark_hal::Result<Device>;

    /// Opens a device that needs to run nothing but IREE's modules, which may let it do that better.
    fn open_for_modules(&self, name: &str) -> halmark_hal::Result<Device> {
        self.open(name)
    }
}

/// The devices of this machine. No driver is touched until one of its devices is asked for.
///
/// The CPU devices that it opens share one worker pool. Any other device is opened only once, so a
/// program that asks for it twice can use the same buffers on both.
pub struct Host {
    drivers: Vec<Arc<dyn Driver>>,
    /// The open devices, each with a name that it was asked for by. The first list is for any
    /// program, and the second for IREE's modules alone.
    opened: [Vec<(String, Device)>; 2],
}

impl Host {
    /// A host with the built-in drivers, which has opened nothing yet.
    ///
    /// # Safety
    ///
    /// Its devices run native code and unchecked shaders, so whatever is loaded onto them must be
    /// trusted as a linked library is. [`halmark_cpu::local_sync_unchecked`] lists the duties, which
    /// a module from IREE's compiler meets.
    #[allow(unsafe_code)]
    pub unsafe fn trusting(options: Options) -> Self {
        Self {
            drivers: built_in::drivers(&options),
            opened: Default::default(),
        }
    }

    /// As [`Self::trusting`], whose duties the caller has here too.
    #[deprecated = "unsound, as its devices run native code; use the unsafe `Host::trusting`"]
    #[allow(unsafe_code)]
    pub fn new(options: Options) -> Self {
        // SAFETY: Only the docs bind the caller, which is why this function is deprecated.
        unsafe { Self::trusting(options) }
    }

    /// Adds a driver. It replaces one of the same name, and its defaults beat earlier drivers'.
    pub fn register(&mut self, driver: Arc<dyn Driver>) {
        self.drivers.retain(|it| it.name() != driver.name());
        self.drivers.push(driver);
    }

    /// The drivers, in the order in which they were added.
    pub fn drivers(&self) -> &[Arc<dyn Driver>] {
        &self.drivers
    }

    /// The name of the device for a program that was built for any of `targets`.
    pub fn default_device(&self, targets: &[impl AsRef<str>]) -> String {
        default_device(&self.drivers, targets)
    }

    /// The names of the devices that suit `source` best, one for each that it uses.
    pub fn default_devices(&self, source: &Source) -> Vec<String> {
        source.devices_among(&self.drivers)
    }

    /// Opens a device by its name, such as `local-task`, `wgpu` or `vulkan://1`.
    pub fn open(&mut self, name: &str) -> Result<Device> {
        self.open_as(name, false)
    }

    /// As [`Self::open`], for IREE's modules alone. A Vulkan device then runs them as IREE does.
    pub fn open_for_modules(&mut self, name: &str) -> Result<Device> {
        self.open_as(name, true)
    }

    fn open_as(&mut self, name: &str, is_for_modules: bool) -> Result<Device> {
        let opened = &mut self.opened[usize::from(is_for_modules)];
        let known = |name: &str| {
            let mut opened = opened.iter();
            let found = opened.find(|(asked, device)| asked == name || device.info().name == name);
            found.map(|(_, device)| device.clone())
        };
        if let Some(device) = known(name) {
            return Ok(device);
        }
        let scheme = name.split_once("://").map_or(name, |(scheme, _)| scheme);
        let Some(driver) = self.drivers.iter().find(|it| it.name() == scheme) else {
            let names = Vec::from_iter(self.drivers.iter().map(|it| it.name())).join(", ");
            let message = format!("there is no device {}; use one of {names}", quoted(name));
            return Err(Error::device(message));
        };
        let device = match is_for_modules {
            true => driver.open_for_modules(name),
            false => driver.open(name),
        };
        let device = device.map_err(|error| refusal(name, &error))?;
        if device.info().kind == DeviceKind::Cpu {
            return Ok(device);
        }
        // Only opening a name such as `wgpu` tells which adapter it means.
        let device = known(&device.info().name).unwrap_or(device);
        opened.push((name.into(), device.clone()));
        Ok(device)
    }

    /// Opens the named devices, or with no names those that `source` was built for. For a source
    /// that needs no device, the names are checked and none is returned.
    pub fn open_for(&mut self, source: &Source, names: &[impl AsRef<str>]) -> Result<Vec<Device>> {
        let names = match names {
            [] => self.default_devices(source),
            _ => names.iter().map(|name| name.as_ref().into()).collect(),
        };
        let mut devices: Vec<_> = names
            .iter()
            .map(|it| self.open_as(it, !source.is_wgsl()))
            .collect::<Result<_>>()?;
        devices.retain(|_| source.uses_devices());
        Ok(devices)
    }

    /// Describes every device that can be opened: the CPU's, then the GPUs, best first, then those
    /// of added drivers.
    pub fn list(&mut self) -> Vec<DeviceInfo> {
        self.drivers.iter().flat_map(|it| it.devices()).collect()
    }
}

/// A program that no driver claims goes to the CPU, where its loader says what it was built for.
pub(crate) fn default_device(drivers: &[Arc<dyn Driver>], targets: &[impl AsRef<str>]) -> String {
    let driver_for = |target: &str| drivers.iter().rfind(|it| it.is_default_for(target));
    let driver = targets.iter().find_map(|it| driver_for(it.as_ref()));
    driver.map_or(LOCAL_TASK, |it| it.name()).into()
}

fn refusal(name: &str, error: &halmark_hal::Error) -> Error {
    let is_cpu = name.starts_with(LOCAL_TASK) || name.starts_with(LOCAL_SYNC);
    let advice = match is_cpu && error.kind() == ErrorKind::Unsupported {
        true => {
            "; compile the module with --iree-hal-target-device=vulkan and use \
                 --device=vulkan, or on Windows run halmark in WSL"
        }
        false => "",
    };
    let message = halmark_text::inert(&format!("cannot open {name}: {error}{advice}"));
    Error::device(message).with_device_fault(Some(error.kind()))
}

impl std::fmt::Debug for Host {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let names = Vec::from_iter(self.drivers.iter().map(|it| it.name()));
        f.debug_tuple("Host").field(&names).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_system_without_cpu_devices_is_told_what_to_use() {
        let message = |name, kind| refusal(name, &halmark_hal::Error::new(kind, "no")).to_string();
        assert!(message(LOCAL_TASK, ErrorKind::Unsupported).contains("--device=vulkan"));
        assert_eq!(
            message(LOCAL_TASK, ErrorKind::InvalidUse),
            "cannot open local-task: no"
        );
        assert_eq!(
            message("metal", ErrorKind::Unsupported),
            "cannot open metal: no"
        );
    }
}
