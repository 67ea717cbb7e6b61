//! `halmark replay`: lists or runs a capture.

use super::{print, print_json};
use crate::engine::engine;
use crate::flags::{DeviceFlags, Listing};
use anyhow::{Context, Result};
use halmark_hal::Device;
use halmark_host::Host;
use halmark_replay::{Entry, Replay, Summary};
use halmark_text::{duration, hex, inert, inert_json, table};
use serde_json::{Value, json};
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::time::Duration;

#[derive(Debug, clap::Args)]
pub(crate) struct ReplayFlags {
    /// A .ireereplay file, as --device_replay_output writes it
    #[arg(value_name = "FILE")]
    capture: PathBuf,
    /// List the records, and run nothing
    #[arg(long)]
    list: bool,
    /// The form of the listing or summary
    #[arg(long, value_enum, default_value_t)]
    format: Listing,
    #[command(flatten)]
    devices: DeviceFlags,
}

pub(crate) fn run(flags: &ReplayFlags) -> Result<()> {
    let replay = Replay::open(&flags.capture)?;
    if flags.list {
        return list(&replay, flags.format).context("cannot write to stdout");
    }
    halmark_cpu::report_kernel_crashes()?;
    let settings = flags.devices.get();
    let mut host = engine().host(&settings)?;
    let names = match settings.device.is_empty() {
        true => default_devices(&host, &replay),
        false => settings.device,
    };
    let has_wgsl = replay
        .executable_formats()
        .iter()
        .flatten()
        .any(|it| it == "wgsl");
    let open = if has_wgsl {
        Host::open
    } else {
        Host::open_for_modules
    };
    let devices = names.iter().map(|name| open(&mut host, name));
    let devices = devices.collect::<Result<Vec<_>, _>>()?;
    let summary = replay.run(&devices)?;
    match flags.format {
        Listing::Json => print_json(&to_json(&devices, &summary)),
        Listing::Console => print(&to_text(&devices, &summary)),
    }
}

/// A device that loads nothing is taken to be like the first that does.
fn default_devices(host: &Host, replay: &Replay) -> Vec<String> {
    let formats = replay.executable_formats();
    let first = formats.iter().flatten().next();
    // A format starts with its target, as `vulkan-spirv-fb` does.
    let name = |own: &Vec<String>| {
        let target = own.first().or(first).and_then(|it| it.split('-').next());
        host.default_device(target.as_slice())
    };
    formats.iter().map(name).collect()
}

/// Record by record, as there may be millions.
fn list(replay: &Replay, format: Listing) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match format {
        Listing::Console => {
            (replay.entries()).try_for_each(|entry| writeln!(out, "{}", entry_line(&entry)))?;
        }
        Listing::Json => {
            let formats = inert_json(&json!(replay.executable_formats()).to_string());
            write!(out, "{{\"executable_formats\":{formats},\"records\":[")?;
            for entry in replay.entries() {
                let separator = if entry.number == 0 { "" } else { "," };
                write!(
                    out,
                    "{separator}\n{}",
                    inert_json(&entry_json(&entry).to_string())
                )?;
            }
            writeln!(out, "\n]}}")?;
        }
    }
    out.flush()
}

fn entry_line(entry: &Entry) -> String {
    let id = |id: Option<u64>| id.map(|id| format!("#{id}")).unwrap_or_default();
    let (object, related) = (id(entry.object), id(entry.related_object));
    let (number, name, detail) = (entry.number, &entry.name, &entry.detail);
    inert(format!("{number:>6}  {name:<36} {object:<6} {related:<6} {detail}").trim_end())
}

fn entry_json(entry: &Entry) -> Value {
    json!({
        "number": entry.number,
        "name": entry.name,
        "object": entry.object,
        "related_object": entry.related_object,
        "detail": entry.detail,
    })
}

fn to_text(devices: &[Device], summary: &Summary) -> String {
    let time = |time: Duration| duration(time.as_nanos() as f64);
    let mut facts = vec![
        ("Devices", device_names(devices).join(", ")),
        ("Dispatches", summary.dispatches.to_string()),
        ("Submissions", summary.submissions.to_string()),
        ("Time", time(summary.time)),
    ];
    if let Some(digest) = read_digest(summary) {
        facts.push((
            "Read back",
            format!("{} bytes, SHA-256 {digest}", summary.read_bytes),
        ));
    }
    let facts = facts
        .into_iter()
        .map(|(name, value)| [format!("{name}:"), value]);
    let text = table(&Vec::from_iter(facts), &[]);
    if summary.scopes.is_empty() {
        return text;
    }
    let header = ["Scope", "Count", "Dispatches", "Time"].map(String::from);
    let scopes = summary.scopes.iter().map(|scope| {
        let (count, dispatches) = (scope.count.to_string(), scope.dispatches.to_string());
        [scope.name.clone(), count, dispatches, time(scope.time)]
    });
    format!(
        "{text}\n{}",
        table(&Vec::from_iter([header].into_iter().chain(scopes)), &[])
    )
}

fn to_json(devices: &[Device], summary: &Summary) -> Value {
    let nanoseconds = |time: Duration| time.as_nanos() as u64;
    let scopes = summary.scopes.iter().map(|scope| {
        json!({
            "name": scope.name,
            "count": scope.count,
            "dispatches": scope.dispatches,
            "time_ns": nanoseconds(scope.time),
        })
    });
    json!({
        "devices": device_names(devices),
        "dispatches": summary.dispatches,
        "submissions": summary.submissions,
        "time_ns": nanoseconds(summary.time),
        "read_bytes": summary.read_bytes,
        "read_sha256": read_digest(summary),
        "scopes": Vec::from_iter(scopes),
    })
}

fn device_names(devices: &[Device]) -> Vec<&str> {
    devices.iter().map(|it| it.info().name.as_str()).collect()
}

fn read_digest(summary: &Summary) -> Option<String> {
    (summary.read_bytes > 0).then(|| hex(&summary.read_sha256))
}
