//! The search of one kernel: what the cache knows, then the budget's candidates, then the winner.

use crate::Budget;
use crate::arena::Arena;
use crate::error::{Error, ErrorKind, Result};
use crate::report::{KernelReport, Rejected, Timed, label};
use crate::space::Space;
use crate::trial::{UNTIMED, WRONG_RESULT};
use halmark_search::{Candidates, Contest, Outcome, Search, Time};
use halmark_text::{inert, inert_lines};
use std::num::NonZeroU32;

/// The winner, and each finalist with its time and whether it tied for first place.
type Verdict = (usize, Vec<(usize, Time, bool)>);

pub(crate) fn search(arena: &mut Arena<'_>, samples: NonZeroU32) -> Result<KernelReport> {
    let mut contest = Contest::new(arena.space.default, samples);
    resume(arena, &mut contest)?;
    explore(arena, &mut contest)?;
    let verdict = match standing_verdict(arena, &mut contest)? {
        None => decide(arena, &mut contest)?,
        standing => standing,
    };
    report(arena.kernel, arena.space, &contest, verdict)
}

fn decide(arena: &mut Arena<'_>, contest: &mut Contest<usize>) -> Result<Option<Verdict>> {
    let leaders = contest.decide(arena)?;
    let Some((winner, finals)) = verdict(contest, &leaders) else {
        return Ok(None);
    };
    let values = &arena.space.candidates;
    let named = Vec::from_iter(
        finals
            .iter()
            .map(|&(it, time, tied)| (&values[it], time, tied)),
    );
    if arena.stage.options.shard.is_none_or(|it| it.is_merge()) {
        arena.ledger.select(&values[winner], &named)?;
    }
    Ok(Some((winner, finals)))
}

pub(crate) fn verdict(contest: &Contest<usize>, leaders: &[usize]) -> Option<Verdict> {
    let finals = (contest.ranking().into_iter())
        .filter(|(index, _)| contest.retimed().contains(index))
        .map(|(index, time)| (index, time, leaders.len() > 1 && leaders.contains(&index)));
    Some((*leaders.first()?, finals.collect()))
}

/// Takes over what the cache knows. A rejection that may follow from the inputs, the tolerance or
/// the clock, none of which are in the key, is checked again. So is a candidate that met another
/// tolerance, and a disturbed time is measured again while the budget lasts.
fn resume(arena: &mut Arena<'_>, contest: &mut Contest<usize>) -> Result<()> {
    let (space, mut doubtful) = (arena.space, Vec::new());
    for (index, values) in space.candidates.iter().enumerate() {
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
    for (index, time) in contest.ranking() {
        let values = &space.candidates[index];
        if time.disturbed_percent > 0 && arena.has_time() {
            contest.race(arena, &[index])?;
        } else if !arena.ledger.is_checked(values) {
            arena.announce(Some(index), contest.outcomes().len(), None)?;
            if contest.readmit(arena, &index)?.is_some() {
                arena.ledger.confirm(values)?;
            }
        }
    }
    contest.race(arena, &doubtful)
}

fn explore(arena: &mut Arena<'_>, contest: &mut Contest<usize>) -> Result<()> {
    let (space, options, planned) = (arena.space, arena.stage.options, arena.planned());
    // The defaults ran well before the search, so a stored rejection was not their fault. Try them
    // again.
    if (contest.outcomes().get(&space.default)).is_none_or(|it| it.median_ns().is_none()) {
        contest.race(arena, &[space.default])?;
    }
    if planned == space.candidates.len() && !matches!(options.budget, Budget::Time(_)) {
        let untried = (0..planned).filter(|index| !contest.outcomes().contains_key(index));
        return contest.race(arena, &Vec::from_iter(untried));
    }
    if options.shard.is_some_and(|it| it.is_merge()) && matches!(options.budget, Budget::Time(_)) {
        // The shards have already spent the time budget.
        return Ok(());
    }
    let mut search = Search::new(space.points.clone(), options.seed);
    for (&index, outcome) in contest.outcomes() {
        search.observe(index, outcome.median_ns());
    }
    while contest.outcomes().len() < planned
        && arena.has_time()
        && let Some(index) = search.propose()
    {
        contest.race(arena, &[index])?;
        search.observe(index, contest.outcomes()[&index].median_ns());
    }
    Ok(())
}

/// The stored selection, if clean finals made it among these candidates and it is still right.
fn standing_verdict(
    arena: &mut Arena<'_>,
    contest: &mut Contest<usize>,
) -> Result<Option<Verdict>> {
    let timed = Vec::from_iter(contest.ranking().into_iter().map(|(index, _)| index));
    let (ledger, values) = (&arena.ledger, &arena.space.candidates);
    let finals = timed.iter().filter_map(|&index| {
        let (time, is_tied) = ledger.final_time(&values[index])?;
        Some((index, time, is_tied))
    });
    let finals = Vec::from_iter(finals);
    let stands = finals.len() > 1
        && finals.iter().all(|it| it.1.disturbed_percent == 0)
        && timed.iter().all(|index| contest.is_restored(index));
    match timed.iter().find(|&&it| ledger.is_selected(&values[it])) {
        Some(index) if stands => Ok(contest.readmit(arena, index)?.map(|_| (*index, finals))),
        _ => Ok(None),
    }
}

pub(crate) fn report(
    kernel: &str,
    space: &Space,
    contest: &Contest<usize>,
    verdict: Option<Verdict>,
) -> Result<KernelReport> {
    let rejected = (contest.outcomes().iter()).filter_map(|(&index, outcome)| match outcome {
        Outcome::Rejected(reason) => Some(Rejected {
            values: space.candidates[index].clone(),
            reason: reason.clone(),
        }),
        _ => None,
    });
    let rejected = Vec::from_iter(rejected);
    let Some((winner, finals)) = verdict else {
        return Err(all_rejected(kernel, &rejected));
    };
    let timed = |(index, time): (usize, Time)| {
        let finalist = finals.iter().find(|it| it.0 == index);
        let time = finalist.map_or(time, |it| it.1);
        Timed {
            values: space.candidates[index].clone(),
            median_ns: time.median_ns,
            samples: time.samples,
            is_default: index == space.default,
            is_cached: contest.is_restored(&index),
            is_tied: finalist.is_some_and(|it| it.2),
            is_finalist: finalist.is_some(),
            spread_ns: time.spread_ns,
            disturbance: (time.disturbed_percent > 0)
                .then(|| f64::from(time.disturbed_percent) / 100.0),
        }
    };
    let mut ranking = contest.ranking();
    let place = ranking.iter().position(|it| it.0 == winner);
    let selected = timed(ranking.remove(place.expect("a winner has a time")));
    let mut others = Vec::from_iter(ranking.into_iter().map(timed));
    others.sort_by(|left, right| left.median_ns.total_cmp(&right.median_ns));
    Ok(KernelReport {
        name: kernel.into(),
        selected,
        others,
        rejected,
        space: space.candidates.len(),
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
