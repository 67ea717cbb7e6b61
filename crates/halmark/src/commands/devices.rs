//! `halmark devices`: what `--device` can name.

use super::{print, print_json};
use crate::engine::{engine, host};
use crate::flags::{DevicesFlags, ListFlags, Listing};
use anyhow::{Result, ensure};
use halmark_hal::{DeviceInfo, DeviceKind};
use halmark_job::Devices;
use halmark_text::{quoted, table};
use serde_json::json;

const UNTESTED: &str = "\nNo GPU device has been tested on real hardware. Vulkan has run on a software driver,\nand CUDA and HIP only on stand-ins for their drivers. Check results with --expected_output.\n";

pub(crate) fn run(flags: &DevicesFlags) -> Result<()> {
    let devices = devices_of("")?;
    match flags.format {
        Listing::Json => {
            print_json(&json!({ "devices": Vec::from_iter(devices.iter().map(to_json)) }))
        }
        Listing::Console => {
            let has_gpu = devices.iter().any(|it| it.kind == DeviceKind::Gpu);
            print(&(to_table(&devices) + if has_gpu { UNTESTED } else { "" }))
        }
    }
}

/// The listing that a flag of iree-benchmark-module asks for, if one does.
pub(super) fn listing(flags: &ListFlags, devices: &Devices) -> Result<Option<String>> {
    let uri = |info: &DeviceInfo| match info.lasting_name.as_ref().unwrap_or(&info.name) {
        name if name.contains("://") => format!("{name}\n"),
        name => format!("{name}://\n"),
    };
    Ok(if flags.list_drivers {
        let host = host();
        let lines = host
            .drivers()
            .iter()
            .map(|it| format!("{:>16}: {}\n", it.name(), it.description()));
        Some(lines.collect())
    } else if let Some(driver) = &flags.list_devices {
        Some(devices_of(driver)?.iter().map(uri).collect())
    } else if let Some(driver) = &flags.dump_devices {
        Some(to_table(&devices_of(driver)?))
    } else if flags.dump_task_topologies {
        Some(topology(devices)?)
    } else {
        None
    })
}

fn topology(devices: &Devices) -> Result<String> {
    // Opening the device moves no thread but its new workers.
    let device = engine().host(devices)?.open("local-task")?;
    let info = device.info();
    let ids = info
        .settings
        .iter()
        .find(|it| it.0 == "cpu_ids")
        .map(|it| &it.1);
    let mut rows = vec![["Processor", "Core", "Node", "Cache", "Kind", "Worker"].map(String::from)];
    for processor in halmark_cpu::processors() {
        let [id, core, node, cache] = [
            processor.id,
            processor.core,
            processor.node,
            processor.cache,
        ]
        .map(|it| it.to_string());
        let kind = processor
            .is_efficient
            .map_or("any", |it| if it { "low" } else { "high" });
        let worker = ids.and_then(|ids| ids.split(',').position(|it| it == id));
        rows.push([
            id,
            core,
            node,
            cache,
            kind.into(),
            worker.map(|it| it.to_string()).unwrap_or_default(),
        ]);
    }
    let place = ids.map_or("placed by the system".into(), |ids| {
        format!("pinned to {ids}")
    });
    Ok(format!(
        "Workers: {}, {place}\n{}",
        info.workers.unwrap_or(1),
        table(&rows, &[])
    ))
}

/// The empty name stands for all drivers.
fn devices_of(driver: &str) -> Result<Vec<DeviceInfo>> {
    let mut host = host();
    ensure!(
        driver.is_empty() || host.drivers().iter().any(|it| it.name() == driver),
        "there is no driver {}; --list_drivers shows those there are",
        quoted(driver)
    );
    let mut devices = host.list();
    devices
        .retain(|info| info.name.starts_with(driver) || (driver == "wgpu" && info.loads("wgsl")));
    Ok(devices)
}

fn to_table(devices: &[DeviceInfo]) -> String {
    let header = ["Device", "Kind", "Dispatch timing", "Description"].map(String::from);
    crate::terminal::table(
        &Vec::from_iter([header].into_iter().chain(devices.iter().map(to_row))),
        &[2],
    )
}

fn to_row(info: &DeviceInfo) -> [String; 4] {
    let workers = info
        .workers
        .map(|count| format!("{count} worker{}", if count == 1 { "" } else { "s" }));
    let details = [Some(info.description.clone()), info.driver.clone(), workers];
    let description = details.into_iter().flatten().collect::<Vec<_>>().join(", ");
    [
        info.name.clone(),
        info.kind.to_string(),
        info.timing.to_string(),
        description,
    ]
}

fn to_json(info: &DeviceInfo) -> serde_json::Value {
    json!({
        "name": info.name,
        "lasting_name": info.lasting_name,
        "kind": info.kind.to_string(),
        "description": info.description,
        "driver": info.driver,
        "workers": info.workers,
        "tested_on_hardware": info.kind == DeviceKind::Cpu,
        "timing_method": info.timing.to_string(),
        "executable_formats": info.executable_formats,
        "features": info.features,
        "limits": serde_json::Map::from_iter(info.limits.iter().map(|(name, value)| (name.clone(), json!(value)))),
    })
}
