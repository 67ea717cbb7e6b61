//! Proposes edits: first those that a rough count of cycles favours, then the best one's neighbours.

use super::nest::{Linear, Loop, Nest, NodeId, bytes, divisor};
use super::tiled::{cut, shared_load};
use super::{Edit, Kernel, LIMIT, Machine, folded};

/// How many first guesses are timed before the best is refined.
const GUESSES: usize = 4;
/// How many tiles are tried at most for one choice of loops.
const TILES: usize = 5;
/// Workers finish together only if each has several workgroups.
const WORKGROUPS_PER_WORKER: usize = 8;

pub(super) fn untried(
    kernel: &Kernel,
    machine: &Machine,
    tried: &[(Edit, Option<f64>)],
) -> Vec<Edit> {
    let planner = Planner::new(kernel, machine);
    let mut edits = planner.guesses();
    let timed = tried
        .iter()
        .filter_map(|(edit, time)| Some((edit, (*time)?)));
    if let Some((best, _)) = timed.min_by(|a, b| a.1.total_cmp(&b.1)) {
        let at = GUESSES.min(edits.len());
        edits.splice(at..at, planner.neighbours(best));
    }
    let mut untried = Vec::new();
    for edit in edits {
        if !untried.contains(&edit) && tried.iter().all(|(known, _)| *known != edit) {
            untried.push(edit);
        }
    }
    untried
}

struct Planner<'a> {
    nest: &'a Nest,
    machine: &'a Machine,
    stack: usize,
    registers: usize,
    /// The elements in a register.
    lanes: usize,
    /// The bytes of one.
    element: usize,
}

impl<'a> Planner<'a> {
    fn new(kernel: &'a Kernel, machine: &'a Machine) -> Self {
        let nest = &kernel.nest;
        let has = |text| kernel.target.contains(text);
        let registers = if has("+avx512f") || has("arm_64") {
            32
        } else {
            16
        };
        let widest = nest.nodes.iter().map(|(_, element)| bytes(element)).max();
        let sum = nest
            .reductions
            .first()
            .map(|first| nest.element(first.result));
        // Indices and masks are wide, but should not halve the lanes of the data.
        let element = sum.map_or(widest.unwrap_or(4).min(4), bytes);
        // Without a fused multiply-add, each product passes through a register.
        let fused = (has("+fma") || has("arm_64")) && sum.is_none_or(|sum| !sum.starts_with('i'));
        let registers = registers - usize::from(!fused);
        let lanes = (kernel.attribute("native_vector_size").unwrap_or(16) / element).max(1);
        Self {
            nest,
            machine,
            stack: kernel.stack(),
            registers,
            lanes,
            element,
        }
    }

    /// The best tiles for each choice of loops, by their estimated cycles.
    fn guesses(&self) -> Vec<Edit> {
        let nest = self.nest;
        let mut ranked = Vec::new();
        for &along in nest.parallel.iter().filter(|_| nest.reductions.len() <= 1) {
            let others = || nest.parallel.iter().copied().filter(move |&of| of != along);
            let sharing: Vec<_> = others()
                .filter(|&of| shared_load(nest, along, &[of]).is_some())
                .collect();
            let mut choices: Vec<_> = others().rev().map(|of| vec![of]).collect();
            if !sharing.is_empty() || choices.is_empty() {
                choices = vec![sharing];
            }
            for (distance, across) in choices.into_iter().enumerate() {
                let mut tiles = self.tiles(along, &across);
                tiles.sort_by(|a, b| a.0.total_cmp(&b.0));
                // The estimate is rough, so each further tile of the same loops gets a penalty,
                // which gives other loops a turn. Outer loops get one too, since the estimate
                // misses that their rows lie far apart.
                let spaced = |(rank, (cycles, edit)): (usize, (f64, Edit))| {
                    (
                        cycles * (1.0 + 0.05 * rank as f64 + 0.3 * distance as f64),
                        edit,
                    )
                };
                ranked.extend(tiles.into_iter().take(TILES).enumerate().map(spaced));
            }
        }
        ranked.extend(self.folded());
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let least = ranked.first().map_or(0.0, |best| best.0);
        ranked
            .into_iter()
            .filter(|(cycles, _)| *cycles <= 3.0 * least)
            .map(|(_, edit)| edit)
            .collect()
    }

    fn folded(&self) -> Vec<(f64, Edit)> {
        let nest = self.nest;
        let Some((across, inner)) = folded::loops(nest) else {
            return Vec::new();
        };
        let count = nest.size(&across);
        let mut cycles = (nest.size(&inner) / self.lanes) as f64;
        for reduction in &nest.reductions {
            let along = reduction.loops[reduction.loops.len() - 1];
            let (range, leaves) = (nest.ranges[along], nest.leaves(reduction.next));
            let steps =
                nest.size(&reduction.loops) / range * (range / self.lanes + range % self.lanes);
            let loads: f64 = leaves
                .iter()
                .map(|(_, at)| self.access(at, along, &[], 1))
                .sum();
            cycles += steps as f64 * loads.max(1.0) / 2.0 + 8.0;
        }
        let edit = |(rows, vectors): (usize, usize)| {
            let rows = rows.min(count);
            let workgroups = self.workgroups(count.div_ceil(rows));
            let edit = Edit {
                folded: true,
                along: 0,
                across: Vec::new(),
                rows,
                vectors,
                lanes: self.lanes,
                block: 1,
                depth: 0,
                prefetch: false,
                unroll: 1,
                workgroups,
            };
            (cycles * count as f64, edit)
        };
        [(2, 4), (4, 1), (1, 8), (4, 2), (1, 2)].map(edit).into()
    }

    fn tiles(&self, along: Loop, across: &[Loop]) -> Vec<(f64, Edit)> {
        let nest = self.nest;
        let (range, height) = (nest.ranges[along], nest.size(across));
        let lanes = self.lanes.min(1 << range.ilog2());
        let shared = !across.is_empty() && shared_load(nest, along, across).is_some();
        let steps = nest
            .reductions
            .first()
            .map_or(1, |only| nest.size(&only.loops));
        let mut tiles = Vec::new();
        for vectors in 1..=range.div_ceil(lanes).min(8) {
            // A product needs registers for a row of one factor and an element of the other.
            let spare = if shared {
                vectors + 1
            } else {
                self.registers / 2
            };
            for rows in 1..=((self.registers - spare) / vectors).min(height).min(14) {
                // A small window is unrolled whole, so that its rows can share their loads.
                let unroll = if shared || steps > 25 { 4 } else { steps };
                let edit = Edit {
                    folded: false,
                    along,
                    across: across.to_vec(),
                    rows,
                    vectors,
                    lanes,
                    block: 1,
                    depth: 0,
                    prefetch: false,
                    unroll,
                    workgroups: 1,
                };
                let edit = self.blocked(
                    edit,
                    if shared && height > 2 * rows {
                        usize::MAX
                    } else {
                        0
                    },
                    usize::MAX,
                );
                tiles.push((self.cycles(&edit), edit));
            }
        }
        tiles
    }

    /// Sizes a tile's panels and strips to fit the stack and the caches, within the given limits.
    fn blocked(&self, edit: Edit, depth: usize, block: usize) -> Edit {
        let (nest, Machine { workers, l1, l2 }) = (self.nest, *self.machine);
        let (range, width) = (nest.ranges[edit.along], edit.vectors * edit.lanes);
        let (down, columns) = (
            nest.size(&edit.across).div_ceil(edit.rows),
            range.div_ceil(width),
        );
        let steps = nest
            .reductions
            .first()
            .map_or(1, |only| nest.size(&only.loops));
        let row = width * self.element;
        let mut depth = depth.min(steps);
        let mut block = block.min(down);
        if depth > 0 {
            if depth < steps || steps * row > (self.stack - 64).min(l1 * 3 / 4) {
                // The stack holds both a panel and the strip's sums, which get at most two thirds.
                let sums = (down * edit.rows * row).min(self.stack * 2 / 3);
                let mut nest = nest.clone();
                let (_, inner) = cut(
                    &mut nest,
                    depth.min((self.stack - sums).min(l1 / 2) / row).max(1),
                );
                depth = nest.size(&inner);
                block = block.min(self.stack.saturating_sub(depth * row) / (edit.rows * row));
            }
            // Every column reads the strip's rows again.
            block = block
                .min((l2 / 2 / (edit.rows * (steps + range) * self.element)).max(128 / edit.rows));
        } else if columns > 1 && block == down {
            block = 1;
        }
        let others = nest.size(&nest.parallel) / nest.size(&edit.across) / range * columns;
        let wanted = if workers > 1 {
            (4 * workers).div_ceil(others.max(1))
        } else {
            1
        };
        let blocks = down.div_ceil(block.clamp(1, LIMIT)).max(wanted).min(down);
        let block = down.div_ceil(blocks);
        let prefetch = depth > 0 && steps * range * self.element > l1;
        Edit {
            depth,
            block,
            prefetch,
            workgroups: self.workgroups(others * down.div_ceil(block)),
            ..edit
        }
    }

    fn workgroups(&self, pieces: usize) -> usize {
        pieces
            .min(WORKGROUPS_PER_WORKER * self.machine.workers.max(1))
            .min(LIMIT)
    }

    /// About how many loads or stores one vector of an access costs.
    fn access(&self, at: &Linear, along: Loop, across: &[Loop], rows: usize) -> f64 {
        match at.stride(along) {
            0 | 1 => 1.0,
            _ if rows >= 4 && across.last().is_some_and(|&of| at.stride(of) == 1) => {
                4.0 * rows.next_multiple_of(4) as f64 / rows as f64
            }
            2 => 3.0,
            _ => 2.0 * self.lanes as f64,
        }
    }

    /// A rough count for a core that does two loads and two operations in a cycle.
    fn cycles(&self, edit: &Edit) -> f64 {
        let &Edit {
            along,
            ref across,
            rows,
            vectors,
            lanes,
            ..
        } = edit;
        let nest = self.nest;
        let count = (rows * vectors) as f64;
        let loads = |node: NodeId, packed: bool| -> f64 {
            let cost = |(_, at): (NodeId, &Linear)| {
                let down = if across.iter().any(|&of| at.stride(of) > 0) {
                    rows
                } else {
                    1
                };
                let wide = if at.stride(along) > 0 { vectors } else { 1 };
                (down * wide) as f64
                    * if packed {
                        1.0
                    } else {
                        self.access(at, along, across, rows)
                    }
            };
            nest.leaves(node).into_iter().map(cost).sum()
        };
        let mut tile = 10.0;
        for (_, at, node) in &nest.stores {
            tile += count * self.access(at, along, across, rows) + loads(*node, false) / 2.0;
        }
        if let Some(reduction) = nest.reductions.first() {
            // Rows that are not evenly spaced each need an address, and few fit in registers.
            let addresses = if across.len() > 1 {
                rows.saturating_sub(8)
            } else {
                0
            };
            let loads = loads(reduction.next, edit.depth > 0) + addresses as f64;
            // A sum waits four or five cycles for its last step.
            let mut step = count.max(1.3 * loads).max(9.0) / 2.0 + loads / 16.0;
            if let Some((_, at)) = shared_load(nest, along, across).filter(|_| edit.depth > 0) {
                let copy = self.access(&at, along, &reduction.loops, divisor(edit.depth, 4));
                step += (1.0 + copy) * vectors as f64 / edit.block as f64
                    + 2.0 * count / edit.depth as f64;
            }
            tile += step * nest.size(&reduction.loops) as f64;
        }
        let (range, height) = (nest.ranges[along], nest.size(across));
        let outer = nest.size(&nest.parallel) / range / height;
        tile * (outer * height.div_ceil(rows) * range.div_ceil(vectors * lanes)) as f64
    }

    /// Edits that differ from `best` in one choice.
    fn neighbours(&self, best: &Edit) -> Vec<Edit> {
        let nest = self.nest;
        let known = |of: &Loop| nest.parallel.contains(of);
        // The edit may come from a damaged file.
        let sizes = [best.rows, best.vectors, best.lanes];
        let is_sane = sizes.iter().all(|it| (1..=LIMIT).contains(it));
        if !is_sane || best.folded || !known(&best.along) || !best.across.iter().all(known) {
            return Vec::new();
        }
        let &Edit { depth, unroll, .. } = best;
        let sized = |depth, block| self.blocked(best.clone(), depth, block);
        let mut edits = Vec::new();
        if depth > 0 {
            edits.push(Edit {
                prefetch: !best.prefetch,
                ..best.clone()
            });
            edits.extend((depth >= 64).then(|| sized(depth / 2, usize::MAX)));
            edits.push(sized(0, usize::MAX));
        } else {
            edits.extend([1, 4, 32].map(|block| sized(0, block)));
        }
        if !nest.reductions.is_empty() {
            edits.extend([1, unroll.max(8)].map(|unroll| Edit {
                unroll,
                ..best.clone()
            }));
        }
        edits
    }
}
