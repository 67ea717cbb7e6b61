//! `halmark run`: one call.

use super::only_function;
use crate::flags::RunFlags;
use anyhow::Result;
use std::io::{self, BufWriter};

pub(crate) fn run(flags: &RunFlags) -> Result<()> {
    let source = flags.module.open()?;
    let workloads = source.workloads(&flags.call.request())?;
    let (workload, benchmark) = only_function(&workloads)?;
    let function = benchmark.function();
    let inputs = flags.call.inputs(workload, function)?;
    let results = flags.results.plan(function)?;
    let devices = flags.devices.open(&source)?;
    let mut program = workload.load(&devices, &flags.call.load_options()?)?;
    let outputs = program.run(&function.name, &inputs)?;
    results.process(&mut BufWriter::new(io::stdout().lock()), &outputs)
}
