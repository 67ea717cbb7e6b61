//! Making the profiled passes again while other work disturbs them.

use crate::Result;
use crate::slices::Choice;
use crate::watch::Seen;
use halmark_machine::Interference;
use halmark_runner::Warning;

const MAX_TRIES: usize = 3;

/// What one run of the profiled passes gave.
pub(crate) struct Try {
    pub(crate) warnings: Vec<Warning>,
    pub(crate) seen: Vec<Seen>,
    pub(crate) choice: Choice,
}

impl Try {
    pub(crate) fn new(
        mut warnings: Vec<Warning>,
        seen: Vec<Seen>,
        slices: Vec<Interference>,
    ) -> Self {
        let all = slices
            .iter()
            .fold(Interference::default(), |sum, it| sum + *it);
        // The recorder tells of disturbed times itself, since it may have clean ones in their place.
        warnings.retain(|it| match it {
            Warning::Disturbed { .. } => false,
            _ => !(it.is_advice() && all.is_disturbed()),
        });
        let choice = Choice::among(slices);
        Self {
            warnings,
            seen,
            choice,
        }
    }

    /// How many launches this try would mark as disturbed, and the share that their samples lost.
    fn badness(&self) -> (usize, f64) {
        let doubts = self
            .seen
            .iter()
            .map(|it| self.choice.apply(&it.samples_us).doubt);
        (
            doubts.filter(|it| it.is_disturbed()).count(),
            self.choice.interference().share(),
        )
    }
}

pub(crate) fn least_disturbed(mut run: impl FnMut() -> Result<Try>) -> Result<Try> {
    let mut best = run()?;
    for _ in 1..MAX_TRIES {
        let badness @ (1.., _) = best.badness() else {
            break;
        };
        let next = run()?;
        if next.badness() < badness {
            best = next;
        }
    }
    Ok(best)
}
