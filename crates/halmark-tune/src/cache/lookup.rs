//! Gives a manifest the winners that were measured on its very launches.

use super::{Cache, Key, Labels, LaunchDigest, Part, Record, Trial};
use halmark_graph::Graph;
use halmark_graph::manifest::{KernelInfo, Manifest, Number, Settings};
use halmark_hal::DeviceInfo;
use halmark_program::Value;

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
}

impl Cache {
    /// `settings` with the winners for `device`, and a lookup for each kernel of which the cache
    /// knows anything. A bare shader comes with its `shader_inputs`.
    ///
    /// A winner is used only if it launches exactly what it launched when it was measured. That
    /// alone decides for a bare shader, whose defaults may have come from the tuner's flags.
    pub fn apply(
        &self,
        device: &DeviceInfo,
        manifest: &Manifest,
        settings: &Settings,
        shader_inputs: Option<&[Value]>,
    ) -> (Settings, Vec<(String, Lookup)>) {
        let defaults = manifest.instantiate(settings).ok();
        let (mut tuned, mut lookups) = (settings.clone(), Vec::new());
        for kernel in manifest.kernels() {
            let query = Query {
                device,
                manifest,
                settings,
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
        let key = defaults.and_then(|graph| self.key(graph));
        let exact = key.as_ref().and_then(|key| cache.get(key));
        let winner = (exact.and_then(|record| self.valid_winner(record)))
            .or_else(|| self.winner_at_other_defaults(cache, key.as_ref()));
        if let Some(winner) = winner {
            let free = (winner.values().iter()).filter(|(name, _)| !self.is_fixed(name));
            let free: Vec<_> = free.cloned().collect();
            return (!free.is_empty()).then_some(Lookup::Hit(free));
        }
        if self.shader_inputs.is_none() && self.kernel.tune().is_empty() {
            return None;
        }
        let (record, changed) = cache.nearest(&key?, self.kernel.name())?;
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

    fn winner_at_other_defaults<'c>(
        &self,
        cache: &'c Cache,
        key: Option<&Key>,
    ) -> Option<&'c Trial> {
        self.shader_inputs?;
        let entry = self.kernel.entry_point().name();
        (cache.records())
            .filter(|record| record.key().part(Part::Entry) == entry)
            .filter(|record| key.is_none_or(|key| differ_only_in_values(key, record.key())))
            .filter_map(|record| Some((record.selection().is_none(), self.valid_winner(record)?)))
            .min_by_key(|(is_undecided, winner)| (*is_undecided, winner.timing()))
            .map(|(_, winner)| winner)
    }

    /// The record's winner, if the shader has all its names.
    fn known_winner<'r>(&self, record: &'r Record) -> Option<&'r Trial> {
        let parameters = self.kernel.shader().parameters();
        let is_known = |(name, _): &(String, Number)| parameters.iter().any(|it| it.name() == name);
        (record.winner()).filter(|winner| winner.values().iter().all(is_known))
    }

    /// The record's winner, if it would launch here what was measured.
    fn valid_winner<'r>(&self, record: &'r Record) -> Option<&'r Trial> {
        let winner = self.known_winner(record)?;
        let settings = self.with_values(self.settings.clone(), winner.values());
        let graph = self.manifest.instantiate(&settings).ok()?;
        let is_same = LaunchDigest::new(&graph, self.kernel.name()) == winner.launches()
            && (self.shader_inputs.is_none()
                || differ_only_in_values(&self.key(&graph)?, record.key()));
        is_same.then_some(winner)
    }

    fn key(&self, graph: &Graph) -> Option<Key> {
        let key = Key::new(self.device, graph, self.kernel.name())?;
        let inputs = self.shader_inputs.unwrap_or_default();
        Some(key.with_shader_inputs(self.kernel.entry_point(), inputs))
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

fn differ_only_in_values(one: &Key, other: &Key) -> bool {
    (one.differences(other).iter()).all(|part| VALUE_PARTS.contains(part))
}
