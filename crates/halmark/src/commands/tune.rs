//! `halmark tune`: the fastest correct values of each kernel.

use super::{print, print_json};
use crate::exit::Exit;
use crate::flags::{CacheFlags, CallFlags, DeviceFlags, Listing, ModuleFlags, ResultFlags};
use crate::interrupt::Interrupt;
use crate::terminal::{self, ProgressLine};
use anyhow::{Context, Result, bail};
use clap::Args;
use halmark_graph::manifest::{Manifest, Number, Settings};
use halmark_host::{Request, describe_device};
use halmark_html::{Candidate, TunedKernel, write_tuning};
use halmark_program::{Function, Value, expand_auto_inputs, find_function, parse_inputs};
use halmark_report::ReportFile;
use halmark_runner::parse_duration;
use halmark_tensor::ValueParser;
use halmark_tune::cache::CacheFile;
use halmark_tune::{Budget, Case, ErrorKind, KernelReport, Options, Progress, Timed, label};
use serde_json::json;
use std::ops::ControlFlow;
use std::path::PathBuf;

/// The most ranks and rejections that a table lists. JSON has all of them.
const MAX_ROWS: usize = 12;

#[derive(Debug, Args)]
pub(crate) struct TuneFlags {
    #[command(flatten)]
    module: ModuleFlags,
    #[command(flatten)]
    call: CallFlags,
    /// A bare shader's candidates for an override or a constant
    #[arg(long, value_name = "NAME=VALUE,...", help_heading = "Search")]
    tune: Vec<String>,
    /// For each kernel, a number of candidates such as 40, or a time such as 10s [default: 64 candidates or a fifth, whichever is more]
    #[arg(long, value_name = "N|TIME", value_parser = budget, help_heading = "Search")]
    budget: Option<Budget>,
    /// The timed calls of a candidate; a clear loser gets fewer, and a finalist more
    #[arg(long, value_name = "N", help_heading = "Search")]
    #[arg(default_value_t = Options::default().samples)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=100_000))]
    samples: u32,
    /// The form of the report
    #[arg(long, value_enum, default_value_t, help_heading = "Search")]
    format: Listing,
    /// Write the candidates to this file as well, as one HTML page
    #[arg(long, value_name = "FILE.html", help_heading = "Search")]
    report: Option<PathBuf>,
    #[command(flatten)]
    cache: CacheFlags,
    #[command(flatten)]
    devices: DeviceFlags,
    #[command(flatten)]
    results: ResultFlags,
}

fn budget(text: &str) -> Result<Budget, &'static str> {
    let budget = match text.trim_end().ends_with('s') {
        true => (parse_duration(text).ok().filter(|it| !it.is_zero())).map(Budget::Time),
        false => (text.parse().ok().filter(|&it| it > 0)).map(Budget::Candidates),
    };
    budget.ok_or("write a number of candidates, such as 40, or a time, such as 10s")
}

pub(crate) fn run(flags: &TuneFlags) -> Result<()> {
    flags.results.refuse_targets("tune")?;
    let page = flags.report.as_ref().map(ReportFile::open).transpose()?;
    let source = flags.module.open()?;
    let request = flags.call.request();
    let mut targets = Vec::new();
    for target in source.tuning_targets(&request, &flags.tune)? {
        let (manifest, settings) = (target.manifest, target.settings);
        let mut options = Options::default();
        options.cases = cases(flags, &request, &manifest, &settings, target.shader_inputs)?;
        options.tolerance = flags.results.tolerance();
        options.budget = flags.budget.unwrap_or_default();
        options.seed = request.seed;
        options.samples = flags.samples;
        targets.push((manifest, settings, options));
    }
    let cache = CacheFile::new(flags.cache.path()?);
    let device = match &flags.devices.open(&source)?[..] {
        [device] if device.info().loads(halmark_wgpu::WGSL_FORMAT) => device.clone(),
        _ => bail!("WGSL runs on one GPU device; use --device=wgpu"),
    };

    let mut context = halmark_report::Context::from_host();
    context.subject.modules = source.files();
    context.subject.devices.push(describe_device(device.info()));

    let interrupt = Interrupt::catch()?;
    let mut kernels = Vec::new();
    let mut sections = Vec::new();
    let outcome = targets
        .iter()
        .try_for_each(|(manifest, settings, options)| {
            let mut line = ProgressLine::new();
            let observer = |progress: &Progress<'_>| {
                line.draw(describe(progress));
                match interrupt.is_raised() {
                    true => ControlFlow::Break(()),
                    false => ControlFlow::Continue(()),
                }
            };
            let report = halmark_tune::tune(&device, manifest, settings, &cache, options, observer);
            line.erase();
            let report = report.map_err(|error| match error.kind() {
                ErrorKind::Cancelled => {
                    terminal::say("note: the finished measurements are saved; tune again to go on");
                    anyhow::Error::from(Exit::Interrupted)
                }
                _ => error.into(),
            })?;
            report.warnings.iter().for_each(terminal::warning);
            let mut notes: Vec<_> = report.warnings.iter().map(ToString::to_string).collect();
            for kernel in &report.kernels {
                sections.push(to_section(kernel, settings, std::mem::take(&mut notes)));
                match flags.format {
                    Listing::Console => print(&to_table(kernel, settings))?,
                    Listing::Json => kernels.push(to_json(kernel, settings)),
                }
            }
            anyhow::Ok(())
        });
    if flags.format == Listing::Json && (!kernels.is_empty() || interrupt.is_raised()) {
        print_json(&json!({ "kernels": kernels }))?;
    }
    let written = match page {
        Some(page) if outcome.is_ok() || !sections.is_empty() => {
            page.write(|out| write_tuning(out, &context, &sections))
        }
        _ => Ok(()),
    };
    outcome.and(written.map_err(Into::into))
}

/// `inputs` are those of a bare shader.
fn cases(
    flags: &TuneFlags,
    request: &Request,
    manifest: &Manifest,
    settings: &Settings,
    inputs: Option<Vec<Value>>,
) -> Result<Vec<Case>> {
    let mut functions = manifest.functions(settings)?;
    if let Some(name) = &request.function {
        functions = vec![find_function(&functions, name)?.clone()];
    }
    let case = |function: &Function| {
        let mut case = Case::new(&function.name);
        case.inputs.clone_from(&inputs);
        if inputs.is_none() && !request.inputs.is_empty() {
            let texts = expand_auto_inputs(function, &request.inputs)?;
            let parser = ValueParser::default().with_seed(request.seed);
            case.inputs = Some(parse_inputs(function, &texts, parser)?);
        }
        case.expectation = flags.results.expectation(function)?;
        anyhow::Ok(case)
    };
    let cases: Result<Vec<Case>> = functions.iter().map(case).collect();
    match functions.len() {
        1 => cases,
        _ => cases.context("the values given must fit every function, unless --function names one"),
    }
}

fn describe(progress: &Progress<'_>) -> String {
    let best = (progress.best_ns).map_or_else(String::new, |it| format!(", best {}", time(it)));
    let next = progress
        .values
        .map_or("retiming the finalists".into(), label);
    format!(
        "{}: {}/{}{best}: {next}",
        progress.kernel, progress.tried, progress.planned
    )
}

fn time(nanoseconds: f64) -> String {
    match nanoseconds {
        ..1e3 => format!("{nanoseconds:.0} ns"),
        ..1e6 => format!("{:.2} us", nanoseconds / 1e3),
        _ => format!("{:.2} ms", nanoseconds / 1e6),
    }
}

fn speedup(kernel: &KernelReport, candidate: &Timed) -> Option<f64> {
    Some(kernel.default_median_ns()? / candidate.median_ns)
}

fn name(kernel: &KernelReport, settings: &Settings) -> String {
    match settings.label().as_str() {
        "" => kernel.name.clone(),
        dims => format!("{}/{dims}", kernel.name),
    }
}

/// The selected values with their gain, and what became of the candidates.
fn summary(kernel: &KernelReport) -> [String; 2] {
    let gain = match speedup(kernel, &kernel.selected) {
        _ if kernel.selected.is_default => "the default".into(),
        Some(speedup) => format!("{speedup:.2}x as fast as the default"),
        None => "the default is rejected".into(),
    };
    let counts = format!(
        "{} candidates: {} measured, {} cached, {} rejected",
        kernel.space,
        kernel.measured(),
        kernel.cached(),
        kernel.rejected.len(),
    );
    [
        format!("{}, {gain}", label(&kernel.selected.values)),
        counts,
    ]
}

fn to_section(kernel: &KernelReport, settings: &Settings, notes: Vec<String>) -> TunedKernel {
    let candidates = kernel.ranking().enumerate().map(|(rank, timed)| {
        let samples = timed.samples as u64;
        let mut candidate = Candidate::new(label(&timed.values), timed.median_ns, samples);
        candidate.is_selected = rank == 0;
        candidate.is_tied = timed.is_tied;
        candidate.is_default = timed.is_default;
        candidate
    });
    let mut section = TunedKernel::new(name(kernel, settings), candidates.collect());
    let [selected, counts] = summary(kernel);
    section.summary = vec![format!("Selected {selected}."), format!("{counts}.")];
    section.notes = notes;
    section.rejections = (kernel.rejected.iter())
        .map(|it| (label(&it.values), it.reason.trim_end().to_owned()))
        .collect();
    section
}

fn to_table(kernel: &KernelReport, settings: &Settings) -> String {
    let name = name(kernel, settings);
    let [selected, counts] = summary(kernel);
    let mut text = terminal::inert(&format!("{name}: selected {selected}\n{counts}\n\n"));
    let mut rows = vec![["Rank", "Values", "Median", "Speed-up", "Samples", ""].map(String::from)];
    let ranking = kernel.ranking().enumerate();
    for (rank, candidate) in ranking.filter(|(rank, it)| *rank < MAX_ROWS || it.is_default) {
        let notes = [
            (rank == 0, "selected"),
            (candidate.is_tied, "tie"),
            (candidate.is_default, "default"),
        ];
        let notes: Vec<_> = notes.iter().filter(|it| it.0).map(|it| it.1).collect();
        rows.push([
            (rank + 1).to_string(),
            label(&candidate.values),
            time(candidate.median_ns),
            speedup(kernel, candidate).map_or("-".into(), |it| format!("{it:.2}x")),
            candidate.samples.to_string(),
            notes.join(", "),
        ]);
    }
    text += &terminal::table(&rows);
    for rejected in kernel.rejected.iter().take(MAX_ROWS) {
        let reason = rejected.reason.trim_end().replace('\n', "\n    ");
        text += &terminal::inert(&format!("rejected {}: {reason}\n", label(&rejected.values)));
    }
    let hidden = kernel.ranking().count() - (rows.len() - 1)
        + kernel.rejected.len().saturating_sub(MAX_ROWS);
    if hidden > 0 {
        text += &format!("and {hidden} more, which --format=json lists\n");
    }
    text + "\n"
}

fn values_to_json(values: &[(String, Number)]) -> serde_json::Value {
    let number = |value: Number| match value {
        Number::Integer(value) => json!(value),
        Number::Boolean(value) => json!(value),
        _ => json!(value.to_f64()),
    };
    (values.iter().map(|(name, value)| (name, number(*value)))).collect()
}

fn to_json(kernel: &KernelReport, settings: &Settings) -> serde_json::Value {
    let candidates = kernel.ranking().map(|candidate| {
        json!({
            "values": values_to_json(&candidate.values),
            "median_ns": candidate.median_ns,
            "samples": candidate.samples,
            "default": candidate.is_default,
            "cached": candidate.is_cached,
            "tied": candidate.is_tied,
        })
    });
    let rejected = (kernel.rejected.iter())
        .map(|it| json!({ "values": values_to_json(&it.values), "reason": it.reason }));
    json!({
        "name": kernel.name,
        "dims": settings.dims().iter().cloned().collect::<serde_json::Value>(),
        "selected": values_to_json(&kernel.selected.values),
        "median_ns": kernel.selected.median_ns,
        "default_median_ns": kernel.default_median_ns(),
        "speedup": speedup(kernel, &kernel.selected),
        "space": kernel.space,
        "measured": kernel.measured(),
        "cached": kernel.cached(),
        "rejected": rejected.collect::<Vec<_>>(),
        "candidates": candidates.collect::<Vec<_>>(),
    })
}
