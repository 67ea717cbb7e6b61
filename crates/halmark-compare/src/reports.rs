//! Compares reports in Google Benchmark's JSON format.

use crate::matching::match_names;
use crate::{Comparison, Error, ErrorKind, Options, RISK, Result, Row, Unmatched, Verdict};
use halmark_report::TimeUnit;
use halmark_stats::{Estimate, Summary};
use halmark_text::inert;
use serde_json::Value;
use std::collections::{BTreeMap, HashMap};
use std::io::Read;
use std::ops::RangeInclusive;

const LEAST_REPETITIONS: usize = 3;
/// Beyond these, a ratio of two times could overflow.
const PLAUSIBLE_NS: RangeInclusive<f64> = 1e-30..=1e30;
const MAX_REPORT_BYTES: u64 = 512 << 20;
/// The newest `context.halmark.format_version` whose keys are known to mean what is read here.
const FORMAT_VERSION: u64 = 1;

/// The real times in a Google Benchmark JSON report.
#[derive(Clone, Debug)]
pub struct Report {
    series: Vec<Series>,
    /// What was measured and where, as far as the report says.
    conditions: BTreeMap<String, String>,
}

/// All rows of one benchmark or kernel, in nanoseconds.
#[derive(Clone, Debug, Default)]
struct Series {
    name: String,
    is_kernel: bool,
    times: Vec<f64>,
    /// The times that other work on the machine set.
    disturbed: Vec<f64>,
    has_disturbed_rows: bool,
    mean: Option<f64>,
    stddev: Option<f64>,
    aggregated: usize,
    failure: Option<String>,
}

/// An error of one line, whatever the report's names hold.
fn invalid(message: impl ToString) -> Error {
    Error::new(ErrorKind::Report, inert(&message.to_string()))
}

impl Report {
    /// As [`Report::parse`], from at most 512 MiB of UTF-8 or UTF-16.
    pub fn read(reader: impl Read) -> Result<Self> {
        Self::read_up_to(reader, MAX_REPORT_BYTES)
    }

    fn read_up_to(reader: impl Read, limit: u64) -> Result<Self> {
        let mut bytes = Vec::new();
        (reader.take(limit + 1).read_to_end(&mut bytes)).map_err(invalid)?;
        if bytes.len() as u64 > limit {
            return Err(invalid(format!(
                "the report is larger than the limit of {} MiB; write it with \
                 --benchmark_report_aggregates_only",
                limit >> 20
            )));
        }
        let text = halmark_text::decode(&bytes);
        Self::parse(
            &text.ok_or_else(|| invalid("the report is not text in UTF-8; save it as that"))?,
        )
    }

    /// Reads a report that has repetitions, their aggregates, or both.
    pub fn parse(json: &str) -> Result<Self> {
        let advice = "write one with --benchmark_out=FILE --benchmark_out_format=json";
        let document: Value = serde_json::from_str(&without_non_finite(json))
            .map_err(|error| invalid(format!("not a JSON report ({error}); {advice}")))?;
        let version = &document["context"]["halmark"]["format_version"];
        if !version.is_null() && version.as_u64().is_none_or(|it| it > FORMAT_VERSION) {
            return Err(invalid(format!(
                "the report has format version {version}, and this halmark reads version \
                 {FORMAT_VERSION}; use a newer halmark"
            )));
        }
        let rows = (document["benchmarks"].as_array()).ok_or_else(|| {
            invalid(format!(
                "not a report, since it lists no `benchmarks`; {advice}"
            ))
        })?;
        let (mut all, mut positions) = (Vec::new(), HashMap::new());
        for row in rows {
            let name = (row["run_name"].as_str().or(row["name"].as_str()))
                .ok_or_else(|| invalid("a row has no `name`"))?;
            let position = *positions.entry(name).or_insert(all.len());
            if position == all.len() {
                all.push(Series {
                    name: name.into(),
                    ..Series::default()
                });
            }
            all[position]
                .add(row)
                .map_err(|cause| invalid(format!("{name}: {cause}")))?;
        }
        for series in all
            .iter_mut()
            .filter(|it| it.times.len() < LEAST_REPETITIONS)
        {
            series.times.append(&mut series.disturbed);
        }
        Ok(Self {
            series: all,
            conditions: conditions(&document["context"]),
        })
    }

    fn measured(&self, is_kernel: bool) -> Vec<(&Series, f64)> {
        let of_kind = self.series.iter().filter(|it| it.is_kernel == is_kernel);
        of_kind.filter_map(|it| Some((it, it.typical()?))).collect()
    }
}

/// Those parts of a report's context that set its times, besides the module.
fn conditions(context: &Value) -> BTreeMap<String, String> {
    let text = |value: &Value| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned)
    };
    let ours = &context["halmark"];
    let mut found = BTreeMap::new();
    let mut add = |name: &str, value: &Value| {
        if !value.is_null() {
            let known = found.entry(name.to_owned()).or_insert_with(String::new);
            *known += if known.is_empty() { "" } else { ", " };
            *known += &text(value);
        }
    };
    let items = |key| ours[key].as_array().into_iter().flatten();
    items("inputs").for_each(|input| add("inputs", input));
    for device in items("devices") {
        ["name", "description", "driver"]
            .iter()
            .for_each(|key| add("devices", &device[key]));
        add("workers", &device["workers"]);
    }
    for owner in items("devices").chain([ours]) {
        let settings = owner["settings"].as_object().into_iter().flatten();
        settings.for_each(|(name, value)| add(name, value));
    }
    found
}

/// A sentence for each condition that differs. A report of another tool states none.
fn differences([old, new]: [&BTreeMap<String, String>; 2]) -> Vec<String> {
    let names = old
        .keys()
        .chain(new.keys().filter(|it| !old.contains_key(*it)));
    let difference = |name: &String| {
        let [old, new] = [old, new].map(|it| it.get(name).map_or("none", String::as_str));
        (old != new).then(|| format!("The reports differ in {name}, which may be what changed the time: {old} in the baseline, and {new} in the candidate."))
    };
    names
        .filter(|_| !old.is_empty() && !new.is_empty())
        .filter_map(difference)
        .collect()
}

/// Google Benchmark writes `NaN` and `Infinity` bare, which is not JSON. They become `null`.
fn without_non_finite(json: &str) -> String {
    let mend = |line: &str| {
        let value = line.trim_end().trim_end_matches(',');
        match value.rsplit_once("\": ") {
            Some((key, "NaN" | "-NaN" | "Infinity" | "-Infinity")) => {
                format!("{key}\": null{}", &line[value.len()..])
            }
            _ => line.into(),
        }
    };
    json.split_inclusive('\n').map(mend).collect()
}

impl Series {
    fn add(&mut self, row: &Value) -> Result<(), String> {
        if row["error_occurred"] == true {
            self.failure = Some(
                row["error_message"]
                    .as_str()
                    .unwrap_or("no reason given")
                    .into(),
            );
            return Ok(());
        }
        self.is_kernel |= row.get("calls").is_some() && row.get("percent").is_some();
        let time = || {
            let unit = row["time_unit"]
                .as_str()
                .unwrap_or("ns")
                .parse::<TimeUnit>();
            let unit = unit.map_err(|error| error.to_string())?;
            let time = row["real_time"].as_f64().map(|it| it * unit.nanoseconds());
            (time.filter(|it| it.is_finite() && *it >= 0.0))
                .ok_or_else(|| "`real_time` is not a number from zero up".to_owned())
        };
        let duration = || match time()? {
            0.0 => Ok(None),
            time if PLAUSIBLE_NS.contains(&time) => Ok(Some(time)),
            time => Err(format!("`real_time` is {time:e} ns, which nothing takes")),
        };
        self.has_disturbed_rows |= row["disturbed"] == true;
        match row["aggregate_name"].as_str() {
            None if row["skipped"] == true => {}
            None if row["disturbed"] == true => self.disturbed.extend(duration()?),
            None => self.times.extend(duration()?),
            Some("mean") => {
                self.mean = duration()?;
                let count = row["repetitions"].as_u64().or(row["iterations"].as_u64());
                self.aggregated = count.and_then(|it| it.try_into().ok()).unwrap_or(0);
            }
            Some("stddev") => self.stddev = time().ok(),
            Some(_) => {}
        }
        Ok(())
    }

    /// The mean time, which a report has whether or not it kept its repetitions.
    fn typical(&self) -> Option<f64> {
        match self.times.len() {
            0 => self.mean,
            count => Some(self.times.iter().map(|it| it / count as f64).sum()),
        }
    }

    /// Whether disturbed times are among those that count, for want of enough others.
    fn is_disturbed(&self) -> bool {
        self.has_disturbed_rows && self.disturbed.is_empty()
    }

    /// The logarithm of the mean time, whose error is the mean's relative error.
    fn log_time(&self) -> Option<Estimate> {
        let (stddev, count) = match self.times.len() {
            0 => (self.stddev?, self.aggregated),
            count => (Summary::of(&self.times).ok()?.stddev, count),
        };
        let mean = self
            .typical()
            .filter(|_| count >= LEAST_REPETITIONS && !self.is_disturbed())?;
        Estimate::of_mean(mean.ln(), stddev / mean, count).ok()
    }
}

/// Compares the benchmarks and kernels that both reports have.
///
/// A benchmark that failed in the candidate's report is an error, so that it passes no gate.
pub fn compare_reports(
    baseline: &Report,
    candidate: &Report,
    options: &Options,
) -> Result<Comparison> {
    options.check()?;
    let failures = |report: &Report, role: &str| {
        let describe = |it: &Series| {
            Some(format!(
                "{} failed in the {role}: {}",
                it.name,
                it.failure.as_ref()?
            ))
        };
        Vec::from_iter(report.series.iter().filter_map(describe))
    };
    if let Some(failure) = failures(candidate, "candidate").first() {
        return Err(invalid(failure));
    }
    let mut comparison = Comparison::new(options.threshold);
    comparison.notes = failures(baseline, "baseline");
    for is_kernel in [false, true] {
        let sides = [baseline, candidate].map(|report| report.measured(is_kernel));
        if is_kernel && sides[0].is_empty() != sides[1].is_empty() {
            comparison
                .notes
                .push("Only one report has kernels; make both with --dispatch_statistics".into());
            continue;
        }
        add_rows(&mut comparison, &sides);
        if comparison.rows.is_empty() {
            let names = |side: &[(&Series, f64)]| match side {
                [] => "none".into(),
                _ => Vec::from_iter(side.iter().map(|it| &*it.0.name)).join(", "),
            };
            let mut error = invalid(format!(
                "the reports have no measured benchmark in common: the baseline has {}, and the \
                 candidate has {}",
                names(&sides[0]),
                names(&sides[1])
            ));
            let failures = comparison.notes.iter().map(|it| format!("\n{}", inert(it)));
            error.message.extend(failures);
            return Err(error);
        }
    }
    let differences = differences([&baseline.conditions, &candidate.conditions]);
    comparison.notes.extend_from_slice(&differences);
    let mut all = baseline.series.iter().chain(&candidate.series);
    if all.any(|it| !it.is_kernel && it.is_disturbed()) {
        comparison.notes.push("Other work on the machine disturbed most repetitions of a report, so they give no verdict; measure it again on a quiet machine".into());
    } else if comparison.end_to_end().any(|row| row.interval.is_none()) {
        comparison.notes.push(format!(
            "A verdict needs {LEAST_REPETITIONS} or more repetitions on each side; measure with --benchmark_repetitions=10"
        ));
    } else if comparison.rows.iter().any(|row| row.interval.is_none()) {
        comparison.notes.push(
            "Kernels with too few rows are unclear; for their verdicts, compare the modules".into(),
        );
    }
    if differences.is_empty()
        && comparison
            .end_to_end()
            .any(|row| matches!(row.verdict, Verdict::Faster | Verdict::Slower))
    {
        let doubt = "A machine that was busier for one report looks like a change too; to rule \
                     that out, compare the modules";
        comparison.notes.push(doubt.into());
    }
    comparison.sort_kernels();
    Ok(comparison)
}

fn add_rows(comparison: &mut Comparison, sides: &[Vec<(&Series, f64)>; 2]) {
    let names = sides
        .each_ref()
        .map(|side| Vec::from_iter(side.iter().map(|it| &*it.0.name)));
    let matching = match_names([&names[0], &names[1]]);
    let risk = RISK / matching.pairs.len() as f64;
    for [old, new] in matching.pairs {
        let ((old, old_ns), (new, new_ns)) = (sides[0][old], sides[1][new]);
        let row = Row::new(
            [&old.name, &new.name],
            old.is_kernel,
            old_ns,
            new_ns / old_ns,
        );
        let log_ratio = (new.log_time().zip(old.log_time())).map(|(new, old)| new.minus(&old));
        comparison
            .rows
            .push(row.judged(log_ratio, risk, comparison.threshold));
    }
    let unmatched = |(series, time_ns): (&Series, f64)| Unmatched {
        name: series.name.clone(),
        time_ns,
    };
    comparison
        .removed
        .extend(matching.removed.iter().map(|&it| unmatched(sides[0][it])));
    comparison
        .added
        .extend(matching.added.iter().map(|&it| unmatched(sides[1][it])));
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn compare(baseline: &[Value], candidate: &[Value]) -> Result<Comparison> {
        let parse = |rows| Report::parse(&json!({ "benchmarks": rows }).to_string());
        compare_reports(&parse(baseline)?, &parse(candidate)?, &Options::default())
    }

    fn repetitions(times: &[f64]) -> Vec<Value> {
        let row = |time| json!({"name": "f", "real_time": time, "time_unit": "ms"});
        times.iter().map(row).collect()
    }

    #[test]
    fn aggregates_stand_in_for_repetitions_and_never_count_as_one() {
        let aggregates = [("mean", 1000.0), ("median", 7.0), ("stddev", 1.0), ("cv", 0.001)].map(|(name, time)| {
            json!({"run_name": "f", "aggregate_name": name, "repetitions": 3, "real_time": time, "time_unit": "us"})
        });
        let both = [&repetitions(&[0.999, 1.0, 1.001])[..], &aggregates].concat();
        let rows = compare(&aggregates, &both).unwrap().rows;
        assert_eq!((rows.len(), rows[0].verdict), (1, Verdict::Same));
        assert!((rows[0].ratio - 1.0).abs() < 1e-9);
    }

    #[test]
    fn too_few_repetitions_are_unclear_however_far_apart() {
        let comparison = compare(&repetitions(&[1.0; 2]), &repetitions(&[9.0; 9])).unwrap();
        assert_eq!(comparison.rows[0].verdict, Verdict::Unclear);
        assert!(comparison.notes[0].contains("--benchmark_repetitions"));
    }

    #[test]
    fn failures_and_strangers_are_errors() {
        let good = repetitions(&[1.0]);
        let failed = [json!({"name": "f", "error_occurred": true, "error_message": "lost"})];
        let other = [json!({"name": "g", "real_time": 1})];
        for (baseline, candidate, words) in [
            (&good[..], &failed[..], "f failed in the candidate: lost"),
            (&failed, &good, "f failed in the baseline: lost"),
            (&good, &other, "no measured benchmark in common"),
            (&good, &repetitions(&[-1.0]), "`real_time`"),
            (&repetitions(&[1e-320]), &good, "which nothing takes"),
        ] {
            let error = compare(baseline, candidate).unwrap_err().to_string();
            assert!(error.contains(words), "{error}");
        }
    }

    #[test]
    fn a_newer_format_is_refused() {
        let parse = |version: u64| {
            let context = json!({"halmark": {"format_version": version}});
            Report::parse(&json!({"context": context, "benchmarks": []}).to_string())
        };
        assert!(parse(1).is_ok());
        let error = parse(2).unwrap_err().to_string();
        assert!(error.contains("format version 2") && error.ends_with("a newer halmark"));
    }

    #[test]
    fn a_report_is_read_as_windows_saves_it_and_up_to_a_limit() {
        let text = "\u{feff}{\"benchmarks\": [{\"name\": \"f\",\r\n\"real_time\": 2}]}";
        let utf16 = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
        for bytes in [text.as_bytes(), &utf16] {
            assert_eq!(Report::read(bytes).unwrap().series[0].times, [2.0]);
        }
        let error = Report::read_up_to(std::io::repeat(b' '), 1 << 20).unwrap_err();
        assert!(error.to_string().contains("limit of 1 MiB"), "{error}");
    }

    #[test]
    fn bare_nan_is_read() {
        let text = "{\"benchmarks\": [{\"name\": \"f\",\n\"rate\": NaN,\n\"real_time\": 2}]}";
        assert_eq!(Report::parse(text).unwrap().series[0].times, [2.0]);
    }

    #[test]
    fn a_name_cannot_forge_a_line_of_an_error() {
        let baseline = r#"{"benchmarks": [{"name": "a\nb", "error_occurred": true}]}"#;
        let candidate = r#"{"benchmarks": [{"name": "\u001b\n", "real_time": 1}]}"#;
        let [baseline, candidate] = [baseline, candidate].map(|it| Report::parse(it).unwrap());
        let error = compare_reports(&baseline, &candidate, &Options::default()).unwrap_err();
        let end = "has \\u{1b}\\n\na\\nb failed in the baseline: no reason given";
        assert!(error.to_string().ends_with(end), "{error}");
    }
}
