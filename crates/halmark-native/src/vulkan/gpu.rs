//! An instance, a logical device and its one queue.

use super::failed;
use super::features::{Capability, EXTENSIONS, Features};
use crate::{Options, unsupported};
use ash::vk;
use halmark_hal::{Error, Result};
use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

pub(super) struct Gpu {
    pub(super) device: ash::Device,
    pub(super) physical: vk::PhysicalDevice,
    pub(super) family: u32,
    pub(super) limits: vk::PhysicalDeviceLimits,
    pub(super) max_buffer_size: u64,
    pub(super) timestamp_bits: u32,
    pub(super) capabilities: Vec<Capability>,
    pub(super) subgroups: Subgroups,
    pub(super) failure: OnceLock<Error>,
    /// It is taken when the device must be left behind.
    instance: Option<Instance>,
}

pub(super) struct Subgroups {
    pub(super) operations: vk::SubgroupFeatureFlags,
    pub(super) usual_size: u32,
    /// The sizes that a pipeline can ask for, if it can.
    pub(super) sizes: Option<RangeInclusive<u32>>,
}

/// The library must outlive the instance.
struct Instance(ash::Instance, #[expect(dead_code)] ash::Entry);

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: Its device has been destroyed, or was never made.
        unsafe { self.0.destroy_instance(None) };
    }
}

impl Gpu {
    pub(super) fn open(uuid: &str, title: &str, options: &Options) -> Result<Option<Arc<Self>>> {
        let opening = failed("open the Vulkan device");
        // SAFETY: The loader is the system's. Each structure lives as long as the call that takes
        // it, and is of a version or an extension that the device has.
        unsafe {
            let entry = ash::Entry::load()
                .map_err(|cause| unsupported(format!("cannot load Vulkan: {cause}")))?;
            if entry.try_enumerate_instance_version().map_err(&opening)? < Some(vk::API_VERSION_1_3)
            {
                return Ok(None);
            }
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
            let create = vk::InstanceCreateInfo::default().application_info(&application);
            let owner = Instance(
                entry.create_instance(&create, None).map_err(&opening)?,
                entry,
            );
            let instance = &owner.0;
            let is_wanted = |physical: &vk::PhysicalDevice| {
                let mut ids = vk::PhysicalDeviceIDProperties::default();
                instance
                    .get_physical_device_properties(*physical)
                    .api_version
                    >= vk::API_VERSION_1_3
                    && {
                        instance.get_physical_device_properties2(
                            *physical,
                            &mut vk::PhysicalDeviceProperties2::default().push_next(&mut ids),
                        );
                        halmark_text::hex(&ids.device_uuid) == uuid.replace('-', "")
                    }
            };
            let Some(physical) = instance
                .enumerate_physical_devices()
                .map_err(&opening)?
                .into_iter()
                .filter(is_wanted)
                // Two drivers for one GPU may share its UUID, but they name it differently.
                .min_by_key(|it| {
                    let properties = instance.get_physical_device_properties(*it);
                    let name = properties.device_name_as_c_str();
                    !name.is_ok_and(|it| it.to_bytes() == title.as_bytes())
                })
            else {
                return Ok(None);
            };
            let (mut v11, mut v13) = (
                vk::PhysicalDeviceVulkan11Properties::default(),
                vk::PhysicalDeviceVulkan13Properties::default(),
            );
            let mut properties = vk::PhysicalDeviceProperties2::default()
                .push_next(&mut v11)
                .push_next(&mut v13);
            instance.get_physical_device_properties2(physical, &mut properties);
            let limits = properties.properties.limits;

            // IREE too prefers a queue that does no graphics.
            let families =
                (0..).zip(instance.get_physical_device_queue_family_properties(physical));
            let (family, queue) = families
                .filter(|(_, it)| it.queue_flags.contains(vk::QueueFlags::COMPUTE))
                .min_by_key(|(_, it)| {
                    (
                        it.timestamp_valid_bits == 0,
                        it.queue_flags.contains(vk::QueueFlags::GRAPHICS),
                    )
                })
                .ok_or_else(|| unsupported("this Vulkan device runs no compute kernels"))?;

            let listed = instance
                .enumerate_device_extension_properties(physical)
                .map_err(&opening)?;
            let extensions = Vec::from_iter(EXTENSIONS.into_iter().filter(|name| {
                listed
                    .iter()
                    .any(|it| it.extension_name_as_c_str() == Ok(name))
            }));
            let mut offered = Features::default();
            let mut chain = offered.chain(&extensions);
            instance.get_physical_device_features2(physical, &mut chain);
            offered.core = chain.features;
            let (mut features, capabilities) = offered.useful();
            features.core.robust_buffer_access = options.robust_buffer_access.into();
            let can_pin = features.v13.subgroup_size_control != 0
                && v13
                    .required_subgroup_size_stages
                    .contains(vk::ShaderStageFlags::COMPUTE);

            let queues = [vk::DeviceQueueCreateInfo::default()
                .queue_family_index(family)
                .queue_priorities(&[1.0])];
            let (names, mut chain) = (
                Vec::from_iter(extensions.iter().map(|it| it.as_ptr())),
                features.chain(&extensions),
            );
            let create = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_extension_names(&names)
                .push_next(&mut chain);
            Ok(Some(Arc::new(Self {
                device: instance
                    .create_device(physical, &create, None)
                    .map_err(&opening)?,
                physical,
                family,
                limits,
                max_buffer_size: v13
                    .max_buffer_size
                    .min(v11.max_memory_allocation_size)
                    .min(u64::MAX / 2),
                timestamp_bits: queue.timestamp_valid_bits,
                capabilities,
                subgroups: Subgroups {
                    operations: v11.subgroup_supported_operations,
                    usual_size: v11.subgroup_size,
                    sizes: can_pin.then_some(v13.min_subgroup_size..=v13.max_subgroup_size),
                },
                failure: OnceLock::new(),
                instance: Some(owner),
            })))
        }
    }

    pub(super) fn instance(&self) -> &ash::Instance {
        &self
            .instance
            .as_ref()
            .expect("it is taken only in `drop`")
            .0
    }

    /// The device, unless it has failed. A driver may then wait for a runaway kernel before it
    /// destroys anything.
    pub(super) fn for_destroying(&self) -> Option<&ash::Device> {
        self.failure.get().is_none().then_some(&self.device)
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        match self.for_destroying() {
            // SAFETY: All that was made on it holds a reference, and so is gone.
            Some(device) => unsafe { device.destroy_device(None) },
            None => std::mem::forget(self.instance.take()),
        }
    }
}
