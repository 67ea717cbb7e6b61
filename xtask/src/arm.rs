//! `cargo xtask arm`: the CPU device's tests and the differential programs, on emulated AArch64.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use halmark_tests::workspace::{self, EMULATED_VARIABLE};
use halmark_tests::{halmark, onnx};

const TRIPLE: &str = "aarch64-unknown-linux-gnu";
const LINKER: &str = "aarch64-linux-gnu-gcc";
const EMULATOR: &str = "qemu-aarch64";
/// Where Debian puts Arm's C library.
const LIBRARIES: &str = "/usr/aarch64-linux-gnu";

pub(crate) fn run() -> Result<()> {
    for tool in [LINKER, EMULATOR] {
        Command::new(tool).arg("--version").output().with_context(|| {
            format!("cannot start {tool}; run `apt-get install qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross`")
        })?;
    }
    let sysroot = crate::cross::provide_std(TRIPLE)?;
    let run = |cargo: &mut Command| {
        let status = cargo
            .env("QEMU_LD_PREFIX", LIBRARIES)
            .status()
            .context("cannot start cargo")?;
        ensure!(status.success(), "{cargo:?} failed");
        Ok(())
    };
    let cross = |arguments: &[&str]| {
        let mut cargo = workspace::cargo();
        cargo.args(arguments).args(["--target", TRIPLE]);
        cargo.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", LINKER);
        cargo.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER", EMULATOR);
        cargo.envs(sysroot.iter().map(|it| {
            (
                "CARGO_ENCODED_RUSTFLAGS",
                format!("--sysroot={}", it.display()),
            )
        }));
        run(&mut cargo)
    };
    cross(&["test", "--package=halmark-cpu", "--lib"])?;
    cross(&["build", "--package=halmark", "--bin=halmark"])?;
    let binary = workspace::target_dir().join(TRIPLE).join("debug/halmark");
    check_via(&binary)?;
    let mut tests = workspace::cargo();
    tests.args([
        "xtask",
        "test",
        "--",
        "--test=e2e",
        "--",
        "differential",
        "--skip=vulkan",
        "--skip=cuda",
        "--skip=hip",
    ]);
    run(tests.env(EMULATED_VARIABLE, binary))
}

/// This machine compiles and tunes for the emulated one, whose times mean nothing.
fn check_via(binary: &Path) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let command = |line: &str| {
        let command = halmark()
            .args(line.split(' '))
            .module(onnx::model("strided"));
        command
            .path_arg("--iree_compile=", onnx::compiler())
            .arg("--device=local-sync")
            .current_dir(&folder)
    };
    command("run --output=@here.npy").try_success()?;
    let via = format!("--via={EMULATOR} -cpu cortex-a76 -L {LIBRARIES}");
    let there = |line| {
        command(line)
            .arg(&via)
            .path_arg("--via_halmark=", binary)
            .timeout(std::time::Duration::from_secs(900))
            .try_success()
    };
    there("run --expected_output=@here.npy")?;
    let tuned = there("tune --budget=4 --format=json --expected_output=@here.npy")?.json();
    let model = &tuned["model"];
    ensure!(
        model["flags"].to_string().contains("triple=aarch64") && model["measured"] != 0,
        "{tuned}"
    );
    println!(
        "--via gave x86-64's results on AArch64, and tuned to {}.",
        model["changes"]
    );
    Ok(())
}
