//! Refuses kernels that this processor cannot run, before they crash.

use crate::{Error, Result};
use halmark_cpu::{FeatureSupport, feature_support};
use halmark_hal::{Device, DeviceKind};
use halmark_iree::{ExecutableTarget, Module};

pub(crate) fn check(module: &Module, devices: &[Device]) -> Result<()> {
    let runs_here = |target: &&ExecutableTarget| {
        let mut infos = devices.iter().map(Device::info);
        infos.any(|info| info.kind == DeviceKind::Cpu && info.loads(&target.format))
    };
    for device_target in module.targets() {
        // Of several variants, the module itself picks one that fits.
        let variants = device_target.executables.iter().filter(runs_here);
        let closest = variants
            .map(|variant| (variant, missing(variant)))
            .min_by_key(|(_, m)| m.len());
        if let Some((variant, missing)) = closest.filter(|(_, missing)| !missing.is_empty()) {
            return Err(Error::module(format!(
                "the module's kernels are {variant}, and this CPU lacks {}; compile it with \
                 --iree-llvmcpu-target-cpu=host on this machine",
                missing.join(", ")
            )));
        }
    }
    Ok(())
}

fn missing(target: &ExecutableTarget) -> Vec<&str> {
    let features = target.cpu_features.iter().map(String::as_str);
    features
        .filter(|feature| feature_support(feature) == FeatureSupport::Absent)
        .collect()
}
