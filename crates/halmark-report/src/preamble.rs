//! The context as lines of text.

use std::io::{self, Write};

use halmark_text::{could_be_formula, inert};

use crate::number::general;
use crate::{Context, Device, DeviceKind};

/// Writes the lines that precede a console or CSV report, and flushes `out`.
///
/// A command line sends them to standard error. They do not include the modules' hashes, so they
/// can be written before measuring.
///
/// # Errors
///
/// Those of `out`.
pub fn write_context(out: &mut dyn Write, context: &Context) -> io::Result<()> {
    write_lines(out, context, str::to_owned)
}

/// As [`write_context`], for a file that a spreadsheet will split into cells.
pub(crate) fn write_csv_context(out: &mut dyn Write, context: &Context) -> io::Result<()> {
    // An opening quote is no guard, since the spreadsheet takes it off.
    let guarded = |cell: &str| match could_be_formula(cell.trim_start_matches([' ', '"'])) {
        true => format!("'{cell}"),
        false => cell.to_owned(),
    };
    write_lines(out, context, |line| {
        line.split_inclusive([',', ';']).map(guarded).collect()
    })
}

fn write_lines(
    out: &mut dyn Write,
    context: &Context,
    guard: impl Fn(&str) -> String,
) -> io::Result<()> {
    let mut lines = host_lines(context);
    lines.extend(context.subject.devices.iter().map(device_line));
    lines.extend(
        context
            .pairs()
            .iter()
            .map(|(key, value)| format!("{key}: {value}")),
    );
    lines.extend(warnings(context).map(|warning| format!("***WARNING*** {warning}")));
    for line in lines {
        writeln!(out, "{}", guard(&inert(&line)))?;
    }
    out.flush()
}

fn host_lines(context: &Context) -> Vec<String> {
    let cpus = context.num_cpus;
    let rate = context
        .mhz_per_cpu
        .map(|mhz| format!("{} MHz ", general(mhz)))
        .unwrap_or_default();
    let plural = if cpus > 1 { "s" } else { "" };
    let mut lines = vec![
        context.date.clone(),
        format!("Running {}", context.executable),
        format!("Run on ({cpus} X {rate}CPU {plural})"),
    ];
    if !context.caches.is_empty() {
        lines.push("CPU Caches:".to_owned());
    }
    for cache in &context.caches {
        let copies = cpus.checked_div(cache.num_sharing);
        let copies = copies
            .map(|copies| format!(" (x{copies})"))
            .unwrap_or_default();
        lines.push(format!(
            "  L{} {} {} KiB{copies}",
            cache.level,
            cache.kind,
            cache.size / 1024
        ));
    }
    if !context.load_avg.is_empty() {
        let loads: Vec<_> = context
            .load_avg
            .iter()
            .map(|load| format!("{load:.2}"))
            .collect();
        lines.push(format!("Load Average: {}", loads.join(", ")));
    }
    lines
}

fn device_line(device: &Device) -> String {
    let kind = match device.kind {
        DeviceKind::Cpu => "CPU",
        DeviceKind::Gpu => "GPU",
        DeviceKind::SoftwareGpu => "software GPU",
        DeviceKind::Other => "other",
    };
    let mut facts = vec![kind.to_owned()];
    if !device.description.is_empty() {
        facts.push(device.description.clone());
    }
    facts.extend(
        device
            .driver
            .iter()
            .map(|driver| format!("driver {driver}")),
    );
    facts.extend(device.workers.map(|workers| match workers {
        1 => "1 worker".to_owned(),
        _ => format!("{workers} workers"),
    }));
    facts.extend(
        device
            .timing_method
            .iter()
            .map(|method| format!("timing: {method}")),
    );
    facts.extend(
        device
            .settings
            .iter()
            .map(|(key, value)| format!("{key}={value}")),
    );
    format!("Device: {} ({})", device.name, facts.join("; "))
}

fn warnings(context: &Context) -> impl Iterator<Item = &'static str> {
    let devices = &context.subject.devices;
    [
        (
            context.cpu_scaling_enabled == Some(true),
            "CPU scaling is enabled, the benchmark real time measurements may be noisy and will \
             incur extra overhead.",
        ),
        (
            context.debug_build,
            "Library was built as DEBUG. Timings may be affected.",
        ),
        (
            devices
                .iter()
                .any(|device| device.kind == DeviceKind::SoftwareGpu),
            "A software GPU runs on the CPU; its times say nothing about a real GPU.",
        ),
    ]
    .into_iter()
    .filter_map(|(applies, warning)| applies.then_some(warning))
}
