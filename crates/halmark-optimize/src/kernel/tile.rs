//! Computes, loads and stores a few rows of a few vectors, in whatever layout memory has them.

use super::code::{Code, Value, vector};
use super::nest::{Buffer, Linear, Loop, Nest, Node, NodeId};
use std::collections::HashMap;

/// A value plus a constant. Keeping them apart shows which addresses are neighbours.
pub(super) type Index = (Value, usize);

/// A place in the loops: for each of some groups of loops, a count of steps through the group.
#[derive(Clone, Default)]
pub(super) struct Point(Vec<(Vec<Loop>, Index)>);

impl Point {
    pub(super) fn and(&self, group: &[Loop], steps: &str, more: usize) -> Self {
        let mut point = self.clone();
        point.0.push((group.to_vec(), (steps.to_owned(), more)));
        point
    }

    pub(super) fn address(&self, code: &mut Code, nest: &Nest, at: &Linear) -> Index {
        let (mut sum, mut constant) = (code.number(0), at.constant);
        for (group, (steps, more)) in &self.0 {
            // Loops that this access steps through evenly need no division.
            let mut runs: Vec<(usize, usize)> = Vec::new();
            for &of in group.iter().rev() {
                match runs.last_mut() {
                    Some((range, stride)) if at.stride(of) == *range * *stride => {
                        *range *= nest.ranges[of]
                    }
                    _ => runs.push((nest.ranges[of], at.stride(of))),
                }
            }
            let mut rest = match runs[..] {
                [(_, stride)] => {
                    constant += more * stride;
                    steps.clone()
                }
                _ => code.with("addi", steps, *more),
            };
            for (index, &(range, stride)) in runs.iter().enumerate() {
                let mut counter = rest.clone();
                if index + 1 < runs.len() {
                    counter = code.with("remui", &rest, range);
                    rest = code.with("divui", &rest, range);
                }
                if stride > 0 {
                    let term = code.with("muli", &counter, stride);
                    sum = code.pair("addi", &sum, &term);
                }
            }
        }
        (sum, constant)
    }
}

/// Its vectors are numbered row by row.
#[derive(Clone)]
pub(super) struct Tile<'a> {
    pub nest: &'a Nest,
    /// Where each row starts.
    pub rows: Vec<Point>,
    /// The loop that the lanes of a vector step through.
    pub along: Loop,
    /// Where each vector starts in its row.
    pub offsets: Vec<usize>,
    pub lanes: usize,
}

/// Four rows are transposed at once, since processors shuffle fastest within four lanes.
const QUAD: usize = 4;

impl Tile<'_> {
    pub(super) fn len(&self) -> usize {
        self.rows.len() * self.offsets.len()
    }

    /// This tile, some steps further through a group of loops.
    pub(super) fn and(&self, group: &[Loop], steps: &str, more: usize) -> Self {
        let rows = self
            .rows
            .iter()
            .map(|row| row.and(group, steps, more))
            .collect();
        Self {
            rows,
            ..self.clone()
        }
    }

    /// One vector of `node`. `known` has the vectors of the reductions that it uses.
    pub(super) fn compute(
        &self,
        code: &mut Code,
        node: NodeId,
        index: usize,
        known: &[(NodeId, Value)],
    ) -> Value {
        let mut values: HashMap<_, _> = known.iter().cloned().collect();
        let typed = |node| vector(self.lanes, self.nest.element(node));
        for part in self.nest.parts(node) {
            let result = typed(part);
            let value = match &self.nest.nodes[part].0 {
                Node::Partial(_) | Node::Reduced(_) => continue,
                Node::Load(buffer, at) => self.load(code, buffer, at, index),
                Node::Scalar(name) => code.value(format!(
                    "vector.broadcast {name} : {} to {result}",
                    self.nest.element(part)
                )),
                Node::Position(at) => {
                    let (start, more) = self.address(code, at, index);
                    let steps: Vec<_> = (0..self.lanes)
                        .map(|lane| more + lane * at.stride(self.along))
                        .collect();
                    let steps = code.value(format!("arith.constant dense<{steps:?}> : {result}"));
                    let start = code.value(format!("vector.broadcast {start} : index to {result}"));
                    code.value(format!("arith.addi {start}, {steps} : {result}"))
                }
                Node::Apply(name, operands) => {
                    let first = typed(operands[0]);
                    let types = match name.as_str() {
                        "arith.select" | "math.fpowi" => format!("{first}, {}", typed(operands[1])),
                        _ if operands.len() == 1 && first != result => {
                            format!("{first} to {result}")
                        }
                        _ => first,
                    };
                    // Telling the two zeros apart would double what a pool's maximum costs on x86.
                    let is_step = self.nest.reductions.iter().any(|it| it.next == part);
                    let flags = match name.as_str() {
                        "arith.maximumf" | "arith.minimumf" if is_step => " fastmath<nsz>",
                        _ => "",
                    };
                    let operands: Vec<_> =
                        operands.iter().map(|operand| &*values[operand]).collect();
                    code.value(format!("{name} {}{flags} : {types}", operands.join(", ")))
                }
            };
            values.insert(part, value);
        }
        values[&node].clone()
    }

    fn address(&self, code: &mut Code, at: &Linear, index: usize) -> Index {
        let (row, offset) = (
            index / self.offsets.len(),
            self.offsets[index % self.offsets.len()],
        );
        let (start, more) = self.rows[row].address(code, self.nest, at);
        (start, more + offset * at.stride(self.along))
    }

    /// The four vectors around this one in its column, if memory has their lanes side by side.
    fn quad(&self, code: &mut Code, at: &Linear, index: usize) -> Option<[usize; QUAD]> {
        let width = self.offsets.len();
        let top = (index / width / QUAD * QUAD).min(self.rows.len().checked_sub(QUAD)?);
        let quad = std::array::from_fn(|row| (top + row) * width + index % width);
        let (start, more) = self.address(code, at, quad[0]);
        let beside =
            (1..QUAD).all(|row| self.address(code, at, quad[row]) == (start.clone(), more + row));
        (beside && self.lanes >= QUAD).then_some(quad)
    }

    pub(super) fn load(
        &self,
        code: &mut Code,
        buffer: &Buffer,
        at: &Linear,
        index: usize,
    ) -> Value {
        let (lanes, stride, element) = (self.lanes, at.stride(self.along), &buffer.element);
        let whole = vector(lanes, element);
        let (start, more) = self.address(code, at, index);
        let scalar = |code: &mut Code, lane: usize| {
            let place = code.with("addi", &start, more + lane * stride);
            code.value(format!(
                "memref.load {}[{place}] : {}",
                buffer.name, buffer.memref
            ))
        };
        if stride == 0 {
            let scalar = scalar(code, 0);
            code.value(format!("vector.broadcast {scalar} : {element} to {whole}"))
        } else if stride == 1 || lanes == 1 {
            load(code, buffer, (&start, more), lanes)
        } else if let Some(quad) = self.quad(code, at, index) {
            let (start, more) = self.address(code, at, quad[0]);
            let columns = std::array::from_fn(|column| {
                let lanes = (column..lanes).step_by(QUAD);
                let pieces = lanes
                    .map(|lane| load(code, buffer, (&start, more + lane * stride), QUAD))
                    .collect();
                join(code, pieces, QUAD, element)
            });
            transpose(code, &columns, lanes, element)[(index - quad[0]) / self.offsets.len()]
                .clone()
        } else if stride == 2 {
            // The halves overlap by one element, so that nothing past the last lane is read.
            let [low, high] =
                [0, lanes - 1].map(|half| load(code, buffer, (&start, more + half), lanes));
            code.shuffle(
                [&low, &high],
                &whole,
                (0..lanes).map(|lane| 2 * lane + 2 * lane / lanes),
            )
        } else {
            let scalars: Vec<_> = (0..lanes).map(|lane| scalar(code, lane)).collect();
            code.value(format!(
                "vector.from_elements {} : {whole}",
                scalars.join(", ")
            ))
        }
    }

    /// Stores all the kernel's results. `known` gives the reductions' values for a vector.
    pub(super) fn finish(&self, code: &mut Code, known: impl Fn(usize) -> Vec<(NodeId, Value)>) {
        for (buffer, at, node) in &self.nest.stores {
            let (lanes, stride) = (self.lanes, at.stride(self.along));
            let whole = vector(lanes, &buffer.element);
            let width = self.offsets.len();
            // Going down the columns keeps what the rows share in registers.
            for index in (0..width).flat_map(|column| (column..self.len()).step_by(width)) {
                let value = self.compute(code, *node, index, &known(index));
                let (start, more) = self.address(code, at, index);
                if stride == 1 || lanes == 1 {
                    store(code, buffer, (&start, more), &value, lanes);
                } else if let Some(quad) = self.quad(code, at, index) {
                    if index != quad[QUAD - 1] {
                        continue;
                    }
                    let rows = quad.map(|index| self.compute(code, *node, index, &known(index)));
                    let columns = transpose(code, &rows, lanes, &buffer.element);
                    for lane in 0..lanes {
                        let (column, first) = (&columns[lane % QUAD], lane / QUAD * QUAD);
                        let piece = code.shuffle([column, column], &whole, first..first + QUAD);
                        store(
                            code,
                            buffer,
                            (&start, more + 1 - QUAD + lane * stride),
                            &piece,
                            QUAD,
                        );
                    }
                } else {
                    for lane in 0..lanes {
                        let piece = code.shuffle([&value, &value], &whole, lane..=lane);
                        store(code, buffer, (&start, more + lane * stride), &piece, 1);
                    }
                }
            }
        }
    }
}

pub(super) fn load(
    code: &mut Code,
    buffer: &Buffer,
    (start, more): (&str, usize),
    lanes: usize,
) -> Value {
    let place = code.with("addi", start, more);
    let (name, memref) = (&buffer.name, &buffer.memref);
    code.value(format!(
        "vector.load {name}[{place}] : {memref}, {}",
        vector(lanes, &buffer.element)
    ))
}

pub(super) fn store(
    code: &mut Code,
    buffer: &Buffer,
    (start, more): (&str, usize),
    value: &str,
    lanes: usize,
) {
    let place = code.with("addi", start, more);
    let (name, memref) = (&buffer.name, &buffer.memref);
    code.line(format!(
        "vector.store {value}, {name}[{place}] : {memref}, {}",
        vector(lanes, &buffer.element)
    ));
}

/// Lays pieces end to end. Their number is a power of two.
fn join(code: &mut Code, mut pieces: Vec<Value>, mut lanes: usize, element: &str) -> Value {
    while pieces.len() > 1 {
        let piece = vector(lanes, element);
        lanes *= 2;
        pieces = pieces
            .chunks(2)
            .map(|pair| code.shuffle([&pair[0], &pair[1]], &piece, 0..lanes))
            .collect();
    }
    pieces.remove(0)
}

/// Transposes each square of four lanes of four vectors.
fn transpose(
    code: &mut Code,
    [a, b, c, d]: &[Value; QUAD],
    lanes: usize,
    element: &str,
) -> [Value; QUAD] {
    let mut mix = |left: &str, right: &str, picks: [usize; QUAD]| {
        let pick = |lane: usize| {
            lane / QUAD * QUAD + picks[lane % QUAD] % QUAD + picks[lane % QUAD] / QUAD * lanes
        };
        code.shuffle([left, right], &vector(lanes, element), (0..lanes).map(pick))
    };
    let [low, high] =
        [[0, 4, 1, 5], [2, 6, 3, 7]].map(|picks| [mix(a, b, picks), mix(c, d, picks)]);
    let (front, back) = ([0, 1, 4, 5], [2, 3, 6, 7]);
    [(&low, front), (&low, back), (&high, front), (&high, back)]
        .map(|([left, right], picks)| mix(left, right, picks))
}
