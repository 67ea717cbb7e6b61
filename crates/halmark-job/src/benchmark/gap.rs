//! The note on kernels whose time alone is not their time in the model.

use halmark_report::{Counter, Row, RowKind};
use halmark_runner::Warning;
use halmark_text::inert;

/// How far a kernel's time alone may lie from its time in the model without a note.
const NOTABLE_GAP: f64 = 0.2;

/// Names the kernels that run differently alone, of those long enough for the clock to tell.
pub(super) fn gap_note(rows: &[Row], warnings: &[Warning]) -> Option<String> {
    let is_disturbed = |row: &Row| row.details.disturbed == Some(true);
    let sum: f64 = rows
        .iter()
        .filter_map(|row| row.details.end_to_end_share)
        .sum();
    // Rows that outlast their call were timed in a pass that something else slowed down.
    if sum > 1.0 + NOTABLE_GAP
        || warnings
            .iter()
            .any(|it| matches!(it, Warning::RowsDisagree { .. }))
        || rows
            .iter()
            .any(|row| row.kind != RowKind::Dispatch && is_disturbed(row))
    {
        return None;
    }
    let gap = |row: &Row| {
        let ratio = *row.counters.get(&Counter::IsolatedRatio)?;
        // An interruption inflates the mean in the model, so the typical call must be slower too.
        let typical_ns = row.details.per_call?.median_ns * row.counters.get(&Counter::Calls)?;
        let is_faster = ratio.max(row.details.isolated_ns? / typical_ns) < 1.0 - NOTABLE_GAP;
        let is_notable = (is_faster || ratio > 1.0 + NOTABLE_GAP)
            && row.details.below_clock_resolution != Some(true)
            && !is_disturbed(row);
        is_notable.then(|| {
            format!(
                "\n  {}: {ratio:.2} times its time in the model",
                inert(&row.name)
            )
        })
    };
    let gaps: String = rows.iter().filter_map(gap).collect();
    (!gaps.is_empty()).then(|| {
        format!(
            "these kernels take another time alone, which points to cache or scheduling effects; \
             look at what runs before them, not at their code:{gaps}"
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use halmark_report::Spread;

    /// Whether a kernel that takes half as long alone draws the note.
    fn is_noted(share: f64, [call, kernel]: [bool; 2]) -> bool {
        let mut rows = [
            Row::repetition("BM_main", 0, 1),
            Row::dispatch("BM_main/kernel")
                .with_counter(Counter::Calls, 1.0)
                .with_counter(Counter::IsolatedRatio, 0.5),
        ];
        rows[0].details.disturbed = Some(call);
        let details = &mut rows[1].details;
        (details.isolated_ns, details.per_call) = (Some(1e6), Some(Spread::new(2e6, 2e6, 2e6)));
        (details.end_to_end_share, details.disturbed) = (Some(share), Some(kernel));
        gap_note(&rows, &[]).is_some()
    }

    #[test]
    fn no_gap_is_noted_from_noise() {
        assert!(is_noted(0.95, [false, false]));
        assert!(!is_noted(1.7, [false, false]));
        assert!(!is_noted(0.95, [true, false]));
        assert!(!is_noted(0.95, [false, true]));
    }
}
