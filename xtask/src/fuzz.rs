//! `cargo xtask fuzz`: the targets of `tests/fuzz` under libFuzzer.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use halmark_tests::workspace;

const CARGO_FUZZ: &str = "cargo-fuzz@0.13.2";
const DEFAULT_SECONDS: u32 = 60;
const SECONDS_PER_INPUT: u32 = 10;
const MEMORY_MB: u32 = 2048;

pub(crate) fn run(arguments: &[&str]) -> Result<()> {
    let last_number = arguments.last().and_then(|last| last.parse().ok());
    let (names, seconds) = match last_number {
        // To libFuzzer, no time means no end.
        Some(0) => bail!("fuzz for at least 1 second"),
        Some(seconds) => (&arguments[..arguments.len() - 1], seconds),
        None => (arguments, DEFAULT_SECONDS),
    };
    let listed = output(harnesses().arg("list"))?;
    let names = match names {
        [] => listed.lines().collect(),
        _ => names.to_vec(),
    };
    for name in &names {
        output(harnesses().args(["seed", name]).arg(corpus(name)))?;
    }
    let fuzzer = build()?;
    let mut failures = Vec::new();
    for name in names {
        println!("Fuzzing {name} for {seconds} s");
        if let Some(input) = fuzz(&fuzzer, name, seconds)? {
            let input = input.display();
            failures.push(format!("  cargo run -p halmark-fuzz check {name} {input}"));
        }
    }
    ensure!(
        failures.is_empty(),
        "fuzzing found faults, which these commands repeat:\n{}",
        failures.join("\n")
    );
    Ok(())
}

fn folder() -> PathBuf {
    workspace::target_dir().join("fuzz")
}

fn corpus(name: &str) -> PathBuf {
    folder().join("corpus").join(name)
}

fn harnesses() -> Command {
    let mut cargo = workspace::cargo();
    cargo.args(["run", "--quiet", "--package=halmark-fuzz", "--"]);
    cargo
}

/// Builds one fuzzer for all targets. Sanitizers need a nightly compiler, so it has none.
fn build() -> Result<PathBuf> {
    let host = output(Command::new("rustc").args(["--print", "host-tuple"]))?;
    let (host, build) = (host.trim(), folder().join("build"));
    output(
        Command::new(cargo_fuzz()?)
            .current_dir(workspace::root())
            .args(["build", "libfuzzer", "--fuzz-dir=tests/fuzz"])
            .args(["--features=libfuzzer", "--sanitizer=none"])
            .args(["--debug-assertions", "--codegen-units=16", "--target", host])
            .arg("--target-dir")
            .arg(&build),
    )
    .context("cannot build the fuzzer, whose libFuzzer needs a C++ compiler")?;
    Ok(build.join(format!("{host}/release/libfuzzer{EXE_SUFFIX}")))
}

/// The `cargo-fuzz` on `PATH`, or else one installed under the target folder.
fn cargo_fuzz() -> Result<PathBuf> {
    let root = folder().join("tools");
    let installed = root.join("bin/cargo-fuzz");
    for program in ["cargo-fuzz".into(), installed.clone()] {
        if output(Command::new(&program).arg("--version")).is_ok() {
            return Ok(program);
        }
    }
    let mut cargo = workspace::cargo();
    cargo.args(["install", "--locked", "--debug", CARGO_FUZZ, "--root"]);
    output(cargo.arg(root))?;
    Ok(installed)
}

/// Returns the input on which the target failed, if it did.
fn fuzz(fuzzer: &Path, name: &str, seconds: u32) -> Result<Option<PathBuf>> {
    let failures = folder().join("failures");
    fs::create_dir_all(&failures)?;
    let failure = failures.join(name);
    fs::remove_file(&failure).ok();
    // libFuzzer ends without running destructors, so the harnesses' files would stay.
    let scratch = tempfile::tempdir()?;
    let dictionary = workspace::root().join(format!("tests/fuzz/dictionaries/{name}.dict"));
    let status = Command::new(fuzzer)
        .args(
            dictionary
                .exists()
                .then(|| format!("-dict={}", dictionary.display())),
        )
        .arg(corpus(name))
        .arg(format!("-exact_artifact_path={}", failure.display()))
        .arg(format!("-max_total_time={seconds}"))
        .arg(format!("-timeout={SECONDS_PER_INPUT}"))
        .arg(format!("-rss_limit_mb={MEMORY_MB}"))
        .args(["-print_final_stats=1", "-print_funcs=0"])
        .env("HALMARK_FUZZ_TARGET", name)
        .env("TMPDIR", scratch.path())
        .status()
        .with_context(|| format!("cannot start {}", fuzzer.display()))?;
    if status.success() {
        return Ok(None);
    }
    ensure!(
        failure.exists(),
        "fuzzing {name} ended ({status}) and saved no input; a stack overflow does that"
    );
    Ok(Some(failure))
}

fn output(command: &mut Command) -> Result<String> {
    let output = (command.stderr(Stdio::inherit()).output())
        .with_context(|| format!("cannot start {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed");
    Ok(String::from_utf8(output.stdout)?)
}
