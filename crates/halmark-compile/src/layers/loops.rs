//! A `linalg.generic`: the ranges of its loops, its arithmetic, and the elements that it reads.

use super::mlir::Op;
use std::collections::{HashMap, HashSet};

/// A set of loops, with a bit for each.
type Mask = u64;

/// The loops of one operation at one launch.
pub(super) struct Loops<'a> {
    op: &'a Op,
    pub(super) ranges: Vec<u64>,
    /// For each operand, the expression that indexes each of its dimensions.
    maps: Vec<Vec<&'a str>>,
    /// The loops along which each value of the body changes.
    varies: HashMap<&'a str, Mask>,
}

impl<'a> Loops<'a> {
    /// `shapes` are those of the inputs and then the outputs, of which there are `outputs`.
    pub(super) fn new(op: &'a Op, shapes: &[&[Option<u64>]], outputs: usize) -> Option<Self> {
        let map = |text: &'a str| {
            let (indices, _) = text.split_once("-> (")?.1.rsplit_once(")>")?;
            Some(indices.split(", ").filter(|it| !it.is_empty()).collect())
        };
        let maps = op.inside("indexing_maps = [")?.split("affine_map<").skip(1);
        let maps: Vec<Vec<&str>> = maps.map(map).collect::<Option<_>>()?;
        let count = op.inside("iterator_types = [")?.matches('"').count() / 2;
        if count > Mask::BITS as usize || [maps.len(), op.arguments.len()] != [shapes.len(); 2] {
            return None;
        }
        let mut ranges = vec![None; count];
        for (index, size) in maps.iter().zip(shapes).flat_map(|(a, b)| a.iter().zip(*b)) {
            if let Some(range) = loop_of(index).and_then(|it| ranges.get_mut(it)) {
                *range = range.or(*size);
            }
        }

        let mut varies = HashMap::new();
        for (position, (argument, map)) in op.arguments.iter().zip(&maps).enumerate() {
            let is_accumulator = position + outputs >= maps.len();
            let mask = map.iter().fold(0, |mask, index| mask | loops_in(index));
            varies.insert(&**argument, if is_accumulator { !0 } else { mask });
        }
        for inner in &op.body {
            let own = match &*inner.name {
                "linalg.index" => 1_u64.checked_shl(inner.text.split(' ').nth(1)?.parse().ok()?)?,
                _ => 0,
            };
            let masks = inner.operands().filter_map(|it| varies.get(it));
            varies.insert(&inner.result, masks.fold(own, |mask, it| mask | it));
        }
        let ranges = ranges.into_iter().collect::<Option<_>>()?;
        Some(Self {
            op,
            ranges,
            maps,
            varies,
        })
    }

    /// How many different results an operation of the body has.
    pub(super) fn points_of(&self, inner: &Op) -> Option<u64> {
        let mask = self.varies.get(&*inner.result)?;
        let ranges = self.ranges.iter().enumerate();
        product(
            ranges
                .filter(|(it, _)| mask >> it & 1 == 1)
                .map(|(_, &it)| it),
        )
    }

    /// The operations that the results need, and the type of the last. Working out an index is not
    /// one, and one that stays the same along a loop counts once.
    pub(super) fn arithmetic(&self) -> Option<(u64, Option<&'a str>)> {
        let (last, body) = self.op.body.split_last()?;
        let mut needed: HashSet<&str> = last.operands().collect();
        let (mut count, mut element) = (0_u64, None);
        for inner in body.iter().rev() {
            if !needed.contains(&*inner.result) || inner.name == "tensor.extract" {
                continue;
            }
            needed.extend(inner.operands());
            let each = match inner.name.split_once('.')? {
                ("arith", "constant" | "select") | ("linalg", "index") => continue,
                _ if is_cast(inner) => continue,
                ("math", "fma") => 2,
                ("arith" | "math", _) => 1,
                _ => return None,
            };
            count = count.checked_add(self.points_of(inner)?.checked_mul(each)?)?;
            element = element.or(element_of(inner));
        }
        Some((count, element))
    }

    /// How many elements of an operand the loops reach.
    pub(super) fn reach(&self, operand: usize) -> Option<u64> {
        let (mut seen, mut count) = (0, 1_u64);
        for index in &self.maps[operand] {
            if seen & loops_in(index) != 0 {
                return None;
            }
            seen |= loops_in(index);
            count = count.checked_mul(self.positions(index)?)?;
        }
        Some(count)
    }

    /// How many values an index such as `d1 * 2 + d3` takes.
    fn positions(&self, index: &str) -> Option<u64> {
        let terms = index.split(" + ").filter(|it| it.parse::<u64>().is_err());
        let terms = terms.map(|term| {
            let (name, stride) = term.split_once(" * ").unwrap_or((term, "1"));
            let stride = stride.parse::<u64>().ok().filter(|&it| it > 0)?;
            Some((*self.ranges.get(loop_of(name)?)?, stride))
        });
        match terms.collect::<Option<Vec<_>>>()?[..] {
            [] => Some(1),
            [(range, _)] => Some(range),
            [(steps, stride), (window, dilation)] => {
                let (mut common, mut rest) = (stride, dilation);
                while rest > 0 {
                    (common, rest) = (rest, common % rest);
                }
                // Count all pairs of a step and a place in the window, less those that land where
                // the pair one whole period earlier did.
                let all = steps.checked_mul(window)?;
                let later_steps = steps.saturating_sub(dilation / common);
                Some(all - later_steps * window.saturating_sub(stride / common))
            }
            _ => None,
        }
    }
}

/// The multiplications whose products the body adds to an output. A square is not one, since a sum
/// of squares is a plain reduction.
pub(super) fn multiply_adds(op: &Op) -> Vec<&Op> {
    let outputs = op.inside("outs(").unwrap_or_default().matches('%').count();
    let sums = HashSet::<&str>::from_iter(op.arguments.iter().rev().take(outputs).map(|it| &**it));
    let (mut products, mut found) = (HashMap::new(), Vec::new());
    for inner in &op.body {
        let operands = Vec::from_iter(inner.operands());
        match (inner.short_name(), &operands[..]) {
            ("mulf" | "muli", [left, right]) if left != right => {
                products.insert(&*inner.result, inner);
            }
            ("addf" | "addi", [sum, term] | [term, sum]) if sums.contains(sum) => {
                found.extend(products.get(term));
            }
            (_, [source]) if is_cast(inner) => {
                products.extend(products.get(source).map(|&it| (&*inner.result, it)));
            }
            _ => {}
        }
    }
    found
}

/// The type that is multiplied. Processors widen narrow factors as they multiply, so those count
/// as narrow.
pub(super) fn factors_element<'a>(op: &'a Op, multiplication: &'a Op) -> Option<&'a str> {
    let narrow = |factor: &str| {
        let source = op.body.iter().find(|it| it.result == factor)?;
        element_of(source).filter(|_| source.name.starts_with("arith.ext"))
    };
    match Vec::from_iter(multiplication.operands().map(narrow))[..] {
        [Some(left), Some(right)] if left == right => Some(left),
        _ => element_of(multiplication),
    }
}

/// The type on which a scalar operation works.
fn element_of(op: &Op) -> Option<&str> {
    op.text.rsplit_once(" : ")?.1.split([',', ' ']).next()
}

/// The product, unless it overflows.
pub(super) fn product(factors: impl IntoIterator<Item = u64>) -> Option<u64> {
    factors.into_iter().try_fold(1, u64::checked_mul)
}

fn is_cast(op: &Op) -> bool {
    op.name.starts_with("arith.") && op.text.contains(" to ")
}

fn loop_of(name: &str) -> Option<usize> {
    name.strip_prefix('d')?.parse().ok()
}

fn loops_in(index: &str) -> Mask {
    let loops = index.split([' ', '(', ')', '-']).filter_map(loop_of);
    loops.fold(0, |mask, it| mask | 1 << (it % Mask::BITS as usize))
}
