//! `halmark devices`: what `--device` can name.

use super::{print, print_json};
use crate::flags::{DevicesFlags, Listing};
use crate::terminal::table;
use anyhow::Result;
use halmark_hal::DeviceInfo;
use halmark_host::{Host, HostOptions};
use serde_json::json;

pub(crate) fn run(flags: &DevicesFlags) -> Result<()> {
    let devices = Host::new(HostOptions::default()).list();
    match flags.format {
        Listing::Json => {
            print_json(&json!({ "devices": Vec::from_iter(devices.iter().map(to_json)) }))
        }
        Listing::Console => {
            let header = ["Device", "Kind", "Dispatch timing", "Description"].map(String::from);
            let rows: Vec<_> = [header]
                .into_iter()
                .chain(devices.iter().map(to_row))
                .collect();
            print(&table(&rows))
        }
    }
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
        "kind": info.kind.to_string(),
        "description": info.description,
        "driver": info.driver,
        "workers": info.workers,
        "timing_method": info.timing.to_string(),
        "executable_formats": info.executable_formats,
        "features": info.features,
    })
}
