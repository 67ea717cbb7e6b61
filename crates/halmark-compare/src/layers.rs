//! Gathers the launches of two compiled models into rows, one for each layer that they share.

use crate::evidence::KernelTimes;
use halmark_compile::{Layer, Layers};
use halmark_profile::Profile;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// What a row of a comparison by layer stands for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LayerGroup {
    /// The layer's name, and then those that only one side has fused into it.
    pub layers: Vec<String>,
    /// The first one's operator, such as `Conv`.
    pub op: String,
    /// The baseline's kernels and the candidate's, in the order of their launches.
    pub kernels: [Vec<String>; 2],
}

impl LayerGroup {
    fn name(&self) -> String {
        match &self.layers[..] {
            [first, _, _, ..] => format!("{first} + {} more", self.layers.len() - 1),
            few => few.join(" + "),
        }
    }
}

/// A launch that has a layer.
struct Placed<'a> {
    step: usize,
    kernel: &'a str,
    layer: &'a str,
    op: &'a str,
    fused: Vec<&'a str>,
}

#[derive(Debug, Default)]
pub(crate) struct Grouping {
    /// For each side, the row of each step.
    steps: [HashMap<usize, String>; 2],
    pub(crate) groups: BTreeMap<String, LayerGroup>,
}

impl Grouping {
    /// From a call of each side. `None` if the models have few layers in common.
    pub(crate) fn new(layers: [&Layers; 2], calls: [&Profile; 2]) -> Option<Self> {
        Self::of([0, 1].map(|side| {
            let layer = |index: usize| -> Option<&Layer> { layers[side].all().get(index) };
            let placed = calls[side].launches().iter().filter_map(|it| {
                let launch = layers[side].launch(it.step(), it.name(), it.constants());
                let (payer, fused) = (layer(launch.layer?)?, launch.fused.into_iter());
                Some(Placed {
                    step: it.step()?,
                    kernel: it.name(),
                    layer: &payer.name,
                    op: &payer.op,
                    fused: fused.filter_map(|it| Some(&*layer(it)?.name)).collect(),
                })
            });
            placed.collect()
        }))
    }

    fn of(sides: [Vec<Placed<'_>>; 2]) -> Option<Self> {
        // Exporters number their nodes, so unlike models can give one name to different things.
        let ops = HashMap::<_, _>::from_iter(sides[0].iter().map(|it| (it.layer, it.op)));
        if (sides[1].iter()).any(|it| ops.get(it.layer).is_some_and(|op| *op != it.op)) {
            return None;
        }
        let payers = (sides.each_ref()).map(|it| BTreeSet::from_iter(it.iter().map(|it| it.layer)));
        // A layer with kernels on one side only joins the layer that does its work on the other.
        // Joining all that is fused would chain a whole model together through its shared operands.
        let mut joined = HashMap::<&str, &str>::new();
        for (side, launches) in sides.iter().enumerate() {
            for launch in launches {
                for &fused in &launch.fused {
                    let is_apart =
                        payers[1 - side].contains(fused) && !payers[side].contains(fused);
                    let host = root(&joined, launch.layer);
                    if is_apart && host != fused {
                        joined.entry(fused).or_insert(host);
                    }
                }
            }
        }

        let mut groups = BTreeMap::<&str, LayerGroup>::new();
        for (side, launches) in sides.iter().enumerate() {
            for launch in launches {
                let first = root(&joined, launch.layer);
                let group = groups.entry(first).or_default();
                add_once(&mut group.layers, first);
                add_once(&mut group.layers, launch.layer);
                add_once(&mut group.kernels[side], launch.kernel);
                if launch.layer == first && group.op.is_empty() {
                    group.op = launch.op.into();
                }
            }
        }
        let has = |sides: &[usize]| {
            let is_there =
                |it: &&LayerGroup| sides.iter().all(|&side| !it.kernels[side].is_empty());
            groups.values().filter(is_there).count()
        };
        (2 * has(&[0, 1]) > has(&[0]).min(has(&[1]))).then(|| Self {
            steps: sides.each_ref().map(|launches| {
                let row = |it: &Placed<'_>| (it.step, groups[root(&joined, it.layer)].name());
                launches.iter().map(row).collect()
            }),
            groups: groups.values().map(|it| (it.name(), it.clone())).collect(),
        })
    }

    /// The time of each row in `profile`, times `scale`. A launch with no layer goes by its kernel.
    pub(crate) fn times(&self, side: usize, profile: &Profile, scale: f64) -> KernelTimes {
        let mut times = KernelTimes::new();
        for launch in profile.launches() {
            let row = launch.step().and_then(|it| self.steps[side].get(&it));
            let time = times.entry(row.map_or(launch.name(), String::as_str).into());
            *time.or_default() += launch.total_ns().unwrap_or(f64::NAN) * scale;
        }
        times
    }
}

/// The layer whose row `layer` has joined, or else itself.
fn root<'a>(joined: &HashMap<&'a str, &'a str>, mut layer: &'a str) -> &'a str {
    while let Some(host) = joined.get(layer) {
        layer = host;
    }
    layer
}

fn add_once(names: &mut Vec<String>, name: &str) {
    if !names.iter().any(|it| it == name) {
        names.push(name.into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each launch is a kernel, its layer and the fused ones. Each row is its name and its kernels.
    fn rows(sides: [&[&'static str]; 2]) -> Option<Vec<String>> {
        let placed = |(step, text): (usize, &&'static str)| {
            let words = Vec::from_iter(text.split(' '));
            Placed {
                step,
                kernel: words[0],
                layer: words[1],
                op: if words[0] == "pool" { "Pool" } else { "Op" },
                fused: words[2..].to_vec(),
            }
        };
        let grouping = Grouping::of(sides.map(|it| it.iter().enumerate().map(placed).collect()))?;
        let row = |(name, group): (String, LayerGroup)| {
            format!(
                "{name}: {}",
                group.kernels.map(|it| it.join(",")).join(" / ")
            )
        };
        Some(grouping.groups.into_iter().map(row).collect())
    }

    #[test]
    fn a_layer_meets_the_kernels_that_replaced_it_and_what_only_one_side_fused() {
        let found = rows([
            &[
                "conv a relu",
                "mm q mask",
                "mm k mask",
                "sum add norm",
                "old gone",
            ],
            &[
                "pack a",
                "mmt4d a",
                "max relu",
                "mm q mask",
                "mm k mask",
                "sum norm add",
            ],
        ]);
        let expected = [
            "a + relu: conv / pack,mmt4d,max",
            "add + norm: sum / sum",
            "gone: old / ",
            "k: mm / mm",
            "q: mm / mm",
        ];
        assert_eq!(found.unwrap(), expected);
    }

    #[test]
    fn models_with_other_names_or_none_are_left_to_their_kernels() {
        assert_eq!(rows([&["x a", "y b", "z c"], &["x a", "y d", "z e"]]), None);
        assert_eq!(rows([&["x a"], &[]]), None);
        assert_eq!(rows([&["x a", "y b"], &["x a", "pool b"]]), None);
    }
}
