//! The CUDA and HIP devices: finding, describing and opening them.

#![allow(unsafe_code, reason = "the drivers are C libraries")]

mod api;
mod chip;
mod context;
mod driver;
mod gate;
mod modules;
mod stream;
mod throttle;

use crate::stream::WORKGROUP_LIMITS;
use crate::{Options, Timing, unsupported};
use driver::{Driver, Own};
use halmark_hal::{Device, DeviceInfo, DeviceKind, Result, TimingMethod};

/// The size of the buffer that evicts the caches. It is twice the largest last-level cache of any
/// GPU, since the drivers do not report that.
const EVICTED_BYTES: u64 = 512 << 20;

/// The maker of a driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Vendor {
    /// NVIDIA's CUDA.
    Cuda,
    /// AMD's HIP.
    Hip,
}

impl Vendor {
    /// `cuda` or `hip`, with which its devices' names begin.
    pub fn name(self) -> &'static str {
        ["cuda", "hip"][self as usize]
    }

    fn title(self) -> &'static str {
        ["CUDA", "HIP"][self as usize]
    }

    /// Its GPUs, in the driver's order. Empty if there is no driver.
    pub fn devices(self) -> Vec<DeviceInfo> {
        let found = self.find(&Options::default()).unwrap_or_default();
        found.into_iter().map(|it| it.info).collect()
    }

    /// The flags with which `iree-compile` targets `device`, if that is a CUDA or a HIP device.
    pub fn compile_flags(device: &DeviceInfo) -> Option<Vec<String>> {
        let mut vendors = [Self::Cuda, Self::Hip].into_iter();
        let vendor = vendors.find(|it| device.loads(it.formats()[0]))?;
        let target = chip::target_flag(device.features.first()?);
        Some(vec![
            format!("--iree-hal-target-device={}", vendor.name()),
            target,
        ])
    }

    fn formats(self) -> &'static [&'static str] {
        match self {
            Self::Cuda => &["cuda-nvptx-fb"],
            Self::Hip => &["rocm-hsaco-fb", "rocm-spirv-fb"],
        }
    }

    /// Opens the first GPU for `cuda` or `hip`, and otherwise the one that is named as in `cuda://1`
    /// or `cuda://GPU-<uuid>`.
    ///
    /// # Safety
    ///
    /// Every executable that is loaded must be as `iree-compile` writes it, and each dispatch must
    /// give its kernel the bindings, constants and workgroup counts that it was compiled for.
    pub unsafe fn open_trusting(self, selector: &str, options: &Options) -> Result<Device> {
        let mut found = self.find(options)?;
        let plain = |name: &str| name.replace('-', "").to_ascii_lowercase();
        let is_named = |it: &Found| {
            let mut names = it.info.lasting_name.iter().chain([&it.info.name]);
            selector.trim_end_matches("://") == self.name()
                || names.any(|it| plain(it) == plain(selector))
        };
        let Some(index) = found.iter().position(is_named) else {
            let labels = found
                .iter()
                .map(|it| format!("{} ({})", it.info.name, it.info.description));
            let labels = Vec::from_iter(labels).join(" or ");
            return Err(unsupported(format!(
                "there is no {selector}; choose {labels}"
            )));
        };
        let found = found.swap_remove(index);
        let evicted_bytes = EVICTED_BYTES
            .min(found.memory_bytes / 8)
            .next_multiple_of(8);
        crate::stream::open(
            stream::CudaStream::open(&found)?,
            found.info,
            evicted_bytes,
            options,
        )
    }

    /// The vendor's GPUs. Finding none is an error.
    fn find(self, options: &Options) -> Result<Vec<Found>> {
        let driver = Driver::of(self)?;
        // SAFETY: It writes one number.
        match driver.get("count the GPUs", |it| unsafe {
            (driver.calls.device_count)(it)
        }) {
            Ok(count @ 1..) => (0..count)
                .map(|index| Found::new(driver, index, options))
                .collect(),
            _ => Err(driver.no_device(api::NO_DEVICE)),
        }
    }
}

struct Found {
    driver: &'static Driver,
    handle: i32,
    info: DeviceInfo,
    version: [i32; 2],
    bus_id: String,
    clock_hz: f64,
    memory_bytes: u64,
}

impl Found {
    fn new(driver: &'static Driver, index: i32, options: &Options) -> Result<Self> {
        const DOING: &str = "describe a GPU";
        let (calls, vendor) = (&driver.calls, driver.vendor);
        // SAFETY: Each of these calls only writes to the place that it is given.
        unsafe {
            let handle = driver.get(DOING, |it| (calls.device)(it, index))?;
            let attribute = |numbers: [i32; 2]| {
                let value = driver.get(DOING, |it| {
                    (calls.attribute)(it, numbers[vendor as usize], handle)
                });
                value.map(|it| u64::from(it as u32))
            };
            let version = driver.get(DOING, |it| (calls.version)(it))?;
            let (chip, version) = match &driver.own {
                Own::Cuda(_) => (
                    format!("sm_{}{}", attribute(api::MAJOR)?, attribute(api::MINOR)?),
                    [version / 1000, version % 1000 / 10],
                ),
                // The unversioned call fills in the original layout of the properties. The chip's
                // name may be followed by a colon and its features.
                Own::Hip(calls) => {
                    let mut words = [0; 99];
                    driver.check((calls.properties)(&raw mut words, handle), DOING)?;
                    let name = driver::text(
                        &words.map(u64::to_ne_bytes).as_flattened()[api::CHIP_NAME_OFFSET..],
                    );
                    let chip = name.split(':').next().unwrap_or_default().into();
                    (chip, [version / 10_000_000, version / 100_000 % 100])
                }
            };
            // Launches that block cannot be queued behind a gate.
            let blocks = std::env::var_os(format!("{}_LAUNCH_BLOCKING", vendor.title()))
                .is_some_and(|it| it != "0");
            let timing = match blocks || options.timing == Timing::HostRoundTrip {
                true => TimingMethod::HostRoundTrip,
                false => TimingMethod::DeviceTimestamps,
            };
            let mut info = DeviceInfo::new(
                format!("{}://{index}", vendor.name()),
                DeviceKind::Gpu,
                timing,
            );
            info.description =
                driver.text(DOING, |text, length| (calls.name)(text, length, handle))?;
            let uuid = driver.get(DOING, |it| (calls.uuid)(it, handle)).ok();
            info.lasting_name = uuid.map(|it| format!("{}://GPU-{}", vendor.name(), dashed(&it)));
            info.driver = Some(format!("{} {}.{}", vendor.title(), version[0], version[1]));
            info.executable_formats =
                Vec::from_iter(vendor.formats().iter().map(ToString::to_string));
            let memory_bytes = driver.get(DOING, |it| (calls.total_memory)(it, handle))? as u64;
            let clock_hz = attribute(api::CLOCK_KHZ)? * 1000;
            let rated_flops =
                attribute(api::MULTIPROCESSORS)? * chip::flops_per_clock(&chip) * clock_hz;
            info.features = vec![chip];
            info.limits = vec![
                ("max_buffer_size".into(), memory_bytes),
                ("rated_f32_flops".into(), rated_flops),
            ];
            let grid = WORKGROUP_LIMITS
                .into_iter()
                .zip([api::GRID_X, api::GRID_Y, api::GRID_Z]);
            for (name, numbers) in grid.chain([
                ("max_compute_invocations_per_workgroup", api::BLOCK_THREADS),
                ("max_compute_workgroup_storage_size", api::SHARED_BYTES),
                ("l2_cache_size", api::L2_BYTES),
            ]) {
                info.limits.push((name.into(), attribute(numbers)?));
            }
            let bus_id = driver.text(DOING, |text, length| (calls.bus_id)(text, length, handle));
            Ok(Self {
                driver,
                handle,
                info,
                version,
                bus_id: bus_id.unwrap_or_default(),
                clock_hz: clock_hz as f64,
                memory_bytes,
            })
        }
    }
}

fn dashed(uuid: &[u8; 16]) -> String {
    [0..4, 4..6, 6..8, 8..10, 10..16]
        .map(|it| halmark_text::hex(&uuid[it]))
        .join("-")
}
