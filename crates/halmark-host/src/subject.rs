//! Devices as reports describe them.

use halmark_hal::{DeviceInfo, DeviceKind};
use halmark_report as report;

/// What a report says about a device.
pub fn describe_device(info: &DeviceInfo) -> report::Device {
    let kind = match info.kind {
        DeviceKind::Cpu => report::DeviceKind::Cpu,
        DeviceKind::Gpu => report::DeviceKind::Gpu,
        DeviceKind::SoftwareGpu => report::DeviceKind::SoftwareGpu,
        _ => report::DeviceKind::Other,
    };
    let mut device = report::Device::new(&info.name, kind);
    device.description.clone_from(&info.description);
    device.driver.clone_from(&info.driver);
    device.workers = info.workers;
    device.timing_method = Some(info.timing.to_string());
    device.settings = info.settings.iter().cloned().collect();
    device
}
