//! Contests between candidates with made-up times.

use halmark_search::{Candidates, Contest, Failure, Outcome, Progress};
use std::num::NonZeroU32;

type Point = Vec<usize>;
/// A candidate's nanoseconds, or why it has none.
type Cost = fn(&[usize]) -> Result<f64, &'static str>;

struct Compiler {
    cost: Cost,
    /// How many outcomes there may be before it cancels.
    patience: usize,
}

impl Candidates<Point> for Compiler {
    type Ready = f64;
    type Error = &'static str;

    fn admit(&mut self, point: &Point) -> Result<f64, Failure<Self::Error>> {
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
        patience: usize::MAX,
    };
    (
        compiler,
        Contest::new(baseline, NonZeroU32::new(5).unwrap()),
    )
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
