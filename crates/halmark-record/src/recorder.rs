//! The course of a recording: what is missing, the profiled pass, and the isolated call.

use crate::graph_rows::GraphRows;
use crate::rows::Rows;
use crate::slices::Slicer;
use crate::tries::{Try, least_disturbed};
use crate::watch::{LaunchKey, Log, Seen, WatchedBackend};
use crate::{Error, ErrorKind, Options, Result, iree_rows, origin};
use halmark_compile::Layers;
use halmark_db::{Measurement, Origin};
use halmark_graph::Graph;
use halmark_hal::{Device, WrappedDevices};
use halmark_isolate::Isolator;
use halmark_machine::Interference;
use halmark_program::{Program, Value};
use halmark_runner::{Benchmark, MinTime, Observer, Outcome, Runner};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

/// Collects the rows of one or more programs on the same devices.
#[derive(Debug)]
pub struct Recorder<'a> {
    options: Options,
    cancel: Option<&'a AtomicBool>,
    devices: Vec<Device>,
    origin: Origin,
    isolator: Isolator,
    log: Arc<Log>,
    rows: Rows,
    runner_warnings: Vec<String>,
    /// The sum of the disturbed samples that had to be used.
    interference: Interference,
}

/// What describes the launches of one benchmark.
enum Describer<'a> {
    Graph(GraphRows<'a>),
    /// The functions' names, these inputs of the call, and the layers if it is a model.
    Iree(&'a [Value], Option<&'a Layers>),
}

/// The row of each launch of one benchmark.
type Launches = HashMap<LaunchKey, usize>;

impl<'a> Recorder<'a> {
    /// A recorder for programs on `devices`, which must all be alike.
    pub fn new(devices: &[Device], options: Options) -> Result<Self> {
        Runner::new(options.runner.clone()).map_err(Error::unsuitable)?;
        let (isolator, log) = (Isolator::new(), Arc::<Log>::default());
        // The log is outermost, so that it does not see the isolated runs.
        let watched = WrappedDevices::default().wrap(&isolator.wrap(devices), |inner| {
            let log = Arc::clone(&log);
            WatchedBackend { inner, log }
        });
        Ok(Self {
            options,
            cancel: None,
            devices: watched,
            origin: origin::origin(devices)?,
            isolator,
            log,
            rows: Rows::default(),
            runner_warnings: Vec::new(),
            interference: Interference::default(),
        })
    }

    /// Makes no further call once `flag` is set.
    #[must_use]
    pub fn with_cancellation(mut self, flag: &'a AtomicBool) -> Self {
        self.cancel = Some(flag);
        self
    }

    /// The devices on which to load the programs, in place of those that were given.
    pub fn devices(&self) -> &[Device] {
        &self.devices
    }

    /// The devices as a database knows them.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// Measures the kernels that `benchmark` launches. `graph` is the one that the program was
    /// loaded from, if it is no IREE module. A kernel that was met before gains further samples.
    pub fn record(
        &mut self,
        program: &mut dyn Program,
        benchmark: &Benchmark,
        graph: Option<&Graph>,
    ) -> Result<()> {
        let describer = match graph {
            Some(graph) => Describer::Graph(GraphRows::new(graph, benchmark)?),
            None => Describer::Iree(benchmark.inputs(), None),
        };
        self.measure(program, benchmark, &describer)
    }

    /// As [`record`](Self::record) for a compiled model, whose `layers` give dynamic kernels their
    /// loop ranges, and convolutions their operands.
    pub fn record_model(
        &mut self,
        program: &mut dyn Program,
        benchmark: &Benchmark,
        layers: &Layers,
    ) -> Result<()> {
        self.measure(
            program,
            benchmark,
            &Describer::Iree(benchmark.inputs(), Some(layers)),
        )
    }

    fn measure(
        &mut self,
        program: &mut dyn Program,
        benchmark: &Benchmark,
        describer: &Describer<'_>,
    ) -> Result<()> {
        let is_ours = |device: &Device| {
            (self.devices.iter()).any(|ours| Arc::ptr_eq(ours.backend(), device.backend()))
        };
        if !program.devices().iter().all(is_ours) {
            return Err(Error::unsuitable(
                "load the program on the recorder's own devices",
            ));
        }
        let mut launches = Launches::new();
        let mut wants_profile = true;
        if self.options.missing_from.is_some() {
            self.run(
                program,
                benchmark,
                one_call(true),
                &mut Slicer::new(&self.log),
            )?;
            self.enter(&self.log.take(), describer, &mut launches)?;
            wants_profile = launches.values().any(|&row| self.rows.wants_in_model(row));
        }
        if wants_profile {
            self.profile(program, benchmark, describer, &mut launches)?;
        }
        launches.retain(|_, row| self.rows.awaits_isolated(*row));
        if launches.is_empty() {
            return Ok(());
        }
        self.isolate(program, benchmark, launches)
    }

    /// The rows so far, with the times that were measured. A row has no time if the database
    /// already holds both, so that it was not measured.
    pub fn measurements(&self) -> Vec<Measurement> {
        self.rows.measurements()
    }

    /// What was left out or is doubtful, each as a cause and a fix.
    pub fn warnings(&self) -> Vec<String> {
        [
            self.runner_warnings.clone(),
            self.rows.warnings(&self.options),
        ]
        .concat()
    }

    /// What other work took from the samples that are marked as disturbed, if there are any.
    pub fn interference(&self) -> Option<Interference> {
        let is_marked = |it: &Measurement| it.isolated_disturbed || it.in_model_disturbed;
        self.measurements()
            .iter()
            .any(is_marked)
            .then_some(self.interference)
    }

    fn profile(
        &mut self,
        program: &mut dyn Program,
        benchmark: &Benchmark,
        describer: &Describer<'_>,
        launches: &mut Launches,
    ) -> Result<()> {
        let mut options = self.options.runner.clone();
        options.dispatch_statistics = true;
        let Try {
            warnings,
            seen,
            choice,
        } = least_disturbed(|| {
            let mut slicer = Slicer::new(&self.log);
            let outcome = self.run(program, benchmark, options.clone(), &mut slicer)?;
            options.warmup_time = Duration::ZERO;
            Ok(Try::new(outcome.warnings, self.log.take(), slicer.slices))
        })?;
        self.runner_warnings
            .extend(warnings.iter().map(ToString::to_string));
        self.interference = self.interference + choice.interference();
        self.enter(&seen, describer, launches)?;
        for seen in seen {
            if let Some(&row) = launches.get(&seen.key) {
                self.rows.add_samples(row, choice.apply(&seen.samples_us));
            }
        }
        Ok(())
    }

    fn isolate(
        &mut self,
        program: &mut dyn Program,
        benchmark: &Benchmark,
        launches: Launches,
    ) -> Result<()> {
        let id = |(key, row): (LaunchKey, usize)| (key, self.rows.kernel_id(row));
        let mut start = StartIsolating(&self.isolator, launches.into_iter().map(id).collect());
        let ran = self.run(program, benchmark, one_call(false), &mut start);
        let isolated = self.isolator.end();
        ran?;
        let isolated = isolated.map_err(|it| Error::failed(Some(it.device_error().kind()), it))?;
        for kernel in isolated {
            let disturbed = kernel.interference.filter(|it| it.is_disturbed());
            self.interference = self.interference + disturbed.unwrap_or_default();
            self.rows
                .set_isolated(&kernel.name, kernel.mean_ns / 1e3, disturbed.is_some());
        }
        Ok(())
    }

    fn run(
        &self,
        program: &mut dyn Program,
        benchmark: &Benchmark,
        options: halmark_runner::Options,
        observer: &mut dyn Observer,
    ) -> Result<Outcome> {
        // A run that failed may have left samples behind.
        self.log.take();
        let mut runner = Runner::new(options)
            .map_err(Error::unsuitable)?
            .with_observer(observer);
        if let Some(flag) = self.cancel {
            runner = runner.with_cancellation(flag);
        }
        let outcomes = runner.run(program, std::slice::from_ref(benchmark));
        match outcomes.map_err(Error::unsuitable)?.pop() {
            Some(Outcome {
                error: Some(error), ..
            }) => Err(Error::failed(error.device_fault(), error)),
            Some(outcome) if !outcome.cancelled => Ok(outcome),
            _ => Err(Error::new(
                ErrorKind::Cancelled,
                "the recording was cancelled",
            )),
        }
    }

    /// Gives each launch that is to be recorded its row, and asks the database about the new rows.
    fn enter(
        &mut self,
        seen: &[Seen],
        describer: &Describer<'_>,
        launches: &mut Launches,
    ) -> Result<()> {
        let given = &self.options.loop_ranges;
        check_one_size(seen, given)?;
        let known = self.rows.count();
        for seen in seen {
            let mut row = match describer {
                Describer::Graph(graph) => graph.row(seen)?,
                Describer::Iree(inputs, layers) => iree_rows::row(seen, given, inputs, *layers)?,
            };
            row.operands.core = origin::backend(&self.devices[0]).into();
            if let Some(place) = self
                .rows
                .enter(&seen.function, row, &self.options.operators)
            {
                launches.insert(seen.key.clone(), place);
            }
        }
        match &self.options.missing_from {
            Some(database) => self.rows.want_what_is_missing(known, database),
            None => Ok(()),
        }
    }
}

/// Isolates the launches that have these ids from the call on, and so not those of its setup.
struct StartIsolating<'a>(&'a Isolator, HashMap<LaunchKey, String>);

impl Observer for StartIsolating<'_> {
    fn watches_batches(&self) -> bool {
        true
    }

    fn before_batch(&mut self) {
        let ids = self.1.clone();
        (self.0).begin_with_names(move |it| ids.get(&LaunchKey::of(it)).cloned());
    }
}

fn one_call(is_profiled: bool) -> halmark_runner::Options {
    let mut options = halmark_runner::Options::default();
    options.min_time = MinTime::Iterations(1);
    options.dispatch_statistics = is_profiled;
    options
}

/// One set of ranges cannot describe a function that runs at several sizes.
fn check_one_size(seen: &[Seen], given: &BTreeMap<String, Vec<u64>>) -> Result<()> {
    for function in given.keys() {
        let launches = seen.iter().filter(|it| it.function == *function);
        if BTreeSet::from_iter(launches.map(|it| it.key.workgroups)).len() > 1 {
            return Err(Error::unsuitable(format!(
                "{function} runs at several sizes in one call, so --loop_ranges cannot describe \
                 it; compile with static shapes"
            )));
        }
    }
    Ok(())
}
