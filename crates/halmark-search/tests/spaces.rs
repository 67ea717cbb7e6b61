//! Whole searches of compiler flags and of tile sizes, with made-up times.

use halmark_search::{Axis, Candidates, Contest, Failure, Grid, Outcome, Progress};
use std::collections::BTreeSet;
use std::num::NonZeroU32;

type Point = Vec<usize>;
/// A candidate's nanoseconds, or why it has none.
type Cost = fn(&[usize]) -> Result<f64, &'static str>;

/// Compiles in batches, and loads only what the latest one holds.
struct Compiler {
    cost: Cost,
    batches: Vec<Vec<Point>>,
    /// How many outcomes there may be before it cancels.
    patience: usize,
}

impl Candidates<Point> for Compiler {
    type Ready = f64;
    type Error = &'static str;

    fn prepare(&mut self, batch: &[Point]) -> Result<(), Self::Error> {
        self.batches.push(batch.to_vec());
        Ok(())
    }

    fn admit(&mut self, point: &Point) -> Result<f64, Failure<Self::Error>> {
        assert!(self.batches.last().unwrap().contains(point));
        (self.cost)(point).map_err(|reason| Failure::Rejected(reason.into()))
    }

    fn sample(&mut self, cost: &mut f64, times: &mut [f64]) -> Result<(), Failure<Self::Error>> {
        times.fill(*cost);
        Ok(())
    }

    fn progress(&mut self, progress: &Progress<'_, Point>) -> Result<(), Self::Error> {
        (progress.tried < self.patience)
            .then_some(())
            .ok_or("cancelled")
    }
}

fn start(cost: Cost, baseline: Point) -> (Compiler, Contest<Point>) {
    let compiler = Compiler {
        cost,
        batches: Vec::new(),
        patience: usize::MAX,
    };
    (
        compiler,
        Contest::new(baseline, NonZeroU32::new(5).unwrap()),
    )
}

/// The winner's time after `batches` of six. Without `learns`, the search is a random one.
fn search(
    mut grid: Grid,
    allows: fn(&[usize]) -> bool,
    cost: Cost,
    baseline: Point,
    batches: usize,
    learns: bool,
) -> f64 {
    let (mut compiler, mut contest) = start(cost, baseline);
    for _ in 0..batches {
        let batch = grid.propose(6, allows);
        contest.race(&mut compiler, &batch).unwrap();
        for point in &batch {
            assert!(
                (1..=point.len()).all(|end| allows(&point[..end])),
                "{point:?}"
            );
            if learns {
                grid.observe(point, contest.outcomes()[point].median_ns());
            }
        }
    }
    assert_eq!(contest.outcomes().len(), 6 * batches);
    assert_eq!(compiler.batches.len(), batches);
    cost(&contest.decide(&mut compiler).unwrap()[0]).unwrap()
}

/// Each option's values, with the factor that each puts on the time.
const OPTIONS: [&[(&str, f64)]; 6] = [
    &[
        ("", 1.0),
        ("--layout=nhwc", 0.5),
        ("--layout=transposed", 1.3),
        ("--layout=packed", 0.8),
    ],
    &[("", 1.0), ("--im2col", 0.8)],
    &[("", 1.0), ("--data-tiling", 0.9)],
    &[
        ("", 1.0),
        ("-O1", 1.2),
        ("-O2", 0.7),
        ("-O3", 1.1),
        ("-Os", 0.9),
    ],
    &[
        ("", 1.0),
        ("--fuse=none", 1.6),
        ("--fuse=all", 0.85),
        ("--fuse=some", 1.1),
    ],
    &[
        ("", 1.0),
        ("--ukernels=all", 1.2),
        ("--ukernels=mmt4d", 0.8),
        ("--ukernels=pack", 1.05),
    ],
];

fn flags_cost(point: &[usize]) -> Result<f64, &'static str> {
    let chosen = OPTIONS.iter().zip(point).map(|(values, &at)| values[at]);
    let has = |flag| chosen.clone().any(|(name, _)| name == flag);
    if has("--im2col") && has("--layout=nhwc") {
        return Err("it does not compile");
    }
    Ok(1e6 * chosen.map(|(_, factor)| factor).product::<f64>())
}

#[test]
fn finds_the_best_of_1280_sets_of_flags_in_60_tries() {
    let axes = OPTIONS.map(|values| Axis::Unordered(values.len()));
    let best = flags_cost(&[1, 0, 1, 2, 2, 2]).unwrap();
    for seed in 0..2 {
        let found = |learns| {
            search(
                Grid::new(axes.into(), seed),
                |_| true,
                flags_cost,
                vec![0; 6],
                10,
                learns,
            )
        };
        assert_eq!(found(true), best);
        assert!(found(false) > 1.15 * best);
    }
}

/// A vector tile of rows by lanes, and then the rows, columns and depth of a workgroup's tile.
const TILES: [usize; 5] = [65, 257, 513, 513, 513];

/// About one point in 100,000 is allowed.
fn fits(point: &[usize]) -> bool {
    match *point {
        [.., 0] => false,
        [rows, lanes] => lanes % 16 == 0 && rows * lanes <= 28 * 16,
        [rows, _, tall] => tall % rows == 0,
        [_, lanes, _, wide] => wide % lanes == 0,
        [_, _, _, _, depth] => depth % 4 == 0,
        _ => true,
    }
}

/// The best takes 1000 ns. One in seven spills its registers.
fn tiles_cost(point: &[usize]) -> Result<f64, &'static str> {
    let ratios = (point.iter().zip([8.0, 32.0, 128.0, 256.0, 192.0]))
        .map(|(&index, best)| (index as f64 / best).ln());
    match point[0] % 7 == 3 {
        true => Err("it spills"),
        false => Ok(1e3 * (1.0 + 0.3 * ratios.map(|ratio| ratio * ratio).sum::<f64>())),
    }
}

#[test]
fn comes_near_the_best_of_a_trillion_tiles_in_72_tries() {
    assert!(TILES.iter().map(|&len| len as f64).product::<f64>() > 1e12);
    for seed in 0..2 {
        let grid = Grid::new(TILES.map(Axis::Size).into(), seed);
        let found = |learns| {
            search(
                grid.clone(),
                fits,
                tiles_cost,
                vec![1, 16, 1, 16, 4],
                12,
                learns,
            )
        };
        assert!(found(true) < 1100.0, "seed {seed}");
        assert!(found(false) > 1200.0, "seed {seed}");
    }
}

#[test]
fn proposes_each_allowed_point_once_and_then_none() {
    let mut grid = Grid::new(
        vec![Axis::Ordered(6), Axis::Unordered(4), Axis::Ordered(1)],
        1,
    );
    grid.observe(&[0, 0, 0], None);
    grid.observe(&[6, 0, 0], Some(1.0));
    grid.observe(&[1], Some(1.0));
    let mut points = Vec::new();
    for _ in 0..5 {
        let batch = grid.propose(5, |point| !matches!(point, [3, _, _] | [_, 2]));
        (batch.iter()).for_each(|point| grid.observe(point, Some(1.0 + point[0] as f64)));
        points.extend(batch);
    }
    assert_eq!((points.len(), BTreeSet::from_iter(&points).len()), (14, 14));
}

#[test]
fn a_space_without_points_gives_none() {
    assert!(
        Grid::new(vec![Axis::Ordered(3), Axis::Unordered(0)], 0)
            .propose(2, |_| true)
            .is_empty()
    );
    assert_eq!(Grid::new(Vec::new(), 0).propose(2, |_| true), [[0; 0]]);
    let mut huge = Grid::new(vec![Axis::Ordered(usize::MAX); 2], 0);
    assert_eq!(huge.propose(2, |_| true).len(), 2);
    assert!(huge.propose(2, |point| point.len() < 2).is_empty());
}

#[test]
fn the_seed_alone_decides_the_points() {
    let points = |seed| Grid::new(TILES.map(Axis::Size).into(), seed).propose(4, fits);
    assert_eq!(points(3), points(3));
    assert_ne!(points(3), points(4));
}

#[test]
fn a_baseline_that_nobody_raced_still_wins_a_tie() {
    let (mut compiler, mut contest) = start(|point| Ok(1000.0 + point[0] as f64), vec![9]);
    contest.race(&mut compiler, &[vec![500], vec![0]]).unwrap();
    assert_eq!(contest.decide(&mut compiler).unwrap(), [[9], [0]]);
}

#[test]
fn a_time_that_is_none_rejects_its_candidate() {
    let (mut compiler, mut contest) = start(
        |point| Ok([f64::NAN, -1.0, f64::INFINITY][point[0]]),
        vec![0],
    );
    contest.race(&mut compiler, &[vec![1], vec![2]]).unwrap();
    assert!(contest.decide(&mut compiler).unwrap().is_empty());
    let reason = "cannot be timed: a run took -1 ns";
    assert_eq!(
        contest.outcomes()[&vec![1]],
        Outcome::Rejected(reason.into())
    );
}

#[test]
fn a_cancelled_contest_keeps_its_times_and_can_still_decide() {
    let (mut compiler, mut contest) = start(|point| Ok(900.0 / (1 + point[0]) as f64), vec![0]);
    compiler.patience = 2;
    let stopped = contest.race(&mut compiler, &[vec![2], vec![0], vec![3]]);
    assert_eq!(stopped, Err("cancelled"));
    assert_eq!(
        Vec::from_iter((contest.ranking().into_iter()).map(|(id, it)| (
            id,
            it.median_ns,
            it.samples
        ))),
        [(vec![2], 300.0, 5), (vec![0], 900.0, 3)]
    );
    compiler.patience = usize::MAX;
    assert_eq!(contest.decide(&mut compiler).unwrap(), [[2]]);
}
