//! Follows each stored element back through a function's operations, which gives its nest.

use super::nest::{Buffer, Linear, Nest, Node, NodeId, Reduction};
use super::parse::{Array, Function, Operation, assignment, numbers, substitute, values};
use super::{Refusal, pattern, unexpected, unsupported};
use std::collections::HashMap;

pub(super) fn nest(function: &Function) -> Result<Nest, Refusal> {
    let mut inliner = Inliner {
        function,
        nest: Nest::default(),
        known: HashMap::new(),
    };
    let shape = |name| function.arrays.get(name).map(|array| &array.1);
    let first = function.stores.first().and_then(|(_, view)| shape(view));
    let first = first.ok_or_else(|| unexpected("a function that stores nothing"))?;
    let mut parallel = Vec::new();
    let indices: Vec<_> = first
        .iter()
        .map(|&range| inliner.nest.counter(range, &mut parallel))
        .collect();
    inliner.nest.parallel = parallel;
    for (stored, view) in &function.stores {
        let Some((Array::View(buffer, at), shape, _)) = function.arrays.get(view) else {
            return Err(unexpected("a store to no buffer"));
        };
        let indices = reordered(&indices, first, shape)
            .ok_or_else(|| unsupported("results of different sizes"))?;
        let value = inliner.element(stored, &indices)?;
        inliner
            .nest
            .stores
            .push((buffer.clone(), place(at, &indices)?, value));
    }
    let mut nest = inliner.nest;
    // Tiles overlap at the edges, so an element may be stored twice.
    for (index, (written, ..)) in nest.stores.iter().enumerate() {
        let place = |buffer: &Buffer| function.places.get(&buffer.name);
        let is_written = |other: &Buffer| place(other) == place(written);
        let mut nodes = nest.nodes.iter();
        if nodes.any(|(node, _)| matches!(node, Node::Load(read, _) if is_written(read)))
            || nest.stores[..index].iter().any(|it| is_written(&it.0))
        {
            return Err(unsupported("a buffer that is updated in place"));
        }
    }
    nest.join_loops();
    nest.narrow_sum();
    Ok(nest)
}

/// The indices of an array of the shape `from`, in an order that suits the shape `to`.
fn reordered(indices: &[Linear], from: &[usize], to: &[usize]) -> Option<Vec<Linear>> {
    let mut left: Vec<_> = from
        .iter()
        .zip(indices)
        .filter(|(size, _)| **size > 1)
        .collect();
    let take = |size: &usize| match size {
        1 => Some(Linear::default()),
        _ => Some(
            left.remove(left.iter().position(|axis| axis.0 == size)?)
                .1
                .clone(),
        ),
    };
    to.iter()
        .map(take)
        .collect::<Option<_>>()
        .filter(|_| left.is_empty())
}

fn place(at: &Linear, indices: &[Linear]) -> Result<Linear, Refusal> {
    substitute(at, indices).ok_or_else(|| unexpected("an index of no loop"))
}

struct Inliner<'a> {
    function: &'a Function,
    nest: Nest,
    known: HashMap<(String, Vec<Linear>), NodeId>,
}

impl Inliner<'_> {
    fn element(&mut self, name: &str, indices: &[Linear]) -> Result<NodeId, Refusal> {
        let key = (name.to_owned(), indices.to_vec());
        if let Some(&node) = self.known.get(&key) {
            return Ok(node);
        }
        let (array, _, element) = self
            .function
            .arrays
            .get(name)
            .ok_or_else(|| unexpected(name))?;
        let node = match array {
            Array::View(buffer, at) => self
                .nest
                .node(Node::Load(buffer.clone(), place(at, indices)?), element),
            Array::Filled(scalar) => self.scalar(scalar)?,
            Array::Moved(..) => return Err(unsupported("a reshape before its end")),
            &Array::Result(operation, index) => {
                self.result(&self.function.operations[operation], index, indices)?
            }
            Array::Empty => return Err(unsupported("a tensor without values")),
        };
        if self.nest.element(node) != element {
            return Err(unsupported("a fill that converts its value"));
        }
        self.known.insert(key, node);
        Ok(node)
    }

    fn mapped(
        &mut self,
        name: &str,
        map: &[Linear],
        counters: &[Linear],
    ) -> Result<NodeId, Refusal> {
        let indices: Result<Vec<_>, _> = map.iter().map(|index| place(index, counters)).collect();
        self.element(name, &indices?)
    }

    fn scalar(&mut self, name: &str) -> Result<NodeId, Refusal> {
        let statement = self
            .function
            .scalars
            .get(name)
            .ok_or_else(|| unexpected(name))?;
        match values(statement)[..] {
            [tensor] if statement.starts_with("tensor.extract") => self.element(tensor, &[]),
            _ if statement.starts_with("tensor.extract") => Err(unsupported("tensor.extract")),
            _ => Ok(self
                .nest
                .node(Node::Scalar(name.to_owned()), result_type(statement))),
        }
    }

    /// One element of an operation's result. Loops that the result does not name are reduced.
    fn result(
        &mut self,
        operation: &Operation,
        index: usize,
        indices: &[Linear],
    ) -> Result<NodeId, Refusal> {
        let (output, map) = &operation.operands[operation.inputs + index];
        let plain = |index: &Linear| match Vec::from_iter(&index.strides)[..] {
            [(&axis, 1)] if index.constant == 0 => Some(axis),
            _ => None,
        };
        let axes: Option<Vec<_>> = map.iter().map(plain).collect();
        let axes = axes.filter(|axes| (1..axes.len()).all(|at| !axes[..at].contains(&axes[at])));
        let axes = axes.ok_or_else(|| unsupported("a scattered result"))?;
        let all = operation.operands.iter().flat_map(|(_, map)| map);
        let count = all
            .flat_map(|index| index.strides.keys())
            .max()
            .map_or(0, |last| last + 1);
        let (mut counters, mut loops) = (Vec::new(), Vec::new());
        for axis in 0..count {
            let range = operation.operands.iter().find_map(|(name, map)| {
                let position = map.iter().position(|index| plain(index) == Some(axis))?;
                self.function.arrays.get(name)?.1.get(position)
            });
            let given = axes.iter().zip(indices).find(|(named, _)| **named == axis);
            counters.push(match (given, range) {
                (Some((_, index)), _) => index.clone(),
                (None, Some(&range)) => self.nest.counter(range, &mut loops),
                (None, None) => return Err(unexpected("a loop without a range")),
            });
        }
        if loops.is_empty() {
            return self.body(operation, index, &counters, None);
        }
        if operation.operands.len() > operation.inputs + 1 {
            return Err(unsupported("a reduction with several results"));
        }
        let initial = self.element(output, indices)?;
        let element = self.nest.element(initial).to_owned();
        let partial = self.nest.node(Node::Partial(loops[0]), &element);
        let next = self.body(operation, index, &counters, Some(partial))?;
        let result = self.nest.node(Node::Reduced(loops[0]), &element);
        self.nest.reductions.push(Reduction {
            loops,
            initial,
            partial,
            next,
            result,
        });
        Ok(result)
    }

    fn body(
        &mut self,
        operation: &Operation,
        index: usize,
        counters: &[Linear],
        partial: Option<NodeId>,
    ) -> Result<NodeId, Refusal> {
        let mut named = HashMap::new();
        named.extend(operation.arguments.last().map(String::as_str).zip(partial));
        for line in &operation.body {
            let (result, statement) = assignment(line);
            let mut operands = Vec::new();
            let name = statement.split([' ', '%']).next().unwrap_or_default();
            for value in values(statement) {
                let argument = operation.arguments.iter().position(|name| name == value);
                operands.push(
                    match (named.get(value), argument.map(|at| &operation.operands[at])) {
                        (Some(&node), _) => node,
                        (None, Some((array, map))) => self.mapped(array, map, counters)?,
                        _ if name == "tensor.extract" => return Err(unsupported(name)),
                        _ => self.scalar(value)?,
                    },
                );
            }
            let simple = pattern!(
                r"^((?:arith|math)\.\w+(?: \w+,)?) %[^ ]+(?: %[^ ]+)*(?: (?:overflow|fastmath)<[^>]*>| exact| nneg)* : \w+(?:(?:,| to) \w+)?$"
            );
            let node = match (name, simple.captures(statement)) {
                ("linalg.yield", _) if index < operands.len() => return Ok(operands[index]),
                ("linalg.index", _) => {
                    let counter = numbers(statement)
                        .first()
                        .and_then(|&axis| counters.get(axis));
                    Node::Position(counter.ok_or_else(|| unexpected(name))?.clone())
                }
                (_, Some(parts)) if !result.contains([',', ':']) => {
                    Node::Apply(parts[1].to_owned(), operands)
                }
                _ => return Err(unsupported(name)),
            };
            named.insert(result, self.nest.node(node, result_type(statement)));
        }
        Err(unexpected("a body that yields nothing"))
    }
}

fn result_type(statement: &str) -> &str {
    match statement.rsplit_once(" : ") {
        Some((_, types)) if !statement.starts_with("arith.cmp") => types
            .rsplit(" to ")
            .next()
            .and_then(|last| last.split(',').next())
            .unwrap_or(types),
        // Comparisons and the constants `true` and `false` do not spell out their type.
        _ => "i1",
    }
}
