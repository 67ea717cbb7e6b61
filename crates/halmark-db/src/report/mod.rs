//! What an update did, and the two files that keep it.

mod markdown;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use halmark_text::inert;

use crate::escape::guard_formula;
use crate::files::{OperatorFile, REPORTS};
use crate::store::Transaction;
use crate::table::{csv_writer, number};
use crate::{Result, RunStatus, UpdateOptions};

/// The ratios of isolated to in-model time between which a row is no hotspot.
const USUAL_RATIOS: std::ops::RangeInclusive<f64> = 0.8..=1.2;
const MAX_EXAMPLES: usize = 3;

/// What an update did, or on a dry run would do.
#[derive(Clone, Debug)]
pub struct Report {
    warnings: Vec<String>,
    markdown: String,
    saved: Vec<PathBuf>,
    totals: Totals,
}

impl Report {
    /// Warnings, one line each: first those of the options, then the update's own.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The report, without the warnings. It ends in a line break.
    pub fn markdown(&self) -> &str {
        &self.markdown
    }

    /// The saved report and the list of all hotspots. A dry run saves neither.
    pub fn saved(&self) -> &[PathBuf] {
        &self.saved
    }

    /// How many rows got a different time.
    pub fn updated(&self) -> usize {
        self.totals.updated
    }

    /// How many rows were appended.
    pub fn added(&self) -> usize {
        self.totals.added
    }

    /// How many rows were pruned.
    pub fn deleted(&self) -> usize {
        self.totals.deleted
    }

    /// How many measured rows kept their times because none was missing or the new ones were disturbed.
    pub fn unchanged(&self) -> usize {
        self.totals.unchanged
    }

    /// How many times were stored with the mark of disturbed samples.
    pub fn disturbed(&self) -> usize {
        self.totals.disturbed
    }

    /// How many measured rows take over 20% more or less time alone than inside a model, by times
    /// without a mark.
    pub fn hotspots(&self) -> usize {
        self.totals.hotspots
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Totals {
    updated: usize,
    added: usize,
    deleted: usize,
    unchanged: usize,
    disturbed: usize,
    disturbed_left_out: usize,
    duplicates: usize,
    missing: usize,
    hotspots: usize,
}

/// What an update collects for its report.
pub(crate) struct Findings {
    pub(crate) warnings: Vec<String>,
    pub(crate) files: Vec<FileSummary>,
    pub(crate) left_out: Vec<LeftOut>,
    status: Option<RunStatus>,
}

#[derive(Default)]
pub(crate) struct FileSummary {
    operator: String,
    name: String,
    pub(crate) updated: usize,
    pub(crate) added: usize,
    pub(crate) unchanged: usize,
    /// This and the next count times and not rows. Each row has two times.
    pub(crate) disturbed: usize,
    pub(crate) disturbed_left_out: usize,
    pub(crate) missing: Tally,
    pub(crate) deleted: Tally,
    pub(crate) duplicates: Tally,
    /// Each with its row's label.
    pub(crate) hotspots: Vec<(Gap, String)>,
}

impl FileSummary {
    pub(crate) fn new(file: &OperatorFile) -> Self {
        Self {
            operator: file.operator.clone(),
            name: file.name(),
            ..Self::default()
        }
    }
}

/// A count of rows, with the labels of the first few.
#[derive(Default)]
pub(crate) struct Tally {
    count: usize,
    examples: Vec<String>,
}

impl Tally {
    pub(crate) fn add(&mut self, label: impl FnOnce() -> String) {
        self.count += 1;
        if self.examples.len() < MAX_EXAMPLES {
            self.examples.push(label());
        }
    }
}

/// A measured operator that has no file.
pub(crate) struct LeftOut {
    pub(crate) operator: String,
    pub(crate) shapes: usize,
    pub(crate) reason: String,
}

/// A row's two times.
#[derive(Clone, Copy)]
pub(crate) struct Gap {
    pub(crate) isolated_us: f64,
    pub(crate) in_model_us: f64,
}

impl Gap {
    pub(crate) fn is_hotspot(self) -> bool {
        // In floating point, 2.4 / 3 falls just short of the bound that it lies on.
        const ROUNDING: f64 = 1e-14;
        let (low, high) = USUAL_RATIOS.into_inner();
        self.ratio() < low - ROUNDING || self.ratio() > high + ROUNDING
    }

    fn ratio(self) -> f64 {
        self.isolated_us / self.in_model_us
    }

    fn factor(self) -> f64 {
        self.ratio().max(self.ratio().recip())
    }

    fn difference_us(self) -> f64 {
        (self.isolated_us - self.in_model_us).abs()
    }

    /// Both times and their difference.
    fn cells(self) -> [String; 3] {
        [self.isolated_us, self.in_model_us, self.difference_us()].map(number::time)
    }
}

struct Hotspot<'a> {
    file: &'a FileSummary,
    gap: Gap,
    label: &'a str,
}

impl Findings {
    pub(crate) fn new(options: &UpdateOptions) -> Self {
        Self {
            warnings: options.warnings.clone(),
            files: Vec::new(),
            left_out: Vec::new(),
            status: options.status.clone(),
        }
    }

    pub(crate) fn into_report(self) -> Report {
        self.report(&self.hotspots())
    }

    /// Stages the report and the list of hotspots.
    pub(crate) fn save(self, folder: &Path, transaction: &mut Transaction) -> Result<Report> {
        let hotspots = self.hotspots();
        let mut report = self.report(&hotspots);
        let stamp = chrono::Local::now().format("%Y%m%d_%H%M%S").to_string();
        let [page, list] = free_paths(&folder.join(REPORTS), &stamp);
        let notes = markdown::notes(&report.warnings);
        let list_name = list.file_name().unwrap_or_default().display();
        let text = format!(
            "{}{notes}\nFull hotspot CSV: {list_name}\n",
            report.markdown
        );
        transaction.stage(&page, None, |file| file.write_all(text.as_bytes()))?;
        transaction.stage(&list, None, |file| write_hotspots(file, &hotspots))?;
        report.saved = vec![page, list];
        Ok(report)
    }

    fn report(&self, hotspots: &[Hotspot]) -> Report {
        let sum = |count: fn(&FileSummary) -> usize| self.files.iter().map(count).sum();
        let totals = Totals {
            updated: sum(|file| file.updated),
            added: sum(|file| file.added),
            deleted: sum(|file| file.deleted.count),
            unchanged: sum(|file| file.unchanged),
            disturbed: sum(|file| file.disturbed),
            disturbed_left_out: sum(|file| file.disturbed_left_out),
            duplicates: sum(|file| file.duplicates.count),
            missing: sum(|file| file.missing.count),
            hotspots: hotspots.len(),
        };
        Report {
            warnings: self.warnings.iter().map(|it| inert(it)).collect(),
            markdown: markdown::page(self, totals, hotspots),
            saved: Vec::new(),
            totals,
        }
    }

    /// The worst first.
    fn hotspots(&self) -> Vec<Hotspot<'_>> {
        let mut hotspots = Vec::new();
        for file in &self.files {
            for &(gap, ref label) in &file.hotspots {
                hotspots.push(Hotspot { file, gap, label });
            }
        }
        hotspots.sort_by(|a, b| {
            let by_factor = b.gap.factor().total_cmp(&a.gap.factor());
            by_factor
                .then(b.gap.difference_us().total_cmp(&a.gap.difference_us()))
                .then_with(|| b.file.operator.cmp(&a.file.operator))
        });
        hotspots
    }
}

/// A later report of the same second gets a number.
fn free_paths(directory: &Path, stamp: &str) -> [PathBuf; 2] {
    let paths = |stamp: &str| {
        [
            directory.join(format!("profile_update_report_{stamp}.md")),
            directory.join(format!("duration_gap_hotspots_full_{stamp}.csv")),
        ]
    };
    let mut free = paths(stamp);
    let mut number = 1;
    while free.iter().any(|path| path.exists()) {
        number += 1;
        free = paths(&format!("{stamp}_{number}"));
    }
    free
}

fn write_hotspots(file: &mut dyn Write, hotspots: &[Hotspot]) -> io::Result<()> {
    let mut writer = csv_writer(file);
    writer.write_record([
        "Operator",
        "CSV Name",
        "MicroBench(us)",
        "Profiling(us)",
        "Abs Diff(us)",
        "MB/Profile",
        "Shape",
    ])?;
    let shown = |text: &str| guard_formula(&inert(text)).into_owned();
    for Hotspot { file, gap, label } in hotspots {
        let [isolated, in_model, difference] = gap.cells();
        writer.write_record([
            &shown(&file.operator),
            &shown(&file.name),
            &isolated,
            &in_model,
            &difference,
            &format!("{:.6}", gap.ratio()),
            &shown(label),
        ])?;
    }
    writer.flush()
}
