//! The steps that every job takes from a source to a call: devices, tuned values and inputs.

use crate::model::Prebuilt;
use crate::{Call, Devices, Engine, Error, Event, Result};
use halmark_hal::Device;
use halmark_host::{Host, LoadOptions, Request, Source, Workload};
use halmark_program::{Function, Program, Value, doubt_about_inputs};
use halmark_runner::Benchmark;
use halmark_text::{inert, inert_lines};
use halmark_tune::cache::Cache;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// One job's devices, and its way to prepare sources for them.
pub(crate) struct Loader<'a> {
    pub(crate) engine: &'a Engine<'a>,
    pub(crate) call: &'a Call,
    pub(crate) request: Request,
    pub(crate) setup: Option<Request>,
    /// The setup function at each point of a sweep, in the source whose workloads were made last.
    setups: Vec<Workload>,
    /// Whether a model gets its tuned build.
    pub(crate) is_tuned: bool,
    /// The model that was opened last, at the last point of its sweep.
    pub(crate) setting: Option<halmark_optimize::Setting>,
    /// What was compiled for another machine.
    pub(crate) builds: Vec<Prebuilt>,
    pub(crate) host: Host,
    pub(crate) devices: &'a Devices,
    /// By the default devices of the sources that they were opened for.
    opened: Rc<RefCell<BTreeMap<Vec<String>, Vec<Device>>>>,
    /// Several programs of one job may give rise to the same note, as both sides of a comparison do.
    pub(crate) told: Rc<RefCell<BTreeSet<String>>>,
}

impl<'a> Loader<'a> {
    pub(crate) fn new(
        engine: &'a Engine<'a>,
        call: &'a Call,
        devices: &'a Devices,
    ) -> Result<Self> {
        Ok(Self {
            engine,
            call,
            request: call.request(),
            setup: call.setup_request()?,
            setups: Vec::new(),
            is_tuned: call.tuning != Some(false),
            setting: None,
            builds: Vec::new(),
            host: engine.host(devices)?,
            devices,
            opened: Rc::default(),
            told: Rc::default(),
        })
    }

    /// A loader for another program of the same job.
    pub(crate) fn beside(&self, call: &'a Call, devices: &'a Devices) -> Result<Self> {
        let mut other = Self::new(self.engine, call, devices)?;
        other.told = self.told.clone();
        if devices == self.devices {
            other.opened = self.opened.clone();
        }
        Ok(other)
    }

    /// Sources for the same devices get the very same ones. With workers of its own, one side of a
    /// comparison would have idle threads that compete with the other's busy ones.
    pub(crate) fn devices(&mut self, source: &Source) -> Result<Vec<Device>> {
        if self.engine.is_far(self.devices) {
            return Err(Error::invalid(
                "a job that has a `via` is run with `Engine::execute_to_json`",
            ));
        }
        let defaults = self.host.default_devices(source);
        let mut opened = self.opened.borrow_mut();
        if !opened.contains_key(&defaults) {
            for name in self
                .devices
                .device
                .iter()
                .filter(|it| it.starts_with("local-") && it.contains('?'))
            {
                self.warn_once(inert(&format!("what follows the ? in {name} has no effect, as in IREE; use the --task_topology flags")));
            }
            opened.insert(
                defaults.clone(),
                self.host.open_for(source, &self.devices.device)?,
            );
        }
        let options = self.devices.options()?;
        if (!options.cpu_ids.is_empty() || options.placement.is_some())
            && !opened[&defaults]
                .iter()
                .any(|it| it.info().name == "local-task")
        {
            self.warn_once("the --task_topology flags pin only the workers of --device=local-task, so nothing is pinned".into());
        }
        Ok(opened[&defaults].clone())
    }

    /// The workloads with their tuned values. A device is opened only if the cache has any.
    pub(crate) fn workloads(&mut self, source: &Source) -> Result<Vec<Workload>> {
        if let Some(request) = &self.setup {
            self.setups = source.workloads(request).map_err(in_setup)?;
        }
        if self.call.tuning != Some(false) && source.is_wgsl() {
            let cache = self
                .call
                .cache_file()
                .and_then(|file| Ok((file.read()?, file)));
            let (cache, file) = cache.map_err(without_cache)?;
            if cache != Cache::new()
                && let [device] = &self.devices(source)?[..]
            {
                let workloads = source.checked_workloads(&self.request, cache, &file, device)?;
                workloads.iter().for_each(|it| self.tell_checks(it));
                return Ok(workloads);
            }
        }
        Ok(source.workloads(&self.request)?)
    }

    /// Reads the inputs of `function`, and tells what the user should know of them.
    pub(crate) fn inputs(
        &mut self,
        workload: &Workload,
        function: &Function,
    ) -> Result<Vec<Value>> {
        let texts = workload.input_texts(function)?;
        workload.doubts().for_each(|it| self.warn_once(it.clone()));
        if self.call.has_made_up_inputs() && !texts.is_empty() {
            let (name, texts) = (&function.name, texts.join(", "));
            self.note_once(match self.call.input.is_empty() {
                true => format!("with no --input, {name} gets these inputs: {texts}"),
                false => format!("--input=auto gave {name} these inputs: {texts}"),
            });
        }
        let inputs = workload.inputs(function)?;
        doubt_about_inputs(function, &inputs).inspect(|doubt| self.engine.warn(doubt));
        Ok(inputs)
    }

    /// Loads the workload, and tells what the user should know of that.
    pub(crate) fn load(
        &self,
        workload: &Workload,
        devices: &[Device],
        options: &LoadOptions,
    ) -> Result<Box<dyn Program>> {
        let program = workload.load(devices, options)?;
        program
            .warnings()
            .into_iter()
            .for_each(|it| self.warn_once(it));
        Ok(program)
    }

    /// `warning` must be safe to print.
    pub(crate) fn warn_once(&self, warning: String) {
        if self.told.borrow_mut().insert(warning.clone()) {
            self.engine.tell(Event::Warning(&warning));
        }
    }

    pub(crate) fn note_once(&self, note: String) {
        if self.told.borrow_mut().insert(note.clone()) {
            self.engine.note(note);
        }
    }

    /// One of the workload's benchmarks, ready to be called many times.
    pub(crate) fn ready(
        &mut self,
        workload: &Workload,
        benchmark: &Benchmark,
    ) -> Result<Benchmark> {
        for warning in workload.warnings(benchmark.function()) {
            self.engine
                .tell(Event::Warning(&inert_lines(&warning, "\n")));
        }
        let inputs = self.inputs(workload, benchmark.function())?;
        let benchmark = benchmark.clone().with_inputs(inputs);
        Ok(match self.setup(workload)? {
            Some((function, inputs)) => benchmark.with_setup(function, inputs),
            None => benchmark,
        })
    }

    /// The setup function of one of [`Self::workloads`], and its inputs.
    pub(crate) fn setup(&self, workload: &Workload) -> Result<Option<(&Function, Vec<Value>)>> {
        let Some(setup) = self.setups.iter().find(|it| it.dims() == workload.dims()) else {
            return Ok(None);
        };
        let function = setup.benchmarks()[0].function();
        let inputs = setup.inputs(function).map_err(in_setup)?;
        doubt_about_inputs(function, &inputs).inspect(|doubt| self.engine.warn(doubt));
        Ok(Some((function, inputs)))
    }
}

impl Drop for Loader<'_> {
    /// Tells of any throttling during the job, which most other warnings would blame on other work.
    fn drop(&mut self) {
        if let Some(throttling) = halmark_machine::Throttle::take_worst() {
            self.engine.warn(format_args!(
                "{throttling}, and the times that it touched count as disturbed"
            ));
        }
    }
}

pub(crate) fn without_cache(error: Error) -> Error {
    let message = format!("{error}\nTo run without the cache, add --tuning=off");
    Error::new(error.kind(), message)
}

pub(crate) fn in_setup(error: impl Into<Error>) -> Error {
    error
        .into()
        .within("--setup, whose inputs are --setup_input")
}

/// For jobs that work on one function at one size. The workload has exactly one benchmark.
pub(crate) fn only_function(workloads: Vec<Workload>) -> Result<Workload> {
    let [workload] = <[_; 1]>::try_from(workloads)
        .map_err(|_| Error::request("this command takes one value for each --dim"))?;
    if let benchmarks @ [_, _, ..] = workload.benchmarks() {
        let line = |it: &Benchmark| format!("\n  {}", inert(&it.function().to_string()));
        return Err(Error::request(format_args!(
            "the module has several functions; name one with --function:{}",
            String::from_iter(benchmarks.iter().map(line))
        )));
    }
    Ok(workload)
}
