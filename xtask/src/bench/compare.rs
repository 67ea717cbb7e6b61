//! How often `halmark compare` is right, on whatever noise the machine has.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use halmark_tests::{Fixture, Invocation, Target};
use serde_json::Value;

use super::ratios::Spread;
use super::{Bench, Case, LOCAL_TASK, case};

/// The inner and outer sizes of three matrix products with equal work for each row.
const SHAPES: [(u32, u32); 3] = [(256, 64), (128, 128), (64, 256)];
const ROWS: u32 = 320;
/// Three tenths more in one product of three are a tenth more in all.
const GROWN_ROWS: u32 = 416;
const GROWN_KERNEL: &str = "matmul_Dx128x128";

pub(super) fn cases() -> Vec<Case> {
    vec![case("compare/same", same), case("compare/grown", grown)]
}

fn same(bench: &Bench) -> Result<()> {
    let module = products(ROWS)?;
    let reports = compare(bench, &module, &module, 20)?;
    let count = |verdict: &str| {
        reports
            .iter()
            .filter(|it| it["rows"][0]["verdict"] == verdict)
            .count()
    };
    let alarms = count("faster") + count("slower");
    println!(
        "  {alarms} of 20 runs faster or slower ({} same, {} unclear); goal at most 1: {}",
        count("same"),
        count("unclear"),
        judge(alarms <= 1)
    );
    Ok(())
}

fn grown(bench: &Bench) -> Result<()> {
    let reports = compare(bench, &products(ROWS)?, &products(GROWN_ROWS)?, 10)?;
    let is_caught = |report: &&Value| {
        let cause = report["causes"][0]["name"].as_str();
        report["rows"][0]["verdict"] == "slower"
            && cause.is_some_and(|it| it.contains(GROWN_KERNEL))
    };
    let caught = reports.iter().filter(is_caught).count();
    println!(
        "  {caught} of 10 runs slower, with the kernel named; goal 9: {}",
        judge(caught >= 9)
    );
    Ok(())
}

fn judge(met: bool) -> &'static str {
    if met { "met" } else { "MISSED" }
}

fn compare(bench: &Bench, baseline: &Path, candidate: &Path, runs: u32) -> Result<Vec<Value>> {
    let inputs = SHAPES.map(|(inner, outer)| {
        [
            format!("--input={GROWN_ROWS}x{inner}xf32=1"),
            format!("--input={inner}x{outer}xf32=1"),
        ]
    });
    let run = |seed| {
        let run = Invocation::new(&bench.binary)
            .args(["compare", "--budget=5s", "--format=json"])
            .path_arg("--baseline=", baseline)
            .path_arg("--candidate=", candidate)
            .arg(format!("--seed={seed}"))
            .args(inputs.as_flattened())
            .args(LOCAL_TASK)
            .run();
        ensure!(matches!(run.status.code(), Some(0 | 3)), "{run}");
        Ok(run.json())
    };
    let reports: Vec<Value> = (0..runs).map(run).collect::<Result<_>>()?;
    let ratios: Option<Vec<f64>> = reports
        .iter()
        .map(|it| it["rows"][0]["ratio"].as_f64())
        .collect();
    println!(
        "  ratio {}",
        Spread::of(ratios.context("a report has no ratio")?)
    );
    Ok(reports)
}

/// The rows are hidden from the compiler, so that they change neither a kernel's name nor its code.
fn products(middle_rows: u32) -> Result<PathBuf> {
    let (mut parameters, mut body) = (Vec::new(), String::new());
    for (index, (inner, outer)) in SHAPES.into_iter().enumerate() {
        let rows = if index == 1 { middle_rows } else { ROWS };
        let whole = format!("tensor<{GROWN_ROWS}x{inner}xf32>");
        let left = format!("tensor<?x{inner}xf32>");
        let right = format!("tensor<{inner}x{outer}xf32>");
        let result = format!("tensor<?x{outer}xf32>");
        parameters.push(format!("%a{index}: {whole}, %b{index}: {right}"));
        body += &format!(
            "%known{index} = arith.constant {rows} : index
             %rows{index} = util.optimization_barrier %known{index} : index
             %left{index} = tensor.extract_slice %a{index}[0, 0] [%rows{index}, {inner}] [1, 1] : {whole} to {left}
             %empty{index} = tensor.empty(%rows{index}) : {result}
             %zeros{index} = linalg.fill ins(%zero : f32) outs(%empty{index} : {result}) -> {result}
             %c{index} = linalg.matmul ins(%left{index}, %b{index} : {left}, {right}) outs(%zeros{index} : {result}) -> {result}\n"
        );
    }
    let results = SHAPES
        .map(|(_, outer)| format!("tensor<?x{outer}xf32>"))
        .join(", ");
    let source = format!(
        "func.func @main({}) -> ({results}) {{
           %zero = arith.constant 0.0 : f32
           {body} return %c0, %c1, %c2 : {results}
         }}",
        parameters.join(", ")
    );
    Fixture::from_text(&source)
        .target(Target::HostCpu)
        .try_compile()
}
