//! Searches of lists, with made-up times.

use halmark_search::Search;

fn grid(extents: &[usize]) -> Vec<Vec<usize>> {
    extents.iter().fold(vec![Vec::new()], |points, &extent| {
        (points.iter())
            .flat_map(|point| (0..extent).map(move |index| [&point[..], &[index]].concat()))
            .collect()
    })
}

/// A time that is 1 at `centre` and grows in every direction.
fn bowl(point: &[usize], centre: &[usize]) -> f64 {
    let squares = point.iter().zip(centre).map(|(a, b)| a.abs_diff(*b).pow(2));
    1.0 + 0.2 * squares.sum::<usize>() as f64
}

fn tried(
    points: &[Vec<usize>],
    seed: u64,
    budget: usize,
    time: impl Fn(&[usize]) -> Option<f64>,
) -> Vec<usize> {
    let mut search = Search::new(points.to_vec(), seed);
    let step = |_| {
        let index = search.propose()?;
        search.observe(index, time(&points[index]));
        Some(index)
    };
    (0..budget).map_while(step).collect()
}

#[track_caller]
fn assert_finds(extents: &[usize], best: &[usize], time: impl Fn(&[usize]) -> Option<f64>) {
    let points = grid(extents);
    for seed in 0..3 {
        let tried = tried(&points, seed, points.len() / 5, &time);
        let found = tried.iter().any(|&index| points[index] == best);
        assert!(found, "seed {seed}");
    }
}

#[test]
fn finds_the_bottom_of_a_bowl_in_a_fifth_of_the_space() {
    assert_finds(&[6, 6, 6], &[4, 1, 2], |at| Some(bowl(at, &[4, 1, 2])));
}

#[test]
fn follows_a_valley_across_two_axes() {
    assert_finds(&[14, 14], &[3, 9], |at| {
        Some(bowl(&[at[0] + at[1]], &[12]).powi(2) * bowl(at, &[3]).sqrt())
    });
}

#[test]
fn finds_a_best_that_borders_on_rejections() {
    assert_finds(&[6, 6, 6], &[3, 1, 2], |at| {
        (at[0] <= 3).then(|| bowl(at, &[4, 1, 2]))
    });
}

#[test]
fn finds_the_best_of_a_hundred_thousand() {
    let (points, centre) = (grid(&[10; 5]), [7, 2, 5, 0, 8]);
    let tried = tried(&points, 0, 80, |at| Some(bowl(at, &centre)));
    assert!(tried.iter().any(|&index| points[index] == centre));
}

#[test]
fn proposes_every_candidate_once_whatever_the_times() {
    let odd = [f64::NAN, f64::INFINITY, -1.0, 0.0, f64::MAX, 1.0];
    let points = grid(&[6, 18]);
    for tried in [
        tried(&points, 1, 999, |at| Some(odd[at[0]])),
        tried(&points, 1, 999, |_| Some(1.0)),
        tried(&points, 1, 999, |_| None),
    ]
    .iter_mut()
    {
        tried.sort_unstable();
        assert_eq!(*tried, Vec::from_iter(0..points.len()));
    }
}

#[test]
fn takes_empty_ragged_and_doubled_points() {
    assert_eq!(Search::new(Vec::new(), 0).propose(), None);
    let points = Vec::from_iter((0..20).map(|index| vec![1; index % 3]));
    let time = |at: &[usize]| Some(1.0 + at.len() as f64);
    assert_eq!(tried(&points, 0, 99, time).len(), 20);
}

#[test]
fn the_seed_alone_decides_the_order() {
    let order = |seed| tried(&grid(&[8, 8]), seed, 20, |at| Some(bowl(at, &[2, 5])));
    assert_eq!(order(3), order(3));
    assert_ne!(order(3), order(4));
}

#[test]
fn learns_from_times_that_it_did_not_ask_for() {
    let mut search = Search::new(grid(&[21]), 0);
    search.observe(21, Some(0.1));
    search.observe(2, Some(0.1));
    for index in (0..21).step_by(2) {
        search.observe(index, Some(bowl(&[index], &[13])));
    }
    let mut rest = Vec::from_iter(std::iter::from_fn(|| search.propose()));
    assert_eq!(rest[0], 13);
    rest.sort_unstable();
    assert_eq!(rest, Vec::from_iter((1..21).step_by(2)));
}

#[test]
fn a_seed_gives_the_same_order_in_every_release() {
    // The second space is larger than the pool that is scored.
    let orders = [[6, 7, 5], [12, 11, 10]].map(|extents| {
        let time = |at: &[usize]| bowl(at, &[4, 1, 2]) + 0.07 * at[0] as f64;
        tried(&grid(&extents), 7, 16, |at| (at[1] != 3).then(|| time(at)))
    });
    // The earlier ones lead to these, which the model chose.
    assert_eq!(orders[0][10..], [102, 179, 175, 112, 75, 114]);
    assert_eq!(orders[1][10..], [11, 333, 441, 452, 570, 552]);
}
