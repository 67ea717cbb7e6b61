//! `halmark run`: one call.

use super::only_function;
use crate::flags::{RunFlags, tell_tuning};
use anyhow::Result;
use std::io::{self, BufWriter};

pub(crate) fn run(flags: &RunFlags) -> Result<()> {
    let source = flags.module.open()?;
    let request = flags.call.request();
    let (workloads, devices) = flags.tuned.workloads(&source, &request, &flags.devices)?;
    let (workload, benchmark) = only_function(&workloads)?;
    let function = benchmark.function();
    let inputs = flags.call.inputs(workload, function)?;
    let results = flags.results.plan(function)?;
    let devices = devices.map_or_else(|| flags.devices.open(&source), Ok)?;
    tell_tuning(workload);
    let mut program = workload.load(&devices, &flags.call.load_options()?)?;
    let outputs = program.run(&function.name, &inputs)?;
    results.process(&mut BufWriter::new(io::stdout().lock()), &outputs)
}
