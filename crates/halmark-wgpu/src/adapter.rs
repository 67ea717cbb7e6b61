//! Finding, describing and opening adapters.

use crate::backend::GpuBackend;
use crate::gpu::{Gpu, catch_panic};
use crate::{Options, Timing, VULKAN_FORMAT, WGSL_FORMAT};
use halmark_hal::{Device, DeviceInfo, DeviceKind, Error, ErrorKind, Result, TimingMethod};
use std::process::Command;
use std::sync::Arc;
use wgpu::{Backends, DeviceType, Features, InstanceFlags};

/// GL is left out, since its timestamps are unreliable.
const SCHEMES: [(&str, Backends); 3] = [
    ("vulkan", Backends::VULKAN),
    ("metal", Backends::METAL),
    ("dx12", Backends::DX12),
];

/// What compute kernels can use. A device gets those that its adapter has.
const COMPUTE_FEATURES: [Features; 14] = [
    Features::IMMEDIATES,
    Features::MEMORY_DECORATION_COHERENT,
    Features::MEMORY_DECORATION_VOLATILE,
    Features::PASSTHROUGH_SHADERS,
    Features::SHADER_F16,
    Features::SHADER_F64,
    Features::SHADER_FLOAT32_ATOMIC,
    Features::SHADER_I16,
    Features::SHADER_INT64,
    Features::SHADER_INT64_ATOMIC_ALL_OPS,
    Features::SHADER_INT64_ATOMIC_MIN_MAX,
    Features::SUBGROUP,
    Features::SUBGROUP_BARRIER,
    Features::TIMESTAMP_QUERY,
];

/// The features that textures can use. They are left out of the device's list of features, since
/// that list is part of the keys in stored tuning caches.
const TEXTURE_FEATURES: Features = Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES
    .union(Features::BGRA8UNORM_STORAGE)
    .union(Features::FLOAT32_FILTERABLE)
    .union(Features::TEXTURE_ATOMIC)
    .union(Features::TEXTURE_FORMAT_16BIT_NORM)
    .union(Features::TEXTURE_INT64_ATOMIC);

/// Every adapter, best first, as it would be with default options. Empty if there is no driver.
///
/// The adapter at index `N` is also `wgpu://N`.
pub fn adapters() -> Vec<DeviceInfo> {
    let options = Options::default();
    let found = find(Backends::all()).unwrap_or_default();
    found.iter().map(|it| it.describe(&options)).collect()
}

/// Whether `name` is meant for [`open_checked`], rightly spelled or not. This touches no driver.
pub fn is_selector(name: &str) -> bool {
    backends_of(name.split_once("://").map_or(name, |(scheme, _)| scheme)).is_some()
}

/// Opens an adapter that runs only WGSL, with all of wgpu's checks. It refuses `options` that turn
/// them off, and IREE's kernels; [`open_trusting`] takes both.
///
/// | Selector | Adapter |
/// |---|---|
/// | `wgpu` | The best of all |
/// | `wgpu://N` | The one at index `N` of [`adapters`] |
/// | `vulkan`, `metal`, `dx12` | The best of that back end |
/// | `vulkan://N`, `metal://N`, `dx12://N` | The one at index `N` in that back end's own order |
/// | `vulkan://GPU-<uuid>` | The one with that UUID, whose dashes and letter case do not count |
pub fn open_checked(selector: &str, options: &Options) -> Result<Device> {
    if !options.shader_checks {
        let message = "a checked device cannot turn `shader_checks` off; use `open_trusting`";
        return Err(Error::new(ErrorKind::InvalidUse, message));
    }
    choose(selector)?.open(options, Trust::Nothing)
}

/// As [`open_checked`], but the device also takes code that nothing checks.
///
/// # Safety
///
/// These duties last as long as any handle to the device or its back end does.
///
/// - Every executable of [`VULKAN_FORMAT`] that is loaded must hold valid SPIR-V that matches its
///   declared layout, as `iree-compile` writes it. It reaches the driver as it is.
/// - Each dispatch of such a kernel must give it the bindings, constants and workgroup counts that
///   it was compiled for.
/// - If [`Options::shader_checks`] is off, every WGSL kernel must stay within its arrays and
///   bindings, end all its loops, and never divide an integer by zero or with overflow.
#[allow(unsafe_code, reason = "the caller vouches for unchecked kernels")]
pub unsafe fn open_trusting(selector: &str, options: &Options) -> Result<Device> {
    choose(selector)?.open(options, Trust::Kernels)
}

/// As [`open_trusting`], whose duties the caller has here too.
#[deprecated(
    note = "unsound, as the device runs unchecked code; use `open_checked` or `open_trusting`"
)]
pub fn open(selector: &str, options: &Options) -> Result<Device> {
    choose(selector)?.open(options, Trust::Kernels)
}

/// Opens an adapter for IREE's modules alone, which then run on Vulkan itself, as they do in IREE.
/// An adapter without Vulkan 1.3 is opened as by [`open_trusting`].
///
/// # Safety
///
/// As for [`open_trusting`].
#[allow(unsafe_code, reason = "the caller vouches for unchecked kernels")]
pub unsafe fn open_for_modules(selector: &str, options: &Options) -> Result<Device> {
    let chosen = choose(selector)?;
    let info = chosen.describe(options);
    // SAFETY: The caller has the same duties.
    let native = info
        .lasting_name
        .is_some()
        .then(|| unsafe { halmark_native::open_vulkan_trusting(&info, options) });
    let native = native.transpose()?.flatten();
    native.map_or_else(|| chosen.open(options, Trust::Kernels), Ok)
}

/// What the caller who opens a device vouches for.
#[derive(PartialEq)]
enum Trust {
    Nothing,
    Kernels,
}

fn choose(selector: &str) -> Result<Found> {
    let (scheme, backends, index) = parse(selector)?;
    let mut found = find(backends)?;
    if found.is_empty() {
        return Err(no_adapter(scheme));
    }
    let chosen = match index {
        None if is_uuid(selector) => {
            let wanted = selector.replace('-', "");
            found.iter().position(|it| {
                it.lasting_name()
                    .is_some_and(|it| it.replace('-', "").eq_ignore_ascii_case(&wanted))
            })
        }
        None => Some(0),
        Some(index) if scheme == "wgpu" => Some(index).filter(|it| *it < found.len()),
        Some(index) => found.iter().position(|it| it.index == index),
    };
    let chosen = chosen.ok_or_else(|| {
        let names: Vec<_> = found.iter().map(Found::label).collect();
        let message = format!("there is no {selector}; choose {}", names.join(" or "));
        Error::new(ErrorKind::Unsupported, message)
    })?;
    Ok(found.swap_remove(chosen))
}

fn backends_of(scheme: &str) -> Option<Backends> {
    let known = SCHEMES.iter().find(|(name, _)| *name == scheme);
    (known.map(|(_, backends)| *backends)).or((scheme == "wgpu").then(Backends::all))
}

fn is_uuid(selector: &str) -> bool {
    selector.to_ascii_lowercase().starts_with("vulkan://gpu-")
}

fn parse(selector: &str) -> Result<(&str, Backends, Option<usize>)> {
    let (scheme, index) = selector.split_once("://").unwrap_or((selector, ""));
    let index = (!index.is_empty() && !is_uuid(selector))
        .then(|| index.parse())
        .transpose();
    match (backends_of(scheme), index) {
        (Some(backends), Ok(index)) => Ok((scheme, backends, index)),
        _ => Err(Error::new(
            ErrorKind::InvalidUse,
            format!(
                "`{selector}` names no GPU; use wgpu, vulkan, metal or dx12, alone or with an \
                 index, as in vulkan://0"
            ),
        )),
    }
}

fn no_adapter(scheme: &str) -> Error {
    let advice = match scheme {
        "metal" if !cfg!(target_vendor = "apple") => "Metal needs macOS, so try vulkan",
        "dx12" if !cfg!(windows) => "DX12 needs Windows, so try wgpu",
        _ if cfg!(target_vendor = "apple") => "on macOS only metal is available",
        _ if cfg!(windows) => "install your GPU vendor's current driver",
        _ => {
            "install the Vulkan loader and your GPU's Vulkan driver. Mesa has drivers for AMD and \
             Intel, and lavapipe, which needs no GPU: `apt install libvulkan1 \
             mesa-vulkan-drivers` or `dnf install vulkan-loader mesa-vulkan-drivers`"
        }
    };
    let message = format!("found no {scheme} adapter: {advice}");
    Error::new(ErrorKind::Unsupported, message)
}

struct Found {
    adapter: wgpu::Adapter,
    info: wgpu::AdapterInfo,
    scheme: &'static str,
    index: usize,
}

/// The adapters of `wanted`, best first.
fn find(wanted: Backends) -> Result<Vec<Found>> {
    let mut found = Vec::new();
    for (scheme, backends) in SCHEMES {
        if !(wanted & wgpu::Instance::enabled_backend_features()).contains(backends) {
            continue;
        }
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        descriptor.backends = backends;
        // The default flags would slow a debug build down with validation layers.
        descriptor.flags =
            InstanceFlags::VALIDATION_INDIRECT_CALL | InstanceFlags::DISCARD_HAL_LABELS;
        // These let users choose DX12's compiler, and a Vulkan driver that is not conformant.
        descriptor.flags |= InstanceFlags::empty().with_env()
            & InstanceFlags::ALLOW_UNDERLYING_NONCOMPLIANT_ADAPTER;
        descriptor.backend_options = descriptor.backend_options.with_env();
        let adapters = catch_panic(|| {
            pollster::block_on(wgpu::Instance::new(descriptor).enumerate_adapters(backends))
        })?;
        found.extend((0..).zip(adapters).map(|(index, adapter)| Found {
            info: adapter.get_info(),
            adapter,
            scheme,
            index,
        }));
    }
    found.sort_by_key(|it| match it.info.device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu | DeviceType::Other => 2,
        DeviceType::Cpu => 3,
    });
    Ok(found)
}

impl Found {
    fn open(&self, options: &Options, trust: Trust) -> Result<Device> {
        let gpu = Gpu::open(&self.adapter, self.features(), options)?;
        let mut info = self.describe(options);
        if trust == Trust::Nothing {
            info.executable_formats
                .retain(|format| format == WGSL_FORMAT);
        }
        Ok(Device::new(Arc::new(GpuBackend::new(
            info,
            gpu,
            options.timing,
        )?)))
    }

    /// Metal has no version of its own, and changes with the system.
    fn driver(&self) -> Option<String> {
        let driver = match self.info.backend {
            wgpu::Backend::Metal => {
                let version = Command::new("sw_vers")
                    .arg("-productVersion")
                    .output()
                    .ok()?;
                format!("macOS {}", String::from_utf8_lossy(&version.stdout))
            }
            _ => format!("{} {}", self.info.driver, self.info.driver_info),
        };
        Some(driver.trim().to_owned()).filter(|driver| !driver.is_empty())
    }

    fn name(&self) -> String {
        format!("{}://{}", self.scheme, self.index)
    }

    /// The name that IREE gives a Vulkan device.
    #[cfg(not(target_vendor = "apple"))]
    #[allow(unsafe_code, reason = "wgpu does not tell the UUID")]
    fn lasting_name(&self) -> Option<String> {
        use ash::vk;
        let mut ids = vk::PhysicalDeviceIDProperties::default();
        // SAFETY: The handles are only read while the adapter lives, and both have Vulkan 1.1.
        unsafe {
            let adapter = self.adapter.as_hal::<wgpu::hal::api::Vulkan>()?;
            let instance = adapter.shared_instance();
            let version = adapter
                .physical_device_capabilities()
                .properties()
                .api_version;
            (version.min(instance.instance_api_version()) >= vk::API_VERSION_1_1).then_some(())?;
            let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut ids);
            instance
                .raw_instance()
                .get_physical_device_properties2(adapter.raw_physical_device(), &mut properties);
        }
        Some(format!(
            "vulkan://GPU-{}",
            halmark_text::hex(&ids.device_uuid)
        ))
    }

    #[cfg(target_vendor = "apple")]
    fn lasting_name(&self) -> Option<String> {
        None
    }

    fn label(&self) -> String {
        format!("{} ({})", self.name(), self.info.name)
    }

    fn features(&self) -> Features {
        let wanted = COMPUTE_FEATURES.into_iter();
        self.adapter.features() & wanted.fold(TEXTURE_FEATURES, Features::union)
    }

    fn describe(&self, options: &Options) -> DeviceInfo {
        let kind = match self.info.device_type {
            DeviceType::Cpu => DeviceKind::SoftwareGpu,
            _ => DeviceKind::Gpu,
        };
        let features = self.features();
        let timing = match options.timing {
            Timing::HostRoundTrip => TimingMethod::HostRoundTrip,
            _ if features.contains(Features::TIMESTAMP_QUERY) => TimingMethod::DeviceTimestamps,
            _ => TimingMethod::HostRoundTrip,
        };
        let mut info = DeviceInfo::new(self.name(), kind, timing);
        info.description.clone_from(&self.info.name);
        info.lasting_name = self.lasting_name();
        info.driver = self.driver();
        info.executable_formats.push(WGSL_FORMAT.into());
        if self.info.backend == wgpu::Backend::Vulkan {
            info.executable_formats.push(VULKAN_FORMAT.into());
        }
        info.features = ((features - TEXTURE_FEATURES).iter_names())
            .map(|(name, _)| name.to_lowercase().replace('_', "-"))
            .collect();
        info.features.sort();
        info.limits = self.limits();
        let checks = if options.shader_checks { "on" } else { "off" };
        info.settings.push(("shader_checks".into(), checks.into()));
        info
    }

    fn limits(&self) -> Vec<(String, u64)> {
        macro_rules! named {
            ($owner:expr => $($field:ident),*) => {
                [$((stringify!($field).to_owned(), u64::from($owner.$field))),*]
            };
        }
        let limits = self.adapter.limits();
        let limits = named!(limits =>
            max_bind_groups, max_bindings_per_bind_group, max_buffer_size,
            max_compute_invocations_per_workgroup, max_compute_workgroup_size_x,
            max_compute_workgroup_size_y, max_compute_workgroup_size_z,
            max_compute_workgroup_storage_size, max_compute_workgroups_per_dimension,
            max_immediate_size, max_storage_buffer_binding_size,
            max_storage_buffers_per_shader_stage, max_uniform_buffer_binding_size,
            max_uniform_buffers_per_shader_stage, min_storage_buffer_offset_alignment,
            min_uniform_buffer_offset_alignment);
        let subgroups = named!(self.info => subgroup_max_size, subgroup_min_size);
        limits.into_iter().chain(subgroups).collect()
    }
}

#[cfg(test)]
pub(crate) fn test_gpu() -> Gpu {
    let found = find(Backends::all()).unwrap();
    let best = (found.first()).unwrap_or_else(|| panic!("{}", no_adapter("wgpu")));
    Gpu::open(&best.adapter, best.features(), &Options::default()).unwrap()
}
