//! A manifest at one point on a device, with the trials that its candidates must pass.

use crate::error::{Error, Result};
use crate::space::{self, apply, covers};
use crate::trial::Trial;
use crate::{Case, Options};
use halmark_graph::manifest::{KernelInfo, Manifest, Number, Settings};
use halmark_graph::{FunctionSpec, GraphProgram};
use halmark_hal::Device;
use halmark_machine::Interference;
use halmark_text::inert;

const OF_DEFAULTS: &str = "with the default values";

pub(crate) struct Stage<'a> {
    pub(crate) manifest: &'a Manifest,
    pub(crate) options: &'a Options,
    /// With the winners so far.
    pub(crate) settings: Settings,
    /// The program under those settings, whose compiled kernels the candidates share.
    pub(crate) incumbent: GraphProgram,
    pub(crate) trials: Vec<Trial>,
    /// Those that have values to search and are launched: at least one.
    pub(crate) kernels: Vec<KernelInfo<'a>>,
}

impl<'a> Stage<'a> {
    /// Loads the default values. Nothing is launched.
    pub(crate) fn new(
        device: &Device,
        manifest: &'a Manifest,
        settings: &Settings,
        options: &'a Options,
    ) -> Result<Self> {
        let (graph, defaults) = space::defaults(manifest, settings)?;
        let incumbent =
            GraphProgram::load(device, &graph).map_err(|it| Error::from(it).during(OF_DEFAULTS))?;
        let cases = match &options.cases[..] {
            [] => (graph.functions().iter().map(|it| Case::new(it.name()))).collect(),
            cases => cases.to_vec(),
        };
        let mut trials = (cases.iter().map(|it| Trial::new(&incumbent, it, options)))
            .collect::<Result<Vec<_>>>()?;
        let kernels = searched_kernels(manifest, settings, &trials)?;
        // A record stands for all launches of its kernel, and its winner is used in every function.
        for function in graph.functions().iter().map(FunctionSpec::name) {
            let launches_one = graph
                .work(function)?
                .iter()
                .any(|it| kernels.iter().any(|kernel| covers(kernel.name(), &it.name)));
            if launches_one && cases.iter().all(|case| case.function != function) {
                trials.push(Trial::new(&incumbent, &Case::new(function), options)?);
            }
        }
        trials.retain(|trial| kernels.iter().any(|it| trial.launches(it.name())));
        Ok(Self {
            manifest,
            options,
            settings: defaults,
            incumbent,
            trials,
            kernels,
        })
    }

    /// Runs the default values, to learn what candidates must give.
    pub(crate) fn learn(&mut self) -> Result<()> {
        let learned = self
            .trials
            .iter_mut()
            .try_for_each(|it| it.learn(&mut self.incumbent));
        learned.map_err(|it| it.during(OF_DEFAULTS))
    }

    fn trials_of(&self, kernel: &str) -> impl Iterator<Item = &Trial> {
        self.trials.iter().filter(move |it| it.launches(kernel))
    }

    /// A candidate, if it gives the right outputs.
    pub(crate) fn load(&self, kernel: &str, values: &[(String, Number)]) -> Result<GraphProgram> {
        let graph = self
            .manifest
            .instantiate(&apply(&self.settings, kernel, values))?;
        let mut program = self.incumbent.load_variant(&graph)?;
        self.trials_of(kernel)
            .try_for_each(|trial| trial.verify(&mut program))?;
        Ok(program)
    }

    /// Takes samples of `kernel`, and adds to `losses` what other work took from each.
    pub(crate) fn time(
        &self,
        kernel: &str,
        program: &mut GraphProgram,
        times_ns: &mut [f64],
        losses: &mut [Interference],
    ) -> Result<()> {
        times_ns.fill(0.0);
        (self.trials_of(kernel))
            .try_for_each(|it| it.time(program, kernel, self.options.warmup_runs, times_ns, losses))
    }

    pub(crate) fn adopt(&mut self, kernel: &str, values: &[(String, Number)]) -> Result<()> {
        self.settings = apply(&self.settings, kernel, values);
        self.incumbent = self
            .incumbent
            .load_variant(&self.manifest.instantiate(&self.settings)?)?;
        Ok(())
    }

    /// Fails unless the winners are right together.
    pub(crate) fn verify(&mut self) -> Result<()> {
        let verdict = self
            .trials
            .iter()
            .try_for_each(|it| it.verify(&mut self.incumbent));
        verdict.map_err(|error| error.during("with all the selected values"))
    }
}

fn searched_kernels<'a>(
    manifest: &'a Manifest,
    settings: &Settings,
    trials: &[Trial],
) -> Result<Vec<KernelInfo<'a>>> {
    let mut kernels: Vec<_> = manifest.tunables().collect();
    let mut keep = |test: &dyn Fn(&KernelInfo<'_>) -> bool, otherwise: &str| {
        kernels.retain(test);
        match kernels.is_empty() {
            true => Err(Error::invalid(format_args!("nothing to tune: {otherwise}"))),
            false => Ok(()),
        }
    };
    keep(
        &|kernel| !kernel.tune().is_empty(),
        "give a kernel values such as `tune = { WG = [32, 64] }`, or a bare shader --tune=WG=32,64",
    )?;
    keep(
        &|kernel| !space::axes(kernel, settings).is_empty(),
        "--override or --define fixes every value that has candidates",
    )?;
    keep(
        &|kernel| trials.iter().any(|it| it.launches(kernel.name())),
        "no kernel with `tune` values is launched; name a function that launches one",
    )?;
    let is_checked = |name| (trials.iter()).any(|it| it.launches(name) && it.has_outputs());
    match kernels.iter().find(|kernel| !is_checked(kernel.name())) {
        None => Ok(kernels),
        Some(kernel) => Err(Error::invalid(format_args!(
            "the candidates of kernel `{}` cannot be checked; list `outputs` in a function that \
             launches it",
            inert(kernel.name())
        ))),
    }
}
