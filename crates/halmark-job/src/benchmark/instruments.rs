//! What watches a benchmark's calls: the capture, event counters, `--isolate`, `--trace` and `--report`.

use super::call_times::CallTimes;
use super::events::Events;
use super::gap::gap_note;
use crate::{Diagnostics, Engine, Error, Event, Result};
use halmark_file::OutputFile;
use halmark_hal::Device;
use halmark_host::{Source, Workload};
use halmark_html::{BenchmarkSection, Span, Timeline};
use halmark_isolate::{IsolatedFunction, Isolator};
use halmark_profile::Trace;
use halmark_replay::Capture;
use halmark_report::{Context, Counter, Row};
use halmark_runner::{Observer, Outcome, Phase, Progress, Warning};
use halmark_text::inert;
use std::collections::HashMap;
use std::time::Instant;

/// The name under which IREE's replay tools look for the timed work.
const TIMED_SCOPE: &str = "execute";

pub(super) struct Instruments<'a> {
    engine: &'a Engine<'a>,
    events: Option<Events>,
    capture: Option<Capture>,
    isolator: Option<Isolator>,
    trace: Option<Trace>,
    trace_file: Option<OutputFile>,
    page_file: Option<OutputFile>,
    /// By the benchmark's name. Those of the benchmark that is running are in `pass` instead.
    findings: HashMap<String, Findings>,
    pass: Option<Pass>,
    /// The first failure inside a batch, where nothing can be returned.
    failure: Option<Error>,
}

#[derive(Default)]
struct Findings {
    call_times: CallTimes,
    isolated: Option<Vec<IsolatedFunction>>,
}

struct Pass {
    benchmark: String,
    phase: Phase,
    findings: Findings,
    batch_start: Instant,
}

impl<'a> Instruments<'a> {
    /// Opens the files, so that a mistake in a path costs no run.
    pub(super) fn open(
        engine: &'a Engine<'a>,
        flags: &Diagnostics,
        source: &Source,
        events: Option<Events>,
    ) -> Result<Self> {
        let open = |path: Option<_>| path.map(OutputFile::open).transpose();
        let (trace_file, page_file) = (open(flags.trace.as_ref())?, open(flags.report.as_ref())?);
        let capture = flags.device_replay_output.as_ref();
        if capture.is_some() {
            if source.is_wgsl() {
                return Err(Error::request(
                    "--device_replay_output records .vmfb modules; IREE's replay format has no WGSL, textures or samplers",
                ));
            } else if !source.uses_devices() {
                return Err(Error::request(
                    "--device_replay_output requires a module that uses HAL devices",
                ));
            }
            engine.warn("the times include the recording of --device_replay_output");
        }
        Ok(Self {
            engine,
            events,
            capture: capture.map(Capture::create).transpose()?,
            isolator: flags.isolate.then(Isolator::new),
            trace: (trace_file.is_some() || page_file.is_some()).then(Trace::new),
            trace_file,
            page_file,
            findings: HashMap::new(),
            pass: None,
            failure: None,
        })
    }

    /// The trace is outermost, so that it does not see the isolated runs.
    pub(super) fn wrap(&self, mut devices: Vec<Device>) -> Vec<Device> {
        if let Some(events) = &self.events {
            devices = events.wrap(&devices);
        }
        if let Some(capture) = &self.capture {
            devices = capture.wrap(&devices);
        }
        if let Some(isolator) = &self.isolator {
            devices = isolator.wrap(&devices);
        }
        if let Some(trace) = &self.trace {
            devices = trace.wrap(&devices);
        }
        devices
    }

    /// What tells the trace whose launches come next, while the runner has the instruments.
    pub(super) fn layer_namer(&self) -> impl Fn(&Workload) + use<> {
        let trace = self.trace.clone().filter(|_| self.trace_file.is_some());
        move |workload| {
            if let Some((trace, model)) = trace.as_ref().zip(workload.model()) {
                let layers = model.layers.clone();
                trace.name_layers(move |dispatch| {
                    // This runs within a call, and without constants no shapes are worked out.
                    let launch = layers.launch(dispatch.step(), &dispatch.function().name, &[]);
                    Some(layers.all().get(launch.layer?)?.name.clone())
                });
            }
        }
    }

    fn end_pass(&mut self) {
        self.findings
            .extend(self.pass.take().map(|pass| (pass.benchmark, pass.findings)));
    }

    fn times_calls(&self, phase: Phase) -> bool {
        self.page_file.is_some() && matches!(phase, Phase::Search | Phase::Measurement)
    }

    /// A finished benchmark's rows, with their isolated times.
    pub(super) fn rows(&mut self, outcome: &Outcome) -> Vec<Row> {
        self.end_pass();
        let stem = super::stem(&outcome.name);
        let findings = self.findings.get(&outcome.name);
        let mut rows = outcome.rows.clone();
        self.events.iter().for_each(|it| it.fill(&mut rows));
        for function in findings.iter().flat_map(|it| &it.isolated).flatten() {
            let name = format!("{stem}/{}", function.name);
            if let Some(row) = rows.iter_mut().find(|row| row.name == name)
                && let Some(calls) = row.counters.get(&Counter::Calls)
            {
                let isolated_ns = function.mean_ns * calls;
                row.details.isolated_ns = Some(isolated_ns);
                let is_disturbed = function.interference.map(|it| it.is_disturbed());
                row.details.disturbed = row.details.disturbed.max(is_disturbed);
                row.counters
                    .insert(Counter::IsolatedRatio, isolated_ns / row.real_time_ns);
            }
        }
        rows
    }

    /// Tells of disturbed isolated times, unless the runner has told of the busy machine.
    fn busy_warning(&self, outcome: &Outcome) -> Option<String> {
        let functions = self.findings.get(&outcome.name)?.isolated.iter().flatten();
        let disturbed = functions.filter_map(|it| it.interference.filter(|it| it.is_disturbed()));
        let percent = 100.0 * disturbed.reduce(|sum, it| sum + it)?.share();
        let is_told = (outcome.warnings.iter()).any(|it| matches!(it, Warning::Disturbed { .. }));
        (!is_told).then(|| {
            format!(
                "--isolate: {}: other work on the machine took {percent:.0}% of some kernels' least \
                 disturbed runs, so their times alone are too long; stop that work and run again",
                inert(super::stem(&outcome.name))
            )
        })
    }

    /// Writes the trace and the page.
    pub(super) fn write_files(&mut self, context: &Context, outcomes: &[Outcome]) -> Result<()> {
        let page = self.page_file.take().map_or(Ok(()), |file| {
            let sections: Vec<_> = outcomes
                .iter()
                .map(|outcome| self.section(outcome))
                .collect();
            file.write(|out| halmark_html::write_benchmark(out, context, &sections))
        });
        if let Some((file, trace)) = self.trace_file.take().zip(self.trace.as_ref()) {
            file.write(|out| trace.write_chrome(out))?;
            let (omitted, partial) = (trace.omitted_calls(), trace.partial_calls());
            if omitted > 0 || partial > 0 {
                self.engine.note(format_args!(
                    "the trace is at its size limit, and leaves out {omitted} calls and the end of {partial}"
                ));
            }
        }
        Ok(page?)
    }

    fn section(&mut self, outcome: &Outcome) -> BenchmarkSection {
        let rows = self.rows(outcome);
        let notes = outcome
            .warnings
            .iter()
            .map(ToString::to_string)
            .chain(self.busy_warning(outcome))
            .chain(gap_note(&rows, &outcome.warnings))
            .collect();
        let mut section = BenchmarkSection::new(super::stem(&outcome.name), rows);
        section.notes = notes;
        // A pass that was cut short has fewer calls than it announced.
        let is_whole = outcome.error.is_none() && !outcome.cancelled;
        if let Some(findings) = self.findings.get(&outcome.name).filter(|_| is_whole) {
            section.call_times_ns = findings.call_times.sample_ns();
            section.calls_measured = findings.call_times.iterations();
        }
        section.timeline = self
            .trace
            .as_ref()
            .and_then(|trace| trace.timeline(&outcome.name))
            .filter(|call| !call.is_partial)
            .map(|call| {
                let spans = call
                    .dispatches
                    .iter()
                    .map(|it| Span::new(&it.function, &it.device, it.start_ns, it.duration_ns));
                Timeline::new(call.duration_ns, spans.collect())
            });
        section
    }

    /// Completes the capture, whatever became of the run.
    pub(super) fn close(self) -> Result<()> {
        self.capture.map_or(Ok(()), Capture::finish)?;
        self.events.map_or(Ok(()), Events::close)?;
        self.failure.map_or(Ok(()), Err)
    }
}

impl Observer for Instruments<'_> {
    fn progress(&mut self, progress: &Progress<'_>) {
        let Progress {
            phase,
            repetitions,
            iterations,
            ..
        } = progress;
        let (number, name) = (progress.repetition + 1, super::stem(progress.benchmark));
        self.engine.progress(format_args!(
            "[{number}/{repetitions}] {phase}, {iterations} iterations: {name}"
        ));
        self.end_pass();
        self.events.iter().for_each(|it| it.begin_pass(progress));
        if let Some(kept) = &mut *self.engine.rescue.lock() {
            kept.running = (progress.benchmark.into(), progress.repetition, *repetitions);
        }
        let mut findings = self.findings.remove(progress.benchmark).unwrap_or_default();
        // Only the last try of the search counts as measured.
        if progress.phase == Phase::Search {
            findings.call_times = CallTimes::default();
        }
        if self.times_calls(progress.phase) {
            findings.call_times.expect(progress.iterations);
        }
        self.pass = Some(Pass {
            benchmark: progress.benchmark.into(),
            phase: progress.phase,
            findings,
            batch_start: Instant::now(),
        });
    }

    fn finished(&mut self, outcome: &Outcome) {
        let rows = self.rows(outcome);
        if let Some(kept) = &mut *self.engine.rescue.lock() {
            kept.rows_of(&outcome.name).0.clone_from(&rows);
        }
        self.engine.tell(Event::Rows(&rows));
        for warning in &outcome.warnings {
            match warning.is_advice() {
                true => self.engine.note(warning),
                false => self.engine.warn(warning),
            }
        }
        self.busy_warning(outcome)
            .inspect(|it| self.engine.warn(it));
        gap_note(&rows, &outcome.warnings).inspect(|note| self.engine.tell(Event::Note(note)));
        super::failure(outcome).inspect(|error| self.engine.tell(Event::Error(error)));
    }

    fn repeated(&mut self, row: &Row) {
        if let Some(kept) = &mut *self.engine.rescue.lock() {
            let (rows, place) = kept.rows_of(&row.run_name);
            rows.push(row.clone().with_family_index(place));
        }
    }

    fn before_interval(&mut self) {
        self.events.iter().for_each(Events::begin_interval);
    }

    fn after_interval(&mut self) {
        self.events.iter().for_each(Events::end_interval);
    }

    fn watches_batches(&self) -> bool {
        let watches = |phase| match phase {
            Phase::Profiling => self.isolator.is_some() || self.trace.is_some(),
            _ => self.times_calls(phase),
        };
        self.capture.is_some() || self.pass.as_ref().is_some_and(|pass| watches(pass.phase))
    }

    fn before_batch(&mut self) {
        self.capture
            .iter()
            .for_each(|capture| capture.begin_scope(TIMED_SCOPE));
        let Some(pass) = &mut self.pass else { return };
        match (pass.phase, &self.isolator, &self.trace) {
            (Phase::Profiling, Some(isolator), _) if pass.findings.isolated.is_none() => {
                isolator.begin()
            }
            (Phase::Profiling, _, Some(trace)) => trace.begin_call(&pass.benchmark),
            _ => pass.batch_start = Instant::now(),
        }
    }

    fn after_batch(&mut self) {
        if let Some(pass) = &mut self.pass {
            match (pass.phase, &self.isolator, &self.trace) {
                (Phase::Profiling, Some(isolator), _) if pass.findings.isolated.is_none() => {
                    let isolated = isolator.end().map_err(|error| {
                        self.failure
                            .get_or_insert(Error::from(error).within("--isolate"));
                    });
                    pass.findings.isolated = Some(isolated.unwrap_or_default());
                }
                (Phase::Profiling, _, Some(trace)) => trace.end_call(),
                (Phase::Search | Phase::Measurement, ..) => {
                    pass.findings
                        .call_times
                        .insert(pass.batch_start.elapsed().as_nanos() as f64);
                }
                _ => {}
            }
        }
        self.capture
            .iter()
            .for_each(|capture| capture.end_scope(TIMED_SCOPE));
    }
}
