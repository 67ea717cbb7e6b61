//! `cargo xtask bench`: the project's goals for speed and accuracy, each a ratio within one run.

mod accuracy;
mod compare;
mod database;
mod growth;
mod load;
mod optimizing;
mod peak;
mod peer;
mod programs;
mod python;
mod ratios;
mod resources;
mod scaling;
mod search;
mod tuning;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use halmark_tests::workspace::{self, Profile};
use halmark_tests::{Finished, Invocation};

const LOCAL_SYNC: &[&str] = &["--device=local-sync"];
const LOCAL_TASK: &[&str] = &["--device=local-task", "--task_topology_group_count=2"];

/// A goal by name, and how to measure it.
type Case = (String, Box<dyn Fn(&Bench) -> Result<()>>);

fn case(name: impl Into<String>, measure: impl Fn(&Bench) -> Result<()> + 'static) -> Case {
    (name.into(), Box::new(measure))
}

/// What every case needs.
struct Bench {
    binary: PathBuf,
}

impl Bench {
    fn call(&self, program: &programs::Program) -> Invocation {
        program.on(Invocation::new(&self.binary))
    }

    fn halmark(&self, module: impl AsRef<Path>) -> Invocation {
        Invocation::new(&self.binary).module(module)
    }
}

pub(crate) fn run(filter: &str) -> Result<()> {
    let mut cases: Vec<Case> = [
        peer::cases(),
        resources::cases(),
        scaling::cases(),
        growth::cases(),
        accuracy::cases(),
        peak::cases(),
        load::cases(),
        compare::cases(),
        search::cases(),
        tuning::cases(),
        optimizing::cases(),
        database::cases(),
        python::cases(),
    ]
    .into_iter()
    .flatten()
    .collect();
    let names = Vec::from_iter(cases.iter().map(|(name, _)| name.as_str())).join(", ");
    cases.retain(|(name, _)| name.contains(filter));
    ensure!(
        !cases.is_empty(),
        "no case's name contains {filter:?}; the cases are {names}"
    );
    if cfg!(debug_assertions) {
        return run_optimized(filter);
    }
    let bench = Bench {
        binary: workspace::halmark_binary(Profile::Release)?,
    };
    println!("Each figure is a median, with the least and the greatest in brackets.");
    for (name, measure) in cases {
        println!("{name}");
        measure(&bench).context(name)?;
    }
    Ok(())
}

/// Some baselines run in this process, and unoptimized they would flatter us.
fn run_optimized(filter: &str) -> Result<()> {
    let status = workspace::cargo()
        .args(["run", "--release", "--package=xtask", "--"])
        .args(["bench", filter])
        .status();
    ensure!(
        status.context("cannot start cargo")?.success(),
        "the benchmarks failed"
    );
    Ok(())
}

/// Benchmarks for a short while after warming up, with a JSON report in microseconds.
fn measure(benchmark: Invocation) -> Result<Finished> {
    benchmark
        .args([
            "--benchmark_min_warmup_time=0.1",
            "--benchmark_min_time=0.3s",
        ])
        .args(["--benchmark_format=json", "--time_unit=us"])
        .try_success()
}

/// The time of each row, the end-to-end row first.
fn row_times(report: &Finished) -> Result<Vec<f64>> {
    let times: Option<Vec<f64>> = report
        .rows()
        .iter()
        .map(|row| row["real_time"].as_f64())
        .collect();
    times
        .filter(|times| times.first().is_some_and(|&time| time > 0.0))
        .with_context(|| format!("the report gives no time\n{report}"))
}

fn microseconds_per_call(benchmark: Invocation) -> Result<f64> {
    Ok(row_times(&measure(benchmark)?)?[0])
}

fn example(name: &str) -> PathBuf {
    workspace::root().join("docs/examples").join(name)
}
