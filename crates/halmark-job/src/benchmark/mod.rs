//! The benchmark: a source on its devices, under the runner, into rows and files.

mod call_times;
mod events;
mod gap;
mod instruments;
mod job;
mod statistics;
mod subject;
mod watch;

pub use job::{BenchmarkJob, Diagnostics, Measure, Reporting};

use crate::loader::Loader;
use crate::outputs::Handling;
use crate::rescue::Kept;
use crate::{Engine, Error, Event, Output, Outputs, Result};
use events::Events;
use halmark_file::OutputFile;
use halmark_host::{Source, Workload};
use halmark_profile::Session;
use halmark_report::{ConsoleOptions, Context, Format, Row, aggregates_only, name_width};
use halmark_report::{write_json, write_report};
use halmark_runner::{Benchmark, Filter, MinTime, Options, Outcome, Runner};
use instruments::Instruments;
use job::Plan;
use serde_json::json;

/// What a benchmark measured.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Benchmarked {
    /// The machine, and what was measured on it.
    pub context: Context,
    /// For each benchmark: its repetitions, their aggregates, and its dispatch functions.
    pub rows: Vec<Row>,
    /// The outputs of the last measured call, if the job asked for them.
    pub outputs: Option<Outputs>,
    /// The benchmarks' names, if the job asked for those and no more.
    pub listed: Option<Vec<String>>,
}

impl Benchmarked {
    pub(crate) fn to_json(&self) -> String {
        if let Some(names) = &self.listed {
            return halmark_text::inert_json(&format!("{:#}\n", json!({ "names": names })));
        }
        let mut text = Vec::new();
        write_json(&mut text, &self.context, &self.rows).expect("memory takes any report");
        String::from_utf8_lossy(&text).into_owned()
    }
}

/// A benchmark's name without the suffix that every one has.
pub(crate) fn stem(benchmark: &str) -> &str {
    benchmark.trim_end_matches("/process_time/real_time")
}

/// The workloads that have a benchmark to run, each with those benchmarks.
type Selection<'a> = [(&'a Workload, Vec<&'a Benchmark>)];

impl Engine<'_> {
    /// Measures the job's functions. If any fails, the error has the rows. A job that watches only
    /// tells its results as events, and ends with an error once it is cancelled.
    pub fn benchmark(&self, job: &BenchmarkJob) -> Result<Benchmarked> {
        let mut plan = job.plan()?;
        if job.watch {
            return Err(self.watch(job));
        }
        if let Some(text) = &job.measure.benchmark_min_time
            && MinTime::lacks_unit(text)
        {
            self.warn(format_args!(
                "--benchmark_min_time={text} has no unit and means seconds; write {text}s, or a \
                 count such as 4x"
            ));
        }
        let is_counted = matches!(plan.options.min_time, MinTime::Iterations(_))
            && plan.options.precision.is_none();
        if job.call.setup.is_some() && !is_counted {
            self.note(
                "the number of calls after each --setup depends on their speed, and so does the state \
                 that they reach; fix it with a count such as --benchmark_min_time=32x, and no --precision",
            );
        }
        plan.events = Events::open(&job.measure.benchmark_perf_counters)?;
        let mut loader = Loader::new(self, &job.call, &job.devices)?;
        let source = loader.open(&job.module)?;
        // Names need no device, unless a shader lacks a value that only the cache has.
        let is_listing = job.measure.benchmark_list_tests;
        let workloads = match is_listing.then(|| source.workloads(&loader.request)) {
            Some(Ok(workloads)) => workloads,
            _ => loader.workloads(&source)?,
        };
        let selection = self.select(&workloads, &plan.filter);
        if !is_listing {
            return self.measure(job, plan, loader, &source, &selection, workloads.len() > 1);
        }
        if plan.options.keep_outputs {
            self.warn("--benchmark_list_tests runs nothing, so no output is checked or saved");
        }
        let listed = Some(selected(&selection).map(Benchmark::name).collect());
        Ok(Benchmarked {
            listed,
            ..Benchmarked::default()
        })
    }

    fn select<'w>(
        &self,
        workloads: &'w [Workload],
        filter: &Filter,
    ) -> Vec<(&'w Workload, Vec<&'w Benchmark>)> {
        let matching = |workload: &'w Workload| {
            let benchmarks = workload
                .benchmarks()
                .iter()
                .filter(|it| filter.matches(&it.name()));
            Some((workload, Vec::from_iter(benchmarks))).filter(|(_, found)| !found.is_empty())
        };
        let selection = Vec::from_iter(workloads.iter().filter_map(matching));
        if selection.is_empty() {
            let all = workloads.iter().flat_map(Workload::benchmarks);
            let names = Vec::from_iter(all.map(Benchmark::name)).join(", ");
            self.warn(format_args!("--benchmark_filter matches none of: {names}"));
        }
        selection
    }

    fn measure(
        &self,
        job: &BenchmarkJob,
        Plan {
            options,
            mut context,
            file_format,
            events,
            ..
        }: Plan,
        mut loader: Loader<'_>,
        source: &Source,
        selection: &Selection<'_>,
        is_sweep: bool,
    ) -> Result<Benchmarked> {
        let handling = options
            .keep_outputs
            .then(|| handling(job, selection))
            .transpose()?;
        let devices = loader.devices(source)?;
        selection.iter().for_each(|(it, _)| loader.tell_tuning(it));
        let load_options = self.load_options(source, &job.call.parameters)?;
        let file = job
            .reporting
            .benchmark_out
            .as_ref()
            .map(OutputFile::open)
            .transpose()?;
        let mut instruments = Instruments::open(self, &job.diagnostics, source, events)?;
        let devices = instruments.wrap(devices);
        context.subject =
            subject::describe(job, &options, &load_options, selection, is_sweep, &devices);
        context.subject.modules = source.files();
        let mut table = ConsoleOptions::default();
        table.name_width = widest_name(source, selection, &options);
        table.tabular_counters = job.reporting.benchmark_counters_tabular;
        self.tell(Event::Context {
            context: &context,
            name_width: table.name_width,
        });

        *self.rescue.lock() = Some(Kept {
            job: job.clone(),
            format: file_format,
            table: table.clone(),
            context: context.clone(),
            finished: Vec::new(),
            running: Default::default(),
        });

        let session = job.diagnostics.print_device_statistics.then(|| {
            self.warn("the times include the dispatch timing of --print_device_statistics");
            Session::start(&devices)
        });
        let session = session.transpose()?;
        self.tell(Event::Started);
        let name_layers = instruments.layer_namer();
        let mut runner = Runner::new(options)?
            .with_cancellation(self.cancel)
            .with_observer(&mut instruments);
        let mut outcomes = Vec::new();
        let ran = selection.iter().try_for_each(|(workload, benchmarks)| {
            let ready = benchmarks.iter().map(|it| loader.ready(workload, it));
            let benchmarks = ready.collect::<Result<Vec<_>>>()?;
            if self.check_cancelled().is_ok() {
                if let Some(kept) = &mut *self.rescue.lock() {
                    kept.running = (benchmarks[0].name(), 0, 1);
                }
                let mut program = loader.load(workload, &devices, &load_options)?;
                name_layers(workload);
                outcomes.extend(runner.run(program.as_mut(), &benchmarks)?);
            }
            Ok(())
        });

        *self.rescue.lock() = None;
        // The points of a sweep that came before a failure are still worth their report.
        let has_report = ran.is_ok() || !outcomes.is_empty();
        let mut rows = Vec::from_iter(outcomes.iter().flat_map(|it| instruments.rows(it)));
        if job.reporting.benchmark_report_aggregates_only {
            rows = aggregates_only(&rows);
        }
        let mut steps = Vec::new();
        if has_report {
            let saves_json = file.is_some() && file_format == Format::Json;
            if !job.without_hashes || saves_json || job.diagnostics.report.is_some() {
                context.subject.modules = source.hashed_files();
            }
            let write = |file: OutputFile| {
                Ok(file.write(|out| write_report(out, file_format, &table, &context, &rows))?)
            };
            steps.extend(file.map(write));
            steps.push(instruments.write_files(&context, &outcomes));
        }
        let ended = ran.and_then(|()| {
            if let Some(session) = session {
                self.tell(Event::Statistics(&statistics::of_dispatches(
                    &session.finish()?,
                )));
            }
            self.check_cancelled()?;
            outcomes.iter().find_map(failure).map_or(Ok(()), Err)
        });
        if job.diagnostics.print_statistics {
            statistics::of_memory(&devices).for_each(|text| self.tell(Event::Statistics(&text)));
        }
        let values = outcomes.first_mut().and_then(|it| it.outputs.take());
        let handled = handling.zip(values).filter(|_| ended.is_ok());
        let (outputs, handled) = handled
            .map(|(handling, values)| handling.apply(self, values))
            .unzip();
        steps.extend([ended, handled.unwrap_or(Ok(())), instruments.close()]);
        let result = Benchmarked {
            context,
            rows,
            outputs,
            listed: None,
        };
        self.conclude(
            result,
            |it| has_report.then_some(Output::Benchmark(it)),
            steps,
        )
    }
}

fn selected<'a>(selection: &'a Selection<'_>) -> impl Iterator<Item = &'a Benchmark> {
    selection
        .iter()
        .flat_map(|(_, benchmarks)| benchmarks.iter().copied())
}

fn failure(outcome: &Outcome) -> Option<Error> {
    Some(Error::from(outcome.error.clone()?).within(&outcome.name))
}

fn handling(job: &BenchmarkJob, selection: &Selection<'_>) -> Result<Handling> {
    match Vec::from_iter(selected(selection))[..] {
        [only] => job.results.plan(only.function()),
        ref all => Err(Error::request(format_args!(
            "output processing requires one function, and {} would run; name one with --function, \
             and give one value for each --dim",
            all.len()
        ))),
    }
}

/// Wide enough for every row, so that the table has one header.
fn widest_name(source: &Source, selection: &Selection<'_>, options: &Options) -> usize {
    let kernels = if options.dispatch_statistics || options.same_call_statistics {
        source.kernels()
    } else {
        Vec::new()
    };
    let widths = selected(selection).flat_map(|benchmark| {
        let rows = kernels
            .iter()
            .map(|it| name_width(&benchmark.dispatch_row_name(it), 1));
        rows.chain([name_width(&benchmark.name(), options.repetitions)])
    });
    widths.max().unwrap_or(0)
}
