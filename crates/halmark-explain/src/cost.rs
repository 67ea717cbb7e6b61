//! Launches added up by kernel, by layer and by operator type.

use crate::roof::{Roof, roof};
use crate::{Peaks, Run, Timed};
use std::collections::BTreeMap;

/// What a kernel, a layer or an operator type costs in one call. Whatever is unknown is `None`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Cost {
    /// Its name.
    pub name: String,
    /// A layer's operator type.
    pub op: String,
    /// The shapes of the inputs of its main operation, such as `128x384`.
    pub shapes: Vec<String>,
    /// Its launches.
    pub calls: f64,
    /// Their time.
    pub time_ns: Option<f64>,
    /// Their arithmetic operations. A layer that has a contraction counts only that.
    pub flops: Option<f64>,
    /// The bytes that they must read and write.
    pub bytes: Option<f64>,
    /// The time that they would take at their roofs.
    pub roof_ns: Option<f64>,
    /// What sets most of that time: `compute`, or the name of a [`Level`](crate::Level).
    pub bound: Option<String>,
    /// The layers that pay for a kernel or are of an operator type, or a layer's kernels.
    pub members: Vec<String>,
    /// For a layer with no launch of its own, the layer in whose kernel it is computed.
    pub fused_into: Option<String>,
}

impl Cost {
    /// Its speed as a share of its roof.
    pub fn roof_fraction(&self) -> Option<f64> {
        Some(self.roof_ns? / self.time_ns?)
    }

    /// The time that reaching its roof would save.
    pub fn saving_ns(&self) -> Option<f64> {
        Some((self.time_ns? - self.roof_ns?).max(0.0))
    }

    pub(crate) fn per_second(&self, amount: Option<f64>) -> Option<f64> {
        Some(1e9 * amount.filter(|&it| it > 0.0)? / self.time_ns?)
    }

    fn of(name: &str, launches: &[&Timed], peaks: Option<&Peaks>) -> Self {
        let roofs = launches.iter().map(|it| match roof(it, peaks?) {
            Roof::At(least_ns, bound) => Some((least_ns, bound)),
            _ => None,
        });
        let roofs = roofs.collect::<Option<Vec<_>>>().unwrap_or_default();
        let by_bound = grouped(roofs.iter().map(|&(least_ns, bound)| (bound, least_ns)));
        let by_bound = (by_bound.into_iter()).map(|(it, times)| (it, times.iter().sum::<f64>()));
        let bound = by_bound.max_by(|left, right| left.1.total_cmp(&right.1));
        let is_known = launches.iter().all(|it| it.is_work_known());
        Self {
            name: name.into(),
            calls: total(launches.iter().map(|it| Some(it.count))).unwrap_or(0.0),
            time_ns: total(launches.iter().map(|it| it.time_ns)),
            flops: total(launches.iter().map(|it| it.flops)),
            bytes: total(launches.iter().map(|it| it.bytes)),
            roof_ns: total(roofs.iter().map(|it| Some(it.0))),
            bound: bound.filter(|_| is_known).map(|it| it.0.into()),
            ..Self::default()
        }
    }
}

/// `None` if there is no part, or any is unknown.
pub(crate) fn total(parts: impl Iterator<Item = Option<f64>>) -> Option<f64> {
    parts.reduce(|sum, part| Some(sum? + part?))?
}

fn grouped<K: Ord, V>(pairs: impl Iterator<Item = (K, V)>) -> BTreeMap<K, Vec<V>> {
    let mut groups = BTreeMap::<K, Vec<V>>::new();
    pairs.for_each(|(key, value)| groups.entry(key).or_default().push(value));
    groups
}

/// Sorts by a falling figure, and those without it by falling time.
pub(crate) fn ranked<T: std::borrow::Borrow<Cost>>(
    mut costs: Vec<T>,
    by: fn(&Cost) -> Option<f64>,
) -> Vec<T> {
    let key = |it: &T| [by(it.borrow()), it.borrow().time_ns].map(|it| it.unwrap_or(-1.0));
    costs.sort_by(|left, right| {
        let ([a, b], [c, d]) = (key(right), key(left));
        a.total_cmp(&c).then(b.total_cmp(&d))
    });
    costs
}

pub(crate) fn by_kernel(run: &Run, peaks: Option<&Peaks>) -> Vec<Cost> {
    let cost = |(name, launches): (&String, Vec<&Timed>)| {
        let layers = grouped(
            launches
                .iter()
                .filter_map(|it| it.launch.layer.zip(Some(()))),
        );
        let layers = layers.keys().filter_map(|&index| run.layers.get(index));
        Cost {
            members: layers.map(|it| it.name.clone()).collect(),
            ..Cost::of(name, &launches, peaks)
        }
    };
    let kernels = grouped(run.launches.iter().map(|it| (&it.kernel, it)));
    // A kernel with no roof might save all of its time.
    ranked(kernels.into_iter().map(cost).collect(), |it| {
        it.saving_ns().or(it.time_ns)
    })
}

/// The cost of each layer, in the model's order.
pub(crate) fn by_layer(run: &Run, peaks: Option<&Peaks>) -> Vec<Cost> {
    let owned = grouped(run.launches.iter().map(|it| (it.launch.layer, it)));
    let hosts = grouped(run.launches.iter().flat_map(|it| {
        let host = it.launch.layer.and_then(|index| run.layers.get(index));
        (it.launch.fused.iter()).filter_map(move |fused| Some((*fused, &host?.name)))
    }));
    let layers = run.layers.iter().enumerate().map(|(index, layer)| {
        let launches = owned.get(&Some(index)).map_or(&[][..], Vec::as_slice);
        let main = main_launches(&layer.op, launches);
        let kernels = grouped(launches.iter().map(|it| (it.kernel.clone(), ())));
        let host = hosts.get(&index).filter(|_| launches.is_empty());
        Cost {
            op: layer.op.clone(),
            shapes: shapes(if main.is_empty() { launches } else { &main }),
            flops: total(main.iter().map(|it| it.flops)),
            members: kernels.into_keys().collect(),
            fused_into: host.map(|names| names[0].clone()),
            ..Cost::of(&layer.name, launches, peaks)
        }
    });
    layers.collect()
}

pub(crate) fn by_operator(run: &Run, layers: &[Cost], peaks: Option<&Peaks>) -> Vec<Cost> {
    let op = |it: &Timed| Some(&run.layers.get(it.launch.layer?)?.op);
    let cost = |(op, launches): (&String, Vec<&Timed>)| {
        let layers = layers.iter().filter(|it| it.op == *op && it.calls > 0.0);
        Cost {
            flops: total(layers.clone().map(|it| it.flops)),
            members: layers.map(|it| it.name.clone()).collect(),
            ..Cost::of(op, &launches, peaks)
        }
    };
    let operators = grouped(run.launches.iter().filter_map(|it| op(it).zip(Some(it))));
    ranked(operators.into_iter().map(cost).collect(), |it| it.time_ns)
}

/// The launches that do a layer's own arithmetic, and do not just prepare or finish it.
fn main_launches<'a>(op: &str, launches: &[&'a Timed]) -> Vec<&'a Timed> {
    let contracts = ["Conv", "MatMul", "Gemm"].iter().any(|it| op.contains(it))
        || launches.iter().any(|it| it.is_contraction());
    let is_main = |it: &&Timed| match contracts {
        true => it.is_contraction() || it.launch.work.is_none(),
        false => !it.is_layout_change(),
    };
    launches.iter().copied().filter(is_main).collect()
}

/// The input shapes of the launch that does the most work.
fn shapes(launches: &[&Timed]) -> Vec<String> {
    let works = launches.iter().filter_map(|it| it.launch.work.as_ref());
    let inputs = works.max_by_key(|it| (it.flops, it.bytes));
    let tensors = inputs.iter().flat_map(|it| &it.inputs);
    let tensors = tensors.filter(|it| !it.shape.is_empty());
    let text = |shape: &[u64]| Vec::from_iter(shape.iter().map(u64::to_string)).join("x");
    tensors.map(|it| text(&it.shape)).collect()
}
