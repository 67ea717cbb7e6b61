//! What was measured, and on what.

use std::collections::BTreeMap;

use askama::Template;
use halmark_report::{Context, Device, DeviceKind};

use crate::number::counted;

#[derive(Template)]
#[template(path = "setup.html")]
pub(crate) struct Setup {
    facts: Vec<(String, String)>,
    warnings: Vec<String>,
}

impl Setup {
    pub(crate) fn new(context: &Context) -> Self {
        let subject = &context.subject;
        let mut facts = Vec::new();
        let mut add = |name: &str, value: String| {
            if !value.is_empty() {
                facts.push((name.to_owned(), value));
            }
        };
        for module in &subject.modules {
            let hash = (module.sha256.as_ref()).map(|it| format!(" (SHA-256 {it:.12}…)"));
            add("Module", module.path.clone() + &hash.unwrap_or_default());
        }
        add("Inputs", subject.inputs.join(", "));
        for device in &subject.devices {
            add("Device", describe(device));
        }
        add("Settings", listed(&subject.settings).join(", "));
        for (key, value) in context.pairs() {
            add(key, value.clone());
        }
        let runtime = (subject.runtime.as_ref()).map(|it| format!("{} {}", it.name, it.version));
        let run = [
            Some(context.date.clone()).filter(|it| !it.is_empty()),
            runtime,
            (context.num_cpus > 0).then(|| counted(context.num_cpus as u64, "CPU")),
            context.load_avg.first().map(|it| format!("load {it:.2}")),
        ];
        add("Run", joined(run));
        Setup {
            facts,
            warnings: warnings(context),
        }
    }
}

fn describe(device: &Device) -> String {
    let kind = match device.kind {
        DeviceKind::Cpu => Some("CPU"),
        DeviceKind::Gpu => Some("GPU"),
        DeviceKind::SoftwareGpu => Some("software GPU"),
        _ => None,
    };
    let facts = [
        Some(device.name.clone()),
        kind.map(str::to_owned),
        Some(device.description.clone()).filter(|it| !it.is_empty()),
        device.driver.as_ref().map(|it| format!("driver {it}")),
        device.workers.map(|it| counted(it as u64, "worker")),
        (device.timing_method.as_ref()).map(|it| format!("timing: {it}")),
    ];
    let settings = listed(&device.settings).into_iter().map(Some);
    joined(facts.into_iter().chain(settings))
}

fn joined(facts: impl IntoIterator<Item = Option<String>>) -> String {
    facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

fn listed(settings: &BTreeMap<String, String>) -> Vec<String> {
    (settings
        .iter()
        .map(|(key, value)| format!("{key}: {value}")))
    .collect()
}

fn warnings(context: &Context) -> Vec<String> {
    let mut warnings: Vec<_> = (context.subject.devices.iter())
        .filter(|device| device.kind == DeviceKind::SoftwareGpu)
        .map(|device| {
            let name = &device.name;
            format!("{name} is a software GPU. Its times say nothing of a real GPU.")
        })
        .collect();
    if context.debug_build {
        warnings.push("This is a debug build, so the runtime's overhead is inflated.".into());
    }
    if context.cpu_scaling_enabled == Some(true) {
        warnings.push("CPU frequency scaling is on, so times may be noisy.".into());
    }
    warnings
}
