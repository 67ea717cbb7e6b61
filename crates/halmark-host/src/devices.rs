//! Devices by name.

use crate::{Error, Result, Source};
use halmark_cpu::WorkerPool;
use halmark_hal::{Device, DeviceInfo, ErrorKind};

const LOCAL_SYNC: &str = "local-sync";
pub(crate) const LOCAL_TASK: &str = "local-task";

/// Settings for the devices that a [`Host`] opens.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The threads of `local-task`, the calling one included. Unset, there is one for each core.
    pub workers: Option<usize>,
    /// The most threads that `local-task` has when `workers` is unset.
    pub max_workers: Option<usize>,
    /// The settings of every GPU.
    pub gpu: halmark_wgpu::Options,
}

/// The devices of this machine. No GPU driver is touched until a GPU is asked for.
///
/// The CPU devices that it opens share one worker pool. An adapter is opened only once, so a
/// program that asks for it twice can use the same buffers on both.
pub struct Host {
    options: Options,
    pool: Option<WorkerPool>,
    /// Each with a name by which it was asked for.
    gpus: Vec<(String, Device)>,
}

impl Host {
    /// A host that has opened nothing yet.
    pub fn new(options: Options) -> Self {
        Self {
            options,
            pool: None,
            gpus: Vec::new(),
        }
    }

    /// Opens a device by its name, such as `local-task`, `wgpu` or `vulkan://1`.
    pub fn open(&mut self, name: &str) -> Result<Device> {
        let opened = match name.split_once("://").unwrap_or((name, "")) {
            (LOCAL_SYNC, "" | "0") => halmark_cpu::local_sync(),
            (LOCAL_TASK, "" | "0") => self.pool().and_then(halmark_cpu::local_task),
            _ if halmark_wgpu::is_selector(name) => self.gpu(name),
            _ => {
                return Err(Error::device(format!(
                    "there is no device `{name}`; use {LOCAL_TASK}, {LOCAL_SYNC}, wgpu, vulkan, \
                     metal or dx12"
                )));
            }
        };
        opened.map_err(|error| refusal(name, &error))
    }

    /// Opens the named devices, or with no names those that `source` was built for. For a source
    /// that needs no device, the names are checked and none is returned.
    pub fn open_for(&mut self, source: &Source, names: &[impl AsRef<str>]) -> Result<Vec<Device>> {
        let mut devices: Vec<Device> = if names.is_empty() {
            source
                .default_devices()
                .iter()
                .map(|name| self.open(name))
                .collect::<Result<_>>()?
        } else {
            names
                .iter()
                .map(|name| self.open(name.as_ref()))
                .collect::<Result<_>>()?
        };
        devices.retain(|_| source.uses_devices());
        Ok(devices)
    }

    /// Describes every device that can be opened: the CPU's, then the GPUs, best first.
    pub fn list(&mut self) -> Vec<DeviceInfo> {
        let names = [LOCAL_TASK, LOCAL_SYNC];
        let cpus = names
            .iter()
            .filter_map(|name| Some(self.open(name).ok()?.info().clone()));
        cpus.chain(halmark_wgpu::adapters()).collect()
    }

    fn pool(&mut self) -> halmark_hal::Result<&WorkerPool> {
        let Options {
            workers,
            max_workers,
            ..
        } = self.options;
        let default = || WorkerPool::default_workers().min(max_workers.unwrap_or(usize::MAX));
        let pool = match self.pool.take() {
            Some(pool) => pool,
            None => WorkerPool::new(workers.unwrap_or_else(default))?,
        };
        Ok(self.pool.insert(pool))
    }

    fn gpu(&mut self, name: &str) -> halmark_hal::Result<Device> {
        let known = |name: &str| {
            let mut gpus = self.gpus.iter();
            gpus.find(|(asked, gpu)| asked == name || gpu.info().name == name)
                .map(|(_, gpu)| gpu.clone())
        };
        if let Some(gpu) = known(name) {
            return Ok(gpu);
        }
        // Only opening a name such as `wgpu` tells which adapter it means.
        let opened = halmark_wgpu::open(name, &self.options.gpu)?;
        let gpu = known(&opened.info().name).unwrap_or(opened);
        self.gpus.push((name.into(), gpu.clone()));
        Ok(gpu)
    }
}

fn refusal(name: &str, error: &halmark_hal::Error) -> Error {
    let lacks_cpu = error.kind() == ErrorKind::Unsupported && !halmark_wgpu::is_selector(name);
    let advice = match lacks_cpu {
        true => {
            "; compile the module with --iree-hal-target-device=vulkan and use \
                 --device=vulkan, or on Windows run halmark in WSL"
        }
        false => "",
    };
    Error::device(format!("cannot open {name}: {error}{advice}"))
}

impl std::fmt::Debug for Host {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Host").field(&self.options).finish()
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
