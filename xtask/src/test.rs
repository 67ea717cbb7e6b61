//! `cargo xtask test`: every unit, doc, snapshot and end-to-end test.

use anyhow::{Context, Result, ensure};
use halmark_tests::workspace::{self, BINARY_VARIABLE, Profile};
use halmark_tests::{iree, vulkan};

pub(crate) fn run(cargo_arguments: &[&str]) -> Result<()> {
    iree::install()?;
    let binary = workspace::halmark_binary(Profile::Dev)?;

    let mut cargo = workspace::cargo();
    cargo.arg("test");
    // Cargo lets `--workspace` override a choice of packages.
    let names_a_package = (cargo_arguments.iter())
        .take_while(|&&argument| argument != "--")
        .any(|argument| argument.starts_with("-p") || argument.starts_with("--package"));
    if !names_a_package {
        cargo.arg("--workspace");
    }
    if !cargo_arguments.contains(&"--no-fail-fast") {
        cargo.arg("--no-fail-fast");
    }
    let status = cargo
        .args(cargo_arguments)
        .env(BINARY_VARIABLE, binary)
        .envs(vulkan::environment()?.iter().cloned())
        .envs(vulkan::validation()?)
        .env("INSTA_UPDATE", "no")
        .status()
        .context("cannot start cargo")?;
    ensure!(status.success(), "the tests failed");
    Ok(())
}
