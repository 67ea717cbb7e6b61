//! The drivers that every host starts with.

#![allow(unsafe_code, reason = "these devices run trusted code")]

use crate::{Driver, Options};
use halmark_cpu::{Plugin, WorkerPool};
use halmark_hal::{Device, DeviceInfo, Error, ErrorKind, Result};
#[cfg(feature = "cuda")]
use halmark_native::Vendor;
use std::sync::{Arc, OnceLock};

pub(crate) const LOCAL_SYNC: &str = "local-sync";
pub(crate) const LOCAL_TASK: &str = "local-task";

/// Only [`Host::trusting`](crate::Host::trusting) may open their devices, or let others do so.
pub(crate) fn drivers(options: &Options) -> Vec<Arc<dyn Driver>> {
    let cpus = [LOCAL_TASK, LOCAL_SYNC].map(|name| {
        let (options, pool) = (options.clone(), OnceLock::new());
        Arc::new(Cpu {
            name,
            options,
            pool,
        }) as _
    });
    let drivers = cpus.into_iter();
    #[cfg(feature = "wgpu")]
    let drivers = drivers.chain(Gpu::NAMES.map(|(name, description)| {
        let options = options.gpu.clone();
        Arc::new(Gpu {
            name,
            description,
            options,
        }) as _
    }));
    #[cfg(feature = "cuda")]
    let drivers = drivers.chain(
        [
            (Vendor::Cuda, options.cuda_index),
            (Vendor::Hip, options.hip_index),
        ]
        .map(|(vendor, default_index)| {
            let options = options.gpu.clone();
            Arc::new(Native {
                vendor,
                default_index,
                options,
            }) as _
        }),
    );
    drivers.collect()
}

struct Cpu {
    name: &'static str,
    options: Options,
    pool: OnceLock<Result<WorkerPool>>,
}

impl Driver for Cpu {
    fn name(&self) -> &str {
        self.name
    }

    fn description(&self) -> &str {
        match self.name {
            LOCAL_TASK => "The CPU, on a pool of workers",
            _ => "The CPU, on the calling thread",
        }
    }

    fn is_default_for(&self, target: &str) -> bool {
        (self.name, target) == (LOCAL_TASK, "local")
    }

    fn devices(&self) -> Vec<DeviceInfo> {
        Vec::from_iter(self.open(self.name).map(|device| device.info().clone()))
    }

    fn open(&self, name: &str) -> Result<Device> {
        // IREE's CPU drivers take any parameters, and heed none.
        let plain = name.split('?').next().unwrap_or(name);
        if !matches!(plain.strip_prefix(self.name), Some("" | "://" | "://0")) {
            let message = format!("there is no device of that name; use {}", self.name);
            return Err(Error::new(ErrorKind::InvalidUse, message));
        }
        let pool = (self.name == LOCAL_TASK).then(|| self.pool.get_or_init(|| self.start_pool()));
        let pool = pool
            .map(|it| it.as_ref().map_err(Error::clone))
            .transpose()?;
        // SAFETY: Whoever made the host took on the device's duties, and trusts its plugins.
        unsafe {
            let plugins = self.options.plugins.iter().map(|it| Plugin::load(it));
            halmark_cpu::with_plugins_unchecked(pool, &plugins.collect::<Result<Vec<_>>>()?)
        }
    }
}

impl Cpu {
    fn start_pool(&self) -> Result<WorkerPool> {
        let Options {
            cpu_ids,
            workers,
            placement,
            ..
        } = &self.options;
        let most = self.options.max_workers.unwrap_or(usize::MAX);
        let processors = halmark_cpu::processors();
        match (workers, placement) {
            _ if !cpu_ids.is_empty() => WorkerPool::pinned(cpu_ids),
            (Some(workers), _) => WorkerPool::new(*workers),
            (None, Some(placement)) if !processors.is_empty() => {
                let mut chosen = placement.choose(&processors)?;
                chosen.truncate(
                    std::thread::available_parallelism()
                        .map_or(1, usize::from)
                        .min(most),
                );
                WorkerPool::pinned(&chosen)
            }
            _ => WorkerPool::new(WorkerPool::default_workers().min(most)),
        }
    }
}

#[cfg(feature = "wgpu")]
struct Gpu {
    name: &'static str,
    description: &'static str,
    options: halmark_wgpu::Options,
}

#[cfg(feature = "wgpu")]
impl Gpu {
    const NAMES: [(&str, &str); 4] = [
        ("wgpu", "The best adapter of any of wgpu's back ends"),
        (
            "vulkan",
            "Vulkan, for IREE's modules and through wgpu for WGSL",
        ),
        ("metal", "Metal through wgpu, for WGSL"),
        ("dx12", "Direct3D 12 through wgpu, for WGSL"),
    ];
}

#[cfg(feature = "wgpu")]
impl Driver for Gpu {
    fn name(&self) -> &str {
        self.name
    }

    fn description(&self) -> &str {
        self.description
    }

    fn is_default_for(&self, target: &str) -> bool {
        matches!(
            (self.name, target),
            ("wgpu", crate::WGSL_FORMAT) | ("vulkan", "vulkan")
        )
    }

    /// `wgpu` lists the adapters of all back ends, since it ranks them.
    fn devices(&self) -> Vec<DeviceInfo> {
        match self.name {
            "wgpu" => halmark_wgpu::adapters(),
            _ => Vec::new(),
        }
    }

    fn open(&self, name: &str) -> Result<Device> {
        // SAFETY: Whoever made the host took on the device's duties.
        unsafe { halmark_wgpu::open_trusting(name, &self.options) }
    }

    fn open_for_modules(&self, name: &str) -> Result<Device> {
        // SAFETY: Whoever made the host took on the device's duties.
        unsafe { halmark_wgpu::open_for_modules(name, &self.options) }
    }
}

#[cfg(feature = "cuda")]
struct Native {
    vendor: Vendor,
    default_index: usize,
    options: halmark_native::Options,
}

#[cfg(feature = "cuda")]
impl Driver for Native {
    fn name(&self) -> &str {
        self.vendor.name()
    }

    fn description(&self) -> &str {
        match self.vendor {
            Vendor::Cuda => "NVIDIA's GPUs, for IREE's modules",
            _ => "AMD's GPUs, for IREE's modules",
        }
    }

    /// The formats of HIP's executables begin with `rocm`.
    fn is_default_for(&self, target: &str) -> bool {
        target == self.name() || (self.vendor, target) == (Vendor::Hip, "rocm")
    }

    fn devices(&self) -> Vec<DeviceInfo> {
        self.vendor.devices()
    }

    fn open(&self, name: &str) -> Result<Device> {
        let name = match name.trim_end_matches("://") == self.name() {
            true => &format!("{}://{}", self.name(), self.default_index),
            false => name,
        };
        // SAFETY: Whoever made the host took on the device's duties.
        unsafe { self.vendor.open_trusting(name, &self.options) }
    }
}
