//! `halmark compare`: two modules in interleaved pairs, or two reports.

use super::{only_function, print};
use crate::exit::{Exit, both, usage};
use crate::flags::{CallFlags, DeviceFlags, ToleranceFlags, TunedFlags, tell_tuning};
use crate::interrupt::Interrupt;
use crate::terminal::{self, ProgressLine};
use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use halmark_compare::{
    Comparison, Contender, ErrorKind, Options, Report, compare_programs, compare_reports,
};
use halmark_file::OutputFile;
use halmark_hal::{Device, DeviceKind};
use halmark_host::{LoadOptions, Source, Workload, describe_device};
use halmark_html::ComparedRow;
use halmark_runner::{Benchmark, parse_duration};
use halmark_tune::cache::Lookup;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(Debug, Args)]
pub(crate) struct CompareFlags {
    /// The module before the change (.vmfb, .wgsl or .toml), or its JSON report
    #[arg(long, value_name = "FILE")]
    baseline: PathBuf,
    /// The module after the change, or its JSON report
    #[arg(long, value_name = "FILE")]
    candidate: PathBuf,
    /// The change that matters, such as 2% or 0.02; a confident slowdown beyond it gives status 3
    #[arg(long, value_name = "SHARE", default_value = "2%", value_parser = threshold)]
    threshold: f64,
    /// How long to measure if the verdict is not settled sooner
    #[arg(long, value_name = "TIME", default_value = "10s", value_parser = budget)]
    budget: Duration,
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Also write the comparison as one HTML page
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// The iterations in a batch: asynchronous calls, or the repeat count of a dispatch benchmark
    #[arg(long, value_name = "N", default_value_t = 1)]
    batch_size: u32,
    /// The timelines that share an asynchronous batch
    #[arg(long, value_name = "N", default_value_t = 1)]
    batch_concurrency: u32,
    /// Accepted as in a benchmark; a comparison always has a row for each dispatch function
    #[arg(long, hide = true)]
    dispatch_statistics: bool,
    #[command(flatten)]
    call: CallFlags,
    #[command(flatten)]
    tuned: TunedFlags,
    #[command(flatten)]
    devices: DeviceFlags,
    #[command(flatten)]
    tolerance: ToleranceFlags,
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
enum Format {
    #[default]
    Console,
    Json,
    Markdown,
}

fn threshold(text: &str) -> Result<f64, &'static str> {
    let (number, scale) = text.strip_suffix('%').map_or((text, 1.0), |it| (it, 100.0));
    let share = number.trim().parse().ok().map(|it: f64| it / scale);
    (share.filter(|it| (0.0..1.0).contains(it)))
        .ok_or("write a share from 0 to below 100%, such as 2% or 0.02")
}

fn budget(text: &str) -> Result<Duration, &'static str> {
    (parse_duration(text).ok().filter(|it| !it.is_zero()))
        .ok_or("write a time above zero, such as 10s or 500ms")
}

pub(crate) fn run(flags: &CompareFlags) -> Result<()> {
    let mut options = Options::default();
    options.threshold = flags.threshold;
    options.budget = flags.budget;
    options.seed = flags.call.request().seed;
    options.batch_size = flags.batch_size;
    options.batch_concurrency = flags.batch_concurrency;
    options.tolerance = flags.tolerance.get();
    let page = flags.report.as_ref().map(OutputFile::open).transpose()?;

    let mut context = None;
    let (comparison, finished) = match [&flags.baseline, &flags.candidate].map(|it| is_report(it)) {
        [false, false] => measure(
            flags,
            &options,
            context.insert(halmark_report::Context::from_host()),
        )?,
        [true, true] => {
            let (baseline, candidate) = (read(&flags.baseline)?, read(&flags.candidate)?);
            (compare_reports(&baseline, &candidate, &options)?, Ok(()))
        }
        _ => {
            return Err(usage(
                "--baseline and --candidate must be two modules or two JSON reports, not one of each",
            ));
        }
    };
    let printed = print(&match flags.format {
        Format::Console => comparison.to_console(),
        Format::Json => comparison.to_json(),
        Format::Markdown => comparison.to_markdown(),
    });
    if let Some(page) = page {
        let mut shown = for_page(flags, &comparison);
        shown.context = context;
        page.write(|out| halmark_html::write_comparison(out, &shown))?;
    }
    both(printed, finished)?;
    ensure!(!comparison.is_regression(), Exit::Regression);
    Ok(())
}

fn for_page(flags: &CompareFlags, comparison: &Comparison) -> halmark_html::Comparison {
    let [baseline, candidate] = [&flags.baseline, &flags.candidate].map(|it| it.to_string_lossy());
    let mut page = halmark_html::Comparison::new(baseline, candidate, comparison.threshold);
    page.summary = comparison.summary();
    for row in &comparison.rows {
        let mut shown = ComparedRow::new(&row.name, row.verdict.as_str());
        shown.baseline_ns = Some(row.baseline_ns);
        shown.candidate_ns = Some(row.candidate_ns());
        shown.ratio = Some(row.ratio);
        shown.interval = row.interval;
        page.rows.push(shown);
    }
    for added in &comparison.added {
        let mut shown = ComparedRow::new(&added.name, "new");
        shown.candidate_ns = Some(added.time_ns);
        page.rows.push(shown);
    }
    for removed in &comparison.removed {
        let mut shown = ComparedRow::new(&removed.name, "removed");
        shown.baseline_ns = Some(removed.time_ns);
        page.rows.push(shown);
    }
    page
}

/// By its name, or else by its first byte. A pipe is not looked into, since that would consume it.
fn is_report(path: &Path) -> bool {
    let opens_with_brace = || {
        let mut first = [0];
        File::open(path)
            .and_then(|mut file| file.read_exact(&mut first))
            .is_ok()
            && first == *b"{"
    };
    path.extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("json"))
        || (path.is_file() && opens_with_brace())
}

fn read(path: &Path) -> Result<Report> {
    let parse = || anyhow::Ok(Report::read(File::open(path)?)?);
    parse().with_context(|| format!("cannot read {}", path.display()))
}

/// The comparison, and an error if an interrupt cut it short. `context` gains the devices.
fn measure(
    flags: &CompareFlags,
    options: &Options,
    context: &mut halmark_report::Context,
) -> Result<(Comparison, Result<()>)> {
    let open = |use_tuning| {
        let baseline =
            Side::open(flags, &flags.baseline, None, use_tuning).context("the baseline")?;
        let candidate = Side::open(flags, &flags.candidate, Some(&baseline), use_tuning);
        anyhow::Ok((baseline, candidate.context("the candidate")?))
    };
    let (mut baseline, mut candidate) = open(true)?;
    // Any edit of a shader misses the cache, and the lost tuning would pass for the edit's effect.
    if baseline.tuned_kernels() == candidate.tuned_kernels() {
        [&baseline.workload, &candidate.workload]
            .into_iter()
            .for_each(tell_tuning);
    } else {
        terminal::warning(
            "some kernel is tuned on one side only, so both run untuned; run `halmark tune` on both \
             to compare their best",
        );
        (baseline, candidate) = open(false)?;
    }
    let devices = [&baseline.devices[..], &candidate.devices].concat();
    for info in Device::distinct(&devices).into_iter().map(Device::info) {
        context.subject.devices.push(describe_device(info));
        if info.kind == DeviceKind::SoftwareGpu {
            terminal::note(format_args!(
                "{} is a software GPU, whose times say little about a real one",
                info.name
            ));
        }
    }
    let load_options = flags.call.load_options()?;
    let interrupt = Interrupt::catch()?;
    let mut line = ProgressLine::new();
    let compared = compare_programs(
        baseline.contender(&load_options),
        candidate.contender(&load_options),
        options,
        interrupt.flag(),
        &mut |rounds| line.draw(format_args!("comparing: round {}", rounds + 1)),
    );
    match compared {
        Ok(comparison) => Ok((comparison, interrupt.check())),
        Err(error) => Err(match error.kind() {
            ErrorKind::Cancelled => Exit::Interrupted.into(),
            ErrorKind::InvalidOption => usage(error),
            _ => error.into(),
        }),
    }
}

/// A module that is ready to be loaded any number of times.
struct Side {
    workload: Workload,
    benchmark: Benchmark,
    default_devices: Vec<String>,
    devices: Vec<Device>,
}

impl Side {
    fn open(
        flags: &CompareFlags,
        path: &Path,
        other: Option<&Self>,
        use_tuning: bool,
    ) -> Result<Self> {
        let source = Source::open(&[path])?;
        let request = flags.call.request();
        let (mut workloads, opened) = match use_tuning {
            true => flags.tuned.workloads(&source, &request, &flags.devices)?,
            false => (source.workloads(&request)?, None),
        };
        let (workload, benchmark) = only_function(&workloads)?;
        let function = benchmark.function();
        let benchmark = benchmark
            .clone()
            .with_inputs(flags.call.inputs(workload, function)?);
        workload
            .warnings(function)
            .iter()
            .for_each(terminal::warning);
        let default_devices = source.default_devices();
        // With workers of its own, one side's idle threads would compete with the other's busy ones.
        let shared = other.filter(|it| it.default_devices == default_devices);
        let devices = shared.map(|it| it.devices.clone()).or(opened);
        Ok(Self {
            devices: devices.map_or_else(|| flags.devices.open(&source), Ok)?,
            workload: workloads.swap_remove(0),
            benchmark,
            default_devices,
        })
    }

    fn tuned_kernels(&self) -> BTreeSet<&str> {
        let hits = self
            .workload
            .tuning()
            .iter()
            .filter(|(_, lookup)| matches!(lookup, Lookup::Hit(_)));
        hits.map(|(kernel, _)| kernel.as_str()).collect()
    }

    fn contender<'a>(&'a self, options: &'a LoadOptions) -> Contender<'a> {
        let fresh = |device: &Device| Device::new(device.backend().clone());
        Contender::new(self.benchmark.clone(), move || {
            self.workload
                .load(&Vec::from_iter(self.devices.iter().map(fresh)), options)
        })
    }
}
