//! Says why a module for Vulkan does not run on Metal or DX12, although WGSL does.

use crate::{Error, Result, WGSL_FORMAT};
use halmark_hal::{Device, DeviceInfo};
use halmark_iree::Module;

const VULKAN_FORMAT: &str = "vulkan-spirv-fb";

pub(crate) fn check(module: &Module, devices: &[Device]) -> Result<()> {
    let infos: Vec<_> = devices.iter().map(Device::info).collect();
    for target in module.targets() {
        let formats = target.executables.iter().map(|it| it.format.as_str());
        check_variants(&formats.collect::<Vec<_>>(), &infos)?;
    }
    Ok(())
}

/// `formats` are alternatives, of which one has to load on one of the devices.
fn check_variants(formats: &[&str], devices: &[&DeviceInfo]) -> Result<()> {
    let loads = |format: &&str| devices.iter().any(|device| device.loads(format));
    let is_stranded = formats.contains(&VULKAN_FORMAT) && !formats.iter().any(loads);
    match devices.iter().find(|device| device.loads(WGSL_FORMAT)) {
        Some(gpu) if is_stranded => Err(Error::module(format!(
            "the module's kernels are {VULKAN_FORMAT}, which {} cannot run, because translating \
             their SPIR-V gives wrong results; use --device=vulkan, or compile it for the CPU",
            gpu.name
        ))),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use halmark_hal::{DeviceKind, TimingMethod};

    const ELF: &str = "embedded-elf-x86_64";

    fn device(name: &str, kind: DeviceKind, formats: &[&str]) -> DeviceInfo {
        let mut info = DeviceInfo::new(name, kind, TimingMethod::HostRoundTrip);
        info.executable_formats = formats.iter().map(ToString::to_string).collect();
        info
    }

    #[test]
    fn metal_and_dx12_refuse_vulkan_kernels_with_the_reason() {
        let cpu = device("local-task", DeviceKind::Cpu, &[ELF]);
        for name in ["metal://0", "dx12://1"] {
            let gpu = device(name, DeviceKind::Gpu, &[WGSL_FORMAT]);
            let error = check_variants(&[VULKAN_FORMAT], &[&cpu, &gpu]).unwrap_err();
            for part in [name, "wrong results", "--device=vulkan"] {
                assert!(error.to_string().contains(part), "{error}");
            }
        }
    }

    #[test]
    fn other_pairings_are_left_to_the_loader() {
        let cpu = device("local-task", DeviceKind::Cpu, &[ELF]);
        let metal = device("metal://0", DeviceKind::Gpu, &[WGSL_FORMAT]);
        let vulkan = device("vulkan://0", DeviceKind::Gpu, &[WGSL_FORMAT, VULKAN_FORMAT]);
        check_variants(&[VULKAN_FORMAT], &[&metal, &vulkan]).unwrap();
        check_variants(&[VULKAN_FORMAT, ELF], &[&metal, &cpu]).unwrap();
        check_variants(&[VULKAN_FORMAT], &[&cpu]).unwrap();
        check_variants(&[ELF], &[&metal]).unwrap();
    }
}
