//! A model's search, with the processes and the profiles that it needs.

use super::summary::{Costs, TunedModel};
use super::trial::TrialJob;
use crate::loader::{Loader, only_function};
use crate::{
    Call, Engine, Error, ErrorKind, Event, ExplainJob, Job, Output, Result, RunJob, TuneJob,
};
use halmark_compile::Watch;
use halmark_file::OutputFile;
use halmark_host::describe_device;
use halmark_optimize::{Budget, KernelCost, Lab, Lost, Machine, Options, Report, Trial, optimize};
use halmark_program::Value;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

/// A child process may allocate this much, and so many times the size of the plain module.
const LEAST_MEMORY: u64 = 8 << 30;
const MEMORY_IN_MODULES: u64 = 16;

impl Engine<'_> {
    /// Finds the fastest correct build of an ONNX or MLIR model, which later jobs then use. If it is
    /// cancelled, the error has the best build so far, and that has been stored and written.
    pub fn tune_model(&self, job: &TuneJob) -> Result<TunedModel> {
        let mut options = job.model_options()?;
        let page = job.report.as_ref().map(OutputFile::open).transpose()?;
        let call = Call {
            tuning: Some(false),
            ..job.call.clone()
        };
        let store = call.tuned_models()?;
        let mut loader = Loader::new(self, &call, &job.devices)?;
        if call.dim.iter().any(|it| it.contains(',')) {
            return Err(Error::request(
                "a model is tuned at one value of each --dim; tune each size in turn",
            ));
        }
        let _cores = self.reserve(&job.shard, &job.devices)?;
        let started = std::time::Instant::now();
        let source = loader.open(&job.module)?;
        let workload = only_function(loader.workloads(&source)?)?;
        let is_far = self.is_far(&job.devices);
        let devices = if is_far {
            Vec::new()
        } else {
            loader.devices(&source)?
        };
        let (Some(plain), Some(setting), [] | [_]) =
            (workload.model(), loader.setting.take(), &devices[..])
        else {
            return Err(Error::request("only one model on one device can be tuned"));
        };
        let function = workload.benchmarks()[0].function();
        let shapes = loader
            .inputs(&workload, function)?
            .into_iter()
            .map(|it| match it {
                Value::Tensor(tensor) => tensor.shape().to_vec(),
                _ => Vec::new(),
            });
        options.conditions = serde_json::json!([Vec::from_iter(shapes), job.tolerance]).to_string();
        if function
            .inputs
            .iter()
            .any(|it| it.to_string().contains('?'))
        {
            self.note(
                "kernels of dynamic size are not rewritten; fix the model's sizes with --dim",
            );
        }
        if !job.expected_output.is_empty() {
            let mut run = RunJob {
                module: job.module.clone(),
                call: call.clone(),
                devices: job.devices.clone(),
                ..RunJob::default()
            };
            (run.results.expected_output, run.results.tolerance) =
                (job.expected_output.clone(), job.tolerance.clone());
            let wrong = |error: Error| match error.partial() {
                Some(Output::Run(outputs)) => {
                    Error::new(error.kind(), &outputs.text).within("the plain build")
                }
                _ => error,
            };
            match is_far {
                true => drop(
                    self.quiet()
                        .ask(&Job::Run(run))
                        .map_err(|it| it.within("the plain build"))?,
                ),
                false => drop(self.quiet().run(&run).map_err(wrong)?),
            }
        }

        options.machine = loader
            .site()?
            .processor
            .map(|(workers, [l1, l2])| Machine::new(workers, l1, l2));
        if let Budget::Time(limit) = &mut options.budget {
            *limit = limit.saturating_sub(started.elapsed());
        }
        options.plain_build_time = started.elapsed();
        let module_bytes = std::fs::metadata(&plain.module)?.len();
        let trial_call = Call {
            function: Some(function.name.clone()),
            input: workload.input_texts(function)?,
            dim: Vec::new(),
            ..call.clone()
        };
        let lab = Processes {
            engine: self,
            job,
            call: trial_call,
            // A GPU's driver may reserve any amount.
            memory: options
                .machine
                .map(|_| LEAST_MEMORY + MEMORY_IN_MODULES * module_bytes),
            shown: RefCell::default(),
            lost: RefCell::default(),
        };
        self.tell(Event::Started);
        let optimized = optimize(&setting, store, &options, &lab, self.cancel);
        let optimized = optimized.map_err(|error| lab.lost.take().unwrap_or(error.into()))?;
        if optimized.is_disturbed {
            self.warn(
                "other work on the machine disturbed some times, so the result may not be the \
                 fastest; stop that work and tune again, which takes those times anew",
            );
        }
        self.progress("timing the layers");
        let explain = |tuning| {
            lab.explain(Call {
                tuning: Some(tuning),
                ..job.call.clone()
            })
        };
        let tuned = TunedModel {
            points: explain(false).ok().zip(explain(true).ok()),
            model: job.module[0].display().to_string(),
            output_module: job.output_module.clone(),
            optimized,
        };
        let written = page.map_or(Ok(()), |page| {
            let (mut shown, mut context) = (tuned.to_page(), halmark_report::Context::from_host());
            context.subject.modules = source.hashed_files();
            context
                .subject
                .devices
                .extend(devices.iter().map(|it| describe_device(it.info())));
            shown.context = (!is_far).then_some(context);
            Ok(page.write(|out| halmark_html::write_comparison(out, &shown))?)
        });
        self.conclude(
            tuned,
            |it| Some(Output::TuneModel(it)),
            [
                lab.lost.take().map_or(Ok(()), Err),
                self.check_cancelled(),
                written,
            ],
        )
    }
}

impl TuneJob {
    pub(crate) fn model_options(&self) -> Result<Options> {
        let (common, mut options) = (self.options()?, Options::default());
        if self.module.len() > 1 || !self.tune.is_empty() {
            return Err(Error::invalid(
                "a model is tuned alone, and finds its own candidates; --tune is for a shader",
            ));
        }
        options.budget = match common.budget {
            halmark_tune::Budget::Time(time) => Budget::Time(time),
            halmark_tune::Budget::Candidates(count) => Budget::Candidates(count),
            _ => options.budget,
        };
        options.shard = common.shard;
        if common.shard.is_some_and(|it| it.is_merge()) {
            // The shards have spent the budget, and all that they found is to be built.
            options.budget = Budget::Candidates(usize::MAX);
        }
        options.max_error =
            crate::error::field("max_error", &self.max_error, crate::compare::threshold)?;
        options.output_module.clone_from(&self.output_module);
        let is_module = |it: &Path| {
            it.extension()
                .is_some_and(|it| it.eq_ignore_ascii_case("vmfb"))
        };
        match self.output_module.as_deref().is_none_or(is_module) {
            true => Ok(options),
            false => Err(Error::invalid("--output_module must end in .vmfb")),
        }
    }
}

struct Processes<'a> {
    engine: &'a Engine<'a>,
    job: &'a TuneJob,
    /// With its inputs spelt out, for the modules that the model is compiled to.
    call: Call,
    memory: Option<u64>,
    shown: RefCell<String>,
    /// Why the other machine is out of reach.
    lost: RefCell<Option<Error>>,
}

impl Processes<'_> {
    fn explain(&self, call: Call) -> Result<Costs> {
        let job = ExplainJob {
            module: self.job.module.clone(),
            call,
            devices: self.job.devices.clone(),
            benchmark_min_time: Some("0.2s".into()),
            ..ExplainJob::default()
        };
        self.engine.check_cancelled()?;
        let engine = self.engine.quiet();
        Ok(Costs::read(&match engine.is_far(&job.devices) {
            true => engine
                .ask(&Job::Explain(job))
                .inspect_err(|_| self.check_connection())?,
            false => serde_json::from_str(&engine.explain(&job)?.to_json())
                .expect("an explanation is JSON"),
        }))
    }

    /// Asks whether the other machine can still be reached, since a candidate that kills its process
    /// there looks like a dropped connection.
    fn check_connection(&self) {
        if self.engine.is_far(&self.job.devices)
            && !self.is_lost()
            && let Err(error) = self.engine.far_site(&self.job.devices)
            && error.kind() == ErrorKind::Connection
        {
            let message = format!("{error}\nWhat had been measured is saved; tune again to go on");
            self.lost.replace(Some(Error::new(error.kind(), message)));
        }
    }
}

impl Lab for Processes<'_> {
    fn run(
        &self,
        trial: &Trial,
        scratch: &Path,
        patience: Duration,
        watch: Watch<'_>,
    ) -> Result<Report, Lost> {
        let job = TrialJob {
            call: self.call.clone(),
            devices: self.job.devices.clone(),
            tolerance: self.job.tolerance.clone(),
            trial: trial.clone(),
        };
        job.run_in(
            &self.engine.program,
            scratch,
            (patience, self.memory),
            watch,
        )
        .inspect_err(|_| self.check_connection())
    }

    fn is_lost(&self) -> bool {
        self.lost.borrow().is_some()
    }

    fn costs(&self, flags: &[String]) -> Result<BTreeMap<String, KernelCost>, String> {
        let mut call = Call {
            tuning: Some(false),
            ..self.job.call.clone()
        };
        call.compile_flag.extend_from_slice(flags);
        let kernels = self.explain(call).map_err(|it| it.to_string())?.kernels;
        let cost = |it: halmark_explain::Cost| {
            Some((
                it.name,
                KernelCost::new(it.time_ns?, it.roof_ns.unwrap_or(0.0)),
            ))
        };
        Ok(kernels.into_iter().filter_map(cost).collect())
    }

    fn progress(&self, line: &str) {
        if self.shown.replace(line.into()) != line {
            self.engine.progress(line);
        }
    }

    fn note(&self, text: &str) {
        self.engine.note(text);
    }
}
