//! The flags that decide whether a call uses tuned values.

use super::{CacheFlags, DeviceFlags, values};
use crate::terminal;
use anyhow::{Result, anyhow};
use clap::{ArgAction, Args};
use halmark_hal::Device;
use halmark_host::{Request, Source, Workload};
use halmark_tune::cache::{Cache, CacheFile, Lookup};

#[derive(Debug, Default, Args)]
pub(crate) struct TunedFlags {
    /// Whether WGSL kernels get the values that `halmark tune` chose
    #[arg(long, value_name = "on|off", default_value = "on", action = ArgAction::Set)]
    #[arg(value_parser = values::on_or_off(), hide_possible_values = true)]
    #[arg(help_heading = "WGSL")]
    tuning: bool,
    #[command(flatten)]
    cache: CacheFlags,
}

impl TunedFlags {
    /// The workloads with their tuned values, and the devices if those had to be opened for it.
    pub(crate) fn workloads(
        &self,
        source: &Source,
        request: &Request,
        devices: &DeviceFlags,
    ) -> Result<(Vec<Workload>, Option<Vec<Device>>)> {
        if !self.tuning || !source.is_wgsl() {
            return Ok((source.workloads(request)?, None));
        }
        let cache = (self.read())
            .map_err(|error| anyhow!("{error:#}\nTo run without the cache, add --tuning=off"))?;
        if cache == Cache::new() {
            return Ok((source.workloads(request)?, None));
        }
        let devices = devices.open(source)?;
        let workloads = match &devices[..] {
            [device] => source.tuned_workloads(request, &cache, device.info())?,
            _ => source.workloads(request)?,
        };
        Ok((workloads, Some(devices)))
    }

    fn read(&self) -> Result<Cache> {
        Ok(CacheFile::new(self.cache.path()?).read()?)
    }
}

/// Tells which tuned values the workload has, and why it lacks others.
pub(crate) fn tell_tuning(workload: &Workload) {
    let at = |dims: &str| match dims {
        "" => String::new(),
        dims => format!(" at {dims}"),
    };
    let here = at(workload.dims());
    if let Some(values) = tuned_values(workload) {
        terminal::note(format_args!("using tuned values{here}: {values}"));
    }
    for (kernel, lookup) in workload.tuning() {
        let cause = match lookup {
            Lookup::Overridden => "--override sets a value that was tuned".into(),
            Lookup::Stale => "the winner's workgroups, uniforms or restrictions changed since it \
                              was measured; run `halmark tune` again"
                .into(),
            Lookup::Miss(nearest, changed) => format!(
                "changed since `{}` of {} was tuned{}: {}; run `halmark tune` again",
                nearest.kernel,
                nearest.module,
                at(&nearest.dims),
                Vec::from_iter(changed.iter().map(ToString::to_string)).join(", ")
            ),
            _ => continue,
        };
        terminal::note(format_args!("`{kernel}`{here} runs untuned: {cause}"));
    }
}

/// The workload's tuned values as `--override` takes them, if it has any.
pub(crate) fn tuned_values(workload: &Workload) -> Option<String> {
    let mut texts = Vec::new();
    for (kernel, lookup) in workload.tuning() {
        if let Lookup::Hit(values) = lookup {
            texts.extend(
                values
                    .iter()
                    .map(|(name, it)| format!("{kernel}.{name}={it}")),
            );
        }
    }
    (!texts.is_empty()).then(|| texts.join(" "))
}
