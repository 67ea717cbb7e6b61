//! The fastest correct values of each kernel.

mod model;
mod report;
mod summary;
mod trial;
mod winners;

pub use report::TunedKernel;
pub use summary::TunedModel;
pub use trial::TrialJob;

use crate::error::field;
use crate::loader::Loader;
use crate::{
    Call, Devices, Engine, Error, ErrorKind, Event, Output, Result, Tolerances, call, outputs,
};
use halmark_file::OutputFile;
use halmark_host::{Request, TuningTarget, describe_device, wgsl_device};
use halmark_manifest::Settings;
use halmark_program::{Function, find_function};
use halmark_runner::parse_duration;
use halmark_tensor::Tolerance;
use halmark_tune::{Budget, Case, Options, Progress, Report, tune_across};
use serde::{Deserialize, Serialize};
use std::ops::ControlFlow;
use std::path::PathBuf;
use winners::Files;

const MAX_SAMPLES: u32 = 100_000;

/// The job of `halmark tune`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TuneJob {
    /// A model, a shader or a manifest.
    pub module: Vec<PathBuf>,
    /// What to call. The winners go into its tuning cache.
    pub call: Call,
    /// Where to call it.
    pub devices: Devices,
    /// A bare shader's candidates for an override, a constant or a define, such as `WG=32,64`.
    pub tune: Vec<String>,
    /// How much to try for a model, or for each kernel of a shader: a number of candidates such as `40`, or a time such as `10s`.
    pub budget: Option<String>,
    /// The timed calls of a candidate.
    pub samples: Option<u32>,
    /// What each output must be. With none, it must be what the defaults give.
    pub expected_output: Vec<String>,
    /// How close it must be.
    pub tolerance: Tolerances,
    /// Where to write the candidates as one HTML page.
    pub report: Option<PathBuf>,
    /// Where to write a model's fastest module, with the folder that rebuilds it beside it, or a
    /// shader as plain WGSL with its winners written in.
    pub output_module: Option<PathBuf>,
    /// For WGSL: where to write the winners as `#define` lines.
    pub output_defines: Option<PathBuf>,
    /// For WGSL: whether to also select one setting for all points of the sweep. Writing the
    /// winners out implies it.
    pub across_dims: bool,
    /// For a model: allows lower precision, up to this share of the largest output, such as `1%`.
    pub max_error: Option<String>,
    /// One share of the search, such as `2/8`, or `merge` to decide among what the shares found.
    pub shard: Option<String>,
}

impl TuneJob {
    /// Whether the job is for [`Engine::tune_model`], and not for [`Engine::tune`].
    pub fn is_for_model(&self) -> bool {
        self.module.iter().any(|it| halmark_compile::is_model(it))
    }

    /// All but the cases, which come from the module.
    pub(crate) fn options(&self) -> Result<Options> {
        let mut options = Options::default();
        options.tolerance = self.tolerance.get()?;
        options.budget = field("budget", &self.budget, budget)?.unwrap_or_default();
        options.seed = self.call.seed;
        options.shard = crate::shard::parse(&self.shard)?;
        let writes =
            self.output_module.is_some() || self.output_defines.is_some() || self.across_dims;
        if writes && options.shard.is_some_and(|it| !it.is_merge()) {
            return Err(Error::invalid(
                "a shard knows only its own candidates, so --output_module, --output_defines and --across_dims belong to --shard=merge",
            ));
        }
        options.samples = self.samples.unwrap_or(options.samples);
        if !(1..=MAX_SAMPLES).contains(&options.samples) {
            return Err(Error::invalid(format_args!(
                "--samples must be from 1 to {MAX_SAMPLES}"
            )));
        }
        if self.call.setup_request()?.is_some() {
            return Err(Error::invalid(
                "tune starts every call from its inputs alone, so it takes no --setup; launch the \
                 setup's kernels in the function that is tuned",
            ));
        }
        if !self.is_for_model() && self.max_error.is_some() {
            return Err(Error::invalid("--max_error is for an .onnx or .mlir model"));
        } else if self.is_for_model() && (self.output_defines.is_some() || self.across_dims) {
            return Err(Error::invalid(
                "--output_defines and --across_dims are for WGSL",
            ));
        }
        call::check_named(&self.module).map(|()| options)
    }

    /// A define that is tuned needs no other value.
    pub(crate) fn first_candidates(&self) -> Vec<String> {
        let firsts = self.tune.iter().filter_map(|it| it.split(',').next());
        let named = firsts.filter(|it| it.split_once('=').is_some_and(|it| is_name(it.0)));
        named.map(Into::into).collect()
    }

    fn cases(
        &self,
        request: &Request,
        target: &TuningTarget,
        tolerance: Tolerance,
    ) -> Result<Vec<Case>> {
        let mut functions = target.manifest.functions(&target.settings)?;
        if let Some(name) = &request.function {
            functions = vec![find_function(&functions, name)?.clone()];
        }
        let case = |function: &Function| {
            let mut case = Case::new(&function.name);
            case.inputs = target.inputs(function, request)?;
            case.expectation = outputs::expectation(function, &self.expected_output, tolerance)?;
            Ok(case)
        };
        let cases: Result<Vec<Case>> = functions.iter().map(case).collect();
        cases.map_err(|error| match functions.len() {
            1 => error,
            _ => error
                .within("the values given must fit every function, unless --function names one"),
        })
    }
}

fn is_name(text: &str) -> bool {
    text.trim().starts_with(|it: char| !it.is_ascii_digit())
        && text
            .trim()
            .chars()
            .all(|it| it.is_alphanumeric() || it == '_')
}

fn budget(text: &str) -> Result<Budget, &'static str> {
    let budget = match text.trim_end().ends_with(['s', 'm', 'n', 'h']) {
        true => (parse_duration(text).ok().filter(|it| !it.is_zero())).map(Budget::Time),
        false => (text.parse().ok().filter(|&it| it > 0)).map(Budget::Candidates),
    };
    budget.ok_or("write a number of candidates, such as 40, or a time, such as 10s or 10m")
}

impl Engine<'_> {
    /// Finds the fastest correct values of each kernel, and keeps them in the tuning cache.
    pub fn tune(&self, job: &TuneJob) -> Result<Vec<TunedKernel>> {
        let common = job.options()?;
        let page = job.report.as_ref().map(OutputFile::open).transpose()?;
        let mut loader = Loader::new(self, &job.call, &job.devices)?;
        let _cores = self.reserve(&job.shard, &job.devices)?;
        loader.request.preprocessing.fallbacks = job.first_candidates();
        loader.is_tuned = false;
        let source = loader.open_compiled(&job.module)?;
        let mut targets = Vec::new();
        for target in source.tuning_targets(&loader.request, &job.tune)? {
            let mut options = common.clone();
            options.cases = job.cases(&loader.request, &target, common.tolerance)?;
            targets.push((target.manifest, target.settings, options));
        }
        let graph = targets[0].0.instantiate(&targets[0].1);
        graph
            .iter()
            .flat_map(|it| it.doubts())
            .for_each(|it| loader.warn_once(it.clone()));
        let files = Files::open(job, &targets[0].0)?;
        let cache = job.call.cache_file()?;
        let devices = loader.devices(&source)?;
        let device = wgsl_device(&devices)?;
        let mut context = halmark_report::Context::from_host();
        context.subject.modules = source.files();
        context.subject.devices.push(describe_device(device.info()));

        self.tell(Event::Started);
        let (mut kernels, mut sections) = (Vec::new(), Vec::new());
        let mut show = |found: &Report, settings: &Settings, is_across: bool| {
            let mut warnings = found.warnings.clone();
            warnings.iter().for_each(|it| self.warn(it));
            for report in found.kernels.iter().cloned() {
                let kernel = TunedKernel {
                    report,
                    settings: settings.clone(),
                    is_across,
                };
                self.tell(Event::Tuned(&kernel));
                sections.push(kernel.to_section(std::mem::take(&mut warnings)));
                kernels.push(kernel);
            }
        };
        let observer = |progress: &Progress<'_>| {
            self.progress(report::describe(progress));
            self.check_cancelled()
                .map_or(ControlFlow::Break(()), ControlFlow::Continue)
        };
        let tune = || {
            let mut reports = Vec::new();
            for (manifest, settings, options) in &targets {
                let found =
                    halmark_tune::tune(device, manifest, settings, &cache, options, observer)?;
                show(&found, settings, false);
                reports.push(found);
            }
            if reports.len() > 1 && (job.across_dims || !files.is_empty()) {
                let points = Vec::from_iter(
                    targets
                        .iter()
                        .zip(&reports)
                        .map(|(it, report)| (&it.0, &it.1, &it.2, report)),
                );
                reports[0] = tune_across(device, &points, observer)?;
                show(&reports[0], &Settings::new(), true);
            }
            files.write(self, &targets[0].0, &reports[0])
        };
        let tuned = tune();
        report::disturbance(&kernels).inspect(|it| self.warn(it));
        let is_cancelled = tuned
            .as_ref()
            .is_err_and(|it| it.kind() == ErrorKind::Cancelled);
        if is_cancelled {
            self.note("the finished measurements are saved; tune again to go on");
        }
        let written = match page.filter(|_| tuned.is_ok() || !kernels.is_empty()) {
            Some(page) => page.write(|out| halmark_html::write_tuning(out, &context, &sections)),
            None => Ok(()),
        };
        let partial = |it: Vec<_>| (is_cancelled || !it.is_empty()).then_some(Output::Tune(it));
        self.conclude(kernels, partial, [tuned, written.map_err(Error::from)])
    }
}
