//! What a kernel computes, free of layouts and of the compiler's operations: loops, and one
//! expression for each element that it stores.

use std::collections::{BTreeMap, BTreeSet};

/// A position in [`Nest::ranges`].
pub(super) type Loop = usize;
/// A position in [`Nest::nodes`].
pub(super) type NodeId = usize;

const TRUNCATE: &str = "arith.trunci";

/// A constant plus a multiple of some loops' counters.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Linear {
    pub constant: usize,
    pub strides: BTreeMap<Loop, usize>,
}

impl Linear {
    pub(super) fn constant(constant: usize) -> Self {
        Self {
            constant,
            ..Self::default()
        }
    }

    pub(super) fn variable(of: Loop) -> Self {
        Self {
            constant: 0,
            strides: [(of, 1)].into(),
        }
    }

    pub(super) fn stride(&self, of: Loop) -> usize {
        self.strides.get(&of).copied().unwrap_or(0)
    }

    pub(super) fn add(&mut self, other: &Linear, times: usize) {
        self.constant += other.constant * times;
        for (&of, stride) in other.strides.iter().filter(|_| times > 0) {
            *self.strides.entry(of).or_default() += stride * times;
        }
    }
}

/// Memory as one row of elements.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Buffer {
    pub name: String,
    /// Its MLIR type.
    pub memref: String,
    pub element: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Load(Buffer, Linear),
    /// A position in the loops, as a number.
    Position(Linear),
    /// A value that is known before the loops, by its MLIR name.
    Scalar(String),
    /// An `arith` or `math` operation. Its name ends with the predicate of a comparison.
    Apply(String, Vec<NodeId>),
    /// What the reduction that was made with this loop has gathered so far.
    Partial(Loop),
    /// That reduction's result.
    Reduced(Loop),
}

#[derive(Clone, Debug)]
pub(super) struct Reduction {
    /// The outermost is first.
    pub loops: Vec<Loop>,
    pub initial: NodeId,
    pub partial: NodeId,
    pub next: NodeId,
    pub result: NodeId,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Nest {
    pub ranges: Vec<usize>,
    /// The loops over the stored elements, with the outermost first.
    pub parallel: Vec<Loop>,
    /// Each with its element type, and after those that it uses.
    pub nodes: Vec<(Node, String)>,
    /// Each after those that it uses.
    pub reductions: Vec<Reduction>,
    pub stores: Vec<(Buffer, Linear, NodeId)>,
}

impl Nest {
    pub(super) fn node(&mut self, node: Node, element: &str) -> NodeId {
        let node = (node, element.to_owned());
        self.nodes
            .iter()
            .position(|known| *known == node)
            .unwrap_or_else(|| {
                self.nodes.push(node);
                self.nodes.len() - 1
            })
    }

    pub(super) fn element(&self, node: NodeId) -> &str {
        &self.nodes[node].1
    }

    /// Adds a loop to `group` and gives its counter, which is zero if it would run once.
    pub(super) fn counter(&mut self, range: usize, group: &mut Vec<Loop>) -> Linear {
        if range == 1 {
            return Linear::default();
        }
        group.push(self.ranges.len());
        self.ranges.push(range);
        Linear::variable(self.ranges.len() - 1)
    }

    pub(super) fn size(&self, group: &[Loop]) -> usize {
        group.iter().map(|&of| self.ranges[of]).product()
    }

    /// The loads and positions that `node` is made of, without those inside reductions.
    pub(super) fn leaves(&self, node: NodeId) -> Vec<(NodeId, &Linear)> {
        let linear = |id: NodeId| match &self.nodes[id].0 {
            Node::Load(_, at) | Node::Position(at) => Some((id, at)),
            _ => None,
        };
        self.parts(node).into_iter().filter_map(linear).collect()
    }

    /// `node` and all that it is made of, without what is inside reductions.
    pub(super) fn parts(&self, node: NodeId) -> BTreeSet<NodeId> {
        let mut parts = BTreeSet::from([node]);
        for id in (0..=node).rev() {
            if let (true, Node::Apply(_, operands)) = (parts.contains(&id), &self.nodes[id].0) {
                parts.extend(operands);
            }
        }
        parts
    }

    fn linears(&mut self) -> impl Iterator<Item = &mut Linear> {
        let read = self.nodes.iter_mut().filter_map(|(node, _)| match node {
            Node::Load(_, at) | Node::Position(at) => Some(at),
            _ => None,
        });
        read.chain(self.stores.iter_mut().map(|(_, at, _)| at))
    }

    /// Makes one loop of any two that step through all memory as one would.
    pub(super) fn join_loops(&mut self) {
        self.parallel = self.joined(self.parallel.clone());
        for index in 0..self.reductions.len() {
            self.reductions[index].loops = self.joined(self.reductions[index].loops.clone());
        }
    }

    fn joined(&mut self, group: Vec<Loop>) -> Vec<Loop> {
        let mut kept: Vec<Loop> = Vec::new();
        for inner in group {
            let range = self.ranges[inner];
            if let Some(outer) = kept.pop_if(|&mut outer| {
                self.linears()
                    .all(|at| at.stride(outer) == at.stride(inner) * range)
            }) {
                self.ranges[inner] *= self.ranges[outer];
                self.linears().for_each(|at| _ = at.strides.remove(&outer));
            }
            kept.push(inner);
        }
        kept
    }

    /// Takes an integer sum in the narrower type that it is cut to afterwards, which has more lanes.
    /// The low bits of sums and products depend only on their operands' low bits.
    pub(super) fn narrow_sum(&mut self) {
        let [sum] = &self.reductions.clone()[..] else {
            return;
        };
        let uses = |id: &NodeId| matches!(&self.nodes[*id].0, Node::Apply(_, operands) if operands.contains(&sum.result));
        let [user] = (0..self.nodes.len()).filter(uses).collect::<Vec<_>>()[..] else {
            return;
        };
        let (node, narrow) = self.nodes[user].clone();
        if node != Node::Apply(TRUNCATE.to_owned(), vec![sum.result])
            || self.stores.iter().any(|store| store.2 == sum.result)
        {
            return;
        }
        let [initial, partial, next] =
            [sum.initial, sum.partial, sum.next].map(|node| self.narrowed(node, &narrow));
        if !self.parts(next).contains(&sum.partial) {
            self.nodes[user].0 = self.nodes[sum.result].0.clone();
            self.reductions[0] = Reduction {
                loops: sum.loops.clone(),
                initial,
                partial,
                next,
                result: user,
            };
        }
    }

    fn narrowed(&mut self, id: NodeId, narrow: &str) -> NodeId {
        let node = match self.nodes[id].0.clone() {
            Node::Apply(name, operands)
                if ["arith.addi", "arith.subi", "arith.muli"].contains(&&*name) =>
            {
                Node::Apply(
                    name,
                    operands
                        .into_iter()
                        .map(|operand| self.narrowed(operand, narrow))
                        .collect(),
                )
            }
            Node::Apply(name, operands)
                if name.starts_with("arith.ext") && self.element(operands[0]) == narrow =>
            {
                return operands[0];
            }
            partial @ Node::Partial(_) => partial,
            _ => Node::Apply(TRUNCATE.to_owned(), vec![id]),
        };
        self.node(node, narrow)
    }

    /// Shortens a loop to `range`, which divides it, and gives a new loop over such pieces.
    pub(super) fn split(&mut self, inner: Loop, range: usize) -> Loop {
        let outer = self.ranges.len();
        self.ranges.push(self.ranges[inner] / range);
        self.ranges[inner] = range;
        self.linears()
            .for_each(|at| _ = at.strides.insert(outer, at.stride(inner) * range));
        outer
    }
}

/// The bytes of an element type.
pub(super) fn bytes(element: &str) -> usize {
    let bits = element.trim_start_matches(char::is_alphabetic).parse();
    bits.map_or(8, |bits: usize| bits.div_ceil(8))
}

/// The largest divisor of `number` that is at most `limit`.
pub(super) fn divisor(number: usize, limit: usize) -> usize {
    (2..=limit.min(number))
        .rev()
        .find(|&by| number.is_multiple_of(by))
        .unwrap_or(1)
}
