//! The benchmark: flags, devices, program, runner, rows, reports.

use super::print;
use super::reporter::Reporter;
use crate::exit::{Exit, usage};
use crate::flags::{
    BenchmarkFlags, CallFlags, DeviceFlags, MeasureFlags, ReportFlags, ResultFlags, Results,
};
use crate::terminal::{self, inert};
use anyhow::{Result, bail, ensure};
use halmark_hal::Device;
use halmark_host::{Source, Workload, describe_device};
use halmark_report::{Context, Format, Runtime, name_width};
use halmark_runner::{Benchmark, Outcome, Runner};
use std::io::{self, BufWriter};

pub(crate) fn run(flags: &BenchmarkFlags) -> Result<()> {
    let wants_results = flags.enable_output_processing || flags.results.are_set();
    let plan = Plan {
        call: &flags.call,
        devices: &flags.devices,
        measure: &flags.measure,
        report: &flags.report,
        dispatch_statistics: flags.dispatch_statistics,
        results: wants_results.then_some(&flags.results),
    };
    plan.run(|| flags.module.open())
}

/// A benchmark of any source.
pub(super) struct Plan<'a> {
    pub(super) call: &'a CallFlags,
    pub(super) devices: &'a DeviceFlags,
    pub(super) measure: &'a MeasureFlags,
    pub(super) report: &'a ReportFlags,
    pub(super) dispatch_statistics: bool,
    pub(super) results: Option<&'a ResultFlags>,
}

impl Plan<'_> {
    pub(super) fn run(&self, open: impl FnOnce() -> Result<Source>) -> Result<()> {
        let mut options = self.measure.options()?;
        options.dispatch_statistics = self.dispatch_statistics;
        options.keep_outputs = self.results.is_some();
        options.time_unit = self.report.time_unit;
        let runner = Runner::new(options).map_err(usage)?;

        let source = open()?;
        let workloads = source.workloads(&self.call.request())?;
        let benchmarks = self.select(&workloads);
        if self.measure.benchmark_list_tests {
            return print(&String::from_iter(
                benchmarks.iter().map(|b| inert(&b.name()) + "\n"),
            ));
        }
        let results = self.plan_results(&benchmarks)?;

        let devices = self.devices.open(&source)?;
        let context = self.context(&source, &devices);
        let mut reporter =
            Reporter::start(self.report, context, self.name_width(&source, &benchmarks))?;
        let mut runner = runner.with_observer(&mut reporter);
        let mut outcomes = Vec::new();
        let ran = workloads.iter().try_for_each(|workload| {
            outcomes.extend(self.run_workload(&mut runner, workload, &devices)?);
            anyhow::Ok(())
        });
        // The points of a sweep that came before a failure are still worth their report.
        if ran.is_ok() || !outcomes.is_empty() {
            reporter.finish(&source, &outcomes)?;
        }
        ran?;
        self.conclude(results, &outcomes)
    }

    fn is_selected(&self, benchmark: &Benchmark) -> bool {
        self.measure.benchmark_filter.matches(&benchmark.name())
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

    fn run_workload(
        &self,
        runner: &mut Runner<'_>,
        workload: &Workload,
        devices: &[Device],
    ) -> Result<Vec<Outcome>> {
        let mut benchmarks = Vec::new();
        for benchmark in workload
            .benchmarks()
            .iter()
            .filter(|it| self.is_selected(it))
        {
            workload
                .warnings(benchmark.function())
                .iter()
                .for_each(terminal::warning);
            benchmarks.push(
                benchmark
                    .clone()
                    .with_inputs(workload.inputs(benchmark.function())?),
            );
        }
        if benchmarks.is_empty() {
            return Ok(Vec::new());
        }
        let mut program = workload.load(devices, &self.call.load_options())?;
        Ok(runner.run(program.as_mut(), &benchmarks)?)
    }

    fn plan_results(&self, benchmarks: &[&Benchmark]) -> Result<Option<Results<'_>>> {
        match (self.results, benchmarks) {
            (None, _) => Ok(None),
            (Some(flags), [only]) => flags.plan(only.function()).map(Some),
            (Some(_), _) => bail!(
                "output processing requires one function, and {} would run; name one with --function",
                benchmarks.len()
            ),
        }
    }

    fn context(&self, source: &Source, devices: &[Device]) -> Context {
        let mut context = Context::from_host();
        let subject = &mut context.subject;
        subject.runtime = Some(Runtime::new("halmark", env!("CARGO_PKG_VERSION")));
        subject.modules = source.files();
        subject.devices = devices
            .iter()
            .map(|device| describe_device(device.info()))
            .collect();
        subject.inputs = self.call.request().inputs;
        context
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
