//! Loops in which the lanes share one reduction and are folded at its end: softmax, layer norms,
//! means and dot products.

use super::code::{Code, Value, vector};
use super::nest::{Loop, Nest, Node, NodeId, Reduction, divisor};
use super::tile::{Point, Tile};
use super::tiled::start;
use super::{Edit, pattern, share};

/// The parallel loops that reductions depend on, and the others. `None` means that a reduction
/// cannot be split among lanes.
pub(super) fn loops(nest: &Nest) -> Option<(Vec<Loop>, Vec<Loop>)> {
    let mut used = Vec::new();
    for reduction in &nest.reductions {
        combiner(nest, reduction)?;
        for (_, at) in [reduction.initial, reduction.next]
            .into_iter()
            .flat_map(|node| nest.leaves(node))
        {
            used.extend(at.strides.keys().filter(|of| !reduction.loops.contains(of)));
        }
    }
    let separate = !nest.reductions.is_empty() && used.iter().all(|of| nest.parallel.contains(of));
    separate.then(|| nest.parallel.iter().partition(|of| used.contains(of)))
}

/// The operation that joins each term to the rest, if their order does not matter.
fn combiner<'a>(nest: &'a Nest, reduction: &Reduction) -> Option<&'a str> {
    let Node::Apply(name, operands) = &nest.nodes[reduction.next].0 else {
        return None;
    };
    let term = match operands[..] {
        [partial, term] | [term, partial] if partial == reduction.partial => term,
        _ => return None,
    };
    let free = pattern!(r"^arith\.(add[fi]$|max|min)").is_match(name);
    (free && !nest.parts(term).contains(&reduction.partial)).then_some(name)
}

/// Writes the loops, unless the edit does not suit the nest.
pub(super) fn write(code: &mut Code, nest: &Nest, edit: &Edit) -> Option<()> {
    let (across, mut inner) = loops(nest)?;
    let (count, rows) = (nest.size(&across), edit.rows);
    if rows > count {
        return None;
    }
    let along = inner.pop();
    share(
        code,
        count.div_ceil(rows),
        edit.workgroups,
        |code, number| {
            let top = start(code, &number, rows, count);
            let rows = (0..rows)
                .map(|row| Point::default().and(&across, &top, row))
                .collect();
            let mut folded = Folded {
                single: Tile {
                    nest,
                    rows,
                    along: Loop::MAX,
                    offsets: vec![0],
                    lanes: 1,
                },
                edit,
                results: Vec::new(),
            };
            for reduction in &nest.reductions {
                let values = folded.reduce(code, reduction);
                folded.results.push((reduction.result, values));
            }
            let Some(along) = along else {
                return folded.finish(code, &folded.single);
            };
            let (tile, range) = (folded.tile(along), nest.ranges[along]);
            let width = tile.lanes * tile.offsets.len();
            code.repeat(nest.size(&inner), |code, step| {
                code.repeat(range.div_ceil(width), |code, column| {
                    let column = start(code, &column, width, range);
                    folded.finish(code, &tile.and(&inner, &step, 0).and(&[along], &column, 0));
                });
            });
        },
    );
    Some(())
}

struct Folded<'a> {
    /// One element of each row.
    single: Tile<'a>,
    edit: &'a Edit,
    /// The finished reductions, each with one lane for each row.
    results: Vec<(NodeId, Vec<Value>)>,
}

impl<'a> Folded<'a> {
    fn tile(&self, along: Loop) -> Tile<'a> {
        let range = self.single.nest.ranges[along];
        let lanes = self.edit.lanes.min(1 << range.ilog2());
        let offsets = (0..divisor(range / lanes, self.edit.vectors))
            .map(|index| index * lanes)
            .collect();
        Tile {
            along,
            offsets,
            lanes,
            ..self.single.clone()
        }
    }

    /// The finished reductions for each vector of a tile.
    fn known(&self, code: &mut Code, tile: &Tile) -> Vec<Vec<(NodeId, Value)>> {
        let row = |index| {
            let spread = |(node, rows): &(NodeId, Vec<Value>)| {
                (
                    *node,
                    spread(code, &rows[index / tile.offsets.len()], tile, *node),
                )
            };
            self.results.iter().map(spread).collect()
        };
        (0..tile.len()).map(row).collect()
    }

    fn finish(&self, code: &mut Code, tile: &Tile) {
        let known = self.known(code, tile);
        tile.finish(code, |index| known[index].clone());
    }

    /// Takes `steps` steps of a whole tile's width, from `first` on, in each of the `outer` steps.
    fn gather(
        &self,
        code: &mut Code,
        reduction: &Reduction,
        tile: &Tile,
        (first, steps): (usize, usize),
        sums: Vec<Value>,
    ) -> Vec<Value> {
        let outer = &reduction.loops[..reduction.loops.len() - 1];
        let types = vector(tile.lanes, tile.nest.element(reduction.result));
        let known = self.known(code, tile);
        code.fold(
            tile.nest.size(outer),
            sums,
            &types,
            |code, outer_step, sums| {
                code.fold(steps, sums, &types, |code, step, sums| {
                    let step = code.with("muli", &step, tile.lanes * tile.offsets.len());
                    let tile = tile
                        .and(outer, &outer_step, 0)
                        .and(&[tile.along], &step, first);
                    let next = |(index, sum): (usize, Value)| {
                        tile.compute(
                            code,
                            reduction.next,
                            index,
                            &[&known[index][..], &[(reduction.partial, sum)]].concat(),
                        )
                    };
                    sums.into_iter().enumerate().map(next).collect()
                })
            },
        )
    }

    fn reduce(&self, code: &mut Code, reduction: &Reduction) -> Vec<Value> {
        let nest = self.single.nest;
        let (name, element) = (
            combiner(nest, reduction).unwrap_or_default(),
            nest.element(reduction.result),
        );
        let tile = self.tile(reduction.loops[reduction.loops.len() - 1]);
        let (vectors, range) = (tile.offsets.len(), nest.ranges[tile.along]);
        let known = self.known(code, &self.single);
        let initial: Vec<_> = (0..known.len())
            .map(|row| {
                self.single
                    .compute(code, reduction.initial, row, &known[row])
            })
            .collect();
        // A sum must count its initial value once. A maximum may count it in every lane.
        let neutral = |index| match name {
            "arith.addf" => code.value(format!(
                "arith.constant dense<-0.0> : {}",
                vector(tile.lanes, element)
            )),
            "arith.addi" => code.value(format!(
                "arith.constant dense<0> : {}",
                vector(tile.lanes, element)
            )),
            _ => spread(code, &initial[index / vectors], &tile, reduction.result),
        };
        let sums = (0..tile.len()).map(neutral).collect();
        let sums = self.gather(
            code,
            reduction,
            &tile,
            (0, range / (tile.lanes * vectors)),
            sums,
        );
        let combine = |code: &mut Code, a: &str, b: &str, lanes| {
            code.value(format!("{name} {a}, {b} : {}", vector(lanes, element)))
        };
        let fold = |(row, initial): (&[Value], &Value)| {
            let mut lanes = tile.lanes;
            let mut sum = row[1..]
                .iter()
                .fold(row[0].clone(), |sum, next| combine(code, &sum, next, lanes));
            while lanes > 1 {
                let [low, high] = [0..lanes / 2, lanes / 2..lanes]
                    .map(|half| code.shuffle([&sum, &sum], &vector(lanes, element), half));
                lanes /= 2;
                sum = combine(code, &low, &high, lanes);
            }
            combine(code, initial, &sum, 1)
        };
        let sums = sums.chunks(vectors).zip(&initial).map(fold).collect();
        let rest = range % tile.lanes;
        self.gather(
            code,
            reduction,
            &Tile {
                along: tile.along,
                ..self.single.clone()
            },
            (range - rest, rest),
            sums,
        )
    }
}

/// A single lane of `node` in all of a tile's lanes.
fn spread(code: &mut Code, single: &Value, tile: &Tile, node: NodeId) -> Value {
    code.shuffle(
        [single, single],
        &vector(1, tile.nest.element(node)),
        std::iter::repeat_n(0, tile.lanes),
    )
}
