//! Reads the statements of a dispatch function. Whatever is not understood in full is refused.

use super::nest::{Buffer, Linear};
use super::{Refusal, pattern, unexpected, unsupported};
use std::collections::HashMap;

/// A tensor or a memref.
#[derive(Clone)]
pub(super) enum Array {
    /// Elements in memory, whose position is linear in their indices.
    View(Buffer, Linear),
    /// One scalar everywhere.
    Filled(String),
    /// The result with this number of the operation with this number.
    Result(usize, usize),
    /// Another array, each of whose elements moves to indices that are linear in its own.
    Moved(String, Vec<Linear>),
    Empty,
}

/// A structured operation, in the terms of `linalg.generic`.
pub(super) struct Operation {
    /// The inputs and then the outputs, each with its indices.
    pub operands: Vec<(String, Vec<Linear>)>,
    pub inputs: usize,
    /// The body's names for the operands' elements.
    pub arguments: Vec<String>,
    pub body: Vec<String>,
}

#[derive(Default)]
pub(super) struct Function {
    /// Statements that the new loops need before them.
    pub prelude: String,
    /// Constant tensors, as globals of the module.
    pub globals: String,
    /// Each with its shape and element type.
    pub arrays: HashMap<String, (Array, Vec<usize>, String)>,
    /// Where in the bindings each buffer starts. Buffers of different types can share a place.
    pub places: HashMap<String, String>,
    /// The statement that gives each scalar.
    pub scalars: HashMap<String, String>,
    pub operations: Vec<Operation>,
    /// Each stored array, and the view that it goes to.
    pub stores: Vec<(String, String)>,
}

impl Function {
    pub(super) fn parse(body: &str) -> Result<Self, Refusal> {
        let mut function = Self::default();
        let mut lines = body.lines().map(str::trim).filter(|line| !line.is_empty());
        while let Some(line) = lines.next() {
            let (result, statement) = assignment(line);
            let name = statement.split([' ', '(']).next().unwrap_or_default();
            if name == "util.assume.int" && !line.contains(" : ") {
                function.prelude += line;
                for line in lines.by_ref() {
                    function.prelude += &format!("{line}\n");
                    if line.starts_with(':') {
                        break;
                    }
                }
            } else if pattern!(r"(tensor|memref)<[\dx]*\?").is_match(line) {
                return Err(unsupported("sizes that are not fixed"));
            } else if line.ends_with('{') {
                let region: Vec<_> = lines
                    .by_ref()
                    .take_while(|line| !line.starts_with('}'))
                    .collect();
                let read = match name {
                    "linalg.generic" => function.generic(result, statement, &region),
                    "iree_linalg_ext.map_store" => function.moved(result, statement, &region),
                    _ => None,
                };
                read.ok_or_else(|| unsupported(name))?;
            } else if name == "tensor.extract"
                || !(line.contains("tensor<") || line.contains("memref<"))
            {
                if !pattern!(r"^(arith\.|util\.assume|hal\.interface\.constant|tensor\.extract)")
                    .is_match(name)
                {
                    return Err(unexpected(name));
                }
                let extracted = |value| {
                    function
                        .scalars
                        .get(value)
                        .is_some_and(|from| from.starts_with("tensor.extract"))
                };
                if values(statement).into_iter().any(extracted) {
                    return Err(unsupported("arithmetic on an element outside its loops"));
                } else if name != "tensor.extract" {
                    function.prelude += &format!("{line}\n");
                }
                function
                    .scalars
                    .insert(result.to_owned(), statement.to_owned());
            } else {
                function
                    .array(result, name, statement)
                    .ok_or_else(|| unsupported(name))?;
            }
        }
        Ok(function)
    }

    fn array(&mut self, result: &str, name: &str, statement: &str) -> Option<()> {
        let operands = values(statement);
        let last = pattern!(r"(?:tensor|memref)<((?:\d+x)*)(\w+)(.*?)>(?: |\)|$)")
            .captures_iter(statement)
            .last()?;
        let (shape, element) = (numbers(&last[1]), last[2].to_owned());
        if shape.contains(&0) || !pattern!(r"^(i8|b?f16|[if](16|32|64))$").is_match(&element) {
            return None;
        }
        let flat = |rest: &str| Buffer {
            name: format!("%flat{}", self.arrays.len()),
            memref: format!(
                "memref<{}x{element}{rest}>",
                shape.iter().product::<usize>()
            ),
            element: element.clone(),
        };
        let array = match name {
            "hal.interface.binding.subspan" => {
                let strides = pattern!(r"strided<\[(.*?)\]").captures(&last[3]);
                if strides.is_some_and(|strides| numbers(&strides[1]) != dense(&shape))
                    || last[3].contains("affine")
                {
                    return None;
                }
                let buffer = flat(&pattern!(r"\[.*?\]").replace(&last[3], "[1]"));
                let (binding, _) = statement.rsplit_once(" : ")?;
                self.prelude += &format!("{} = {binding} : {}\n", buffer.name, buffer.memref);
                let place = pattern!(r" (?:alignment|flags)\(.*?\)").replace_all(binding, "");
                self.places.insert(buffer.name.clone(), place.into());
                Array::View(buffer, row_major(&shape))
            }
            "arith.constant" => {
                let (Buffer { name, memref, .. }, symbol) = (flat(""), self.arrays.len());
                let data = statement
                    .strip_prefix("arith.constant ")?
                    .rsplit_once(" : ")?
                    .0;
                let list = pattern!(r"\[+").replace_all(data, "[");
                let list = pattern!(r"\]+")
                    .replace_all(&list, "]")
                    .replace("], [", ", ");
                let buffer = flat("");
                self.globals += &format!(
                    "memref.global \"private\" constant @data{symbol} : {memref} = {list}\n"
                );
                self.prelude += &format!("{name} = memref.get_global @data{symbol} : {memref}\n");
                Array::View(buffer, row_major(&shape))
            }
            "iree_codegen.load_from_buffer" | "memref.assume_alignment" => {
                self.arrays.get(*operands.first()?)?.0.clone()
            }
            "iree_codegen.store_to_buffer" => {
                let [stored, view] = operands[..] else {
                    return None;
                };
                return self.store(stored, view);
            }
            "memref.subview" | "tensor.extract_slice" => {
                let [source] = operands[..] else { return None };
                let lists = pattern!(r"\[(.*?)\] \[(.*?)\] \[(.*?)\]").captures(statement)?;
                let mut kept = shape.iter().enumerate().peekable();
                let mut indices = Vec::new();
                for ((offset, size), step) in numbers(&lists[1])
                    .into_iter()
                    .zip(numbers(&lists[2]))
                    .zip(numbers(&lists[3]))
                {
                    // A slice may drop axes of size one.
                    let axis = kept.next_if(|&(_, &kept)| kept == size);
                    indices.push(Linear {
                        constant: offset,
                        strides: axis.map(|(axis, _)| (axis, step)).into_iter().collect(),
                    });
                }
                self.view(source, &indices)?
            }
            "tensor.empty" => Array::Empty,
            "linalg.fill" if !result.is_empty() => Array::Filled((*operands.first()?).to_owned()),
            _ => return self.contraction(result, name, statement, &element),
        };
        self.arrays
            .insert(result.to_owned(), (array, shape, element));
        Some(())
    }

    /// A view of a view, whose indices are linear in the new one's.
    fn view(&self, of: &str, indices: &[Linear]) -> Option<Array> {
        let (Array::View(buffer, at), ..) = self.arrays.get(of)? else {
            return None;
        };
        Some(Array::View(buffer.clone(), substitute(at, indices)?))
    }

    fn store(&mut self, stored: &str, view: &str) -> Option<()> {
        let Array::Moved(source, indices) = self.arrays.get(stored)?.0.clone() else {
            self.stores.push((stored.to_owned(), view.to_owned()));
            return Some(());
        };
        let (_, shape, element) = self.arrays.get(&source)?.clone();
        let name = format!("{view} as {source}");
        self.arrays
            .insert(name.clone(), (self.view(view, &indices)?, shape, element));
        self.store(&source, &name)
    }

    /// A `map_store` that joins or reorders axes, and writes every element of an empty tensor.
    fn moved(&mut self, result: &str, statement: &str, region: &[&str]) -> Option<()> {
        let (&[source, target], [header, body @ .., last]) = (&values(statement)[..], region)
        else {
            return None;
        };
        let axes = values(header).into_iter().enumerate();
        let mut named: HashMap<_, _> = axes
            .map(|(axis, name)| (name, Linear::variable(axis)))
            .collect();
        for line in body {
            let (result, statement) = assignment(line);
            let sizes = pattern!(r"^affine\.linearize_index .*\] by \(([\d, ]+)\) : index$")
                .captures(statement)?;
            let (mut joined, sizes, parts) =
                (Linear::default(), numbers(&sizes[1]), values(statement));
            for (part, stride) in parts.iter().zip(dense(&sizes)) {
                joined.add(
                    named.get(part).filter(|_| parts.len() == sizes.len())?,
                    stride,
                );
            }
            named.insert(result, joined);
        }
        let mut yielded = values(last);
        let unmasked = self.scalars.get(yielded.pop()?)? == "arith.constant true";
        let indices = yielded
            .iter()
            .map(|name| named.get(name).cloned())
            .collect::<Option<_>>()?;
        let (Array::Empty, shape, element) = self.arrays.get(target)?.clone() else {
            return None;
        };
        let whole =
            self.arrays.get(source)?.1.iter().product::<usize>() == shape.iter().product::<usize>();
        self.arrays.insert(
            result.to_owned(),
            (Array::Moved(source.to_owned(), indices), shape, element),
        );
        (unmasked && whole).then_some(())
    }

    fn generic(&mut self, result: &str, statement: &str, region: &[&str]) -> Option<()> {
        let (header, body) = region.split_first()?;
        let body = body.iter().map(|&line| line.to_owned()).collect();
        self.operation(result, statement, &maps(statement), values(header), body)
    }

    /// A named operation that sums products.
    fn contraction(
        &mut self,
        result: &str,
        name: &str,
        statement: &str,
        element: &str,
    ) -> Option<()> {
        let usual = match name.strip_prefix("linalg.")? {
            "matmul" => ["d0, d2", "d2, d1", "d0, d1"],
            "batch_matmul" => ["d0, d1, d3", "d0, d3, d2", "d0, d1, d2"],
            "matvec" => ["d0, d1", "d1", "d0"],
            "vecmat" => ["d1", "d1, d0", "d0"],
            "batch_matvec" => ["d0, d1, d2", "d0, d2", "d0, d1"],
            "batch_vecmat" => ["d0, d2", "d0, d2, d1", "d0, d1"],
            "dot" => ["d0", "d0", ""],
            _ => return None,
        };
        let kind = if element.starts_with('i') { 'i' } else { 'f' };
        let mut body = Vec::new();
        let mut factors = Vec::new();
        for (operand, name) in values(statement).into_iter().zip(["%a", "%b"]) {
            let from = &self.arrays.get(operand)?.2;
            if from == element {
                factors.push(name.to_owned());
                continue;
            }
            let widens = super::nest::bytes(from) < super::nest::bytes(element);
            if !widens
                || from.starts_with('i') != (kind == 'i')
                || statement.contains("cast_unsigned")
            {
                return None;
            }
            let cast = if kind == 'i' { "extsi" } else { "extf" };
            body.push(format!(
                "{name}_wide = arith.{cast} {name} : {from} to {element}"
            ));
            factors.push(format!("{name}_wide"));
        }
        body.push(format!(
            "%product = arith.mul{kind} {} : {element}",
            factors.join(", ")
        ));
        body.push(format!("%sum = arith.add{kind} %out, %product : {element}"));
        body.push("linalg.yield %sum".to_owned());
        let maps = if statement.contains("indexing_maps") {
            maps(statement)
        } else {
            usual.to_vec()
        };
        self.operation(result, statement, &maps, vec!["%a", "%b", "%out"], body)
    }

    fn operation(
        &mut self,
        result: &str,
        statement: &str,
        maps: &[&str],
        arguments: Vec<&str>,
        body: Vec<String>,
    ) -> Option<()> {
        let (inputs, outputs) = statement.split_once("outs(")?;
        let (names, inputs) = (values(statement), values(inputs).len());
        if names.len() != maps.len() || names.len() != arguments.len() {
            return None;
        }
        let operand = |(name, map): (&&str, &&str)| {
            let indices = map
                .split(", ")
                .filter(|index| !index.is_empty())
                .map(affine);
            Some(((*name).to_owned(), indices.collect::<Option<_>>()?))
        };
        let operands = names.iter().zip(maps).map(operand).collect::<Option<_>>()?;
        let number = self.operations.len();
        for (index, output) in values(outputs).into_iter().enumerate() {
            let (_, shape, element) = self.arrays.get(output)?.clone();
            let name = match result.split_once(':') {
                Some((name, _)) => format!("{name}#{index}"),
                None if result.is_empty() => {
                    // An operation on memory stores its results itself.
                    let name = format!("{number}#{index}");
                    self.stores.push((name.clone(), output.to_owned()));
                    name
                }
                None => result.to_owned(),
            };
            self.arrays
                .insert(name, (Array::Result(number, index), shape, element));
        }
        let arguments = arguments.into_iter().map(str::to_owned).collect();
        self.operations.push(Operation {
            operands,
            inputs,
            arguments,
            body,
        });
        Some(())
    }
}

/// A line's result, which may be empty, and the rest.
pub(super) fn assignment(line: &str) -> (&str, &str) {
    line.split_once(" = ")
        .filter(|_| line.starts_with('%'))
        .unwrap_or(("", line))
}

/// The names of the values in `text`.
pub(super) fn values(text: &str) -> Vec<&str> {
    pattern!(r"%[\w$.#-]+")
        .find_iter(text)
        .map(|found| found.as_str())
        .collect()
}

pub(super) fn numbers(text: &str) -> Vec<usize> {
    text.split(|c: char| !c.is_ascii_digit())
        .filter_map(|number| number.parse().ok())
        .collect()
}

fn maps(statement: &str) -> Vec<&str> {
    let (statement, _attributes) = statement.split_once("outs(").unwrap_or_default();
    let maps = pattern!(r"affine_map<\([^)]*\) -> \((.*?)\)>").captures_iter(statement);
    maps.map(|map| map.extract::<1>().1[0]).collect()
}

/// An index such as `d1 * 2 + d4`.
fn affine(index: &str) -> Option<Linear> {
    let mut sum = Linear::default();
    for term in index.split(" + ") {
        let (factor, times) = term.split_once(" * ").unwrap_or((term, "1"));
        let factor = match factor.strip_prefix('d') {
            Some(axis) => Linear::variable(axis.parse().ok()?),
            None => Linear::constant(factor.parse().ok()?),
        };
        sum.add(&factor, times.parse().ok()?);
    }
    Some(sum)
}

/// `linear` with each of its variables replaced by the value at that position.
pub(super) fn substitute(linear: &Linear, values: &[Linear]) -> Option<Linear> {
    let mut sum = Linear::constant(linear.constant);
    for (&variable, &stride) in &linear.strides {
        sum.add(values.get(variable)?, stride);
    }
    Some(sum)
}

/// The strides of an array without gaps.
pub(super) fn dense(shape: &[usize]) -> Vec<usize> {
    (1..=shape.len())
        .map(|axis| shape[axis..].iter().product())
        .collect()
}

fn row_major(shape: &[usize]) -> Linear {
    Linear {
        constant: 0,
        strides: dense(shape).into_iter().enumerate().collect(),
    }
}
