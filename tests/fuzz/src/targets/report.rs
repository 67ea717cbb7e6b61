//! The JSON reports that `halmark compare` reads.

use std::sync::LazyLock;

use halmark_compare::{Options, Report, compare_reports};

use crate::Target;
use crate::support::{explained, format_sample};

pub(super) const TARGET: Target = Target {
    cases: 500,
    ..Target::new(harness, seeds)
};

const REPETITIONS: &str = r#"{"context": {"halmark": {"format_version": 1}}, "benchmarks": [
{"name": "f", "real_time": 1.0, "time_unit": "ms", "rate": NaN,
 "skipped": false},
{"name": "f", "real_time": 1.1, "time_unit": "ms"},
{"name": "f", "real_time": 900, "time_unit": "us"},
{"name": "dispatch_1_mm", "real_time": 5e5, "calls": 1, "percent": 50},
{"name": "dispatch_2_mm", "real_time": 4e5, "calls": 1, "percent": 40},
{"run_name": "g", "aggregate_name": "mean", "repetitions": 3, "real_time": 2},
{"run_name": "g", "aggregate_name": "stddev", "real_time": 0.1, "error_occurred": false}]}"#;

static KNOWN: LazyLock<Report> = LazyLock::new(|| Report::read(&seeds()[0][..]).unwrap());

fn harness(input: &[u8]) {
    let Some(report) = explained(Report::read(input)) else {
        return;
    };
    for [old, new] in [[&report, &report], [&KNOWN, &report], [&report, &KNOWN]] {
        let Some(comparison) = explained(compare_reports(old, new, &Options::default())) else {
            continue;
        };
        assert!(!(std::ptr::eq(old, new) && comparison.is_regression()));
        let numbers = |it: &halmark_compare::Row| [it.ratio, it.baseline_ns, it.candidate_ns()];
        assert!(comparison.rows.iter().flat_map(numbers).all(f64::is_finite));
        for text in [
            comparison.to_console(),
            comparison.to_markdown(),
            comparison.to_json(),
        ] {
            assert!(!text.contains(|it: char| it.is_control() && it != '\n'));
        }
    }
}

fn seeds() -> Vec<Vec<u8>> {
    vec![REPETITIONS.into(), format_sample("report-v1.json")]
}
