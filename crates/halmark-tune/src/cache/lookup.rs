//! Gives a manifest the winners that were measured on its very launches.

use super::key::uniform_inputs;
use super::{Cache, Key, Labels, LaunchDigest, Part, Record, Trial};
use halmark_graph::Graph;
use halmark_graph::manifest::{KernelInfo, Manifest, Number, Settings};
use halmark_hal::DeviceInfo;
use halmark_program::Value;
use std::path::Path;

/// The parts of a key that follow a kernel's values.
const VALUE_PARTS: [Part; 3] = [Part::Source, Part::Workgroups, Part::FixedValues];

/// What a cache has for one kernel.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Lookup {
    /// These tuned values are used.
    Hit(Vec<(String, Number)>),
    /// There is a winner, but an override sets one of its values otherwise.
    Overridden,
    /// The key is known, but its winner is now refused or would launch something else.
    Stale,
    /// The key is unknown: the nearest record, and the parts that changed since.
    Miss(Labels, Vec<Part>),
    /// A winner was checked again and found wrong, as this says. Another may have taken its place.
    Wrong(String),
    /// The winner must be checked again, which is impossible for this reason.
    Unchecked(String),
}

/// A winner that no scaled tolerance has checked.
pub(crate) struct Unchecked {
    pub(crate) kernel: String,
    pub(crate) key: Key,
    pub(crate) labels: Labels,
    pub(crate) trial: Trial,
    /// The defaults that it was tuned against, and those with this winner and all earlier ones
    /// applied.
    pub(crate) settings: [Settings; 2],
}

/// One spelling for all paths to a file.
pub(crate) fn real_path(path: impl AsRef<Path>) -> Option<String> {
    Some(path.as_ref().canonicalize().ok()?.display().to_string())
}

impl Cache {
    /// `settings` with the winners for `device`, and a lookup for each kernel of which the cache
    /// knows anything. A bare shader comes with its `shader_inputs`.
    ///
    /// A winner is used only if it launches exactly what it launched when it was measured. That
    /// alone decides for a bare shader, whose defaults may have come from the tuner's flags.
    ///
    /// This runs nothing, so it trusts every winner. [`apply_checked`](crate::apply_checked) does not.
    pub fn apply(
        &self,
        device: &DeviceInfo,
        manifest: &Manifest,
        settings: &Settings,
        shader_inputs: Option<&[Value]>,
    ) -> (Settings, Vec<(String, Lookup)>) {
        let defaults = manifest.instantiate(settings).ok();
        let (mut tuned, mut lookups) = (settings.clone(), Vec::new());
        for kernel in manifest.tunables().chain(manifest.common()) {
            let query = Query {
                device,
                manifest,
                settings: &tuned.clone(),
                shader_inputs,
                kernel,
            };
            let lookup = query.look_up(self, defaults.as_ref());
            if let Some(Lookup::Hit(values)) = &lookup {
                tuned = query.with_values(tuned, values);
            }
            lookups.extend(lookup.map(|lookup| (kernel.name().to_owned(), lookup)));
        }
        (tuned, lookups)
    }

    /// The winning values of the shader or manifest at `path`, at any size and on any device. Each
    /// has its name, and the suffix that it had as a define.
    pub fn winners_of(&self, path: &Path) -> Vec<(&str, (Number, &str))> {
        let (path, mut found) = (real_path(path), Vec::new());
        for record in self
            .records()
            .filter(|it| path.is_some() && it.labels().path == path)
        {
            for (name, value) in record.winner().iter().flat_map(|it| it.values()) {
                found.push((
                    &**name,
                    (
                        *value,
                        record.labels().suffixes.get(name).map_or("", |it| it),
                    ),
                ));
            }
        }
        found
    }

    /// The first winner that [`Self::apply`] would use and that is yet to be checked.
    pub(crate) fn unchecked(
        &self,
        device: &DeviceInfo,
        manifest: &Manifest,
        settings: &Settings,
        shader_inputs: Option<&[Value]>,
    ) -> Option<Unchecked> {
        self.records()
            .filter_map(Record::winner)
            .find(|it| it.check.is_none())?;
        let defaults = manifest.instantiate(settings).ok();
        let mut tuned = settings.clone();
        manifest.kernels().find_map(|kernel| {
            let query = Query {
                device,
                manifest,
                settings,
                shader_inputs,
                kernel,
            };
            let (record, winner) = query.winner(self, defaults.as_ref())?;
            tuned = query.with_values(tuned.clone(), winner.values());
            if winner.check.is_some() || winner.values().iter().all(|it| query.is_fixed(&it.0)) {
                return None;
            }
            // The tuner's flags may have given a bare shader its defaults, which it tried first.
            let first = query.with_values(settings.clone(), record.trials()[0].values());
            let first_key = (manifest.instantiate(&first).ok()).and_then(|it| query.key(&it));
            let is_default = first_key.as_ref() == Some(record.key());
            Some(Unchecked {
                kernel: kernel.name().into(),
                key: record.key().clone(),
                labels: record.labels().clone(),
                trial: winner.clone(),
                settings: [
                    if is_default { first } else { settings.clone() },
                    tuned.clone(),
                ],
            })
        })
    }
}

struct Query<'a> {
    device: &'a DeviceInfo,
    manifest: &'a Manifest,
    settings: &'a Settings,
    shader_inputs: Option<&'a [Value]>,
    kernel: KernelInfo<'a>,
}

impl Query<'_> {
    fn look_up(&self, cache: &Cache, defaults: Option<&Graph>) -> Option<Lookup> {
        if let Some((_, winner)) = self.winner(cache, defaults) {
            let free = (winner.values().iter()).filter(|(name, _)| !self.is_fixed(name));
            let free: Vec<_> = free.cloned().collect();
            return (!free.is_empty()).then_some(Lookup::Hit(free));
        }
        if self.shader_inputs.is_none() && self.kernel.tune().is_empty() {
            return None;
        }
        // Many shaders call their kernel `main`, so a name counts only within its own file.
        let path = real_path(self.manifest.files()[0].path());
        let (record, changed) = cache.nearest_to(&self.key(defaults?)?, |labels| {
            labels.kernel == self.kernel.name()
                && labels.path.clone().or_else(|| real_path(&labels.module)) == path
        })?;
        let values = self.known_winner(record)?.values();
        let follows_values = |part: &Part| VALUE_PARTS.contains(part) || *part == Part::Uniforms;
        let is_overridden = values.iter().any(|(name, _)| self.is_fixed(name));
        Some(if is_overridden && changed.iter().all(follows_values) {
            Lookup::Overridden
        } else if changed.is_empty() {
            Lookup::Stale
        } else {
            Lookup::Miss(record.labels().clone(), changed)
        })
    }

    fn winner<'c>(
        &self,
        cache: &'c Cache,
        defaults: Option<&Graph>,
    ) -> Option<(&'c Record, &'c Trial)> {
        let key = defaults.and_then(|graph| self.key(graph));
        if let Some(record) = key.as_ref().and_then(|key| cache.get(key))
            && let Some((winner, _)) = self.valid_winner(record)
        {
            return Some((record, winner));
        }
        // A bare shader may have been tuned at other defaults.
        self.shader_inputs?;
        let entry = self.kernel.entry_point().name();
        (cache.records())
            .filter(|record| record.key().part(Part::Entry) == entry)
            .filter(|record| {
                key.as_ref()
                    .is_none_or(|key| differ_only_in_values(key, record.key(), true))
            })
            .filter_map(|record| {
                let (winner, graph) = self.valid_winner(record)?;
                // The winner's digest covers the uniforms that are no inputs.
                let has_uniform_inputs = uniform_inputs(&graph).any(|it| it);
                differ_only_in_values(&self.key(&graph)?, record.key(), !has_uniform_inputs)
                    .then_some((record, winner))
            })
            .min_by_key(|(record, winner)| (record.selection().is_none(), winner.timing()))
    }

    /// The record's winner, if the shader has all its names.
    fn known_winner<'r>(&self, record: &'r Record) -> Option<&'r Trial> {
        (record.winner()).filter(|winner| {
            winner
                .values()
                .iter()
                .all(|it| self.kernel.has_value(&it.0))
        })
    }

    /// The record's winner and its graph, if it would launch here what was measured.
    fn valid_winner<'r>(&self, record: &'r Record) -> Option<(&'r Trial, Graph)> {
        let winner = self.known_winner(record)?;
        let settings = self.with_values(self.settings.clone(), winner.values());
        let graph = self.manifest.instantiate(&settings).ok()?;
        (LaunchDigest::new(&graph, self.kernel.name()) == winner.launches())
            .then_some((winner, graph))
    }

    fn key(&self, graph: &Graph) -> Option<Key> {
        let key = Key::new(self.device, graph, self.kernel.name())?;
        let inputs = self.shader_inputs.unwrap_or_default();
        Some(key.with_inputs(graph, inputs))
    }

    fn is_fixed(&self, name: &str) -> bool {
        self.settings.fixes(self.kernel.name(), name)
    }

    fn with_values(&self, settings: Settings, values: &[(String, Number)]) -> Settings {
        values.iter().fold(settings, |settings, (name, value)| {
            settings.with_tuned(self.kernel.name(), name, *value)
        })
    }
}

fn differ_only_in_values(one: &Key, other: &Key, uniforms_may: bool) -> bool {
    (one.differences(other).iter())
        .all(|part| VALUE_PARTS.contains(part) || uniforms_may && *part == Part::Uniforms)
}
