//! Updating an operator database from a long profile.

mod sample;

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use halmark_tests::Invocation;
use tempfile::TempDir;

use super::ratios::{Spread, alternate, at_most, judge, report};
use super::resources::{Usage, usage};
use super::{Bench, Case, case};
use sample::Sample;

const ROWS: usize = 1_000_000;

pub(super) fn cases() -> Vec<Case> {
    vec![
        case("database/million-rows", million_rows),
        case("database/ten-times-the-rows", ten_times_the_rows),
    ]
}

fn million_rows(bench: &Bench) -> Result<()> {
    let sample = Sample::new(ROWS)?;
    println!(
        "  profile      {} MB",
        sample.profile().metadata()?.len() / 1_000_000
    );
    let mut peaks = Vec::new();
    let pairs = alternate(|side| {
        if side == 1 {
            return bare_read_milliseconds(&sample.profile());
        }
        let usage = update(bench, &sample)?;
        peaks.push(usage.peak_mebibytes);
        Ok(usage.milliseconds)
    })?;
    report(["update", "csv alone"], "ms", &pairs, at_most(5.0));
    judge("peak MiB", Spread::of(peaks), at_most(200.0));
    Ok(())
}

fn ten_times_the_rows(bench: &Bench) -> Result<()> {
    let samples = [Sample::new(ROWS)?, Sample::new(ROWS / 10)?];
    let pairs = alternate(|side| Ok(update(bench, &samples[side])?.milliseconds))?;
    // The larger index outgrows the processor's caches.
    report(["1,000,000", "100,000"], "ms", &pairs, at_most(12.0));
    Ok(())
}

/// Starts from a fresh database each time, so that every run rewrites every file.
fn update(bench: &Bench, sample: &Sample) -> Result<Usage> {
    let database = TempDir::new()?;
    let size = || -> Result<u64> { Ok(database.path().join("Add.csv").metadata()?.len()) };
    sample.write_database(database.path())?;
    let size_before = size()?;
    let run = Invocation::new(&bench.binary)
        .args(["db", "update"])
        .path_arg("--database-path=", database.path())
        .path_arg("--prof-path=", sample.profile());
    let usage = usage(run)?;
    ensure!(size()? > size_before, "the update added no times");
    Ok(usage)
}

fn bare_read_milliseconds(profile: &Path) -> Result<f64> {
    let start = Instant::now();
    let mut reader = csv::Reader::from_path(profile)?;
    let mut record = csv::ByteRecord::new();
    let mut rows = 0;
    while reader.read_byte_record(&mut record)? {
        rows += 1;
    }
    ensure!(rows == ROWS, "the profile has {rows} rows");
    Ok(start.elapsed().as_secs_f64() * 1e3)
}
