//! One call.

use crate::loader::{Loader, in_setup, only_function};
use crate::{Call, Devices, Engine, Event, Output, Outputs, Result, Results, call};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// The job of `halmark run`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RunJob {
    /// A model, `.vmfb`, shader or manifest. Of several `.vmfb` modules, the last has the functions.
    pub module: Vec<PathBuf>,
    /// What to call.
    pub call: Call,
    /// Where to call it.
    pub devices: Devices,
    /// What becomes of its outputs.
    pub results: Results,
}

impl RunJob {
    pub(crate) fn check(&self) -> Result<()> {
        self.results.check()?;
        call::check_named(&self.module)
    }
}

impl Engine<'_> {
    /// Calls a function once, and then prints, saves or checks its outputs.
    pub fn run(&self, job: &RunJob) -> Result<Outputs> {
        job.check()?;
        let mut loader = Loader::new(self, &job.call, &job.devices)?;
        let source = loader.open(&job.module)?;
        let workload = only_function(loader.workloads(&source)?)?;
        let function = workload.benchmarks()[0].function();
        let inputs = loader.inputs(&workload, function)?;
        let handling = job.results.plan(function)?;
        let devices = loader.devices(&source)?;
        loader.tell_tuning(&workload);
        self.tell(Event::Started);
        let mut program = loader.load(
            &workload,
            &devices,
            &self.load_options(&source, &job.call.parameters)?,
        )?;
        if let Some((setup, inputs)) = loader.setup(&workload)? {
            program.run(&setup.name, &inputs).map_err(in_setup)?;
        }
        self.check_cancelled()?;
        let (outputs, handled) = handling.apply(self, program.run(&function.name, &inputs)?);
        self.conclude(outputs, |it| Some(Output::Run(it)), [handled])
    }
}
