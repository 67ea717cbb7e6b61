//! Loops in which each lane computes one element of the result: matmuls, convolutions, pools and
//! elementwise kernels.
//!
//! A *tile* of the result stays in registers while its sums are taken. A *strip* is a block of
//! tiles below one another. The input that a strip's rows share, such as a layer's weights, can
//! first be copied to a *panel* on the stack, which stays in the cache whatever the input's layout.

use super::code::{Code, Value, vector};
use super::nest::{Buffer, Linear, Loop, Nest, Node, NodeId, Reduction, bytes, divisor};
use super::parse::dense;
use super::tile::{Point, Tile, load, store};
use super::{Edit, share};

const CACHE_LINE: usize = 64;

/// The one load of a reduction that differs between lanes, if no row loop changes it.
pub(super) fn shared_load(nest: &Nest, along: Loop, across: &[Loop]) -> Option<(NodeId, Linear)> {
    let reduction = nest.reductions.first()?;
    let mut leaves = nest.leaves(reduction.next);
    leaves.retain(|(_, at)| at.stride(along) > 0);
    let [(node, at)] = leaves[..] else {
        return None;
    };
    let shared =
        matches!(nest.nodes[node].0, Node::Load(..)) && across.iter().all(|&of| at.stride(of) == 0);
    // The panel holds the load only while the sums are taken, so nothing else may need it.
    let mut others = nest.stores.iter().map(|it| it.2).chain([reduction.initial]);
    let is_used_elsewhere = others.any(|it| nest.parts(it).contains(&node));
    (shared && !is_used_elsewhere).then(|| (node, at.clone()))
}

/// Splits a reduction's loops into those over panels and those of at most `depth` steps in one.
pub(super) fn cut(nest: &mut Nest, depth: usize) -> (Vec<Loop>, Vec<Loop>) {
    let (mut outer, mut inner) = (nest.reductions[0].loops.clone(), Vec::new());
    while let Some(last) = outer.pop() {
        let piece = divisor(nest.ranges[last], depth / nest.size(&inner));
        inner.insert(0, last);
        if piece < nest.ranges[last] {
            outer.push(nest.split(last, piece));
            break;
        }
    }
    (outer, inner)
}

struct Panel {
    /// The load that it replaces.
    source: (Buffer, Linear),
    copy: (Buffer, Linear),
    /// Holds a strip's sums between panels.
    sums: Buffer,
}

struct Tiled<'a> {
    nest: &'a Nest,
    edit: &'a Edit,
    /// The parallel loops that are in no tile.
    outer: Vec<Loop>,
    /// The reduction's loops over panels, and in one.
    panels: Vec<Loop>,
    inner: Vec<Loop>,
    panel: Option<Panel>,
    /// How many tiles cover the rows, and the columns.
    down: usize,
    columns: usize,
    /// The columns of a tile.
    width: usize,
}

/// Writes the loops, unless the edit does not suit the nest.
pub(super) fn write(code: &mut Code, nest: &Nest, edit: &Edit, stack: usize) -> Option<()> {
    let &Edit {
        along,
        ref across,
        lanes,
        vectors,
        rows,
        ..
    } = edit;
    let mut outer = nest.parallel.clone();
    for of in across.iter().chain([&along]) {
        outer.remove(outer.iter().position(|left| left == of)?);
    }
    let range = nest.ranges[along];
    if nest.reductions.len() > 1 || lanes > range || rows > nest.size(across) {
        return None;
    }
    let width = range.min(lanes * vectors);
    let mut nest = nest.clone();
    let mut inner = nest
        .reductions
        .first()
        .map(|only| only.loops.clone())
        .unwrap_or_default();
    let (mut panels, mut panel) = (Vec::new(), None);
    if edit.depth > 0 {
        let (node, _) = shared_load(&nest, along, across)?;
        (panels, inner) = cut(&mut nest, edit.depth);
        let sizes: Vec<_> = inner
            .iter()
            .map(|&of| nest.ranges[of])
            .chain([width])
            .collect();
        let strides = inner
            .iter()
            .copied()
            .chain([along])
            .zip(dense(&sizes))
            .collect();
        let kept = if panels.is_empty() {
            1
        } else {
            edit.block * rows * vectors * lanes
        };
        let mut left = stack;
        let mut allocate = |count: usize, element: &str| {
            left = left.checked_sub(count * bytes(element))?;
            let (name, memref) = (code.fresh(), format!("memref<{count}x{element}>"));
            // Only the generic form reads the same in all versions of the compiler.
            code.line(format!("{name} = \"memref.alloca\"() <{{alignment = {CACHE_LINE} : i64, operandSegmentSizes = array<i32: 0, 0>}}> : () -> {memref}"));
            Some(Buffer {
                name,
                memref,
                element: element.to_owned(),
            })
        };
        let copy = (
            allocate(sizes.iter().product(), nest.element(node))?,
            Linear {
                constant: 0,
                strides,
            },
        );
        let sums = allocate(kept, nest.element(nest.reductions[0].result))?;
        let Node::Load(buffer, at) = std::mem::replace(
            &mut nest.nodes[node].0,
            Node::Load(copy.0.clone(), copy.1.clone()),
        ) else {
            return None;
        };
        panel = Some(Panel {
            source: (buffer, at),
            copy,
            sums,
        });
    }
    let (down, columns) = (nest.size(across).div_ceil(rows), range.div_ceil(width));
    let tiled = Tiled {
        nest: &nest,
        edit,
        outer,
        panels,
        inner,
        panel,
        down,
        columns,
        width,
    };
    let strips = nest.size(&tiled.outer) * down.div_ceil(edit.block) * columns;
    share(code, strips, edit.workgroups, |code, strip| {
        tiled.strip(code, &strip)
    });
    Some(())
}

impl Tiled<'_> {
    /// A strip's place in the outer loops, its first column and its first tile.
    fn locate(&self, code: &mut Code, strip: &str) -> (Point, Value, Value) {
        let blocks = self.down.div_ceil(self.edit.block);
        let (column, rest) = (
            code.with("remui", strip, self.columns),
            code.with("divui", strip, self.columns),
        );
        let (block, outer) = (
            code.with("remui", &rest, blocks),
            code.with("divui", &rest, blocks),
        );
        let column = start(code, &column, self.width, self.nest.ranges[self.edit.along]);
        (
            Point::default().and(&self.outer, &outer, 0),
            column,
            code.with("muli", &block, self.edit.block),
        )
    }

    fn tile(&self, rows: Vec<Point>) -> Tile<'_> {
        let &Edit {
            along,
            lanes,
            vectors,
            ..
        } = self.edit;
        let offsets = (0..vectors)
            .map(|index| (index * lanes).min(self.width - lanes))
            .collect();
        Tile {
            nest: self.nest,
            rows,
            along,
            offsets,
            lanes,
        }
    }

    fn strip(&self, code: &mut Code, strip: &str) {
        let &Edit {
            along,
            ref across,
            rows,
            block,
            ..
        } = self.edit;
        let (outer, column, first) = self.locate(code, strip);
        let left = code.number(self.down);
        let left = code.pair("subi", &left, &first);
        let (zero, tiles) = (code.number(0), code.with("minui", &left, block));
        code.repeat(self.nest.size(&self.panels), |code, panel_number| {
            let point = outer.and(&self.panels, &panel_number, 0);
            if let Some(panel) = &self.panel {
                self.fill(code, panel, &point.and(&[along], &column, 0));
            }
            code.between(&zero, &tiles, |code, number| {
                let tile = code.pair("addi", &first, &number);
                let top = start(code, &tile, rows, self.nest.size(across));
                let local = self.tile((0..rows).map(|row| point.and(across, &top, row)).collect());
                let tile = local.and(&[along], &column, 0);
                match (self.nest.reductions.first(), &self.panel) {
                    (None, _) => tile.finish(code, |_| Vec::new()),
                    (Some(reduction), None) => {
                        let sums = initial(code, &tile, reduction);
                        let sums = self.reduce(code, &tile, &self.inner, sums, &|_, _| {});
                        finish(code, &tile, reduction, &sums);
                    }
                    (Some(_), Some(panel)) => {
                        let next = self.next_panel(code, strip, &panel_number);
                        let fetch = |code: &mut Code, step: &Tile| {
                            self.prefetch(code, panel, &next, &number, step)
                        };
                        let add = |code: &mut Code, sums| {
                            self.reduce(code, &local, &self.inner, sums, &fetch)
                        };
                        self.continue_sums(code, &panel.sums, &tile, [&panel_number, &number], add);
                    }
                }
            });
        });
    }

    /// Copies the shared input at `point` to the panel.
    fn fill(&self, code: &mut Code, Panel { source, copy, .. }: &Panel, point: &Point) {
        let depth = self.nest.size(&self.inner);
        let rows = divisor(depth, 4);
        code.repeat(depth / rows, |code, step| {
            let top = code.with("muli", &step, rows);
            let tile = self.tile(
                (0..rows)
                    .map(|row| point.and(&self.inner, &top, row))
                    .collect(),
            );
            let place = code.with("muli", &top, self.width);
            for index in 0..tile.len() {
                let value = tile.load(code, &source.0, &source.1, index);
                let more = index / self.edit.vectors * self.width
                    + tile.offsets[index % self.edit.vectors];
                store(code, &copy.0, (&place, more), &value, tile.lanes);
            }
        });
    }

    /// Where the panel after this one starts, which may be in the next strip.
    fn next_panel(&self, code: &mut Code, strip: &str, panel_number: &str) -> Point {
        let (next, panels) = (
            code.with("addi", panel_number, 1),
            self.nest.size(&self.panels),
        );
        let (carry, next) = (
            code.with("divui", &next, panels),
            code.with("remui", &next, panels),
        );
        let strip = code.pair("addi", strip, &carry);
        let (outer, column, _) = self.locate(code, &strip);
        outer
            .and(&self.panels, &next, 0)
            .and(&[self.edit.along], &column, 0)
    }

    /// Asks the cache for one row of the next panel, since its rows may lie too far apart for the
    /// processor to foresee. The requests are spread evenly over the steps of the strip's tiles.
    fn prefetch(&self, code: &mut Code, panel: &Panel, next: &Point, number: &str, step: &Tile) {
        let (
            Buffer {
                name,
                memref,
                element,
            },
            at,
        ) = &panel.source;
        if !self.edit.prefetch || at.stride(self.edit.along) != 1 {
            return;
        }
        let (place, _) = step.rows[0].address(code, self.nest, &panel.copy.1);
        let before = code.with("muli", number, self.nest.size(&self.inner) * self.width);
        let done = code.pair("addi", &before, &place);
        let row = code.with("divui", &done, self.edit.block * self.width);
        let (start, more) = next.and(&self.inner, &row, 0).address(code, self.nest, at);
        let line = CACHE_LINE / bytes(element);
        let aligned = [self.width, self.nest.ranges[self.edit.along]]
            .iter()
            .all(|size| size.is_multiple_of(line));
        for offset in (0..self.width)
            .step_by(line)
            .chain((!aligned).then_some(self.width - 1))
        {
            let place = code.with("addi", &start, more + offset);
            code.line(format!(
                "memref.prefetch {name}[{place}], read, locality<2>, data : {memref}"
            ));
        }
    }

    /// Lets `add` take a tile's sums through one panel, and keeps or finishes them.
    fn continue_sums(
        &self,
        code: &mut Code,
        kept: &Buffer,
        tile: &Tile,
        [panel_number, number]: [&str; 2],
        add: impl Fn(&mut Code, Vec<Value>) -> Vec<Value>,
    ) {
        let (reduction, lanes) = (&self.nest.reductions[0], tile.lanes);
        let place = code.with("muli", number, tile.len() * lanes);
        let types = (tile.len(), &*vector(lanes, &kept.element));
        let sums = code.if_equal((panel_number, 0), types, |code, first| match first {
            true => initial(code, tile, reduction),
            false => (0..tile.len())
                .map(|index| load(code, kept, (&place, index * lanes), lanes))
                .collect(),
        });
        let sums = add(code, sums);
        code.if_equal(
            (panel_number, self.nest.size(&self.panels) - 1),
            (0, ""),
            |code, last| {
                match last {
                    true => finish(code, tile, reduction, &sums),
                    false => sums.iter().enumerate().for_each(|(index, sum)| {
                        store(code, kept, (&place, index * lanes), sum, lanes)
                    }),
                }
                Vec::new()
            },
        );
    }

    /// Takes a tile's sums through `loops`, of which the innermost steps are unrolled.
    /// `beside` writes what goes before each run of unrolled steps.
    fn reduce(
        &self,
        code: &mut Code,
        tile: &Tile,
        loops: &[Loop],
        sums: Vec<Value>,
        beside: &dyn Fn(&mut Code, &Tile),
    ) -> Vec<Value> {
        let Reduction { partial, next, .. } = self.nest.reductions[0];
        let Some((&first, rest)) = loops.split_first() else {
            let step = |(index, sum)| tile.compute(code, next, index, &[(partial, sum)]);
            return sums.into_iter().enumerate().map(step).collect();
        };
        let range = self.nest.ranges[first];
        let unrolled = divisor(range, self.edit.unroll / self.nest.size(rest));
        let types = vector(tile.lanes, self.nest.element(partial));
        code.fold(range / unrolled, sums, &types, |code, step, sums| {
            let step = code.with("muli", &step, unrolled);
            let mut beside = beside;
            if self.nest.size(rest) <= self.edit.unroll {
                beside(code, &tile.and(&[first], &step, 0));
                beside = &|_, _| {};
            }
            (0..unrolled).fold(sums, |sums, more| {
                self.reduce(code, &tile.and(&[first], &step, more), rest, sums, beside)
            })
        })
    }
}

/// Where a piece of `size` starts. The last one moves back to end with the range.
pub(super) fn start(code: &mut Code, number: &str, size: usize, range: usize) -> Value {
    let start = code.with("muli", number, size);
    if range.is_multiple_of(size) {
        start
    } else {
        code.with("minui", &start, range - size)
    }
}

fn initial(code: &mut Code, tile: &Tile, reduction: &Reduction) -> Vec<Value> {
    (0..tile.len())
        .map(|index| tile.compute(code, reduction.initial, index, &[]))
        .collect()
}

fn finish(code: &mut Code, tile: &Tile, reduction: &Reduction, sums: &[Value]) {
    tile.finish(code, |index| vec![(reduction.result, sums[index].clone())]);
}
