//! The report as a Markdown page.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::{FileSummary, Findings, Hotspot, LeftOut, Tally, Totals, USUAL_RATIOS};
use crate::escape::markdown as escaped;
use crate::table::number::counted;
use crate::{Failure, RunStatus, operator_name};

const MAX_HOTSPOTS: usize = 20;

pub(super) fn page(findings: &Findings, totals: Totals, hotspots: &[Hotspot]) -> String {
    let files = &findings.files[..];
    let mut page = String::from("# Profile Update Report\n");
    let mut add = |title: &str, content: String| page += &section(title, &content);
    if let Some(status) = &findings.status {
        add("Operator Execution Status", execution(status));
    }
    add("Overview", overview(files.len(), totals));
    add("Update Summary", summary(files));
    add("Missing Shapes", tallies(files, |it| &it.missing));
    add("Deleted Empty Rows", tallies(files, |it| &it.deleted));
    add("Duplicate Signatures", tallies(files, |it| &it.duplicates));
    add("Duration Gap Hotspots", worst(hotspots));
    if let Some(status) = findings.status.as_ref().filter(|it| !it.failed.is_empty()) {
        add("Failures", failures(status));
    }
    if !findings.left_out.is_empty() {
        add("Operators Without a File", left_out(&findings.left_out));
    }
    page
}

/// The section that keeps the warnings in the saved report, if there are any.
pub(super) fn notes(warnings: &[String]) -> String {
    if warnings.is_empty() {
        return String::new();
    }
    let items = warnings.iter().map(|it| format!("- {}\n", escaped(it)));
    section("Notes", &items.collect::<String>())
}

fn section(title: &str, content: &str) -> String {
    format!("\n## {title}\n{content}")
}

fn execution(status: &RunStatus) -> String {
    let (succeeded, failed, skipped) = (status.succeeded, status.failed.len(), status.skipped);
    let mut text = format!("- Success: {succeeded}\n- Failed: {failed}\n- Skipped: {skipped}\n");
    for Failure { operator, reason } in &status.failed {
        text += &format!("  - FAILED: {}: {}\n", escaped(operator), escaped(reason));
    }
    text
}

fn overview(files: usize, totals: Totals) -> String {
    let counts = [
        ("CSV files touched", files),
        ("Rows updated", totals.updated),
        ("Rows added", totals.added),
        ("Rows deleted", totals.deleted),
        ("Rows unchanged", totals.unchanged),
        ("Duplicate signatures", totals.duplicates),
        ("Missing shapes", totals.missing),
        ("Hotspots", totals.hotspots),
    ];
    let disturbed = [
        ("Disturbed times stored", totals.disturbed),
        ("Disturbed times left out", totals.disturbed_left_out),
    ];
    let counts = (counts.into_iter()).chain(disturbed.into_iter().filter(|(_, count)| *count > 0));
    let (low, high) = USUAL_RATIOS.into_inner();
    let threshold = format!("microbench/profiling not in [{low:.2}x, {high:.2}x]");
    let rows = counts.map(|(metric, count)| [metric.to_owned(), count.to_string()]);
    let last = ["Gap threshold".to_owned(), threshold];
    table(["Metric", "Value"], rows.chain([last]))
}

fn summary(files: &[FileSummary]) -> String {
    let mut files = Vec::from_iter(files);
    files.sort_by_key(|it| (Reverse(it.added), Reverse(it.updated), &it.name));
    let header = [
        "Operator",
        "Updated",
        "Added",
        "Deleted",
        "Unchanged",
        "Missing Samples",
    ];
    let row = |file: &FileSummary| {
        [
            file.operator.clone(),
            file.updated.to_string(),
            file.added.to_string(),
            file.deleted.count.to_string(),
            file.unchanged.to_string(),
            examples(&file.missing),
        ]
    };
    table(header, files.into_iter().map(row))
}

fn tallies(files: &[FileSummary], tally: fn(&FileSummary) -> &Tally) -> String {
    let mut files = Vec::from_iter(files.iter().filter(|it| tally(it).count > 0));
    files.sort_by_key(|it| (Reverse(tally(it).count), &it.name));
    let row = |file: &FileSummary| {
        let count = tally(file).count.to_string();
        [file.operator.clone(), count, examples(tally(file))]
    };
    let header = ["Operator", "Count", "Examples"];
    table(header, files.into_iter().map(row))
}

fn examples(tally: &Tally) -> String {
    match tally.count {
        0 => "-".to_owned(),
        _ => tally.examples.join("; "),
    }
}

fn worst(hotspots: &[Hotspot]) -> String {
    let header = [
        "Operator",
        "MicroBench(us)",
        "Profiling(us)",
        "Abs Diff(us)",
        "MB/Profile",
        "Shape",
    ];
    let row = |hotspot: &Hotspot| {
        let [isolated, in_model, difference] = hotspot.gap.cells();
        let ratio = format!("{:.2}x", hotspot.gap.ratio());
        let (operator, label) = (hotspot.file.operator.clone(), hotspot.label.to_owned());
        [operator, isolated, in_model, difference, ratio, label]
    };
    table(header, hotspots.iter().take(MAX_HOTSPOTS).map(row))
}

fn failures(status: &RunStatus) -> String {
    let names = status.failed.iter().map(|it| operator_name(&it.operator));
    let operators = counted(BTreeSet::from_iter(names).len(), "operator");
    let rows = status
        .failed
        .iter()
        .map(|it| [it.operator.clone(), it.reason.clone()]);
    let table = table(["Operator", "Reason"], rows);
    format!("> [!WARNING]\n> {operators} failed, so some rows may lack new times.\n\n{table}")
}

fn left_out(operators: &[LeftOut]) -> String {
    let row = |it: &LeftOut| {
        let shapes = it.shapes.to_string();
        [it.operator.clone(), shapes, it.reason.clone()]
    };
    table(["Operator", "Shapes", "Note"], operators.iter().map(row))
}

fn table<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let mut table = vec![header.map(str::to_owned)];
    table.extend(rows.map(|row| row.map(|cell| escaped(&cell))));
    match table.len() {
        1 => "_None_\n".to_owned(),
        _ => halmark_text::markdown_table(&table, &[]),
    }
}
