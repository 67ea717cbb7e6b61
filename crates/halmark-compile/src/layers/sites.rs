//! The module's dispatch calls, each with its kernel and its layers.
//!
//! Equal kernels are merged, so a kernel's own locations name only its first user. The calls come
//! from the last dump, and what each one computes comes from the last dump before the merge.

use super::loops::multiply_adds;
use super::mlir::{Op, string};
use super::places::Places;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};

/// A call that records a dispatch.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Site {
    pub(super) kernel: Option<String>,
    pub(super) layer: Option<usize>,
    pub(super) fused: Vec<usize>,
}

/// The regions of the calls of one kernel from one location, in order.
pub(super) type Regions<'a> = HashMap<(String, &'a str), VecDeque<&'a Op>>;

/// Gives the regions of the `dispatch-creation` dump the kernels that they have in the `flow` dump.
pub(super) fn regions<'a>(creation: &'a Op, flow: &'a Op) -> Regions<'a> {
    let mut unnamed = HashMap::<&str, VecDeque<&Op>>::new();
    for region in (creation.descendants()).filter(|it| it.name == "flow.dispatch.workgroups") {
        let queue = unnamed.entry(&region.location).or_default();
        queue.push_back(region);
    }
    let mut regions = Regions::new();
    for call in flow.descendants().filter(|it| it.name == "flow.dispatch") {
        let region = unnamed
            .get_mut(&*call.location)
            .and_then(VecDeque::pop_front);
        if let Some((kernel, region)) = call.symbol("::@").zip(region) {
            let queue = regions.entry((kernel, &call.location)).or_default();
            queue.push_back(region);
        }
    }
    regions
}

/// The sites of the `vm` dump, in the order of the bytecode, which is that of their steps.
pub(super) fn read<'a>(vm: &'a Op, mut regions: Regions<'a>, places: &mut Places) -> Vec<Site> {
    let text_of = |it: &Op| Some((it.symbol("@")?, string(&it.text[it.text.find('"')?..])?));
    let constants = vm.descendants().filter(|it| it.name == "vm.rodata");
    let texts: HashMap<_, _> = constants.filter_map(text_of).collect();
    // The kernel's name goes from a constant through a look-up into the call.
    let mut names = HashMap::<&str, &String>::new();
    let (mut sites, mut payers) = (Vec::new(), HashSet::new());
    for op in vm.descendants() {
        let symbol = op.symbol("@").unwrap_or_default();
        let operand = |index| names.get(op.operands().nth(index)?).copied();
        match (op.name.as_str(), symbol.trim_end_matches(".indirect")) {
            ("vm.func", _) => names = HashMap::new(),
            ("vm.const.ref.rodata", _) => {
                names.extend(texts.get(&symbol).map(|it| (&*op.result, it)));
            }
            ("vm.call", "hal.executable.lookup.function") => {
                names.extend(operand(1).map(|it| (&*op.result, it)));
            }
            ("vm.call.variadic", "hal.command_buffer.dispatch") => {
                sites.push(operand(2).map_or_else(Site::default, |kernel| {
                    let queue = regions.get_mut(&(kernel.clone(), &op.location));
                    let region = queue.and_then(VecDeque::pop_front);
                    site(kernel, &op.location, region, places, &mut payers)
                }));
            }
            _ => {}
        }
    }
    sites
}

fn site(
    kernel: &str,
    location: &str,
    region: Option<&Op>,
    places: &mut Places,
    payers: &mut HashSet<usize>,
) -> Site {
    let ops = Vec::from_iter(
        region
            .into_iter()
            .flat_map(Op::descendants)
            .filter(computes),
    );
    let layer_of = |op: &&Op| places.layer(&op.location, op.short_name());
    let mut fused = BTreeSet::from_iter(ops.iter().filter_map(layer_of));
    let contraction = ops.iter().find(|it| contracts(it)).map(|it| &*it.location);
    let layer = contraction
        .and_then(|it| places.contracting_node(it).or_else(|| places.layer(it, "")))
        .or_else(|| places.layer(location, ""))
        .or(fused.last().copied());
    if let Some(layer) = layer {
        fused.remove(&layer);
        if payers.insert(layer) || contraction.is_some() {
            places.rename_op(layer, &operation(kernel));
        }
    }
    Site {
        kernel: Some(kernel.into()),
        layer,
        fused: fused.into_iter().collect(),
    }
}

/// Whether `op` does a layer's work. Other operations are shared between layers, or carry a
/// neighbour's location, so they do not identify a layer.
fn computes(op: &&Op) -> bool {
    const KINDS: [&str; 5] = [
        "linalg.",
        "iree_linalg_ext.",
        "arith.",
        "math.",
        "tensor.pad",
    ];
    (KINDS.iter().any(|it| op.name.starts_with(it)) || op.name == "tensor.extract")
        && !["constant", "fill", "yield", "pack", "unpack"].contains(&op.short_name())
}

fn contracts(op: &Op) -> bool {
    const NAMES: [&str; 7] = [
        "conv", "matmul", "mmt4d", "matvec", "vecmat", "dot", "contract",
    ];
    NAMES.iter().any(|it| op.name.contains(it)) || !multiply_adds(op).is_empty()
}

/// The `batch_matmul` of `main_dispatch_3_batch_matmul_Dx4x4x4_f32`, or the `encode` of an encoding.
fn operation(kernel: &str) -> String {
    let summary = kernel
        .rmatch_indices("_dispatch_")
        .find_map(|(start, mark)| {
            let rest = &kernel[start + mark.len()..];
            rest.starts_with(|it: char| it.is_ascii_digit())
                .then_some(rest)
        });
    let words = summary
        .or(kernel.strip_prefix("_encoding_"))
        .unwrap_or_default();
    let is_word = |word: &&str| word.bytes().all(|it| it.is_ascii_lowercase()) || *word == "mmt4d";
    match &Vec::from_iter(words.split('_').skip(1).take_while(is_word))[..] {
        [] => "dispatch".into(),
        words => words.join("_"),
    }
}
