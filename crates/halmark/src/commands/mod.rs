//! One module for each command.

pub(crate) mod benchmark;
pub(crate) mod cache;
pub(crate) mod compare;
pub(crate) mod completions;
pub(crate) mod db;
pub(crate) mod demo;
pub(crate) mod devices;
pub(crate) mod inspect;
pub(crate) mod man;
pub(crate) mod replay;
pub(crate) mod run;
pub(crate) mod tune;

use anyhow::{Context, Result, bail};
use halmark_host::Workload;
use halmark_runner::Benchmark;
use std::io::{self, Write};

/// For commands that work on one function at one size.
fn only_function(workloads: &[Workload]) -> Result<(&Workload, &Benchmark)> {
    let [workload] = workloads else {
        bail!("this command takes one value for each --dim");
    };
    let [benchmark] = workload.benchmarks() else {
        let listed: String = workload
            .benchmarks()
            .iter()
            .map(|it| format!("\n  {}", it.function()))
            .collect();
        bail!("the module has several functions; name one with --function:{listed}");
    };
    Ok((workload, benchmark))
}

fn print(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
        .context("cannot write to stdout")
}

fn print_json(value: &serde_json::Value) -> Result<()> {
    print(&format!("{value:#}\n"))
}
