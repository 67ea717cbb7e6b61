//! `halmark run`: one call.

use crate::flags::RunFlags;
use anyhow::{Result, bail};
use halmark_runner::Benchmark;
use std::io::{self, BufWriter};

pub(crate) fn run(flags: &RunFlags) -> Result<()> {
    let source = flags.module.open()?;
    let chosen = Benchmark::select(source.functions(), flags.call.function())?;
    let [only] = chosen.as_slice() else {
        let listed: String = source
            .functions()
            .iter()
            .map(|f| format!("\n  {f}"))
            .collect();
        bail!("the module has several functions; name one with --function:{listed}");
    };
    let function = only.function();
    let inputs = flags.call.inputs(function)?;
    let results = flags.results.plan(function)?;
    let outputs = flags.devices.load(&source)?.run(&function.name, &inputs)?;
    results.process(&mut BufWriter::new(io::stdout().lock()), &outputs)
}
