//! The candidates of one kernel.

use crate::error::{Error, Result};
use crate::stage::Stage;
use halmark_graph::manifest::{KernelInfo, Manifest, Number, SHARED, Settings};
use halmark_graph::{Graph, Kernel};
use halmark_text::inert;

/// The most combinations that one kernel's `tune` values may have.
pub const MAX_CANDIDATES: usize = 100_000;

pub(crate) type Values = Vec<(String, Number)>;
type Axis = (String, Vec<Number>);

pub(crate) struct Space {
    /// The combinations that meet the restrictions, then the defaults if they are not among them.
    pub(crate) candidates: Vec<Values>,
    /// For each of those combinations, its value's index on every axis.
    pub(crate) points: Vec<Vec<usize>>,
    pub(crate) default: usize,
    /// How many combinations all shards have together.
    pub(crate) whole: usize,
}

/// The `tune` lists that no override fixes.
pub(crate) fn axes<'a>(kernel: &KernelInfo<'a>, settings: &Settings) -> Vec<&'a Axis> {
    let is_free = |axis: &&(String, _)| !settings.fixes(kernel.name(), &axis.0);
    kernel.tune().iter().filter(is_free).collect()
}

/// Whether the values of `tuned` bear on a launch of `kernel`.
pub(crate) fn covers(tuned: &str, kernel: &str) -> bool {
    tuned == kernel || tuned == SHARED
}

pub(crate) fn apply(settings: &Settings, kernel: &str, values: &[(String, Number)]) -> Settings {
    values.iter().fold(settings.clone(), |all, (name, value)| {
        all.with_tuned(kernel, name, *value)
    })
}

/// The graph of the default values, and the settings that give it.
///
/// A value that is searched needs no default: its first candidate stands in.
pub(crate) fn defaults(manifest: &Manifest, settings: &Settings) -> Result<(Graph, Settings)> {
    let error = match manifest.instantiate(settings) {
        Ok(graph) => return Ok((graph, settings.clone())),
        Err(error) => error,
    };
    let mut completed = settings.clone();
    for kernel in manifest.kernels() {
        let known = kernel.values(settings)?;
        for (name, values) in axes(&kernel, settings) {
            if let (None, Some(first)) = (known.iter().find(|it| it.0 == *name), values.first()) {
                completed = completed.with_tuned(kernel.name(), name, *first);
            }
        }
    }
    let graph = manifest.instantiate(&completed).map_err(|_| error)?;
    Ok((graph, completed))
}

impl Space {
    /// How many combinations `axes` have, unless that is past the limit.
    pub(crate) fn size(kernel: &KernelInfo<'_>, axes: &[&Axis]) -> Result<usize> {
        let count = (axes.iter()).fold(1_usize, |all, axis| all.saturating_mul(axis.1.len()));
        if count > MAX_CANDIDATES {
            return Err(Error::invalid(format_args!(
                "kernel `{}` is past the limit of {MAX_CANDIDATES} candidates; list fewer \
                 values, or fix some with --override",
                inert(kernel.name())
            )));
        }
        Ok(count)
    }

    pub(crate) fn new(stage: &Stage<'_>, kernel: &KernelInfo<'_>, axes: &[&Axis]) -> Result<Self> {
        let (manifest, settings, graph) =
            (stage.manifest, &stage.settings, stage.incumbent.graph());
        let (name, count) = (kernel.name(), Self::size(kernel, axes)?);
        let (mut candidates, mut points) = (Vec::new(), Vec::new());
        for mut rest in 0..count {
            let mut point = vec![0; axes.len()];
            for (index, (_, values)) in point.iter_mut().zip(axes).rev() {
                (*index, rest) = (rest % values.len(), rest / values.len());
            }
            let values: Values = (axes.iter().zip(&point))
                .map(|((name, values), &index)| (name.clone(), values[index]))
                .collect();
            // Any other mistake is reported when the candidate is tried.
            let breach = kernel.broken_restriction(&apply(settings, name, &values));
            if !matches!(breach, Ok(Some(_))) {
                candidates.push(values);
                points.push(point);
            }
        }

        let whole = candidates.len();
        if let Some(shard) = stage.options.shard.filter(|it| !it.is_merge()) {
            let own = candidates
                .into_iter()
                .zip(points)
                .enumerate()
                .filter(|it| shard.has(it.0));
            (candidates, points) = own.map(|it| it.1).unzip();
        }

        let mut defaults = kernel.values(settings)?;
        let position = |name: &str| axes.iter().position(|axis| axis.0 == name);
        defaults.retain(|(name, _)| position(name).is_some());
        defaults.sort_by_key(|(name, _)| position(name));
        let spelled_out = manifest.instantiate(&apply(settings, name, &defaults));
        if !spelled_out.is_ok_and(|it| launches_alike(graph, &it)) {
            // Some steps set values of their own, which tuned ones would replace.
            defaults.clear();
        }
        let numbers = |values: &Values| values.iter().map(|it| it.1.to_f64()).collect::<Vec<_>>();
        let listed = (candidates.iter()).position(|it| numbers(it) == numbers(&defaults));
        let default = listed.unwrap_or_else(|| {
            candidates.push(defaults);
            candidates.len() - 1
        });
        Ok(Self {
            candidates,
            points,
            default,
            whole,
        })
    }
}

/// Whether `spelled_out` only adds to `graph` values that the shaders had anyway.
fn launches_alike(graph: &Graph, spelled_out: &Graph) -> bool {
    let keeps_overrides = |(own, other): (&Kernel, &Kernel)| {
        (own.source().overrides.iter()).all(|it| other.source().overrides.contains(it))
    };
    graph.functions() == spelled_out.functions()
        && (graph.kernels().iter().zip(spelled_out.kernels())).all(keeps_overrides)
}
