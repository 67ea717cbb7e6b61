//! The integers and the tensors' shapes within a kernel, at one launch's constants.

use super::Operand;
use super::loops::product;
use super::mlir::{Op, shaped, values};
use std::collections::HashMap;

/// No real tensor has more dimensions, and the limit keeps every operation cheap.
const MAX_RANK: usize = 64;

/// What is known of a tensor, or of a scalar that stands for one.
#[derive(Clone, Debug, Default)]
pub(super) struct Tensor<'a> {
    pub(super) shape: Vec<Option<u64>>,
    pub(super) element: &'a str,
    /// The memory that it is a view of.
    pub(super) memory: Option<&'a str>,
}

impl Tensor<'_> {
    pub(super) fn count(&self) -> Option<u64> {
        product(self.operand()?.shape)
    }

    pub(super) fn operand(&self) -> Option<Operand> {
        Some(Operand {
            shape: self.shape.iter().copied().collect::<Option<_>>()?,
            element: self.element.into(),
        })
    }

    /// The size of `count` elements in memory, where a Boolean takes a byte.
    pub(super) fn bytes(&self, count: u64) -> Option<u64> {
        let width = self.element.trim_start_matches(['b', 'f', 'i', 's', 'u']);
        let bits: u64 = width.split('E').next()?.parse().ok()?;
        Some(count.checked_mul(if bits == 1 { 8 } else { bits })? / 8)
    }
}

#[derive(Default)]
pub(super) struct Values<'a> {
    integers: HashMap<String, u64>,
    tensors: HashMap<String, Tensor<'a>>,
}

impl<'a> Values<'a> {
    pub(super) fn tensor(&self, name: &str) -> Option<&Tensor<'a>> {
        self.tensors.get(name)
    }

    /// The operands in a list such as `ins(`.
    pub(super) fn list(&self, op: &'a Op, marker: &str) -> Vec<Tensor<'a>> {
        let (names, types) =
            (op.inside(marker).and_then(|it| it.split_once(" : "))).unwrap_or_default();
        let tensor = |(name, text)| self.tensor(name).cloned().unwrap_or_else(|| of_type(text));
        values(names).zip(types.split(", ")).map(tensor).collect()
    }

    /// Notes the results of `op`, as far as they can be known.
    pub(super) fn define(&mut self, op: &'a Op, constants: &[u32]) {
        let names = |count| {
            (0..count).map(move |index| match count {
                1 => op.result.clone(),
                _ => format!("{}#{index}", op.result),
            })
        };
        if op.name == "util.assume.int" {
            for (name, operand) in names(op.operands().count()).zip(op.operands()) {
                (self.integers).extend(self.integers.get(operand).map(|&it| (name, it)));
            }
        } else if let Some(integer) = self.integer(op, constants) {
            self.integers.insert(op.result.clone(), integer);
        } else if op.text.contains("outs(") {
            let outputs = self.list(op, "outs(");
            for (name, output) in names(outputs.len()).zip(outputs) {
                self.tensors.insert(
                    name,
                    Tensor {
                        memory: None,
                        ..output
                    },
                );
            }
        } else if let Some(tensor) = self.result(op) {
            self.tensors.insert(op.result.clone(), tensor);
        }
    }

    fn integer(&self, op: &Op, constants: &[u32]) -> Option<u64> {
        let operand = |index| self.integers.get(op.operands().nth(index)?).copied();
        let binary = |apply: fn(u64, u64) -> Option<u64>| apply(operand(0)?, operand(1)?);
        match op.short_name() {
            "constant" => op.text.split_whitespace().next()?.parse().ok(),
            "load" if op.name == "hal.interface.constant.load" => {
                let ordinal: usize = op.inside("ordinal(")?.parse().ok()?;
                constants.get(ordinal).map(|&it| it.into())
            }
            "extui" | "index_castui" | "ordinal" => operand(0),
            // These differ from their unsigned forms only where the sign bit may be set.
            "extsi" | "index_cast" => operand(0).filter(|it| it >> 31 == 0),
            "divsi" => binary(|a, b| a.checked_div(b).filter(|_| (a | b) >> 31 == 0)),
            "divui" => binary(u64::checked_div),
            "addi" => binary(u64::checked_add),
            "subi" => binary(u64::checked_sub),
            "muli" => binary(u64::checked_mul),
            "ori" => binary(|a, b| Some(a | b)),
            "shli" => binary(|a, b| a.checked_shl(b.try_into().ok()?)),
            "dim" => *self
                .tensor(op.operands().next()?)?
                .shape
                .get(operand(1)? as usize)?,
            _ => None,
        }
    }

    fn result(&self, op: &'a Op) -> Option<Tensor<'a>> {
        let mut result = of_type(&op.text[op.text.rfind("tensor<")?..]);
        let source = op.operands().next().and_then(|it| self.tensor(it));
        let integers = |list: Option<&str>| {
            Vec::from_iter(
                values(list.unwrap_or_default()).map(|it| self.integers.get(it).copied()),
            )
        };
        let open_sizes = |shape: &[Option<u64>]| {
            let pairs = result.shape.iter().zip(shape);
            Vec::from_iter(
                pairs
                    .filter(|(own, _)| own.is_none())
                    .map(|(_, &size)| size),
            )
        };
        let sizes = match op.short_name() {
            "subspan" => {
                // Equal text means equal memory, whatever type it is given.
                let memory = op.text.split(" : ").next();
                return Some(Tensor { memory, ..result });
            }
            "load" => integers(op.inside("sizes = [")),
            "empty" => integers(op.inside("(")),
            "expand_shape" => integers(op.inside("output_shape [")),
            "extract_slice" => integers(op.inside("] [")),
            "set_encoding" | "unset_encoding" | "cast" => open_sizes(&source?.shape),
            "pack" | "unpack" => open_sizes(&self.tensor(op.operands().last()?)?.shape),
            "collapse_shape" => {
                let mut sizes = source?.shape.iter().copied();
                let merged = op.inside("[")?.split("], [").map(|group| {
                    let sizes = Vec::from_iter(sizes.by_ref().take(group.split(',').count()));
                    product(sizes.into_iter().collect::<Option<Vec<_>>>()?)
                });
                open_sizes(&Vec::from_iter(merged))
            }
            _ => Vec::new(),
        };
        let open = result.shape.iter_mut().filter(|it| it.is_none());
        open.zip(sizes).for_each(|(open, size)| *open = size);
        result.memory = source.filter(|_| is_view(op)).and_then(|it| it.memory);
        Some(result)
    }
}

/// Whether `op` only says how to look at its operand, and leaves the reading to its users.
pub(super) fn is_view(op: &Op) -> bool {
    const VIEWS: [&str; 5] = [
        "load",
        "expand_shape",
        "collapse_shape",
        "extract_slice",
        "cast",
    ];
    VIEWS.contains(&op.short_name())
}

fn of_type(text: &str) -> Tensor<'_> {
    let (shape, element) = shaped(text);
    let shape = if shape.len() > MAX_RANK {
        vec![None]
    } else {
        shape
    };
    Tensor {
        shape,
        element,
        memory: None,
    }
}
