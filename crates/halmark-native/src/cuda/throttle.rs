//! Whether a GPU has lowered its clock to stay within its power or its temperature.

#![allow(unsafe_code, reason = "NVML is a C library")]

use super::api::{self, Nvml};
use super::{Found, Vendor};
use halmark_machine::Throttle;
use std::ffi::CString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

const POWER: &str = "its power limit";
const HEAT: &str = "its temperature";

/// `None` where the system does not tell. A clock that is low for lack of work does not count.
pub(super) fn watch(found: &Found) -> Option<Arc<Throttle>> {
    let read: Box<dyn Fn() -> Option<(f64, &'static str)> + Send + Sync> = match found.driver.vendor
    {
        Vendor::Cuda => Box::new(nvidia(&found.bus_id)?),
        Vendor::Hip => {
            let sensors = format!(
                "/sys/bus/pci/devices/{}/hwmon",
                found.bus_id.to_ascii_lowercase()
            );
            let folder: PathBuf = fs::read_dir(sensors).ok()?.next()?.ok()?.path();
            Box::new(move || amd(&folder))
        }
    };
    let full_hz = found.clock_hz;
    Some(Throttle::watch(&found.info.name, move || {
        read().map(|(hz, cause)| (hz / full_hz, cause))
    }))
}

fn nvidia(bus_id: &str) -> Option<impl Fn() -> Option<(f64, &'static str)> + use<>> {
    static NVML: OnceLock<Option<Nvml>> = OnceLock::new();
    let (bus_id, mut device) = (CString::new(bus_id).ok()?, 0);
    // SAFETY: The library is NVIDIA's, and each call only writes to the place that it is given.
    unsafe {
        let load = || Nvml::load(api::library(&["libnvidia-ml.so.1", "nvml.dll"]).ok()?, 0).ok();
        let nvml = NVML
            .get_or_init(|| load().filter(|it| (it.init)() == 0))
            .as_ref()?;
        ((nvml.device)(bus_id.as_ptr(), &raw mut device) == 0).then_some(move || {
            let (mut reasons, mut megahertz) = (0, 0);
            (nvml.clock_reasons)(device, &raw mut reasons);
            let causes = [
                (api::SLOWED_FOR_HEAT, HEAT),
                (api::SLOWED_FOR_POWER, POWER),
                (api::SLOWED_BY_HARDWARE, "its hardware's protection"),
            ];
            let (_, cause) = causes.into_iter().find(|it| reasons & it.0 != 0)?;
            let is_read = (nvml.clock_mhz)(device, api::CORE_CLOCK, &raw mut megahertz) == 0;
            is_read.then_some((f64::from(megahertz) * 1e6, cause))
        })
    }
}

/// AMD reports the reasons for throttling differently on each chip. So a temperature or power
/// sensor that is near its limit is taken as the reason.
fn amd(sensors: &Path) -> Option<(f64, &'static str)> {
    let read = |name: &str| {
        fs::read_to_string(sensors.join(name))
            .ok()?
            .trim()
            .parse::<f64>()
            .ok()
    };
    let pairs = [
        ("temp2_input", "temp2_crit", HEAT),
        ("power1_average", "power1_cap", POWER),
        ("power1_input", "power1_cap", POWER),
    ];
    let is_near = |(value, limit, _): &(&str, &str, &str)| {
        read(value)
            .zip(read(limit))
            .is_some_and(|(value, limit)| limit > 0.0 && value >= 0.97 * limit)
    };
    let (.., cause) = pairs.into_iter().find(is_near)?;
    Some((read("freq1_input")?, cause))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_low_clock_counts_only_when_a_sensor_is_at_its_limit() {
        let sensors = tempfile::tempdir().unwrap();
        let set =
            |name, value: u64| fs::write(sensors.path().join(name), format!("{value}\n")).unwrap();
        set("freq1_input", 900_000_000);
        set("power1_cap", 300_000_000);
        set("power1_average", 90_000_000);
        assert_eq!(amd(sensors.path()), None);
        set("power1_average", 299_000_000);
        assert_eq!(amd(sensors.path()), Some((9e8, POWER)));
    }
}
