//! Project automation, run as `cargo xtask <task>`.

#![forbid(unsafe_code)]
#![expect(
    clippy::print_stdout,
    clippy::print_stderr,
    reason = "this is a command-line tool"
)]

mod api;
mod arm;
mod bench;
mod cross;
mod demo;
mod fuzz;
mod hardware;
mod headers;
#[cfg(test)]
mod layers;
mod models;
mod python;
mod release;
mod shaders;
mod snapshots;
mod test;
mod timings;

use std::env;
use std::process::ExitCode;

const USAGE: &str = "\
Usage: cargo xtask <task>

Tasks:
  test [-- ARGS]   Install IREE's tools, and a Vulkan driver if there is none, under target/,
                   and run every test; ARGS go to `cargo test`
  snapshots [check|review|update]
                   Show how reports differ from their snapshots; then fail, ask or accept
  fixtures         Regenerate the committed modules from their MLIR source
  fuzz [TARGET]... [SECONDS]
                   Run parsers under libFuzzer: by default all, for 60 s each; needs a C++ compiler
  models           Fetch and compile real models, and check our results, layers and FLOPs
  hardware [--pack]
                   Pack a folder that checks halmark on any GPU machine, and try it here unless --pack
  headers [FOLDER] Hold the CUDA, HIP and NVML calls to the vendors' headers; FOLDER has a newer HIP's
  arm              Run the CPU device's tests, the differential programs and --via under qemu-aarch64
  shaders FOLDER LIST
                   Load each compute shader under FOLDER with the flags that LIST gives it
  lint-python      Install ruff and mypy under target/, and check the Python files
  cross-check [TRIPLE]...
                   Run clippy on the crates for other systems: by default Windows, macOS and Arm Linux
  release-check    Install the last commit with cargo and with pip, from a path, a wheel and git, and try each
  freeze-api       At a release, write the caller of every public item into tests/api
  record-timings   Time every candidate of two examples anew, for `bench search`
  bench [FILTER]   Measure the speed goals whose names contain FILTER";

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let result = match arguments[..] {
        ["test", "--", ref rest @ ..] | ["test", ref rest @ ..] => test::run(rest),
        ["snapshots"] | ["snapshots", "check"] => snapshots::run(snapshots::Mode::Check),
        ["snapshots", "review"] => snapshots::run(snapshots::Mode::Review),
        ["snapshots", "update"] => snapshots::run(snapshots::Mode::Update),
        ["fixtures"] => demo::regenerate(),
        ["fuzz", ref rest @ ..] => fuzz::run(rest),
        ["hardware", ref rest @ ..] => hardware::run(rest),
        ["headers"] => headers::check(None),
        ["headers", hip] => headers::check(Some(hip)),
        ["arm"] => arm::run(),
        ["models"] => models::run(),
        ["shaders", folder, list] => shaders::run(folder, list),
        ["lint-python"] => python::lint(),
        ["cross-check", ref triples @ ..] => cross::check(triples),
        ["release-check"] => release::check(),
        ["freeze-api"] => api::freeze(),
        ["record-timings"] => timings::record(),
        ["bench"] => bench::run(""),
        ["bench", filter] => bench::run(filter),
        ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
