//! `--benchmark_perf_counters`: the events of each repetition, and of each dispatch function.

use crate::{Error, ErrorKind, Result};
use halmark_hal::{Backend, CommandBuffer, Device, Dispatch, DispatchSample, TimingMethod};
use halmark_hal::{TimingSink, WorkerSpan, WrappedDevices, Wrapper};
use halmark_machine::EventCounters;
use halmark_report::{Aggregate, Counter, Row, RowKind};
use halmark_runner::{Phase, Progress};
use halmark_stats::Summary;
use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

#[derive(Clone)]
pub(super) struct Events(Arc<Mutex<State>>);

struct State {
    counters: EventCounters,
    /// The reading at the start of the interval or dispatch that is running.
    start: Vec<u64>,
    /// The benchmark that is running, and its repetition unless the pass is no part of one.
    pass: (String, Option<usize>),
    counts_dispatches: bool,
    /// By the benchmark's name and the repetition.
    repetitions: HashMap<(String, usize), Total>,
    /// By the name of the row.
    functions: HashMap<String, Total>,
    failure: Option<io::Error>,
}

#[derive(Default)]
struct Total {
    counts: Vec<u64>,
    /// The iterations or dispatches that were counted.
    times: u64,
}

impl Total {
    fn add(&mut self, counts: &[u64]) {
        self.counts.resize(counts.len(), 0);
        self.counts
            .iter_mut()
            .zip(counts)
            .for_each(|(sum, it)| *sum += it);
    }

    fn mean(&self, event: usize) -> Option<f64> {
        Some(*self.counts.get(event)? as f64 / self.times as f64)
    }
}

impl State {
    /// The events since the last call.
    fn lap(&mut self) -> Vec<u64> {
        let now = self
            .counters
            .read()
            .map_err(|it| self.failure = Some(it))
            .unwrap_or_default();
        let counts = now
            .iter()
            .zip(&self.start)
            .map(|(now, start)| now - start)
            .collect();
        self.start = now;
        counts
    }
}

impl Events {
    /// This must come before any device is opened, or its threads are not counted.
    pub(super) fn open(names: &[String]) -> Result<Option<Self>> {
        let names = Vec::from_iter(names.iter().map(|it| it.trim()).filter(|it| !it.is_empty()));
        let counters = EventCounters::open(&names).map_err(refusal)?;
        let state = State {
            counters,
            start: Vec::new(),
            pass: Default::default(),
            counts_dispatches: false,
            repetitions: HashMap::new(),
            functions: HashMap::new(),
            failure: None,
        };
        Ok((!names.is_empty()).then(|| Self(Arc::new(Mutex::new(state)))))
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn wrap(&self, devices: &[Device]) -> Vec<Device> {
        WrappedDevices::default().wrap(devices, |inner| Counting(inner, self.clone()))
    }

    pub(super) fn begin_pass(&self, progress: &Progress<'_>) {
        let mut state = self.lock();
        let is_measured = matches!(progress.phase, Phase::Search | Phase::Measurement);
        state.pass = (
            progress.benchmark.into(),
            is_measured.then_some(progress.repetition),
        );
        state.counts_dispatches = progress.phase == Phase::Profiling;
        if is_measured {
            let total = state
                .repetitions
                .entry((progress.benchmark.into(), progress.repetition))
                .or_default();
            // Only the last try of the search counts as measured.
            if progress.phase == Phase::Search {
                *total = Total::default();
            }
            total.times += progress.iterations;
        }
    }

    pub(super) fn begin_interval(&self) {
        self.lock().lap();
    }

    pub(super) fn end_interval(&self) {
        let mut state = self.lock();
        let counts = state.lap();
        if let (benchmark, Some(repetition)) = state.pass.clone() {
            state
                .repetitions
                .entry((benchmark, repetition))
                .or_default()
                .add(&counts);
        }
    }

    /// Gives the rows of one benchmark their events for each iteration.
    pub(super) fn fill(&self, rows: &mut [Row]) {
        let state = self.lock();
        for (event, name) in state
            .counters
            .names()
            .enumerate()
            .filter(|_| state.failure.is_none())
        {
            let mut repetitions = Vec::new();
            for row in &mut *rows {
                let value = match row.kind {
                    RowKind::Repetition { index, .. } => {
                        let total = state.repetitions.get(&(row.name.clone(), index));
                        total
                            .and_then(|it| it.mean(event))
                            .inspect(|&it| repetitions.push(it))
                    }
                    RowKind::Aggregate(aggregate) => {
                        Summary::of(&repetitions).ok().and_then(|it| {
                            use Aggregate::{Cv, Mean, Median, Stddev};
                            let figures = [
                                (Mean, it.mean),
                                (Median, it.median),
                                (Stddev, it.stddev),
                                (Cv, it.cv),
                            ];
                            Some(figures.into_iter().find(|it| it.0 == aggregate)?.1)
                        })
                    }
                    RowKind::Dispatch => {
                        let mean = state.functions.get(&row.name).and_then(|it| it.mean(event));
                        mean.zip(row.counter(Counter::Calls))
                            .map(|(mean, calls)| mean * calls)
                    }
                    _ => None,
                };
                row.details
                    .events
                    .extend(value.map(|it| (name.to_owned(), it)));
            }
        }
    }

    pub(super) fn close(self) -> Result<()> {
        self.lock()
            .failure
            .take()
            .map_or(Ok(()), |it| Err(refusal(it)))
    }
}

fn refusal(error: io::Error) -> Error {
    Error::new(ErrorKind::Device, halmark_text::inert(&error.to_string()))
        .within("--benchmark_perf_counters")
}

/// A back end or a sink, with the counting of dispatches added.
struct Counting<T: ?Sized>(Arc<T>, Events);

impl Wrapper for Counting<dyn Backend> {
    fn inner(&self) -> &dyn Backend {
        &*self.0
    }

    fn start_timing(&self, sink: Arc<dyn TimingSink>) -> halmark_hal::Result<TimingMethod> {
        self.0
            .start_timing(Arc::new(Counting(sink, self.1.clone())))
    }
}

impl TimingSink for Counting<dyn TimingSink> {
    fn record(&self, commands: &CommandBuffer, samples: &[DispatchSample]) {
        self.0.record(commands, samples);
    }

    fn wants_worker_spans(&self) -> bool {
        self.0.wants_worker_spans()
    }

    fn record_with_workers(
        &self,
        commands: &CommandBuffer,
        samples: &[DispatchSample],
        spans: &[WorkerSpan],
    ) {
        self.0.record_with_workers(commands, samples, spans);
    }

    fn brackets_dispatches(&self) -> bool {
        self.1.lock().counts_dispatches
    }

    fn before_dispatch(&self) {
        self.1.lock().lap();
    }

    fn after_dispatch(&self, dispatch: &Dispatch) {
        let mut state = self.1.lock();
        let counts = state.lap();
        let row = format!(
            "{}/{}",
            super::stem(&state.pass.0),
            dispatch.function().name
        );
        let total = state.functions.entry(row).or_default();
        total.add(&counts);
        total.times += 1;
    }
}
