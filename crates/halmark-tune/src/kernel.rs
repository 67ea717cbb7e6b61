//! The search of one kernel: what the cache knows, then the budget's candidates, then the winner.

use crate::Budget;
use crate::arena::Arena;
use crate::error::{Error, ErrorKind, Result};
use crate::report::{KernelReport, Rejected, Timed, label};
use crate::trial::{UNTIMED, WRONG_RESULT};
use halmark_search::{Contest, Outcome, Search};
use halmark_text::{inert, inert_lines};
use std::num::NonZeroU32;
use std::time::Instant;

pub(crate) fn search(arena: &mut Arena<'_>, samples: NonZeroU32) -> Result<KernelReport> {
    let mut contest = Contest::new(arena.space.default, samples);
    resume(arena, &mut contest)?;
    explore(arena, &mut contest)?;
    if let Some(winner) = standing_winner(arena, &mut contest)? {
        return report(arena, &contest, &[winner]);
    }
    let leaders = contest.decide(arena)?;
    if let Some(&winner) = leaders.first() {
        arena.ledger.select(&arena.space.candidates[winner])?;
    }
    report(arena, &contest, &leaders)
}

/// Takes over what the cache knows. A rejection that may follow from the inputs, the tolerance or
/// the clock, none of which are in the key, is checked again.
fn resume(arena: &mut Arena<'_>, contest: &mut Contest<usize>) -> Result<()> {
    let mut doubtful = Vec::new();
    for (index, values) in arena.space.candidates.iter().enumerate() {
        match arena.ledger.outcome(values) {
            None => {}
            Some(Outcome::Rejected(reason))
                if reason.starts_with(WRONG_RESULT) || reason.starts_with(UNTIMED) =>
            {
                doubtful.push(index);
            }
            Some(outcome) => contest.restore(index, outcome),
        }
    }
    contest.race(arena, &doubtful)
}

fn explore(arena: &mut Arena<'_>, contest: &mut Contest<usize>) -> Result<()> {
    let (space, options, planned) = (arena.space, arena.options, arena.planned());
    let start = Instant::now();
    // The defaults ran before the search, so whatever cost them the device was not their fault.
    if (contest.outcomes().get(&space.default)).is_none_or(|it| it.median_ns().is_none()) {
        contest.race(arena, &[space.default])?;
    }
    if planned == space.candidates.len() && !matches!(options.budget, Budget::Time(_)) {
        let untried = (0..planned).filter(|index| !contest.outcomes().contains_key(index));
        return contest.race(arena, &Vec::from_iter(untried));
    }
    let mut search = Search::new(space.points.clone(), options.seed);
    for (&index, outcome) in contest.outcomes() {
        search.observe(index, outcome.median_ns());
    }
    while contest.outcomes().len() < planned
        && !matches!(options.budget, Budget::Time(limit) if start.elapsed() >= limit)
        && let Some(index) = search.propose()
    {
        contest.race(arena, &[index])?;
        search.observe(index, contest.outcomes()[&index].median_ns());
    }
    Ok(())
}

/// The stored selection, if it was made among these candidates and is still right.
fn standing_winner(arena: &mut Arena<'_>, contest: &mut Contest<usize>) -> Result<Option<usize>> {
    let timed = Vec::from_iter(contest.ranking().into_iter().map(|(index, ..)| index));
    let is_selected = |&&index: &&usize| arena.ledger.is_selected(&arena.space.candidates[index]);
    match timed.iter().find(is_selected) {
        Some(index) if timed.iter().all(|index| contest.is_restored(index)) => {
            Ok(contest.readmit(arena, index)?.map(|_| *index))
        }
        _ => Ok(None),
    }
}

/// `leaders` tie for first place, and the first of them is selected.
fn report(arena: &Arena<'_>, contest: &Contest<usize>, leaders: &[usize]) -> Result<KernelReport> {
    let rejected = (contest.outcomes().iter()).filter_map(|(&index, outcome)| match outcome {
        Outcome::Rejected(reason) => Some(Rejected {
            values: arena.space.candidates[index].clone(),
            reason: reason.clone(),
        }),
        _ => None,
    });
    let rejected = Vec::from_iter(rejected);
    let mut ranking = contest.ranking();
    let Some(place) = ranking.iter().position(|it| leaders.first() == Some(&it.0)) else {
        return Err(all_rejected(arena.kernel, &rejected));
    };
    let timed = |(index, median_ns, samples): (usize, f64, u32)| Timed {
        values: arena.space.candidates[index].clone(),
        median_ns,
        samples,
        is_default: index == arena.space.default,
        is_cached: contest.is_restored(&index),
        is_tied: leaders.len() > 1 && leaders.contains(&index),
    };
    Ok(KernelReport {
        name: arena.kernel.into(),
        selected: timed(ranking.remove(place)),
        others: ranking.into_iter().map(timed).collect(),
        rejected,
        space: arena.space.candidates.len(),
    })
}

fn all_rejected(kernel: &str, rejected: &[Rejected]) -> Error {
    const SHOWN: usize = 5;
    let line = |it: &Rejected| {
        let reason = inert_lines(&it.reason, "\n    ");
        format!("\n  {}: {reason}", inert(&label(&it.values)))
    };
    let reasons: String = rejected.iter().take(SHOWN).map(line).collect();
    let (kernel, count) = (inert(kernel), rejected.len());
    let message = format_args!(
        "kernel `{kernel}`: every candidate that was tried is rejected ({count}){reasons}"
    );
    Error::new(ErrorKind::WrongResult, message)
}
