//! Choices made over a set of rows before it is written.

use std::collections::HashSet;

use crate::{Aggregate, Row, RowKind, TimeUnit};

/// The rows without the repetitions that an aggregate sums up.
///
/// Dispatch rows and errors stay. So do the repetitions of a benchmark that has no aggregates,
/// which would otherwise vanish from the report.
pub fn aggregates_only(rows: &[Row]) -> Vec<Row> {
    fn benchmark(row: &Row) -> (usize, usize, &str) {
        (row.family_index, row.instance_index, &row.run_name)
    }
    let summed_up: HashSet<_> = rows
        .iter()
        .filter(|row| matches!(row.kind, RowKind::Aggregate(_)))
        .map(benchmark)
        .collect();
    rows.iter()
        .filter(|row| {
            !matches!(row.kind, RowKind::Repetition { .. }) || !summed_up.contains(&benchmark(row))
        })
        .cloned()
        .collect()
}

/// The coarsest unit, up to milliseconds, in which the console shows three significant digits of
/// the shortest real time among `rows`.
///
/// Zero times and measures of scatter do not count.
pub fn readable_unit(rows: &[Row]) -> TimeUnit {
    let shortest_ns = rows
        .iter()
        .filter(|row| {
            !matches!(
                row.kind,
                RowKind::Aggregate(Aggregate::Stddev | Aggregate::Cv)
            )
        })
        .map(|row| row.real_time_ns)
        .filter(|&time| time > 0.0)
        .fold(f64::INFINITY, f64::min);
    [TimeUnit::Millisecond, TimeUnit::Microsecond]
        .into_iter()
        .find(|unit| shortest_ns >= unit.nanoseconds() / 10.0)
        .unwrap_or(TimeUnit::Nanosecond)
}
