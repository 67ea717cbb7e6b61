//! How often `halmark compare` is right, on a quiet machine and beside busy loops.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use halmark_tests::{Fixture, Invocation, Target};
use serde_json::Value;

use super::load::in_each_state;
use super::ratios::{Spread, at_least, at_most, tally};
use super::{Bench, Case, LOCAL_SYNC, LOCAL_TASK, case, load};

/// The inner and outer sizes of three matrix products with equal work for each row.
const SHAPES: [(u32, u32); 3] = [(256, 64), (128, 128), (64, 256)];
const FEW_ROWS: u32 = 32;
/// The middle product does nearly all the work, and grows by 3%.
const ROWS: u32 = 1056;
const GROWN_ROWS: u32 = 1088;
const GROWN_KERNEL: &str = "matmul_Dx128x128";

pub(super) fn cases() -> Vec<Case> {
    vec![
        case("compare/same", |bench| in_each_state(|_| same(bench))),
        case("compare/grown", grown),
        case("compare/stalls", |bench| {
            in_each_state(|is_busy| stalls(bench, is_busy))
        }),
        case("compare/seventy-fold", seventy_fold),
    ]
}

fn same(bench: &Bench) -> Result<()> {
    let module = products(ROWS)?;
    let reports = compare(bench, [&module; 2], &product_inputs(), &["--budget=2s"], 40)?;
    let is_alarm = |it: &Value| verdict(it) == "faster" || verdict(it) == "slower";
    tally(
        "faster or slower",
        reports.iter().map(is_alarm),
        at_most(1.0),
    );
    Ok(())
}

fn grown(bench: &Bench) -> Result<()> {
    let modules = [&*products(ROWS)?, &products(GROWN_ROWS)?];
    let reports = compare(
        bench,
        modules,
        &product_inputs(),
        &["--threshold=1%", "--budget=9.5s"],
        10,
    )?;
    let is_named = |it: &Value| {
        it["causes"][0]["name"]
            .as_str()
            .is_some_and(|it| it.contains(GROWN_KERNEL))
    };
    let is_caught = |it: &Value| verdict(it) == "slower" && is_named(it);
    tally(
        "caught and named",
        reports.iter().map(is_caught),
        at_least(9.0),
    );
    Ok(())
}

/// A busy machine hides a gap this small on several threads, so there it runs on one.
fn stalls(bench: &Bench, is_busy: bool) -> Result<()> {
    let modules = [&*repeated([4, 4])?, &repeated([4, 20])?];
    let device = if is_busy { LOCAL_SYNC } else { LOCAL_TASK };
    let reports = compare(bench, modules, &repeated_input(), device, 10)?;
    tally(
        "caught",
        reports.iter().map(|it| verdict(it) == "slower"),
        at_least(10.0),
    );
    tally(
        "holding 1.4",
        reports.iter().map(|it| holds(it, 1.4)),
        at_least(9.0),
    );
    Ok(())
}

fn seventy_fold(bench: &Bench) -> Result<()> {
    let modules = [&*repeated([70, 70])?, &repeated([1, 1])?];
    let quiet = compare(bench, modules, &repeated_input(), &[], 3)?;
    let truth = Spread::of(
        quiet
            .iter()
            .filter_map(|it| it["rows"][0]["ratio"].as_f64()),
    )
    .median;
    let reports = load::beside_busy_loops(|| {
        compare(bench, modules, &repeated_input(), &["--budget=3s"], 20)
    })?;
    let is_honest = |it: &Value| holds(it, truth) || verdict(it) == "unclear";
    tally(
        "holding it, or unclear",
        reports.iter().map(is_honest),
        at_least(19.0),
    );
    Ok(())
}

fn verdict(report: &Value) -> &Value {
    &report["rows"][0]["verdict"]
}

fn holds(report: &Value, ratio: f64) -> bool {
    let [low, high] = [0, 1].map(|end| {
        report["rows"][0]["interval"][end]
            .as_f64()
            .unwrap_or(f64::NAN)
    });
    (low..=high).contains(&ratio)
}

fn compare(
    bench: &Bench,
    [baseline, candidate]: [&Path; 2],
    inputs: &[String],
    flags: &[&str],
    runs: u32,
) -> Result<Vec<Value>> {
    let run = |seed| {
        let run = Invocation::new(&bench.binary)
            .args(["compare", "--format=json", "--task_topology_group_count=2"])
            .path_arg("--baseline=", baseline)
            .path_arg("--candidate=", candidate)
            .arg(format!("--seed={seed}"))
            .args(inputs)
            .args(flags)
            .run();
        ensure!(matches!(run.status.code(), Some(0 | 3)), "{run}");
        Ok(run.json())
    };
    let reports: Vec<Value> = (0..runs).map(run).collect::<Result<_>>()?;
    let spread = |key: &str| {
        let values: Option<Vec<f64>> = reports
            .iter()
            .map(|it| it["rows"][0][key].as_f64())
            .collect();
        values.map(Spread::of).context("a report has no time")
    };
    let unclear = reports.iter().filter(|it| verdict(it) == "unclear").count();
    println!(
        "  baseline {} ns, ratio {}, {unclear} unclear",
        spread("baseline_ns")?,
        spread("ratio")?
    );
    Ok(reports)
}

fn repeated_input() -> [String; 1] {
    ["--input=256x256xf32=0.00390625".into()]
}

/// A call that repeats a matrix product `usual` times, and every tenth call `rare` times.
fn repeated([usual, rare]: [u32; 2]) -> Result<PathBuf> {
    let source = format!(
        "!matrix = tensor<256x256xf32>
         util.global private mutable @calls = 0 : index
         func.func @main(%x: !matrix) -> !matrix {{
           %zeros = arith.constant dense<0.0> : !matrix
           %zero = arith.constant 0 : index
           %one = arith.constant 1 : index
           %ten = arith.constant 10 : index
           %before = util.global.load @calls : index
           %calls = arith.addi %before, %one : index
           util.global.store %calls, @calls : index
           %place = arith.remui %calls, %ten : index
           %is_rare = arith.cmpi eq, %place, %zero : index
           %usual = arith.constant {usual} : index
           %rare = arith.constant {rare} : index
           %known = arith.select %is_rare, %rare, %usual : index
           %trips = util.optimization_barrier %known : index
           %result = scf.for %trip = %zero to %trips step %one iter_args(%left = %x) -> !matrix {{
             %product = linalg.matmul ins(%left, %x : !matrix, !matrix) outs(%zeros : !matrix) -> !matrix
             scf.yield %product : !matrix
           }}
           return %result : !matrix
         }}"
    );
    Fixture::from_text(&source)
        .target(Target::HostCpu)
        .try_compile()
}

fn product_inputs() -> Vec<String> {
    let inputs = |(inner, outer)| {
        [
            format!("--input={GROWN_ROWS}x{inner}xf32=1"),
            format!("--input={inner}x{outer}xf32=1"),
        ]
    };
    SHAPES.into_iter().flat_map(inputs).collect()
}

/// The rows are hidden from the compiler, so that they change neither a kernel's name nor its code.
fn products(middle_rows: u32) -> Result<PathBuf> {
    let (mut parameters, mut body) = (Vec::new(), String::new());
    for (index, (inner, outer)) in SHAPES.into_iter().enumerate() {
        let rows = if index == 1 { middle_rows } else { FEW_ROWS };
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
