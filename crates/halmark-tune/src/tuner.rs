//! Tuning the kernels of a manifest, one after another.

use crate::arena::Arena;
use crate::cache::{CacheFile, Key, Labels, real_path};
use crate::error::{Error, Result};
use crate::ledger::Ledger;
use crate::space::{Space, axes};
use crate::stage::Stage;
use crate::trial::{Trial, WRONG_RESULT, check_name};
use crate::{KernelReport, Options, Progress, Report, kernel};
use halmark_graph::manifest::{KernelInfo, Manifest, Number, Settings};
use halmark_hal::Device;
use halmark_text::inert;
use std::ops::ControlFlow;
use std::time::Instant;

/// Selects, for each kernel with `tune` values, the fastest that give the right outputs.
///
/// Each measurement goes into `cache` as it finishes, and a clean one there is not taken again.
/// `observer` stops the search by returning [`ControlFlow::Break`]. A mistake in the options is
/// refused before anything is launched.
pub fn tune(
    device: &Device,
    manifest: &Manifest,
    settings: &Settings,
    cache: &CacheFile,
    options: &Options,
    mut observer: impl FnMut(&Progress<'_>) -> ControlFlow<()>,
) -> Result<Report> {
    let samples = options.check()?;
    cache.read()?;
    let mut stage = Stage::new(device, manifest, settings, options)?;
    let defaults = stage.incumbent.graph().clone();
    stage
        .kernels
        .iter()
        .try_for_each(|it| Space::size(it, &axes(it, settings)).map(drop))?;
    stage.learn()?;

    let mut warnings = Vec::from_iter(stage.trials.iter().filter_map(Trial::warning));
    let mut search = |stage: &mut Stage<'_>, kernel: &KernelInfo<'_>, axes: &[_]| {
        let space = Space::new(stage, kernel, axes)?;
        // A merge needs the shards' times for each listed kernel. The joint search of coupled
        // values is not listed, since the merge may be the first to find that it is needed.
        let is_listed = stage.kernels.iter().any(|it| it.name() == kernel.name());
        let mut key =
            Key::new(device.info(), &defaults, kernel.name()).expect("the kernel is launched");
        if manifest.is_bare() {
            key = key.with_inputs(&defaults, stage.trials[0].inputs());
        }
        let mut labels = Labels::new(kernel.name());
        labels.module = manifest.files()[0].path().display().to_string();
        labels.path = real_path(manifest.files()[0].path());
        labels.dims = settings.label();
        for (name, value) in manifest.kernels().flat_map(|it| it.shader().defines()) {
            let (number, suffix) =
                value.split_at(value.trim_end_matches(['u', 'i', 'f', 'h']).len());
            if !suffix.is_empty() && Number::parse(number).is_some() {
                labels.suffixes.insert(name.into(), suffix.into());
            }
        }
        let mut arena = Arena {
            stage,
            kernel: kernel.name(),
            space: &space,
            ledger: Ledger::open(
                cache,
                manifest,
                &stage.settings,
                key,
                &labels,
                check_name(options),
            )?,
            observer: &mut observer,
            started: Instant::now(),
            losses: Vec::new(),
        };
        if options.shard.is_some_and(|it| it.is_merge()) && arena.ledger.is_empty() && is_listed {
            return Err(Error::invalid(format_args!(
                "the cache holds no shard's times of `{}` at these sizes on this kind of device; add the shards' caches with `halmark cache import`",
                inert(kernel.name())
            )));
        }
        let report = kernel::search(&mut arena, samples)?;
        stage
            .adopt(kernel.name(), &report.selected.values)
            .map(|()| report)
    };
    let mut kernels = Vec::new();
    for kernel in stage.kernels.clone() {
        kernels.push(search(&mut stage, &kernel, &axes(&kernel, settings))?);
    }
    if let Some(common) = manifest.common() {
        let mut coupled = axes(&common, settings);
        coupled.retain(|(name, values)| {
            values
                .iter()
                .any(|&it| is_coupled(&kernels, (name.clone(), it)))
        });
        warnings.extend(coupled.iter().map(|(name, _)| format!(
            "some values of `{}` are wrong in each kernel alone, so it was also tuned for all of them \
             together; if they must agree on it, move its candidates to a top-level `tune` table",
            inert(name)
        )));
        if !coupled.is_empty() {
            kernels.push(search(&mut stage, &common, &coupled)?);
        }
    }
    stage.verify()?;
    Ok(Report {
        kernels,
        settings: stage.settings,
        warnings,
    })
}

/// Whether `value` only ever gave wrong outputs, in several kernels.
fn is_coupled(kernels: &[KernelReport], value: (String, Number)) -> bool {
    let is_wrong = |kernel: &&KernelReport| {
        kernel.ranking().all(|it| !it.values.contains(&value))
            && (kernel.rejected.iter())
                .any(|it| it.values.contains(&value) && it.reason.starts_with(WRONG_RESULT))
    };
    kernels.iter().filter(is_wrong).count() > 1
}
