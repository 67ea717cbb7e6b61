//! The course of a recording: what is missing, the profiled pass, and the isolated call.

use crate::graph_rows::GraphRows;
use crate::watch::{LaunchKey, Log, Seen, WatchedBackend};
use crate::{Error, ErrorKind, Result, iree_rows, origin};
use halmark_db::{Database, InModelTime, Measurement, Origin, operator_name};
use halmark_graph::Graph;
use halmark_hal::{Device, WrappedDevices};
use halmark_isolate::Isolator;
use halmark_program::{Program, Value};
use halmark_runner::{Benchmark, MinTime, Outcome, Runner};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// What a [`Recorder`] measures, and for how long.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The length and number of the profiled passes.
    pub runner: halmark_runner::Options,
    /// Measures only the times that this database lacks, which two further calls find out.
    pub missing_from: Option<Database>,
    /// The operators to record, by their own or their files' names. With none, all are.
    pub operators: Vec<String>,
    /// The real loop ranges of IREE functions whose names have dynamic ones, by those names.
    pub loop_ranges: BTreeMap<String, Vec<u64>>,
}

/// Collects the rows of one or more programs on the same devices.
#[derive(Debug)]
pub struct Recorder<'a> {
    options: Options,
    cancel: Option<&'a AtomicBool>,
    devices: Vec<Device>,
    origin: Origin,
    isolator: Isolator,
    log: Arc<Log>,
    rows: Vec<Row>,
    /// By kernel id.
    places: HashMap<String, usize>,
    /// The operators and functions that ran, recorded or not.
    operators: BTreeSet<String>,
    functions: BTreeSet<String>,
    /// The recorded functions whose dynamic ranges were not given.
    unsized_functions: BTreeSet<String>,
    runner_warnings: Vec<String>,
}

#[derive(Debug)]
struct Row {
    measurement: Measurement,
    samples_us: Vec<f64>,
    wants_in_model: bool,
    wants_isolated: bool,
}

/// What describes the launches of one benchmark.
enum Rows<'a> {
    Graph(GraphRows<'a>),
    /// The functions' names, and these inputs of the call.
    Iree(&'a [Value]),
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
            rows: Vec::new(),
            places: HashMap::new(),
            operators: BTreeSet::new(),
            functions: BTreeSet::new(),
            unsized_functions: BTreeSet::new(),
            runner_warnings: Vec::new(),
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
        let is_ours = |device: &Device| {
            (self.devices.iter()).any(|ours| Arc::ptr_eq(ours.backend(), device.backend()))
        };
        if !program.devices().iter().all(is_ours) {
            return Err(Error::unsuitable(
                "load the program on the recorder's own devices",
            ));
        }
        let rows = match graph {
            Some(graph) => Rows::Graph(GraphRows::new(graph, benchmark)?),
            None => Rows::Iree(benchmark.inputs()),
        };
        let mut launches = Launches::new();
        let mut wants_profile = true;
        if self.options.missing_from.is_some() {
            self.run(program, benchmark, one_call(true))?;
            self.enter(&self.log.take(), &rows, &mut launches)?;
            wants_profile = launches.values().any(|&row| self.rows[row].wants_in_model);
        }
        if wants_profile {
            self.profile(program, benchmark, &rows, &mut launches)?;
        }
        launches.retain(|_, row| {
            let row = &self.rows[*row];
            row.wants_isolated && row.measurement.isolated_us.is_none()
        });
        if launches.is_empty() {
            return Ok(());
        }
        self.isolate(program, benchmark, launches)
    }

    /// The rows so far, with the times that were measured. One that the database has whole has none.
    pub fn measurements(&self) -> Vec<Measurement> {
        let rows = self.rows.iter().filter(|row| !row.is_wholly_untimed());
        rows.map(Row::with_times).collect()
    }

    /// What was left out or is doubtful, each as a cause and a fix.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = self.runner_warnings.clone();
        let mut add = |text: &str, items: Vec<String>| {
            if !items.is_empty() {
                warnings.push(format!("{text}:\n  {}", items.join("\n  ")));
            }
        };
        let flag = |name: &String| format!("--loop_ranges='{name}={}'", iree_rows::ranges_in(name));
        add(
            "these kernels have dynamic sizes, so their rows have no shapes to be looked up by; \
             compile with static shapes, or give these flags with the real size for each D",
            self.unsized_functions.iter().map(flag).collect(),
        );
        let unused = self.options.loop_ranges.keys();
        add(
            "--loop_ranges names kernels that did not run",
            unused
                .filter(|it| !self.functions.contains(*it))
                .cloned()
                .collect(),
        );
        let unused = self.options.operators.iter();
        let known = Vec::from_iter(self.operators.iter().cloned()).join(", ");
        add(
            &format!("the module's operators are {known}, and not"),
            unused
                .filter(|it| !self.operators.iter().any(|known| names(it, known)))
                .cloned()
                .collect(),
        );
        let untimed = self.rows.iter().filter(|row| row.lacks_a_time());
        add(
            "the device gave no usable sample for a time of these kernels, which stays empty",
            untimed
                .filter_map(|row| Some(row.measurement.kernel.as_ref()?.name.clone()))
                .collect(),
        );
        warnings
    }

    fn profile(
        &mut self,
        program: &mut dyn Program,
        benchmark: &Benchmark,
        rows: &Rows<'_>,
        launches: &mut Launches,
    ) -> Result<()> {
        let mut options = self.options.runner.clone();
        options.dispatch_statistics = true;
        let outcome = self.run(program, benchmark, options)?;
        (self.runner_warnings).extend(outcome.warnings.iter().map(ToString::to_string));
        let seen = self.log.take();
        self.enter(&seen, rows, launches)?;
        for seen in seen {
            if let Some(&row) = launches.get(&seen.key)
                && self.rows[row].wants_in_model
            {
                self.rows[row].samples_us.extend(seen.samples_us);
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
        let rows = &self.rows;
        let id = |(key, row): (LaunchKey, usize)| (key, kernel_id(&rows[row].measurement));
        let ids: HashMap<LaunchKey, String> = launches.into_iter().map(id).collect();
        (self.isolator).begin_with_names(move |it| ids.get(&LaunchKey::of(it)).cloned());
        let ran = self.run(program, benchmark, one_call(false));
        let isolated = self.isolator.end();
        ran?;
        for kernel in isolated.map_err(Error::failed)? {
            let row = &mut self.rows[self.places[&kernel.name]];
            row.measurement.isolated_us = Some(kernel.mean_ns / 1e3).filter(|&us| us > 0.0);
        }
        Ok(())
    }

    fn run(
        &self,
        program: &mut dyn Program,
        benchmark: &Benchmark,
        options: halmark_runner::Options,
    ) -> Result<Outcome> {
        // A run that failed may have left samples behind.
        self.log.take();
        let mut runner = Runner::new(options).map_err(Error::unsuitable)?;
        if let Some(flag) = self.cancel {
            runner = runner.with_cancellation(flag);
        }
        let outcomes = runner.run(program, std::slice::from_ref(benchmark));
        match outcomes.map_err(Error::unsuitable)?.pop() {
            Some(Outcome {
                error: Some(error), ..
            }) => Err(Error::failed(error)),
            Some(outcome) if !outcome.cancelled => Ok(outcome),
            _ => Err(Error::new(
                ErrorKind::Cancelled,
                "the recording was cancelled",
            )),
        }
    }

    /// Gives each launch that is to be recorded its row, and asks the database about the new rows.
    fn enter(&mut self, seen: &[Seen], rows: &Rows<'_>, launches: &mut Launches) -> Result<()> {
        check_one_size(seen, &self.options.loop_ranges)?;
        let known = self.rows.len();
        for seen in seen {
            self.functions.insert(seen.function.clone());
            let given = &self.options.loop_ranges;
            let row = match rows {
                Rows::Graph(graph) => graph.row(seen)?,
                Rows::Iree(inputs) => iree_rows::row(seen, given, inputs)?,
            };
            self.operators.insert(row.operator.clone());
            let selection = &self.options.operators;
            if selection.is_empty() || selection.iter().any(|it| names(it, &row.operator)) {
                if row.operands.state == "dynamic" && row.operands.output_shapes.is_empty() {
                    self.unsized_functions.insert(seen.function.clone());
                }
                launches.insert(seen.key.clone(), self.place_of(row));
            }
        }
        if let Some(database) = &self.options.missing_from {
            let new = &mut self.rows[known..];
            let lacks = database.lacks(&Vec::from_iter(new.iter().map(Row::with_times)));
            let lacks = lacks.map_err(|error| Error::caused(ErrorKind::Database, &error))?;
            for (row, lack) in new.iter_mut().zip(lacks) {
                (row.wants_in_model, row.wants_isolated) = (lack.in_model, lack.isolated);
            }
        }
        Ok(())
    }

    fn place_of(&mut self, mut measurement: Measurement) -> usize {
        *self
            .places
            .entry(kernel_id(&measurement))
            .or_insert_with(|| {
                measurement.operands.core = origin::backend(&self.devices[0]).into();
                self.rows.push(Row {
                    measurement,
                    samples_us: Vec::new(),
                    wants_in_model: true,
                    wants_isolated: true,
                });
                self.rows.len() - 1
            })
    }
}

impl Row {
    fn with_times(&self) -> Measurement {
        let mut measurement = self.measurement.clone();
        measurement.in_model = InModelTime::from_samples(self.samples_us.iter().copied());
        measurement
    }

    fn has_in_model(&self) -> bool {
        self.samples_us.iter().any(|&us| us > 0.0)
    }

    fn lacks_a_time(&self) -> bool {
        (self.wants_in_model && !self.has_in_model())
            || (self.wants_isolated && self.measurement.isolated_us.is_none())
    }

    fn is_wholly_untimed(&self) -> bool {
        self.lacks_a_time() && !self.has_in_model() && self.measurement.isolated_us.is_none()
    }
}

/// A kernel's own name may end in `_run`, which [`operator_name`] drops.
fn names(text: &str, operator: &str) -> bool {
    text == operator || operator_name(text) == operator
}

fn kernel_id(measurement: &Measurement) -> String {
    let kernel = measurement.kernel.as_ref();
    kernel.map(|it| it.id.clone()).unwrap_or_default()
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
