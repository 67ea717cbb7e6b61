//! The benchmark: flags, devices, program, runner, rows, reports.

mod call_times;
mod instruments;
mod reporter;
mod statistics;
mod subject;

use super::{devices, print};
use crate::exit::{Exit, both, usage};
use crate::flags::{
    BenchmarkFlags, CallFlags, DeviceFlags, DiagnosticFlags, MeasureFlags, ReportFlags,
    ResultFlags, Results, TunedFlags, tell_tuning,
};
use crate::interrupt::Interrupt;
use crate::terminal::{self, inert};
use anyhow::{Result, bail, ensure};
use halmark_hal::Device;
use halmark_host::{Source, Workload};
use halmark_profile::Session;
use halmark_report::{Context, Format, name_width};
use halmark_runner::{Benchmark, Options, Outcome, Runner};
use instruments::Instruments;
use reporter::Reporter;
use std::io::{self, BufWriter};

/// A benchmark's name without the suffix that every one has.
fn stem(benchmark: &str) -> &str {
    benchmark.trim_end_matches("/process_time/real_time")
}

pub(crate) fn run(flags: &BenchmarkFlags) -> Result<()> {
    if let Some(listing) = devices::listing(&flags.lists)? {
        return print(&listing);
    }
    let wants_results = flags.enable_output_processing || flags.results.are_set();
    let plan = Plan {
        call: &flags.call,
        tuned: &flags.tuned,
        devices: &flags.devices,
        measure: &flags.measure,
        report: &flags.report,
        diagnostics: &flags.diagnostics,
        dispatch_statistics: flags.profiling_flag().is_some(),
        results: wants_results.then_some(&flags.results),
    };
    plan.run(|| flags.module.open())
}

/// A benchmark of any source.
pub(super) struct Plan<'a> {
    pub(super) call: &'a CallFlags,
    pub(super) tuned: &'a TunedFlags,
    pub(super) devices: &'a DeviceFlags,
    pub(super) measure: &'a MeasureFlags,
    pub(super) report: &'a ReportFlags,
    pub(super) diagnostics: &'a DiagnosticFlags,
    pub(super) dispatch_statistics: bool,
    pub(super) results: Option<&'a ResultFlags>,
}

/// What a plan has opened.
struct Opened<'a> {
    source: &'a Source,
    workloads: &'a [Workload],
    selected: &'a [&'a Benchmark],
    devices: &'a [Device],
}

impl Plan<'_> {
    pub(super) fn run(&self, open: impl FnOnce() -> Result<Source>) -> Result<()> {
        let mut options = self.measure.options()?;
        options.dispatch_statistics = self.dispatch_statistics;
        options.keep_outputs = self.results.is_some();
        options.time_unit = self.report.time_unit();
        Runner::new(options.clone()).map_err(usage)?;
        let context = self.report.context()?;

        let source = open()?;
        let request = self.call.request();
        // Names need no device, unless a shader lacks a value that only the cache has.
        let listed = (self.measure.benchmark_list_tests).then(|| source.workloads(&request));
        let (workloads, devices) = match listed {
            Some(Ok(workloads)) => (workloads, None),
            _ => self.tuned.workloads(&source, &request, self.devices)?,
        };
        let selected = self.select(&workloads);
        if self.measure.benchmark_list_tests {
            if self.results.is_some() {
                terminal::warning(
                    "--benchmark_list_tests runs nothing, so no output is checked or saved",
                );
            }
            return print(&String::from_iter(
                selected.iter().map(|it| inert(&it.name()) + "\n"),
            ));
        }
        let results = self.plan_results(&selected)?;

        let devices = devices.map_or_else(|| self.devices.open(&source), Ok)?;
        self.running(&workloads).for_each(tell_tuning);
        let mut instruments = Instruments::open(self.diagnostics, &source)?;
        let devices = instruments.wrap(devices);
        let opened = Opened {
            source: &source,
            workloads: &workloads,
            selected: &selected,
            devices: &devices,
        };
        let measured = self.measure(&opened, &mut instruments, options, context);
        let closed = instruments.close();
        if self.diagnostics.print_statistics {
            statistics::print_memory(&devices);
        }
        let concluded = measured
            .and_then(|(outcomes, reported)| both(reported, self.conclude(results, &outcomes)));
        both(concluded, closed)
    }

    /// Runs the benchmarks and writes the reports, whose failure must not cost the outputs.
    fn measure(
        &self,
        opened: &Opened<'_>,
        instruments: &mut Instruments,
        options: Options,
        mut context: Context,
    ) -> Result<(Vec<Outcome>, Result<()>)> {
        let load_options = self.call.load_options()?;
        self.describe(opened, &options, &load_options, &mut context);
        let name_width = self.name_width(opened.source, opened.selected);
        let mut reporter = Reporter::start(self.report, context, name_width, instruments)?;
        let session = self.diagnostics.print_device_statistics.then(|| {
            terminal::warning("the times include the dispatch timing of --print_device_statistics");
            Session::start(opened.devices)
        });
        let session = session.transpose()?;

        let interrupt = Interrupt::catch()?;
        let mut runner = Runner::new(options)?
            .with_cancellation(interrupt.flag())
            .with_observer(&mut reporter);
        let mut outcomes = Vec::new();
        let ran = opened.workloads.iter().try_for_each(|workload| {
            let benchmarks = self.with_inputs(workload)?;
            if !benchmarks.is_empty() && !interrupt.is_raised() {
                let mut program = workload.load(opened.devices, &load_options)?;
                outcomes.extend(runner.run(program.as_mut(), &benchmarks)?);
            }
            anyhow::Ok(())
        });
        // The points of a sweep that came before a failure are still worth their report.
        let reported = match ran.is_ok() || !outcomes.is_empty() {
            true => reporter.finish(opened.source, &outcomes),
            false => Ok(()),
        };
        let ended = ran.and_then(|()| {
            if let Some(session) = session {
                statistics::print_dispatches(&session.finish()?);
            }
            interrupt.check()
        });
        match ended {
            Ok(()) => Ok((outcomes, reported)),
            Err(_) => both(reported, ended).map(|()| (outcomes, Ok(()))),
        }
    }

    fn is_selected(&self, benchmark: &Benchmark) -> bool {
        self.measure.benchmark_filter.matches(&benchmark.name())
    }

    /// The workloads that have a selected benchmark.
    fn running<'w>(&self, workloads: &'w [Workload]) -> impl Iterator<Item = &'w Workload> {
        (workloads.iter()).filter(|it| it.benchmarks().iter().any(|it| self.is_selected(it)))
    }

    fn select<'w>(&self, workloads: &'w [Workload]) -> Vec<&'w Benchmark> {
        let all = workloads.iter().flat_map(Workload::benchmarks);
        let selected: Vec<_> = all
            .clone()
            .filter(|benchmark| self.is_selected(benchmark))
            .collect();
        if selected.is_empty() {
            let names = Vec::from_iter(all.map(Benchmark::name)).join(", ");
            terminal::warning(format_args!("--benchmark_filter matches none of: {names}"));
        }
        selected
    }

    /// The workload's selected benchmarks, ready to run.
    fn with_inputs(&self, workload: &Workload) -> Result<Vec<Benchmark>> {
        let prepare = |benchmark: &Benchmark| {
            workload
                .warnings(benchmark.function())
                .iter()
                .for_each(terminal::warning);
            Ok(benchmark
                .clone()
                .with_inputs(self.call.inputs(workload, benchmark.function())?))
        };
        workload
            .benchmarks()
            .iter()
            .filter(|it| self.is_selected(it))
            .map(prepare)
            .collect()
    }

    fn plan_results(&self, benchmarks: &[&Benchmark]) -> Result<Option<Results<'_>>> {
        match (self.results, benchmarks) {
            (None, _) => Ok(None),
            (Some(flags), [only]) => flags.plan(only.function()).map(Some),
            (Some(_), _) => bail!(
                "output processing requires one function, and {} would run; name one with --function, \
                 and give one value for each --dim",
                benchmarks.len()
            ),
        }
    }

    /// Wide enough for every row, so that the table has one header.
    fn name_width(&self, source: &Source, benchmarks: &[&Benchmark]) -> usize {
        let kernels = if self.dispatch_statistics {
            source.kernels()
        } else {
            Vec::new()
        };
        let widths = benchmarks.iter().flat_map(|benchmark| {
            let rows = kernels
                .iter()
                .map(|kernel| name_width(&benchmark.dispatch_row_name(kernel), 1));
            rows.chain([name_width(
                &benchmark.name(),
                self.measure.benchmark_repetitions,
            )])
        });
        widths.max().unwrap_or(0)
    }

    fn conclude(&self, results: Option<Results<'_>>, outcomes: &[Outcome]) -> Result<()> {
        ensure!(
            outcomes.iter().all(|outcome| outcome.error.is_none()),
            Exit::Reported
        );
        let outputs = outcomes
            .first()
            .and_then(|outcome| outcome.outputs.as_ref());
        let (Some(results), Some(outputs)) = (results, outputs) else {
            return Ok(());
        };
        // A report for machines must stay the only thing on stdout.
        if self.report.benchmark_format == Format::Console {
            results.process(&mut BufWriter::new(io::stdout().lock()), outputs)
        } else {
            results.process(&mut BufWriter::new(io::stderr().lock()), outputs)
        }
    }
}
