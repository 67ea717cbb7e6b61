//! Tuning the kernels of a manifest, one after another.

use crate::arena::Arena;
use crate::cache::{CacheFile, Key, Labels, real_path};
use crate::error::{Error, Result};
use crate::ledger::Ledger;
use crate::space::{self, Space};
use crate::trial::{Trial, check_name};
use crate::{Budget, Case, Options, Progress, Report, kernel};
use halmark_graph::manifest::{KernelInfo, Manifest, Settings};
use halmark_graph::{FunctionSpec, Graph, GraphProgram};
use halmark_hal::Device;
use halmark_text::inert;
use std::num::NonZeroU32;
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
    let Some(samples) = NonZeroU32::new(options.samples) else {
        return Err(Error::invalid("a candidate needs at least one sample"));
    };
    if options.budget == Budget::Candidates(0) {
        return Err(Error::invalid("the budget must be at least one candidate"));
    }
    cache.read()?;
    let (graph, defaults) = space::defaults(manifest, settings)?;
    let of_defaults = |error: Error| error.during("with the default values");
    let mut incumbent = GraphProgram::load(device, &graph).map_err(|it| of_defaults(it.into()))?;
    let cases = match &options.cases[..] {
        [] => (graph.functions().iter().map(|it| Case::new(it.name()))).collect(),
        cases => cases.to_vec(),
    };
    let mut trials =
        (cases.iter().map(|it| Trial::new(&incumbent, it, options))).collect::<Result<Vec<_>>>()?;

    let mut entries = Vec::new();
    for kernel in searched_kernels(manifest, settings, &trials)? {
        let space = Space::new(manifest, &defaults, &graph, &kernel)?;
        let key = key(device, manifest, &graph, &kernel, &trials);
        entries.push((kernel.name(), space, key));
    }
    let is_searched = |kernel: &str| entries.iter().any(|(name, ..)| *name == kernel);
    // A record stands for all launches of its kernel, and its winner is used in every function.
    for function in graph.functions().iter().map(FunctionSpec::name) {
        let launches_one = graph.work(function)?.iter().any(|it| is_searched(&it.name));
        if launches_one && cases.iter().all(|case| case.function != function) {
            trials.push(Trial::new(&incumbent, &Case::new(function), options)?);
        }
    }
    trials.retain(|trial| entries.iter().any(|(name, ..)| trial.launches(name)));
    for trial in &mut trials {
        trial.learn(&mut incumbent).map_err(of_defaults)?;
    }

    let mut report = Report {
        kernels: Vec::new(),
        settings: defaults,
        warnings: trials.iter().filter_map(Trial::warning).collect(),
    };
    for (kernel, space, key) in entries {
        let mut labels = Labels::new(kernel);
        labels.module = manifest.files()[0].path().display().to_string();
        labels.path = real_path(manifest.files()[0].path());
        labels.dims = settings.label();
        let ledger = Ledger::open(
            cache,
            manifest,
            &report.settings,
            key,
            &labels,
            check_name(options),
        )?;
        let mut arena = Arena {
            manifest,
            settings: &report.settings,
            incumbent: &incumbent,
            kernel,
            trials: trials.iter().filter(|it| it.launches(kernel)).collect(),
            space: &space,
            options,
            ledger,
            observer: &mut observer,
            started: Instant::now(),
            losses: Vec::new(),
        };
        let outcome = kernel::search(&mut arena, samples)?;
        report.settings = space::apply(&report.settings, kernel, &outcome.selected.values);
        report.kernels.push(outcome);
        incumbent = incumbent.load_variant(&manifest.instantiate(&report.settings)?)?;
    }
    for trial in &trials {
        let verdict = trial.verify(&mut incumbent);
        verdict.map_err(|error| error.during("with all the selected values"))?;
    }
    Ok(report)
}

fn key(
    device: &Device,
    manifest: &Manifest,
    graph: &Graph,
    kernel: &KernelInfo<'_>,
    trials: &[Trial],
) -> Key {
    let key = Key::new(device.info(), graph, kernel.name()).expect("the kernel is launched");
    let is_bare_shader = manifest.files().len() == 1;
    match is_bare_shader {
        true => key.with_shader_inputs(kernel.entry_point(), trials[0].inputs()),
        false => key,
    }
}

/// The kernels that have values to search and are launched: at least one.
fn searched_kernels<'a>(
    manifest: &'a Manifest,
    settings: &Settings,
    trials: &[Trial],
) -> Result<Vec<KernelInfo<'a>>> {
    let mut kernels: Vec<_> = manifest.kernels().collect();
    let mut keep = |test: &dyn Fn(&KernelInfo<'_>) -> bool, otherwise: &str| {
        kernels.retain(test);
        match kernels.is_empty() {
            true => Err(Error::invalid(format_args!("nothing to tune: {otherwise}"))),
            false => Ok(()),
        }
    };
    keep(
        &|kernel| !kernel.tune().is_empty(),
        "give a kernel values such as `tune = { WG = [32, 64] }`, or a bare shader --tune=WG=32,64",
    )?;
    keep(
        &|kernel| !space::axes(kernel, settings).is_empty(),
        "--override fixes every value that has candidates",
    )?;
    keep(
        &|kernel| trials.iter().any(|it| it.launches(kernel.name())),
        "no kernel with `tune` values is launched; name a function that launches one",
    )?;
    let is_checked = |name| (trials.iter()).any(|it| it.launches(name) && it.has_outputs());
    match kernels.iter().find(|kernel| !is_checked(kernel.name())) {
        None => Ok(kernels),
        Some(kernel) => Err(Error::invalid(format_args!(
            "the candidates of kernel `{}` cannot be checked; list `outputs` in a function that \
             launches it",
            inert(kernel.name())
        ))),
    }
}
