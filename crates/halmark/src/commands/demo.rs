//! `halmark demo`: the benchmark, on a model that is built in.

use super::benchmark::Plan;
use crate::flags::{CallFlags, DemoFlags, DiagnosticFlags, TunedFlags};
use anyhow::{Result, bail};
use halmark_host::Source;

pub(crate) fn run(flags: &DemoFlags) -> Result<()> {
    let module: &[u8] = if cfg!(target_arch = "x86_64") {
        include_bytes!("../../demo/demo-x86_64.vmfb")
    } else if cfg!(target_arch = "aarch64") {
        include_bytes!("../../demo/demo-aarch64.vmfb")
    } else {
        bail!("the demo is built for x86-64 and AArch64 only");
    };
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
    plan.run(|| Ok(Source::from_vmfb("demo", module)?))
}
