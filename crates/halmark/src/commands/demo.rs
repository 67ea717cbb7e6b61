//! `halmark demo`: the benchmark, on a model that is built in.

use super::benchmark::Plan;
use crate::flags::{CallFlags, DemoFlags, DiagnosticFlags, TunedFlags};
use anyhow::{Context, Result};
use halmark_host::Source;
use std::fs;

/// The CPU devices run on no other processor than these two.
const MODULE: &[u8] = if cfg!(target_arch = "aarch64") {
    include_bytes!("../../demo/demo-aarch64.vmfb")
} else {
    include_bytes!("../../demo/demo-x86_64.vmfb")
};

pub(crate) fn run(flags: &DemoFlags) -> Result<()> {
    let plan = Plan {
        call: &CallFlags::default(),
        tuned: &TunedFlags::default(),
        devices: &flags.devices,
        measure: &flags.measure,
        report: &flags.report,
        dispatch_statistics: true,
        results: None,
        diagnostics: &DiagnosticFlags::default(),
    };
    let runs_on_gpu = match flags.devices.names().first() {
        Some(name) => halmark_wgpu::is_selector(name),
        None => halmark_cpu::local_sync().is_err(),
    };
    plan.run(|| match runs_on_gpu {
        true => pipeline().context("cannot unpack the demo into a temporary folder"),
        false => Ok(Source::from_vmfb("demo", MODULE)?),
    })
}

/// A manifest finds its shaders on disk, and needs them no longer once it is open.
fn pipeline() -> Result<Source> {
    let folder = tempfile::tempdir()?;
    let [manifest, shader] = ["demo.toml", "demo.wgsl"].map(|name| folder.path().join(name));
    fs::write(&manifest, include_str!("../../demo/demo.toml"))?;
    fs::write(shader, include_str!("../../demo/demo.wgsl"))?;
    Ok(Source::open(&[manifest])?)
}
