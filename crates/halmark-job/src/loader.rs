//! The steps that every job takes from a source to a call: devices, tuned values and inputs.

use crate::{Call, Devices, Engine, Error, Event, Result};
use halmark_hal::Device;
use halmark_host::{Host, Request, Source, Workload};
use halmark_program::{Function, Value, doubt_about_inputs};
use halmark_runner::Benchmark;
use halmark_text::{inert, inert_lines};
use halmark_tune::cache::Cache;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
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
    pub(crate) host: Host,
    pub(crate) devices: &'a Devices,
    /// By the default devices of the sources that they were opened for.
    opened: Rc<RefCell<BTreeMap<Vec<String>, Vec<Device>>>>,
    /// Several programs of one job may give rise to the same note, as both sides of a comparison do.
    told: Rc<RefCell<BTreeSet<String>>>,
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
        let defaults = self.host.default_devices(source);
        let mut opened = self.opened.borrow_mut();
        if !opened.contains_key(&defaults) {
            opened.insert(
                defaults.clone(),
                self.host.open_for(source, &self.devices.device)?,
            );
        }
        Ok(opened[&defaults].clone())
    }

    /// Opens what needs no compiler. A define that a shader lacks may have been tuned.
    pub(crate) fn open_compiled(&self, modules: &[PathBuf]) -> Result<Rc<Source>> {
        let mut preprocessing = self.request.preprocessing.clone();
        let source = self.engine.open(modules, &preprocessing).or_else(|error| {
            let cache = self
                .call
                .cache_file()
                .ok()
                .filter(|_| self.is_tuned && !error.files.is_empty() && modules[0].is_file());
            let cache = cache.and_then(|it| it.read().ok()).unwrap_or_default();
            let values = modules
                .iter()
                .flat_map(|it| cache.winners_of(it))
                .flat_map(|it| it.values());
            let values =
                BTreeMap::from_iter(values.map(|(name, value)| (name, format!("{name}={value}"))));
            preprocessing
                .fallbacks
                .splice(..0, values.values().cloned());
            let source = (!values.is_empty()).then(|| self.engine.open(modules, &preprocessing));
            // The first error would only ask for a define, where the shader may have a new mistake.
            source.unwrap_or(Err(error)).inspect(|_| {
                let values = Vec::from_iter(values.into_values()).join(" ");
                self.note_once(format!(
                    "the defines that are missing are taken from an earlier tuning: {values}"
                ));
            })
        })?;
        let files = source.wgsl_files();
        let names = self
            .call
            .define
            .iter()
            .filter_map(|it| Some(it.split('=').next()?.trim()));
        let unused =
            Vec::from_iter(names.filter(|name| !files.iter().any(|it| it.text().contains(name))));
        if !files.is_empty() && !unused.is_empty() {
            self.note_once(format!(
                "these defines have no effect, since no file mentions them: {}",
                unused.join(", ")
            ));
        }
        Ok(source)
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
        workload
            .graph()
            .iter()
            .flat_map(|it| it.doubts())
            .for_each(|it| self.warn_once(it.clone()));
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
