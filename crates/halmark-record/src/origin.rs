//! What makes times from two devices incomparable.

use crate::{Error, Result};
use halmark_db::Origin;
use halmark_hal::{CommandBuffer, Device, DispatchSample, TimingMethod, TimingSink};
use std::sync::Arc;

/// The one origin of all `devices`.
pub(crate) fn origin(devices: &[Device]) -> Result<Origin> {
    let mut origins = Device::distinct(devices).into_iter().map(origin_of);
    let no_device =
        || Error::unsuitable("the module uses no device, so it has no kernel to record");
    let first = origins.next().ok_or_else(no_device)??;
    for other in origins {
        let other = other?;
        if other != first {
            return Err(Error::unsuitable(format!(
                "a database holds one device's times, but the module would run on {first} and on \
                 {other}; give the same --device for all"
            )));
        }
    }
    Ok(first)
}

/// Databases store these words, so they are apart from any that reports show.
fn origin_of(device: &Device) -> Result<Origin> {
    let info = device.info();
    // A device may find only on trying that its best method does not work.
    let method = device
        .start_timing(Arc::new(Discard))
        .map_err(|error| Error::failed(Some(error.kind()), error))?;
    device
        .stop_timing()
        .map_err(|error| Error::failed(Some(error.kind()), error))?;
    let mut origin = Origin::new(&info.description).with("backend", backend(device));
    if let Some(driver) = &info.driver {
        origin = origin.with("driver", driver);
    }
    if let Some(workers) = info.workers {
        origin = origin.with("workers", workers.to_string());
    }
    if method == TimingMethod::HostRoundTrip {
        origin = origin.with("timing", "host");
    }
    Ok((info.settings.iter()).fold(origin, |origin, (name, value)| origin.with(name, value)))
}

/// The device's name without its index, which can change from boot to boot.
pub(crate) fn backend(device: &Device) -> &str {
    let name = &device.info().name;
    name.split_once("://").map_or(name, |(backend, _)| backend)
}

struct Discard;

impl TimingSink for Discard {
    fn record(&self, _: &CommandBuffer, _: &[DispatchSample]) {}
}
