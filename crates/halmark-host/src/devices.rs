//! Devices by name.

use crate::{Error, Result, Source};
use halmark_cpu::WorkerPool;
use halmark_hal::{Device, DeviceInfo};

const LOCAL_SYNC: &str = "local-sync";
pub(crate) const LOCAL_TASK: &str = "local-task";

/// Settings for the devices that a [`Host`] opens.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct HostOptions {
    /// The threads of `local-task`, the calling one included. Unset, there is one for each core.
    pub workers: Option<usize>,
}

/// The devices of this machine. Those that it opens share one worker pool.
pub struct Host {
    options: HostOptions,
    pool: Option<WorkerPool>,
}

impl Host {
    /// A host that has opened nothing yet.
    pub fn new(options: HostOptions) -> Self {
        Self {
            options,
            pool: None,
        }
    }

    /// Opens a device by its name, such as `local-task`.
    pub fn open(&mut self, name: &str) -> Result<Device> {
        let (driver, path) = name.split_once("://").unwrap_or((name, ""));
        let opened = match (driver, path) {
            (LOCAL_SYNC, "" | "0") => halmark_cpu::local_sync(),
            (LOCAL_TASK, "" | "0") => self.pool().and_then(halmark_cpu::local_task),
            _ => {
                return Err(Error::device(format!(
                    "there is no device `{name}`; use {LOCAL_TASK} or {LOCAL_SYNC}"
                )));
            }
        };
        opened.map_err(|error| Error::device(format!("cannot open {name}: {error}")))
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

    /// Describes every device that can be opened.
    pub fn list(&mut self) -> Vec<DeviceInfo> {
        let names = [LOCAL_TASK, LOCAL_SYNC];
        names
            .iter()
            .filter_map(|name| Some(self.open(name).ok()?.info().clone()))
            .collect()
    }

    fn pool(&mut self) -> halmark_hal::Result<&WorkerPool> {
        let pool = match self.pool.take() {
            Some(pool) => pool,
            None => WorkerPool::new(
                self.options
                    .workers
                    .unwrap_or_else(WorkerPool::default_workers),
            )?,
        };
        Ok(self.pool.insert(pool))
    }
}

impl std::fmt::Debug for Host {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Host").field(&self.options).finish()
    }
}
