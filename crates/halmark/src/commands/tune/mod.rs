//! `halmark tune`: the fastest correct values of each kernel.

mod report;

use super::{print, print_json};
use crate::exit::{Exit, both};
use crate::flags::{CacheFlags, CallFlags, DeviceFlags, ExpectationFlags, Listing, ModuleFlags};
use crate::interrupt::Interrupt;
use crate::terminal::{self, ProgressLine};
use anyhow::{Context, Result, bail};
use clap::Args;
use halmark_file::OutputFile;
use halmark_graph::manifest::{Manifest, Settings};
use halmark_host::{Request, describe_device};
use halmark_html::write_tuning;
use halmark_program::{Function, Value, expand_auto_inputs, find_function, parse_inputs};
use halmark_runner::parse_duration;
use halmark_tensor::ValueParser;
use halmark_tune::cache::CacheFile;
use halmark_tune::{Budget, Case, ErrorKind, Options, Progress};
use report::{describe, to_json, to_section, to_table};
use serde_json::json;
use std::ops::ControlFlow;
use std::path::PathBuf;

#[derive(Debug, Args)]
pub(crate) struct TuneFlags {
    #[command(flatten)]
    module: ModuleFlags,
    #[command(flatten)]
    call: CallFlags,
    /// A bare shader's candidates for an override or a constant
    #[arg(long, value_name = "NAME=VALUE,...", help_heading = "Search")]
    tune: Vec<String>,
    /// How much to try for each kernel: a number of candidates such as 40, or a time such as 10s [default: 64 candidates or a fifth, whichever is more]
    #[arg(long, value_name = "N|TIME", value_parser = budget, help_heading = "Search")]
    budget: Option<Budget>,
    /// The timed calls of a candidate; a clear loser gets fewer, and a finalist more
    #[arg(long, value_name = "N", help_heading = "Search")]
    #[arg(default_value_t = Options::default().samples)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=100_000))]
    samples: u32,
    /// The form of the report
    #[arg(long, value_enum, default_value_t, help_heading = "Reports")]
    format: Listing,
    /// Also write the candidates as one HTML page
    #[arg(long, value_name = "FILE.html", help_heading = "Reports")]
    report: Option<PathBuf>,
    #[command(flatten)]
    cache: CacheFlags,
    #[command(flatten)]
    devices: DeviceFlags,
    #[command(flatten)]
    expected: ExpectationFlags,
}

fn budget(text: &str) -> Result<Budget, &'static str> {
    let budget = match text.trim_end().ends_with('s') {
        true => (parse_duration(text).ok().filter(|it| !it.is_zero())).map(Budget::Time),
        false => (text.parse().ok().filter(|&it| it > 0)).map(Budget::Candidates),
    };
    budget.ok_or("write a number of candidates, such as 40, or a time, such as 10s")
}

pub(crate) fn run(flags: &TuneFlags) -> Result<()> {
    let page = flags.report.as_ref().map(OutputFile::open).transpose()?;
    let source = flags.module.open()?;
    let request = flags.call.request();
    let mut targets = Vec::new();
    for target in source.tuning_targets(&request, &flags.tune)? {
        let (manifest, settings) = (target.manifest, target.settings);
        let mut options = Options::default();
        options.cases = cases(flags, &request, &manifest, &settings, target.shader_inputs)?;
        options.tolerance = flags.expected.tolerance.get();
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
    // A closed stdout must cost neither the later kernels nor the page.
    let mut printed = Ok(());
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
                    terminal::note("the finished measurements are saved; tune again to go on");
                    anyhow::Error::from(Exit::Interrupted)
                }
                _ => error.into(),
            })?;
            report.warnings.iter().for_each(terminal::warning);
            let mut notes: Vec<_> = report.warnings.iter().map(ToString::to_string).collect();
            for kernel in &report.kernels {
                sections.push(to_section(kernel, settings, std::mem::take(&mut notes)));
                match flags.format {
                    Listing::Console if printed.is_err() => {}
                    Listing::Console => printed = print(&to_table(kernel, settings)),
                    Listing::Json => kernels.push(to_json(kernel, settings)),
                }
            }
            anyhow::Ok(())
        });
    if flags.format == Listing::Json && (!kernels.is_empty() || interrupt.is_raised()) {
        printed = print_json(&json!({ "kernels": kernels }));
    }
    let written = match page {
        Some(page) if outcome.is_ok() || !sections.is_empty() => {
            page.write(|out| write_tuning(out, &context, &sections))
        }
        _ => Ok(()),
    };
    both(both(outcome, written.map_err(Into::into)), printed)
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
        case.expectation = flags.expected.expectation(function)?;
        anyhow::Ok(case)
    };
    let cases: Result<Vec<Case>> = functions.iter().map(case).collect();
    match functions.len() {
        1 => cases,
        _ => cases.context("the values given must fit every function, unless --function names one"),
    }
}
