//! A kernel's work: its main operation, and the memory that it must touch.

use super::Work;
use super::loops::{Loops, factors_element, multiply_adds, product};
use super::mlir::Op;
use super::values::{Tensor, Values, is_view};
use serde::{Deserialize, Serialize};
use std::collections::{HashMap, HashSet};

/// For each element, a softmax compares, subtracts, exponentiates, adds and divides.
const SOFTMAX_FLOPS: u64 = 5;

/// A kernel whose named `linalg` operations have been made generic.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Kernel {
    /// Its shapes are static, so every launch does the same.
    Static(Option<Work>),
    /// Its shapes follow from each launch's constants.
    Dynamic(Vec<Op>),
}

impl Kernel {
    pub(super) fn new(function: &Op) -> Self {
        if function.body.iter().any(|it| it.text.contains("?x")) {
            Self::Dynamic(function.body.clone())
        } else {
            Self::Static(work(&function.body, &[]))
        }
    }

    pub(super) fn work(&self, constants: &[u32]) -> Option<Work> {
        match self {
            Self::Static(work) => work.clone(),
            Self::Dynamic(ops) => work(ops, constants),
        }
    }
}

/// What an operation does, from the least to the most telling.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Store,
    Fill,
    Pack,
    Move,
    Elementwise,
    Reduction,
    Opaque,
    Contraction,
}

#[derive(Default)]
struct Walk<'a> {
    values: Values<'a>,
    operations: Vec<(Kind, Work)>,
    /// The bytes read of each piece of memory. Its readers may overlap, so only the largest counts.
    read: HashMap<&'a str, u64>,
    written: u64,
    has_unknown_traffic: bool,
}

fn work(ops: &[Op], constants: &[u32]) -> Option<Work> {
    let mut walk = Walk::default();
    for op in ops {
        walk.values.define(op, constants);
        walk.visit(op)?;
    }
    let kinds = || walk.operations.iter().map(|(kind, _)| *kind);
    let (kind, main) = walk.operations.iter().max_by_key(|(kind, work)| {
        let points = product(work.loop_ranges.iter().copied());
        // Reductions and elementwise operations rank by size alone, as they do when the compiler
        // names the kernel.
        let class = if *kind == Kind::Reduction {
            Kind::Elementwise
        } else {
            *kind
        };
        (class, points, *kind)
    })?;
    let mut work = main.clone();
    if *kind == Kind::Contraction {
        let mut all = walk.operations.iter().filter(|(other, _)| other == kind);
        work.flops = all.try_fold(0, |sum: u64, (_, it)| sum.checked_add(it.flops?));
    }
    let bytes = (walk.read.values()).try_fold(walk.written, |sum, &it| sum.checked_add(it));
    work.bytes = bytes.filter(|_| !walk.has_unknown_traffic);
    work.is_contraction = *kind == Kind::Contraction;
    work.is_layout_change = kinds().all(|it| it <= Kind::Move) && !walk.read.is_empty();
    Some(work)
}

impl<'a> Walk<'a> {
    /// `None` if an operation that computes has sizes that are not known.
    fn visit(&mut self, op: &'a Op) -> Option<()> {
        let tensor = |name| self.values.tensor(name).cloned();
        let (source, result) = (op.operands().next().and_then(tensor), tensor(&op.result));
        let (inputs, outputs) = (self.values.list(op, "ins("), self.values.list(op, "outs("));
        match op.short_name() {
            "generic" => self.generic(op, &inputs, &outputs),
            "store" => {
                let stored = [source?];
                self.read(&stored[0], stored[0].count());
                let bytes = stored[0].count().and_then(|it| stored[0].bytes(it));
                let written = bytes.and_then(|it| it.checked_add(self.written));
                self.has_unknown_traffic |= written.is_none();
                self.written = written.unwrap_or(0);
                // The stored tensor may come from an unknown operation, so failing to describe it
                // is no error.
                self.note(Kind::Store, Some(0), None, &stored, &stored)
                    .or(Some(()))
            }
            "set_encoding" | "unset_encoding" | "pack" | "unpack" | "pad" => {
                let (source, result) = (source?, result?);
                // Padding is not read.
                self.read(
                    &source,
                    source.count().zip(result.count()).map(|(a, b)| a.min(b)),
                );
                self.note(Kind::Pack, Some(0), None, &[source], &[result])
            }
            "extract" => {
                self.read(&source?, Some(1));
                Some(())
            }
            "softmax" | "scan" | "sort" | "topk" | "fft" | "attention" | "arg_compare" => {
                inputs.iter().for_each(|it| self.read(it, it.count()));
                // These may work in place.
                if matches!(op.short_name(), "sort" | "fft") {
                    outputs.iter().for_each(|it| self.read(it, it.count()));
                }
                let count = outputs
                    .first()?
                    .count()
                    .filter(|_| op.name == "linalg.softmax");
                let flops = count.and_then(|it| it.checked_mul(SOFTMAX_FLOPS));
                self.note(Kind::Opaque, flops, None, &inputs, &outputs)
            }
            "gather" => {
                let ([table, indices], [output]) = (&inputs[..], &outputs[..]) else {
                    return None;
                };
                self.read(
                    table,
                    output.count().zip(table.count()).map(|(a, b)| a.min(b)),
                );
                self.read(indices, indices.count());
                self.note(Kind::Elementwise, Some(0), None, &inputs, &outputs)
            }
            "dim" => Some(()),
            _ if is_view(op) => Some(()),
            // An unknown operation may update only a few elements of a tensor that is then stored
            // whole, so its traffic cannot be told.
            _ if !outputs.is_empty() => {
                self.has_unknown_traffic = true;
                self.note(Kind::Opaque, None, None, &inputs, &outputs)
            }
            _ if !op.body.is_empty() || op.operands().any(|it| tensor(it).is_some()) => None,
            _ => Some(()),
        }
    }

    fn generic(&mut self, op: &'a Op, inputs: &[Tensor<'a>], outputs: &[Tensor<'a>]) -> Option<()> {
        let operands = || inputs.iter().chain(outputs);
        let shapes = Vec::from_iter(operands().map(|it| &it.shape[..]));
        let loops = Loops::new(op, &shapes, outputs.len())?;
        let used = HashSet::<&str>::from_iter(op.descendants().flat_map(Op::operands));
        // A pool's window is an input that only gives the loops their ranges.
        let mut sources = Vec::new();
        for (position, (operand, argument)) in operands().zip(&op.arguments).enumerate() {
            if used.contains(&**argument) {
                self.read(operand, loops.reach(position));
                sources.extend(inputs.get(position).cloned());
            }
        }
        for inner in op.descendants().filter(|it| it.name == "tensor.extract") {
            let table = self.values.tensor(inner.operands().next()?)?.clone();
            let reach = loops.points_of(inner).zip(table.count());
            self.read(&table, reach.map(|(points, all)| points.min(all)));
            sources.push(table);
        }

        let products = multiply_adds(op);
        let (flops, element) = match products[..] {
            [] => loops.arithmetic().unzip(),
            [first, ..] => {
                let factors = loops
                    .ranges
                    .iter()
                    .copied()
                    .chain([2, products.len() as u64]);
                (product(factors), Some(factors_element(op, first)))
            }
        };
        let kind = match op.body.len() {
            _ if !products.is_empty() => Kind::Contraction,
            _ if op.text.contains("\"reduction\"") => Kind::Reduction,
            1 if sources.iter().all(|it| it.shape.is_empty()) => Kind::Fill,
            1 => Kind::Move,
            _ => Kind::Elementwise,
        };
        self.note(kind, flops, Some(loops.ranges), &sources, outputs)?;
        if let Some(((_, work), element)) = self.operations.last_mut().zip(element.flatten()) {
            work.element = element.into();
        }
        Some(())
    }

    fn read(&mut self, tensor: &Tensor<'a>, count: Option<u64>) {
        if let Some(memory) = tensor.memory {
            let bytes = count.and_then(|it| tensor.bytes(it));
            self.has_unknown_traffic |= bytes.is_none();
            let most = self.read.entry(memory).or_default();
            *most = bytes.unwrap_or(0).max(*most);
        }
    }

    /// Without `ranges`, the loops are those over the first output.
    fn note(
        &mut self,
        kind: Kind,
        flops: Option<u64>,
        ranges: Option<Vec<u64>>,
        inputs: &[Tensor<'_>],
        outputs: &[Tensor<'_>],
    ) -> Option<()> {
        let operands = |all: &[Tensor<'_>]| Option::from_iter(all.iter().map(Tensor::operand));
        let first = outputs.first()?.operand()?;
        let work = Work {
            flops,
            element: first.element,
            loop_ranges: ranges.unwrap_or(first.shape),
            inputs: operands(inputs)?,
            outputs: operands(outputs)?,
            ..Work::default()
        };
        self.operations.push((kind, work));
        Some(())
    }
}
